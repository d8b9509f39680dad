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
from scipy.special import bdtrc

from retailcausal.checks import as_frame, numeric_values, require_columns, require_count

WINDOW = 9
# How far a mirror image may land from the usual cost, to be exact, a match, or near.
EXACT, MATCH, NEAR = 0.005, 0.02, 0.1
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
    table = as_frame(table)
    by = [by] if isinstance(by, str) else list(by)
    require_columns([*by, time, "Pr", "Pm"], table.columns)
    require_count("window", window, least=3, most=105)
    shelf, cost = numeric_values(table[["Pr", "Pm"]]).T
    rows = table[[*by, time]].reset_index(drop=True)
    series = rows.groupby(by, observed=True, dropna=False).ngroup() if by else 0
    rows = pd.DataFrame({"series": series, "time": rows[time], "cost": cost})
    medians = (
        rows.sort_values("time")
        .groupby("series")["cost"]
        .rolling(window, center=True, min_periods=1)
        .median()
    )
    usual = medians.droplevel("series").sort_index().to_numpy()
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
    return _totals(_by_period(table, time, _suspects(table, by, time)))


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

    Gives the table, with ``Pm`` mended and those rows marked in ``loss``, and the counts
    of :func:`sign_evidence` for the unsigned periods, with the ``first`` and the
    ``last`` of them. If none is found, the counts are None.

    >>> from retailcausal.data import load_juice
    >>> mended, found = mend_lost_signs(load_juice().query("store == 21"))
    >>> found["negative"], found["last"], found["suspect"] == int(mended["loss"].sum())
    (0, 160, True)
    """
    suspects = _suspects(table, by, time)
    periods = _by_period(table, time, suspects)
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
    cost, loss = table["Pm"].to_numpy(float, copy=True), np.zeros(len(table), bool)
    cost[losses.index], loss[losses.index] = losses["Pm"], True
    mended = table.assign(Pm=cost, loss=loss)
    if not unsigned:
        return mended, None
    return mended, _totals(periods.loc[times]) | {"first": times[0], "last": times[-1]}


def _suspects(table: pd.DataFrame, by: Sequence[Hashable], time: Hashable) -> pd.DataFrame:
    """The rows that may be losses, by position, and how far each mirror image misses."""
    rows = restore_losses(table, by, time).reset_index(drop=True)
    rows = rows[rows["loss"]]
    deep = 2 * rows["Pr"] - rows["Pm"] < 0.9 * rows["usual"]
    miss = (rows["Pm"] / rows["usual"] - 1).abs()
    kept = {"time": rows[time], "product": rows.get("product", 0), "miss": miss}
    marks = {"suspect": True, "deep": deep, "mirrored": deep & (miss < MATCH)}
    return rows[["Pr", "Pm"]].assign(**kept, **marks)


def _by_period(table: pd.DataFrame, time: Hashable, suspects: pd.DataFrame) -> pd.DataFrame:
    marks = {"rows": table["Pm"].notna(), "negative": table["Pm"] > table["Pr"]}
    counts = pd.DataFrame(marks).groupby(table[time].to_numpy()).sum()
    return counts.join(suspects.groupby("time")[COUNTS[2:]].sum()).fillna(0)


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
