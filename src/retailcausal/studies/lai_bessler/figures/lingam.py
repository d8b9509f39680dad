"""Figures that show how the shape of the shocks reveals a direction."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import plotly.graph_objects as go
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from plotly.subplots import make_subplots

from retailcausal import graphs
from retailcausal.plots.style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PALE,
    PURPLE,
    SKY,
    WIDTH,
    colour,
)

DIRECTIONS = (("Pm", "Pr"), ("Pr", "Pm"))
DOTS: dict[str, Any] = {"s": 5, "alpha": 0.45, "linewidths": 0}


def plot_clouds(markets: Mapping[str, Mapping[str, pd.DataFrame]]) -> Figure:
    """Pr against Pm, in a group of panels for each kind of shock and a panel a story."""
    figure = plt.figure(figsize=(WIDTH, 2.6))
    groups = figure.subfigures(1, len(markets), wspace=0.05, squeeze=False)[0]
    for group, (shocks, stories) in zip(groups, markets.items(), strict=True):
        axes = group.subplots(1, len(stories), sharey=True)
        for ax, (story, data) in zip(axes, stories.items(), strict=True):
            ax.scatter(data["Pm"], data["Pr"], color=colour(story), **DOTS)
            ax.set(title=story, xlabel="Pm (s.d.)", xlim=(-3.5, 3.5), ylim=(-3.5, 3.5))
            ax.set(xticks=[-2, 0, 2], yticks=[-2, 0, 2], aspect=1)
        axes[0].set_ylabel("Pr (s.d.)")
        group.suptitle(shocks, fontsize=11, fontweight="bold")
    return figure


def two_regressions(markets: Mapping[float, pd.DataFrame], notes: list[str]) -> go.Figure:
    """Both regressions and their residuals, with a slider that starts at the last market."""
    titles = ["True direction: Pr on Pm", "False direction: Pm on Pr"]
    figure = make_subplots(
        2, 2, column_titles=titles, horizontal_spacing=0.17, vertical_spacing=0.12
    )
    frames = [_regressions(data) for data in markets.values()]
    for k, (x, y) in enumerate(frames[-1]):
        column, part = divmod(k, 3)
        cause, effect = DIRECTIONS[column]
        dots = {"size": 4, "opacity": 0.55, "color": colour(cause)}
        trace = go.Scatter(x=x, y=y, mode="markers", marker=dots, hoverinfo="skip")
        if part == 1:
            trace.update(mode="lines", line={"color": INK, "width": 1.5})
        cell = {"row": 2 if part == 2 else 1, "col": column + 1}
        figure.add_trace(trace, **cell)
        axis = {"fixedrange": True, "title_standoff": 4}
        limits, label = ([-3, 4], "Residual") if part == 2 else ([-3.5, 5], effect)
        figure.update_xaxes(title_text=f"{cause} (s.d.)", range=[-3.5, 5], **axis, **cell)
        figure.update_yaxes(title_text=f"{label} (s.d.)", range=limits, **axis, **cell)
    steps = [
        {
            "label": f"{skewness:g}",
            "method": "update",
            "args": [
                {"x": [x for x, _ in frame], "y": [y for _, y in frame]},
                {"title.text": note},
            ],
        }
        for skewness, frame, note in zip(markets, frames, notes, strict=True)
    ]
    slider = {"steps": steps, "active": len(steps) - 1, "pad": {"t": 50}}
    slider["currentvalue"] = {"prefix": "Skewness of the shocks (0 is Gaussian): "}
    figure.update_annotations(font_size=12)
    return figure.update_layout(
        sliders=[slider | {"bgcolor": BLUE}],
        title={"text": notes[-1], "x": 0.5, "y": 0.96, "font": {"size": 14}},
        margin={"l": 45, "r": 10, "t": 90, "b": 10},
        showlegend=False,
        height=600,
    )


def _regressions(data: pd.DataFrame) -> list[tuple[list[float], list[float]]]:
    """For each direction: the standardised points, the fitted line and the residuals."""
    z = (data - data.mean()) / data.std()
    slope, ends, traces = z["Pm"].corr(z["Pr"]), np.array([-3.5, 5]), []
    for cause, effect in DIRECTIONS:
        x, y = z[cause].to_numpy(), z[effect].to_numpy()
        traces += [(x, y), (ends, slope * ends), (x, y - slope * x)]
    return [(x.round(2).tolist(), y.round(2).tolist()) for x, y in traces]


def plot_rotation(white: pd.DataFrame, curves: pd.DataFrame, angle: float) -> Figure:
    """Whitened data with their shocks' axes, and the kurtosis along every direction."""
    figure, (cloud, ax) = plt.subplots(1, 2, figsize=(WIDTH, 3.1), width_ratios=[1, 1.55])
    cloud.scatter(*white.to_numpy().T, color=BLUE, **DOTS)
    for turn in (angle, angle + 90):
        x, y = 2.7 * np.cos(np.radians(turn)), 2.7 * np.sin(np.radians(turn))
        cloud.plot([-x, x], [-y, y], color=INK, linestyle="--", linewidth=1)
        ax.axvline(turn, color=INK, linestyle="--", linewidth=1)
    cloud.set(xlabel="Whitened Pm (s.d.)", ylabel="Whitened Pr (s.d.)", aspect=1)
    chance = 2 * np.sqrt(24 / len(white))  # two standard errors of a Gaussian's kurtosis
    ax.axhspan(3 - chance, 3 + chance, color=PALE, alpha=0.5, linewidth=0, label="Chance")
    for (name, curve), ink in zip(curves.items(), (GREY, BLUE), strict=True):
        ax.plot(curve, color=ink, label=name)
    ax.set(xlabel="Direction (degrees)", ylabel="Kurtosis (Gaussian = 3)", xlim=(0, 180))
    ax.set_xticks(range(0, 181, 45))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, columnspacing=1)
    return figure


