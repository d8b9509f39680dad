"""Lai and Bessler's protocol (section IV), for any weekly series of Pr, Pm and Q."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from typing import Any

import pandas as pd

from retailcausal import discovery, graphs
from retailcausal.checks import InputError, require_choice
from retailcausal.data.bundled import OWN_LABEL, VARIABLES, by_week, load_juice
from retailcausal.data.margins import restore_losses
from retailcausal.display import Displayed
from retailcausal.studies.lai_bessler.tables import STORES
from retailcausal.sweep import sweep

Key = tuple[str, int]
"""A series' product and store."""
Panel = Mapping[Key, pd.DataFrame]

PC_LEVEL = 0.1  # footnote 20
PAIRS = (("Pr", "Pm"), ("Pr", "Q"), ("Pm", "Q"))


@dataclass(frozen=True)
class Protocol:
    """The choices that ``var_lingam`` takes. The defaults are the paper's, flaws included.

    ``standardise=False`` lets the order depend on the units. ``decide=False`` reports
    every kept arrow as a finding. ``prune="pieces"`` holds the order fixed on the ten
    pieces, as R's pcalg does; ``"rerun"`` follows the paper's wording.
    """

    method: str = "ica"
    standardise: bool = False
    prune: str = "pieces"
    prune_factor: float = 1.0
    decide: bool = False
    seed: int = 0

    def options(self) -> dict[str, Any]:
        """The choices as keyword arguments."""
        return asdict(self)


PUBLISHED = Protocol()
SOUND = Protocol("likelihood", standardise=True, prune="wald", decide=True)


@dataclass(frozen=True, repr=False, eq=False)
class Study(Displayed):
    """One method's ``fits`` to many series, and the reason for each one ``left_out``."""

    series: Panel
    fits: dict[Key, Any]
    left_out: dict[Key, str]

    def findings(self) -> pd.DataFrame:
        """A row a series: its lags, the rows used, and the finding for each pair."""
        return self._findings.copy()

    @cached_property
    def _findings(self) -> pd.DataFrame:
        rows = {
            key: {"lags": fit.lags, "rows": fit.nobs}
            | {f"{a} and {b}": graphs.relation(fit.edges, a, b) for a, b in PAIRS}
            for key, fit in self.fits.items()
        }
        table = pd.DataFrame.from_dict(rows, orient="index")
        return table.rename_axis(["product", "store"])

    def count(self, finding: str, pair: str = "Pr and Pm") -> int:
        """The number of series with a finding, such as ``"Pr → Pm"`` or ``"undecided"``."""
        return int((self._findings[pair] == finding).sum())

    def analysed(self, of: str = "residuals") -> dict[Key, pd.DataFrame]:
        """Each series' ``"residuals"`` u or ``"shocks"`` e, as Tables 3 to 5 need them.

        As in the paper, a series with no lag stands as raw data.
        """
        require_choice("of", of, ("residuals", "shocks"))
        return {
            key: getattr(fit, of) if fit.lags else self.series[key]
            for key, fit in self.fits.items()
        }

    def spread_ratios(self) -> pd.Series:
        """For each series, the standard deviation of Pm's residual over that of Pr's."""
        spreads = {key: fit.residuals.std() for key, fit in self.fits.items()}
        return pd.Series({key: s["Pm"] / s["Pr"] for key, s in spreads.items()})

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        parts: dict[str, pd.DataFrame | str] = {"Findings": self.findings()}
        parts |= {
            f"Left out, {p} in store {s}": why for (p, s), why in self.left_out.items()
        }
        return f"{len(self.fits)} series", parts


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
    table: pd.DataFrame, products: Iterable[str], stores: Iterable[int] = STORES
) -> dict[Key, pd.DataFrame]:
    """The weekly Pr, Pm and Q of each product in each store, where a long table has them."""
    stores = list(stores)
    groups = dict(list(table[table["store"].isin(stores)].groupby(["product", "store"])))
    keys = [(product, store) for product in products for store in stores]
    return {key: by_week(groups[key]) for key in keys if key in groups}


def run_lingam(series: Panel, protocol: Protocol = PUBLISHED) -> Study:
    """VAR-LiNGAM on each series, with the lag order chosen by SIC.

    >>> from retailcausal.data import simulate_cola
    >>> run_lingam({("cola", 1): simulate_cola().data}, SOUND).count("Pr → Pm")
    1
    """
    return _run(partial(discovery.var_lingam, **protocol.options()), series)


def run_pc(series: Panel, alpha: float = PC_LEVEL) -> Study:
    """VAR-PC on each series, with the lag order chosen by SIC."""
    return _run(partial(discovery.var_pc, alpha=alpha), series)


def rescaled(series: Panel, **factors: float) -> dict[Key, pd.DataFrame]:
    """The series in other units: ``rescaled(series, Pm=100)`` puts Pm in cents."""
    return {
        key: data.assign(**{name: data[name] * by for name, by in factors.items()})
        for key, data in series.items()
    }


