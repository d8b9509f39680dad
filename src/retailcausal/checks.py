"""Input checks, applied once at each public entry."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from retailcausal.errors import InputError as InputError

# A correlation matrix with an eigenvalue below this is singular up to the
# rounding of single-precision data.
SINGULAR = 1e-11
MOST_DUMMIES = 200


def listed(names: Iterable[Hashable], most: int = 8) -> str:
    """Quote names for a message: ``'a', 'b' and 'c'``."""
    quoted = [repr(str(name)) for name in names]
    if len(quoted) > most:
        quoted[most:] = [f"{len(quoted) - most} more"]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))


def as_list(values: Any) -> list[Any]:
    """One value, several or none, as a list. A string is one value."""
    if values is None:
        return []
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return list(values) if several else [values]


def as_names(group: Any, variables: Collection[Hashable]) -> list[Hashable]:
    """One variable, or several, as a list. Unknown names are refused."""
    names = as_list(group)
    for name in names:
        if not isinstance(name, Hashable) or name not in variables:
            raise InputError(
                f"There is no variable {listed([name])}. {suggestion(name, variables)}"
            )
    return names


def suggestion(name: Hashable, known: Iterable[Hashable]) -> str:
    """A sentence that offers the nearest known name, or else lists the known names."""
    spelling = {str(candidate).lower(): candidate for candidate in known}
    nearest = get_close_matches(str(name).lower(), spelling, n=1)
    if nearest:
        return f"Did you mean {listed([spelling[nearest[0]]])}?"
    return f"Choose from {listed(spelling.values())}."


def require_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    """Refuse an option that is not one of its choices."""
    if not isinstance(value, Hashable) or value not in choices:
        raise InputError(
            f"{name}={value!r} is not known. {suggestion(str(value), choices)}"
        )


def require_count(name: str, value: Any, least: int = 1, most: int | None = None) -> None:
    """Refuse an option that is not a whole number in range."""
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not whole or value < least or (most is not None and value > most):
        span = f"of at least {least}" if most is None else f"from {least} to {most:,}"
        raise InputError(f"{name} must be a whole number {span}, not {value!r}.")


def require_within(name: str, value: Any, least: float, most: float) -> None:
    """Refuse an option that is not a number in range."""
    if not isinstance(value, Real) or not least <= float(value) <= most:
        raise InputError(f"{name} must be a number from {least} to {most}, not {value!r}.")


def require_fraction(name: str, value: Any) -> None:
    """Refuse a level or probability that is not strictly between 0 and 1."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"{name} must lie strictly between 0 and 1, not {value!r}.")


def require_columns(wanted: Iterable[Hashable], present: Collection[Hashable]) -> None:
    """Refuse the first wanted column that is absent."""
    for name in wanted:
        if name not in present:
            raise InputError(
                f"The data have no column {listed([name])}. {suggestion(name, present)}"
            )


def as_frame(data: Any) -> pd.DataFrame:
    """The data as a table with distinct names. An array's columns become x0, x1, ..."""
    if not isinstance(data, pd.DataFrame):
        try:
            frame = pd.DataFrame(data)
        except (TypeError, ValueError) as error:
            raise InputError(
                "The data must be a DataFrame or a two-dimensional array with one column "
                f"a variable, not this {type(data).__name__}."
            ) from error
        unnamed = isinstance(frame.columns, pd.RangeIndex)
        data = frame.add_prefix("x") if unnamed else frame
    if not data.columns.is_unique:
        repeated = data.columns[data.columns.duplicated()].unique()
        raise InputError(f"Column names are repeated: {listed(repeated)}. Rename them.")
    return data


def numeric_values(
    frame: pd.DataFrame, *, min_columns: int = 2, max_columns: int | None = None
) -> np.ndarray:
    """A new float array of the table's values, with NaN where one is missing."""
    rows, columns = frame.shape
    if rows == 0:
        raise InputError(
            "The data have no rows. Check the file or the filter that made them."
        )
    if columns < min_columns:
        raise InputError(
            f"At least {min_columns} columns are needed, one a variable; got {columns}."
        )
    if max_columns is not None and columns > max_columns:
        raise InputError(
            f"The data have {columns:,} columns and the limit is {max_columns:,}. "
            "Select the variables to analyse."
        )
    others = [i for i, dtype in enumerate(frame.dtypes.values) if dtype.kind not in "biuf"]
    text = [frame.columns[i] for i in others if not _holds_numbers(frame.iloc[:, i])]
    if text:
        raise InputError(
            f"Numbers are needed, but {listed(text)} holds text, dates or categories. "
            "Convert such columns or leave them out."
        )
    values = frame.to_numpy(dtype=float, na_value=np.nan, copy=True)
    infinite = np.isinf(values).any(axis=0)
    if infinite.any():
        raise InputError(
            f"There are infinite values in {listed(frame.columns[infinite])}, as the "
            "logarithm of zero would give. Mend them or mark them as missing."
        )
    return values


