"""Figures for Lai and Bessler's study. A series' key is its product and its store."""

from collections.abc import Iterable, Mapping
from textwrap import fill
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MultipleLocator, PercentFormatter

from retailcausal import graphs
from retailcausal.plots.graphs import draw_graph, edge_legend
from retailcausal.plots.style import GREY, INK, ORANGE, POSITIONS, WIDTH, colour

Key = tuple[str, int]

PRICE_FINDINGS = {
    "Pr → Pm": "Pr → Pm: retailer leads",
    "Pm → Pr": "Pm → Pr: manufacturer leads",
    "undecided": "undecided",
    "no edge": "no edge",
}
TWO_MARKERS: tuple[dict[str, Any], ...] = (
    {"color": INK, "marker": "o"},
    {"color": ORANGE, "marker": "D", "ms": 4.5},
)


def plot_series(series: pd.DataFrame) -> Figure:
    """A series' two prices above its sales, with advertised weeks shaded."""
    figure, (prices, sales) = plt.subplots(
        2, 1, figsize=(WIDTH, 4.3), sharex=True, height_ratios=(3, 2)
    )
    for name, label in {"Pr": "Pr, retail price", "Pm": "Pm, manufacturer's price"}.items():
        prices.plot(series[name], color=colour(name), drawstyle="steps-mid", label=label)
    prices.lines[0].set_zorder(3)
    sales.bar(
        series.index, series["Q"], width=0.9, color=colour("Q"), label="Q, packs sold"
    )
    for number, week in enumerate(series.index[series["feature"] > 0.5]):
        label = "" if number else "advertised week"
        prices.axvspan(week - 0.5, week + 0.5, color="#EBEBEB", linewidth=0, zorder=0)
        sales.axvspan(week - 0.5, week + 0.5, color="#EBEBEB", lw=0, zorder=0, label=label)
    prices.set(ylabel="Dollars a pack")
    sales.set(xlabel="Week (week 1 began on 14 September 1989)", ylabel="Packs a week")
    sales.set_xlim(series.index[0] - 2, series.index[-1] + 2)
    figure.legend(loc="outside upper center", ncols=4)
    return figure


def plot_two_worlds(surprises: Mapping[str, pd.DataFrame]) -> Figure:
    """Surprises in the two prices under each leader, with the follower's own cut marked."""
    figure, axes = plt.subplots(1, 2, figsize=(WIDTH, 3.3), sharex=True, sharey=True)
    for ax, (leader, u) in zip(axes, surprises.items(), strict=True):
        first, second = ("Pr", "Pm") if leader == "retailer" else ("Pm", "Pr")
        ax.scatter(u["Pm"], u["Pr"], s=5, alpha=0.3, color=colour(first), linewidths=0)
        # The simulator cuts a price by about a dollar, so these bounds part the clusters.
        usual = u[["Pm", "Pr"]].median()
        cuts = (u[["Pm", "Pr"]] - usual)[(u[first] - usual[first]).abs() < 0.25]
        moves = {
            f"{second} cut alone": cuts[cuts[second] < -0.5].median() + usual,
            f"{first} cut: {second} follows": u[u[first] < usual[first] - 0.7].median(),
        }
        for text, end in moves.items():
            tip = end["Pm"], end["Pr"]
            ax.annotate(
                "", tip, tuple(usual), arrowprops={"arrowstyle": "-|>", "color": INK}
            )
            box = {"boxstyle": "round,pad=0.15", "color": "white", "alpha": 0.85}
            ax.text(tip[0], tip[1] - 0.42, text, ha="center", size=9, bbox=box)
        ax.set_title(f"The {leader} leads: correlation {u['Pm'].corr(u['Pr']):.2f}")
        ax.set_xlabel("Surprise in Pm (dollars)")
    axes[0].set_ylabel("Surprise in Pr (dollars)")
    return figure