def restored(series: Panel) -> dict[Key, pd.DataFrame]:
    """The series with margins that look like losses read as losses: ``restore_losses``."""
    rows = pd.concat(series, names=["product", "store", "week"]).dropna().reset_index()
    groups = restore_losses(rows).groupby(["product", "store"], sort=False)
    return {key: by_week(group) for key, group in groups}


def run_variants(series: Panel, seed: int = 0) -> dict[str, Study]:
    """The published protocol, changes to it one at a time, and the sound analysis.

    "Signs restored" runs on the :func:`restored` series.
    """
    published, sound = replace(PUBLISHED, seed=seed), replace(SOUND, seed=seed)
    mended = restored(series)
    designs = {
        "As published": (series, published),
        "Prune factor 0.5": (series, replace(published, prune_factor=0.5)),
        "Pieces rerun": (series, replace(published, prune="rerun")),
        "Pm in cents": (rescaled(series, Pm=100), published),
        "Standardised": (series, replace(published, standardise=True)),
        "Signs restored": (mended, published),
        "Sound": (series, sound),
        "Sound, signs restored": (mended, sound),
    }
    return {name: run_lingam(*design) for name, design in designs.items()}


def tally(studies: Mapping[str, Study]) -> pd.DataFrame:
    """For each analysis, the number of series with each decided arrow."""
    arrows = {
        f"{cause} → {effect}": f"{a} and {b}"
        for a, b in PAIRS
        for cause, effect in ((a, b), (b, a))
    }
    rows = {
        name: {arrow: study.count(arrow, pair) for arrow, pair in arrows.items()}
        for name, study in studies.items()
    }
    return pd.DataFrame(rows).T


def price_findings(studies: Mapping[str, Study]) -> pd.DataFrame:
    """For each analysis, the number of series with each finding about the two prices."""
    findings = ["Pr → Pm", "Pm → Pr", "undecided", "no edge"]
    rows = {name: [study.count(f) for f in findings] for name, study in studies.items()}
    return pd.DataFrame.from_dict(rows, orient="index", columns=findings)


def describe(series: Panel) -> pd.DataFrame:
    """Section IV.A's statistics of the raw data, with a row a series.

    The columns are ``weeks``, each variable's ``skewness`` and ``kurtosis`` (3 for a
    Gaussian), and each pair's ``correlation``.
    """
    rows = {}
    for key, data in series.items():
        data = data[VARIABLES].dropna()
        z = (data - data.mean()) / data.std(ddof=0)
        rows[key] = {
            ("weeks", ""): len(z),
            **{("skewness", name): (z[name] ** 3).mean() for name in VARIABLES},
            **{("kurtosis", name): (z[name] ** 4).mean() for name in VARIABLES},
            **{("correlation", f"{a}, {b}"): (z[a] * z[b]).mean() for a, b in PAIRS},
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["product", "store"])


def diagnose(series: Panel, published: bool = True) -> pd.DataFrame:
    """Tables 3 to 5, in the layout of ``printed_tables``.

    The paper's ADF test has no constant and no lagged difference, and its KS test
    compares raw values with N(0, 1). ``published=False`` gives ADF a constant and lags,
    and puts Lilliefors' test in place of KS.
    """
    tests: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
        "ADF": partial(
            discovery.adf, constant=not published, lags=0 if published else None
        ),
        "KS": partial(discovery.kolmogorov_smirnov, standardise=not published),
        "JB": discovery.jarque_bera,
    }
    tables = {
        (name, *key): test(data)[["statistic", "pvalue"]]
        for name, test in tests.items()
        for key, data in series.items()
    }
    return pd.concat(tables, names=["test", "product", "store", "variable"])


def as_printed(table: pd.DataFrame, digits: int = 2) -> pd.DataFrame:
    """One test's rows as the paper sets them: a statistic, and its p-value in brackets.

    A p-value below 0.001 is left out, so that the exceptions stand out.
    """
    cells = [
        f"{statistic:,.{digits}f}" + (f" ({pvalue:.3f})" if pvalue > 0.001 else "")
        for statistic, pvalue in zip(table["statistic"], table["pvalue"], strict=True)
    ]
    wide = pd.Series(cells, table.index).unstack("variable")
    order = table.index.droplevel("variable").unique()
    return wide.loc[order, ["Q", "Pr", "Pm"]].rename_axis(columns=None)


def assumptions_held(study: Study) -> pd.DataFrame:
    """For each series, whether each of LiNGAM's assumptions passes its checks at 0.05."""
    rows = {}
    for key, fit in study.fits.items():
        checked = discovery.check_assumptions(fit)
        failures = (~checked["holds"]).groupby(checked["assumption"]).sum()
        rows[key] = {
            "at most one Gaussian shock": failures["non-Gaussian shock"] <= 1,
            "independent shocks": failures["independent shocks"] == 0,
            "no autocorrelation": failures.get("no autocorrelation", 0) == 0,
            "stable VAR": failures["stable VAR"] == 0,
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["product", "store"])


def _run(method: Any, series: Panel) -> Study:
    done = sweep(method, series, jobs=1)
    if not done.results:
        why = next(iter(done.failures.values()), "There are none; check the selection.")
        raise InputError(f"No series can be fitted. {why}")
    return Study(series, done.results, done.failures)
