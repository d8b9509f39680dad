"""Number the periods of a time column, so that neighbours differ by exactly one."""

import re
from collections.abc import Collection, Sequence
from datetime import date

import numpy as np
import pandas as pd

from retailcausal.checks import InputError, require_choice
from retailcausal.data.reading.cells import EMPTY, Place, code, spellings
from retailcausal.periods import Periods, number_periods

ORDERS = {"dmy": "%d %m %Y", "mdy": "%m %d %Y", "ymd": "%Y %m %d"}
NAMED_MONTHS = ("%d %b %Y", "%b %d %Y", "%Y %b %d", "%b %Y", "%Y %b", "%m %Y")

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_PART = r"(?P<letter>w|wk|week|kw|cw|m|q)? ?(?P<part>\d\d?)"
_YEAR_AND_PART = (
    rf"{_YEAR}(?:[-/_ ]|(?=[a-z]|\d\d$)){_PART}",
    rf"(?=[a-z]|\d\d?\D){_PART},?[-/_. ]{_YEAR}",
)
_CLOCK = r"(?<=\d)[t ] ?\d\d?:\d\d.*"
_WEEKDAY = r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b"
_TOTAL = re.compile(r"(\b|sub|grand)totals?\b|^(sum|mean|average)$")
# Midnight anywhere east of Greenwich, once it is written in UTC, falls on the day before.
_EASTERN_MIDNIGHT = re.compile(
    r"[t ](1[13-9]|2[0-3]):[03]0(:00(\.0+)?)? ?(z|utc|\+00:?0*)$"
)


def read_periods(
    column: pd.Series,
    series: np.ndarray,
    header: str,
    place: Place,
    dates: str | None = None,
    empty: Collection[str] = EMPTY,
) -> Periods:
    """Read running numbers, weeks or months within years, or dates.

    ``series`` numbers the series to which each row belongs. The step is taken from
    the distances between times within a series.

    >>> weeks = pd.Series(["2020-W52", "2020-W53", "2021-W01", "2021-W03"])
    >>> read = read_periods(weeks, np.zeros(4), "week", str)
    >>> np.diff(read.numbers), read.step
    (array([1., 1., 2.]), 'week')
    """
    require_choice("dates", dates, (None, *ORDERS))
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.start_time
    elif isinstance(column.dtype, pd.DatetimeTZDtype) and str(column.dt.tz) != "UTC":
        column = column.dt.tz_localize(None)
    codes, texts = spellings(column)
    texts = [code(text).lower() for text in texts]
    if late := next(filter(_EASTERN_MIDNIGHT.search, texts), None):
        raise InputError(
            f"The times in the column {header!r}, such as {late.upper()!r}, are in the zone "
            "UTC, and may fall on the next day where the store is. Save them as local dates."
        )
    # A row of totals has no time, whatever its label.
    filled = [i for i, t in enumerate(texts) if t not in empty and not _TOTAL.search(t)]
    values, unit = np.full(len(texts), np.nan), "period"
    try:
        if filled:
            values[filled], unit = _values([texts[i] for i in filled], header, dates)
    except _Unreadable as error:
        row = int(np.argmax(codes == filled[error.position]))
        raise InputError(
            f"{str(column.iloc[row])[:40]!r} in the column {header!r} ({place(row)}) is not "
            "a date or period number written like the rest. Correct it, or write all "
            "dates as 2024-01-31."
        ) from None
    periods = number_periods(values[codes], unit, series)
    if len(filled) > 20 and periods.linked < 0.1:
        raise InputError(
            f"The times in the column {header!r} are not evenly spaced, so no row has a "
            "previous period. Give one row a day, week or month, as a date or a number."
        )
    return periods


class _Unreadable(Exception):
    def __init__(self, position: int) -> None:
        self.position = position


def _values(texts: list[str], header: str, dates: str | None) -> tuple[np.ndarray, str]:
    """The times as counts of days, weeks, months, quarters or plain periods."""
    if dates is None and (found := _within_years(texts, header)):
        return found
    counted = [re.fullmatch(r"(?:w|wk|week)? ?(-?\d{1,15})", text) for text in texts]
    numbers = np.array([int(match[1]) for match in counted if match])
    if len(numbers) <= len(texts) / 2:
        return _days(texts, header, dates), "day"
    if None in counted:
        raise _Unreadable(counted.index(None))
    if (80_000 if dates else 10**5) <= np.quantile(numbers, 0.9) < 10**8:
        return _days(_spaced(texts, header, dates), header, dates), "day"
    if numbers.min() >= 20_000 and numbers.max() <= 80_000:
        return numbers - 25_569, "day"  # Excel's count of days, on 1 January 1970
    years, weeks = np.divmod(numbers, 100)
    # Running numbers that passed from one hundred to the next would show 54 to 99.
    if 9 <= years.max() <= 99 and np.ptp(years) and weeks.min() >= 1 and weeks.max() <= 53:
        whole = numbers + np.where(years < 69, 200_000, 190_000)
        return _values([str(number) for number in whole], header, None)
    return numbers, "week" if "week" in header.lower() else "period"


def _spaced(texts: list[str], header: str, dates: str | None) -> list[str]:
    """20240131 as 2024 01 31. A spreadsheet drops the first zero of 010224."""
    usual = [re.fullmatch(rf"{_YEAR}[01]\d[0-3]\d", text) for text in texts]
    if dates is None and usual.count(None) > len(texts) / 2:
        raise InputError(
            f"{texts[usual.index(None)]!r} in the column {header!r} may be a date. Give the "
            "order of its day, month and year with --dates, or write dates as 2024-01-31."
        )
    digits = [text.zfill(8 if len(text) > 6 else 6) for text in texts]
    if dates in (None, "ymd"):
        return [f"{text[:-4]} {text[-4:-2]} {text[-2:]}" for text in digits]
    return [f"{text[:2]} {text[2:4]} {text[4:]}" for text in digits]


def _within_years(texts: list[str], header: str) -> tuple[np.ndarray, str] | None:
    """Read 2020-W53, 202053, 2020-12 or 2020Q4, if that is how the times are written."""
    for pattern in _YEAR_AND_PART:
        matches = [re.fullmatch(pattern, text) for text in texts]
        found = [m for m in matches if m and 1 <= int(m["part"]) <= 53]
        if len(found) > 0.9 * len(texts):
            break
    else:
        return None
    if len(found) < len(texts):
        raise _Unreadable([match in found for match in matches].index(False))
    years, parts = (np.array([int(m[name]) for m in found]) for name in ("year", "part"))
    named = (word[0] for word in ("week", "quarter", "period") if word in header.lower())
    letter = found[0]["letter"] or next(named, "")
    if letter == "p" and parts.max() == 13:
        return 13 * years + parts, "period"
    if letter == "q" and parts.max() <= 4:
        return 4 * years + parts, "quarter"
    if letter in ("m", "p", "q", "") and parts.max() <= 12:
        return 12 * years + parts, "month"
    # Retail calendars put week 53 in other years than ISO's. A year is long if either
    # says so, since a gap too many costs one row and a gap too few is a false lag.
    span = range(years.min(), years.max() + 1)
    long = set(years[parts == 53])
    lengths = [53 if y in long else date(y, 12, 28).isocalendar().week for y in span]
    return np.cumsum([0, *lengths])[years - span.start] + parts, "week"


def _days(texts: list[str], header: str, dates: str | None) -> np.ndarray:
    """Days since 1970, under the one format that fits every text."""
    bare = pd.Series(texts).str.replace(f"{_CLOCK}|{_WEEKDAY}", "", regex=True)
    bare = bare.str.replace(r"([a-z]{3})[a-z]*", r" \1 ", regex=True)
    bare = bare.str.replace(r"[-/.,\s]+", " ", regex=True).str.strip()
    formats = [*([ORDERS[dates]] if dates else ORDERS.values()), *NAMED_MONTHS]
    formats += [form.replace("%Y", "%y") for form in formats if form[:5] != "%Y %b"]
    # Dates that begin with a whole year mean one thing, whatever order was asked for.
    tried = {
        form: pd.to_datetime(bare, format=form, errors="coerce")
        for form in [*formats, ORDERS["ymd"]]
    }
    readings = {
        form: read.to_numpy("datetime64[D]").astype(np.int64)
        for form, read in tried.items()
        if read.notna().all() and read.dt.year.min() >= 1900
    }
    if not readings:
        closest = min(tried.values(), key=lambda read: read.isna().sum())
        raise _Unreadable(int(closest.isna().argmax()))
    if set(readings) <= {"%b %y", "%m %y"}:
        years = tried[min(readings)].dt.year
        if years.between(2001, 2031).all() and np.ptp(years) >= 20:
            raise InputError(
                f"The dates in the column {header!r}, such as {texts[0]!r}, seem to have a "
                "day but no year. Write the year in full, as in 2024-01-31."
            )
    return _one_reading(readings, texts, header)


def _one_reading(
    readings: dict[str, np.ndarray], texts: Sequence[str], header: str
) -> np.ndarray:
    # 31/01/24 is also a day in 2031, but that reading scatters the dates over decades.
    early = {form: days for form, days in readings.items() if form.startswith("%y")}
    late = {form: days for form, days in readings.items() if form not in early}
    if early and late:
        spans = [min(map(np.ptp, group.values())) for group in (early, late)]
        if max(spans) > 2 * min(spans):
            readings = early if spans[0] < spans[1] else late
    first, *others = readings.values()
    for other in others:
        if (other != first).any():
            raise InputError(
                f"The day and month of {texts[int(np.argmax(other != first))]!r} in the column "
                f"{header!r} could be swapped. Say which comes first: --dates dmy for the "
                "day, --dates mdy for the month, or --dates ymd for the year."
            )
    return first
