"""Pictures of correlations, eigenvalues and loadings."""

from collections.abc import Hashable, Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from retailcausal.plots.style import BLUE, GREY, INK, PALE, VERMILION, WIDTH, colour

Groups = Mapping[str, Sequence[Hashable]]
SIGNED = LinearSegmentedColormap.from_list("signed", [VERMILION, "white", BLUE])


def draw_correlations(data: pd.DataFrame, groups: Groups) -> Figure:
    """The correlations of the groups' columns, ruled and labelled by group."""
    figure, ax = plt.subplots(figsize=(5.8, 4.7))
    matrix = data[[column for columns in groups.values() for column in columns]].corr()
    image = _shade(ax, matrix, groups, limit=0.7)
    ax.set_xticks(ax.get_yticks(), list(groups), rotation=35, ha="right")
    for edge in _edges(groups)[1:-1]:
        ax.axvline(edge, color=INK, linewidth=0.5)
    figure.colorbar(image, label="Correlation", shrink=0.7, extend="both")
    return figure


def draw_loadings(panels: Mapping[str, pd.DataFrame], groups: Groups) -> Figure:
    """Several tables of loadings side by side, with the items in their groups."""
    figure, axes = plt.subplots(
        1, len(panels), figsize=(WIDTH, 4.0), sharey=True, squeeze=False
    )
    items = [item for members in groups.values() for item in members]
    for ax, (title, loadings) in zip(axes.flat, panels.items(), strict=True):
        image = _shade(ax, loadings.loc[items], groups, limit=1.0)
        ax.set_xticks(range(loadings.shape[1]), loadings.columns)
        ax.set(title=title, xlabel="Factor")
    axes[0, 0].set_ylabel("Items, one a row")
    figure.colorbar(image, ax=axes, label="Loading", shrink=0.7)
    return figure


def draw_scree(panels: Mapping[str, pd.DataFrame], shown: int = 8) -> Figure:
    """Tables from parallel analysis: eigenvalues beside what chance would give."""
    figure, axes = plt.subplots(1, len(panels), figsize=(WIDTH, 3.1), squeeze=False)
    for ax, (title, whole) in zip(axes.flat, panels.items(), strict=True):
        table = whole.head(shown)
        kept = table.loc[table["kept"], "eigenvalue"]
        ax.plot(table["threshold"], "--", color=GREY, label="chance")
        ax.plot(table["eigenvalue"], "o-", color=BLUE, mfc="white", label="not kept")
        ax.plot(kept, "o", color=BLUE, label="kept")
        ax.set(title=f"{title}: keep {len(kept)}", xlabel="Rank", yscale="log")
        ax.set_xticks(table.index)
        ax.set_yticks([0.2, 0.5, 1, 2, 5, 10], ["0.2", "0.5", "1", "2", "5", "10"])
        ax.minorticks_off()
    axes[0, 0].set_ylabel("Eigenvalue (log scale)")
    axes[0, 0].legend(reverse=True)
    return figure


def draw_table_one(axes: pd.DataFrame, printed: pd.DataFrame) -> Figure:
    """The principal axes of six scores, beside both columns of Rogers's Table 1."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(WIDTH, 3.3))
    roots, groups = axes["eigenvalue"], list(printed.index)
    left.bar(axes.index, roots, color=PALE, label="our survey")
    left.bar(axes.index, roots * axes["BD"], color=colour("BD"), label="BD's part of it")
    left.plot(axes.index, printed["eigenvalue"], "D", color=INK, label="printed in Table 1")
    left.set(title="The column of eigenvalues", xlabel="Rank", ylabel="Eigenvalue")
    left.legend()
    names = [group.replace("_", "\n") for group in groups]
    shades = [colour("BD") if group == "BD" else PALE for group in groups]
    right.bar(names, 100 * axes.iloc[0][groups], color=shades)
    right.plot(names, printed["% of variance"], "D", color=INK, clip_on=False)
    right.set(title="The column of shares", xlabel="Score", ylabel="% of the first axis")
    return figure


def _edges(groups: Groups) -> np.ndarray:
    return np.cumsum([0, *map(len, groups.values())]) - 0.5


def _shade(ax: Axes, table: pd.DataFrame, groups: Groups, limit: float) -> AxesImage:
    image = ax.imshow(table, cmap=SIGNED, vmin=-limit, vmax=limit, aspect="auto")
    edges = _edges(groups)
    ax.set_yticks((edges[:-1] + edges[1:]) / 2, list(groups))
    for edge in edges[1:-1]:
        ax.axhline(edge, color=INK, linewidth=0.5)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(True)
    return image
