"""Figures for the study of price leadership across the chain."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from retailcausal.plots.style import GREY, INK, PALE, WIDTH, colour
from retailcausal.studies.lai_bessler.leadership import (
    CHOICES,
    FINDINGS,
    MANUFACTURER,
    OPTIONS,
    RETAILER,
    Curve,
    Specification,
)

SPEAKS = {RETAILER: "retailer leads", MANUFACTURER: "manufacturer leads"}


def specification_curve(curve: Curve, marked: Mapping[str, Specification]) -> Figure:
    """A column for each specification: its findings above, and its choices below.

    ``marked`` names one or two columns.
    """
    kept = curve.shares("arrow").sort_values("lead", kind="stable")
    decided, x = curve.shares("finding").loc[kept.index], np.arange(len(kept))
    figure, (top, bottom) = plt.subplots(
        2, figsize=(WIDTH, 6.6), sharex=True, height_ratios=[3, 2]
    )
    for sign, name in ((1, RETAILER), (-1, MANUFACTURER)):
        strong = colour(name)
        pale = tuple(0.62 + 0.38 * np.array(to_rgb(strong)))
        top.bar(x, sign * kept[name], 1, color=pale, label=f"{name}, kept but undecided")
        top.bar(x, sign * decided[name], 1, color=strong, label=f"{name}, decided")
    top.axhline(0, color=INK, linewidth=0.8)
    for half in (-0.5, 0.5):
        top.axhline(half, color=GREY, linestyle="--", linewidth=0.9)
    top.text(0, 0.51, "half of the series", color=GREY, va="bottom", size=9)
    ticks = np.linspace(-1, 1, 9)
    top.set_yticks(ticks, [f"{abs(tick):.0%}" for tick in ticks])
    top.set(ylim=(min(-0.9, -kept[MANUFACTURER].max()), max(0.62, kept[RETAILER].max())))
    top.set_xlim(-1, len(x))
    for y, name in ((0.8, RETAILER), (0.3, MANUFACTURER)):
        words = f"{SPEAKS[name].capitalize()}\n(share of series)"
        place = {"transform": top.transAxes, "ha": "right", "va": "center"}
        top.text(-0.075, y, words, color=colour(name), size=9, **place)
    top.legend(loc="lower right", ncols=2)
    top.tick_params(bottom=False)
    _draw_choices(bottom, kept.index.to_frame())
    for height, (label, choice) in zip((0.36, 0.26), marked.items(), strict=False):
        at = kept.index.tolist().index(choice)
        bottom.axvline(at, color=INK, linewidth=0.7)
        top.plot([at, at], [-kept[MANUFACTURER].iloc[at], height], color=INK, linewidth=0.7)
        side = "right" if at > 0.8 * len(x) else "left" if at < 0.2 * len(x) else "center"
        top.text(at, height + 0.02, label, ha=side, va="bottom", size=9)
    return figure


def finding_bars(
    panels: Mapping[str, pd.DataFrame], unit: str = "series", row_height: float = 0.22
) -> Figure:
    """Stacked shares of the findings, a panel for each table. The tables share their rows.

    Rows with two index levels are set out in groups, under the first level's names.
    """
    index = next(iter(panels.values())).index
    groups, names = pd.factorize(index.get_level_values(0))
    y = np.arange(len(index)) + (1.3 * (groups + 1) if index.nlevels > 1 else 0)
    size = (WIDTH, 1.2 + row_height * (y[-1] + 1))
    figure, axes = plt.subplots(1, len(panels), figsize=size, sharey=True, squeeze=False)
    order = [RETAILER, "undecided", "no edge", MANUFACTURER]
    for ax, (title, table) in zip(axes[0], panels.items(), strict=True):
        parts = table.reindex(index)[order]
        for name, left in (parts.cumsum(axis=1) - parts).items():
            ax.barh(y, parts[name], 0.82, left, color=colour(name))
        ax.set(title=title, xlim=(0, 1), xticks=[0, 0.5, 1], xticklabels=["0", "50", "100"])
        ax.spines["left"].set_visible(False)
        ax.tick_params(left=False)
    first = axes[0, 0]
    first.set_yticks(y, index.get_level_values(-1))
    first.set_ylim(y[-1] + 0.6, -0.6)
    for group, name in enumerate(names if index.nlevels > 1 else ()):
        place = {"transform": first.get_yaxis_transform(), "ha": "right", "va": "center"}
        first.text(-0.04, y[groups == group][0] - 1, name, size=9, weight="bold", **place)
    figure.supxlabel(f"Share of {unit} (%)", size=10)
    shown = [f for f in FINDINGS if any(table[f].any() for table in panels.values())]
    handles = [Patch(color=colour(name), label=name) for name in order if name in shown]
    figure.legend(handles=handles, loc="outside upper center", ncols=4)
    return figure


def lead_intervals(errors: pd.DataFrame, z: float = 1.645) -> Figure:
    """Each row's lead, with an interval of ``z`` standard errors by each account."""
    accounts = errors.columns.drop("lead")
    figure, ax = plt.subplots(figsize=(WIDTH, 1.2 + 0.62 * len(errors)))
    shades = [PALE, "#B0B0B0", GREY, INK]
    y = np.arange(len(errors))
    for i, (account, shade) in enumerate(zip(accounts, shades, strict=True)):
        low, high = (errors["lead"] + side * z * errors[account] for side in (-1, 1))
        ax.hlines(y + 0.17 * (i - 1.5), low, high, shade, linewidth=4, label=account)
    ax.vlines(errors["lead"], y - 0.38, y + 0.38, colour(MANUFACTURER), linewidth=1.5)
    ax.axvline(0, color=INK, linewidth=0.8)
    ax.set_yticks(y, errors.index)
    ax.invert_yaxis()
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set_xlabel("The retailer's lead: share of Pr → Pm less share of Pm → Pr")
    figure.legend(loc="outside upper center", ncols=4, title="What is resampled")
    return figure


def store_prices(juice: pd.DataFrame) -> Figure:
    """Both prices of one product by week, with a faint line for every store."""
    figure, ax = plt.subplots(figsize=(WIDTH, 3.0))
    for name in ("Pr", "Pm"):
        lines = juice.pivot(index="week", columns="store", values=name)
        ax.plot(lines, color=colour(name), linewidth=0.6, alpha=0.1)
        ax.plot([], color=colour(name), label=name)
    ax.set(xlabel="Week", ylabel="Dollars a pack")
    ax.legend(ncols=2, loc="upper right")
    return figure


def _draw_choices(ax: Axes, chosen: pd.DataFrame) -> None:
    """A row of marks for each option, with the choices in alternate bands."""
    labels: list[str] = []
    for band, choice in enumerate(CHOICES):
        first = len(labels)
        for option in filter(set(chosen[choice]).__contains__, OPTIONS[choice]):
            used = np.flatnonzero(chosen[choice] == option)
            ax.barh(len(labels), 0.8, 0.62, used - 0.4, color="#555555")
            labels.append(f"{choice}: {option}")
        if band % 2 == 0:
            ax.axhspan(first - 0.5, len(labels) - 0.5, color="#F0F0F0", zorder=0)
    ax.set_yticks(range(len(labels)), labels, size=8)
    ax.set(ylim=(len(labels) - 0.5, -0.5), xticks=[])
    ax.set_xlabel(
        f"{len(chosen)} specifications, from least to most in the retailer's favour"
    )
    ax.tick_params(left=False)
