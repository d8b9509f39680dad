"""The edge table and its networkx form.

An edge table has one row for each adjacency: ``cause``, ``effect``, ``decided``
and ``reason``. The direction of an undecided row is not a finding, and
``reason`` says why. For a decided row it is empty, or "assumed" where prior
knowledge, and not the data, gave the direction.
"""

# networkx is slow to import, and inspect.signature would evaluate the annotations.
from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from retailcausal.checks import InputError, listed, require_choice, require_columns

if TYPE_CHECKING:
    import networkx as nx

EDGE_COLUMNS = ("cause", "effect", "decided", "reason")

ASSUMED = "assumed"
NOT_YET_DIRECTED = "not yet directed"
EQUIVALENT_GRAPHS = "equivalent graphs"
CONFLICTING_COLLIDERS = "conflicting colliders"
WEAK_EVIDENCE = "weak evidence"
DEPENDENT_SHOCKS = "dependent shocks"


def edge_table(matrix: pd.DataFrame, reason: str = "") -> pd.DataFrame:
    """The arrows of a matrix whose rows are effects. A ``reason`` leaves all undecided."""
    weights, names = matrix.to_numpy(), matrix.columns.tolist()
    rows = [
        (names[cause], names[effect], not reason, reason, weights[effect, cause])
        for cause, effect in np.argwhere(weights.T)
    ]
    table = pd.DataFrame(rows, columns=[*EDGE_COLUMNS, "coefficient"])
    return table.astype({"decided": bool})


def to_networkx(
    edges: pd.DataFrame, variables: Iterable[Hashable] = (), undecided: str = "refuse"
) -> nx.DiGraph:
    """An edge table as a directed graph, with its other columns as edge attributes.

    ``undecided`` says what becomes of undecided rows: ``"refuse"`` raises,
    ``"drop"`` leaves them out, ``"keep"`` takes them as listed, and ``"both"``
    adds an arrow each way.
    """
    import networkx as nx

    require_choice("undecided", undecided, ("refuse", "drop", "keep", "both"))
    open_rows = edges[~edges["decided"]]
    if undecided == "refuse" and len(open_rows):
        pairs = (f"{row.cause} - {row.effect}" for row in open_rows.itertuples())
        raise InputError(
            f"The data do not decide the direction of {listed(pairs)}. Pass "
            "undecided='drop', 'keep' or 'both' to say what to do with such edges."
        )
    graph = nx.DiGraph()
    graph.add_nodes_from(variables)
    for row in edges.to_dict("records"):
        cause, effect = row.pop("cause"), row.pop("effect")
        if row["decided"] or undecided != "drop":
            graph.add_edge(cause, effect, **row)
        if not row["decided"] and undecided == "both":
            graph.add_edge(effect, cause, decided=False, reason=row["reason"])
    return graph


def as_dag(graph: Any) -> nx.DiGraph:
    """A new acyclic graph, from a DiGraph, pairs, an edge table or a result that has one.

    >>> list(as_dag([("Pm", "Pr"), ("Pr", "Q")]))
    ['Pm', 'Pr', 'Q']
    """
    import networkx as nx

    nodes = list(graph if isinstance(graph, nx.Graph) else getattr(graph, "variables", ()))
    if not isinstance(graph, nx.Graph | pd.DataFrame):
        graph = getattr(graph, "graph", getattr(graph, "edges", graph))
    if isinstance(graph, pd.DataFrame):
        require_columns(["cause", "effect"], graph.columns)
        graph = to_networkx(graph if "decided" in graph else graph.assign(decided=True))
    if isinstance(graph, nx.Graph):
        graph = graph.edges() if graph.is_directed() else None
    dag = nx.empty_graph(nodes, nx.DiGraph)
    try:
        # A name of two letters would otherwise pass for a pair.
        for cause, effect in ([pair] if isinstance(pair, str) else pair for pair in graph):
            dag.add_edge(cause, effect)
    except (TypeError, ValueError) as error:
        raise InputError(
            "The graph must be a networkx DiGraph, a list of (cause, effect) pairs, an edge "
            "table or a fitted model."
        ) from error
    if not nx.is_directed_acyclic_graph(dag):
        loop = [cause for cause, _ in nx.find_cycle(dag)]
        raise InputError(
            f"The graph has a cycle: {' → '.join(map(str, [*loop, loop[0]]))}. It must be "
            "acyclic. Remove one of these arrows, or use a lagged column."
        )
    return dag


def relation(
    edges: pd.DataFrame | Mapping[str, Iterable[Hashable]],
    first: Hashable,
    second: Hashable,
) -> str:
    """What an edge table says of one pair: "A → B", "B → A", "undecided" or "no edge"."""
    for cause, effect, decided in zip(
        edges["cause"], edges["effect"], edges["decided"], strict=True
    ):
        if {cause, effect} == {first, second}:
            return f"{cause} → {effect}" if decided else "undecided"
    return "no edge"
