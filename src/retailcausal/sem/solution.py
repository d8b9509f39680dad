"""A fitted model as arrays: the estimates, their covariance, and their standardised form."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from retailcausal.sem.inputs import Observations
from retailcausal.sem.likelihood import NormalLoss
from retailcausal.sem.ram import COVARIANCE, INTERCEPT, PATH, Implied, Ram
from retailcausal.sem.sample import Moments, blocks
from retailcausal.sem.starts import Working


@dataclass(frozen=True, eq=False)
class Solution:
    """Estimates ``theta`` of a ``working`` model.

    ``covariates`` are the observed variables that only predict. With ``fixed_x``,
    the likelihood is that of the others given them.
    """

    working: Working
    theta: np.ndarray
    data: Observations
    covariates: np.ndarray
    fixed_x: bool
    robust: bool
    fiml: bool

    @property
    def ram(self) -> Ram:
        """The model as the user wrote it."""
        return self.working.user

    @cached_property
    def point(self) -> NormalLoss:
        """The likelihood at the estimates."""
        return NormalLoss(self.ram, self.working.user_values(self.theta), self.data.sample)

    @cached_property
    def values(self) -> np.ndarray:
        """Every term's estimate, for the data as they were given."""
        return uncentred(self.point, self.data.origin)

    @cached_property
    def factor_origin(self) -> np.ndarray:
        """How far centring the data moved each factor's mean."""
        T, p = self.point.T, self.ram.p
        return T[p:, :p] @ np.linalg.solve(T[:p, :p], self.data.origin)

    @cached_property
    def df(self) -> int:
        """The moments to be explained, less the free parameters."""
        given = len(self.covariates) * self.fixed_x
        total, known = (
            k * (k + 1) // 2 + k * self.ram.has_means for k in (self.ram.p, given)
        )
        return total - known - self.ram.size

    @cached_property
    def chisq(self) -> float:
        """Twice the log-likelihood ratio of the unrestricted model to this one."""
        return max(0.0, 2 * self.data.n * float(self.point.loss - self.data.best_loss))

    @cached_property
    def inverse_information(self) -> np.ndarray:
        """The inverse of the expected information, or of the observed for MLR and FIML."""
        if self.robust or self.fiml:
            return inverse(self.point.observed_information)
        return inverse(self.point.expected_information)

    @cached_property
    def score_covariance(self) -> np.ndarray:
        """The covariance of the rows' scores. For normal data it equals the information."""
        point, ram, n = self.point, self.ram, self.data.n
        if point.filled:
            moves = point.natural_directions(point.filled.precision)
            scores = (block @ moves for block in point.filled.scores())
        else:
            a, b, c = point.observed_directions
            a, b, e = point.W @ a, point.W @ b, self.data.rows - point.mu
            centre = np.sum(a * (point.sigma @ b), axis=0)
            scores = (
                ram.pool(e[rows] @ a * (e[rows] @ b + c) - centre)
                for rows in blocks(n, ram.size)
            )
        return sum((block.T @ block for block in scores), np.zeros(1)) / n

    @cached_property
    def vcov(self) -> np.ndarray:
        """The covariance matrix of the free parameters: a sandwich for MLR."""
        bread = self.inverse_information
        whole = bread @ self.score_covariance @ bread if self.robust else bread
        return whole / self.data.n

    @cached_property
    def jacobian(self) -> np.ndarray:
        """The derivatives of :attr:`values` by the parameters."""
        ram, point, p = self.ram, self.point, self.ram.p
        jacobian = (ram.slot[:, None] == np.arange(ram.size)).astype(float)
        if ram.has_means and self.data.origin.any():
            undo = np.linalg.inv(point.T[:p, :p])
            moved = point.T[ram.column[ram.free], :p] @ undo @ self.data.origin
            moved *= ram.kind[ram.free] == PATH
            by_paths = undo @ point.observed_directions[0] * moved
            terms = (ram.kind == INTERCEPT) & (ram.row < p) & (ram.slot >= 0)
            jacobian[terms] -= ram.pool(by_paths)[ram.row[terms]]
        return jacobian

    def standardised(self, latent_only: bool = False) -> np.ndarray:
        """Every term's estimate when the variables, or just the factors, have variance 1."""
        return standardise(self.ram, self.values, self.point, latent_only)

    @cached_property
    def standardised_jacobian(self) -> np.ndarray:
        """The derivatives of :meth:`standardised` by the parameters."""
        ram, point = self.ram, self.point
        a, b, _ = point.directions
        residual = np.zeros((len(ram.names), ram.size))
        residual[ram.row[ram.variances]] = self.jacobian[ram.variances]
        with np.errstate(all="ignore"):  # a variance may be zero
            total = ram.pool(a * b) / np.diag(point.C)[:, None]
            residual /= 2 * np.diag(point.S)[:, None]
            power = np.array([-1, 1, 0])[ram.kind, None]
            shrink = np.where(
                ((ram.kind == COVARIANCE) & ~ram.variances)[:, None],
                residual[ram.row] + residual[ram.column],
                total[ram.row] + power * total[ram.column],
            )
        factor = standardise(ram, np.ones(len(ram.terms)), point)
        return factor[:, None] * (self.jacobian - self.values[:, None] * shrink)


