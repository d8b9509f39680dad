"""Figures for the chapter on conditional independence and PC."""

from collections.abc import Hashable, Mapping
from textwrap import wrap
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import plotly.graph_objects as go
from matplotlib.figure import Figure

from retailcausal.discovery.pc import PcResult
from retailcausal.plots.graphs import Positions
from retailcausal.plots.style import BLUE, GREY, INK, ORANGE, VERMILION, WIDTH, colour

NODE_PIXELS = 50
HELD = "#FBE3A9"


def search_steps(fit: PcResult, positions: Positions) -> go.Figure:
    """PC's search, with a slider that moves through the steps of its trace."""
    frames = [_frame(fit, step, positions) for step in range(len(fit.trace) + 1)]
    x, y = np.array([positions[name] for name in fit.variables]).T
    nodes = go.Scatter(
        x=x,
        y=y,
        mode="markers+text",
        text=[str(name) for name in fit.variables],
        textfont={"size": 14, "color": INK},
        hoverinfo="skip",
        cliponaxis=False,
        marker={
            "size": NODE_PIXELS,
            "color": frames[0][0],
            "line": {"width": 2.5, "color": [colour(name) for name in fit.variables]},
        },
    )
    steps = [
        {
            "label": str(step),
            "method": "update",
            "args": [{"marker.color": [fills]}, {"annotations": notes}],
        }
        for step, (fills, notes) in enumerate(frames)
    ]
    axis = {"visible": False, "fixedrange": True}
    return go.Figure(nodes).update_layout(
        annotations=frames[0][1],
        sliders=[{"steps": steps, "currentvalue": {"prefix": "Step "}, "pad": {"t": 5}}],
        xaxis={**axis, "range": [x.min() - 0.3, x.max() + 0.3]},
        yaxis={**axis, "range": [y.min() - 0.25, y.max() + 0.25]},
        margin={"l": 10, "r": 10, "t": 85, "b": 10},
        height=480,
    )


def _frame(fit: PcResult, step: int, positions: Positions) -> tuple[list[str], list[Any]]:
    """The nodes' fills, and the edges and headline, after one step."""
    before, after = (_lines(fit.edges_after(max(i, 0))) for i in (step - 1, step))
    notes = [
        _edge(positions, a, b, decided, BLUE if (a, b, decided) not in before else None)
        for a, b, decided in after
    ]
    held: tuple[Hashable, ...] = ()
    joined = {frozenset(edge[:2]) for edge in after}
    for a, b, _ in before:
        if frozenset((a, b)) not in joined:
            notes.append(_edge(positions, a, b, False, VERMILION) | {"opacity": 0.45})
            held = fit.separating_sets[frozenset((a, b))]
    title, why = "Start: join every pair", "Drag the slider to run the search."
    if step:
        stage, change, why = fit.trace.loc[step, ["stage", "change", "why"]]
        title = (
            f"{stage[0].upper()}{stage[1:]}: {'no change' if change == 'none' else change}"
        )
    headline = {
        "text": f"<b>{title}</b><br>{'<br>'.join(wrap(why, 42))}",
        "font": {"size": 14, "color": INK},
        "showarrow": False,
        "xref": "paper",
        "yref": "paper",
        "x": 0.5,
        "y": 1,
        "yanchor": "top",
        "yshift": 70,
    }
    return [HELD if name in held else "white" for name in fit.variables], [*notes, headline]


def _lines(edges: pd.DataFrame) -> list[tuple[Hashable, Hashable, bool]]:
    return list(edges[["cause", "effect", "decided"]].itertuples(index=False, name=None))


def _edge(
    positions: Positions, a: Hashable, b: Hashable, arrow: bool, highlight: str | None
) -> dict[str, Any]:
    (ax, ay), (x, y) = positions[a], positions[b]
    return {
        "x": x,
        "y": y,
        "ax": ax,
        "ay": ay,
        "axref": "x",
        "ayref": "y",
        "text": "",
        "showarrow": True,
        "arrowhead": 2 if arrow else 0,
        "arrowwidth": 3 if highlight else 2,
        "arrowcolor": highlight or (INK if arrow else GREY),
        "standoff": NODE_PIXELS / 2 + 3,
        "startstandoff": NODE_PIXELS / 2 + 3,
    }


def scatters(panels: Mapping[str, pd.DataFrame], unit: str) -> Figure:
    """Under each title, a table's second column against its first, with a fitted line."""
    figure, axes = plt.subplots(1, len(panels), figsize=(WIDTH, 3.1))
    for ax, (title, table) in zip(axes, panels.items(), strict=True):
        x, y = table.to_numpy().T
        ax.scatter(x, y, s=7, alpha=0.4, color=GREY, linewidths=0)
        ends = np.array([x.min(), x.max()])
        ax.plot(ends, np.polyval(np.polyfit(x, y, 1), ends), color=INK)
        ax.set(
            title=f"{title}\ncorrelation {np.corrcoef(x, y)[0, 1]:z.2f}".replace("-", "−"),
            xlabel=f"{table.columns[0]} ({unit})",
            ylabel=f"{table.columns[1]} ({unit})",
        )
    return figure


def errors_by_level(errors: pd.DataFrame) -> Figure:
    """Mean ``missed`` and ``false`` edges against ``alpha``, for each number of ``rows``."""
    means = errors.groupby(["rows", "alpha"]).mean()
    sizes = means.index.unique("rows")
    figure, axes = plt.subplots(1, len(sizes), figsize=(WIDTH, 3.1), sharey=True)
    for ax, rows in zip(axes, sizes, strict=True):
        table = means.loc[rows]
        ax.plot(table["missed"], "o-", color=BLUE, ms=4, label="true edges missed")
        ax.plot(table["false"], "s-", color=ORANGE, ms=4, label="false edges kept")
        ax.plot(table["missed"] + table["false"], "--", color=INK, label="both")
        ax.axvline(0.1, color=GREY, lw=0.8, ls=":", label="the paper's level")
        ax.set(xscale="log", title=f"{rows:,} rows", xlabel="Level of each test, α")
        ax.set_xticks([0.001, 0.01, 0.1], ["0.001", "0.01", "0.1"])
    axes[0].set(ylabel="Mistakes in a graph (edges)", ylim=(0, None))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure
