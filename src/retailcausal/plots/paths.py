"""The path diagram of a fitted structural equation model."""

import re
from collections.abc import Collection, Sequence
from textwrap import fill
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Ellipse, FancyArrowPatch, Patch, Rectangle
from matplotlib.textpath import text_to_path

from retailcausal.checks import InputError, require_choice
from retailcausal.plots import path_layout as layout
from retailcausal.plots.path_layout import Places
from retailcausal.plots.style import GREY, INK, POSITIONS, colour, write
from retailcausal.sem import SemResult

MOST_DRAWN = 120
MOST_ARROWS = 400
NODE_FONT, SMALL_FONT = 10, 8
ON_WHITE = {"facecolor": "white", "edgecolor": "none", "pad": 0.8}


class Drawn(NamedTuple):
    """The variables' centres, half sizes and outlines, and the side that each is on."""

    places: Places
    half: Places
    patches: dict[str, Patch]
    sides: dict[str, int]


def draw_paths(
    fit: SemResult,
    *,
    indicators: bool = True,
    nodes: Collection[str] | None = None,
    standardised: bool = True,
) -> Figure:
    """Draw a fitted model, with factors in ovals and observed variables in boxes.

    A path or covariance whose 95% interval includes zero is dashed. ``indicators=False``
    leaves out the items, and ``nodes`` keeps only some of ``fit.blocks``. The figure grows
    with the model, up to 120 variables and 400 arrows, so that its type stays one size.

    >>> import retailcausal as rc
    >>> fit = rc.fit_sem("price =~ q2 + q3 + q4; q1 ~ price", rc.data.load_satisfaction())
    >>> plt.close(draw_paths(fit))
    """
    for node in nodes or ():
        require_choice("nodes", node, fit.blocks)
    graph: nx.DiGraph = nx.DiGraph()
    graph.add_nodes_from(nodes or fit.blocks)
    if not nodes:
        items = fit.model.names("=~", "rhs")
        graph.add_nodes_from(name for name in fit.observed if name not in items)
    graph.add_edges_from(fit.graph.subgraph(graph).edges)
    measures = _measures(fit, graph) if indicators else {}
    names = [*graph, *(name for below in measures.values() for name in below)]
    table = fit.estimates.assign(shown=fit.estimates["est"])
    if standardised:
        table = table.assign(shown=table["std_all"], pvalue=fit.standardised["pvalue"])
    table = table[
        table["op"].isin(["=~", "~", "~~"])
        & table[["lhs", "rhs"]].isin(names).all(axis=1)
        & (table["lhs"] != table["rhs"])
        & ((table["se"] != 0) | ((table["op"] != "~~") & (table["est"] != 0)))
    ]
    if len(names) > MOST_DRAWN or len(table) > MOST_ARROWS:
        raise InputError(
            f"A diagram takes at most {MOST_DRAWN} variables and {MOST_ARROWS} arrows. "
            "Pass indicators=False, or choose some nodes."
        )

    r2 = fit.r2.dropna()
    notes = {n: f"R² {r2[n]:.2f}" for n in graph if graph.in_degree(n) and n in r2}
    half = {n: _half_size(n, n in graph, n in fit.latent, n in notes) for n in names}
    sides: dict[str, int] = {}
    if measures:
        places, sides = layout.facing(graph, measures, half)
    elif all(name in POSITIONS for name in names):
        places = {name: 1.9 * np.array(POSITIONS[name]) for name in names}
    else:
        places = layout.layered(graph, half)

    figure = plt.figure(layout="none")
    ax = figure.add_axes((0, 0, 1, 1))
    patches = {
        n: _draw_node(ax, n, places[n], half[n], n in graph, n in fit.latent, notes.get(n))
        for n in names
    }
    shapes = Drawn(places, half, patches, sides)
    loadings = {(factor, name) for factor, below in measures.items() for name in below}
    is_fan = np.array([(r.lhs, r.rhs) in loadings for r in table.itertuples()], bool)
    is_fan &= table["op"].to_numpy() == "=~"
    for row in table[is_fan].itertuples():
        _draw_loading(ax, row, shapes, row.rhs in measures)
    links = list(table[~is_fan].itertuples())
    drawn = _draw_links(ax, links, graph, shapes)
    corners = [places[n] + sign * half[n] for n in names for sign in (-1, 1)]
    _frame(figure, ax, np.vstack([*corners, *drawn]), _key(fit, links, standardised))
    return figure


