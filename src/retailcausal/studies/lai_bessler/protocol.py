"""Lai and Bessler's protocol (section IV), for any weekly series of Pr, Pm and Q."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

import pandas as pd

from retailcausal import discovery, graphs
from retailcausal.checks import InputError
from retailcausal.data.bundled import OWN_LABEL, VARIABLES, by_week, load_juice
from retailcausal.studies.lai_bessler.tables import STORES

type Key = tuple[Any, Any]
"""A series' product and store."""
type Panel = Mapping[Key, pd.DataFrame]
type Fits = Mapping[Key, Any]

PROTOCOL: dict[str, Any] = {
    "method": "ica",  # footnote 7
    "standardise": False,  # Table 4 is in dollars and packs
    "prune": "pieces",  # footnote 18: prune factor 1, with the order held fixed
    "decide": False,  # every arrow that survives pruning is a finding
}
"""The paper's choices, as options of ``var_lingam``."""
PC_PROTOCOL: dict[str, Any] = {"alpha": 0.1, "test": "fisher"}
"""The paper's choices, as options of ``var_pc`` (footnotes 2 and 20)."""

LINKS = {"prices": ("Pr", "Pm"), "demand": ("Pr", "Q"), "Pm and Q": ("Pm", "Q")}
PRICE_FINDINGS = ["Pr → Pm", "Pm → Pr", "undecided", "no edge"]


def juice_products() -> list[str]:
    """The juices that mirror the paper's colas: national brands sold in two pack sizes.

    >>> juice_products()[::2]
    ['Tropicana Premium 64 oz', 'Minute Maid 64 oz']
    """
    national = pd.Series(
        [p for p in load_juice()["product"].unique() if p not in OWN_LABEL]
    )
    brand = national.str.replace(r" \d+ oz$", "", regex=True)
    return national[brand.duplicated(keep=False)].tolist()


def select_series(
    table: pd.DataFrame,
    products: Iterable[Any],
    stores: Iterable[Any] = STORES,
    columns: list[str] = VARIABLES,
) -> dict[Key, pd.DataFrame]:
    """The weekly series of each product in each store, where a long table has them."""
    stores = list(stores)
    groups = dict(list(table[table["store"].isin(stores)].groupby(["product", "store"])))
    keys = [(product, store) for product in products for store in stores]
    return {key: by_week(groups[key], columns) for key in keys if key in groups}


def fit_each(
    panel: Panel, fit: Callable[..., Any] = discovery.var_lingam, /, **options: Any
) -> dict[Key, Any]:
    """``fit(series, **options)`` for each series, but for those that it refuses.

    If it refuses them all, as it does for a misspelt option, its error is raised.
    """
    fits = {}
    for key, series in panel.items():
        with suppress(InputError):
            fits[key] = fit(series, **options)
    return fits or {key: fit(series, **options) for key, series in panel.items()}


def findings(fits: Fits) -> pd.DataFrame:
    """A row a series, with its finding on the ``prices``, ``demand`` and ``Pm and Q``.

    >>> from retailcausal.data import simulate_cola
    >>> findings(fit_each({("cola", 1): simulate_cola().data}))["prices"].tolist()
    ['Pr → Pm']
    """
    rows = [
        [graphs.relation(edges, *pair) for pair in LINKS.values()]
        for edges in (fit.edges for fit in fits.values())
    ]
    index = pd.MultiIndex.from_tuples(list(fits), names=["product", "store"])
    return pd.DataFrame(rows, index, list(LINKS))


def tally(fits: Fits) -> pd.Series:
    """The number of series with each finding on the two prices."""
    counts = findings(fits)["prices"].value_counts()
    return counts.reindex(PRICE_FINDINGS, fill_value=0).rename_axis(None)


def analysed(panel: Panel, fits: Fits, of: str = "residuals") -> dict[Key, pd.DataFrame]:
    """Each series' ``"residuals"`` u or ``"shocks"`` e, as Tables 3 to 5 need them.

    As in the paper, a series with no lag stands as raw data.
    """
    return {key: getattr(fit, of) if fit.lags else panel[key] for key, fit in fits.items()}


def describe(panel: Panel) -> pd.DataFrame:
    """Section IV.A's statistics of the raw data, with a row a series.

    The columns are ``weeks``, each variable's ``skewness`` and ``kurtosis`` (3 for a
    Gaussian), and each pair's ``correlation``.
    """
    rows = {}
    for key, series in panel.items():
        data = series[VARIABLES].dropna()
        z = (data - data.mean()) / data.std(ddof=0)
        rows[key] = {
            ("weeks", ""): len(z),
            **{("skewness", name): (z[name] ** 3).mean() for name in VARIABLES},
            **{("kurtosis", name): (z[name] ** 4).mean() for name in VARIABLES},
            **{("correlation", f"{a}, {b}"): z[a].corr(z[b]) for a, b in LINKS.values()},
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["product", "store"])


def diagnose(panel: Panel, published: bool = True) -> pd.DataFrame:
    """Tables 3 to 5, in the layout of ``printed_tables``.

    The paper's ADF test has no constant and no lagged difference, and its KS test
    compares raw values with N(0, 1). ``published=False`` gives ADF a constant and lags,
    and puts Lilliefors' test in place of KS.
    """
    tables = {}
    for key, x in panel.items():
        tables["ADF", *key] = discovery.adf(x, not published, 0 if published else None)
        tables["KS", *key] = discovery.kolmogorov_smirnov(x, standardise=not published)
        tables["JB", *key] = discovery.jarque_bera(x)
    table = pd.concat(tables, names=["test", "product", "store", "variable"])
    return table[["statistic", "pvalue"]]
