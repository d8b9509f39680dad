r"""The normal likelihood of a model, with its first and second derivatives.

The loss is minus the log-likelihood of an average row, less a constant:

.. math:: \tfrac12\left[\log|\Sigma| + \operatorname{tr}(\Sigma^{-1}S)
          + (\bar x - \mu)'\Sigma^{-1}(\bar x - \mu)\right].

With missing values, :math:`\bar x` and :math:`S` are their expectations given what
was seen. The same formulae then give the exact gradient, and the information
needs only the missing part taken away (see ``missing.py``).
"""

from functools import cached_property

import numpy as np

from retailcausal.sem.missing import Filled, coordinates
from retailcausal.sem.ram import PATH, Implied, Ram, diagonal, each, outer
from retailcausal.sem.sample import Incomplete, Moments


class NormalLoss(Implied):
    """The loss and its derivatives at given values. NaN if they imply no distribution."""

    def __init__(self, ram: Ram, values: np.ndarray, sample: Moments | Incomplete) -> None:
        super().__init__(ram, values)
        root = each(np.linalg.cholesky, self.sigma)
        self.W = each(np.linalg.inv, self.sigma)
        self.filled, entropy = None, 0.0
        if isinstance(sample, Incomplete):
            self.filled = Filled(sample, np.squeeze(self.mu), self.W.reshape(ram.p, ram.p))
            sample, entropy = self.filled.moments, self.filled.entropy
        gap = (sample.mean - self.mu) * ram.has_means
        self.spread = sample.cov + outer(gap, gap)
        self.pull = np.matvec(self.W, gap)
        misfit = np.sum(self.W * self.spread, axis=(-2, -1))
        self.loss = np.log(diagonal(root)).sum(axis=-1) + misfit / 2 - entropy

    @cached_property
    def M(self) -> np.ndarray:
        """Twice the derivative of the log-likelihood by the covariance matrix."""
        return self.W @ self.spread @ self.W - self.W

    @cached_property
    def score(self) -> np.ndarray:
        """The gradient of the log-likelihood."""
        a, b, c = self.observed_directions
        return self.ram.pool(
            np.sum(a * (self.M @ b), axis=-2) + c * np.vecmat(self.pull, a)
        )

    @cached_property
    def _products(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return _products(self.W, *self.observed_directions[:2])

    @cached_property
    def complete_information(self) -> np.ndarray:
        """The expected information in a complete row, whose precision matrix is ``W``."""
        (aWa, aWb, bWb), c = self._products, self.observed_directions[2]
        return self.ram.pool(aWa * (bWb + outer(c, c)) + aWb * aWb.mT, (-2, -1))

    @cached_property
    def expected_information(self) -> np.ndarray:
        """The information in a row, averaged over the data that the model would make."""
        return self.complete_information - self._missing_information(expected=True)

    @cached_property
    def observed_information(self) -> np.ndarray:
        """The Hessian of the loss: the expected information, plus terms in the misfit."""
        ram = self.ram
        a, b, c = self.observed_directions
        (aWa, aWb, bWb), (aMa, aMb, bMb) = self._products, _products(self.M, a, b)
        path, cause = ram.kind[ram.free] == PATH, ram.column[ram.free]
        half = (aWa * bMb + bWb * aMa) / 2 + aWb * aMb.mT
        if ram.has_means:
            a_pull, b_pull = np.vecmat(self.pull, a), np.vecmat(self.pull, b)
            half += aWa * outer(c, b_pull) + aWb * outer(c, a_pull)
            aMb = aMb + outer(a_pull, c)
        # The moments have second derivatives only where a path is involved.
        a_at_cause, b_at_cause = (x[..., cause[path], :] for x in self.directions[:2])
        half[..., path, :] -= aMb[..., path, :] * a_at_cause
        half[..., path, :] -= aMa[..., path, :] * b_at_cause * (1 - path / 2)
        complete = self.complete_information + ram.pool(half + half.mT, (-2, -1))
        return complete - self._missing_information(expected=False)

    def natural_directions(self, precision: np.ndarray) -> np.ndarray:
        """How each parameter moves the natural coordinates of ``missing.py``."""
        a, b, c = (x.reshape(-1, len(self.ram.free)) for x in self.observed_directions)
        a, b = np.vstack([precision @ a, 0 * c]), np.vstack([precision @ b, c])
        i, j = coordinates(self.ram.p)
        return self.ram.pool(a[i] * b[j] + b[i] * a[j])

    def _missing_information(self, expected: bool) -> np.ndarray | float:
        if self.filled is None:
            return 0.0
        directions = self.natural_directions(self.filled.precision)
        return directions.T @ self.filled.lost_information(expected) @ directions


def _products(
    weight: np.ndarray, a: np.ndarray, b: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    weighted_b = weight @ b
    return a.mT @ (weight @ a), a.mT @ weighted_b, b.mT @ weighted_b
