"""Least squares on standardised data, the arithmetic that every LiNGAM shares.

A bootstrap repeats these small regressions thousands of times, so they are
compiled. Standardised data ``z`` have one *row* a variable.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numba import njit

# A variable with less of its variance left than this is a sum of the others.
EXHAUSTED = 1e-12

Kernel = TypeVar("Kernel", bound=Callable[..., Any])


class RobustFit(NamedTuple):
    """Least-squares coefficients, their robust covariance, and the degrees of freedom."""

    coefficients: np.ndarray
    covariance: np.ndarray
    freedom: int

    @property
    def se(self) -> np.ndarray:
        """The standard errors."""
        return np.sqrt(self.covariance.diagonal())

    def wald(self, columns: Any) -> tuple[float, float]:
        """The F statistic and p-value of the test that these coefficients are all zero."""
        from scipy.special import fdtrc

        b, covariance = self.coefficients[columns], self.covariance[columns][:, columns]
        statistic = float(b @ np.linalg.solve(covariance, b)) / len(b)
        return statistic, float(fdtrc(len(b), self.freedom, statistic))


def robust_least_squares(design: np.ndarray, y: np.ndarray) -> RobustFit:
    r"""Regress ``y`` on the columns of ``design``, to which no constant is added.

    The covariance is HC3, which holds when the errors' variance differs among rows:
    :math:`(X'X)^{-1} X' \operatorname{diag}(e_t^2 / (1 - h_t)^2) X (X'X)^{-1}`, where
    :math:`h_t` is row t's leverage.

    >>> fit = robust_least_squares(np.ones((4, 1)), np.array([1.0, 1.0, 4.0, 4.0]))
    >>> fit.coefficients.round(6).tolist(), fit.se.round(6).tolist()
    ([2.5], [1.0])
    """
    q, r = np.linalg.qr(design)
    projection = np.linalg.solve(r, q.T)
    coefficients = projection @ y
    # A row with a dummy of its own has leverage 1, and a residual of 0.
    free = np.maximum(1 - np.einsum("ij,ij->i", q, q), 1e-8)
    influence = projection * ((y - design @ coefficients) / free)
    return RobustFit(coefficients, influence @ influence.T, len(y) - len(r))


def compiled(kernel: Kernel) -> Kernel:
    """Compile on first use, and keep the result on disk if any folder is writable."""
    options: dict[str, Any] = {
        "nogil": True,
        "error_model": "numpy",
        "fastmath": {"reassoc", "contract", "arcp", "nsz", "nnan"},
        "no_cfunc_wrapper": True,
    }
    try:
        return njit(cache=True, **options)(kernel)
    except RuntimeError:
        return njit(**options)(kernel)


@compiled
def standardise(x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Standardised data, their scales, and a key by which to sort the variables.

    A scale takes the sign of the skewness, and the key is the kurtosis with a trace
    of timing to break ties. Sorted by it, the same data give the same array whatever
    their units, signs and column order, and so does every search that follows.
    """
    n, d = x.shape
    z, scale, key = np.empty((d, n)), np.empty(d), np.zeros(d)
    for j in range(d):
        mean = second = third = 0.0
        for i in range(n):
            mean += x[i, j] / n
        for i in range(n):
            z[j, i] = x[i, j] - mean
            second += z[j, i] ** 2 / n
            third += z[j, i] ** 3
        if second <= (1e-13 * mean) ** 2:
            raise np.linalg.LinAlgError("A variable is constant.")
        scale[j] = np.sqrt(second) if third >= 0 else -np.sqrt(second)
        for i in range(n):
            z[j, i] /= scale[j]
            key[j] += z[j, i] ** 4 + 1e-4 * z[j, i] ** 2 * np.sqrt(i / n)
    return z, scale, key


@compiled
def sweep(table: np.ndarray, k: int) -> None:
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
            for j in range(size):
                table[i, j] -= factor * table[k, j]
            table[i, k] = -factor / pivot
    table[k, k] = 1 / pivot


@compiled
def regress(correlation: np.ndarray, effect: int, causes: np.ndarray) -> np.ndarray:
    """The swept table for ``effect``, which comes last, on ``causes``."""
    k = len(causes)
    table = np.empty((k + 1, k + 1))
    for i in range(k + 1):
        row = causes[i] if i < k else effect
        for j in range(k + 1):
            table[i, j] = correlation[row, causes[j] if j < k else effect]
    for i in range(k):
        sweep(table, i)
    if table[k, k] < EXHAUSTED:
        raise np.linalg.LinAlgError("The variables are linearly dependent.")
    return table


@compiled
def eliminate(
    correlation: np.ndarray,
    effect: int,
    candidates: np.ndarray,
    required: np.ndarray,
    rows: int,
    critical: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients and standard errors of the candidates that pass a Wald test.

    The weakest is dropped and the rest are refitted until each has
    :math:`|b| / se \\ge` ``critical[k]``, with ``k`` of them left. Dropping all the
    failures at once would lose both of two prices that move together.
    """
    causes = np.flatnonzero(candidates)
    table, last = regress(correlation, effect, causes), len(causes)
    kept = np.ones(last, np.bool_)
    b, se = np.zeros(len(candidates)), np.zeros(len(candidates))
    for k in range(last, 0, -1):
        weakest, lowest = -1, critical[k]
        for i in range(last):
            if kept[i]:
                j = causes[i]
                b[j] = table[i, last]
                se[j] = np.sqrt(table[i, i] * table[last, last] / (rows - k - 1))
                if abs(b[j]) < lowest * se[j] and not required[j]:
                    weakest, lowest = i, abs(b[j]) / se[j]
        if weakest < 0:
            break
        sweep(table, weakest)
        kept[weakest] = False
        b[causes[weakest]] = se[causes[weakest]] = 0.0
    return b, se


@compiled
def decay(x: float) -> float:
    """:math:`e^{-x}` for :math:`x \\ge 0`, to within 1e-10.

    The library's ``exp`` takes one value at a time. Plain arithmetic lets the
    processor take several, and the loops that need it run many times faster.
    """
    t = min(x, 40.0) / 256
    y = 1 - t * (1 - t * (1 / 2 - t * (1 / 6 - t * (1 / 24 - t * (1 / 120 - t / 720)))))
    for _ in range(8):
        y *= y
    return y
