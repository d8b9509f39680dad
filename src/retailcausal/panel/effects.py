r"""Store and period effects: :math:`x_{st} = a_s + b_t + \tilde x_{st}`.

What a store always has, such as its size, goes into :math:`a_s`. What all stores share
in a period, such as the chain's advertising, goes into :math:`b_t`.
"""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from retailcausal.checks import as_frame, as_list
from retailcausal.panel.rows import Rows, panel_rows


def fit_effects(
    store: np.ndarray, period: np.ndarray, x: np.ndarray, weight: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The store and period effects of each column of ``x``, by weighted least squares.

    Subtracting means would do if every store had every period. With gaps, the effects
    solve a linear system, of the size of whichever there are fewer of.
    """
    stores, periods = store.max() + 1, period.max() + 1
    if stores > periods:
        return fit_effects(period, store, x, weight)[::-1]
    weight = np.ones(len(x)) if weight is None else weight
    cells = np.bincount(store * periods + period, weight, stores * periods)
    grid = cells.reshape(stores, periods)
    by_store, by_period = (
        np.column_stack([np.bincount(group, weight * column) for column in x.T])
        for group in (store, period)
    )
    totals = np.maximum(grid.sum(axis=0), np.finfo(float).tiny)[:, None]
    system = np.diag(grid.sum(axis=1)) - grid @ (grid.T / totals)
    # A constant can move between the two sets of effects. A trace of ridge settles it.
    system += np.diag(1e-11 * grid.sum(axis=1) + ~grid.any(axis=1))
    a = np.linalg.solve(system, by_store - grid @ (by_period / totals))
    return a, (by_period - grid.T @ a) / totals


def within(
    store: np.ndarray, period: np.ndarray, x: np.ndarray, weight: np.ndarray | None = None
) -> np.ndarray:
    """What is left of each column once its store and period effects are taken out."""
    a, b = fit_effects(store, period, x, weight)
    return x - a.take(store, axis=0) - b.take(period, axis=0)


def period_means(rows: Rows, x: np.ndarray) -> np.ndarray:
    """Each column in the average store, with a row for each period and NaN for a gap."""
    a, b = fit_effects(rows.store, rows.period, x)
    present = np.bincount(rows.period)[:, None] > 0
    return np.where(present, b + a[rows.store].mean(axis=0), np.nan)


def remove_effects(
    table: Any, columns: Sequence[Hashable], time: Hashable = "week"
) -> pd.DataFrame:
    """The columns less their store and period effects, for the rows that have them all.

    Take logarithms first if effects are in proportion, as they are for sales.

    >>> table = pd.DataFrame({"store": list("AABB"), "week": [1, 2, 1, 2], "Q": [1, 2, 3, 8]})
    >>> remove_effects(table, ["Q"])["Q"].round(6).tolist()
    [1.0, -1.0, -1.0, 1.0]
    """
    rows = panel_rows(table, as_list(columns), time)
    left = within(rows.store, rows.period, rows.values)
    return pd.DataFrame(left, as_frame(table).index[rows.positions], as_list(columns))


def chain_series(
    table: Any, columns: Sequence[Hashable], time: Hashable = "week"
) -> pd.DataFrame:
    """The columns in the average store, period by period.

    Unlike a plain mean, it does not move when a dear store's row happens to be missing.

    >>> table = pd.DataFrame({"store": list("AAB"), "week": [1, 2, 1], "Pr": [2, 2, 5]})
    >>> chain_series(table, ["Pr"])["Pr"].round(6).tolist()
    [3.0, 3.0]
    """
    table = as_frame(table)
    rows = panel_rows(table, as_list(columns), time)
    periods, first = np.unique(rows.period, return_index=True)
    times = table[time] if time in table else table.index.get_level_values(time)
    index = pd.Index(times)[rows.positions[first]]
    return pd.DataFrame(period_means(rows, rows.values)[periods], index, as_list(columns))
