"""Node dropout: hide a whole parent from a row, now and then, during training."""

from collections.abc import Hashable, Mapping, Sequence
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np

from retailcausal.checks import InputError, suggestion

type Edge = tuple[Hashable, Hashable]


def sem_dropout(fit: Any, most: float = 0.5) -> dict[Edge, float]:
    r"""A dropout rate for each arrow of a fitted SEM: the weaker the path, the higher.

    .. math:: p_{j \to i} = \mathrm{most} \cdot (1 - |\beta_{ij}| / \max_k |\beta_{ik}|)

    The :math:`\beta` are standardised paths, so a child's strongest parent is never
    dropped. ``fit`` may also be a graph whose edges have the attribute ``std_all``.

    >>> graph = nx.DiGraph([("a", "y", {"std_all": 0.8}), ("b", "y", {"std_all": -0.2})])
    >>> sem_dropout(graph)
    {('a', 'y'): 0.0, ('b', 'y'): 0.375}
    """
    _require_rate(most)
    graph = fit if isinstance(fit, nx.DiGraph) else getattr(fit, "graph", None)
    paths = (
        nx.get_edge_attributes(graph, "std_all") if isinstance(graph, nx.DiGraph) else {}
    )
    if not paths or not np.isfinite(list(paths.values())).all():
        raise InputError(
            "dropout must be a rate, a mapping from parents or arrows to rates, or a fitted "
            "SEM with standardised paths."
        )
    strongest: dict[Hashable, float] = {}
    for (_, child), path in paths.items():
        strongest[child] = max(strongest.get(child, 1e-12), abs(path))
    return {
        edge: float(most * (1 - abs(path) / strongest[edge[1]]))
        for edge, path in paths.items()
    }


def dropout_rates(dropout: Any, graph: nx.DiGraph) -> dict[Edge, float]:
    """The rate of each arrow, from any form that ``fit_network`` accepts."""
    if dropout is None or isinstance(dropout, Real):
        dropout = dict.fromkeys(graph.edges, dropout or 0.0)
    elif not isinstance(dropout, Mapping):
        dropout = {e: rate for e, rate in sem_dropout(dropout).items() if e in graph.edges}
        if not dropout:
            raise InputError("The SEM given as dropout shares no arrow with the graph.")
    known = [*(node for node in graph if graph.out_degree(node)), *graph.edges]
    for key, rate in dropout.items():
        if key not in known:
            raise InputError(
                f"dropout names {key!r}, which is neither a parent nor an arrow. "
                f"{suggestion(key, known)}"
            )
        _require_rate(rate)
    return {edge: float(dropout.get(edge, dropout.get(edge[0], 0))) for edge in graph.edges}


def drop_parents(
    x: np.ndarray, owner: np.ndarray, rates: Sequence[float], rng: np.random.Generator
) -> np.ndarray:
    """Set each parent to its mean (zero) in a random share of the rows.

    ``owner`` gives each column's parent. Kept values are scaled up, so that on average
    the inputs are what prediction will see, where nothing is dropped.
    """
    if not any(rates):
        return x
    kept = rng.random((len(x), len(rates))) >= rates
    return x * (kept / (1 - np.array(rates)))[:, owner]


def _require_rate(rate: Any) -> None:
    if not isinstance(rate, Real) or not 0 <= float(rate) < 1:
        raise InputError(
            f"A dropout rate must be at least 0 and below 1, not {rate!r}. To remove a "
            "node altogether, leave it out of the graph."
        )
