"""Fit the simulated channel to real series by the method of simulated moments."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.optimize import approx_fprime, least_squares

from retailcausal.data.bundled import VARIABLES
from retailcausal.data.channel import Channel, channel_paths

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
HELD_BACK = ["persistence of Q", "skewness of Q", "correlation of Pm and Q", "Pr unchanged"]
UNCHANGED = 0.005
# Chances of events move the moments in steps, which a finer difference would miss.
DIFFERENCE = 0.1


def moments(paths: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Summaries of each series, from arrays ``Pr``, ``Pm`` and ``Q`` of weeks by series.

    Spreads, skewnesses and correlations are those of innovations: the part of a logarithm
    that its own last value does not predict. NaN marks a gap.
    """
    found, z = {}, {}
    for name in VARIABLES:
        x = np.log(paths[name])
        persistence = _mean(_standard(x[1:]) * _standard(x[:-1]))
        innovation = x[1:] - persistence * x[:-1]
        z[name] = _standard(innovation)
        found[f"persistence of {name}"] = persistence
        found[f"spread of {name}"] = np.nanstd(innovation, axis=0)
        found[f"skewness of {name}"] = _mean(z[name] ** 3)
    for first, second in (("Pr", "Pm"), ("Pr", "Q"), ("Pm", "Q")):
        found[f"correlation of {first} and {second}"] = _mean(z[first] * z[second])
    changes = {name: np.diff(np.log(paths[name]), axis=0) for name in ("Pr", "Pm")}
    for name, change in changes.items():
        found[f"{name} unchanged"] = _share(abs(change) < UNCHANGED, np.isfinite(change))
    moved = abs(changes["Pm"]) >= UNCHANGED
    same_way = changes["Pm"][1:] * changes["Pm"][:-1] > 0
    found["Pm keeps its direction"] = _share(same_way, moved[1:] & moved[:-1])
    found["mean margin"] = _mean(1 - paths["Pm"] / paths["Pr"])
    found["weeks below cost"] = _share(paths["Pr"] < paths["Pm"], np.isfinite(paths["Pr"]))
    return pd.DataFrame(found)


def product_moments(table: pd.DataFrame) -> pd.DataFrame:
    """Each product's :func:`moments`, as medians over its stores."""
    weeks = range(table["week"].min(), table["week"].max() + 1)
    wide = table.pivot(index="week", columns=["product", "store"], values=VARIABLES)
    paths = {name: wide[name].reindex(weeks).to_numpy() for name in VARIABLES}
    return moments(paths).groupby(wide["Q"].columns.get_level_values("product")).median()


def calibrate(
    observed: pd.DataFrame, start: Channel, seed: int = 0
) -> tuple[Channel, pd.Series]:
    """The design nearest to ``observed``, from :func:`product_moments`, and its gaps.

    A gap is a simulated moment less the real median, in standard deviations across
    products. The settings in :data:`BOUNDS` move so as to minimise the sum of squared
    gaps, but for those :data:`HELD_BACK`. The leader stays as in ``start``.
    """

    def design(point: np.ndarray) -> Channel:
        return replace(start, **dict(zip(BOUNDS, np.exp(point).tolist(), strict=True)))

    def gaps(point: np.ndarray) -> pd.Series:
        paths = channel_paths(design(point), weeks=121, runs=100, seed=seed)
        return (moments(paths).mean() - observed.median()) / observed.std()

    def misfit(point: np.ndarray) -> np.ndarray:
        return gaps(point).drop(HELD_BACK).to_numpy()

    slopes = partial(approx_fprime, f=misfit, epsilon=-DIFFERENCE)
    low, high = np.transpose(list(BOUNDS.values()))
    first = np.clip([getattr(start, name) for name in BOUNDS], low, high)
    bounds = (np.log(low), np.log(high))
    best = least_squares(misfit, np.log(first), slopes, bounds, ftol=0.01, max_nfev=12)
    return design(best.x), gaps(best.x)


def _mean(x: np.ndarray) -> np.ndarray:
    return np.nanmean(x, axis=0)


def _standard(x: np.ndarray) -> np.ndarray:
    centred = x - _mean(x)
    # The floor gives a price that never moves moments of zero.
    return centred / np.maximum(np.sqrt(_mean(centred * centred)), 1e-9)


def _share(happened: np.ndarray, counted: np.ndarray) -> np.ndarray:
    return (happened & counted).sum(axis=0) / np.maximum(counted.sum(axis=0), 1)
