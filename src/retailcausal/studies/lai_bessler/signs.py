"""The evidence that the archive's early margins have lost their minus signs."""

import numpy as np
import pandas as pd

from retailcausal.data.margins import mend_lost_signs, restore_losses, sign_evidence

LEAST_PRICE_RANGE = 0.02


def lose_signs(table: pd.DataFrame) -> pd.DataFrame:
    """The table with the Pm that its margins imply if their signs are dropped.

    >>> lose_signs(pd.DataFrame({"Pr": [3.0, 1.5], "Pm": [2.0, 2.0]}))["Pm"].tolist()
    [2.0, 1.0]
    """
    shelf = table["Pr"]
    # A margin cannot pass 100%, so the cost stays positive.
    return table.assign(Pm=np.maximum(shelf - (shelf - table["Pm"]).abs(), 0.01 * shelf))


def slopes_across_stores(table: pd.DataFrame) -> pd.Series:
    """The slope of Pm on Pr among stores, by product, week and ``below`` the usual cost.

    One cost for the whole chain gives a slope of 0, a protected margin about 1, and a
    lost sign 2. Groups whose shelf prices span less than 2% are left out.
    """
    rows = table.assign(below=restore_losses(table)["loss"])
    keys = ["product", "week", "below"]
    groups = rows.groupby(keys)
    x, y = (rows[name] - groups[name].transform("mean") for name in ("Pr", "Pm"))
    sums = rows[keys].assign(xy=x * y, xx=x * x).groupby(keys).sum()
    varied = groups["Pr"].max() / groups["Pr"].min() - 1 >= LEAST_PRICE_RANGE
    return (sums["xy"] / sums["xx"])[varied]


def sign_counts(table: pd.DataFrame) -> pd.DataFrame:
    """``sign_evidence`` before the first negative margin, and from that week on.

    ``slope`` is the median of :func:`slopes_across_stores` below the usual cost, and
    ``mended`` counts the rows that ``mend_lost_signs`` changes.
    """
    mended = mend_lost_signs(table)[0]["loss"]
    signed = table["week"] >= table.loc[table["Pm"] > table["Pr"], "week"].min()
    periods = []
    for _, rows in table.groupby(signed):
        first = rows["week"].min()
        weeks = f"{first} to {rows['week'].max()}"
        slopes = slopes_across_stores(rows)
        below = slopes[slopes.index.get_level_values("below")]
        found = {"mended": mended[rows.index].sum(), "slope": below.median()}
        periods.append({"weeks": weeks, "first": first, **sign_evidence(rows), **found})
    return pd.DataFrame(periods).round(2)
