"""LiNGAM on plain arrays, with no input checks: an order, then a pruned :math:`B`.

Data that are constant or linearly dependent raise ``numpy.linalg.LinAlgError``, so
that a caller who loops over pieces or draws can skip and count them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from math import inf
from numbers import Real
from typing import NamedTuple

import numpy as np

from retailcausal.checks import InputError, require_choice, require_count, require_fraction
from retailcausal.discovery import ica, pruning
from retailcausal.discovery.kernels.direct import direct_order
from retailcausal.discovery.kernels.least_squares import standardise, wald_fit
from retailcausal.discovery.knowledge import Rules, reachable
from retailcausal.discovery.likelihood import Likelihood


@dataclass(frozen=True)
class LingamSettings:
    """The options of :func:`retailcausal.lingam`, which describes them.

    ``spent`` counts regressors already taken out of the data, such as a VAR's lags.
    Each costs the Wald test a degree of freedom.
    """

    method: str = "likelihood"
    prune: str = "wald"
    alpha: float = 0.05
    prune_factor: float = 1.0
    standardise: bool = True
    decide: bool = True
    seed: int = 0
    spent: int = 0
    robust: bool = True

    def __post_init__(self) -> None:
        require_choice("method", self.method, ("likelihood", "direct", "ica"))
        require_choice("prune", self.prune, ("wald", "pieces", "rerun", "none"))
        require_fraction("alpha", self.alpha)
        for switch in ("standardise", "decide", "robust"):
            require_choice(switch, getattr(self, switch), (True, False))
        require_count("seed", self.seed, least=0)
        if not isinstance(self.prune_factor, Real) or not 0 <= self.prune_factor < inf:
            raise InputError(
                f"prune_factor must be a number of at least 0, not {self.prune_factor!r}."
            )
        if self.prune_factor != 1 and not self.in_pieces:
            raise InputError(
                f"prune={self.prune!r} takes no prune_factor. Pass prune='pieces' or "
                "prune='rerun' with it."
            )
        if not self.standardise and self.method != "ica":
            raise InputError(
                "Only method='ica' has an unstandardised form. Pass that method, or "
                "leave standardise=False out."
            )

    @property
    def in_pieces(self) -> bool:
        """Whether arrows are pruned by the prune factor."""
        return self.prune in ("pieces", "rerun")


class Estimate(NamedTuple):
    """An order, causes first, and :math:`B` with its standard errors, 0 where pruned.

    ``sample`` keeps the search's work, so that weighing the arrows need not repeat it.
    """

    order: np.ndarray
    coefficients: np.ndarray
    se: np.ndarray
    sample: Sample
    skipped_pieces: int = 0


class Sample:
    """Standardised data and prior knowledge, with the variables sorted by kurtosis.

    So the same data give the same array whatever their units, signs and column order,
    and so does every search that follows. Variable ``k`` here is column ``columns[k]``
    of the data, and column ``j`` is variable ``places[j]``.
    """

    def __init__(self, x: np.ndarray, rules: Rules | None) -> None:
        z, self.scale = standardise(np.ascontiguousarray(x, dtype=float))
        self.d, self.n = z.shape
        self.columns = np.vecdot(squares := z * z, squares).argsort()
        self.places = self.columns.argsort()
        self.z = z.take(self.columns, axis=0)
        self.correlation = self.z @ self.z.T / self.n
        self.rules = (
            _no_rules(self.d)
            if rules is None
            else Rules(*(_permuted(matrix, self.columns) for matrix in rules))
        )

    @cached_property
    def likelihood(self) -> Likelihood:
        """The scorer of this sample's orders."""
        return Likelihood(self.z, self.correlation, self.rules)

    def fit(
        self, allowed: np.ndarray, alpha: float, spent: int = 0, robust: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """The ``allowed`` arrows that pass a Wald test, and their standard errors."""
        critical = pruning.critical_values(self.n - spent, self.d, alpha)
        required = self.rules.required
        return wald_fit(
            self.z, self.correlation, allowed, required, critical, spent, robust
        )

    def estimate(
        self, order: np.ndarray, alpha: float, spent: int = 0, robust: bool = False
    ) -> Estimate:
        """The fit for an order, in the data's columns and units. ``alpha=1`` keeps all."""
        fit = self.fit(_earlier(order) & ~self.rules.forbidden, alpha, spent, robust)
        b, se = (_permuted(matrix, self.places) for matrix in fit)
        units = self.scale[:, None] / self.scale
        # Adding 0.0 turns the -0.0 of a negative unit into 0.0.
        b, se = b * units + 0.0, se * abs(units)
        return Estimate(self.columns.take(order), b, se, self)


def estimate_lingam(
    x: np.ndarray, settings: LingamSettings, rules: Rules | None = None
) -> Estimate:
    """Fit LiNGAM to an array of complete rows.

    >>> e = np.random.default_rng(0).exponential(size=(5000, 2))
    >>> fit = estimate_lingam(e @ [[1.0, 0.0], [0.8, 1.0]], LingamSettings())
    >>> fit.order.tolist(), fit.coefficients.round(1).tolist()
    ([1, 0], [[0.0, 0.8], [0.0, 0.0]])
    """
    sample = Sample(x, rules)
    order = _find_order(sample, settings)
    if settings.in_pieces:
        return _prune_by_factor(x, sample, sample.columns[order], settings, rules)
    alpha = settings.alpha if settings.prune == "wald" else 1.0
    return sample.estimate(order, alpha, settings.spent, settings.robust)


def _find_order(sample: Sample, settings: LingamSettings) -> np.ndarray:
    if settings.method == "likelihood":
        return np.array(sample.likelihood.best_order)
    if settings.method == "direct":
        return _obeying(
            sample, lambda after: direct_order(sample.z, sample.correlation, after)
        )
    w = ica.unmixing(sample.z.T, settings.seed)
    b = ica.connections(w if settings.standardise else w / sample.scale[sample.columns])
    return _obeying(sample, lambda after: ica.triangular_order(b, after))


def _obeying(sample: Sample, search: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Run a search that understands only "i comes after j".

    A forbidden arrow says nothing about order until the search would draw it. Then
    the search runs again with that pair the other way round, if that is allowed.
    """
    forbidden, _, after = sample.rules
    order = search(after)
    while sample.rules is not _no_rules(sample.d):
        b, se = sample.fit(_earlier(order), alpha=0.05)
        reversible = (se > 0) & forbidden & ~forbidden.T & ~after
        if not reversible.any():
            break
        effect, cause = np.unravel_index(np.argmax(abs(b) * reversible), b.shape)
        after = after.copy()
        after[cause, effect] = True
        after = reachable(after)
        order = search(after)
    return order


def _prune_by_factor(
    x: np.ndarray,
    whole: Sample,
    order: np.ndarray,
    settings: LingamSettings,
    rules: Rules | None,
) -> Estimate:
    """The prune factor, with each piece keeping the order or finding its own."""

    def fit(piece: np.ndarray) -> np.ndarray:
        sample = Sample(piece, rules)
        rerun = settings.prune == "rerun"
        own = _find_order(sample, settings) if rerun else sample.places[order]
        return sample.estimate(own, alpha=1.0).coefficients

    estimates = pruning.piecewise(x, fit)
    if len(estimates) < 2:
        raise np.linalg.LinAlgError(
            "In nine or more of the ten pieces, a variable is constant or is a sum of others."
        )
    required = (rules or _no_rules(len(order))).required
    b, se = pruning.factor_fit(estimates, settings.prune_factor, required)
    # Pieces that found another order can leave an entry against the whole sample's.
    b, se = (np.where(_earlier(order), matrix, 0.0) for matrix in (b, se))
    return Estimate(order, b, se, whole, pruning.PIECES - len(estimates))


def _earlier(order: np.ndarray) -> np.ndarray:
    """Entry ``[i, j]`` says whether j comes before i."""
    rank = order.argsort()
    return rank[:, None] > rank


@cache
def _no_rules(d: int) -> Rules:
    return Rules(*np.zeros((3, d, d), dtype=bool))


def _permuted(matrix: np.ndarray, places: np.ndarray) -> np.ndarray:
    return matrix.take(places, axis=0).take(places, axis=1)
