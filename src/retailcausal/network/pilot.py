"""Choose a child's distribution, by fitting a small regression under each that it allows.

The pilot's location is a quadratic in one ridge regression on the parents, so it has a
handful of parameters however many inputs there are. It also gives training its start.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from retailcausal.checks import InputError
from retailcausal.network.families import LOG_LINKED, Distribution, Outcome

SHORT_SCALE, LONG_SCALE = 10, 120  # Steps from the lowest rating to the highest.
MOST_WAVES = 6
SMALLEST_UNIT = 1e-4
# Any nearer to the Poisson, a negative binomial's gradient is lost in single precision.
LEAST_DISPERSION = 0.005
# What a parameter costs in the choice, and a departure from the normal, in nats.
PRICE = 2.0
NEEDS = {
    "real": "numbers",
    "positive": "no negative values",
    "lognormal": "no negative values",
    "gamma": "no negative values",
    "count": "whole numbers from 0 up",
    "binary": "two values",
    "rating": f"equally spaced values, at most {LONG_SCALE} steps apart",
}


class Pilot(NamedTuple):
    """A fitted outcome, the slopes of its location, and the log-likelihood less its ``PRICE``."""

    outcome: Outcome
    slopes: np.ndarray
    score: float


def candidates(name: str, items: np.ndarray, family: str | None) -> list[Outcome]:
    """The distributions that suit the sum of these items, or those of the given family."""
    y = items.sum(axis=1)
    values, whole = np.unique(y), bool((items % 1 == 0).all())
    short = whole and np.ptp(items) <= SHORT_SCALE
    # A total of ratings can reach the ends of its scale, even if nobody's did.
    ends = items.shape[1] * np.array([items.min(), items.max()])
    low, high = ends if short else values[[0, -1]]
    gaps = np.diff(values) / np.ptp(y)
    step = 1.0 if whole else np.ptp(y) / round(1 / gaps[gaps > 1e-6].min())
    steps, places = round((high - low) / step), (values - low) / step
    found = [Outcome("real", y.mean(), y.std())]
    if len(values) == 2 and (items.shape[1] == 1 or family == "binary"):
        found.append(Outcome("binary", values[0], np.ptp(y)))
    if (short or steps <= LONG_SCALE) and np.allclose(places, places.round(), atol=0.05):
        found.append(Outcome("rating", low, step, cuts=tuple(range(steps))))
    if low >= 0:
        zeros = bool(values[0] == 0)
        found += [Outcome(f, zeros=zeros, whole=whole) for f in ("lognormal", "gamma")]
        found += [Outcome("count", zeros=z) for z in sorted({False, zeros}) if whole]
    ceiling = np.sum(y == high) >= max(5, 0.02 * len(y))
    allowed = {outcome.family for outcome in found}
    if family:
        wanted = {"lognormal", "gamma"} if family == "positive" else {family}
        if not wanted & allowed:
            raise InputError(f"{name} cannot be {family!r}, which needs {NEEDS[family]}.")
    elif "binary" in allowed:
        wanted = {"binary"}
    elif "rating" in allowed and (short or ceiling):
        # Small counts look like ratings, but they thin out and have no reason to stop by 10.
        stopped = np.mean(items >= SHORT_SCALE - 2) > 0.02 or (ceiling and high > 3)
        wanted = {"rating", "count"} if low == 0 and not stopped else {"rating"}
    elif whole:
        # A density stands in for the probability of a whole number only if that is large.
        small = low >= 0 and np.median(y[y > 0]) < SHORT_SCALE
        wanted = allowed - {"lognormal", "gamma"} if small else allowed
    else:
        wanted = allowed - {"real"} if low == 0 and np.sum(y == 0) > 2 else allowed
    return [outcome for outcome in found if outcome.family in wanted]


def choose(outcomes: list[Outcome], x: np.ndarray, values: np.ndarray) -> Outcome:
    """The outcome whose pilot fits best. Squares keep a curve from passing for skewness."""
    if len(outcomes) == 1 and not outcomes[0].cuts:
        return outcomes[0]
    if 20 * x.shape[1] <= len(x):
        x = np.hstack([x, np.minimum(x**2, 9) / 2])
    pilots = [fit_pilot(outcome, x, values, flexible=True) for outcome in outcomes]
    return max(pilots, key=lambda pilot: pilot.score).outcome


def fit_pilot(
    outcome: Outcome, x: np.ndarray, values: np.ndarray, flexible: bool = False
) -> Pilot:
    """Fit the location, the spread and the share of extra zeros.

    If ``flexible``, the location may curve and a rating's cuts may move.
    """
    y, family = outcome.encode(values).astype(float), outcome.family
    used = y > 0 if outcome.zeros and y.any() else np.full(len(y), True)
    z = y[used]
    if family in LOG_LINKED:
        z = np.log(z + 0.5 * (family == "count" or not z.any()))
    centre, sd = z.mean(), z.std() or 1.0
    slopes, error = ridge(x[used], (z - centre) / sd)
    index = (x - x[used].mean(axis=0)) @ slopes
    powers = np.vander(index, 2 + flexible, increasing=True)
    # The logarithms of the gaps between a rating's cuts move by a sum of a few cosines.
    gaps = np.diff(outcome.cuts)
    waves = np.arange(1, min(len(gaps), MOST_WAVES + 1) if flexible else 1)
    cosines = (
        np.cos(np.outer(np.linspace(0, np.pi, 2 * len(gaps) + 1)[1::2], waves)) / waves
    )
    first = 2 + powers.shape[1]  # The parameters are the spread, zeros, powers and waves.
    floor = LEAST_DISPERSION * (family == "count")
    noise = 2.0 if family == "binary" else sd * error

    def unpack(p: np.ndarray) -> tuple[Outcome, np.ndarray, float, float]:
        widths = gaps * np.exp(cosines @ p[first:])
        widths *= len(gaps) / (widths.sum() or 1)
        cuts = np.cumsum([0.5, *widths])[: len(outcome.cuts)]
        location = centre + sd * index + noise * (powers @ p[2:first])
        spread = floor + noise * np.exp(p[0])
        return replace(outcome, cuts=tuple(cuts)), location, spread, p[1]

    def loss(p: np.ndarray) -> float:
        misfit = -Distribution(*unpack(p)).log_density(y).clip(-1e6).sum()
        # A standard normal prior keeps the cuts smooth, and a wide one all else finite.
        prior = np.sum(p[first:] ** 2) / 2 + np.sum(p[:first] ** 2) / 200
        return float(misfit + prior) / len(y)

    bounds = [(-4, 4), (-8, 8), *[(-30, 30)] * (first - 2), *[(-4, 4)] * len(waves)]
    best = minimize(loss, np.zeros(len(bounds)), bounds=bounds, options={"ftol": 1e-5})
    fitted, location, spread, zero_logit = unpack(best.x)
    slopes = slopes * (sd + noise * best.x[3])
    mean = np.exp(location.clip(-30, 30)).mean()
    # The unit of the location is about one row's noise, which suits the learnt prior.
    unit = {"binary": 1.5, "count": min(1.0, np.hypot(spread, mean**-0.5))}.get(
        family, spread
    )
    units = unit, max(spread, unit / 2), 1.5
    fitted = replace(
        fitted,
        centre=(location.mean() - x.mean(axis=0, dtype=float) @ slopes, floor, zero_logit),
        unit=units,
    )
    parameters = (family != "real") + outcome.zeros + len(waves)
    score = -len(y) * (best.fun + np.log(outcome.step)) - PRICE * parameters
    return Pilot(fitted, slopes, score)


def ridge(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    """Ridge slopes for a standardised ``y``, and their error by cross-validation (GCV)."""
    x, y, unit = x - x.mean(axis=0, dtype=float), y.astype(float), 1.0
    strength, axes = np.linalg.eigh(x.T @ x)
    along = axes.T @ (x.T @ y)
    # The penalty depends on the error, and the error on the penalty.
    for _ in range(4):
        shrunk = 1 / (strength + x.shape[1] * unit**2)
        slopes = axes @ (shrunk * along)
        spare = max(1 - (strength @ shrunk + 1) / len(y), 1 / len(y))
        error = np.sqrt(np.mean((y - x @ slopes) ** 2)) / spare
        unit = float(np.clip(error, SMALLEST_UNIT, 1))
    return slopes, unit
