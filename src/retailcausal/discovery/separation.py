"""Conditional independence: read off a graph by d-separation, or tested in data."""

from collections.abc import Hashable
from math import erfc, sqrt
from typing import Any, NamedTuple

import numpy as np

from retailcausal.checks import (
    InputError,
    as_frame,
    as_names,
    complete_rows,
    numeric_values,
    require_columns,
    require_full_rank,
)
from retailcausal.graphs import as_dag


class FisherZ(NamedTuple):
    """A partial correlation, with Fisher's z and its two-sided p-value."""

    correlation: float
    z: float
    pvalue: float


def d_separated(graph: Any, first: Any, second: Any, given: Any = ()) -> bool:
    """Whether ``given`` blocks every path between ``first`` and ``second``.

    ``graph`` is an acyclic DiGraph or its (cause, effect) pairs. The other
    arguments are each a variable or a list of variables.

    >>> collider = [("cost", "price"), ("rival", "price")]
    >>> d_separated(collider, "cost", "rival")
    True
    >>> d_separated(collider, "cost", "rival", given="price")
    False
    """
    import networkx as nx

    dag = as_dag(graph)
    groups = [set(as_names(group, list(dag))) for group in (first, second, given)]
    if sum(map(len, groups)) > len(set().union(*groups)):
        raise InputError("No variable may be in more than one of first, second and given.")
    return nx.is_d_separator(dag, *groups)


def fisher_z(data: Any, first: Hashable, second: Hashable, given: Any = ()) -> FisherZ:
    r"""Test whether two columns are uncorrelated once the columns ``given`` are held fixed.

    With :math:`r` their partial correlation given :math:`k` columns,
    :math:`z = \sqrt{n - k - 3}\,\operatorname{artanh} r` is about standard normal
    if they are. For Gaussian data this is a test of conditional independence.

    >>> from retailcausal.data import simulate_linear
    >>> chain = simulate_linear({("Pm", "Pr"): 0.8, ("Pr", "Q"): -1.0}).data
    >>> fisher_z(chain, "Pm", "Q").pvalue < 0.001
    True
    """
    frame = as_frame(data)
    require_columns([first, second], frame.columns)
    names = [first, second, *as_names(given, list(frame.columns))]
    values = checked_rows(as_frame(frame[names]))
    columns = np.arange(len(names))[:, None]
    r = partial_correlations(np.corrcoef(values.T), columns)
    z = float(z_statistics(r, len(values), len(names) - 2)[0])
    return FisherZ(float(r[0]), z, two_sided(z))


def checked_rows(frame: Any, max_columns: int | None = None) -> np.ndarray:
    """The rows of a table that have no missing value, checked for analysis."""
    # Sums down a column are several times faster when each column is contiguous.
    values = np.asfortranarray(numeric_values(frame, max_columns=max_columns))
    if np.isnan(values).any():
        return complete_rows(values, frame.columns)
    require_full_rank(values, frame.columns)
    return values


def partial_correlations(correlation: np.ndarray, tests: np.ndarray) -> np.ndarray:
    """Many partial correlations at once.

    Each column of ``tests`` lists two variables, then those to hold fixed. Holding
    one fixed subtracts from each covariance the part that it explains.
    """
    block = correlation.take(tests[:, None] * len(correlation) + tests)
    for k in range(len(tests) - 1, 1, -1):
        block[:k, :k] -= block[:k, k, None] * (block[k, :k] / block[k, k])
    return block[0, 1] / np.sqrt(block[0, 0] * block[1, 1])


def z_statistics(r: np.ndarray, rows: int, held: int) -> np.ndarray:
    """Fisher's z for partial correlations given ``held`` variables."""
    return sqrt(max(rows - held - 3, 0)) * np.arctanh(r)


def two_sided(z: float) -> float:
    """The two-sided p-value of a standard normal statistic."""
    return erfc(abs(z) / sqrt(2))
