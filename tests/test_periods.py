import numpy as np
import pandas as pd
import pytest

from retailcausal.discovery import fit_var
from retailcausal.periods import number_periods

DAYS = pd.date_range("2021-01-04", periods=600)


def every(*lengths, times):
    return pd.Timestamp("1990-02-03") + pd.to_timedelta(np.cumsum(lengths * times), "D")


CALENDARS = {
    "shut on Sundays": (DAYS[DAYS.day_of_week != 6], "day"),
    "shut on Wednesdays": (DAYS[DAYS.day_of_week != 2], "day"),
    "business days": (DAYS[DAYS.day_of_week < 5], "day"),
    "three days a week": (DAYS[DAYS.day_of_week.isin([0, 2, 4])], "day"),
    "weekends": (DAYS[DAYS.day_of_week > 4], "day"),
    "Sundays in December": (DAYS[(DAYS.day_of_week != 6) | (DAYS.month == 12)], "day"),
    "4-4-5": (every(28, 28, 35, times=120), "month"),
    "5-4-4 with week 53": (every(*[35, 28, 28] * 23, 35, 28, 35, times=4), "month"),
    "13 periods with week 53": (every(*[28] * 70, 35, times=5), "28 days"),
    "1st and 15th": (pd.date_range("2020-01-01", periods=120, freq="SMS"), "half month"),
    "15th and last": (pd.date_range("2020-01-01", periods=120, freq="SME"), "half month"),
    "1st, 11th and 21st": (DAYS[DAYS.day.isin([1, 11, 21])], "10 days"),
    "holidays move the week": (every(*[7] * 11, 5, 9, times=8), "week"),
    "fortnights": (every(14, times=90), "14 days"),
    "last working days": (pd.date_range("2000-01-01", periods=90, freq="BME"), "month"),
    "quarters": (pd.date_range("1990-01-01", periods=90, freq="QE"), "quarter"),
}


def in_days(dates):
    return dates.to_numpy("M8[D]").astype(int)


@pytest.mark.parametrize("name", CALENDARS)
def test_a_rhythm_is_no_gap_and_an_absence_is(name):
    dates, step = CALENDARS[name]
    whole = number_periods(in_days(dates), "day")
    assert (np.diff(whole.numbers) == 1).all()
    assert (whole.step, whole.linked) == (step, 1)
    noise = np.random.default_rng(0).normal(size=(len(dates), 2))
    table = pd.DataFrame(noise, columns=["x", "y"]).assign(date=dates)
    var = fit_var(table.drop([10, 26, 27]), "date", lags=8)
    assert (var.gaps, var.nobs) == (2, len(dates) - 3 - 3 * 8)


@pytest.mark.parametrize("name", CALENDARS)
def test_many_series_with_holes_share_one_calendar(name):
    days, rng = in_days(CALENDARS[name][0]), np.random.default_rng(0)
    store, place = np.nonzero(rng.random((12, len(days))) < 0.7)
    shuffle = rng.permutation(len(store))
    times = np.append(days[place[shuffle]], np.nan)
    numbers = number_periods(times, "day", np.append(store[shuffle], 0)).numbers
    assert np.ptp(numbers[:-1] - place[shuffle]) == 0
    assert np.isnan(numbers[-1])


def test_stores_that_date_a_week_differently_agree_on_it():
    store, week = np.divmod(np.arange(150), 50)
    found = number_periods(18_000 + 7 * week + store, "day", store)
    assert (np.ptp(found.numbers - week), found.step) == (0, "week")


def test_numbered_days_have_a_rhythm_but_numbered_weeks_do_not():
    numbers = np.flatnonzero(np.arange(140) % 7)
    assert number_periods(numbers, "period").linked == 1
    assert (number_periods(numbers, "week").numbers == numbers).all()


@pytest.mark.parametrize("unit", ["day", "period"])
def test_chance_absences_make_no_rhythm(unit):
    rng = np.random.default_rng(0)
    for share, length in [(0.3, 100), (0.5, 60), (0.8, 50), (0.3, 700)] * 25:
        days = np.flatnonzero(rng.random(length) < share)
        assert (number_periods(days, unit).numbers == days).all()


def test_uneven_times_are_seldom_linked():
    days = np.random.default_rng(0).integers(1, 40, 200).cumsum()
    assert number_periods(days, "day").linked < 0.1
