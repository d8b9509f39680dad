"""Figures for the chapter on what the accounts can fake."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from retailcausal.plots.style import GREY, INK, colour
from retailcausal.studies.lai_bessler.figures.study import MEANINGS, NARROW, finding_bars


def the_fold(mended: pd.DataFrame) -> Figure:
    """Recorded margins against those at the usual cost, from ``restore_losses``."""
    figure, ax = plt.subplots(figsize=(NARROW, 3.4))
    implied = 100 * (1 - mended["usual"] / mended["Pr"])
    for rows, shade in ((~mended["loss"], GREY), (mended["loss"], colour("Pm"))):
        ax.plot(implied[rows], mended["margin"][rows], ".", color=shade, ms=2.5, alpha=0.3)
    ax.axline((0, 0), slope=1, color=INK, linewidth=0.9, linestyle="--")
    ax.axhline(0, color=INK, linewidth=0.8)
    ax.text(-12, -22, "where losses should lie")
    ax.text(-58, 3, "where they are\nrecorded", color=colour("Pm"))
    ax.set(xlim=(-60, 60), ylim=(-32, 62))
    ax.set(xlabel="Margin at the usual cost (%)", ylabel="Recorded margin (%)")
    return figure


def calibration_gaps(gaps: pd.DataFrame) -> Figure:
    """A row of dots for each world (column), with a name on the largest gap of all."""
    figure, ax = plt.subplots(figsize=(NARROW, 2.6))
    ax.axvspan(-1, 1, color="#EDEDED", zorder=0)
    for world, values in gaps.items():
        ax.plot(values, [world] * len(values), "o", color=INK, alpha=0.55)
    moment, world = gaps.abs().stack().idxmax()
    at = (gaps.loc[moment, world], gaps.columns.get_loc(world))
    ax.annotate(moment.replace(" of ", " of\n"), at, (-4, 7), textcoords="offset points")
    ax.set(ylim=(gaps.shape[1] - 0.5, -0.5), ylabel="World")
    ax.set_xlabel("Simulated less real\n(standard deviations across the juices)")
    return figure


def marked_bars(
    groups: Mapping[str, pd.DataFrame], right: Sequence[Sequence[str]]
) -> Figure:
    """``finding_bars`` of runs, with a frame round each group's ``right`` findings."""
    figure = finding_bars(groups, "runs")
    ax = figure.axes[0]
    heights = iter(ax.get_yticks())
    for table, answers in zip(groups.values(), right, strict=True):
        shares = table[list(MEANINGS)].div(table.sum(axis=1), axis=0)
        starts, widths = (shares.cumsum(axis=1) - shares)[answers[0]], shares[list(answers)]
        for start, width, y in zip(starts, widths.sum(axis=1), heights, strict=False):
            ax.barh(y, width, 0.82, start, fill=False, ec=INK, linewidth=2, clip_on=False)
            ax.text(1.17, y, f"{width:.0%}", ha="right", va="center")
    ax.text(1.17, 0.45, "right", weight="bold", ha="right", va="bottom")
    return figure


def false_lead_map(shares: pd.DataFrame, xlabel: str, ylabel: str) -> Figure:
    """A grid of designs. Colour and number both give the share of runs with Pr → Pm."""
    figure, ax = plt.subplots(figsize=(NARROW, 2.4))
    shades = LinearSegmentedColormap.from_list("share", ["#F7F7F7", colour("Pr → Pm")])
    image = ax.imshow(shares, cmap=shades, vmin=0, vmax=1, aspect="auto")
    for (i, j), share in np.ndenumerate(shares.to_numpy()):
        ink = "white" if share > 0.65 else INK
        ax.text(j, i, f"{share:.0%}", ha="center", va="center", color=ink)
    ax.set_xticks(range(shares.shape[1]), [c.replace(" ", "\n") for c in shares])
    ax.set_yticks(range(shares.shape[0]), shares.index)
    ax.set(xlabel=xlabel, ylabel=ylabel)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    figure.colorbar(image, format=PercentFormatter(1), label="False Pr → Pm")
    return figure
