"""Conditional independence: read off a graph by d-separation, or tested in data."""

from collections.abc import Callable, Hashable, Sequence
from math import erfc, log, sqrt
from typing import Any, NamedTuple

import numpy as np

from retailcausal import checks
from retailcausal.checks import InputError, as_names, listed
from retailcausal.discovery.kernels.pc import row_statistics
from retailcausal.graphs import as_dag

# From this many rows on, it pays to ask first whether a test needs to visit them.
MANY_ROWS = 1000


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
    groups = [set(as_names(group, dag)) for group in (first, second, given)]
    if sum(map(len, groups)) > len(set().union(*groups)):
        raise InputError("No variable may be in more than one of first, second and given.")
    return nx.is_d_separator(dag, *groups)


def fisher_z(
    data: Any, first: Hashable, second: Hashable, given: Any = (), *, robust: bool = False
) -> FisherZ:
    r"""Test whether two columns are uncorrelated once the columns ``given`` are held fixed.

    With :math:`r` their partial correlation given :math:`k` columns,
    :math:`z = \sqrt{n - k - 3}\,\operatorname{artanh} r` is about standard normal
    if they are. For Gaussian data this is a test of conditional independence.

    If the two standardised residuals tend to be large in the same rows, the variance of
    :math:`z` is :math:`\tau = \overline{a^2 b^2}`, and not 1. ``robust`` divides :math:`z`
    by :math:`\sqrt{\max(\tau, 1)}`.

    >>> from retailcausal.data import simulate_linear
    >>> chain = simulate_linear({("Pm", "Pr"): 0.8, ("Pr", "Q"): -1.0}).data
    >>> fisher_z(chain, "Pm", "Q").pvalue < 0.001
    True
    """
    frame = checks.as_frame(data)
    checks.require_columns([first, second], frame.columns)
    names = [first, second, *as_names(given, frame.columns)]
    values = checks.complete_rows(
        checks.numeric_values(checks.as_frame(frame[names])), names
    )
    test = np.arange(len(names))[:, None]
    r = float(partial_correlations(np.corrcoef(values.T), test)[0])
    z = float(np.sign(r) * z_test(values, robust)(test)[0])
    return FisherZ(r, z, two_sided(z))


def require_testable(values: np.ndarray, names: Sequence[Hashable]) -> np.ndarray:
    """The rows with two values or more, if every pair of columns can be tested in them."""
    filled = values
    if (missing := np.isnan(values)).any():
        useful = (~missing).sum(axis=1) >= 2
        values, seen = values[useful], 1.0 - missing[useful]
        shared = seen.T @ seen
        if (fewest := int(shared.min())) < 4:
            pair = {names[i]: 0 for i in np.argwhere(shared == fewest)[0]}
            raise InputError(
                f"A test needs 4 rows with values of {listed(pair)}; there are {fewest}. "
                "Leave out columns that are mostly empty."
            )
        # Filling the holes would hide a column that copies others. Whole rows show it.
        whole = values[seen.all(axis=1)]
        if len(whole) > 2 * len(names) and np.ptp(whole, axis=0).all():
            checks.require_full_rank(whole, names)
        filled = np.where(seen, values, np.nanmean(values, axis=0))
    checks.require_full_rank(filled, names)
    return values


def z_test(
    values: np.ndarray, robust: bool, critical: float | None = None, spent: int = 0
) -> Callable[[np.ndarray], np.ndarray]:
    """The function that gives :func:`fisher_z`, without its sign, for a batch of tests.

    The classical z of complete data needs only their correlations. So in a long table,
    rows are visited only by tests that the correction could carry below ``critical``.
    """
    n, z = len(values), np.array(values.T, order="C")
    seen = ~np.isnan(z)
    if complete := seen.all():
        z -= z.sum(axis=1, keepdims=True) / n
    else:
        z = np.nan_to_num(z - np.nanmean(z, axis=1, keepdims=True))
    z /= np.sqrt(np.vecdot(z, z) / n)[:, None]
    if not complete or (robust and (critical is None or n < MANY_ROWS)):
        return lambda tests: row_statistics(z, seen, tests.T.copy(), robust, spent)
    correlation = z @ z.T / n
    largest = _largest_correction(z, correlation) if robust else 1.0

    def statistics(tests: np.ndarray) -> np.ndarray:
        r = np.abs(partial_correlations(correlation, tests))
        found = sqrt(max(n - spent - len(tests) - 1, 0)) * np.arctanh(r)
        if critical and largest > 1:
            near = (found > critical) & (found < critical * sqrt(largest))
            found[near] = row_statistics(z, seen, tests.T[near], True, spent)
        return found

    return statistics


def _largest_correction(z: np.ndarray, correlation: np.ndarray) -> float:
    r"""A ceiling for :math:`\tau`: the largest kurtosis, or 1 if no volatility is shared.

    Both are read from the data made uncorrelated, in which each pair's :math:`\tau` would
    be 1, give or take :math:`2 / \sqrt n`, were the data Gaussian.
    """
    (d, n), (sizes, axes) = z.shape, np.linalg.eigh(correlation)
    squares = (axes / np.sqrt(sizes) @ axes.T @ z) ** 2
    tau = squares @ squares.T / n
    kurtosis, chance = tau.max(), 2 / sqrt(n) * (1 + 2 * sqrt(log(d)))
    np.fill_diagonal(tau, 0)
    return float(kurtosis) if tau.max() > 1 + chance else 1.0


def partial_correlations(correlation: np.ndarray, tests: np.ndarray) -> np.ndarray:
    """Many partial correlations at once.

    Each column of ``tests`` lists two variables, then those to hold fixed. Holding
    one fixed subtracts from each covariance the part that it explains.
    """
    block = correlation.take(tests[:, None] * len(correlation) + tests)
    for k in range(len(tests) - 1, 1, -1):
        block[:k, :k] -= block[:k, k, None] * (block[k, :k] / block[k, k])
    return block[0, 1] / np.sqrt(block[0, 0] * block[1, 1])


def two_sided(z: float) -> float:
    """The two-sided p-value of a standard normal statistic."""
    return erfc(abs(z) / sqrt(2))
