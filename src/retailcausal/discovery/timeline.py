"""Rows in time order, and the gaps that no lag may reach across."""

import re
from collections.abc import Collection, Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from retailcausal.checks import (
    InputError,
    as_frame,
    listed,
    numeric_values,
    require_columns,
)
from retailcausal.periods import as_times, period_numbers

# Marks a table of residuals, whose index holds the times of the rows that were used.
TIME_INDEX = "time_index"
# Names for an index of periods, and how high its numbers can go if they restart each year.
PERIODS = {"week": 53, "day": 366, "month": 12, "quarter": 4, "period": 53, "time": 53}
PERIODS |= {"year": 9999}
_TIME_COLUMN = re.compile(rf"(date|{'|'.join(PERIODS)})[ _.]?(id|no|num|number)?", re.I)


class Timeline(NamedTuple):
    """A table in time order. ``follows[t]``: row t is the period after row t - 1."""

    columns: tuple[Hashable, ...]
    values: np.ndarray
    times: pd.Index
    follows: np.ndarray

    def runs(self, usable: np.ndarray) -> np.ndarray:
        """For each usable row, how many usable periods lead up to it without a gap."""
        linked = self.follows & np.concatenate([[False], usable[:-1]])
        count = np.arange(np.count_nonzero(usable))
        return count - np.maximum.accumulate(np.where(linked[usable], 0, count))


def timeline(
    data: Any,
    time: Hashable | None,
    min_columns: int = 2,
    max_columns: int | None = None,
    exog: Collection[Hashable] = (),
) -> Timeline:
    """Sort a table by time and find its gaps.

    ``time`` names a column or a level of the index. Without it, an index of dates or
    periods is used, or one of running numbers with a name such as "week". Without that,
    rows are consecutive, and only a missing value is a gap. A column of times is never
    taken for a variable, though a number of weeks may be among the ``exog``.

    >>> weeks = pd.DataFrame({"week": [5, 1, 2, 4], "Q": [9, 6, 7, 8]})
    >>> timeline(weeks, "week", min_columns=1).follows.tolist()
    [False, True, False, True]
    """
    frame = as_frame(data)
    if not isinstance(time, Hashable):
        raise InputError(
            f"time must be the name of one column, not a {type(time).__name__}."
        )
    levels = [frame.index.get_level_values(i) for i in range(frame.index.nlevels)]
    if time is None:
        _refuse_unnamed_times(frame, exog)
        clocks = filter(_holds_times, levels)
        times = max(clocks, key=lambda level: level.is_unique, default=frame.index)
    elif time in frame.index.names and time not in frame.columns:
        times = levels[frame.index.names.index(time)]
    else:
        require_columns([time], frame.columns)
        times, frame = pd.Index(frame[time]), frame.drop(columns=time)
    values = numeric_values(frame, min_columns=min_columns, max_columns=max_columns)
    columns = tuple(frame.columns.tolist())

    if time is None and not _holds_times(times) and not frame.attrs.get(TIME_INDEX):
        if times.dtype.kind not in "iu" or (np.diff(times.to_numpy()) != 1).any():
            times = pd.RangeIndex(len(values))
        return Timeline(columns, values, times, np.arange(len(values)) > 0)

    times, values = _in_order(as_times(times), values)
    steps = np.diff(period_numbers(times)).round(6)
    return Timeline(columns, values, times, np.append(False, steps == 1))


def _refuse_unnamed_times(frame: pd.DataFrame, exog: Collection[Hashable]) -> None:
    for name, dtype in frame.dtypes.items():
        if dtype.kind == "M" or (_TIME_COLUMN.fullmatch(str(name)) and name not in exog):
            raise InputError(
                f"{listed([name])} looks like the time. If it is, pass time={name!r}; "
                "otherwise leave it out, or give it another name."
            )


def _holds_times(index: pd.Index) -> bool:
    if index.dtype.kind in "iuf":
        period = re.split("[ _.]", str(index.name).lower())[0]
        return period in PERIODS and _runs_on(index.dropna(), PERIODS[period])
    if index.inferred_type == "string":
        return bool(index.dropna().str.match(r"\d{1,4}[-/.]\d\d?[-/.]\d\d?").all())
    return index.inferred_type in ("datetime64", "datetime", "date", "period")


def _runs_on(numbers: pd.Index, in_a_year: int) -> bool:
    """Whether these cannot be numbers that restart each year, which must not be sorted."""
    falls = np.count_nonzero(numbers[1:] < numbers[:-1])
    return bool((numbers > in_a_year).any()) or (numbers.is_unique and falls != 1)


def _in_order(times: pd.Index, values: np.ndarray) -> tuple[pd.Index, np.ndarray]:
    if times.hasnans:
        undated = np.asarray(times.isna())
        if undated.all() or not np.isnan(values[undated]).all():
            raise InputError("Some rows have no time. Fill it in, or leave them out.")
        times, values = times[~undated], values[~undated]
    if not times.is_monotonic_increasing:
        order = times.argsort()
        times, values = times[order], values[order]
    if not times.is_unique:
        raise InputError(
            f"Times are repeated: {listed(times[times.duplicated()].unique(), 3)}. Pass one "
            "series at a time, such as one product in one store."
        )
    return times, values
