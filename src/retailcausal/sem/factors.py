"""Exploratory factor analysis: which items move together, and through how many factors?"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from retailcausal.checks import (
    InputError,
    listed,
    require_choice,
    require_count,
    require_fraction,
)
from retailcausal.display import Displayed
from retailcausal.sem import adequacy
from retailcausal.sem.correlations import Correlations, correlations
from retailcausal.sem.extraction import extract
from retailcausal.sem.rotation import ROTATIONS, rotate, variance_by_factor

EXTRACTIONS = {"pa": "principal axes", "ml": "maximum likelihood"}
MOST_FACTORS = 50


@dataclass(frozen=True, repr=False, eq=False)
class FactorAnalysis(Displayed):
    """Factors of standardised items, named F1, F2, ... from the largest down.

    ``loadings`` are each item's regression weights on the factors. ``communalities``
    are the shares of item variance that the factors explain. ``eigenvalues`` are those
    of the correlation matrix. ``variance`` gives each factor's part of the total.
    ``kmo`` and ``bartlett`` say whether there was anything to factor, and ``fit`` tests
    whether these factors are enough. ``problems`` is empty for a proper solution.
    """

    loadings: pd.DataFrame
    factor_correlations: pd.DataFrame
    communalities: pd.Series
    eigenvalues: pd.Series
    variance: pd.DataFrame
    kmo: float
    item_kmo: pd.Series
    bartlett: Mapping[str, float]
    fit: Mapping[str, float]
    problems: tuple[str, ...]
    method: str
    rotation: str
    nobs: int
    rows_dropped: int

    @property
    def factors(self) -> int:
        """The number of factors."""
        return self.loadings.shape[1]

    @property
    def uniquenesses(self) -> pd.Series:
        """The share of each item's variance that the factors leave."""
        return (1 - self.communalities).rename("uniqueness")

    @property
    def structure(self) -> pd.DataFrame:
        """Each item's correlation with each factor."""
        return self.loadings @ self.factor_correlations

    @property
    def assignment(self) -> pd.Series:
        """The factor on which each item loads most."""
        return self.loadings.abs().idxmax(axis=1).rename("factor")

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        dropped = f", {self.rows_dropped:,} incomplete left out" * (self.rows_dropped > 0)
        headline = (
            f"{self.factors} factor{'s' * (self.factors > 1)} by {EXTRACTIONS[self.method]}, "
            f"rotation: {self.rotation} ({self.nobs:,} rows{dropped})"
        )
        parts: dict[str, pd.DataFrame | str] = {}
        if self.problems:
            parts["Problems"] = " ".join(self.problems)
        loadings = self.loadings.assign(communality=self.communalities)
        parts["Loadings"] = loadings.round(3).rename_axis(index="item")
        parts["Variance explained"] = self.variance
        if self.rotation == "oblimin" and self.factors > 1:
            parts["Factor correlations"] = self.factor_correlations
        return headline, parts


def factor_analysis(
    data: Any = None,
    factors: int | None = None,
    *,
    method: str = "pa",
    rotation: str | None = "oblimin",
    rotation_tolerance: float = 1e-5,
    sample_cov: Any = None,
    sample_nobs: int | None = None,
    seed: int = 0,
) -> FactorAnalysis:
    r"""Explain the correlations of up to 500 items as :math:`R = L \Phi L' + \Psi`.

    :math:`L` holds the loadings, :math:`\Phi` the factors' correlations, and the diagonal
    :math:`\Psi` the uniquenesses.

    Without ``factors``, :func:`parallel_analysis` chooses their number. ``method`` is
    ``"pa"`` (principal axes, iterated to the minimum-residual solution) or ``"ml"``.
    ``rotation`` is ``"oblimin"``, which lets factors correlate, ``"varimax"``, which
    does not, or ``"none"``. The defaults give the result of ``fa`` in R's psych, and
    ``rotation_tolerance`` is R's too; a smaller one moves the fourth decimal. With too
    many factors the two can differ: a rotation that is nearly flat stops elsewhere, and
    principal axes let a uniqueness go negative, which ``problems`` then reports.

    Incomplete rows are left out and counted. To use every pair of answers, as psych
    does, pass ``sample_cov=data.corr()`` and ``sample_nobs`` in place of ``data``.

    >>> from retailcausal.data import load_satisfaction
    >>> found = factor_analysis(load_satisfaction(), factors=2)
    >>> found.assignment[["q2", "q3", "q4", "q7", "q8"]].tolist()
    ['F1', 'F1', 'F1', 'F2', 'F2']
    """
    rotation = "none" if rotation is None else rotation
    if method not in list(EXTRACTIONS):
        raise InputError(
            f"method={method!r} is not known. Use 'pa' (principal axes, psych's 'minres') or "
            "'ml'. Principal components are not factors: for them use statsmodels' PCA."
        )
    require_choice("rotation", rotation, [*ROTATIONS, "none"])
    require_fraction("rotation_tolerance", rotation_tolerance)
    require_count("seed", seed, least=0)
    sample = correlations(data, sample_cov, sample_nobs)
    factors = _number_of_factors(sample, factors, seed)
    found = extract(sample.matrix, factors, method)
    if not found.converged or not found.loadings.any(axis=0).all():
        raise InputError(
            f"These correlations have no solution with {factors} factors. Ask for fewer; "
            "parallel_analysis suggests how many there are."
        )
    loadings, phi = rotate(found.loadings, rotation, rotation_tolerance, seed)
    items, names = sample.items, [f"F{number + 1}" for number in range(factors)]
    communalities = pd.Series(np.sum(found.loadings**2, axis=1), items, name="communality")
    roots = adequacy.eigenvalues(sample.matrix)
    ranks = pd.RangeIndex(1, len(items) + 1, name="factor")
    kmo, item_kmo = adequacy.kaiser_meyer_olkin(sample.matrix)
    variance = pd.DataFrame({"variance": variance_by_factor(loadings, phi)}, names)
    shares = variance["variance"] / len(items)
    variance = variance.assign(share=shares, cumulative=shares.cumsum())
    improper = items[found.at_floor | (communalities >= 1)]
    heywood = (
        f"The factors leave no unique variance in {listed(improper)} (a Heywood case). "
        "There may be too many factors, or too few items or rows for one of them."
    )
    return FactorAnalysis(
        loadings=pd.DataFrame(loadings, items, names),
        factor_correlations=pd.DataFrame(phi, names, names),
        communalities=communalities,
        eigenvalues=pd.Series(roots, ranks, name="eigenvalue"),
        variance=variance.assign(share_of_common=shares / shares.sum()),
        kmo=kmo,
        item_kmo=pd.Series(item_kmo, items, name="kmo"),
        bartlett=adequacy.bartlett_test(sample, np.empty((len(items), 0))),
        fit=adequacy.bartlett_test(sample, found.loadings),
        problems=(heywood,) if len(improper) else (),
        method=method,
        rotation=rotation,
        nobs=sample.nobs,
        rows_dropped=sample.rows_dropped,
    )


def _number_of_factors(sample: Correlations, factors: int | None, seed: int) -> int:
    items = len(sample.items)
    most = sum(adequacy.degrees_of_freedom(items, k) >= 0 for k in range(1, items))
    if most == 0:
        raise InputError("Two items cannot identify a factor. At least 3 are needed.")
    if factors is None:
        given: dict[str, Any] = {"sample_cov": sample.matrix, "sample_nobs": sample.nobs}
        if not (factors := adequacy.parallel_analysis(**given, seed=seed).factors):
            raise InputError(
                "Parallel analysis finds no factor: the items correlate no more than chance "
                "would make them. Pass factors= to extract some all the same."
            )
    require_count("factors", factors, most=MOST_FACTORS)
    if factors > most:
        raise InputError(
            f"{factors} factors are not identified: the correlations of {items} items can "
            f"determine at most {most}. Pass a smaller factors=, or add items."
        )
    return factors
