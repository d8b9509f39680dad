"""Pictures of Rogers's network and of the experiments on it."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from retailcausal.network.published import Published
from retailcausal.plots.style import BLUE, GREY, INK, PALE, SKY, VERMILION, colour

WIDTH = 4.6  # Inches: narrow enough to be read whole on a phone.
METHODS = {"flipout": "Flipout", "vadam": "Vadam", "both": "Both"}


def draw_architecture(blocks: Mapping[str, pd.DataFrame]) -> Figure:
    """The paper's Figure 4 from the top down, with the sizes that these inputs give it."""
    figure, ax = plt.subplots(figsize=(WIDTH, 5.0))
    ax.set(xlim=(-1.25, 1.25), ylim=(5.4, -0.4))
    ax.axis("off")
    boxes = {}

    def box(name: str, xy: tuple[float, float], text: str, shade: str) -> None:
        look = {"boxstyle": "round,pad=0.4", "fc": to_rgba(shade, 0.16), "ec": shade}
        boxes[name] = ax.text(*xy, text, ha="center", va="center", size=10, bbox=look)

    def arrow(start: str, end: str) -> None:
        tail, head = boxes[start], boxes[end]
        ends = {"patchA": tail.get_bbox_patch(), "patchB": head.get_bbox_patch()}
        look = {"arrowstyle": "-|>", "color": INK, **ends}
        ax.annotate("", head.get_position(), tail.get_position(), arrowprops=look, zorder=4)

    inputs = [("SM", -1, 0), ("BD", 1, 0), ("AS", -1, 1), ("SM", -1, 3), ("BD", 1, 3)]
    for node, x, y in inputs:
        box(f"{node}{y}", (x, y), f"{node}\n{blocks[node].shape[1]} columns", colour(node))
    for layer, y in zip(Published.for_blocks(blocks).layers, (0, 1, 3, 4), strict=True):
        text = "{} layer\n{} × {} = {:,}".format(layer.name, *layer.shape, layer.size)
        box(str(y), (0, y), text, BLUE)
    box("2", (0, 2), "early distribution\nof FP", INK)
    box("5", (0, 5), "final distribution\nof FP", INK)
    for node, _, y in inputs:
        arrow(f"{node}{y}", str(y))
    for y in range(5):
        arrow(str(y), str(y + 1))
    ax.text(0.06, 2.5, "one random draw", va="center", size=10, style="italic")
    return figure


def draw_losses(ax: Axes, losses: pd.Series, label: str, shade: str) -> None:
    """The mean loss by epoch, over a faint line for each of the first ten fits."""
    each = losses.unstack("epoch")
    ax.plot(each[:10].T, color=shade, alpha=0.25, linewidth=0.6)
    ax.plot(each.mean(), color=shade, label=label)
    ax.set_xlabel("Epoch")


def draw_dots(table: pd.DataFrame, label: str, ax: Axes | None = None) -> Any:
    """A line for each column of ``table``: a small dot a row, and a large one at the mean."""
    ax = ax or plt.subplots(figsize=(WIDTH, 1.0 + 0.55 * table.shape[1]))[1]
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
    figure, ax = plt.subplots(figsize=(WIDTH, height))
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


def draw_drops(cases: pd.DataFrame) -> Figure:
    """Each case's ``drop`` as a bar, beside the drop ``predicted`` from its ``weights``.

    A case whose name begins with "Strong" or "Weak" takes that word's colour.
    """
    shades = {"Strong": BLUE, "Weak": SKY}
    cases = cases.sort_values("weights", ascending=False, kind="stable")
    figure, ax = plt.subplots(figsize=(WIDTH, 4.9))
    names = [
        f"{name}\n{weights:,.0f} weights" for name, weights in cases["weights"].items()
    ]
    fills = [shades.get(name.split()[0], PALE) for name in cases.index]
    ax.barh(names, cases["drop"], color=fills)
    (diamonds,) = ax.plot(cases["predicted"], names, "D", color=VERMILION, markersize=6)
    ax.invert_yaxis()
    ax.axvline(0, color=GREY, linewidth=0.8)
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set(xlabel="Drop in the first epoch's loss", ylabel="What is removed")
    ax.legend(
        [*(Patch(color=shade) for shade in (BLUE, SKY, PALE)), diamonds],
        ["strong cause", "weak cause", "no cause is lost", "predicted from\nweights alone"],
        loc="lower right",
    )
    return figure
