r"""A model as matrices, and the moments that it implies.

With the observed and latent variables in one vector,
:math:`v = \alpha + Av + e` and :math:`\operatorname{cov}(e) = S`. So :math:`v` has
mean :math:`T\alpha` and covariance :math:`C = TST'`, where :math:`T = (I - A)^{-1}`.
This is the reticular action model (RAM). Rows of :math:`A` are effects.

Arrays of parameter values may have leading axes, which hold bootstrap draws.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from retailcausal.sem.syntax import Term

PATH, COVARIANCE, INTERCEPT = range(3)
_KINDS = {"~": PATH, "~~": COVARIANCE, "~1": INTERCEPT}


@dataclass(frozen=True, eq=False)
class Ram:
    """Where each term sits in the matrices, and which free parameter it is.

    ``names`` holds the ``p`` observed variables, then the factors. For each term,
    ``slot`` is its place in the parameter vector, or -1 if it keeps its ``fixed`` value.
    """

    names: tuple[str, ...]
    p: int
    terms: tuple[Term, ...]
    kind: np.ndarray
    row: np.ndarray
    column: np.ndarray
    fixed: np.ndarray
    slot: np.ndarray

    @classmethod
    def of(
        cls, terms: Sequence[Term], observed: Sequence[str], latent: Sequence[str]
    ) -> Ram:
        """Lay out a parameter table."""
        names = (*observed, *latent)
        place = {name: i for i, name in enumerate(names)}
        slots: dict[str | int, int] = {}
        cells = []
        for i, term in enumerate(terms):
            op, row, column = term.cell
            free = term.fixed is None
            slot = slots.setdefault(term.label or i, len(slots)) if free else -1
            cells.append((_KINDS[op], place[row], place[column or row], slot))
        kind, rows, columns, slot_of = np.array(cells).T
        fixed = np.array([term.fixed or 0.0 for term in terms])
        return cls(names, len(observed), tuple(terms), kind, rows, columns, fixed, slot_of)

    @cached_property
    def free(self) -> np.ndarray:
        """The free terms, in the order of their slots."""
        free = np.flatnonzero(self.slot >= 0)
        return free[np.argsort(self.slot[free], kind="stable")]

    @cached_property
    def first(self) -> np.ndarray:
        """For each parameter, where its terms begin in :attr:`free`."""
        return np.flatnonzero(np.diff(self.slot[self.free], prepend=-1))

    @cached_property
    def size(self) -> int:
        """The number of free parameters."""
        return len(self.first)

    @cached_property
    def has_means(self) -> bool:
        """Whether the model speaks of means as well as covariances."""
        return bool(np.any(self.kind == INTERCEPT))

    @cached_property
    def variances(self) -> np.ndarray:
        """Which terms are variances."""
        return (self.kind == COVARIANCE) & (self.row == self.column)

    @cached_property
    def alone(self) -> np.ndarray:
        """Which terms are free, and equal to no other."""
        return (self.slot >= 0) & (np.bincount(self.slot + 1)[self.slot + 1] == 1)

    def values(self, theta: np.ndarray) -> np.ndarray:
        """Every term's value, given the free parameters."""
        values = np.tile(self.fixed, (*theta.shape[:-1], 1))
        values[..., self.free] = theta[..., self.slot[self.free]]
        return values

    def theta(self, values: np.ndarray) -> np.ndarray:
        """The free parameters, given every term's value. Equal terms are averaged."""
        return self.pool(values[..., self.free]) / self.pool(np.ones(len(self.free)))

    def pool(self, derivative: np.ndarray, axes: Sequence[int] = (-1,)) -> np.ndarray:
        """Turn derivatives by free terms into derivatives by parameters."""
        if self.size < len(self.free):
            for axis in axes:
                derivative = np.add.reduceat(derivative, self.first, axis=axis)
        return derivative

    def rescale(self, values: np.ndarray, factor: np.ndarray) -> np.ndarray:
        """The terms' values after each variable is multiplied by its ``factor``."""
        power = np.array([-1, 1, 0])[self.kind]
        return values * factor[..., self.row] * factor[..., self.column] ** power

    def involved(self, weights: np.ndarray) -> list[str]:
        """The free terms whose parameters carry weight in a direction."""
        large = np.abs(weights) > 0.05 * np.abs(weights).max()
        return [str(self.terms[i]) for i in self.free if large[self.slot[i]]]


class Implied:
    r"""The moments that given values imply, and their derivatives.

    Each free term moves the moments in the same simple way:
    :math:`dC = ab' + ba'` and :math:`d\mu = ca`, for two vectors and a number.
    """

    def __init__(self, ram: Ram, values: np.ndarray) -> None:
        self.ram, self.values = ram, values
        m, p = len(ram.names), ram.p
        matrices = np.zeros((*values.shape[:-1], 3, m, m))
        matrices[..., ram.kind, ram.row, ram.column] = values
        self.A, half, intercepts = (matrices[..., kind, :, :] for kind in range(3))
        self.S = (half + half.mT) * (1 - np.eye(m) / 2)
        self.T = each(np.linalg.inv, np.eye(m) - self.A)
        self.C = self.T @ self.S @ self.T.mT
        self.means = np.matvec(self.T, diagonal(intercepts))
        self.mu, self.sigma = self.means[..., :p], self.C[..., :p, :p]

    @cached_property
    def directions(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """``a``, ``b`` and ``c``, with a column for each free term."""
        ram = self.ram
        kind, row, column = ram.kind[ram.free], ram.row[ram.free], ram.column[ram.free]
        path, m = kind == PATH, len(ram.names)
        weight = (kind != INTERCEPT) - ram.variances[ram.free] / 2
        b = np.concatenate([self.T, self.C], axis=-1)[..., column + m * path] * weight
        c = np.where(path, self.means[..., column], kind == INTERCEPT)
        return self.T[..., row], b, c

    @cached_property
    def observed_directions(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """:attr:`directions`, for the observed variables alone."""
        a, b, c = self.directions
        return a[..., : self.ram.p, :], b[..., : self.ram.p, :], c


def diagonal(matrices: np.ndarray) -> np.ndarray:
    """The diagonal of each matrix in a stack."""
    return matrices.diagonal(axis1=-2, axis2=-1)


def outer(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The outer product of each pair of vectors in two stacks."""
    return left[..., :, None] * right[..., None, :]


def each(function: Callable[[np.ndarray], np.ndarray], matrices: np.ndarray) -> np.ndarray:
    """Invert or factorise a stack, with NaN for a matrix that does not allow it."""
    try:
        return function(matrices)
    except np.linalg.LinAlgError:
        if matrices.ndim == 2:
            return np.full_like(matrices, np.nan)
        return np.array([each(function, matrix) for matrix in matrices])
