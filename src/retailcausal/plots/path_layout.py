"""Where a path diagram's nodes, curves and labels go. Lengths are in inches."""

from collections.abc import Mapping, Sequence

import networkx as nx
import numpy as np

from retailcausal.plots.style import WIDTH

type Places = dict[str, np.ndarray]

ROW = 0.235  # from one item to the next
LABEL = np.array([0.19, 0.08])  # half the width and height of a coefficient
STEPS = np.linspace(0, 1, 41)[:, None]
BENDS = (0.0, 0.2, -0.2, 0.35, -0.35, 0.5, -0.5, 0.7, -0.7)


def generations(graph: nx.DiGraph) -> list[list[str]]:
    """The nodes in layers, causes first. Each feedback loop is cut at one arrow."""
    acyclic = nx.DiGraph(graph)
    while not nx.is_directed_acyclic_graph(acyclic):
        acyclic.remove_edge(*nx.find_cycle(acyclic)[-1])
    return list(nx.topological_generations(acyclic))


def layered(graph: nx.DiGraph, half: Places) -> Places:
    """Causes to the left of effects, on rows chosen so that few arrows are in the way.

    ``half`` holds half of each node's width and height.
    """
    layers = generations(graph)
    nodes = [node for layer in layers for node in layer]
    sizes = np.array([half[node] for node in nodes])
    column = np.repeat(np.arange(len(layers)), [len(layer) for layer in layers])
    widest, fullest = 2 * sizes[:, 0].max(), max(map(len, layers))
    across = np.clip((WIDTH - widest) / max(len(layers) - 1, 1), widest + 0.1, widest + 1.6)
    rows, down = max(fullest, min(len(layers), 4)) | 1, 0.85 if fullest < 8 else 0.6
    row = np.concatenate([np.arange(len(n)) + (rows - len(n)) // 2 for n in layers])
    ends = np.array([[nodes.index(a), nodes.index(b)] for a, b in graph.edges], int)

    def points(row: np.ndarray) -> np.ndarray:
        return np.column_stack([column * across, -row * down])

    if len(ends):
        random, least = np.random.default_rng(0), _clutter(points(row), sizes, ends)
        for _ in range(min(600, 30_000 // len(ends))):
            trial = row.copy()
            for node in random.integers(len(nodes), size=random.integers(1, 4)):
                target = random.integers(rows)
                trial[(column == column[node]) & (trial == target)] = trial[node]
                trial[node] = target
            if (clutter := _clutter(points(trial), sizes, ends)) < least:
                row, least = trial, clutter
    return dict(zip(nodes, points(row), strict=True))


def _clutter(points: np.ndarray, sizes: np.ndarray, ends: np.ndarray) -> float:
    """A price on straight arrows that hit nodes, cross, are cramped or are long."""
    start, run = points[ends[:, 0]], points[ends[:, 1]] - points[ends[:, 0]]
    offsets = (points - start[:, None]) / (sizes + 0.1)
    runs = run[:, None] / (sizes + 0.1)
    along = (np.vecdot(offsets, runs) / np.vecdot(runs, runs)).clip(0, 1)
    hits = np.sum(np.linalg.norm(offsets - along[..., None] * runs, axis=-1) < 1)
    side = np.vecdot(points - start[:, None], (run[:, ::-1] * [1, -1])[:, None])
    straddles = side[:, ends[:, 0]] * side[:, ends[:, 1]] < -1e-9
    cramped = np.all(np.abs(run) < sizes[ends].sum(axis=1) + 3 * LABEL, axis=1)
    length = np.linalg.norm(run, axis=1).sum()
    return float(
        4 * (hits + cramped.sum()) + np.sum(straddles & straddles.T) / 2 + length / 5
    )


def facing(
    graph: nx.DiGraph, measures: Mapping[str, Sequence[str]], half: Places
) -> tuple[Places, dict[str, int]]:
    """Two columns of nodes, with what ``measures`` them fanned out on either side.

    Also gives each variable's side: -1 on the left and 1 on the right.
    """

    def height(name: str) -> float:
        own = 2 * half[name][1] + 0.6 if name in graph else ROW
        return max(
            own, sum(map(height, measures.get(name, ()))) + 0.15 * (name in measures)
        )

    places, sides = {}, {}

    def place(name: str, side: int, x: float, top: float, room: float) -> None:
        places[name], sides[name] = np.array([side * x, top - room / 2]), side
        below = measures.get(name, ())
        top -= (room - sum(map(height, below))) / 2
        for child in below:
            widest = max(half[other][0] for other in below)
            gap = 0.6 if child in measures else 0.85
            place(child, side, x + half[name][0] + gap + widest, top, height(child))
            top -= height(child)

    layers = generations(graph)
    order = [node for layer in layers for node in layer]
    heights = np.cumsum([0, *map(height, order)])
    tallest = np.maximum(heights, heights[-1] - heights)
    first = len(layers[0]) if graph.edges else 0
    split = (
        first + int(np.argmin(tallest[first:].round(6))) if first or heights[-1] > 6 else 0
    )
    for side, column in ((-1, order[:split]), (1, order[split:])):
        top, stretch = 0.0, tallest[split] / (sum(map(height, column)) or 1)
        widest = max((half[node][0] for node in column), default=0)
        for node in column:
            place(node, side, 0.85 + widest, top, stretch * height(node))
            top -= stretch * height(node)
    return places, sides


def curve(start: np.ndarray, end: np.ndarray, bend: float) -> np.ndarray:
    """Points along matplotlib's ``arc3`` curve."""
    control = (start + end) / 2 + bend * (end - start)[::-1] * [1, -1]
    return (1 - STEPS) ** 2 * start + 2 * STEPS * (1 - STEPS) * control + STEPS**2 * end


def clearance(points: np.ndarray, centres: np.ndarray, half: np.ndarray) -> np.ndarray:
    """How far each point is from the nearest box, in that box's half sizes. 1 is its edge."""
    return (
        np.abs((points[:, None] - centres) / half).max(axis=2).min(axis=1, initial=np.inf)
    )


def label_places(
    curves: Sequence[np.ndarray], centres: np.ndarray, half: np.ndarray
) -> list[np.ndarray]:
    """A point near the middle of each curve, clear of nodes, labels and other curves."""
    found: list[np.ndarray] = []
    for i, points in enumerate(curves):
        others = np.vstack([np.empty((0, 2)), *curves[:i], *curves[i + 1 :]])
        room = (
            6 * clearance(points, centres, half + LABEL + 0.12).clip(max=1)
            + 3 * clearance(points, np.reshape(found, (-1, 2)), 2 * LABEL).clip(max=1)
            + clearance(points, others, LABEL + 0.15).clip(max=1)
        )
        found.append(points[np.argmax(room - 0.3 * np.abs(STEPS[:, 0] - 0.5))])
    return found
