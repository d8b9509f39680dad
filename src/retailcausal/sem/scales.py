"""Reliability: how much of the variance of a sum of items is not noise?"""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from retailcausal.checks import InputError, as_list
from retailcausal.sem.correlations import Correlations, correlations
from retailcausal.sem.extraction import extract, unexplained


def reliability(
    data: Any = None,
    scales: Mapping[Hashable, Sequence[Hashable]] | None = None,
    *,
    sample_cov: Any = None,
    sample_nobs: int | None = None,
) -> pd.DataFrame:
    """The reliability of each scale, a named list of items (by default, all of them).

    For k items with covariance matrix S, ``alpha`` is k / (k - 1) (1 - tr S / sum S).
    The rest concern standardised items: ``alpha_std``; Guttman's ``lambda6``; and
    McDonald's ``omega``, 1 - (sum of uniquenesses) / (sum R) under one factor, which
    needs three items and is empty if one has no unique variance. Each scale uses its
    own complete rows. No item is recoded: ``reversed`` names those that run against
    the rest, and which should be turned round before they are summed.

    >>> from retailcausal.data import load_satisfaction
    >>> table = reliability(load_satisfaction(), {"price": ["q2", "q3", "q4"]})
    >>> bool(table.loc["price", "omega"] >= table.loc["price", "alpha_std"] > 0.8)
    True
    """
    if scales is not None and not (isinstance(scales, Mapping) and scales):
        raise InputError("scales must map names to items, as in {'price': ['q2', 'q3']}.")
    wanted = {n: as_list(items) for n, items in scales.items()} if scales else {"all": None}
    samples = (correlations(data, sample_cov, sample_nobs, x) for x in wanted.values())
    return pd.DataFrame(map(_coefficients, samples), pd.Index(list(wanted), name="scale"))


def _coefficients(sample: Correlations) -> dict[str, Any]:
    matrix = sample.matrix
    first_axis = np.linalg.eigh(matrix)[1][:, -1]
    return {
        "items": len(matrix),
        "rows": sample.nobs,
        "alpha": _alpha(sample.covariance),
        "alpha_std": _alpha(matrix),
        "lambda6": 1 - unexplained(matrix).sum() / matrix.sum(),
        "omega": _omega(matrix) if len(matrix) > 2 else np.nan,
        "reversed": ", ".join(map(str, sample.items[first_axis * first_axis.sum() < 0])),
    }


def _alpha(covariance: np.ndarray) -> float:
    items = len(covariance)
    return items / (items - 1) * (1 - np.trace(covariance) / covariance.sum())


def _omega(correlation: np.ndarray) -> float:
    one_factor = extract(correlation, 1, "pa")
    uniquenesses = 1 - one_factor.loadings[:, 0] ** 2
    admissible = one_factor.converged and (uniquenesses > 0).all()
    return 1 - uniquenesses.sum() / correlation.sum() if admissible else np.nan
