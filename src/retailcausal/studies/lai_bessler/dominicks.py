"""Find the paper's own series in the Kilts Center's soft-drink files, or in part of them.

The paper names its products but not their codes (UPCs), and the files hold several
codes for each. Table 5's statistics can tell which code, or which sum of codes, it used.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from retailcausal.checks import InputError
from retailcausal.data.official import find_files, read_products
from retailcausal.data.scanner_files import read_scanner
from retailcausal.studies.lai_bessler import protocol as lb
from retailcausal.studies.lai_bessler.tables import COLAS, STORES, WEEKS

type Codes = Mapping[str, tuple[str, ...]]

CANDIDATES: Codes = {
    COLAS[0]: ("4900000636", "4900001252"),
    COLAS[1]: ("1200000016", "1200000844"),
    COLAS[2]: ("450", "4900001278", "4900000070"),
    COLAS[3]: ("420", "1200000017"),
}
CANADA_DRY: Codes = {"Canada Dry 2 l": ("1690000012", "1690001601")}
STAND_INS = 10


def read_rows(movement: Path, **chosen: Any) -> pd.DataFrame:
    """A movement file's ``store``, ``product``, ``week``, ``Pr``, ``Pm`` and ``Q``."""
    rows = read_scanner(movement, skip_absent=True, **chosen).table
    stores = pd.to_numeric(rows["store"].astype(str), errors="coerce")
    if stores.isna().any() or "Pm" not in rows or rows["Pm"].isna().all():
        raise InputError(
            f"{movement.name} needs a store number under STORE and a margin under PROFIT."
        )
    codes = rows["product"].astype(str).str.lstrip("0")
    rows = rows.assign(store=stores.astype(int), product=codes)
    return rows.rename(columns={"time": "week"})


def read_soft_drinks(path: Path) -> tuple[pd.DataFrame, dict[str, str]]:
    """The paper's weeks of its candidate codes or, failing any cola, of the best sellers.

    ``path`` is a movement file or its folder. Also gives each code's name, if the folder
    has the product file.
    """
    movement, listing = (path, None) if path.is_file() else find_files(path, "soft-drinks")
    colas = [code for some in CANDIDATES.values() for code in some]
    wanted = [*colas, *CANADA_DRY["Canada Dry 2 l"]]
    rows = None
    with suppress(InputError):  # Any fault but the codes' absence is raised again below.
        rows = read_rows(movement, products=wanted)
    if rows is None or not rows["product"].isin(colas).any():
        rows = read_rows(movement)
    rows = rows[rows["week"] <= WEEKS]
    if rows.empty:
        raise InputError(f"{movement.name} has none of the paper's weeks, 1 to {WEEKS}.")
    best = rows.groupby("product")["Q"].sum().nlargest(STAND_INS).index
    names = read_products(listing) if listing else {}
    return rows[rows["product"].isin([*wanted, *best])], names


def fit_any(panel: lb.Panel, **options: Any) -> lb.Fits:
    """VAR-LiNGAM on the series that are long and varied enough, which may be none."""
    try:
        return lb.fit_each(panel, **options)
    except InputError:
        return {}


def summed(rows: pd.DataFrame, codes: Codes, stores: Iterable[int] = STORES) -> lb.Panel:
    """Each product's codes as one series: packs are added, and weight the prices."""
    product = rows["product"].map({c: name for name, some in codes.items() for c in some})
    money = rows.assign(product=product, Pr=rows.Pr * rows.Q, Pm=rows.Pm * rows.Q)
    total = money.groupby(["product", "store", "week"])[["Pr", "Pm", "Q"]].sum()
    # Rounding keeps a constant price constant.
    total[["Pr", "Pm"]] = total[["Pr", "Pm"]].div(total["Q"], axis=0).round(10)
    return lb.select_series(total.reset_index(), codes, stores)


def beside_printed(analysed: lb.Panel, printed: pd.DataFrame) -> pd.DataFrame:
    """The statistics of Tables 3 to 5, ``printed`` and ``ours``, where both exist."""
    columns = {"printed": printed["statistic"], "ours": lb.diagnose(analysed)["statistic"]}
    return pd.concat(columns, axis=1, join="inner").sort_index()


def typical_ratio(compared: pd.DataFrame) -> float:
    """The median factor by which our statistics differ from the printed ones: 1 is exact.

    >>> typical_ratio(pd.DataFrame({"printed": [1, 4, 9], "ours": [2, 2, 9]}))
    2.0
    """
    ratios = (compared["ours"] / compared["printed"]).abs()
    return float(np.maximum(ratios, 1 / ratios).median())


def rank_candidates(rows: pd.DataFrame, printed: pd.DataFrame) -> pd.DataFrame:
    """Each code's and each sum of codes' fit to Table 5, with each cola's best first.

    The best can be fitted in most ``stores``, and among those has the least ``ratio``.
    ``nearer`` says whether the residuals or the shocks gave that ratio.
    """
    found = []
    for cola, candidates in CANDIDATES.items():
        present = [code for code in candidates if (rows["product"] == code).any()]
        for some in (s for n in (1, 2, 3) for s in combinations(present, n)):
            panel = summed(rows, {cola: some})
            if fits := fit_any(panel, **lb.PROTOCOL):
                ratios = {
                    of: typical_ratio(
                        beside_printed(lb.analysed(panel, fits, of), printed).loc["JB"]
                    )
                    for of in ("residuals", "shocks")
                }
                nearer = min(ratios, key=ratios.__getitem__)
                found.append((cola, some, len(fits), nearer, ratios[nearer]))
    table = pd.DataFrame(found, columns=["product", "codes", "stores", "nearer", "ratio"])
    return table.sort_values(["product", "stores", "ratio"], ascending=[True, False, True])
