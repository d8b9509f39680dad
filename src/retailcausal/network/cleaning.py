"""Wild cells and scattered gaps."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from retailcausal.checks import InputError, listed

# Cells are wild if they are few, and further from the rest than this many times its range.
WILD_SHARE, WILD_DISTANCE = 0.01, 5
SWEEPS = 15


def without_wild(data: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The data with wild cells made missing, and each one's row, column and value."""
    data, cells = data.copy(), []
    for name in data.select_dtypes("number"):
        values = data[name].to_numpy(float, na_value=np.nan)
        wild = _wild(values)
        cells += [(data.index[i], name, values[i]) for i in np.flatnonzero(wild)]
        if wild.any():
            data[name] = np.where(wild, np.nan, values)
    return data, pd.DataFrame(cells, columns=["row", "column", "value"])


def _wild(values: np.ndarray) -> np.ndarray:
    """Grow the bulk outwards until a gap stops it. A long tail has no such gap."""
    ordered = np.sort(values[np.isfinite(values)])
    few, tail = 1 + int(WILD_SHARE * len(ordered)), 1 + len(ordered) // 20
    bulk = ordered[few:-few]
    # In a column that is nearly all one value, the others are events and not mistakes.
    if len(bulk) < 8 or ordered[tail] == ordered[-1 - tail]:
        return np.full(len(values), False)
    while True:
        reach = WILD_DISTANCE * np.ptp(bulk)
        low, high = bulk[0] - reach, bulk[-1] + reach
        grown = ordered[(low <= ordered) & (ordered <= high)]
        if len(grown) == len(bulk):
            return np.isfinite(values) & ((values < low) | (values > high))
        bulk = grown


def without_strays(node: Hashable, values: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    """New values, less those that are wild beside the ranges seen in training."""
    (low, high), reach = ranges, WILD_DISTANCE * (ranges[1] - ranges[0])
    wild = (reach > 0) & ((values < low - reach) | (values > high + reach))
    for column in np.flatnonzero(wild.mean(axis=0) > 0.25):
        raise InputError(
            f"{listed([node])} holds {values[wild[:, column], column][0]:g}, but in training "
            f"it ran from {low[column]:g} to {high[column]:g}. Check the data's units."
        )
    return np.where(wild, np.nan, values)


def filled(
    items: dict[Hashable, np.ndarray], rng: np.random.Generator
) -> dict[Hashable, np.ndarray]:
    """Each node's items, with every gap drawn from a regression on the rest of its row.

    A regression's own forecast would make the links look tighter than they are, so each
    draw has that regression's noise. Whole numbers stay whole, and all stay in range.
    """
    table = np.hstack(list(items.values()))
    gaps = np.isnan(table)
    if not gaps.any():
        return items
    centre, sd = np.nanmean(table, axis=0), np.nanstd(table, axis=0)
    z = np.nan_to_num((table - centre) / np.where(sd > 0, sd, 1))
    for _ in range(SWEEPS):
        z -= (drift := z.mean(axis=0))
        centre += drift * sd
        # A little ridge serves dummies and copies, and more of it a table with few rows.
        ridge = max(1e-6, (z.shape[1] / len(z)) ** 2)
        precision = np.linalg.inv(z.T @ z / len(z) + ridge * np.eye(z.shape[1]))
        for j in np.flatnonzero(gaps.any(axis=0)):
            noise = rng.standard_normal(gaps[:, j].sum()) / np.sqrt(precision[j, j])
            z[gaps[:, j], j] += noise - z[gaps[:, j]] @ precision[j] / precision[j, j]
    drawn = (centre + sd * z).clip(np.nanmin(table, axis=0), np.nanmax(table, axis=0))
    whole = (gaps | (table % 1 == 0)).all(axis=0)
    table = np.where(gaps, np.where(whole, drawn.round(), drawn), table)
    ends = np.cumsum([block.shape[1] for block in items.values()])
    return dict(zip(items, np.split(table, ends[:-1], axis=1), strict=True))
