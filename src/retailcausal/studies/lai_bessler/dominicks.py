"""Find the paper's own series in the Kilts Center's soft-drink files.

The paper names its products but not their codes (UPCs), and the files hold several
codes for each. Table 5's statistics can tell which code, or which sum of codes, it used.
"""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from retailcausal.checks import InputError
from retailcausal.data.official import find_files, read_products
from retailcausal.data.scanner_files import read_scanner
from retailcausal.display import Displayed
from retailcausal.publishing.claims import Claim
from retailcausal.studies.lai_bessler.claims import Judge
from retailcausal.studies.lai_bessler.leadership_claims import (
    FOOTNOTE_STORES,
    low_share_claim,
    other_stores_claim,
)
from retailcausal.studies.lai_bessler.protocol import (
    Key,
    Panel,
    Protocol,
    Study,
    diagnose,
    price_findings,
    restored,
    run_lingam,
    select_series,
)
from retailcausal.studies.lai_bessler.tables import COLAS, STORES, WEEKS, printed_tables

CANDIDATES = {
    COLAS[0]: ("4900000636", "4900001252"),
    COLAS[1]: ("1200000016", "1200000844"),
    COLAS[2]: ("450", "4900001278", "4900000070"),
    COLAS[3]: ("420", "1200000017"),
}
LOW_SHARE, LOW_SHARE_CODES = "Canada Dry 2 l", ("1690000012", "1690001601")

CLOSE = 1.1
"""A candidate fits Table 5 if its statistics are typically within this factor of it."""
FEWEST_WEEKS = 200
"""The paper says that each of its series is longer than this."""
CANDIDATE_COLUMNS = ["product", "codes", "stores", "weeks", "nearer", "ratio", "fits"]


@dataclass(frozen=True, repr=False, eq=False)
class Colas(Displayed):
    """The paper's series as far as the files hold them.

    ``rows`` has the usable rows of every candidate code in every store, ``candidates``
    their fit to Table 5, and ``codes`` the best candidate for each product. If no cola
    can be fitted, ``candidates`` is empty and the best-selling codes take their place.
    """

    rows: pd.DataFrame
    names: dict[str, str]
    candidates: pd.DataFrame
    codes: dict[str, tuple[str, ...]]

    def series(self, stores: Iterable[int] = STORES) -> dict[Key, pd.DataFrame]:
        """Each product's weekly series, in those of the stores that have it."""
        return _summed(self.rows, self.codes, list(stores))

    @property
    def chosen(self) -> pd.DataFrame:
        """The best candidate for each cola."""
        return self.candidates.groupby("product", sort=False).head(1)

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        codes = {product: " + ".join(some) for product, some in self.codes.items()}
        return f"{len(self.rows):,} rows of soft drinks", dict(codes)


def read_colas(
    folder: str | os.PathLike[str], printed: pd.DataFrame | None = None
) -> Colas:
    """Read the paper's weeks, and choose each cola's codes by Table 5.

    A candidate that can be fitted in more of the paper's stores comes first, then the one
    nearer to the ``printed`` tables.
    """
    movement, product_file = find_files(folder, "soft-drinks")
    names = read_products(product_file) if product_file else {}
    wanted = [code for some in (*CANDIDATES.values(), LOW_SHARE_CODES) for code in some]
    try:
        rows = _read(movement, products=wanted)
    except InputError:
        rows = _read(movement, stores=STORES)
        if rows["product"].isin(wanted).any():  # the fault was not the codes' absence
            raise
    printed = printed_tables() if printed is None else printed
    fits = [fit for cola in COLAS for fit in _candidates(rows, cola, printed)]
    table = pd.DataFrame(fits, columns=CANDIDATE_COLUMNS).astype({"fits": bool})
    best = table.drop_duplicates("product").set_index("product")["codes"]
    codes = {cola: tuple(some.split(" + ")) for cola, some in best.items()}
    if not codes:
        sales = _read(movement, stores=STORES).groupby("product")["Q"].sum()
        best_sellers = sales.nlargest(len(COLAS)).index
        codes = {f"UPC {code}": (code,) for code in best_sellers}
        if codes:
            rows = _read(movement, products=[*best_sellers, *LOW_SHARE_CODES])
    colas = Colas(rows, names, table, codes)
    if _fitted(colas.series(), Protocol()) is None:
        raise InputError(
            f"{movement.name} has no series that can be fitted in stores 21, 45, 78 and 101 "
            f"and weeks 1 to {WEEKS}. Supply the whole soft-drink file."
        )
    return colas


def beside_printed(
    study: Study, of: str = "residuals", printed: pd.DataFrame | None = None
) -> pd.DataFrame:
    """The statistics of Tables 3 to 5, ``printed`` and ``ours``, where both exist."""
    printed = printed_tables() if printed is None else printed
    columns = {"printed": printed, "ours": diagnose(study.analysed(of))}
    table = pd.concat({k: v["statistic"] for k, v in columns.items()}, axis=1, join="inner")
    return table.sort_index()


def typical_ratio(compared: pd.DataFrame) -> float:
    """The median factor by which our statistics differ from the printed ones: 1 is exact.

    >>> typical_ratio(pd.DataFrame({"printed": [1, 4, 9], "ours": [2, 2, 9]}))
    2.0
    """
    ratios = (compared["ours"] / compared["printed"]).abs()
    return float(np.maximum(ratios, 1 / ratios).median())


