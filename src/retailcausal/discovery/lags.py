"""Regressions on the past, on plain arrays: one series, or a stack of them."""

from typing import Any, NamedTuple

import numpy as np

from retailcausal.checks import SINGULAR
from retailcausal.discovery.regression import RobustFit, robust_least_squares

# What each criterion charges for one coefficient, in a sample of n rows.
PENALTIES: dict[str, Any] = {
    "sic": np.log,
    "hq": lambda n: 2 * np.log(np.log(n)),
    "aic": lambda n: 2,
}


class Series(NamedTuple):
    """The complete rows of a series, centred.

    ``fixed`` holds the regressors that are not lags: ones, then any exogenous
    columns. ``history`` counts the periods before each row since the last gap.
    """

    x: np.ndarray
    fixed: np.ndarray
    history: np.ndarray

    def design(self, lags: int) -> np.ndarray:
        """Fixed regressors, lags 1 to p, then this period, for rows with p lags.

        If ``x`` is a stack of series, so is the result.
        """
        rows = np.flatnonzero(self.history >= lags)
        *stack, _, d = self.x.shape
        k = self.fixed.shape[1]
        design = np.empty((*stack, len(rows), k + d * (lags + 1)))
        design[..., :k] = self.fixed[rows]
        shifted = rows[:, None] - np.array([*range(1, lags + 1), 0])
        design[..., k:] = self.x.take(shifted, axis=-2).reshape(*stack, len(rows), -1)
        return design

    def compare_lags(self, most: int) -> np.ndarray:
        """The log determinant of the residual covariance for 0, 1, ... lags, on common rows.

        It stops at the most lags that leave half the rows, and two for each coefficient.
        """
        (n, d), k = self.x.shape, self.fixed.shape[1]
        if n <= k + d:
            return np.zeros(1)
        for top in range(min(most, n // (2 * d)), -1, -1):
            rows = np.count_nonzero(self.history >= top)
            if top and (rows < 2 * (k + d * top) + d or (top > 1 and 2 * rows < n)):
                continue
            r, dependent = triangle(self.design(top))
            # A price that seldom moves can be constant in these rows. Fewer lags leave more.
            if top <= 1 or not dependent.any():
                break
        # The rows of R below the first j hold what the first j regressors leave unexplained.
        left = [r[k + d * lags :, -d:] for lags in range(top + 1)]
        return np.linalg.slogdet(np.array([part.T @ part for part in left]) / rows)[1]

    def scores(self, log_dets: np.ndarray, criterion: str) -> np.ndarray:
        """An information criterion for each of the orders compared. Least is best."""
        d, n = self.x.shape[1], np.count_nonzero(self.history >= len(log_dets) - 1)
        coefficients = d * (self.fixed.shape[1] + d * np.arange(len(log_dets)))
        return log_dets + PENALTIES[criterion](n) * coefficients / n


def least_squares(design: np.ndarray, d: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Regress the last d columns on the others, in one design or a stack of them.

    Gives the weights, the residuals, and which columns depend exactly on those to
    their left. Where any does, the weights mean nothing.
    """
    r, dependent = triangle(design)
    r[dependent.any(axis=-1)] = np.eye(design.shape[-1])
    weights = np.linalg.solve(r[..., :-d, :-d], r[..., :-d, -d:])
    return weights, design[..., -d:] - design[..., :-d] @ weights, dependent


def guarded_fit(design: np.ndarray, y: np.ndarray) -> RobustFit:
    """Robust errors, but classical ones, if larger, for a coefficient that under 10 rows carry.

    A fit passes through the week after a lone promotion, so that week's residual says
    nothing of its variance.
    """
    fit = robust_least_squares(design, y)
    pull = np.linalg.solve(design.T @ design, design.T) ** 2
    few = pull.sum(axis=1) ** 2 < 10 * (pull**2).sum(axis=1)
    classical = (
        pull.sum(axis=1) * np.sum((y - design @ fit.coefficients) ** 2) / fit.freedom
    )
    shortfall = few * np.maximum(classical - fit.se**2, 0)
    return fit._replace(covariance=fit.covariance + np.diag(shortfall))


def triangle(design: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The R of a QR decomposition, and which columns add nothing to those on their left."""
    r = np.asarray(np.linalg.qr(design, mode="r"))
    squares = r * r
    return r, squares.diagonal(axis1=-2, axis2=-1) <= SINGULAR * squares.sum(axis=-2)


def lag_matrices(weights: np.ndarray, lags: int) -> np.ndarray:
    """The lag matrices within one set of weights, or a stack of them."""
    *stack, k, d = weights.shape
    return weights[..., k - d * lags :, :].reshape(*stack, lags, d, d).swapaxes(-1, -2)


def spectral_radius(matrices: np.ndarray) -> np.ndarray:
    """The largest eigenvalue in size of the companion matrix, or of each in a stack."""
    *stack, lags, d, _ = matrices.shape
    companion = np.eye(max(lags, 1) * d, k=-d) + np.zeros((*stack, 1, 1))
    for i in range(lags):
        companion[..., :d, i * d : (i + 1) * d] = matrices[..., i, :, :]
    return np.abs(np.linalg.eigvals(companion)).max(axis=-1)
