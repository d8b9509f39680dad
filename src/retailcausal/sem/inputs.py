"""Check the data of a structural equation model, and reduce them to what it needs."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from retailcausal.checks import (
    InputError,
    as_frame,
    listed,
    numeric_values,
    require_full_rank,
    suggestion,
)
from retailcausal.sem.correlations import correlations
from retailcausal.sem.missing import saturate
from retailcausal.sem.sample import Incomplete, Moments
from retailcausal.sem.syntax import Model

MOST_FIML_VARIABLES = 120


@dataclass(frozen=True, eq=False)
class Observations:
    """Checked data, with ``origin`` taken from every value.

    ``moments`` are the unrestricted estimates, and ``best_loss`` is the loss there.
    ``rows`` is None if only a covariance matrix was given.
    """

    n: int
    origin: np.ndarray
    moments: Moments
    best_loss: float
    rows: np.ndarray | None = None
    index: pd.Index | None = None
    incomplete: Incomplete | None = None
    dropped: int = 0
    knows_means: bool = True

    @property
    def sample(self) -> Moments | Incomplete:
        """What the likelihood is computed from."""
        return self.incomplete or self.moments


def from_rows(
    model: Model, data: Any, needed: Collection[str], centre: bool
) -> Observations:
    """Keep the rows that have every ``needed`` value, and any value at all."""
    frame, names = named_columns(model, data), model.observed
    if len(frame) == frame.shape[1] and frame.index.astype(str).equals(frame.columns):
        raise InputError(
            "The data's rows are named like its columns, as in a covariance matrix. Pass "
            "that as sample_cov, with sample_nobs."
        )
    values = numeric_values(frame[list(names)], min_columns=1)
    absent = np.isnan(values)
    if absent.all(axis=0).any():
        empty = listed(np.array(names)[absent.all(axis=0)])
        raise InputError(f"There are no values in {empty}. Leave it out of the model.")
    keep = ~absent[:, [name in needed for name in names]].any(axis=1) & ~absent.all(axis=1)
    rows, index, dropped = values[keep], frame.index[keep], int(np.sum(~keep))
    if absent[keep].any():
        _require_overlap(~absent[keep], names)
    else:
        require_full_rank(rows, names)
    origin = np.nanmean(rows, axis=0) if centre else np.zeros(len(names))
    rows -= origin
    gaps = Incomplete(rows) if absent[keep].any() else None
    moments = Moments.of(rows)
    moments, loss = _saturated(gaps, names) if gaps else (moments, least_loss(moments.cov))
    return Observations(len(rows), origin, moments, loss, rows, index, gaps, dropped)


def from_matrix(model: Model, cov: Any, nobs: Any, mean: Any, centre: bool) -> Observations:
    """Take a covariance matrix with divisor n - 1, as ``DataFrame.cov`` gives."""
    frame, names = named_columns(model, cov).rename(index=str), list(model.observed)
    matrix = correlations(None, frame, nobs, names).covariance * (nobs - 1) / nobs
    means = np.zeros(len(names)) if mean is None else _means(mean, frame.columns, names)
    origin = means * centre
    moments, loss = Moments(means - origin, (matrix + matrix.T) / 2), least_loss(matrix)
    return Observations(nobs, origin, moments, loss, knows_means=mean is not None)


def least_loss(cov: np.ndarray) -> float:
    """The loss of a model that reproduces complete data's moments exactly."""
    return float(np.linalg.slogdet(cov)[1] + len(cov)) / 2


def named_columns(model: Model, data: Any) -> pd.DataFrame:
    """The data as a table whose columns are named by text, the model's among them."""
    frame = as_frame(data)
    if frame.columns.inferred_type != "string":
        frame = as_frame(frame.rename(columns=str))
    for name in model.observed:
        if name not in frame.columns:
            line = next(term.line for term in model.terms if name in (term.lhs, term.rhs))
            raise InputError(
                f"Line {line} of the model: {name!r} is neither a column of the data nor a "
                f"factor. {suggestion(name, [*frame.columns, *model.latent])}"
            )
    return frame


def _means(mean: Any, columns: pd.Index, names: list[str]) -> np.ndarray:
    means = pd.Series(mean, name="sample_mean")
    if isinstance(means.index, pd.RangeIndex) and len(means) == len(columns):
        means = means.set_axis(columns)
    chosen = means.rename(str).reindex(names).to_frame()
    values = numeric_values(chosen, min_columns=1)[:, 0]
    if np.isnan(values).any():
        raise InputError("sample_mean has a missing value. Give every variable's mean.")
    return values


def _require_overlap(seen: np.ndarray, names: tuple[str, ...]) -> None:
    if len(names) > MOST_FIML_VARIABLES:
        raise InputError(
            f"FIML takes at most {MOST_FIML_VARIABLES} observed variables, and the model has "
            f"{len(names)}. Fit it in parts, or sum items into scales."
        )
    together = seen.T.astype(float) @ seen
    if together.min() < 3:
        pair = dict.fromkeys(names[i] for i in np.argwhere(together < 3)[0])
        raise InputError(
            f"Fewer than 3 rows have values for {listed(pair)} at once, so the fit cannot "
            "be tested. Add such rows, or leave a variable out."
        )


def _saturated(sample: Incomplete, names: tuple[str, ...]) -> tuple[Moments, float]:
    for name, column in zip(names, sample.rows.T, strict=True):
        require_full_rank(column[~np.isnan(column), None], [name])
    if len(sample.rows) < len(names) + 2:
        require_full_rank(sample.rows, names)
    moments, loss = saturate(sample)
    if np.isnan(loss):
        # Rows with these very correlations let the usual check name the columns.
        sd = np.sqrt(np.diag(moments.cov))
        roots, vectors = np.linalg.eigh(moments.cov / np.outer(sd, sd))
        half = (vectors * np.sqrt(roots.clip(0))).T
        advice = "Too many values may be missing for the number of rows."
        try:
            require_full_rank(np.vstack([half, -half]), names)
        except InputError as error:
            raise InputError(f"{error} {advice}") from None
        raise InputError(
            f"The covariances cannot be estimated. {advice} Use fewer variables."
        )
    return moments, loss
