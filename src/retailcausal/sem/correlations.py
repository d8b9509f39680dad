"""What factor analysis starts from: the items' correlations, from rows or from a matrix."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from retailcausal.checks import (
    SINGULAR,
    InputError,
    as_frame,
    complete_rows,
    numeric_values,
    require_columns,
    require_count,
)

MOST_ITEMS = 500


@dataclass(frozen=True)
class Correlations:
    """A checked correlation matrix, with the items' names and standard deviations."""

    matrix: np.ndarray
    items: pd.Index
    spread: np.ndarray
    nobs: int
    rows_dropped: int = 0

    @property
    def covariance(self) -> np.ndarray:
        """The covariance matrix, with divisor n - 1."""
        return self.matrix * np.outer(self.spread, self.spread)


def correlations(
    data: Any, sample_cov: Any, sample_nobs: int | None, items: list[Any] | None = None
) -> Correlations:
    """Correlate the complete rows of ``data``, or rescale a covariance matrix."""
    if (data is None) == (sample_cov is None):
        raise InputError("Pass either data, or sample_cov with sample_nobs.")
    whole = as_frame(sample_cov if data is None else data)
    items = list(whole.columns) if items is None else items
    require_columns(items, whole.columns)
    if data is None:
        return _from_matrix(whole, sample_nobs, items)
    frame = whole[items]
    values = numeric_values(frame, max_columns=MOST_ITEMS)
    complete = complete_rows(values, list(frame.columns))
    matrix, spread = rescale(np.cov(complete, rowvar=False))
    rows = len(complete)
    return Correlations(matrix, frame.columns, spread, rows, len(values) - rows)


def _from_matrix(frame: pd.DataFrame, rows: Any, items: list[Any]) -> Correlations:
    require_count("sample_nobs", rows, least=len(items) + 2)
    if len(frame) == frame.shape[1]:
        if set(frame.index) != set(frame.columns):
            frame = frame.set_axis(frame.columns)
        frame = frame.loc[items, items]
        matrix, spread = rescale(numeric_values(frame, max_columns=MOST_ITEMS))
        if np.allclose(matrix, matrix.T) and np.linalg.eigvalsh(matrix)[0] > SINGULAR:
            return Correlations(matrix, frame.columns, spread, rows)
    raise InputError(
        "sample_cov must be square, symmetric and positive definite, like data.cov(). "
        "Look for a mistyped entry, or a column that is constant or a sum of others."
    )


def rescale(covariance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Correlations and standard deviations, with NaN where a variance is not positive."""
    spread = np.sqrt(np.where(np.diag(covariance) > 0, np.diag(covariance), np.nan))
    return covariance / np.outer(spread, spread), spread
