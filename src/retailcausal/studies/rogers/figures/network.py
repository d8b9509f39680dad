"""Pictures of Rogers's network and of the experiments on it."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from retailcausal.plots.style import BLUE, INK, NARROW, SKY, VERMILION

METHODS = {"flipout": "Flipout", "vadam": "Vadam", "both": "Both"}


def draw_losses(ax: Axes, losses: pd.Series, label: str, shade: str) -> None:
    """The mean loss by epoch, over a faint line for each of the first ten fits."""
    each = losses.unstack("epoch")
    ax.plot(each[:10].T, color=shade, alpha=0.25, linewidth=0.6)
    ax.plot(each.mean(), color=shade, label=label)
    ax.set_xlabel("Epoch")


def draw_dots(table: pd.DataFrame, label: str, ax: Axes | None = None) -> Any:
    """A line for each column of ``table``: a small dot a row, and a large one at the mean."""
    ax = ax or plt.subplots(figsize=(NARROW, 1.0 + 0.55 * table.shape[1]))[1]
    places = np.arange(table.shape[1])
    ax.axvline(0, color=INK, linewidth=1)
    ax.plot(table.T, places + 0.2, "o", color=SKY, markersize=4, alpha=0.8)
    ax.plot(table.mean(), places, "o", color=BLUE, markersize=9)
    ax.set_yticks(places, table.columns)
    ax.locator_params(axis="x", nbins=5)
    ax.set(xlabel=label, ylim=(len(places) - 0.4, -0.5))
    return ax.figure


def draw_parts(parts: pd.DataFrame, height: float = 3.2) -> Figure:
    """The ``nll`` and ``kl`` of each first epoch as a stacked bar, grouped by outer index."""
    figure, ax = plt.subplots(figsize=(NARROW, height))
    groups = pd.factorize(parts.index.get_level_values(0))[0]
    places = np.arange(len(parts)) + 0.7 * groups * (parts.index.nlevels > 1)
    ax.barh(places, parts["nll"], color=BLUE, label="NLL: misfit to the data")
    bars = ax.barh(places, parts["kl"], left=parts["nll"], color=VERMILION, label="KL / n")
    ax.bar_label(bars, (parts["nll"] + parts["kl"]).map("{:.0f}".format), padding=3)
    ax.set_yticks(places, [", ".join(np.atleast_1d(name)) for name in parts.index])
    ax.invert_yaxis()
    ax.margins(x=0.08)
    ax.set_xlabel("First epoch's loss (nats per observation)")
    figure.legend(loc="outside upper center", ncols=2)
    return figure
