"""Fit the simulated channel to real series by the method of simulated moments."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from retailcausal.checks import require_columns
from retailcausal.data.channel import Channel, channel_paths
from retailcausal.display import Displayed

BOUNDS = {
    "link": (0.02, 1.5),
    "deal_rate": (0.01, 0.6),
    "deal_depth": (0.02, 0.6),
    "list_step": (0.005, 0.3),
    "promotion_rate": (0.02, 0.6),
    "promotion_depth": (0.02, 0.6),
    "shelf_step": (0.005, 0.3),
    "margin": (0.05, 0.6),
    "elasticity": (0.5, 8.0),
    "demand_noise": (0.05, 1.5),
    "cover": (0.1, 12.0),
}
TARGETS = (
    "size of Pr surprises",
    "size of Pm surprises",
    "size of Q surprises",
    "skewness of Pr surprises",
    "skewness of Pm surprises",
    "persistence of Pr",
    "persistence of Pm",
    "correlation, Pr with Pm",
    "correlation, Pr with Q",
    "Pm keeps its direction",
    "Pm unchanged",
    "mean margin",
    "weeks below cost",
)
UNCHANGED = 0.005
# Chances of events move the moments in steps, which a finer difference would miss.
DIFFERENCE = 0.1


@dataclass(frozen=True, repr=False, eq=False)
class Calibration(Displayed):
    """A fitted design, its moments, and the real ones with a row a product.

    ``gaps`` are simulated less real medians, in standard deviations across products.
    """

    design: Channel
    simulated: pd.Series
    observed: pd.DataFrame

    @property
    def gaps(self) -> pd.Series:
        """The misfit of each moment, in standard deviations across products."""
        return (self.simulated - self.observed.median()) / self.observed.std()

    @property
    def distance(self) -> float:
        """The root mean square of the gaps of the targeted moments."""
        return float(np.sqrt((self.gaps[list(TARGETS)] ** 2).mean()))

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        headline = f"Leader: {self.design.leader}; distance {self.distance:.2f}"
        values = {name: [getattr(self.design, name)] for name in BOUNDS}
        return headline, {"Design": pd.DataFrame(values, index=["fitted"]).T}


def moments(paths: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Summaries of each series, from arrays ``Pr``, ``Pm`` and ``Q`` of weeks by series.

    A *surprise* is the part of a logarithm that its own last value does not predict.
    NaN marks a gap. The first columns are :data:`TARGETS`; the rest are held back.
    """
    shelf, cost = paths["Pr"], paths["Pm"]
    logs = {name: np.log(paths[name]) for name in ("Pr", "Pm", "Q")}
    found, news = {}, {}
    for name, x in logs.items():
        found[f"persistence of {name}"], surprise = _surprises(x)
        found[f"size of {name} surprises"] = np.nanstd(surprise, axis=0)
        news[name] = z = _standard(surprise)
        found[f"skewness of {name} surprises"] = _mean(z * z * z)
        found[f"kurtosis of {name} surprises"] = _mean((z * z) ** 2)
    for first, second in (("Pr", "Pm"), ("Pr", "Q"), ("Pm", "Q")):
        found[f"correlation, {first} with {second}"] = _mean(news[first] * news[second])
    found["correlation, Pr with next Pm"] = _mean(news["Pr"][:-1] * news["Pm"][1:])
    for name in ("Pr", "Pm"):
        change = np.abs(np.diff(logs[name], axis=0))
        found[f"{name} unchanged"] = _share(change < UNCHANGED, np.isfinite(change))
    change = np.diff(logs["Pm"], axis=0)
    moved = np.abs(change) >= UNCHANGED
    same_way = change[1:] * change[:-1] > 0
    found["Pm keeps its direction"] = _share(same_way, moved[1:] & moved[:-1])
    found["mean margin"] = _mean(1 - cost / shelf)
    found["weeks below cost"] = _share(shelf < cost, np.isfinite(shelf))
    unsigned = _standard(_surprises(np.log(lose_signs(shelf, cost)))[1])
    found["correlation, Pr with unsigned Pm"] = _mean(news["Pr"] * unsigned)
    held_back = sorted(set(found) - set(TARGETS), key=str.lower)
    return pd.DataFrame(found)[[*TARGETS, *held_back]]


def lose_signs(shelf: np.ndarray, cost: np.ndarray) -> np.ndarray:
    """The cost that a file implies if it holds absolute margins, of at most 99%.

    >>> lose_signs(np.array([3.0, 1.5]), np.array([2.0, 2.0])).tolist()
    [2.0, 1.0]
    """
    return np.maximum(shelf - np.abs(shelf - cost), 0.01 * shelf)


def product_moments(table: pd.DataFrame) -> pd.DataFrame:
    """Each product's :func:`moments`, as medians over its stores."""
    require_columns(["store", "product", "week", "Pr", "Pm", "Q"], table.columns)
    weeks = range(table["week"].min(), table["week"].max() + 1)
    wide = table.pivot(index="week", columns=["product", "store"], values=["Pr", "Pm", "Q"])
    paths = {name: wide[name].reindex(weeks).to_numpy() for name in ("Pr", "Pm", "Q")}
    return moments(paths).groupby(wide["Q"].columns.get_level_values("product")).median()


def calibrate(
    observed: pd.DataFrame,
    start: Channel,
    *,
    weeks: int = 121,
    runs: int = 100,
    seed: int = 0,
) -> Calibration:
    """The design nearest to ``observed``, the result of :func:`product_moments`.

    It minimises the sum of squared gaps over :data:`TARGETS`, by moving the
    parameters in :data:`BOUNDS`. The others, the leader among them, stay as in ``start``.
    """
    from scipy.optimize import least_squares

    def trial(point: np.ndarray) -> Calibration:
        design = replace(start, **dict(zip(BOUNDS, np.exp(point).tolist(), strict=True)))
        paths = channel_paths(design, weeks=weeks, runs=runs, seed=seed)
        return Calibration(design, moments(paths).mean(), observed)

    centre, spread = observed.median()[list(TARGETS)], observed.std()[list(TARGETS)]

    def gaps(point: np.ndarray) -> np.ndarray:
        return ((trial(point).simulated[list(TARGETS)] - centre) / spread).to_numpy()

    def slopes(point: np.ndarray) -> np.ndarray:
        here, steps = gaps(point), DIFFERENCE * np.eye(len(point))
        return np.transpose([here - gaps(point - step) for step in steps]) / DIFFERENCE

    low, high = np.transpose(list(BOUNDS.values()))
    first = np.clip([getattr(start, name) for name in BOUNDS], low, high)
    bounds = (np.log(low), np.log(high))
    best = least_squares(gaps, np.log(first), slopes, bounds, ftol=0.01, max_nfev=12)
    return trial(best.x)


def _surprises(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    persistence = _mean(_standard(x[1:]) * _standard(x[:-1]))
    return persistence, x[1:] - persistence * x[:-1]


def _mean(x: np.ndarray) -> np.ndarray:
    return np.nanmean(x, axis=0)


def _standard(x: np.ndarray) -> np.ndarray:
    centred = x - _mean(x)
    # The floor gives a price that never moves moments of zero.
    return centred / np.maximum(np.sqrt(_mean(centred * centred)), 1e-9)


def _share(happened: np.ndarray, counted: np.ndarray) -> np.ndarray:
    return (happened & counted).sum(axis=0) / np.maximum(counted.sum(axis=0), 1)
