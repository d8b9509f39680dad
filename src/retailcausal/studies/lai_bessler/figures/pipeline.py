"""Figures for the chapter that discovers, confirms and predicts."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from retailcausal.plots.style import GREEN, GREY, INK, PURPLE, WIDTH, colour

MODELS = {"SEM": ("o", INK, -0.13), "network": ("D", PURPLE, 0.13)}


def three_periods(panel: pd.DataFrame, periods: Mapping[str, pd.DataFrame]) -> Figure:
    """The median store's prices and sales, from logarithms, with each period named."""
    weekly = np.exp(panel.groupby("week")[["Pr", "Pm", "Q"]].median())
    figure, (top, bottom) = plt.subplots(
        2, figsize=(WIDTH, 3.8), sharex=True, height_ratios=[3, 2]
    )
    for name in ("Pr", "Pm"):
        top.plot(weekly[name], color=colour(name), label=name)
    bottom.semilogy(weekly["Q"], color=GREEN, label="Q")
    for i, (name, rows) in enumerate(periods.items()):
        first, last = rows["week"].min() - 0.5, rows["week"].max() + 0.5
        top.text(
            (first + last) / 2, 1.03, name, ha="center", transform=top.get_xaxis_transform()
        )
        for ax in (top, bottom) if i % 2 else ():
            ax.axvspan(first, last, color="#F0F0F0", zorder=0)
    top.set_ylabel("Dollars a pack")
    bottom.set(xlabel="Week", ylabel="Packs sold")
    bottom.yaxis.set_major_formatter("{x:,.0f}")
    figure.legend(loc="outside right center")
    return figure


def path_intervals(estimates: pd.DataFrame, z: float = 1.96) -> Figure:
    """Each row's ``estimate``, with an interval for each other column's standard error."""
    figure, ax = plt.subplots(figsize=(WIDTH, 1.1 + 0.4 * len(estimates)))
    y, centre = np.arange(len(estimates)), estimates["estimate"]
    errors = estimates.drop(columns="estimate").items()
    for (name, se), shift, shade in zip(errors, (-0.12, 0.12), (GREY, INK), strict=True):
        ax.hlines(y + shift, centre - z * se, centre + z * se, shade, lw=3.5, label=name)
    ax.vlines(centre, y - 0.3, y + 0.3, PURPLE, lw=1.5)
    ax.axvline(0, color=GREY, lw=0.8)
    ax.set_yticks(y, estimates.index)
    ax.invert_yaxis()
    ax.set_xlabel(
        "Path coefficient (change in the effect's logarithm for a unit of the cause)"
    )
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def cut_outcomes(
    tables: Mapping[str, pd.DataFrame], ranges: Mapping[str, pd.DataFrame] | None = None
) -> Figure:
    """A row of panels for each table of outcomes, which is indexed by (analysis, model).

    A row named "truth" is drawn as a line. ``ranges`` holds the ends of the SEM's
    intervals, by analysis.
    """
    analyses = [t.index.unique(0).drop("truth", errors="ignore") for t in tables.values()]
    height = 1.0 + sum(0.35 + 0.33 * len(names) for names in analyses)
    figure, axes = plt.subplots(
        len(tables), 3, figsize=(WIDTH, height), sharex="col", sharey="row", squeeze=False
    )
    for row, names, (title, table) in zip(axes, analyses, tables.items(), strict=True):
        for ax, (outcome, values) in zip(row, table.items(), strict=True):
            for model, (marker, shade, shift) in MODELS.items():
                found = values.xs(model, level=1)
                y = names.get_indexer(found.index) + shift
                ax.plot(found, y, marker, color=shade, ms=5, label=model)
            for name, ends in (ranges or {}).items():
                ax.hlines(names.get_loc(name) + MODELS["SEM"][2], *ends[outcome], INK, lw=1)
            if "truth" in values.index:
                ax.axvline(values["truth"].iloc[0], color=GREEN, lw=1.3, label="truth")
            if outcome != "sales":
                ax.axvline(0, color=GREY, lw=0.6, zorder=0)
            ax.grid(axis="y")
            ax.margins(x=0.12)
            if row[0] is axes[-1, 0]:
                ax.set_xlabel(f"Change in {outcome} (%)")
        row[0].set_yticks(range(len(names)), names)
        row[0].set_ylim(len(names) - 0.5, -0.5)
        row[0].set_title(title, loc="left", size=9.5, weight="bold")
    figure.legend(
        *axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=3
    )
    return figure
