"""Do a model's factors capture their own items, and can they be told apart?"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from retailcausal.display import Displayed
from retailcausal.sem.correlations import rescale
from retailcausal.sem.solution import Solution
from retailcausal.sem.syntax import Model

TOO_ALIKE = 0.85


@dataclass(frozen=True, repr=False, eq=False)
class Validity(Displayed):
    r"""The validity of each factor that has two or more items, as R's semTools computes it.

    With loadings :math:`\lambda` on a factor of variance 1, and the items' covariances
    :math:`S`, ``factors`` has the ``composite_reliability``,
    :math:`(\sum\lambda)^2 / \sum S`, with reversed items turned, and the average variance
    extracted, ``ave``, :math:`\sum\lambda^2 / \operatorname{tr} S`.

    ``pairs`` has the ``correlation`` that the model implies for each two factors, and their
    ``htmt``: the mean size of the correlations across their items, over the geometric mean
    of the two means within them. ``htmt2``, semTools' default, uses geometric means
    throughout. A pair is ``distinct`` unless its correlation or HTMT exceeds 0.85.
    ``fornell_larcker`` says whether both AVEs exceed the squared correlation.
    """

    factors: pd.DataFrame
    pairs: pd.DataFrame

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        apart = f"{self.pairs['distinct'].sum()} of {len(self.pairs)}"
        headline = f"Validity: {apart} pairs of factors can be told apart"
        return headline, {"Factors": self.factors, "Pairs": self.pairs}


def validity(model: Model, solution: Solution) -> Validity:
    """The validity measures of a fitted model."""
    place, cov = solution.ram.names.index, solution.data.moments.cov
    (implied, sd), size = rescale(solution.point.C), np.abs(rescale(cov)[0])
    items, rows = {}, []
    for factor in model.latent:
        own = [place(x) for x in model.indicators[factor] if x in model.observed]
        if len(own) > 1:
            items[factor] = own
            loadings = solution.point.A[own, place(factor)] * sd[place(factor)]
            S, signs = cov[np.ix_(own, own)], np.sign(loadings)
            reliability = np.abs(loadings).sum() ** 2 / (signs @ S @ signs)
            rows.append((len(own), reliability, loadings @ loadings / np.trace(S)))

    def htmt(a: list[int], b: list[int], mean: Callable[..., float]) -> float:
        if {*a} <= {*b} or {*b} <= {*a}:  # As in a bifactor model: the items cannot differ.
            return np.nan
        first, second = (size[np.ix_(x, x)][np.triu_indices(len(x), 1)] for x in (a, b))
        across = size[np.ix_(a, b)][np.not_equal.outer(a, b)]
        return mean(across) / np.sqrt(mean(first) * mean(second))

    pairs = pd.DataFrame(combinations(items, 2), columns=["first", "second"])
    pairs["correlation"] = [implied[place(a), place(b)] for a, b in combinations(items, 2)]
    for name, mean in (("htmt", np.mean), ("htmt2", _geometric_mean)):
        pairs[name] = [htmt(a, b, mean) for a, b in combinations(items.values(), 2)]
    pairs["distinct"] = pairs[["correlation", "htmt"]].abs().max(axis=1) <= TOO_ALIKE
    columns = ["items", "composite_reliability", "ave"]
    factors = pd.DataFrame(rows, pd.Index(list(items), name="factor"), columns)
    least_ave = list(map(min, combinations(factors["ave"], 2)))
    pairs["fornell_larcker"] = pairs["correlation"] ** 2 < least_ave
    return Validity(factors, pairs)


def _geometric_mean(sizes: np.ndarray) -> float:
    return np.exp(np.log(sizes.clip(1e-300)).mean())