def plot_steps(steps: Mapping[str, pd.DataFrame]) -> Figure:
    """Small labelled matrices side by side, each entry shaded by its size."""
    figure, axes = plt.subplots(1, len(steps), figsize=(WIDTH, 1.95))
    shades = LinearSegmentedColormap.from_list("size", ["white", SKY])
    for ax, (title, matrix) in zip(axes, steps.items(), strict=True):
        ax.imshow(matrix.abs(), cmap=shades, vmin=0, vmax=1)
        for (row, column), entry in np.ndenumerate(matrix.to_numpy()):
            text = f"{entry:z.1f}".replace("-", "−")
            ax.text(column, row, text, ha="center", va="center", fontsize=8.5)
        ax.set_xticks(range(matrix.shape[1]), matrix.columns)
        ax.set_yticks(range(len(matrix)), matrix.index)
        ax.tick_params(length=0)
        ax.spines[:].set(visible=True, color=PALE)
        ax.set_title(title, fontsize=9.5)
    return figure


def plot_errors(errors: pd.DataFrame) -> Figure:
    """Shares of wrong orders, with a group of bars a row and a bar a column."""
    figure, ax = plt.subplots(figsize=(WIDTH, 4.4))
    places, height = np.arange(len(errors)), 0.8 / errors.shape[1]
    for k, (name, ink) in enumerate(zip(errors, (GREY, PURPLE, INK), strict=True)):
        offset = (k + 0.5) * height - 0.4
        bars = ax.barh(places + offset, errors[name], height, color=ink, label=name)
        ax.bar_label(bars, fmt="{:.0%}", padding=3, fontsize=8)
    ax.set_yticks(places, errors.index)
    ax.set(xlabel="Data sets with a wrong order", ylabel="Shocks")
    ax.set_ylim(len(errors) - 0.5, -0.5)
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.legend(loc="outside upper center", ncols=3)
    return figure


def plot_verdicts(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """Stacked shares of each verdict (columns) by sample size (rows), a panel a market."""
    inks = {graphs.WEAK_EVIDENCE: GREY, graphs.DEPENDENT_SHOCKS: ORANGE}
    hatches = {graphs.DEPENDENT_SHOCKS: "///"}
    figure, axes = plt.subplots(1, len(panels), figsize=(WIDTH, 3.3), sharey=True)
    for ax, (title, shares) in zip(axes, panels.items(), strict=True):
        labels, bottoms = [f"{n:,}" for n in shares.index], shares.cumsum(axis=1) - shares
        for name, share in shares.items():
            look: dict[str, Any] = {"color": inks.get(str(name), colour(name))}
            look |= {"hatch": hatches.get(str(name)), "edgecolor": "white", "linewidth": 0}
            ax.bar(labels, share, bottom=bottoms[name], label=name, **look)
        ax.set(title=title, xlabel="Rows", ylim=(0, 1))
    axes[0].set_ylabel("Data sets")
    axes[0].yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure
