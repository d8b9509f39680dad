"""The one calendar rule: number periods so that neighbours differ by exactly one.

A calendar's own rhythm is no gap: months of unequal length, a 4-4-5 retail year, two
dates a month, a week that a holiday has shifted, a weekday on which the shop is shut.
A period that the calendar has and the data lack is a gap.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from retailcausal.checks import InputError, listed

DAYS = {1: "day", 7: "week", 15: "half month", 30: "month", 31: "month"}
DAYS |= {91: "quarter", 92: "quarter", 364: "year", 365: "year"}
MONTHS = {3: "quarter", 12: "year"}


class Periods(NamedTuple):
    """Each row's period (NaN if it has no time), and the name of one step.

    ``linked`` is the share of steps within a series that reach the very next period.
    """

    numbers: np.ndarray
    step: str
    linked: float = 1.0


def number_periods(
    times: np.ndarray, unit: str = "period", series: np.ndarray | None = None
) -> Periods:
    """Put times, in any order, on their calendar.

    ``times`` count the ``unit``; for ``"day"``, they count from 1 January 1970.
    ``series`` numbers the series to which each row belongs. All share one calendar,
    whose step comes from the distances within each.

    >>> retail = np.cumsum([28, 28, 35] * 3)
    >>> found = number_periods(np.delete(retail, 4), "day")
    >>> np.diff(found.numbers).tolist(), found.step
    ([1.0, 1.0, 1.0, 2.0, 1.0, 1.0, 1.0], 'month')
    """
    times = np.asarray(times, dtype=float)
    distances = _distances(times, series)
    if not distances.size:
        return Periods(times, unit)
    if unit == "day" and distances[len(distances) // 2] >= 28 and (distances % 7).any():
        dates = np.nan_to_num(times).astype("datetime64[D]")
        months = np.where(np.isnan(times), np.nan, dates.astype("M8[M]").astype(int))
        if _distances(months, series).size == distances.size:
            return number_periods(months, "month", series)

    step, known, numbers = _step(distances), ~np.isnan(times), times.copy()
    if step != 1:
        numbers[known] = _count_steps(times[known], step)
    elif unit in ("day", "period") and distances[-1] > 1:
        numbers[known] = _count_open_days(times[known])
    if step != 1 or not np.array_equal(numbers, times, equal_nan=True):
        distances = _distances(numbers, series)
    size = max(round(step), 1)
    name = {"day": DAYS, "month": MONTHS}.get(unit, {}).get(size, f"{size} {unit}s")
    linked = np.count_nonzero(distances == 1) / max(len(distances), 1)
    return Periods(numbers, unit if size == 1 else name, linked)


def as_times(times: pd.Index) -> pd.Index:
    """Times as numbers, dates or periods. Text must be in the ISO form, 2024-01-31."""
    if isinstance(times, pd.CategoricalIndex):
        times = pd.Index(times.tolist(), name=times.name)
    times = times.infer_objects(copy=False) if times.dtype == object else times
    if times.dtype.kind in "iufM" or isinstance(times, pd.PeriodIndex):
        return times
    try:
        return pd.DatetimeIndex(pd.to_datetime(times, format="ISO8601"), name=times.name)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Times must be numbers, dates or periods, unlike {listed(times[:2])}. "
            "Convert them first, with pandas.to_datetime or pandas.to_numeric."
        ) from error


def period_numbers(times: pd.Index) -> np.ndarray:
    """:func:`number_periods` for an index of distinct times, in any order."""
    times = as_times(times)
    if isinstance(times, pd.DatetimeIndex):
        counts, unit = times.tz_localize(None).to_numpy("M8[D]").astype(int), "day"
        if len(np.unique(counts)) < len(counts):
            counts, unit = times.asi8 - times.asi8.min(), "tick"
    elif isinstance(times, pd.PeriodIndex):
        counts, unit = times.asi8, "day" if times.freqstr == "D" else times.freqstr
    else:
        weeks = str(times.name).lower().startswith("week")
        counts, unit = times.to_numpy(), "week" if weeks else "period"
    return number_periods(counts, unit).numbers


def _distances(times: np.ndarray, series: np.ndarray | None) -> np.ndarray:
    """The positive distances from each time to the next in its series, shortest first."""
    if series is None:
        distances = np.diff(np.sort(times))
    else:
        order = np.lexsort((times, series))
        distances = np.diff(times[order])[np.diff(series[order]) == 0]
    return np.sort(distances[distances > 0])


def _step(distances: np.ndarray) -> float:
    """The mean length of a period, such that most distances are about whole periods."""
    for short in distances[[len(distances) // 20, len(distances) // 2]]:
        step = distances[(distances >= short / 1.5) & (distances < 1.5 * short)].mean()
        counts = distances / step
        if np.mean(np.abs(counts - np.maximum(counts.round(), 1)) < 0.2) >= 0.8:
            return float(step)
    whole = not (distances % 1).any()
    return float(np.gcd.reduce(distances.astype(np.int64)) if whole else distances[0])


def _count_steps(times: np.ndarray, step: float) -> np.ndarray:
    """Round each distance to whole steps, so that unequal periods cannot drift."""
    distinct = np.unique(times)
    steps = np.round(np.diff(distinct) / step)
    if steps.all():
        return np.append(0, steps.cumsum())[distinct.searchsorted(times)]
    # Series that date one period differently meet on a fixed grid.
    step = round(step) if abs(step - round(step)) < step / 50 else step
    turn = np.exp(2j * np.pi * times / step).mean()
    return np.round(times / step - np.angle(turn) / (2 * np.pi))


def _count_open_days(days: np.ndarray) -> np.ndarray:
    """Count days, but not those absent on a weekday that is nearly always absent."""
    distinct = np.unique(days)
    weekdays = (distinct % 7).astype(int)
    counts = np.bincount(weekdays, minlength=7)
    usual, weeks = counts > counts.max() / 4, (distinct[-1] - distinct[0]) / 7
    # In a short, sparse record, a weekday can be absent by chance.
    if usual.all() or counts[usual].mean() < min(max(0.8 * weeks, 3), 20):
        return days
    ordinary = distinct // 7 * usual.sum() + usual.cumsum()[weekdays]
    return (ordinary + np.cumsum(~usual[weekdays]))[distinct.searchsorted(days)]
