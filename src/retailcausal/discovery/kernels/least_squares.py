"""Least squares on standardised data, with backward elimination of the weak causes."""

import numpy as np

from retailcausal.discovery.kernels import EXHAUSTED, compiled

# Where fewer rows than this carry a coefficient, as with one promotion, the fit passes
# through them and a robust variance collapses. The classical one is then its floor.
FEWEST_ROBUST_ROWS = 5
# HC3 divides a residual by 1 - leverage. Uncapped, one record week of sales can so swell
# a standard error that a plain arrow is pruned.
MOST_LEVERAGE = 0.5


@compiled
def dot(a: np.ndarray, b: np.ndarray) -> float:
    """The inner product, without the cost of a call to BLAS."""
    total = 0.0
    for t in range(len(a)):
        total += a[t] * b[t]
    return total


@compiled
def subtract(a: np.ndarray, size: float, b: np.ndarray) -> None:
    """``a -= size * b``, without a temporary array."""
    for t in range(len(a)):
        a[t] -= size * b[t]


@compiled
def standardise(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A table's columns as rows of mean 0, variance 1 and positive skew, and their scales."""
    n, d = x.shape
    z, scale = np.empty((d, n)), np.empty(d)
    for j in range(d):
        mean, second, third = x[:, j].mean(), 0.0, 0.0
        for t in range(n):
            z[j, t] = x[t, j] - mean
            second += z[j, t] ** 2 / n
            third += z[j, t] ** 3
        if second <= (1e-13 * mean) ** 2:
            raise np.linalg.LinAlgError("A variable is constant.")
        scale[j] = np.sqrt(second) if third >= 0 else -np.sqrt(second)
        for t in range(n):
            z[j, t] /= scale[j]
    return z, scale


@compiled
def screen(
    correlation: np.ndarray, effect: int, causes: np.ndarray, least: float
) -> np.ndarray:
    """The causes that each explain ``least`` of the residual variance, given the others."""
    table, k = _regress(correlation, effect, causes), len(causes)
    kept = np.ones(k, np.bool_)
    while True:
        weakest, lowest = -1, least * table[k, k]
        for i in range(k):
            if kept[i] and table[i, k] ** 2 / table[i, i] < lowest:
                weakest, lowest = i, table[i, k] ** 2 / table[i, i]
        if weakest < 0:
            return causes[kept]
        _sweep(table, weakest)
        kept[weakest] = False


@compiled
def wald_fit(
    z: np.ndarray,
    correlation: np.ndarray,
    allowed: np.ndarray,
    required: np.ndarray,
    critical: np.ndarray,
    spent: int,
    robust: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """:math:`B` and its standard errors, for the ``allowed`` arrows that pass a Wald test.

    The weakest is dropped and the rest are refitted until each has
    :math:`|b| / se \\ge` ``critical[k]``, with ``k`` of them left. Dropping all the
    failures at once would lose both of two prices that move together.
    """
    d, n = z.shape
    b, se, variance = np.zeros((d, d)), np.zeros((d, d)), np.empty(n)
    for i in range(d):
        causes = np.flatnonzero(allowed[i])
        table, kept = _regress(correlation, i, causes), np.ones(len(causes), np.bool_)
        # Row c of ``weights`` turns the effect into coefficient c: it is (X'X)^-1 X'.
        weights = (table[:-1, :-1] / n) @ z[causes]
        e, leverage = z[i].copy(), np.full(n, 1 / n)
        for c, j in enumerate(causes):
            subtract(e, table[c, -1], z[j])
            for t in range(n):
                leverage[t] += weights[c, t] * z[j, t]
        for k in range(len(causes), 0, -1):
            pooled = dot(e, e) / (n - spent - k - 1)
            for t in range(n):
                own = (e[t] / (1 - min(leverage[t], MOST_LEVERAGE))) ** 2 * n / (n - spent)
                variance[t] = own if robust else pooled
            weakest, lowest = -1, critical[k]
            for c in range(len(causes)):
                if not kept[c]:
                    continue
                j, total, fourth, second = causes[c], 0.0, 0.0, table[c, c] / n
                for t in range(n):
                    total += weights[c, t] ** 2 * variance[t]
                    fourth += weights[c, t] ** 4
                if second**2 < FEWEST_ROBUST_ROWS * fourth:
                    total = max(total, second * pooled)
                b[i, j], se[i, j] = table[c, -1], np.sqrt(total)
                if abs(b[i, j]) < lowest * se[i, j] and not required[i, j]:
                    weakest, lowest = c, abs(b[i, j]) / se[i, j]
            if weakest < 0:
                break
            gone, pivot = weights[weakest], table[weakest, weakest]
            kept[weakest], b[i, causes[weakest]], se[i, causes[weakest]] = False, 0.0, 0.0
            subtract(e, -table[weakest, -1] * n / pivot, gone)
            for t in range(n):
                leverage[t] -= gone[t] ** 2 * n / pivot
            for c in range(len(causes)):
                if kept[c]:
                    subtract(weights[c], table[c, weakest] / pivot, gone)
            _sweep(table, weakest)
    return b, se


@compiled
def _regress(correlation: np.ndarray, effect: int, causes: np.ndarray) -> np.ndarray:
    """The swept table for ``effect``, which comes last, on ``causes``."""
    k = len(causes)
    table = np.empty((k + 1, k + 1))
    for i in range(k + 1):
        row = causes[i] if i < k else effect
        for j in range(k + 1):
            table[i, j] = correlation[row, causes[j] if j < k else effect]
    for i in range(k):
        _sweep(table, i)
    if table[k, k] < EXHAUSTED:
        raise np.linalg.LinAlgError("The variables are linearly dependent.")
    return table


@compiled
def _sweep(table: np.ndarray, k: int) -> None:
    """Bring variable ``k`` into a regression, or take it out again, in place.

    Sweeping a correlation matrix on some regressors leaves their inverse correlation
    matrix in their block, the coefficients in the other variables' columns, and the
    residual variances on the rest of the diagonal.
    """
    size, pivot = len(table), table[k, k]
    if pivot < EXHAUSTED:
        raise np.linalg.LinAlgError("The variables are linearly dependent.")
    for j in range(size):
        table[k, j] /= pivot
    for i in range(size):
        if i != k:
            factor = table[i, k]
            subtract(table[i], factor, table[k])
            table[i, k] = -factor / pivot
    table[k, k] = 1 / pivot
