"""Figures for the higher-moment test of direction."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, ScalarFormatter
from scipy.special import chdtri

from retailcausal.discovery.moments import DEGREES_OF_FREEDOM
from retailcausal.plots.style import BLUE, GREY, INK, ORANGE, PURPLE, VERMILION, WIDTH


def plot_residuals(data: pd.DataFrame) -> Figure:
    """Each regression's residual against its regressor. The first column is the cause."""
    figure, axes = plt.subplots(1, 2, figsize=(WIDTH, 3.1), sharey=True)
    x, y = data.columns
    panels = [(x, y, "True direction", BLUE), (y, x, "Reverse", VERMILION)]
    for ax, (cause, effect, title, ink) in zip(axes, panels, strict=True):
        regressor = data[cause]
        residual = data[effect] - np.polyval(
            np.polyfit(regressor, data[effect], 1), regressor
        )
        ax.scatter(regressor, residual, s=6, alpha=0.35, color=ink, linewidths=0)
        fifths = pd.qcut(regressor, 5, labels=False)
        centre, spread = regressor.groupby(fifths).mean(), residual.groupby(fifths).std()
        ax.errorbar(
            centre, 0 * centre, spread, fmt="none", color=INK, capsize=3, linewidth=1.3
        )
        ax.set(title=f"{title}: {effect} on {cause}", xlabel=f"Regressor {cause}")
    axes[0].set_ylabel("Residual (bars: ± 1 s.d.)")
    return figure


def plot_outcomes(tables: Mapping[str, Sequence[pd.DataFrame]]) -> Figure:
    """Each test's two values of T2, in the four quarters cut by the 5% critical value."""
    figure, ax = plt.subplots(figsize=(WIDTH, 4.2))
    looks = zip((BLUE, VERMILION, PURPLE, ORANGE), "os^D", strict=True)
    for (name, some), (ink, marker) in zip(tables.items(), looks, strict=False):
        x, y = np.array([table["T2"] for table in some]).T
        ax.scatter(
            x, y, s=16, color=ink, marker=marker, alpha=0.7, linewidths=0, label=name
        )
    critical = chdtri(DEGREES_OF_FREEDOM, 0.05)
    ax.axvline(critical, color=GREY, linestyle="--", linewidth=1)
    ax.axhline(critical, color=GREY, linestyle="--", linewidth=1)
    first, second = next(iter(tables.values()))[0].index
    corners = {
        "both fit": (0.02, 0.02, "left", "bottom"),
        f"only {first} fits": (0.02, 0.98, "left", "top"),
        f"only {second} fits": (0.98, 0.02, "right", "bottom"),
        "neither fits": (0.98, 0.98, "right", "top"),
    }
    for text, (across, up, ha, va) in corners.items():
        ax.text(across, up, text, transform=ax.transAxes, ha=ha, va=va, weight="bold")
    ax.set(xscale="log", yscale="log", xlim=(0.1, 2000), ylim=(0.1, 2000))
    ax.set(xlabel=f"T2 of {first} (log scale)", ylabel=f"T2 of {second} (log scale)")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks([1, 10, 100, 1000])
        axis.set_major_formatter(ScalarFormatter())
    figure.legend(title="The truth", loc="outside right center", markerscale=1.6)
    return figure


def plot_suspects(panels: Mapping[str, pd.DataFrame], suspect: pd.Series) -> Figure:
    """Residuals of the two prices, a panel a table, with the ``suspect`` weeks ringed."""
    figure, axes = plt.subplots(1, 2, figsize=(WIDTH, 3.2), sharex=True, sharey=True)
    for ax, (title, u) in zip(axes, panels.items(), strict=True):
        ringed = u[suspect.reindex(u.index, fill_value=False)]
        ax.scatter(u["Pm"], u["Pr"], s=12, color=GREY, linewidths=0, label="a week")
        ring = {"s": 70, "facecolors": "none", "edgecolors": VERMILION}
        ax.scatter(ringed["Pm"], ringed["Pr"], label="a suspect margin", **ring)
        ax.set(title=title, xlabel="Surprise in Pm (dollars)")
    axes[0].set_ylabel("Surprise in Pr (dollars)")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure


def plot_dial(curve: pd.DataFrame) -> Figure:
    """The shares ``right``, ``named`` and ``decided`` against the shocks' skewness."""
    figure, ax = plt.subplots(figsize=(WIDTH, 3.2))
    ax.plot(
        curve["named"], "s--", color=GREY, ms=4, label="the paper's rule names a direction"
    )
    ax.plot(curve["right"], "o-", color=INK, label="the smaller T2 is the true direction's")
    ax.plot(curve["decided"], "D-", color=ORANGE, ms=4.5, label="the stricter rule decides")
    ax.set(xlabel="Skewness of the shocks (0 is Gaussian)", ylabel="Share of data sets")
    ax.set(xlim=(0, None), ylim=(0, 1.04))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(loc="lower right")
    return figure
