"""The elasticity of demand, by Poisson regression with store and period effects."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from retailcausal.checks import InputError, listed, require_choice
from retailcausal.display import Displayed
from retailcausal.panel.effects import within
from retailcausal.panel.rows import (
    ROUNDING,
    Rows,
    independent_columns,
    logarithm,
    panel_rows,
)

AMONG_STORES, OVER_TIME = "among stores", "over time"
LEAST_PERIODS = 6
# Fewer stores than this cannot show how much stores differ.
CLUSTERED_STORES = 10
MOST_NEWTON_STEPS = 200
# Counts without their zeros say little about a variance beyond this.
MOST_EXCESS = 1.0


@dataclass(frozen=True, repr=False)
class Elasticity(Displayed):
    """The percentage change in sales for a 1% rise in price, with a 95% interval.

    ``variation`` is ``"among stores"`` or ``"over time"``. ``spread`` is the standard
    deviation of that variation in log price. ``truncated`` says that the product
    sells slowly, and that its periods without sales were taken to be unrecorded.
    """

    estimate: float
    lower: float
    upper: float
    se: float
    variation: str
    spread: float
    truncated: bool
    nobs: int

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        headline = (
            f"Elasticity {self.estimate:.2f} (95% interval {self.lower:.2f} to "
            f"{self.upper:.2f}), from {self.nobs:,} rows and price differences {self.variation}"
        )
        caution = "Promotions that come with a price cut may inflate it."
        return headline, {"Caution": caution} if self.variation == OVER_TIME else {}


def elasticity(
    table: Any,
    time: Hashable = "week",
    controls: Any = (),
    *,
    variation: str | None = None,
    price: Hashable = "Pr",
    quantity: Hashable = "Q",
) -> Elasticity:
    r"""Fit :math:`E[Q_{st}] = \exp(a_s + b_t + \beta \log P_{st} + \gamma' z_{st})`.

    The period effects :math:`b_t` absorb whatever the stores share, so :math:`\beta`
    rests on price differences among stores. Where those are too small or too rare,
    the period effects are dropped, and it rests on differences over time.

    Poisson regression needs no logarithm of sales, so periods without sales count. If
    sales are counts that are often 1 and never 0, such periods were not recorded, and
    the mean is that of a negative binomial count with its zero cut off.

    Errors are clustered by blocks of :math:`\sqrt T` consecutive periods, so that stores
    may be near copies and periods dependent. From ten stores they are also clustered
    by store and by both, and the largest is used. The interval is Student's, on the
    effective number of clusters.

    :param controls: Columns to hold fixed. Text becomes dummies.
    :param variation: ``"among stores"`` or ``"over time"``, to insist on one.

    >>> from retailcausal.data import load_juice
    >>> elasticity(load_juice().query("product == 'Minute Maid 64 oz'")).variation
    'among stores'
    """
    require_choice("variation", variation, (None, AMONG_STORES, OVER_TIME))
    rows = panel_rows(table, [price, quantity], time, controls)
    rows.values[:, 0] = logarithm(rows.values[:, 0], price)
    sales = rows.values[:, 1]
    if (sales < 0).any():
        raise InputError(f"{listed([quantity])} is negative in some rows. Leave those out.")
    if _count(rows.period) < LEAST_PERIODS:
        raise InputError(f"An elasticity needs at least {LEAST_PERIODS} periods.")
    slow = np.mean(sales == 1) > 0.02 and (sales == sales.round()).all()
    truncated = bool(slow and sales.min() > 0)
    for choice in [variation] if variation else [AMONG_STORES, OVER_TIME]:
        if found := _estimate(rows, choice, truncated):
            return found
    kind = f" {variation}" if variation else ""
    given = ", once the controls are held fixed" if rows.controls.size else ""
    raise InputError(
        f"The price or the sales vary too little{kind} for an elasticity{given}."
    )


def _estimate(rows: Rows, variation: str, truncated: bool) -> Elasticity | None:
    """The elasticity from one kind of variation, if there is enough of it."""
    span = rows.period.max() + 1
    # A store or period that never sells more than the least possible has an effect of
    # minus infinity, and says nothing about price.
    sells = rows.values[:, 1] > truncated
    times = rows.period * (variation == AMONG_STORES)
    in_store, in_period = np.bincount(rows.store, sells), np.bincount(times, sells)
    keep = (in_store[rows.store] > 0) & (in_period[times] > 0)
    if not keep.any():
        return None
    rows, times = rows.where(keep), times[keep]
    x = np.column_stack([rows.controls, rows.values[:, 0]])
    left = within(rows.store, times, x)
    useful = independent_columns(left, np.linalg.norm(x, axis=0))
    price = _beyond_others(left[:, useful], 1.0) if useful[-1] else np.zeros(1)
    spread = float(price.std())
    if spread < ROUNDING:
        return None
    sales = rows.values[:, 1]
    estimate, scores, information = _poisson(
        rows.store, times, x[:, useful], sales, truncated
    )
    blocks = rows.period * max(int(span**0.5), LEAST_PERIODS) // span
    clusterings = [blocks]
    if variation == AMONG_STORES and _count(rows.store) >= CLUSTERED_STORES:
        clusterings.append(rows.store)
    freedom = min(_effective_count(information, groups) for groups in clusterings) - 1
    if variation == OVER_TIME and _effective_count(price**2, blocks) >= 2:
        freedom = max(
            freedom, 1
        )  # One block may outsell the rest, though prices vary in all.
    if freedom < 1:
        return None
    variances = [_clustered(scores, groups) for groups in clusterings]
    if len(variances) == 2:
        both = _clustered(scores, rows.store * (blocks.max() + 1) + blocks)
        variances.append(sum(variances) - both)
    se = float(np.sqrt(max(variances)) / information.sum())
    reach = float(stdtrit(freedom, 0.975)) * se
    lower, upper = estimate - reach, estimate + reach
    return Elasticity(estimate, lower, upper, se, variation, spread, truncated, len(x))


def _poisson(
    store: np.ndarray, period: np.ndarray, x: np.ndarray, sales: np.ndarray, truncated: bool
) -> tuple[float, np.ndarray, np.ndarray]:
    """The last column's coefficient, and each row's share of its score and information.

    Each of Newton's steps is a weighted regression, with the effects taken out.
    """
    eta, last, excess = np.log(sales + 0.1 * sales.mean()), np.inf, 1e-6
    tolerance = 2e-3 if truncated else 1e-6
    for _ in range(MOST_NEWTON_STEPS):
        mean = slope = rate = np.exp(eta)
        implied = excess
        if truncated:
            mean, slope = _given_a_sale(rate, excess)
            # Counts with this excess variance have E[Q (Q - 1)] = (1 + excess) rate mean.
            implied = np.clip(sales @ (sales - 1) / (rate @ mean) - 1, 1e-6, MOST_EXCESS)
            excess += (implied - excess) / 3  # A whole step would overshoot.
        target = eta + (sales - mean) / slope
        left = within(store, period, np.column_stack([target, x]), slope)
        weighted = left[:, 1:].T * slope
        beta = np.linalg.solve(weighted @ left[:, 1:], weighted @ left[:, 0])
        if abs(beta[-1] - last) < tolerance and abs(implied - excess) < 0.01:
            price = _beyond_others(left[:, 1:], slope)
            return float(beta[-1]), price * (sales - mean), price**2 * slope
        step = target - (left[:, 0] - left[:, 1:] @ beta) - eta
        eta = np.maximum(eta + np.clip(step, -3, 3), np.log(sales.mean()) - 20)
        last = beta[-1]
    raise InputError("There are too few sales at some prices for an elasticity to settle.")


def _given_a_sale(rate: np.ndarray, excess: float) -> tuple[np.ndarray, np.ndarray]:
    """A negative binomial count's mean if it is not 0, and that mean's slope in log rate."""
    sells = -np.expm1(-np.log1p(excess * rate) / excess)
    mean = rate / sells
    return mean, mean * (1 - mean * (1 - sells) / (1 + excess * rate))


def _beyond_others(x: np.ndarray, weight: np.ndarray | float) -> np.ndarray:
    """The part of the last column that the others do not explain."""
    weighted = x[:, :-1].T * weight
    return x[:, -1] - x[:, :-1] @ np.linalg.solve(weighted @ x[:, :-1], weighted @ x[:, -1])


def _count(groups: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(groups)))


def _clustered(scores: np.ndarray, groups: np.ndarray) -> float:
    """The variance of the scores' sum, if only different groups are independent."""
    count = _count(groups)
    return float(np.sum(np.bincount(groups, scores) ** 2) * count / (count - 1))


def _effective_count(information: np.ndarray, groups: np.ndarray) -> float:
    """How many groups of equal weight would hold the information as evenly."""
    held = np.bincount(groups, information)
    return float(held.sum() ** 2 / np.sum(held**2))
