"""Pictures for the study of what lowers the first epoch's loss."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import plotly.graph_objects as go
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from retailcausal.plots.style import BLUE, GREY, INK, PALE, SKY, VERMILION, WIDTH, colour
from retailcausal.studies.rogers.convergence import mean_interval


def draw_two_stories(nodes: pd.DataFrame) -> Figure:
    """Each node's ``drop`` against its ``strength``, and against its ``weights``."""
    figure, axes = plt.subplots(1, 2, figsize=(WIDTH, 3.0), sharey=True)
    stories = {
        "strength": ("The weaker the node...", "Its largest standardised path"),
        "weights": ("...or the more weights it feeds?", "Weights that go with it"),
    }
    for ax, (column, (title, label)) in zip(axes, stories.items(), strict=True):
        ax.plot(nodes[column], nodes["drop"], color=PALE)
        for node, row in nodes.iterrows():
            spot = row[column], row["drop"]
            ax.plot(*spot, "o", color=colour(node), markersize=10)
            ax.annotate(
                str(node), spot, xytext=(0, 9), textcoords="offset points", ha="center"
            )
        ax.set(title=title, xlabel=label)
        ax.margins(0.1, 0.17)
    axes[0].set_ylabel("Drop in the first epoch's loss")
    axes[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure


def draw_gains(gains: pd.DataFrame, information: Mapping[str, str]) -> Figure:
    """Each case's ``mean`` gain as a bar, beside the gain ``predicted`` from ``weights``.

    ``information`` says whether each case removes a "strong" node, a "weak" one or "none".
    """
    shades = {"strong": BLUE, "weak": SKY, "none": PALE}
    gains = gains.sort_values("weights", ascending=False, kind="stable")
    figure, ax = plt.subplots(figsize=(WIDTH, 3.7))
    rows = np.arange(len(gains))
    ax.barh(rows, gains["mean"], color=[shades[information[case]] for case in gains.index])
    _intervals(ax, gains, fmt="none", ecolor=INK, linewidth=1)
    (predicted,) = ax.plot(gains["predicted"], rows, "D", color=VERMILION, markersize=5)
    ax.set(xlabel="Fall in the first epoch's loss (nats a row)", ylabel="What is removed")
    counts = ax.secondary_yaxis("right")
    counts.set_yticks(rows, [f"{weights:,.0f}" for weights in gains["weights"]])
    counts.set_ylabel("Weights removed")
    bars = [Patch(color=shade) for shade in shades.values()]
    labels = ["a strong node goes", "a weak node goes", "no information goes"]
    ax.legend(
        [*bars, predicted], [*labels, "predicted from the weights"], loc="lower right"
    )
    return figure


def draw_dials(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """The gain from removal as a setting changes: its ``kl_gain``, and the whole."""
    figure, axes = plt.subplots(1, len(panels), figsize=(WIDTH, 3.2), sharey=True)
    for ax, (label, table) in zip(axes, panels.items(), strict=True):
        ticks = [f"{setting:,g}" for setting in table.index]
        ax.bar(ticks, table["kl_gain"], 0.6, color=VERMILION, label="the KL's part")
        whole = table["mean"]
        ax.errorbar(ticks, whole, _reach(table), fmt="o", color=INK, label="whole gain")
        ax.set_xlabel(label)
    axes[0].set_ylabel("Gain from removing BD\n(nats a row)")
    axes[0].legend(loc="upper left")
    return figure


def draw_learning(curves: Mapping[str, pd.DataFrame], epochs: int = 14) -> Figure:
    """The mean loss and its NLL, with and without BD, a panel for each kind of BD."""
    figure, axes = plt.subplots(1, len(curves), figsize=(WIDTH, 3.4), sharey=True)
    looks = {"before": ("with BD", colour("BD")), "after": ("without BD", INK)}
    for ax, (title, table) in zip(axes, curves.items(), strict=True):
        for network, (label, shade) in looks.items():
            mean = table.loc[network].groupby("epoch").mean().loc[:epochs]
            ax.plot(mean["loss"], color=shade, label=f"{label}: NLL + KL / n")
            ax.plot(mean["nll"], "--", color=shade, label=f"{label}: NLL alone")
        ax.set(title=title, xlabel="Epoch", xticks=[1, *range(5, epochs + 1, 5)], ylim=0)
    axes[0].set_ylabel("Training loss (nats a row)")
    axes[-1].legend()
    return figure


def draw_treatments(panels: Mapping[str, pd.DataFrame]) -> Figure:
    """Each treatment's gain over doing nothing: a dot a survey, and the mean's interval."""
    figure, axes = plt.subplots(
        1, len(panels), figsize=(WIDTH, 2.7), sharex=True, sharey=True
    )
    for ax, (title, gains) in zip(axes, panels.items(), strict=True):
        ax.axvline(0, color=GREY, linestyle="--", linewidth=1)
        ax.plot(gains.T, np.arange(gains.shape[1]) + 0.22, ".", color=SKY, alpha=0.7)
        _intervals(ax, mean_interval(gains), fmt="o", color=BLUE)
        ax.set_title(title)
        ax.locator_params(axis="x", nbins=4)
    figure.supxlabel(
        "Held-out log-likelihood, less that of doing nothing (nats a row; right is better)",
        size=10,
    )
    return figure


def width_strength_sliders(grid: pd.DataFrame, width: int, strength: float) -> go.Figure:
    """First-epoch loss by width, starting at this ``width`` and ``strength``.

    Plotly's sliders know nothing of each other, so each owns different properties:
    strength sets the bars' heights, and width sets which bars are lit.
    """
    widths, strengths = (list(grid.index.unique(level)) for level in ("width", "strength"))
    names = [str(each) if each else "none" for each in widths]

    def heights(strength: float) -> dict[str, list[Any]]:
        rows = grid.loc[strength]
        drops = 1 - rows.loc[0, "loss"] / rows["loss"]
        labels = [f"{loss:.1f}" for loss in rows["loss"]]
        labels[1:] = map("{}<br>drop {:.0%}".format, labels[1:], drops[1:])
        parts = [rows[part].round(2).tolist() for part in ("nll", "kl", "loss")]
        return {"y": parts, "text": [None, None, labels]}

    def lit(width: int) -> dict[str, list[Any]]:
        return {"selectedpoints": [[0, widths.index(width)]] * 3}

    faded = {"marker": {"opacity": 0.25}}
    traces = [
        go.Bar(name="NLL", marker_color=BLUE, unselected=faded),
        go.Bar(name="KL / n", marker_color=VERMILION, unselected=faded),
        go.Scatter(
            mode="text",
            textposition="top center",
            unselected={"textfont": {"color": "rgba(0,0,0,0)"}},
            showlegend=False,
            hoverinfo="skip",
            cliponaxis=False,
        ),
    ]
    start = heights(strength) | lit(width)
    for place, trace in enumerate(traces):
        trace.update(x=names, **{key: values[place] for key, values in start.items()})
    sliders = [
        _slider("Width, in columns: ", {w: lit(w) for w in widths[1:]}, width, -0.2),
        _slider(
            "Strength, as its path to FP: ",
            {s: heights(s) for s in strengths},
            strength,
            -0.58,
        ),
    ]
    return go.Figure(traces).update_layout(
        barmode="stack",
        sliders=sliders,
        height=540,
        margin={"l": 50, "r": 20, "t": 10, "b": 240},
        legend={"x": 0.02, "y": 1},
        xaxis={"title": "Columns in the node", "type": "category"},
        yaxis={
            "title": "First-epoch loss (nats a row)",
            "range": [0, 1.2 * grid["loss"].max()],
        },
    )


def _slider(prefix: str, stops: Mapping[Any, Any], start: Any, y: float) -> dict[str, Any]:
    return {
        "steps": [
            {"label": str(value), "method": "restyle", "args": [change]}
            for value, change in stops.items()
        ],
        "active": list(stops).index(start),
        "currentvalue": {"prefix": prefix},
        "y": y,
    }


def _reach(table: pd.DataFrame) -> list[pd.Series]:
    return [table["mean"] - table["lower"], table["upper"] - table["mean"]]


def _intervals(ax: Axes, table: pd.DataFrame, **look: Any) -> None:
    """A row for each ``mean``, from the top down, with a line from ``lower`` to ``upper``."""
    ax.errorbar(table["mean"], np.arange(len(table)), xerr=_reach(table), **look)
    ax.set_yticks(range(len(table)), table.index)
    ax.set_ylim(len(table) - 0.5, -0.5)
