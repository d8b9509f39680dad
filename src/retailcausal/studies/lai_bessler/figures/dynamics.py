"""Figures for structural VARs: series, lags, and how shocks travel."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from retailcausal.plots.graphs import draw_graph
from retailcausal.plots.style import GREY, INK, ORANGE, PURPLE, SKY, WIDTH, colour

Arrows = Mapping[tuple[Hashable, Hashable], float]

# Rival analyses take the colours that no variable of Part I has.
ANALYSES = (PURPLE, SKY, ORANGE)
TRUTH: dict[str, Any] = {"color": INK, "ls": "--", "lw": 1.2, "label": "the truth"}


def two_weeks(now: Arrows, last: Arrows, data: pd.DataFrame, unit: str) -> Figure:
    """A structural VAR with one lag, beside a series that it made."""
    names = list(data.columns)
    figure, axes = plt.subplot_mosaic(
        [["graph", str(name)] for name in names], figsize=(WIDTH, 3.6), width_ratios=[3, 4]
    )
    # Last week's copy of a variable is told apart by a space that is never drawn.
    arrows = dict(now)
    arrows.update(((f"{a} ", b), weight) for (a, b), weight in last.items())
    places: dict[Hashable, tuple[float, float]] = {}
    for row, name in enumerate(names):
        places[f"{name} "], places[name] = (0, -row), (1.7, -row)
    labels = {pair: f"{weight:g}".replace("-", "−") for pair, weight in arrows.items()}
    graph = axes["graph"]
    draw_graph(list(arrows), graph, positions=places, labels=labels)
    for text in graph.texts:
        if (name := text.get_text().strip()) in names and (box := text.get_bbox_patch()):
            text.set_text(name)
            box.set_boxstyle("circle", pad=0.75 - 0.15 * len(name))
            box.set_edgecolor(colour(name))
    for x, title in ((0, "Last week"), (1.7, "This week")):
        graph.text(x, 0.35, title, ha="center")
    for name in names:
        axes[str(name)].plot(data[name], color=colour(name), lw=1)
        axes[str(name)].set_ylabel(str(name))
        axes[str(name)].tick_params(labelbottom=name == names[-1])
    axes[str(names[0])].set_title(f"The series ({unit})")
    axes[str(names[-1])].set_xlabel("Week")
    return figure


def histograms(panels: Mapping[str, pd.DataFrame], truths: Sequence[float]) -> Figure:
    """For each quantity, its estimates by each analysis (a column), and its true value."""
    figure, axes = _row(len(panels), 2.9)
    for ax, (label, table), truth in zip(axes, panels.items(), truths, strict=True):
        bins = np.histogram_bin_edges(table.to_numpy(), 24).tolist()
        for name, shade in zip(table, ANALYSES, strict=False):
            look: dict[str, Any] = {"fc": (shade, 0.3), "ec": shade, "lw": 1.3}
            ax.hist(table[name], bins, histtype="stepfilled", label=name, **look)
        ax.axvline(truth, **TRUTH)
        ax.set_xlabel(label)
        ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes[0].set_ylabel("Number of samples")
    return legend_below(figure)


def criteria(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """Each information criterion against the lag order, with its choice ringed."""
    figure, axes = _row(len(panels), 3.0)
    for ax, (title, table) in zip(axes, panels.items(), strict=True):
        for name, shade in zip(table, ANALYSES, strict=True):
            excess = table[name] - table[name].min()
            ax.plot(excess, "o-", ms=3, color=shade, label=str(name).upper())
            size = 16 - 4 * ANALYSES.index(shade)
            ax.plot(excess.idxmin(), 0, "o", ms=size, mfc="none", mec=shade, mew=1.5)
        ax.set(title=title, xlabel="Lags (weeks)", xticks=table.index)
        ax.margins(y=0.08)
    axes[0].set_ylabel("Excess over the lowest")
    return legend_below(figure)


def paths(panels: Mapping[str, Mapping[str, Any]], xlabel: str, ylabel: str = "") -> Figure:
    """In each panel, one line for each analysis against the horizon.

    A line is a Series, or a table with ``horizon``, ``estimate`` and perhaps a band from
    ``lower`` to ``upper``. The line named "the truth" is dashed.
    """
    figure, axes = _row(len(panels), 3.0)
    for ax, (title, lines) in zip(axes, panels.items(), strict=True):
        shades = iter(ANALYSES)
        ax.axhline(0, color=GREY, lw=0.6)
        for name, line in lines.items():
            style = TRUTH if name == TRUTH["label"] else {"color": next(shades)}
            if isinstance(line, pd.DataFrame):
                table = line.set_index("horizon")
                line = table["estimate"]
                if "lower" in table:
                    band = table.index, table["lower"], table["upper"]
                    ax.fill_between(*band, color=style["color"], alpha=0.3, lw=0)
            ax.plot(line, **{**style, "label": name})
        ax.set(title=title, xlabel=xlabel)
        ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes[0].set_ylabel(ylabel)
    return legend_below(figure)


def adjustments(table: pd.DataFrame) -> Figure:
    """For each series, how far each price (a column) moves for a dollar of extra margin."""
    figure, ax = plt.subplots(figsize=(WIDTH, 2.2))
    offsets = np.linspace(-0.22, 0.22, len(table))
    for row, name in enumerate(table):
        ax.scatter(table[name], row + offsets, s=20, alpha=0.75, color=colour(name), lw=0)
    ax.axvline(0, color=GREY, lw=0.8)
    ax.set_yticks(range(table.shape[1]), table.columns)
    ax.set(
        xlabel="Change in price this week for each dollar of extra margin last week ($)",
        ylim=(table.shape[1] - 0.5, -0.5),
    )
    return figure


def legend_below(figure: Figure) -> Figure:
    """Put the first panel's legend under the whole figure."""
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=min(len(labels), 4))
    return figure


def _row(count: int, height: float) -> tuple[Figure, list[Axes]]:
    width = WIDTH if count > 1 else 0.8 * WIDTH
    figure, axes = plt.subplots(1, count, figsize=(width, height), squeeze=False)
    return figure, list(axes[0])
