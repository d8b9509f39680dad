"""The moments by which the simulated channel is matched to real series."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from retailcausal.data.bundled import VARIABLES

UNCHANGED = 0.005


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


def _mean(x: np.ndarray) -> np.ndarray:
    return np.nanmean(x, axis=0)


def _standard(x: np.ndarray) -> np.ndarray:
    centred = x - _mean(x)
    # The floor gives a price that never moves moments of zero.
    return centred / np.maximum(np.sqrt(_mean(centred * centred)), 1e-9)


def _share(happened: np.ndarray, counted: np.ndarray) -> np.ndarray:
    return (happened & counted).sum(axis=0) / np.maximum(counted.sum(axis=0), 1)
