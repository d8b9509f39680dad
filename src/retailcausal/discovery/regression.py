"""Least squares with errors that hold when the shocks' variance differs among rows."""

from typing import Any, NamedTuple

import numpy as np
import scipy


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
        b, covariance = self.coefficients[columns], self.covariance[columns][:, columns]
        statistic = float(b @ np.linalg.solve(covariance, b)) / len(b)
        return statistic, float(scipy.special.fdtrc(len(b), self.freedom, statistic))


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
