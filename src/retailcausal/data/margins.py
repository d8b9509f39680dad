"""Margins that have lost their minus sign.

A shelf price :math:`P_r` below the cost :math:`C` gives a negative margin. If the
file holds its absolute value, the manufacturer price computed from it is

.. math:: P_m = P_r (1 - |1 - C / P_r|) = 2 P_r - C,

which falls two cents for each cent off the shelf price, while the cost stands still.
"""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import bdtrc

from retailcausal.checks import (
    as_frame,
    as_list,
    numeric_values,
    require_columns,
    require_count,
)

WINDOW = 9
# How far a mirror image may land from a cost, to be the same, exact, a match, or near.
SAME, EXACT, MATCH, NEAR = 0.0005, 0.005, 0.02, 0.1
CHANCE = 0.001
COUNTS = ["rows", "negative", "suspect", "deep", "mirrored"]


def restore_losses(
    table: pd.DataFrame,
    by: Sequence[Hashable] = ("store", "product"),
    time: Hashable = "week",
    window: int = WINDOW,
) -> pd.DataFrame:
    """A copy of a table in which margins that look like losses are read as losses.

    A row's ``usual`` cost is the median ``Pm`` of the ``window`` rows round it in its
    series. Where ``Pr`` is below that, the mirror image ``2 Pr - Pm`` is nearer to it
    than ``Pm`` is, and takes its place; ``loss`` marks those rows. The rule would
    mistake a deep one-week trade deal for a loss, so :func:`mend_lost_signs` applies it
    only to periods that have lost their signs. It also needs losses to be rare:
    frequent ones drag the median down, and are missed.

    >>> weeks = pd.DataFrame({"week": [1, 2, 3], "Pr": [3, 1.5, 3], "Pm": [2, 1.0, 2]})
    >>> restore_losses(weeks, by=[])["Pm"].tolist()
    [2.0, 2.0, 2.0]
    """
    table, by = as_frame(table), as_list(by)
    require_columns([*by, time, "Pr", "Pm"], table.columns)
    require_count("window", window, least=3, most=105)
    shelf, cost = numeric_values(table[["Pr", "Pm"]]).T
    rows = table[[*by, time]].reset_index(drop=True)
    series = rows.groupby(by or (lambda _: 0), observed=True, dropna=False).ngroup()
    usual = _usual(cost, series.to_numpy(), pd.factorize(rows[time], sort=True)[0], window)
    loss = (cost < shelf) & (shelf < usual)
    return table.assign(Pm=np.where(loss, 2 * shelf - cost, cost), usual=usual, loss=loss)


def sign_evidence(
    table: pd.DataFrame,
    by: Sequence[Hashable] = ("store", "product"),
    time: Hashable = "week",
) -> dict[str, int]:
    """Counts that tell whether a table's margins have lost their signs.

    ``negative`` rows have a margin below zero, which shows that signs are kept.
    ``suspect`` rows have a positive margin at a shelf price below the usual cost.
    Of those, ``deep`` ones have a ``Pm`` more than 10% below it, and in ``mirrored``
    ones of these the mirror image lands within 2% of it. A trade deal has no
    reason to land there; a lost sign does whenever the cost is steady.

    >>> weeks = pd.DataFrame({"week": [1, 2, 3], "Pr": [3, 1.5, 3], "Pm": [2, 1.0, 2]})
    >>> sign_evidence(weeks, by=[])
    {'rows': 3, 'negative': 0, 'suspect': 1, 'deep': 1, 'mirrored': 1}
    """
    return _totals(_examine(as_frame(table), by, time)[1])


def mend_lost_signs(
    table: pd.DataFrame,
    by: Sequence[Hashable] = ("store", "product"),
    time: Hashable = "week",
    *,
    always: bool = False,
) -> tuple[pd.DataFrame, dict[str, Any] | None]:
    """Find the periods whose margins have no sign, and restore the losses in those alone.

    Periods that record losses cut the calendar into stretches. A stretch has lost its
    signs if a fifth of its deep dips in cost are mirrored (see :func:`sign_evidence`),
    on three occasions or more, and chance cannot explain it: either too many mirror
    images are exact, or losses are too common elsewhere for so long a stretch to have
    none. With ``always``, the longest stretch is mended even without such evidence.

    A store that sells at a loss for weeks on end hides its usual cost. So a row is also
    mended if its mirror image is a cost that the product had in any store about then.

    Gives the table, with ``Pm`` mended and those rows marked in ``loss``, and the counts
    of :func:`sign_evidence` for the unsigned periods, with the ``first`` and the
    ``last`` of them. If none is found, the counts are None.

    >>> from retailcausal.data import load_juice
    >>> mended, found = mend_lost_signs(load_juice().query("store == 21"))
    >>> found["negative"], found["last"], bool(mended["loss"].any())
    (0, 160, True)
    """
    table = as_frame(table)
    suspects, periods = _examine(table, by, time)
    signed = periods["negative"] > periods["mirrored"]
    stretches = [part.index for _, part in periods[~signed].groupby(signed.cumsum())]
    unsigned = [
        stretch
        for stretch in stretches
        if _has_lost_signs(suspects[suspects["time"].isin(stretch)], stretch, signed)
    ]
    chosen = unsigned or sorted(stretches, key=len)[-1:] * always
    times = [period for stretch in chosen for period in stretch]
    losses = suspects[suspects["time"].isin(times)]
    loss = np.zeros(len(table), bool)
    loss[losses.index] = True
    mended = table.assign(loss=loss)
    if len(losses):
        mended["Pm"] = table["Pm"].mask(loss, 2 * table["Pr"] - table["Pm"])
    if not unsigned:
        return mended, None
    return mended, _totals(periods.loc[times]) | {"first": times[0], "last": times[-1]}


