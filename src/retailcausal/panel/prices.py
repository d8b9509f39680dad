"""How the shelf price and the cost follow each other.

A chain buys for all its stores at once, so these use the average store, and count each
period as one observation.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from retailcausal.checks import InputError, require_count
from retailcausal.discovery.lags import guarded_fit
from retailcausal.discovery.regression import RobustFit
from retailcausal.display import Displayed
from retailcausal.panel.effects import period_means
from retailcausal.panel.rows import ROUNDING, independent_columns, logarithm, panel_rows

LEAST_CHANGES = 6
LEVEL = 0.05
MOST_LAGS = 366
# A t statistic must pass about this, and not 1.96, to reject a unit root beside a trend.
SETTLES = 3.7
TOO_FEW = "too few changes"


class Interval(NamedTuple):
    """An estimate with its 95% interval."""

    estimate: float
    lower: float
    upper: float


@dataclass(frozen=True, repr=False)
class PassThrough(Displayed):
    """The percentage rise in price after a lasting 1% rise in cost.

    ``settles`` says that the mark-up clearly returns to a level, without which the long run
    is less certain. ``long_run`` is NaN if its interval has no bounds.
    """

    immediate: Interval
    long_run: Interval
    settles: bool
    lags: int
    nobs: int

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        table = pd.DataFrame(
            [self.immediate, self.long_run], ["at once", "in the long run"]
        )
        headline = (
            f"Pass-through of cost into price; {self.nobs:,} periods, {self.lags} lags"
        )
        return headline, {"Percent for 1% of cost, with 95% intervals": table}


@dataclass(frozen=True, repr=False, eq=False)
class Timing(Displayed):
    """Whose past predicts the other: ``cost``, ``price``, ``both`` or ``neither``.

    The ``verdict`` may also be ``"too few changes"``. ``tests`` has a row for each series:
    its number of ``changes`` above 0.5%, the F ``statistic`` and ``pvalue`` of its past in
    the other's regression, and the p-value that it is ``earlier`` than the other.
    """

    verdict: str
    tests: pd.DataFrame

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        caution = (
            "This describes the records. A noisy or averaged cost makes price seem first."
        )
        return f"Moves first: {self.verdict}", {"Tests": self.tests, "Caution": caution}


def pass_through(
    table: Any,
    time: Hashable = "week",
    controls: Any = (),
    *,
    lags: int | None = None,
    price: Hashable = "Pr",
    cost: Hashable = "Pm",
) -> PassThrough:
    r"""Fit :math:`p_t = \sum_{i \ge 0} \theta_i c_{t-i} + \sum_{i \ge 1} \phi_i p_{t-i} + \dots`

    Here :math:`p` and :math:`c` are the average store's log price and log cost, and the
    dots are a constant, a trend and the controls. The pass-through is :math:`\theta_0` at
    once, and :math:`\sum \theta_i / (1 - \sum \phi_i)` in the long run. Errors are HC3,
    and the ratio's interval is Fieller's. If the denominator is not clearly above 0, the
    mark-up may wander, so the interval is widened to cover the same model fitted to changes.

    :param lags: By default 4, or one for each 20 periods if that is fewer.

    >>> from retailcausal.data import load_meat
    >>> pork = pass_through(load_meat(), "month", price="pork_retail", cost="pork_wholesale")
    >>> 0 < pork.immediate.upper < pork.long_run.lower
    True
    """
    p, c, held = _chain(table, time, controls, price, cost)
    lags = _lags(lags, p, most=4)
    if _changes(c) < LEAST_CHANGES:
        raise InputError("The cost changes too seldom to give a pass-through.")
    if np.nanstd(p) < 1e-6:
        raise InputError("The price never changes, so none of the cost is passed through.")
    found = _adjustment(p, c, held, lags)
    if found.settles:
        return found
    changes = _adjustment(np.diff(p), np.diff(c), np.diff(held, axis=0), lags).long_run
    levels = changes if np.isnan(found.long_run.estimate) else found.long_run
    lower, upper = min(levels.lower, changes.lower), max(levels.upper, changes.upper)
    return replace(found, long_run=Interval(levels.estimate, lower, upper))


def moves_first(
    table: Any,
    time: Hashable = "week",
    controls: Any = (),
    *,
    lags: int | None = None,
    price: Hashable = "Pr",
    cost: Hashable = "Pm",
) -> Timing:
    r"""Test whether the cost's past predicts the price, and the price's past the cost.

    Each is Granger's test on the average store, in logarithms, at 2.5%. A shared calendar
    can make one series predict the other, but then its future tells as much as its
    past. So one series alone moves first only if it is also *earlier*, at 5%. For the
    cost, :math:`p_t` must rise with :math:`c_{t-k} - c_{t+k}` at the strongest lag k.

    This describes the records: a noisy or averaged cost makes the price seem first.

    :param lags: By default 2, or 1 with under 40 periods.

    >>> from retailcausal.data import load_meat
    >>> moves_first(load_meat(), "month", price="pork_retail", cost="pork_wholesale").verdict
    'cost'
    """
    p, c, held = _chain(table, time, controls, price, cost)
    lags = _lags(lags, p, most=2)
    tests = pd.DataFrame({"changes": [_changes(c), _changes(p)]}, ["cost", "price"])
    if tests["changes"].min() < LEAST_CHANGES:
        return Timing(TOO_FEW, tests)
    results = [_precedes(c, p, held, lags), _precedes(p, c, held, lags)]
    tests[["statistic", "pvalue", "earlier"]] = results
    predicts = tests[tests["pvalue"] < LEVEL / 2]
    first = predicts.index[predicts["earlier"] < LEVEL]
    return Timing("both" if len(predicts) == 2 else next(iter(first), "neither"), tests)


def _adjustment(p: np.ndarray, c: np.ndarray, held: np.ndarray, lags: int) -> PassThrough:
    fit, nobs = _regress(p, [*_past(c, 0, lags), *_past(p, 1, lags)], held, lags)
    t = stdtrit(fit.freedom, 0.975)
    now, reach = float(fit.coefficients[0]), float(t * fit.se[0])
    sums = np.zeros((2, len(fit.coefficients)))
    sums[0, : lags + 1], sums[1, lags + 1 : 2 * lags + 1] = 1, -1
    parts, covariance = sums @ fit.coefficients + [0, 1], sums @ fit.covariance @ sums.T
    settles = bool(parts[1] > SETTLES * np.sqrt(covariance[1, 1]))
    immediate = Interval(now, now - reach, now + reach)
    return PassThrough(immediate, _fieller(parts, t**2 * covariance), settles, lags, nobs)


def _precedes(
    x: np.ndarray, y: np.ndarray, held: np.ndarray, lags: int
) -> tuple[float, float, float]:
    """Granger's F and p-value for x's past, and the p-value that it beats x's future."""
    granger, _ = _regress(y, [*_past(x, 1, lags), *_past(y, 1, lags)], held, lags)
    k = 1 + int(np.argmax(granger.coefficients[:lags] / granger.se[:lags]))
    before, after = _shift(x, k), _shift(x, -k)
    even = [x, before + after, _shift(y, 1) + _shift(y, -1)]
    # One event fills 2k rows. Without the largest, no single event can decide the test.
    odd = before - after
    odd[np.argsort(np.nan_to_num(np.abs(odd)))[-2 * k :]] = np.nan
    mirror, _ = _regress(y, [odd, *even], held, lags)
    earlier = stdtr(mirror.freedom, -mirror.coefficients[0] / mirror.se[0])
    return *granger.wald(np.arange(lags)), float(earlier)