def _measures(fit: SemResult, graph: nx.DiGraph) -> dict[str, list[str]]:
    """The variables drawn beside each factor. An item of several goes with the smallest."""
    indicators, wanted = fit.model.indicators, set(graph)
    for factor in reversed(indicators):
        wanted.update(indicators[factor] if factor in wanted else ())
    home: dict[str, str] = {}
    for factor in sorted(indicators, key=lambda f: len(indicators[f])):
        for name in indicators[factor] if factor in wanted else ():
            if name not in graph:
                home.setdefault(name, factor)
    found = {f: [n for n in indicators[f] if home.get(n) == f] for f in indicators}
    return {factor: below for factor, below in found.items() if below}


def _half_size(name: str, main: bool, latent: bool, noted: bool) -> np.ndarray:
    font = FontProperties(size=NODE_FONT if main else SMALL_FONT)
    # A script that the font lacks is measured as its widest letter, for a browser to draw.
    name = re.sub(r"[^\x00-\u04ff]", "W", name)
    width = text_to_path.get_text_width_height_descent(name, font, ismath=False)[0] / 144
    if latent:
        return np.array([max(1.1 * width + 0.1, 0.36), 0.26 if main else 0.18])
    if main:
        return np.array([max(width + 0.08, 0.3), 0.2 if noted else 0.15])
    return np.array([max(width + 0.05, 0.2), 0.09])


def _draw_node(
    ax: Axes,
    name: str,
    centre: np.ndarray,
    half: np.ndarray,
    main: bool,
    latent: bool,
    note: str | None,
) -> Patch:
    (x, y), (width, height) = centre, 2 * half
    look: dict[str, Any] = {"fc": "white", "ec": colour(name), "lw": 1.7 if main else 0.8}
    patch: Patch = (
        Ellipse((x, y), width, height, **look)
        if latent
        else Rectangle((x - width / 2, y - height / 2), width, height, **look)
    )
    ax.add_patch(patch).set_zorder(2)
    write(ax, (x, y + 0.06 * bool(note)), name, NODE_FONT if main else SMALL_FONT)
    if note:
        write(ax, (x, y - 0.1), note, SMALL_FONT)
    return patch


def _number(value: float) -> str:
    form = ".1g" if abs(value) < 0.005 else ".2f" if abs(value) < 100 else ",.0f"
    return "?" if np.isnan(value) else format(value, form).replace("-", "−")


def _draw_loading(ax: Axes, row: Any, shapes: Drawn, to_factor: bool) -> None:
    """Spread from the factor, then run level, so that the labels stand in a column."""
    places, half, patches, sides = shapes
    start, inwards = places[row.lhs], np.array([-sides[row.rhs], 0])
    end = places[row.rhs] + inwards * half[row.rhs]
    line: dict[str, Any] = {"color": GREY, "lw": 0.8, "shrinkA": 0, "shrinkB": 0}
    line |= {"arrowstyle": "-|>", "mutation_scale": 7, "zorder": 1}
    if to_factor:
        arrow = FancyArrowPatch(tuple(start), tuple(end), patchA=patches[row.lhs], **line)
        label = 0.6 * end + 0.4 * start
    else:
        knee, root = end + 0.52 * inwards, start - inwards * half[row.lhs]
        ax.plot(*np.transpose([root, knee]), color=GREY, lw=0.8, zorder=1)
        arrow = FancyArrowPatch(tuple(knee), tuple(end), **line)
        label = end + 0.29 * inwards
    ax.add_patch(arrow)
    write(ax, label, _number(row.shown), SMALL_FONT, bbox=ON_WHITE)