def plot_description(table: pd.DataFrame) -> Figure:
    """Skewness, kurtosis and correlations, with a line for each series."""
    figure, axes = plt.subplots(1, 3, figsize=(WIDTH, 2.9))
    for ax, (name, gaussian) in zip(
        axes, {"skewness": 0, "kurtosis": 3, "correlation": 0}.items(), strict=True
    ):
        values = table[name]
        ax.plot(values.columns, values.to_numpy().T, color=GREY, linewidth=0.5, alpha=0.6)
        for column in values:
            ink = colour(column) if name != "correlation" else INK
            ax.plot([column] * len(values), values[column], "o", color=ink, ms=4, alpha=0.7)
        ax.axhline(gaussian, color=INK, linewidth=0.8, linestyle="--")
        ax.set(ylabel=name.capitalize(), xlim=(-0.3, 2.3))
    axes[1].set(yscale="log", ylabel="Kurtosis (log scale)")
    axes[1].set_yticks([1, 3, 10, 30], ["1", "3", "10", "30"])
    return figure


def plot_histograms(analysed: Mapping[Key, pd.DataFrame]) -> Figure:
    """The paper's Figure 1: a row a product, with its stores' histograms laid together."""
    products, _ = _levels(analysed)
    figure, axes = plt.subplots(
        len(products),
        3,
        figsize=(WIDTH, 1.2 * len(products) + 0.7),
        sharex="col",
        sharey=True,
        squeeze=False,
    )
    for (product, _), data in analysed.items():
        for ax, name in zip(axes[products.index(product)], ("Q", "Pr", "Pm"), strict=True):
            z = (data[name].dropna() - data[name].mean()) / data[name].std()
            bins = np.arange(np.floor(z.min()), z.max() + 0.5, 0.5)
            ax.hist(
                z, bins, density=True, histtype="stepfilled", color=colour(name), alpha=0.3
            )
            ax.plot(
                z[z.abs() > 3], np.full((z.abs() > 3).sum(), 0.06), "|", color=colour(name)
            )
    grid = np.linspace(-4, 4, 100)
    for ax in axes.flat:
        ax.xaxis.set_major_locator(MultipleLocator(3))
        ax.plot(grid, np.exp(-(grid**2) / 2) / np.sqrt(2 * np.pi), color=INK, linewidth=1)
    for ax, name in zip(axes[0], ("Q", "Pr", "Pm"), strict=True):
        ax.set_title(name)
    for ax, product in zip(axes[:, 0], products, strict=True):
        ax.set_ylabel(_wrapped(product), size=9, rotation=0, ha="right", va="center")
    figure.supxlabel("Standard deviations from the mean (height is density)", size=10)
    return figure


def plot_graph_grid(fits: Mapping[Key, Any]) -> Figure:
    """The paper's Figures 2 and 3: a graph for each product (row) and store (column).

    A band in the leader's colour lies behind each decided arrow between the prices.
    """
    products, stores = _levels(fits)
    size = (1.5 * len(stores) + 1.2, 1.12 * len(products) + 0.7)
    figure, axes = plt.subplots(len(products), len(stores), figsize=size, squeeze=False)
    for ax in axes.flat:
        ax.set_axis_off()
    for (product, store), fit in fits.items():
        ax = axes[products.index(product), stores.index(store)]
        draw_graph(fit, ax, size=8)
        if "→" in (finding := graphs.relation(fit.edges, "Pr", "Pm")):
            ends = np.transpose([POSITIONS["Pm"], POSITIONS["Pr"]])
            ax.plot(*ends, color=colour(finding), linewidth=11, alpha=0.3, zorder=0)
    for ax, store in zip(axes[0], stores, strict=True):
        ax.set_title(f"Store {store}", size=9.5)
    for ax, product in zip(axes[:, 0], products, strict=True):
        ax.text(
            -0.1,
            0.5,
            _wrapped(product),
            transform=ax.transAxes,
            ha="right",
            va="center",
            size=9.5,
        )
    edge_legend(figure, fits.values())
    return figure