def standardise(
    ram: Ram, values: np.ndarray, implied: Implied, latent_only: bool = False
) -> np.ndarray:
    """Rescale terms by the implied variances. A covariance becomes a correlation.

    The result is NaN where a variance that it needs is not positive.
    """
    keep = (np.arange(len(ram.names)) < ram.p) & latent_only
    variances = np.array([np.diag(implied.C), np.abs(np.diag(implied.S))])
    factors = np.where(keep, 1, np.where(variances > 0, variances, np.nan) ** -0.5)
    total, residual = (ram.rescale(values, factor) for factor in factors)
    return np.where((ram.kind == COVARIANCE) & ~ram.variances, residual, total)


def uncentred(implied: Implied, origin: np.ndarray) -> np.ndarray:
    """The terms' values once ``origin`` is added back to the data."""
    ram, values = implied.ram, implied.values.copy()
    terms = (ram.kind == INTERCEPT) & (ram.row < ram.p)
    if terms.any() and origin.any():
        shift = np.linalg.inv(implied.T[..., : ram.p, : ram.p]) @ origin
        values[..., terms] += shift[..., ram.row[terms]]
    return values


def moments_as_values(ram: Ram, moments: Moments) -> np.ndarray:
    """For terms among observed variables, the matching mean or covariance."""
    row, column = ram.row % ram.p, ram.column % ram.p
    return np.where(ram.kind == INTERCEPT, moments.mean[row], moments.cov[row, column])


def fix_covariates(ram: Ram, covariates: np.ndarray, moments: Moments) -> Ram:
    """Fix the covariates' own means and covariances at the given ones."""
    if not covariates.size:
        return ram
    own = np.isin(ram.row, covariates)
    slot = np.unique(np.r_[-1, np.where(own, -1, ram.slot)], return_inverse=True)[1][1:] - 1
    fixed = np.where(own, moments_as_values(ram, moments), ram.fixed)
    return replace(ram, slot=slot, fixed=fixed)


def inverse(information: np.ndarray) -> np.ndarray:
    """Invert an information matrix, whatever the units of its parameters."""
    unit = np.abs(np.diag(information)) ** -0.5
    units = np.outer(unit, unit)
    return np.linalg.inv(information * units) * units


def improper(implied: Implied) -> np.ndarray:
    """Which variables have variances or covariances that no data could have."""
    spread = np.sqrt(np.abs(implied.C.diagonal(axis1=-2, axis2=-1))) + 1e-150
    roots, vectors = np.linalg.eigh(implied.S / spread[..., None] / spread[..., None, :])
    return np.any((np.abs(vectors) > 0.05) & (roots[..., None, :] < -1e-9), axis=-1)
