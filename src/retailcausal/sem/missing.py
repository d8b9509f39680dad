r"""What the normal model says about missing values: the basis of FIML.

Given a row's other values, its gaps are normal with a mean and a covariance
:math:`V` that come from the precision matrix. Filling them in is the E step of EM.

Information is reckoned in natural coordinates. With :math:`e` a row's deviations
from the mean followed by a 1, a change of parameters changes the row's
log-likelihood by :math:`e'Ge/2` plus a constant, for some symmetric :math:`G`. The
coordinates are the upper triangle of :math:`G`, less its last entry.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from retailcausal.checks import SINGULAR
from retailcausal.sem.ram import each, outer
from retailcausal.sem.sample import Incomplete, Moments, blocks

MOST_EM_STEPS = 5_000


class Filled:
    """Rows whose gaps hold their expected values under a mean and a precision matrix."""

    def __init__(self, sample: Incomplete, mean: np.ndarray, precision: np.ndarray) -> None:
        self.sample, self.precision = sample, precision
        n, p = sample.rows.shape
        self.deviations = np.where(sample.absent, 0.0, sample.rows - mean)
        pulls = self.deviations @ precision
        self.gap_covariances = []
        self.entropy, unseen = 0.0, np.zeros(p * p)
        for rows, columns, pattern in sample.gaps:
            V = each(np.linalg.inv, precision[columns[:, :, None], columns[:, None, :]])
            cells = np.arange(rows.start, rows.stop)[:, None], columns[pattern]
            self.deviations[cells] = -np.matvec(V[pattern], pulls[cells])
            share = np.bincount(pattern) / n
            self.entropy += share @ (np.linalg.slogdet(V)[1] + columns.shape[1]) / 2
            weighted = V * share[:, None, None]
            unseen += np.bincount(_cells(columns, p), weighted.ravel(), minlength=p * p)
            self.gap_covariances.append(V)
        shift, cov = Moments.of(self.deviations)
        self.moments = Moments(mean + shift, cov + unseen.reshape(p, p))

    @cached_property
    def patterns(self) -> tuple[Any, np.ndarray]:
        """Each pattern's ``V`` as a sparse row of p² entries, and each row's pattern.

        Pattern 0 has no gaps.
        """
        n, p = self.deviations.shape
        pattern_of, parts = np.zeros(n, int), [sparse.csr_array((1, p * p))]
        for gaps, V in zip(self.sample.gaps, self.gap_covariances, strict=True):
            pattern_of[gaps.rows] = gaps.pattern + sum(part.shape[0] for part in parts)
            entries = V.ravel(), _cells(gaps.columns, p), np.arange(len(V) + 1) * V[0].size
            parts.append(sparse.csr_array(entries, shape=(len(V), p * p)))
        return sparse.vstack(parts, format="csr"), pattern_of

    def lost_information(self, expected: bool = False) -> np.ndarray:
        """The information that the gaps take from an average row (Louis's formula).

        It is the variance of a complete row's score, given what was seen, and is built
        slab by slab from the mean over rows of ``V[i, j] (V / 2 + ee')[r, s]``.
        """
        n, p = self.deviations.shape
        V, pattern_of = self.patterns
        starts = np.flatnonzero(np.diff(pattern_of, prepend=-1))
        V, share = V[pattern_of[starts]], np.diff(starts, append=n)[:, None] / n
        by_column = V.tocsc()
        e = np.column_stack([self.deviations, np.ones(n)])
        typical = _bordered(np.linalg.inv(self.precision))

        def slab(r: int) -> np.ndarray:
            V_r = np.zeros((len(starts), p + 1))
            V_r[:, : p * (r < p)] = by_column[:, r * p : (r + 1) * p].toarray()
            if expected:
                return V.T @ (share * (typical[r] - V_r / 2))
            return V.T @ (np.add.reduceat(e * e[:, [r]], starts) / n + share * V_r / 2)

        return _fold(slab, p)

    def complete_information(self) -> np.ndarray:
        """The information in a complete row: what a row of nothing but gaps would lose."""
        cov = np.linalg.inv(self.precision)
        Y = _bordered(cov / 2)
        return _fold(lambda r: np.outer(cov, Y[r]), len(cov))

    def scores(self) -> Iterator[np.ndarray]:
        """The rows' scores, a block at a time."""
        (V, pattern_of), (n, p) = self.patterns, self.deviations.shape
        cov, (i, j) = np.linalg.inv(self.precision), coordinates(p)
        for rows in blocks(n, p * p // 4):
            e = np.pad(self.deviations[rows], ((0, 0), (0, 1)), constant_values=1)
            products = outer(e, e)
            products[:, :p, :p] += V[pattern_of[rows]].toarray().reshape(-1, p, p) - cov
            yield products[:, i, j] / (1 + (i == j))


def coordinates(p: int) -> tuple[np.ndarray, ...]:
    """The row and the column in ``G`` of each natural coordinate."""
    return tuple(index[:-1] for index in np.triu_indices(p + 1))


def saturate(sample: Incomplete) -> tuple[Moments, float]:
    """The unrestricted estimates of the moments by EM, and the loss at them.

    If the covariances turn singular, EM stops there and the loss is NaN.
    """
    mean, variance = np.nanmean(sample.rows, axis=0), np.nanvar(sample.rows, axis=0)
    moments, units = Moments(mean, np.diag(variance)), np.sqrt(outer(variance, variance))
    for _ in range(MOST_EM_STEPS):
        if not units.all() or np.linalg.eigvalsh(moments.cov / units)[0] < SINGULAR / 10:
            break
        precision = np.linalg.inv(moments.cov)
        filled = Filled(sample, moments.mean, precision)
        relative_change = precision @ filled.moments.cov - np.eye(len(mean))
        if np.sum(relative_change * relative_change.T) < 1e-14:
            misfit = np.sum(precision * filled.moments.cov)
            loss = (np.linalg.slogdet(moments.cov)[1] + misfit) / 2
            return filled.moments, loss - filled.entropy
        moments = filled.moments
    return moments, np.nan


def _fold(slab: Callable[[int], np.ndarray], p: int) -> np.ndarray:
    """The matrix of the quadratic form ``sum of G[i, r] G[j, s] slab(r)[(i, j), s]``."""
    j, s = coordinates(p)
    place = np.zeros((p + 1, p + 1), int)
    place[j, s] = place[s, j] = np.arange(len(j))
    direct, mirror = j * (p + 1) + s, np.minimum(s, p - 1) * (p + 1) + j
    matrix, twice = np.zeros((len(j), len(j))), (j < s) & (s < p)
    for r in range(p + 1):
        block = slab(r).reshape(p, -1)
        matrix[place[:p, r]] += block[:, direct] + block[:, mirror] * twice
    return matrix


def _cells(columns: np.ndarray, p: int) -> np.ndarray:
    """Where the entries of each pattern's ``V`` lie in a flattened p by p matrix."""
    return (columns[:, :, None] * p + columns[:, None, :]).ravel()


def _bordered(matrix: np.ndarray) -> np.ndarray:
    bordered = np.pad(matrix, (0, 1))
    bordered[-1, -1] = 1
    return bordered
