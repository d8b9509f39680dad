"""Pictures of Rogers's network, its tuning and its loss curves."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from retailcausal.plots.style import BLUE, GREEN, GREY, INK, PALE, VERMILION, WIDTH, colour

METHODS = {"flipout": "Flipout", "vadam": "Vadam", "both": "Both"}
METHOD_COLOURS = {"flipout": BLUE, "vadam": GREEN, "both": VERMILION}


def draw_architecture(network: Any, blocks: Mapping[str, pd.DataFrame]) -> Figure:
    """The paper's Figure 4, with every size read from a ``Published`` network."""
    figure, ax = plt.subplots(figsize=(WIDTH, 3.7))
    ax.set(xlim=(-0.45, 7.0), ylim=(-0.7, 3.15))
    ax.axis("off")
    boxes = {}

    def box(name: str, xy: tuple[float, float], text: str, shade: str) -> None:
        look = {"boxstyle": "round,pad=0.5", "fc": to_rgba(shade, 0.16), "ec": shade}
        boxes[name] = ax.text(*xy, text, ha="center", va="center", size=9, bbox=look)

    def arrow(start: str, end: str) -> None:
        ends = {
            "patchA": boxes[start].get_bbox_patch(),
            "patchB": boxes[end].get_bbox_patch(),
        }
        look = {"arrowstyle": "-|>", "color": INK, **ends}
        ax.annotate(
            "",
            boxes[end].get_position(),
            boxes[start].get_position(),
            arrowprops=look,
            zorder=4,
        )

    for name, xy in {"SM": (0, 1.6), "BD": (0, 0), "AS": (4.05, 2.8)}.items():
        box(name, xy, f"{name}\n{blocks[name].shape[1]} columns", colour(name))
    places = (2.05, 1.6), (4.05, 1.6), (2.05, 0), (4.05, 0)
    for layer, xy in zip(network.layers, places, strict=True):
        inputs, units = layer.shape
        text = f"{layer.name} layer\n{inputs} in, {units} out\n{layer.size:,} weights"
        box(layer.name, xy, text, BLUE)
    box("early", (6.05, 1.6), "early distribution\nof FP", INK)
    box("final", (6.05, 0), "final distribution\nof FP", INK)
    for opening, closing, head in (
        ("first", "second", "early"),
        ("third", "fourth", "final"),
    ):
        for start, end in (
            ("SM", opening),
            ("BD", opening),
            (opening, closing),
            (closing, head),
        ):
            arrow(start, end)
    arrow("AS", "second")
    ax.plot([6.05, 6.05, 2.05], [1.33, 0.8, 0.8], color=INK, linewidth=1)
    down = {"arrowstyle": "-|>", "color": INK, "shrinkA": 0}
    ax.annotate("", (2.05, 0.37), (2.05, 0.8), arrowprops=down)
    ax.text(4.05, 0.88, "one random draw", ha="center", size=9, style="italic")
    return figure


def draw_search(
    trials: pd.DataFrame, reruns: pd.Series, baselines: Mapping[str, float]
) -> Figure:
    """Each trial's score against each setting, beside the winner's under other seeds."""
    figure, axes = plt.subplots(
        1, 4, figsize=(WIDTH, 3.3), sharey=True, width_ratios=(1.25, 1, 1, 0.6)
    )
    finite = trials[np.isfinite(trials["score"])]
    best = finite.loc[finite["score"].idxmin()]
    labels = {
        "learning_rate": "Learning rate",
        "first": "Units in first layer",
        "third": "Units in third layer",
    }
    for ax, (name, label) in zip(axes, labels.items(), strict=False):
        ax.plot(finite[name], finite["score"], "o", color=BLUE, alpha=0.6, label="a trial")
        ax.plot(best[name], best["score"], "*", color=VERMILION, ms=14, label="the winner")
        ax.set(xlabel=label, xticks=finite[name].unique())
    axes[0].set(xscale="log", ylabel="Held-out NLL (nats a row)")
    axes[0].set_xticks([0.01, 0.02, 0.05, 0.1], ["0.01", "0.02", "0.05", "0.1"])
    axes[0].minorticks_off()
    axes[3].plot(np.linspace(-1, 1, len(reruns)), reruns, "o", color=VERMILION, alpha=0.7)
    axes[3].set(xlabel="The winner,\nother seeds", xticks=[], xlim=(-2, 2))
    for ax in axes:
        for (name, nll), dashes in zip(baselines.items(), ("--", ":"), strict=True):
            ax.axhline(nll, color=GREY, linestyle=dashes, linewidth=1.3, label=name)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure


def draw_loss(
    ax: Axes, curves: pd.DataFrame, network: str, column: str, **look: Any
) -> None:
    """One network's mean curve over splits, with a band round the middle 80% of them."""
    by_epoch = curves[curves["network"] == network].groupby("epoch")[column]
    shade = INK if network == "full" else colour(network.removeprefix("no "))
    mean = by_epoch.mean()
    look = {"color": shade, "label": network, **look}
    ax.plot(mean, **look)
    band = by_epoch.quantile(0.1), by_epoch.quantile(0.9)
    ax.fill_between(mean.index, *band, color=look["color"], alpha=0.18, linewidth=0)


def draw_removals(curves: pd.DataFrame) -> Figure:
    """The paper's Figure 5: a row for each kind of inference, a column for each removal."""
    removals = [name for name in curves["network"].unique() if name != "full"]
    figure, axes = plt.subplots(3, 3, figsize=(WIDTH, 5.8), sharex=True, sharey=True)
    for row, (inference, method) in zip(axes, METHODS.items(), strict=True):
        own = curves[curves["inference"] == inference]
        for ax, network in zip(row, removals, strict=True):
            draw_loss(ax, own, "full", "loss", linewidth=1.2)
            draw_loss(ax, own, network, "loss", linestyle="--", linewidth=2)
            ax.set(title=f"{method}, {network}", xscale="log", ylim=(0, None))
            ax.set_xticks([1, 2, 5, 10, 20, 50], ["1", "2", "5", "10", "20", "50"])
            ax.minorticks_off()
    for ax in axes[0]:
        ax.legend()
    axes[0, 0].set_ylim(0, 1.1 * curves.groupby("inference")["loss"].quantile(0.995).max())
    figure.supxlabel("Epoch (log scale)", size=10)
    figure.supylabel("Training loss (nats a row)", size=10)
    return figure


def draw_first_epoch(nll: pd.Series, kl: pd.Series, weights: pd.Series) -> Figure:
    """The two parts of each network's first-epoch loss, as stacked bars."""
    figure, ax = plt.subplots(figsize=(WIDTH, 2.6))
    names = [f"{name}\n{weights[name]:,} weights" for name in nll.index]
    parts = {"NLL: misfit to the data": (nll, 0, BLUE), "KL / n": (kl, nll, VERMILION)}
    for label, (part, left, shade) in parts.items():
        bars = ax.barh(names, part, left=left, color=shade, label=label)
        ax.bar_label(bars, fmt="%.1f", label_type="center", color="white", weight="bold")
    ax.invert_yaxis()
    ax.set_xlabel("Loss in the first epoch (nats a row)")
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def draw_held_out(gains: pd.DataFrame) -> Figure:
    """Each model's gain on a constant, from a table with a row a split and a column a model.

    Columns are (group, model) pairs. Pale dots are splits, and the large one is their mean.
    """
    figure, ax = plt.subplots(figsize=(WIDTH, 1.0 + 0.25 * gains.shape[1]))
    groups = list(gains.columns.unique(0))
    places = [i + 0.7 * groups.index(group) for i, (group, _) in enumerate(gains)]
    for place, ((group, _), column) in zip(places, gains.items(), strict=True):
        ax.plot(column, np.full(len(column), place), ".", color=PALE, mec=GREY, mew=0.3)
        ax.plot(column.mean(), place, "o", color=METHOD_COLOURS.get(group, INK), ms=8)
    names = [f"{METHODS[g]}, {name}" if g in METHODS else name for g, name in gains]
    ax.set_yticks(places, names)
    ax.invert_yaxis()
    ax.axvline(0, color=INK, linewidth=1)
    # One badly overfitted split should not squash the rest.
    ax.set_xlim(left=max(ax.get_xlim()[0], 2.5 * gains.mean().min() - 0.2))
    ax.set_xlabel(
        "Held-out log-likelihood above a constant's (nats a row; higher is better)"
    )
    return figure