def _chain(
    table: Any, time: Hashable, controls: Any, price: Hashable, cost: Hashable
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The average store's log price, log cost and controls, with NaN in a gap."""
    rows = panel_rows(table, [price, cost], time, controls)
    logs = map(logarithm, rows.values.T, [price, cost], strict=True)
    means = period_means(rows, np.column_stack([*logs, rows.controls]))
    return means[:, 0], means[:, 1], means[:, 2:]


def _lags(lags: int | None, series: np.ndarray, most: int) -> int:
    if lags is None:
        return int(np.clip(np.count_nonzero(~np.isnan(series)) // 20, 1, most))
    require_count("lags", lags, most=MOST_LAGS)
    return lags


def _changes(series: np.ndarray) -> int:
    return int(np.sum(np.abs(np.diff(series[~np.isnan(series)])) > ROUNDING))


def _shift(x: np.ndarray, lag: int) -> np.ndarray:
    """The series as it was ``lag`` periods before, or will be if that is negative."""
    return np.pad(x, abs(lag), constant_values=np.nan)[abs(lag) - lag :][: len(x)]


def _past(x: np.ndarray, first: int, last: int) -> list[np.ndarray]:
    return [_shift(x, lag) for lag in range(first, last + 1)]


def _regress(
    y: np.ndarray, regressors: list[np.ndarray], held: np.ndarray, lags: int
) -> tuple[RobustFit, int]:
    """Regress on the regressors, a constant, a trend, and the controls with their lags."""
    fixed = [np.ones(len(y)), np.linspace(-1, 1, len(y))]
    fixed += [lagged for control in held.T for lagged in _past(control, 0, lags)]
    design = np.column_stack([*fixed, *regressors, y])
    design = design[~np.isnan(design).any(axis=1)]
    useful = independent_columns(design, np.linalg.norm(design, axis=0))
    if len(design) < max(12, 2 * useful[:-1].sum()):
        raise InputError(
            f"Only {len(design)} periods follow {lags} others without a gap, which is too "
            f"few to relate price to cost{' with these controls' * bool(held.size)}."
        )
    if not useful[len(fixed) :].all():
        raise InputError(
            "The price or the cost follows exactly from the other, its past or the controls, "
            "as under a fixed mark-up, so their movements cannot be told apart."
        )
    columns = [*range(len(fixed), len(useful) - 1), *np.flatnonzero(useful[: len(fixed)])]
    return guarded_fit(design[:, columns], design[:, -1]), len(design)


def _fieller(parts: np.ndarray, slack: np.ndarray) -> Interval:
    """The ratio of two parts, and all r for which ``parts[0] - r * parts[1]`` may be 0."""
    form = np.outer(parts, parts) - slack
    if form[1, 1] <= 0 or parts[1] <= 0:
        return Interval(np.nan, np.nan, np.nan)
    centre, reach = form[0, 1], np.sqrt(max(-np.linalg.det(form), 0))
    lower, upper = (centre - reach) / form[1, 1], (centre + reach) / form[1, 1]
    return Interval(float(parts[0] / parts[1]), float(lower), float(upper))