def with_dummies(frame: pd.DataFrame, names: Any) -> tuple[pd.DataFrame, list[Hashable]]:
    """The table and these names, after any text or categories among them become dummies.

    Each level but the first gets one. A missing value stays missing.

    >>> with_dummies(pd.DataFrame({"deal": ["none", "ad", "ad", "none"]}), "deal")[1]
    ['deal=none']
    """
    columns: list[Hashable] = []
    for name in dict.fromkeys(as_names(names, frame.columns)):
        if _holds_numbers(column := frame[name]) or column.dtype.kind == "M":
            columns.append(name)
            continue
        codes, levels = pd.factorize(column, sort=True)
        if not 0 < len(levels) <= min(MOST_DUMMIES, len(frame) / 2):
            raise InputError(
                f"{listed([name])} holds text with {len(levels):,} different values, so it "
                "cannot become dummies. Convert it to numbers, or group its values."
            )
        made = [f"{name}={level}" for level in levels[1:]]
        dummies = np.where(codes[:, None] < 0, np.nan, np.eye(len(levels))[codes, 1:])
        parts = [frame.drop(columns=name), pd.DataFrame(dummies, frame.index, made)]
        frame, columns = pd.concat(parts, axis=1), columns + made
    return frame, columns


def _holds_numbers(column: pd.Series) -> bool:
    kinds = ("integer", "floating", "mixed-integer-float", "decimal", "boolean")
    return pd.api.types.infer_dtype(column, skipna=True) in kinds


def complete_rows(
    values: np.ndarray,
    names: Sequence[Hashable],
    *,
    min_rows: int | None = None,
    varying: int | None = None,
) -> np.ndarray:
    """A copy of the rows that lack no value, if they pass :func:`require_full_rank`.

    With ``varying``, only that many columns from the left must pass.
    """
    missing = np.isnan(values)
    rows = values[~missing.any(axis=1)]
    if not len(rows) and not missing.all():
        empty = [names[i] for i in np.flatnonzero(missing.all(axis=0)).tolist()]
        if empty:
            raise InputError(f"There are no values in {listed(empty)}. Leave it out.")
    require_full_rank(rows[:, :varying], names, min_rows=min_rows)
    return rows


def require_full_rank(
    values: np.ndarray, names: Sequence[Hashable], *, min_rows: int | None = None
) -> None:
    """Refuse too few rows, constant columns and exact linear dependence.

    ``values`` holds complete rows only. The verdict does not depend on the
    columns' units, origins or order.
    """
    rows, columns = values.shape
    needed = max(columns + 2, min_rows or 0)
    if rows < needed:
        raise InputError(
            f"{columns} variables need at least {needed} complete rows; there are {rows}. "
            "Add rows or use fewer variables."
        )
    centred = values - values.sum(axis=0) / rows
    covariance = centred.T @ centred / rows
    spread = np.sqrt(covariance.diagonal())
    constant = np.flatnonzero(spread <= 1e-13 * np.abs(values[0])).tolist()
    if constant:
        raise InputError(
            f"A constant column cannot be analysed: {listed(names[i] for i in constant)}. "
            "Leave it out, or use rows in which it varies."
        )
    correlation = covariance / spread / spread[:, None]
    if np.linalg.eigvalsh(correlation)[0] < SINGULAR:
        eigenvalues, vectors = np.linalg.eigh(correlation)
        null_space = vectors[:, : max(1, np.sum(eigenvalues < SINGULAR))]
        involved = np.flatnonzero(np.abs(null_space).max(axis=1) > 1e-5).tolist()
        raise InputError(
            f"The columns {listed(names[i] for i in involved)} are linearly dependent: "
            "one is an exact multiple or sum of the others. Leave one of them out."
        )
