"""The analysis of one product in all its stores, which a sweep repeats for each."""

from typing import Any

import numpy as np
import pandas as pd

from retailcausal import panel
from retailcausal.checks import InputError

ESTIMATES = ("elasticity", "pass_through", "long_run_pass_through")
NUMBERS = [name + end for name in ESTIMATES for end in ("", "_lower", "_upper")]
COLUMNS = ["stores", "periods", *NUMBERS[:3], "variation", *NUMBERS[3:], "moves_first"]
TIMINGS = {
    "cost": "The cost moves first: its past predicts the price.",
    "price": "In the records the price moves first, as it also would if the cost were "
    "noisy or an average over stock.",
    "both": "The past of each predicts the other, so neither alone moves first.",
    "neither": "Neither price nor cost is seen to move first.",
    "too few changes": "There are too few changes to say which moves first.",
}


def fit_product(
    rows: dict[str, Any], controls: list[str], unpriced: dict[str, int]
) -> dict[str, Any]:
    """One product's row of ``products.csv``.

    ``unpriced`` counts each product's rows that were left out for want of a price.
    """
    table = pd.DataFrame(
        {name: rows[name] for name in rows if name != "product"}, copy=False
    )
    row = {"stores": table["store"].nunique(), "periods": table["time"].nunique()}
    # If most periods without sales lack a price, the few that have one would pass for all
    # of them. Given none, the elasticity allows for their being unrecorded.
    partly = unpriced.get(rows["product"], 0) > np.sum(rows["Q"] == 0) > 0
    words = []
    for question in (_demand, _pass_through, _timing)[: 3 if "Pm" in table else 1]:
        try:
            sold = table[table["Q"] > 0] if partly and question is _demand else table
            found, said = question(sold, controls)
        except InputError as error:
            found, said = {}, str(error)
        except np.linalg.LinAlgError:
            found, said = {}, "An estimate broke down on these rows."
        row |= found
        words.append(said)
    return row | {"answer": " ".join(dict.fromkeys(words))}


def interval(estimate: float, lower: float, upper: float) -> str:
    """An estimate and its interval as text, or nothing if there is no estimate."""
    text = "" if np.isnan(estimate) else f"{estimate:z.2f} ({lower:z.2f} to {upper:z.2f})"
    return text.replace("-", "−")


def _named(name: str, found: Any) -> dict[str, float]:
    return {
        name: found.estimate,
        f"{name}_lower": found.lower,
        f"{name}_upper": found.upper,
    }


def _demand(table: pd.DataFrame, controls: list[str]) -> tuple[dict[str, Any], str]:
    found = panel.elasticity(table, "time", controls)
    said = "The data do not show whether a higher price lowers sales"
    if found.upper < 0:
        said = f"A price 1% higher lowers sales by {-found.estimate:.1f}%"
    elif found.lower > 0:
        said = "Sales rise with the price, so something else probably moves both"
    said += ", comparing stores in the same period."
    if found.variation == "over time":
        said = said.replace(
            "stores in the same period", "periods, so promotions may inflate it"
        )
    return _named("elasticity", found) | {"variation": found.variation}, said


def _pass_through(table: pd.DataFrame, controls: list[str]) -> tuple[dict[str, Any], str]:
    found = panel.pass_through(_costed(table), "time", controls)

    def change(by: panel.Interval) -> str:
        if not (by.lower > 0 or by.upper < 0):
            return "no clear change"
        return f"a {abs(by.estimate):.2f}% {'rise' if by.estimate > 0 else 'fall'}"

    said = f"A cost 1% higher goes with {change(found.immediate)} in price at once, and "
    if np.isnan(found.long_run.estimate):
        said += "the long run cannot be estimated."
    else:
        said += f"{change(found.long_run)} in the long run."
    named = _named("pass_through", found.immediate)
    return named | _named("long_run_pass_through", found.long_run), said


def _timing(table: pd.DataFrame, controls: list[str]) -> tuple[dict[str, Any], str]:
    found = panel.moves_first(_costed(table), "time", controls)
    said = TIMINGS[found.verdict]
    if found.verdict == "neither" and found.tests["pvalue"]["cost"] < 0.025:
        said += " The cost's past predicts the price, but no better than its future does."
    return {"moves_first": found.verdict}, said


def _costed(table: pd.DataFrame) -> pd.DataFrame:
    if table["Pm"].isna().all():
        raise InputError("No cost is recorded.")
    return table
