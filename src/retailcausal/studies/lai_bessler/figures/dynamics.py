"""Figures that the chapters on structural VARs and on the bootstrap share."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from retailcausal.plots.style import GREY, INK, NARROW, ORANGE, PURPLE, SKY

# Rival analyses take the colours that no variable of Part I has.
ANALYSES = (PURPLE, SKY, ORANGE)
TRUTH: dict[str, Any] = {"color": INK, "ls": "--", "lw": 1.2, "label": "the truth"}


def histograms(panels: Mapping[str, pd.DataFrame], truths: Sequence[float]) -> Figure:
    """For each quantity, its estimates by each analysis (a column), and its true value."""
    figure = plt.figure(figsize=(NARROW, 1.3 + 1.6 * len(panels)))
    for i, (label, table) in enumerate(panels.items()):
        ax = figure.add_subplot(len(panels), 1, i + 1, xlabel=label, ylabel="Samples")
        bins = np.histogram_bin_edges(table.to_numpy(), 24).tolist()
        for name, shade in zip(table, ANALYSES, strict=False):
            look: dict[str, Any] = {"fc": (shade, 0.3), "ec": shade, "lw": 1.3}
            ax.hist(table[name], bins, histtype="stepfilled", label=name, **look)
        ax.axvline(truths[i], **TRUTH)
        ax.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    return legend_below(figure)


def paths(
    panels: Mapping[str, Mapping[str, pd.Series]], xlabel: str, ylabel: str
) -> Figure:
    """In each panel, a line for each analysis. The one named "the truth" is dashed."""
    figure = plt.figure(figsize=(NARROW, 3.1))
    for i, (title, lines) in enumerate(panels.items()):
        ax = figure.add_subplot(1, len(panels), i + 1, title=title, xlabel=xlabel)
        ax.axhline(0, color=GREY, lw=0.6)
        for shade, (name, line) in zip([*ANALYSES, INK], lines.items(), strict=False):
            look = TRUTH if name == TRUTH["label"] else {"color": shade, "label": name}
            ax.plot(line, **look)
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    figure.axes[0].set_ylabel(ylabel)
    return legend_below(figure)


def legend_below(figure: Figure, columns: int = 2) -> Figure:
    """Put the first panel's legend under the whole figure."""
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=columns)
    return figure
