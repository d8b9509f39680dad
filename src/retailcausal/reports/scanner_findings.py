"""What the scanner found, as tables and as the sentences that open its report."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from retailcausal.data.scanner_files import ScannerData
from retailcausal.display import Displayed
from retailcausal.reports.products import ESTIMATES, NUMBERS, interval
from retailcausal.reports.series import PAIRS, SeriesSettings

NO_COSTS = "No column of costs or margins was found, so only demand was analysed."
CLAUSES = {
    "cost": "the cost moves first",
    "price": "the price moves first (as under a noisy or averaged cost)",
    "both": "price and cost each predict the other",
    "neither": "neither price nor cost moves first",
    "too few changes": "there are too few changes to say which moves first",
}


@dataclass(frozen=True, repr=False, eq=False)
class ScannerFindings(Displayed):
    """The tables of a :class:`.ScannerResult`, which adds the report."""

    products: pd.DataFrame
    edges: pd.DataFrame
    series: pd.DataFrame
    failures: pd.DataFrame
    data: ScannerData
    settings: SeriesSettings
    source: Path | None
    product_file: Path | None
    restored: bool
    lost_signs: dict[str, Any] | None
    other_reading: pd.DataFrame | None
    other_products: pd.DataFrame | None

    @property
    def verdicts(self) -> pd.DataFrame:
        """For each pair of variables, how many series gave each answer."""
        rows = [tally(self.series, name).values() for name in PAIRS]
        pairs = pd.Index([f"{a}, {b}" for a, b in PAIRS.values()], name="pair")
        columns = ["first → second", "second → first", "undecided", "no edge"]
        return pd.DataFrame(map(list, rows), pairs, columns)

    @property
    def left_out(self) -> pd.DataFrame:
        """Each run of rows left out, then each series that could not be fitted alone."""
        whole = self.failures.assign(first="all", last="all")
        table = pd.concat([self.data.left_out, whole], ignore_index=True)
        return named(table, self.data.names)

    @property
    def sentences(self) -> list[str]:
        """The findings on demand and on cost, then what was mended and left out."""
        account, unfitted = "", self.failures["rows"].sum()
        if signs := self.lost_signs:
            span = f"{self.data.when(signs['first'])} to {self.data.when(signs['last'])}"
            done = "mended" if self.restored else "taken as recorded"
            account = f"Margins have no minus sign from {span}, and were {done}. "
        rows = self.data.left_out["rows"].sum() + unfitted
        account += f"Left out: {rows:,} rows and {len(self.failures):,} series."
        if unfitted:
            account += f" Their {unfitted:,} usable rows still count for the products."
        costs = _costs(self.products) if "Pm" in self.data.table else NO_COSTS
        return [_demand(self.products), costs, account]

    @property
    def headline(self) -> str:
        """The sentences that open the report, as the terminal prints them."""
        return " ".join(self.sentences)

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        table = self.products.set_index("product")[["name", *ESTIMATES, "moves_first"]]
        filled = (table.notna() & (table != "")).any()
        return self.headline, {"Products": table.loc[:, filled]}


def tally(series: pd.DataFrame, pair: str) -> dict[str, int]:
    """How many series give each of the four answers about a pair."""
    a, b = PAIRS[pair]
    answers = (f"{a} → {b}", f"{b} → {a}", "undecided", "no edge")
    return {answer: int((series[pair] == answer).sum()) for answer in answers}


def named(table: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
    """The table with each product's name in its column ``name``."""
    return table.assign(name=[names.get(code, "") for code in table["product"]])


def _demand(products: pd.DataFrame) -> str:
    known = products.dropna(subset="elasticity")
    if known.empty:
        return "The data give no elasticity; each product's answer says why."
    middle = known["elasticity"].median()
    change = f"sales {abs(middle):.1f}% {'lower' if middle < 0 else 'higher'}"
    if len(products) == 1:
        bounds = known.filter(like="elasticity").iloc[0]
        if bounds.min() < 0 < bounds.max():
            change = "no clear change in sales"
        text = f"the elasticity, with its 95% interval, is {interval(*bounds)}"
        return f"A price 1% higher goes with {change}: {text}."
    return (
        f"In the median product, a price 1% higher goes with {change}; demand clearly slopes "
        f"down for {(known['elasticity_upper'] < 0).sum():,} of {len(products):,} products."
    )


def _costs(products: pd.DataFrame) -> str:
    known = products.dropna(subset="pass_through")
    text = "No pass-through can be estimated."
    if len(known) == 1:
        now, later = (interval(*known[NUMBERS[i : i + 3]].iloc[0]) for i in (3, 6))
        text = "The pass-through of cost into price"
        text += ", estimable for one product only," * (len(products) > 1)
        text += f" is {now} at once" + f" and {later} in the long run" * bool(later) + "."
    elif len(known):
        clear = (known.filter(like="pass_through_lower") > 0).any(axis=1).sum()
        text = (
            f"The median pass-through of cost into price is {known['pass_through'].median():z.2f} "
            f"at once. It is clearly above 0, then or later, for {clear:,} of the "
            f"{len(known):,} products that have an estimate."
        ).replace(" -", " −")
    timings = [
        CLAUSES[verdict] + f" for {count:,} of {len(products):,}" * (len(products) > 1)
        for verdict, count in products["moves_first"].value_counts().items()
    ]
    return text + f" In the records, {'; '.join(timings)}." * bool(timings)