def _draw_links(ax: Axes, rows: list[Any], graph: nx.DiGraph, shapes: Drawn) -> list[Any]:
    """Draw paths, covariances and cross-loadings around the nodes. Returns their curves."""
    places, half, patches, sides = shapes
    centres, sizes = (np.array([part[n] for n in places]) for part in (places, half))
    curves: list[np.ndarray] = []
    for row in rows:
        a, b = (row.rhs, row.lhs) if row.op == "~" else (row.lhs, row.rhs)
        start, end = places[a], places[b]
        bends = np.array(layout.BENDS[row.op == "~~" or graph.has_edge(b, a) :])
        if abs(end[0] - start[0]) < 0.5 and sides.get(a, 0) == sides.get(b, 0):
            # Nodes are joined on the side away from their items, and items on the outside.
            away = sides.get(a, 1) * (-1 if a in graph else 1) * np.sign(end[1] - start[1])
            if a not in graph and b not in graph:
                reach = half[a][0] + 0.22 + 0.12 * abs(end[1] - start[1])
                bends = np.array([2 * reach / np.linalg.norm(end - start)])
            bends = np.r_[bends[bends >= 0] * away, -bends[bends > 0] * away]
        apart = [name not in (a, b) for name in places]
        options = [layout.curve(start, end, bend) for bend in bends]
        twins = [c for c, r in zip(curves, rows, strict=False) if {r.lhs, r.rhs} == {a, b}]
        taken = np.reshape([points[len(points) // 2] for points in twins], (-1, 2))
        room = [
            layout.clearance(points, centres[apart], sizes[apart] + 0.08).min().clip(max=1)
            - (layout.clearance(points, taken, 2 * layout.LABEL).min() < 1) / 4
            for points in options
        ]
        best = int(np.argmax(room))
        curves.append(options[best])
        path, unsure = row.op == "~", row.pvalue >= 0.05
        ax.add_patch(
            FancyArrowPatch(
                tuple(start),
                tuple(end),
                patchA=patches[a],
                patchB=patches[b],
                arrowstyle="<|-|>" if row.op == "~~" else "-|>",
                connectionstyle=f"arc3,rad={bends[best]}",
                mutation_scale=13 if path else 8,
                linewidth=0.9 + 1.5 * np.fmin(abs(row.std_all), 1) if path else 0.8,
                linestyle=(0, (3, 2)) if unsure else "-",
                color=INK if path and not unsure else GREY,
                zorder=1.5,
            )
        )
    labels = layout.label_places(curves, centres, sizes)
    for row, xy in zip(rows, labels, strict=True):
        write(ax, xy, _number(row.shown), SMALL_FONT + (row.op == "~"), bbox=ON_WHITE)
    return [*curves, *(xy + sign * layout.LABEL for xy in labels for sign in (-1, 1))]


def _key(fit: SemResult, links: Sequence[Any], standardised: bool) -> str:
    key = "Standardised estimates." if standardised else "Estimates in the data's units."
    key += " Two heads: a covariance." * any(row.op == "~~" for row in links)
    key += " Dashed: the 95% interval includes zero." * any(r.pvalue >= 0.05 for r in links)
    return " ".join([key, *fit.problems])


def _frame(figure: Figure, ax: Axes, points: np.ndarray, key: str) -> None:
    """Size the figure so that a unit is an inch, with the key underneath."""
    low, high = points.min(axis=0) - 0.1, points.max(axis=0) + 0.1
    spare = max(0, 3 - (high[0] - low[0])) / 2
    low[0], high[0] = low[0] - spare, high[0] + spare
    key = fill(key, int(16 * (high[0] - low[0])))
    depth = 0.15 * (key.count("\n") + 1)
    write(ax, ((low[0] + high[0]) / 2, low[1] - depth / 2 - 0.03), key, SMALL_FONT)
    low[1] -= depth + 0.1
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    ax.set_axis_off()
    figure.set_size_inches(*(high - low))
