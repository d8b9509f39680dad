"""Figures for Lai and Bessler's study. A series' key is its product and its store."""

from collections.abc import Iterable, Mapping
from textwrap import fill
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MultipleLocator, PercentFormatter

from retailcausal import graphs
from retailcausal.plots.graphs import draw_graph, edge_legend
from retailcausal.plots.style import GREY, INK, NARROW, POSITIONS, WIDTH, colour
from retailcausal.studies.lai_bessler.protocol import Fits, Key, Panel

MEANINGS = {
    "Pr → Pm": "retailer leads (Pr → Pm)",
    "Pm → Pr": "manufacturer leads (Pm → Pr)",
    "undecided": "undecided",
    "no edge": "no link found",
}


def plot_description(table: pd.DataFrame) -> Figure:
    """Skewness, kurtosis and correlations, with a line for each series."""
    figure, axes = plt.subplots(1, 3, figsize=(WIDTH, 2.9))
    gaussian = {"skewness": 0, "kurtosis": 3, "correlation": 0}
    for ax, name in zip(axes, gaussian, strict=True):
        values = table[name]
        ax.plot(values.columns, values.to_numpy().T, color=GREY, linewidth=0.5, alpha=0.6)
        for column in values:
            ink = colour(column) if name != "correlation" else INK
            ax.plot([column] * len(values), values[column], "o", color=ink, ms=4, alpha=0.7)
        ax.axhline(gaussian[name], color=INK, linewidth=0.8, linestyle="--")
        ax.set(ylabel=name.capitalize(), xlim=(-0.3, 2.3))
    axes[1].set(yscale="log", ylabel="Kurtosis (log scale)")
    axes[1].set_yticks([1, 3, 10, 30], ["1", "3", "10", "30"])
    return figure


def plot_histograms(analysed: Panel) -> Figure:
    """A counterpart of Figure 1: a row a product, with its stores laid over one another."""
    products, _ = _levels(analysed)
    size = (WIDTH, 1.1 * len(products) + 0.7)
    figure, axes = plt.subplots(
        len(products), 3, figsize=size, sharex="col", sharey=True, squeeze=False
    )
    for (product, _), data in analysed.items():
        for ax, name in zip(axes[products.index(product)], ("Q", "Pr", "Pm"), strict=True):
            z = (data[name].dropna() - data[name].mean()) / data[name].std()
            bins = np.arange(np.floor(z.min()), z.max() + 0.5, 0.5)
            ax.hist(z, bins, density=True, color=colour(name), alpha=0.3)
            far = z[z.abs() > 3]
            ax.plot(far, np.full(len(far), 0.06), "|", color=colour(name))
    grid = np.linspace(-4, 4, 100)
    for ax in axes.flat:
        ax.xaxis.set_major_locator(MultipleLocator(3))
        ax.plot(grid, np.exp(-(grid**2) / 2) / np.sqrt(2 * np.pi), color=INK, linewidth=1)
    _name_panels(axes, products, ("Q", "Pr", "Pm"), left=-0.25)
    figure.supxlabel("Standard deviations from the mean (height is density)", size="medium")
    return figure


def plot_graph_grid(fits: Fits) -> Figure:
    """A counterpart of Figures 2 and 3: a graph for each product (row) and store (column).

    A band in the leader's colour lies behind each arrow between the prices.
    """
    products, stores = _levels(fits)
    size = (min(WIDTH, 1.5 * len(stores) + 1.2), 1.1 * len(products) + 0.7)
    figure, axes = plt.subplots(len(products), len(stores), figsize=size, squeeze=False)
    for ax in axes.flat:
        ax.set_axis_off()
    for (product, store), fit in fits.items():
        ax = axes[products.index(product), stores.index(store)]
        draw_graph(fit, ax, size=9)
        if "→" in (finding := graphs.relation(fit.edges, "Pr", "Pm")):
            ends = np.transpose([POSITIONS["Pm"], POSITIONS["Pr"]])
            ax.plot(*ends, color=colour(finding), linewidth=11, alpha=0.3, zorder=0)
    _name_panels(axes, products, [f"Store {store}" for store in stores], left=-0.1)
    edge_legend(figure, fits.values())
    return figure


def finding_bars(
    groups: Mapping[str, pd.DataFrame], unit: str = "series", ax: Axes | None = None
) -> Any:
    """A stacked bar for each row of counts of the findings, under its group's heading."""
    bars = sum(len(table) + 1.1 for table in groups.values())
    ax = ax or plt.subplots(figsize=(NARROW, 1.1 + 0.26 * bars))[1]
    y, ticks = 0.0, {}
    for heading, table in groups.items():
        ax.text(0, y + 0.45, heading, weight="bold", va="bottom")
        for name, counts in table.iterrows():
            y += 1
            ticks[y], left = name, 0.0
            for finding, count in counts.reindex(list(MEANINGS)).dropna().items():
                width = count / counts.sum()
                ax.barh(y, width, 0.82, left, color=colour(finding))
                if width > 0.025 * (0.5 + len(f"{count:.0f}")):
                    ink, middle = INK if finding == "no edge" else "white", left + width / 2
                    ax.text(middle, y, f"{count:.0f}", color=ink, ha="center", va="center")
                left += width
        y += 1.1
    ax.set_yticks(list(ticks), list(ticks.values()))
    ax.set(xlim=(0, 1), ylim=(y - 0.55, -0.45), xlabel=f"Share of {unit}")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.spines["left"].set_visible(False)
    ax.tick_params(left=False)
    seen = pd.concat(groups).sum()
    keys = [
        Patch(color=colour(f), label=text) for f, text in MEANINGS.items() if seen.get(f)
    ]
    ax.figure.legend(handles=keys, loc="outside lower center", ncols=2, handlelength=1)
    return ax.figure


def _levels(keys: Iterable[Key]) -> tuple[list[str], list[int]]:
    """The products in their given order, and the stores in rising order."""
    products, stores = zip(*keys, strict=True)
    return list(dict.fromkeys(products)), sorted(set(stores))


def _name_panels(
    axes: np.ndarray, rows: Iterable[str], columns: Iterable[str], left: float
) -> None:
    for ax, title in zip(axes[0], columns, strict=True):
        ax.set_title(title)
    for ax, name in zip(axes[:, 0], rows, strict=True):
        label = fill(name, 13, break_on_hyphens=False)
        ax.text(left, 0.5, label, transform=ax.transAxes, ha="right", va="center")
