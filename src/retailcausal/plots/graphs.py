"""Draw graphs, so that a decided arrow never looks like an undecided edge."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from textwrap import fill
from typing import Any

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from retailcausal import graphs
from retailcausal.plots import style

type Positions = Mapping[Hashable, tuple[float, float]]

# The line of each reason. Any other reason is an assumption that failed.
LINES: dict[str, dict[str, Any]] = {
    "": {"color": style.INK},
    graphs.ASSUMED: {"color": style.SKY},
    graphs.NOT_YET_DIRECTED: {"color": style.GREY},
    graphs.EQUIVALENT_GRAPHS: {"color": style.GREY, "ls": (0, (7, 2))},
    graphs.WEAK_EVIDENCE: {"color": style.GREY, "ls": (0, (2, 2))},
    graphs.CONFLICTING_COLLIDERS: {"color": style.PURPLE, "ls": (0, (4, 1.5, 1, 1.5))},
}
FAULT_LINE: dict[str, Any] = {"color": style.ORANGE, "ls": (0, (1, 1.2))}


def draw_graph(
    graph: Any,
    ax: Axes | None = None,
    *,
    variables: Iterable[Hashable] = (),
    positions: Positions | None = None,
    labels: Mapping[tuple[Hashable, Hashable], str] | None = None,
    hidden: Collection[Hashable] = (),
    title: str | None = None,
    legend: bool | None = None,
    size: float = 10,
) -> Figure:
    """Draw a result, an edge table, a ``DiGraph`` or a list of (cause, effect) pairs.

    Undecided edges have no arrowhead, and their line shows the reason. An arrow that
    prior knowledge gave is light blue, with an open head. ``labels``
    writes on edges, ``hidden`` dashes the outline of unobserved variables, and
    ``size`` is the font size. A graph with a figure of its own gets a legend; for
    panels, call :func:`edge_legend` once.

    >>> figure = draw_graph([("Pm", "Pr"), ("Pr", "Q")], title="The maker leads")
    >>> figure.axes[0].get_title()
    'The maker leads'
    >>> plt.close(figure)
    """
    edges = edge_table(graph)
    known = (
        graph.nodes if isinstance(graph, nx.DiGraph) else getattr(graph, "variables", ())
    )
    nodes = list(dict.fromkeys([*variables, *known, *edges["cause"], *edges["effect"]]))
    places = {
        name: np.array(xy, float) for name, xy in (positions or layout(nodes)).items()
    }
    if legend is None:
        legend = ax is None
    if ax is None:
        short = all(len(str(name)) <= 6 for name in places)
        side = (3.6 if short else 5.5) if len(places) <= 4 else 3.5 + 0.4 * len(places)
        figsize = np.array([1, 0.8]) * min(side, 20)
        _, ax = plt.subplots(figsize=figsize, layout="constrained")
    patches = {
        name: _draw_node(ax, name, xy, size, name in hidden) for name, xy in places.items()
    }
    pairs = set(zip(edges["cause"], edges["effect"], strict=True))
    for row in edges.itertuples():
        start, end = places[row.cause], places[row.effect]
        bend = 0.25 if (row.effect, row.cause) in pairs else 0.0
        head = "->" if row.reason == graphs.ASSUMED else "-|>"
        arrow = FancyArrowPatch(
            tuple(start),
            tuple(end),
            arrowstyle=head if row.decided else "-",
            connectionstyle=f"arc3,rad={bend}",
            patchA=patches[row.cause],
            patchB=patches[row.effect],
            mutation_scale=1.5 * size,
            linewidth=0.16 * size,
            zorder=4,
            clip_on=False,
            **LINES.get(row.reason, FAULT_LINE),
        )
        ax.add_patch(arrow)
        if label := (labels or {}).get((row.cause, row.effect)):
            dx, dy = end - start
            middle = (start + end) / 2 + bend / 2 * np.array([dy, -dx])
            box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
            style.write(ax, middle, label, 0.85 * size, bbox=box, zorder=5, parse_math=True)
    corners = np.array(list(places.values()))
    margin = 0.2 * (np.ptp(corners, axis=0).max() or 1.0)
    low, high = corners.min(axis=0) - margin, corners.max(axis=0) + margin
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    ax.set_axis_off()
    if title:
        ax.set_title(title, size=size, parse_math=False)
    figure = ax.get_figure(root=True)
    assert figure is not None
    if legend:
        edge_legend(figure, [edges])
    return figure


def draw_graphs(
    panels: Mapping[str, Any], columns: int = 4, side: float = 3.0, **options: Any
) -> Figure:
    """Several graphs side by side under their titles, at most ``side`` inches each."""
    columns = min(columns, len(panels))
    rows = -(-len(panels) // columns)
    side = min(style.WIDTH / columns, side)
    size = side * columns, 0.9 * side * rows + 0.3
    figure = plt.figure(figsize=size, layout="constrained")
    for place, (title, graph) in enumerate(panels.items(), 1):
        draw_graph(graph, figure.add_subplot(rows, columns, place), title=title, **options)
    edge_legend(figure, panels.values())
    return figure


def edge_legend(figure: Figure, drawn: Iterable[Any]) -> None:
    """Name, under the figure, each kind of undecided or assumed edge in the graphs drawn."""
    reasons = {reason for graph in drawn for reason in edge_table(graph)["reason"]} - {""}
    keys = [(reason, line) for reason, line in LINES.items() if reason in reasons]
    if faults := sorted(reasons - set(LINES)):
        keys.append((",\n".join(faults), FAULT_LINE))
    handles = [
        Line2D([], [], label=f"{'undecided: ' * (why != graphs.ASSUMED)}{why}", **line)
        for why, line in keys
    ]
    if handles:
        columns = 2 if figure.get_figwidth() > 5.5 else 1
        figure.legend(
            handles=handles, loc="outside lower center", ncols=columns, handlelength=3
        )


def edge_table(graph: Any) -> pd.DataFrame:
    """The edge table of anything that :func:`draw_graph` accepts."""
    edges = getattr(graph, "edges", graph)
    if isinstance(edges, pd.DataFrame):
        return edges
    arrows = (
        edges.data() if isinstance(graph, nx.DiGraph) else ((*pair, {}) for pair in edges)
    )
    rows = [(a, b, own.get("decided", True), own.get("reason", "")) for a, b, own in arrows]
    return pd.DataFrame(rows, columns=list(graphs.EDGE_COLUMNS))


def layout(nodes: Sequence[Hashable]) -> Positions:
    """The book's own places for its variables, and a circle for any others."""
    if all(node in style.POSITIONS for node in nodes):
        return {node: style.POSITIONS[node] for node in nodes}
    angles = np.pi / 2 + np.pi / len(nodes) - np.linspace(0, 2 * np.pi, len(nodes), False)
    return {node: (np.cos(a), np.sin(a)) for node, a in zip(nodes, angles, strict=True)}


def _draw_node(ax: Axes, name: Hashable, xy: np.ndarray, size: float, hidden: bool) -> Any:
    label = fill(str(name), 14)
    short = len(label) <= 2
    box = {
        # One-letter names get more padding, so that circles come out equal.
        "boxstyle": f"circle,pad={0.75 - 0.15 * len(label)}" if short else "round,pad=0.4",
        "facecolor": "white",
        "edgecolor": style.colour(name),
        "linewidth": 0.18 * size,
        "linestyle": "--" if hidden else "-",
    }
    return style.write(ax, xy, label, size, bbox=box).get_bbox_patch()
