"""The real data sets that ship with the package. ``sets/README.md`` gives their terms."""

from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd

from retailcausal.checks import require_choice

VARIABLES = ["Pr", "Pm", "Q"]

JUICE_PRODUCTS = (
    "Tropicana Premium 64 oz",
    "Tropicana Premium 96 oz",
    "Florida's Natural 64 oz",
    "Tropicana 64 oz",
    "Minute Maid 64 oz",
    "Minute Maid 96 oz",
    "Citrus Hill 64 oz",
    "Tree Fresh 64 oz",
    "Florida Gold 64 oz",
    "Dominick's 64 oz",
    "Dominick's 128 oz",
)
OWN_LABEL = JUICE_PRODUCTS[-2:]
TUNA_PRODUCTS = (
    "Star Kist 6 oz",
    "Chicken of the Sea 6 oz",
    "Bumble Bee Solid 6.12 oz",
    "Bumble Bee Chunk 6.12 oz",
    "Geisha 6 oz",
    "Bumble Bee Large Cans",
    "HH Chunk Lite 6.5 oz",
)
SATISFACTION_ITEMS = {
    "q1": "overall satisfaction",
    "q2": "competitive prices",
    "q3": "small price increases",
    "q4": "pricing that suits the volume",
    "q5": "shows that the purchase is effective",
    "q6": "reaches many customers",
    "q7": "reach of the advertising",
    "q8": "long-term exposure",
    "q9": "distribution",
    "q10": "distribution to the right areas",
}


def load_juice() -> pd.DataFrame:
    """Dominick's orange juice: a row for each store, product and week with data.

    ``Pr`` and ``Pm`` are in dollars a pack and ``Q`` is packs sold. ``Pm`` is
    ``Pr * (1 - margin / 100)``, so it is the average acquisition cost of the stock.
    ``deal`` marks an in-store offer, ``feature`` an advertisement, and ``ounces`` is
    the size of a pack. ``brand`` is the product's number in ``JUICE_PRODUCTS``, from 1.

    >>> load_juice().groupby(["store", "product"]).ngroups
    913
    """
    return _juice().copy()


def load_stores() -> pd.DataFrame:
    """Eleven measures of each juice store's neighbourhood and competitors, by store.

    >>> load_stores().shape
    (83, 11)
    """
    return _read("stores").rename(columns=str.lower).set_index("store")


def load_tuna() -> pd.DataFrame:
    """Dominick's canned tuna, for the whole chain: a row for each product and week.

    ``Pr`` and ``Pm`` are in dollars a can and ``Q`` is cans sold. ``display`` measures
    display activity, and ``customers`` counts the week's visits to the chain.

    >>> load_tuna().groupby("product").size().unique().tolist()
    [338]
    """
    raw = _read("tuna")
    products = [
        pd.DataFrame(
            {
                "product": name,
                "week": raw["WEEK"],
                "Pr": np.exp(raw[f"LPRICE{brand}"]),
                "Pm": np.exp(raw[f"LWHPRIC{brand}"]),
                "Q": raw[f"MOVE{brand}"].astype(float),
                "display": raw[f"NSALE{brand}"],
                "customers": raw["FULLCUST"],
                "brand": brand,
            }
        )
        for brand, name in enumerate(TUNA_PRODUCTS, start=1)
    ]
    return pd.concat(products, ignore_index=True)


def load_satisfaction() -> pd.DataFrame:
    """Advertisers' ratings of a Yellow Pages product, from 1 (poor) to 10 (excellent).

    Item q1 is overall, q2 to q4 concern price and q5 to q10 effectiveness.

    >>> load_satisfaction().shape
    (1811, 10)
    """
    return _read("satisfaction").copy()


def load_reputation() -> pd.DataFrame:
    """Customers' ratings of their mobile network, from 1 to 7, with NaN for no answer.

    Items share their construct's prefix, as loyalty's ``cusl_1`` to ``cusl_3`` do.
    ``age``, ``education``, ``occupation`` and ``nphh`` (household size) are coded groups.

    >>> load_reputation().shape
    (344, 45)
    """
    return _read("reputation").replace(-99, np.nan)


def load_meat() -> pd.DataFrame:
    """Farm, wholesale and retail values of US pork and beef, in cents a retail pound.

    >>> load_meat().index[0]
    Period('1970-01', 'M')
    """
    return _read("meat").set_index("month").rename(index=pd.Period)


def load_light_tunnel() -> pd.DataFrame:
    """Independent readings of a physical light tunnel, whose true arrows are known.

    >>> load_light_tunnel().shape
    (10000, 20)
    """
    return _read("light_tunnel").copy()


def light_tunnel_edges() -> pd.DataFrame:
    """The true arrows among the light tunnel's columns, as ``cause`` and ``effect``.

    >>> len(light_tunnel_edges())
    39
    """
    return _read("light_tunnel_edges").copy()


def juice_series(store: int, product: str | int, promotions: bool = False) -> pd.DataFrame:
    """Pr, Pm and Q of one juice in one store, by week, with a row of NaN for a gap.

    ``product`` is a name or a brand number. ``promotions`` adds ``deal`` and ``feature``.

    >>> juice_series(21, "Minute Maid 64 oz").columns.tolist()
    ['Pr', 'Pm', 'Q']
    """
    juice, brand = _juice(), _brand(product, JUICE_PRODUCTS)
    require_choice("store", store, _read("stores")["STORE"].tolist())
    rows = juice[(juice["store"] == store) & (juice["brand"] == brand)]
    return by_week(rows, [*VARIABLES, "deal", "feature"] if promotions else VARIABLES)


def tuna_series(product: str | int, promotions: bool = False) -> pd.DataFrame:
    """Pr, Pm and Q of one tuna, by week, with a row of NaN for a gap.

    ``product`` is a name or a brand number. ``promotions`` adds ``display``.

    >>> len(tuna_series("Geisha 6 oz"))
    398
    """
    tuna = load_tuna()
    rows = tuna[tuna["brand"] == _brand(product, TUNA_PRODUCTS)]
    return by_week(rows, [*VARIABLES, "display"] if promotions else VARIABLES)


def by_week(rows: pd.DataFrame, columns: list[str] = VARIABLES) -> pd.DataFrame:
    """One series of a long table on consecutive weeks, so that gaps show as NaN.

    >>> by_week(pd.DataFrame({"week": [3, 1], "Q": [5, 7]}), ["Q"])["Q"].tolist()
    [7.0, nan, 5.0]
    """
    weeks = pd.RangeIndex(rows["week"].min(), rows["week"].max() + 1, name="week")
    return rows.set_index("week")[columns].reindex(weeks)


def _brand(product: str | int, names: tuple[str, ...]) -> int:
    numbers = range(1, len(names) + 1)
    require_choice("product", product, [*names, *numbers])
    return names.index(product) + 1 if isinstance(product, str) else product


@cache
def _read(name: str) -> pd.DataFrame:
    with (files("retailcausal.data") / "sets" / f"{name}.csv.xz").open("rb") as packed:
        return pd.read_csv(packed, compression="xz")


@cache
def _juice() -> pd.DataFrame:
    raw = _read("juice")
    position = raw["brand"].to_numpy() - 1
    ounces = np.array([int(name.split()[-2]) for name in JUICE_PRODUCTS])[position]
    # The source rounds the price of an ounce, so 3.87 would otherwise be 3.869999997.
    retail = (raw["price"] * ounces).round(6)
    return pd.DataFrame(
        {
            "store": raw["store"],
            "product": np.array(JUICE_PRODUCTS, dtype=object)[position],
            "week": raw["week"],
            "Pr": retail,
            "Pm": retail * (1 - raw["profit"] / 100),
            "Q": (np.exp(raw["logmove"]) / ounces).round(3),
            "margin": raw["profit"],
            "deal": raw["deal"],
            "feature": raw["feat"],
            "ounces": ounces,
            "brand": raw["brand"],
        }
    )