def judge_for(study: Study, expected: int, data: str, colas: bool = True) -> Judge:
    """A judge that gives verdicts on the paper only if the study has the paper's data.

    That takes the right products (``colas``), and over 200 weeks in three quarters of the
    ``expected`` series. Anything less is one more stand-in.
    """
    long = sum(len(study.series[key].dropna()) > FEWEST_WEEKS for key in study.fits)
    counted = f"{long} series with over {FEWEST_WEEKS} weeks"
    return Judge(f"{data}; {counted}", original=colas and long >= 0.75 * expected)


def run_other_stores(colas: Colas, protocol: Protocol) -> tuple[pd.DataFrame, Claim] | None:
    """The price arrows in the stores that the paper does not show, and their claim.

    None if the files hold no such series. A verdict takes as many long series as the
    paper's own study does.
    """
    stores = sorted(set(colas.rows["store"]) - set(STORES))
    if (study := _fitted(colas.series(stores), protocol)) is None:
        return None
    judge = judge_for(study, 16, "The Dominick's files", colas=not colas.candidates.empty)
    return _both_readings(study, protocol), judge.adopt(other_stores_claim(_arrows(study)))


def run_low_share(colas: Colas, protocol: Protocol) -> tuple[pd.DataFrame, Claim] | None:
    """Canada Dry's price arrows in every store, and footnote 21's claim.

    The paper prints nothing by which to choose a code, so the codes are summed. None if
    neither of the footnote's stores can be fitted.
    """
    stores = sorted(set(colas.rows["store"]))
    series = _summed(colas.rows, {LOW_SHARE: LOW_SHARE_CODES}, stores)
    named = {key: data for key, data in series.items() if key[1] in FOOTNOTE_STORES}
    if (footnote := _fitted(named, protocol)) is None:
        return None
    study = run_lingam(series, protocol)
    judge = judge_for(footnote, len(FOOTNOTE_STORES), "The footnote's Dominick's stores")
    claim = low_share_claim(_arrows(study), LOW_SHARE)
    return _both_readings(study, protocol), judge.adopt(claim)


def _arrows(study: Study) -> pd.DataFrame:
    names = {"Pr and Pm": "arrow", "Pr and Q": "demand"}
    return study.findings().rename(columns=names).reset_index()


def _both_readings(study: Study, protocol: Protocol) -> pd.DataFrame:
    """The count of each finding about the prices, without and with signs restored."""
    mended = _fitted(restored(study.series), protocol)
    readings = {"As recorded": study} | ({"Signs restored": mended} if mended else {})
    return price_findings(readings)


def _read(movement: Path, **chosen: Any) -> pd.DataFrame:
    table = read_scanner(movement, skip_absent=True, **chosen).table
    rows = table[table["time"] <= WEEKS].rename(columns={"time": "week"})
    stores = pd.to_numeric(rows["store"].astype(str), errors="coerce")
    if stores.isna().any():
        raise InputError(
            f"{movement.name} needs a store number in every row, under STORE. "
            "Supply the Kilts Center's file as it is."
        )
    codes = rows["product"].astype(str).str.lstrip("0")
    return rows.assign(store=stores.astype(int), product=codes)


def _candidates(rows: pd.DataFrame, cola: str, printed: pd.DataFrame) -> list[tuple]:
    """Each code's and each sum of codes' fit to Table 5, the best first."""
    rows = rows[rows["store"].isin(STORES)]
    present = [code for code in CANDIDATES[cola] if (rows["product"] == code).any()]
    fits = []
    for size in range(1, len(present) + 1):
        for some in combinations(present, size):
            with suppress(InputError):  # too short or too steady to be the paper's series
                study = run_lingam(_summed(rows, {cola: some}, list(STORES)))
                ratio, nearer = min(
                    (typical_ratio(beside_printed(study, of, printed).loc["JB"]), of)
                    for of in ("residuals", "shocks")
                )
                weeks = min(len(study.series[key].dropna()) for key in study.fits)
                found = len(study.fits), weeks, nearer, ratio, ratio <= CLOSE
                fits.append((cola, " + ".join(some), *found))
    return sorted(fits, key=lambda fit: (-fit[2], fit[5]))


def _summed(
    rows: pd.DataFrame, codes: Mapping[str, tuple[str, ...]], stores: list[int]
) -> dict[Key, pd.DataFrame]:
    """Each product's codes as one: packs are added, and prices are weighted by packs."""
    product = rows["product"].map({c: name for name, some in codes.items() for c in some})
    money = rows.assign(product=product, Pr=rows.Pr * rows.Q, Pm=rows.Pm * rows.Q)
    total = money.groupby(["product", "store", "week"])[["Pr", "Pm", "Q"]].sum()
    # Rounding keeps a constant price constant.
    total[["Pr", "Pm"]] = total[["Pr", "Pm"]].div(total["Q"], axis=0).round(10)
    return select_series(total.reset_index(), codes, stores)


def _fitted(series: Panel, protocol: Protocol) -> Study | None:
    try:
        return run_lingam(series, protocol)
    except InputError:
        return None