def _usual(
    cost: np.ndarray, series: np.ndarray, period: np.ndarray, window: int, rows: Any = ...
) -> np.ndarray:
    """The median of the costs round each of the rows, in its own series."""
    # Laid end to end, with blanks between them, all series slide past one window.
    order, places = np.lexsort((period, series)), np.empty(len(cost), int)
    places[order] = np.arange(len(cost)) + window * series[order].astype(int)
    line = np.full(places.max() + window, np.nan)
    line[places + window // 2] = cost
    ranked = np.sort(sliding_window_view(line, window)[places[rows]])
    each, known = np.arange(len(ranked)), window - np.isnan(ranked).sum(axis=1)
    return (ranked[each, (known - 1) // 2] + ranked[each, known // 2]) / 2


def _examine(
    table: pd.DataFrame, by: Sequence[Hashable], time: Hashable
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that may be losses, and each period's counts. One product at a time."""
    by = as_list(by)
    require_columns([*by, time, "Pr", "Pm"], table.columns)
    numeric_values(table[["Pr", "Pm"]].head())  # Text, or an empty table, is refused here.
    shelf, cost = (table[name].to_numpy(float) for name in ("Pr", "Pm"))
    period, times = pd.factorize(table[time], sort=True, use_na_sentinel=False)
    store = pd.Categorical(table["store"]).codes + 1 if "store" in by else 0 * period
    keys = [key for key in by if key != "store"] or np.zeros(len(table), bool)
    found = []
    for own in table.groupby(keys, observed=True, dropna=False).indices.values():
        kept, usual = _possible_losses(shelf[own], cost[own], store[own], period[own])
        found.append((own[kept], usual, np.full(len(kept), own[0])))
    at, usual, product = map(np.concatenate, zip(*found, strict=True))
    rows = pd.DataFrame({"product": product, "Pr": shelf[at], "Pm": cost[at]}, index=at)
    rows["time"], rows["suspect"] = times[period[at]], shelf[at] < usual
    rows["miss"] = ((2 * rows["Pr"] - rows["Pm"]) / usual - 1).abs()
    rows["deep"] = rows["suspect"] & (rows["Pm"] < 0.9 * usual)
    rows["mirrored"] = rows["deep"] & (rows["miss"] < MATCH)
    marks = {"rows": ~np.isnan(cost), "negative": cost > shelf}
    counts = {name: np.bincount(period, mark) for name, mark in marks.items()}
    totals = rows.groupby("time")[COUNTS[2:]].sum()
    return rows, pd.DataFrame(counts, times).join(totals).fillna(0)


def _possible_losses(
    shelf: np.ndarray, cost: np.ndarray, store: np.ndarray, period: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One product's rows that may be losses, and the usual cost of each."""
    cheap = np.flatnonzero((cost < shelf) & (shelf < np.fmax.reduce(cost)))
    usual = _usual(cost, store, period, WINDOW, cheap)
    highest = np.full(period.max() + WINDOW, np.nan)
    np.fmax.at(highest, period + WINDOW // 2, cost)
    nearby = sliding_window_view(highest, WINDOW)[period[cheap]]
    mirror = (2 * shelf - cost)[cheap, None]
    seen = (np.abs(nearby - mirror) < SAME * mirror) & (nearby > shelf[cheap, None])
    kept = (shelf[cheap] < usual) | seen.any(axis=1)
    return cheap[kept], usual[kept]


def _totals(periods: pd.DataFrame) -> dict[str, Any]:
    return {name: int(periods[name].sum()) for name in COUNTS}


def _has_lost_signs(suspects: pd.DataFrame, stretch: pd.Index, signed: pd.Series) -> bool:
    deep = suspects[suspects["deep"]]
    if deep["mirrored"].sum() < max(3, 0.2 * len(deep)):
        return False
    # One promotion, in many stores or repeated to the cent, is one occasion.
    occasions = deep.groupby(["product", "time"], observed=True)[["Pr", "Pm", "miss"]]
    miss = occasions.median().drop_duplicates(["Pr", "Pm"])["miss"]
    exact, matching, near = ((miss < most).sum() for most in (EXACT, MATCH, NEAR))
    as_many_exact = bdtrc(exact - 1, near, EXACT / NEAR)
    elsewhere = signed.drop(stretch)
    # The 20 keeps a few periods at the end of a file from setting the rate.
    as_long_without = (1 - elsewhere.sum() / (len(elsewhere) + 20)) ** len(stretch)
    return bool(matching >= 3 and min(as_many_exact, as_long_without) < CHANCE)