def plot_findings(findings: Mapping[str, pd.Series], title: str) -> Figure:
    """A tile for each series' finding about the prices, and a row for each analysis.

    The top row is the paper's report, Pr → Pm in each of its 16 series. The others are
    indexed by product and store, and stand under ``title``.
    """
    keys = list(dict.fromkeys(key for row in findings.values() for key in row.index))
    products, stores = _levels(keys)
    places = {key: 4.4 * products.index(key[0]) + stores.index(key[1]) for key in keys}
    figure, ax = plt.subplots(figsize=(WIDTH, 0.36 * len(findings) + 2.2))
    reported = np.arange(16) + 0.4 * (np.arange(16) // 4)
    rows = {-2.0: ("Reported", reported, ["Pr → Pm"] * 16)}
    for y, (name, row) in enumerate(findings.items()):
        rows[y] = (name, np.array([places[key] for key in row.index]), list(row))
    for height, (_, xs, found) in rows.items():
        ax.bar(xs, 0.84, 0.88, height - 0.42, color=[colour(each) for each in found])
        for x, each in zip(xs, found, strict=True):
            mark = {"Pr → Pm": "R", "Pm → Pr": "M", "undecided": "?"}.get(each, "")
            ax.text(
                x,
                height,
                mark,
                color="white",
                size=8,
                weight="bold",
                ha="center",
                va="center",
            )
    for height, text in {-2.6: "The paper: 16 cola series", -0.6: title}.items():
        ax.text(-0.44, height, text, weight="bold", size=9.5)
    ax.set_yticks(list(rows), [name for name, _, _ in rows.values()], size=9.5)
    ax.set_xticks(list(places.values()), [str(store) for _, store in keys], size=8)
    centres = [np.mean([x for key, x in places.items() if key[0] == p]) for p in products]
    ax.set_xticks(
        np.add(centres, 1e-2), [_wrapped(p) for p in products], minor=True, size=9
    )
    ax.tick_params(which="both", length=0)
    ax.tick_params(axis="x", which="minor", pad=18)
    ax.set(xlabel="Store and product", xlim=(-0.7, 16.8), ylim=(len(findings) - 0.5, -3.2))
    ax.spines[:].set_visible(False)
    _price_legend(figure)
    return figure


def plot_units(counts: pd.DataFrame) -> Figure:
    """The number of series with each price arrow, against the factor on Pm in the index."""
    figure, ax = plt.subplots(figsize=(WIDTH, 2.8))
    for (arrow, label), marker in zip(PRICE_FINDINGS.items(), "os", strict=False):
        ax.plot(
            counts[arrow], marker=marker, color=colour(arrow), label=label, clip_on=False
        )
    ax.set(xscale="log", xlabel="Factor by which Pm is multiplied (log scale)")
    ax.set(ylabel="Series with the arrow", ylim=(0, None))
    names = {1: "1\ndollars", 10: "10\ndimes", 100: "100\ncents"}
    ax.set_xticks(counts.index, [names.get(by, f"{by:g}") for by in counts.index])
    ax.yaxis.set_major_locator(MultipleLocator(2))
    ax.minorticks_off()
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def plot_spreads(statistics: Mapping[str, pd.DataFrame]) -> Figure:
    """Table 4's statistic for Pm against that for Pr, with a point a series."""
    figure, ax = plt.subplots(figsize=(5.4, 3.9))
    for (name, table), look in zip(statistics.items(), TWO_MARKERS, strict=True):
        ax.plot(table["Pr"], table["Pm"], linestyle="", label=name, **look)
    ax.axline((0.2, 0.2), slope=1, color=GREY, linewidth=1, linestyle="--")
    ax.text(0.03, 0.95, "Pr varies more", transform=ax.transAxes, weight="bold")
    ax.text(0.97, 0.04, "Pm varies more", transform=ax.transAxes, weight="bold", ha="right")
    ax.set(xlabel="KS statistic of Pr", ylabel="KS statistic of Pm")
    ax.set(xlim=(0.13, 0.46), ylim=(0.13, 0.46))
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def plot_planted(trials: pd.DataFrame) -> Figure:
    """The share of each finding by method and length, with a panel for each true leader."""
    figure, axes = plt.subplots(1, 2, figsize=(WIDTH, 2.7), sharey=True)
    for ax, (leader, runs) in zip(axes, trials.groupby("leader", sort=False), strict=True):
        labels = runs["method"] + ", " + runs["weeks"].astype(str) + " weeks"
        shares = pd.crosstab(labels, runs["finding"], normalize="index")
        shares, left = shares.reindex(columns=list(PRICE_FINDINGS), fill_value=0), 0.0
        for finding, share in shares.items():
            ax.barh(shares.index, share, left=left, color=colour(finding))
            left = left + share
        truth = "Pr → Pm" if leader == "retailer" else "Pm → Pr"
        ax.set(title=f"Planted: {truth}", xlabel="Share of simulated series", xlim=(0, 1))
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    axes[0].invert_yaxis()
    figure.set_layout_engine("constrained", wspace=0.06)
    _price_legend(figure)
    return figure


def plot_shares(panels: Mapping[str, pd.DataFrame], line: Mapping[str, float]) -> Figure:
    """Dot plots of shares, a panel a table: its rows are labels and its columns series.

    ``line`` gives the panels that get a dashed reference line.
    """
    height = 0.27 * len(next(iter(panels.values()))) + 1.1
    figure, axes = plt.subplots(
        1, len(panels), figsize=(WIDTH, height), sharey=True, squeeze=False
    )
    for ax, (label, table) in zip(axes[0], panels.items(), strict=True):
        ax.hlines(
            table.index, table.min(axis=1), table.max(axis=1), color=GREY, linewidth=1
        )
        for (name, shares), style in zip(table.items(), TWO_MARKERS, strict=False):
            ax.plot(shares, table.index, linestyle="", label=name, clip_on=False, **style)
        if label in line:
            ax.axvline(line[label], color=GREY, linestyle="--", linewidth=1)
        most = 1.0 if table.max(axis=None) > 0.3 else 0.3
        ax.set(xlabel=label, xlim=(-0.02 * most, 1.03 * most))
        ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        ax.grid(axis="y")
    axes[0, 0].invert_yaxis()
    axes[0, 0].set_ylabel("Shocks")
    figure.set_layout_engine("constrained", wspace=0.06)
    figure.legend(
        *axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=2
    )
    return figure


def plot_against_printed(compared: pd.DataFrame) -> Figure:
    """Our statistics against the printed ones, with a panel for each of Tables 3 to 5."""
    titles = {"ADF": "Table 3: ADF", "KS": "Table 4: KS", "JB": "Table 5: Jarque-Bera"}
    figure, axes = plt.subplots(1, 3, figsize=(WIDTH, 2.9))
    for ax, (test, title) in zip(axes, titles.items(), strict=True):
        for name, rows in compared.loc[test].groupby("variable"):
            ax.scatter(rows["printed"], rows["ours"], s=16, color=colour(name), label=name)
        ends = compared.loc[test, ["printed", "ours"]].stack().agg(["min", "max"])
        ax.plot(ends, ends, color=GREY, linewidth=0.8, linestyle="--")
        ax.set(title=title, xlabel="Printed statistic", ylabel="Our statistic")
    axes[2].set(xscale="log", yscale="log")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


def _levels(keys: Iterable[Key]) -> tuple[list[str], list[int]]:
    """The products in their given order, and the stores in rising order."""
    products, stores = zip(*keys, strict=True)
    return list(dict.fromkeys(products)), sorted(set(stores))


def _price_legend(figure: Figure) -> None:
    handles = [
        Patch(color=colour(name), label=text) for name, text in PRICE_FINDINGS.items()
    ]
    figure.legend(handles=handles, loc="outside upper center", ncols=4, handlelength=1.1)


def _wrapped(product: str) -> str:
    return fill(product, 13, break_on_hyphens=False)
