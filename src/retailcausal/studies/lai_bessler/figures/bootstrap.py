"""Figures for the chapter on the bootstrap and feedback loops."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from retailcausal.discovery.bootstrap import Bootstrap
from retailcausal.plots.graphs import draw_graph, edge_legend
from retailcausal.plots.style import GREY, ORANGE, PALE, PURPLE, SKY, WIDTH, colour
from retailcausal.studies.lai_bessler.figures.dynamics import TRUTH, legend_below


def intervals(table: pd.DataFrame, truth: float, label: str) -> Figure:
    """Intervals from ``lower`` to ``upper``, sorted, with those that miss picked out."""
    figure, ax = plt.subplots(figsize=(WIDTH, 2.9))
    table = table.iloc[np.argsort(table["lower"] + table["upper"])].reset_index(drop=True)
    holds = (table["lower"] <= truth) & (truth <= table["upper"])
    for rows, shade, name in ((holds, SKY, "holds it"), (~holds, ORANGE, "misses it")):
        part = table[rows]
        ax.vlines(part.index + 1, part["lower"], part["upper"], shade, lw=2.2, label=name)
    ax.axhline(truth, **TRUTH)
    ax.set(xlabel="Markets, sorted by the middle of their interval", ylabel=label)
    return legend_below(figure)


def shares_by_world(table: pd.DataFrame, arrow: str) -> Figure:
    """Each sample's ``share`` in each ``world``, marked by whether it is ``non_gaussian``."""
    figure, ax = plt.subplots(figsize=(WIDTH, 3.8))
    rows, worlds = pd.factorize(table["world"])
    height = rows + 0.55 * (
        table.groupby("world")["share"].transform(lambda x: np.linspace(-0.5, 0.5, len(x)))
    )
    rejects, share = table["non_gaussian"], table["share"]
    for chosen, fill, edge, label in (
        (rejects, PURPLE, PURPLE, "Jarque-Bera rejects normality for both prices"),
        (~rejects, "white", GREY, "it does not"),
    ):
        ax.scatter(
            share[chosen], height[chosen], 20, fill, edgecolors=edge, alpha=0.8, label=label
        )
    ax.axvline(0.5, color=PALE, lw=1, zorder=0)
    ax.set_yticks(range(len(worlds)), worlds)
    ax.invert_yaxis()
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.set_xlabel(f"Share of a sample's bootstrap draws that find {arrow}")
    return legend_below(figure)


def arrow_shares(spreads: Mapping[str, Bootstrap], pairs: list[tuple[str, str]]) -> Figure:
    """For each pair, how each series' draws split among one arrow, none and the other."""
    figure, axes = plt.subplots(
        1, len(pairs), figsize=(WIDTH, 1.2 + 0.22 * len(spreads)), sharey=True
    )
    for ax, (a, b) in zip(axes, pairs, strict=True):
        one, other = (
            np.array([spread.share(*pair) for spread in spreads.values()])
            for pair in ((a, b), (b, a))
        )
        for width, left, shade, label in (
            (one, 0, colour(a), f"{a} → {b}"),
            (1 - one - other, one, PALE, "no edge"),
            (other, 1 - other, colour(b), f"{b} → {a}"),
        ):
            ax.barh(list(spreads), width, 0.78, left, color=shade, label=label)
        ax.legend(
            loc="lower center",
            bbox_to_anchor=(0.5, 1),
            ncols=3,
            handlelength=0.8,
            handletextpad=0.4,
            columnspacing=0.8,
        )
        ax.set(xlim=(0, 1), ylim=(len(spreads) - 0.5, -0.5), xlabel="Share of draws")
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    figure.set_layout_engine("constrained", wspace=0.06)
    return figure


def variance_shares(table: pd.DataFrame) -> Figure:
    """A variance decomposition with its bands: a panel a variable, and a line a shock."""
    panels = table.groupby("response", sort=False)
    figure, axes = plt.subplots(1, len(panels), figsize=(WIDTH, 3.0), sharey=True)
    for ax, (response, panel) in zip(axes, panels, strict=True):
        for shock, line in panel.groupby("shock", sort=False):
            weeks, shade = line["horizon"], colour(shock)
            ax.plot(weeks, line["estimate"], color=shade, label=f"shocks to {shock}")
            ax.fill_between(
                weeks, line["lower"], line["upper"], color=shade, alpha=0.2, lw=0
            )
        ax.set(title=f"Forecasts of {response}", xlabel="Weeks ahead")
        ax.set_xticks([1, *range(4, weeks.max() + 1, 4)])
    axes[0].set_ylabel("Share of the error's variance")
    axes[0].yaxis.set_major_formatter(PercentFormatter(1))
    return legend_below(figure)


def weighted_graphs(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """Edge tables side by side, with each ``coefficient`` on its arrow."""
    figure, axes = plt.subplots(1, len(panels), figsize=(WIDTH, 2.6))
    for ax, (title, edges) in zip(axes, panels.items(), strict=True):
        labels = {
            (row.cause, row.effect): f"{row.coefficient:.2f}".replace("-", "−")
            for row in edges.itertuples()
        }
        draw_graph(edges, ax, labels=labels, title=title)
    edge_legend(figure, panels.values())
    return figure
