"""A long table of one product, checked and turned into arrays."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from retailcausal.checks import (
    InputError,
    as_frame,
    as_list,
    listed,
    numeric_values,
    require_columns,
    with_dummies,
)
from retailcausal.periods import period_numbers

# Log prices that differ by less than this differ by rounding, and not by choice.
ROUNDING = 0.005
MOST_CELLS = 50_000_000
MOST_CONTROLS = 100


class Rows(NamedTuple):
    """The complete rows. Stores are numbered from 0, and periods count from the first.

    ``positions`` says where each row stood in the table.
    """

    store: np.ndarray
    period: np.ndarray
    values: np.ndarray
    controls: np.ndarray
    positions: np.ndarray

    def where(self, keep: np.ndarray) -> Rows:
        """The rows for which ``keep`` is true."""
        return self if keep.all() else Rows(*(field[keep] for field in self))


def panel_rows(
    table: Any, columns: Sequence[Hashable], time: Hashable, controls: Any = ()
) -> Rows:
    """The rows that have every column and control. A table with no ``store`` is one store."""
    table, controls = as_frame(table), list(dict.fromkeys(as_list(controls)))
    keys = [name for name in ("store", time) if name in table.index.names]
    table = table.reset_index([name for name in keys if name not in table.columns])
    require_columns([time, *columns, *controls], table.columns)
    if taken := [name for name in controls if name in ("store", time, *columns)]:
        raise InputError(
            f"{listed(taken)} is in the model already. It cannot be a control."
        )
    values = numeric_values(table[list(columns)], min_columns=1)
    stores = (
        pd.factorize(table["store"])[0] if "store" in table else np.zeros(len(table), int)
    )
    period, held = _periods(table[time]), _control_values(table[controls])
    complete = (stores >= 0) & ~np.isnan(period + values.sum(axis=1) + held.sum(axis=1))
    if not complete.any():
        raise InputError(f"No row has all of {listed([time, *columns, *controls])}.")
    period = np.where(complete, period - period[complete].min(), 0).round().astype(int)
    rows = Rows(stores, period, values, held, np.arange(len(table))).where(complete)
    _require_one_product(rows)
    return rows


def logarithm(values: np.ndarray, name: Hashable) -> np.ndarray:
    """The logarithm of a price, which must be positive."""
    if (values <= 0).any():
        raise InputError(
            f"{listed([name])} is 0 or less in {np.sum(values <= 0):,} rows. Leave those out, "
            "or mark the price as missing."
        )
    return np.log(values)


def independent_columns(design: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Whether each column adds more than rounding, against ``sizes``, to those before it."""
    basis, adds = np.empty((len(design), 0)), []
    for column, size in zip(design.T, sizes, strict=True):
        new = column - basis @ (basis.T @ column)
        adds.append(np.linalg.norm(new) > 1e-6 * size)
        if adds[-1]:
            basis = np.column_stack([basis, new / np.linalg.norm(new)])
    return np.array(adds, dtype=bool)


def _periods(times: pd.Series) -> np.ndarray:
    codes, distinct = pd.factorize(times)
    numbers: Any = period_numbers(distinct.rename(times.name)) if len(distinct) else []
    return np.append(numbers, np.nan)[codes]


def _control_values(controls: pd.DataFrame) -> np.ndarray:
    if controls.columns.empty:
        return np.empty((len(controls), 0))
    dummies, _ = with_dummies(controls, list(controls))
    return numeric_values(dummies, min_columns=0, max_columns=MOST_CONTROLS)


def _require_one_product(rows: Rows) -> None:
    stores, periods = rows.store.max() + 1, rows.period.max() + 1
    if int(stores) * int(periods) > MOST_CELLS:
        raise InputError(
            f"{stores:,} stores by {periods:,} periods is past the limit of {MOST_CELLS:,}. "
            "Check the times, or use fewer stores."
        )
    if np.bincount(rows.store * periods + rows.period).max() > 1:
        raise InputError(
            "Two rows have the same store and period. Pass one product at a time, with "
            "its stores in a column named 'store'."
        )
