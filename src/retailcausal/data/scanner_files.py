"""Read scanner data, in the official Dominick's layout or as a plain table."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from retailcausal.checks import InputError, as_list, listed, require_choice
from retailcausal.data.official import read_products
from retailcausal.data.reading import cells
from retailcausal.data.reading.date_parts import join_date_parts
from retailcausal.data.reading.periods import Periods, read_periods
from retailcausal.data.reading.tables import Source, Table, read_table
from retailcausal.data.scanner_columns import (
    CONTROL,
    assign_roles,
    known_names,
    named_columns,
)
from retailcausal.display import Displayed
from retailcausal.sweep import working

KEYS = ["store", "product"]
MARGIN_UNITS = ("percent", "fraction", "money")
MEASURES = ("price", "quantity", "cost", "margin", "bundle", "ok")
MOST_LEVELS = 100


@dataclass(frozen=True, repr=False, eq=False)
class ScannerData(Displayed):
    """The usable rows of a scanner file, and an account of the others.

    ``table`` has ``store``, ``product``, ``time``, ``Pr``, ``Pm`` if the file has a cost,
    ``Q``, and the columns that ``controls`` lists. ``time`` counts steps, and ``labels``
    gives each as the file writes it. ``left_out`` has one row for each run of consecutive
    periods dropped for one reason. ``columns`` names the column read for each role, and
    ``chosen`` the stores and products asked for.
    """

    table: pd.DataFrame
    left_out: pd.DataFrame
    names: dict[str, str]
    columns: dict[str, str]
    controls: list[str]
    chosen: dict[str, list[str]]
    step: str
    labels: dict[int, str]
    notes: list[str]

    @property
    def span(self) -> tuple[str, str]:
        """The first and the last time, as the file writes them."""
        return self.labels[min(self.labels)], self.labels[max(self.labels)]

    def when(self, time: int) -> str:
        """A time for a sentence, such as ``week 187`` or ``2024-01-31``."""
        label = self.labels[time]
        return (
            f"{self.step} {label}" if label.isdecimal() and self.step.isalpha() else label
        )

    def series(self) -> dict[tuple[str, str], pd.DataFrame]:
        """Each series as a table for ``rc.var_lingam(table, time="time")``."""
        groups = self.table.drop(columns=KEYS).groupby([self.table[key] for key in KEYS])
        return {key: rows.reset_index(drop=True) for key, rows in groups}

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        headline = (
            f"{len(self.table):,} usable rows, one every {self.step}, from {self.span[0]} "
            f"to {self.span[1]}; {self.left_out['rows'].sum():,} left out"
        )
        read = ", ".join(f"{role} from {name}" for role, name in self.columns.items())
        return headline, {"Columns": read, "First rows": self.table.head()}


class Parts(Mapping[Any, dict[str, Any]]):
    """The columns of each series, or of each product, copied only when they are asked for.

    ``table`` is a :class:`ScannerData`'s. A part has its stores as numbers, and one code
    under ``product``.
    """

    def __init__(self, table: pd.DataFrame, by_product: bool = False) -> None:
        codes = [table[key].cat.codes.to_numpy() for key in KEYS]
        self.columns = {name: table[name].to_numpy() for name in table.columns.drop(KEYS)}
        self.columns["store"] = codes[0]
        starts = np.flatnonzero(_changes(*codes))
        firsts = table[KEYS].iloc[starts].to_numpy().tolist()
        spans = map(slice, starts, [*starts[1:], None], strict=False)
        self.spans: dict[Any, list[slice]] = {}
        for (store, product), span in zip(firsts, spans, strict=False):
            key = product if by_product else (store, product)
            self.spans.setdefault(key, []).append(span)

    def __getitem__(self, key: Any) -> dict[str, Any]:
        return {"product": key if isinstance(key, str) else key[1]} | {
            name: np.concatenate([column[span] for span in self.spans[key]])
            for name, column in self.columns.items()
        }

    def __iter__(self) -> Iterator[Any]:
        return iter(self.spans)

    def __len__(self) -> int:
        return len(self.spans)


@working("Reading rows")
def read_scanner(
    source: Source,
    *,
    stores: Iterable[object] | None = None,
    products: Iterable[object] | None = None,
    columns: Mapping[str, str] | None = None,
    controls: Iterable[str] = (),
    margin_unit: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    empty: Iterable[object] = (),
    sheet: str | None = None,
    product_file: Source | None = None,
    skip_absent: bool = False,
    for_logs: bool = False,
    keep_costless: bool = False,
) -> ScannerData:
    """Read the retail price, the cost and the quantity of each store and product.

    Pr is the price over the size of its bundle, and Pm is the cost, or else
    Pr (1 - margin / 100). A row with a price of 0, with OK = 0 or with an empty cell
    becomes a gap. ``columns`` maps roles to the file's names, as in
    ``{"price": "Preis"}``. ``margin_unit``, ``decimal`` and ``dates`` settle what a
    file leaves ambiguous, and ``empty`` adds spellings of a missing value. A chosen
    store or product must be in the file, unless ``skip_absent`` is set. With
    ``for_logs``, a quantity of 0 is a gap too. With ``keep_costless``, a row that lacks
    only its cost stays. A control that holds words becomes a column of 0 and 1 for each
    word but the first, and an empty cell counts as a word.

    >>> rows = pd.DataFrame({"WEEK": [1, 2, 3], "MOVE": [7, 0, 9], "QTY": [1, 1, 2],
    ...                      "PRICE": [2.0, 0.0, 3.0], "PROFIT": [25, 0, 10]})
    >>> read_scanner(rows).table[["time", "Pr", "Pm", "Q"]]
       time   Pr    Pm    Q
    0     1  2.0  1.50  7.0
    1     3  1.5  1.35  9.0
    """
    require_choice("margin_unit", margin_unit, (None, *MARGIN_UNITS))
    named, blanks = named_columns(columns), cells.empty_spellings(empty)
    given = zip(KEYS, map(as_list, (stores, products)), strict=True)
    chosen = {
        key: [cells.code(value) for value in values] for key, values in given if values
    }
    names = {} if product_file is None else read_products(product_file)
    controls = list(map(str, as_list(controls)))
    choose = partial(assign_roles, named=named, needed=chosen, controls=controls)
    file = read_table(source, known_names(named), choose, keep=chosen, sheet=sheet)
    rows = join_date_parts(_chosen_rows(file, chosen, skip_absent), file.headers, blanks)
    place = partial(_place, rows)
    store, product = (rows[key].cat.codes.to_numpy(np.int64) for key in KEYS)
    series = store * (product.max() + 1) + product
    series = series.astype(np.min_scalar_type(-series.max() - 1))
    del store, product  # At 18 million rows, each such array is 145 MB.
    periods = read_periods(rows["time"], series, file.headers["time"], place, dates, blanks)
    order = np.lexsort((periods.numbers, series)).astype(np.min_scalar_type(len(rows)))
    keyed = _keyed(rows, file.headers, ~np.isnan(periods.numbers))
    _refuse_repeats(rows, order[keyed[order]], series, periods)
    dummies = {role: _dummies(rows[role], blanks) for role in rows if CONTROL in role}
    numeric = [role for role in MEASURES if role in rows]
    numeric += [role for role, made in dummies.items() if made is None]
    read = cells.read_numbers(rows[numeric], file.headers, place, decimal, blanks)
    commas = any(column.mark == "comma" for column in read.values())
    values, reasons, meaning = _variables(
        read, keyed, file.headers, margin_unit, for_logs, keep_costless
    )
    values |= _controls(dummies, read)
    held = [name for name in values if name not in ("Pr", "Pm", "Q")]
    read.clear()  # Each column is now freed as soon as its usable rows are copied.
    usable, dropped = order[reasons.isna()[order]], order[reasons.notna()[order]]
    table = {key: rows[key].array[usable] for key in KEYS}
    table |= {name: values.pop(name)[usable] for name in list(values)}
    frame = pd.DataFrame(table, copy=False)
    frame.insert(2, "time", pd.Series(periods.numbers[usable].astype(int), copy=False))
    return ScannerData(
        table=frame,
        left_out=_runs(rows, dropped, series, periods.numbers, reasons),
        names=_names(rows, names),
        columns={role: name for role, name in file.headers.items() if role in rows},
        controls=held,
        chosen=chosen,
        step=periods.step,
        labels=_period_labels(rows, periods.numbers),
        notes=[*file.notes, *["Commas were read as decimal marks."] * commas, *meaning],
    )


def _chosen_rows(
    file: Table, chosen: dict[str, list[str]], skip_absent: bool
) -> pd.DataFrame:
    """The rows of the chosen stores and products, with their codes read."""
    rows = file.cells
    filled = np.zeros(len(rows), bool)
    for role in rows:
        positions, texts = cells.spellings(rows[role])
        filled |= np.array([text != "" for text in texts])[positions]
        if filled.all():
            break
    for key in KEYS:
        column = rows[key] if key in rows else pd.Series(np.nan, rows.index)
        rows[key] = cells.read_codes(column, file.headers.get(key, key))
    for key, codes in chosen.items():
        present = list(rows[key].cat.categories)
        matches = {code: _matching(code, present) for code in codes}
        absent = [code for code, found in matches.items() if not found]
        if absent and not skip_absent:
            raise _no_rows(chosen if rows.empty else chosen | {key: absent}, file.headers)
        filled &= (
            rows[key].isin([c for found in matches.values() for c in found]).to_numpy()
        )
    if not filled.any():
        what = "of the chosen stores and products" if chosen else "below the header"
        raise InputError(f"There are no rows {what}. Check the file and the options.")
    return rows if filled.all() else rows[filled].reset_index(drop=True)


def _no_rows(chosen: dict[str, list[str]], headers: Mapping[str, str]) -> InputError:
    what = " with ".join(f"{key} {listed(codes)}" for key, codes in chosen.items())
    where = listed(headers[key] for key in chosen)
    return InputError(f"No row has {what}. Check the file's codes under {where}.")


def _matching(code: str, present: list[str]) -> list[str]:
    """A code as it is written, or else with any number of leading zeros."""
    if code in present or not code.isdecimal():
        return [code] if code in present else []
    return [other for other in present if other and other.lstrip("0") == code.lstrip("0")]


def _keyed(rows: pd.DataFrame, headers: Mapping[str, str], timed: np.ndarray) -> np.ndarray:
    """Whether each row has its time, and its store and product if the file has those."""
    keyed = timed
    for key in (key for key in KEYS if key in headers):
        named = (rows[key] != "").to_numpy()
        if np.sum(timed & named) < timed.sum() / 2:
            raise InputError(
                f"Most rows have no {key} under {headers[key]!r}. If each is written only "
                "on its first row, as in a pivot table, fill it down."
            )
        keyed = keyed & named
    return keyed


def _place(rows: pd.DataFrame, row: int) -> str:
    keys = [f"{key} {rows[key].iloc[row]}" for key in KEYS if rows[key].iloc[row]]
    return ", ".join([*keys, f"time {_labels(rows, [row])[0]}"])


def _labels(rows: pd.DataFrame, positions: Any) -> np.ndarray:
    """Times as the file writes them."""
    codes, texts = cells.spellings(rows["time"].iloc[positions])
    labels = [cells.code(text).removesuffix(" 00:00:00") for text in texts]
    return np.array(labels, dtype=object)[codes]


def _changes(*columns: Any) -> np.ndarray:
    """Whether each row differs from the one before in any of the columns."""
    changed = np.ones(len(columns[0]), bool)
    changed[1:] = np.any([np.diff(column) != 0 for column in columns], axis=0)
    return changed


def _refuse_repeats(
    rows: pd.DataFrame, order: np.ndarray, series: np.ndarray, periods: Periods
) -> None:
    repeats = order[~_changes(series[order], periods.numbers[order])]
    if repeats.size:
        shown = "; ".join(dict.fromkeys(_place(rows, row) for row in repeats[:3]))
        more = f" and {repeats.size - 3:,} more" if repeats.size > 3 else ""
        raise InputError(
            f"Two rows have the same store, product and {periods.step}: {shown}{more}. "
            "Keep one row for each, or name the column that tells them apart, as in "
            "--column product=NAME or --column year=NAME."
        )


def _dummies(column: pd.Series, blanks: frozenset[str]) -> pd.DataFrame | None:
    """A control of words, or a flag with blanks, as dummies. None for one of numbers."""
    codes, texts = cells.spellings(column)
    words = np.array(["" if text.lower() in blanks else text for text in texts])
    filled = set(words) - {""}
    numbers = [w for w in filled if re.fullmatch(r"\W*\d[\d.,'’ ]*([eE][-+]?\d+)?\D*", w)]
    if len(filled) > 1 and len(numbers) > len(filled) / 2:
        return None
    if len(filled) > MOST_LEVELS:
        raise InputError(
            f"The {column.name} has {len(filled):,} different words, and the limit is "
            f"{MOST_LEVELS}. Group them, or leave it out."
        )
    levels = sorted(set(words[np.unique(codes)]))
    return pd.DataFrame({level: (words == level)[codes] for level in levels[1:]})


def _controls(
    dummies: dict[str, pd.DataFrame | None], read: dict[str, cells.Numbers]
) -> dict[str, np.ndarray]:
    """The controls' columns, under the file's names unless the table needs those."""
    held: dict[str, np.ndarray] = {}
    for role, made in dummies.items():
        name = role.removeprefix(CONTROL)
        if made is not None:
            held |= {f"{name}={level}": made[level].to_numpy(np.int8) for level in made}
        else:
            own = name in (*KEYS, "time", "Pr", "Pm", "Q", "loss", "week", "period")
            held[role if own else name] = read[role].values
    return held


def _variables(
    read: dict[str, cells.Numbers],
    keyed: np.ndarray,
    headers: Mapping[str, str],
    margin_unit: str | None,
    for_logs: bool,
    keep_costless: bool,
) -> tuple[dict[str, np.ndarray], pd.Categorical, list[str]]:
    """Pr, Pm and Q, the first reason to drop each row, and how a margin was understood.

    The arithmetic is done in place, since the columns may fill much of the memory.
    """
    price, sold, notes = read["price"].values, read["quantity"].values, []
    optional = ("ok", *["cost", "margin"] * keep_costless)
    faults = {
        "no store, product or time": ~keyed,
        "marked OK = 0": "ok" in read and read.pop("ok").values == 0,
        "price of 0": price == 0,
        "negative price": price < 0,
        **{f"empty {r}": np.isnan(read[r].values) for r in read if r not in optional},
        "bundle of 0 or less": "bundle" in read and read["bundle"].values <= 0,
    }
    if "bundle" in read:
        np.divide(
            price, read.pop("bundle").values, price, where=~faults["bundle of 0 or less"]
        )
    costs = read.get("cost") or read.get("margin")
    values = {"Pr": price, **({"Pm": costs.values} if costs else {}), "Q": sold}
    if "margin" in read:
        unit = _margin_unit(read["margin"], price > 0, headers["margin"], margin_unit)
        cost = values["Pm"]
        if unit == "money":
            np.subtract(price, cost, out=cost)
        else:
            cost /= -100 if unit == "percent" else -1
            cost += 1
            cost *= price
        meaning = {"percent": "a percentage of", "fraction": "a fraction of"}
        notes = [
            f"The margin was read as {meaning.get(unit, 'money taken off')} the price."
        ]
    if costs and keep_costless:
        # Where nothing was sold, a margin of 0 is only a placeholder.
        costs.values[(costs.values <= 0) | ((sold == 0) & (costs.values == price))] = np.nan
    faults["cost of 0 or less"] = "Pm" in values and values["Pm"] <= 0
    faults["negative quantity"] = sold < 0
    faults["quantity of 0, which has no logarithm"] = for_logs and sold == 0
    first = np.full(len(price), -1, np.int16)
    for number, fault in reversed(list(enumerate(faults.values()))):
        first[fault] = number
    return values, pd.Categorical.from_codes(first, list(faults)), notes


def _margin_unit(
    margin: cells.Numbers, sold: np.ndarray, header: str, unit: str | None
) -> str:
    if margin.unit == "%":
        return "percent"
    # By the majority, so that one wild value does not pass fractions off as percentages.
    sized = sold & ((margin.values > 0) | (margin.values < 0))
    within = sized & (margin.values <= 1) & (margin.values >= -1)
    small = 0 < sized.sum() <= 2 * within.sum()
    sign = margin.unit or cells.currency_in(header)
    if unit is None and (small or sign):
        seen = f"is written with {sign!r}" if sign else "lies within -1 and 1"
        raise InputError(
            f"The margin in {header!r} {seen}. Is it a fraction or a percentage of the "
            "price, or money? Say so with --margin-unit fraction, percent or money."
        )
    return unit or "percent"


def _runs(
    rows: pd.DataFrame,
    dropped: np.ndarray,
    series: np.ndarray,
    times: np.ndarray,
    reasons: pd.Categorical,
) -> pd.DataFrame:
    """Dropped rows, with consecutive periods that share a reason as one line."""
    offsets = np.nan_to_num(times[dropped] - np.arange(len(dropped)), nan=0.5)
    starts = np.flatnonzero(_changes(series[dropped], reasons.codes[dropped], offsets))
    counts = np.diff(starts, append=len(dropped))
    first, last = dropped[starts], dropped[starts + counts - 1]
    runs = rows[KEYS].iloc[first].reset_index(drop=True)
    labels = {"first": _labels(rows, first), "last": _labels(rows, last)}
    return runs.assign(**labels, rows=counts, reason=reasons[first])


def _period_labels(rows: pd.DataFrame, times: np.ndarray) -> dict[int, str]:
    firsts = np.flatnonzero(~rows["time"].duplicated().to_numpy() & ~np.isnan(times))
    if not firsts.size:
        raise InputError("The column of weeks or dates is empty. Check the file.")
    return dict(zip(times[firsts].astype(int).tolist(), _labels(rows, firsts), strict=True))


def _names(rows: pd.DataFrame, listed_names: dict[str, str]) -> dict[str, str]:
    """Each product's description, from the product file or else from its first row."""
    names = {}
    if "name" in rows:
        firsts = rows[["product", "name"]].dropna().drop_duplicates("product")
        names = {product: cells.code(name) for product, name in firsts.to_numpy()}
    for product in rows["product"].cat.categories:
        if name := listed_names.get(product) or listed_names.get(product.lstrip("0")):
            names[product] = name
    return names
