"""Who leads, in every series and under every choice that an analyst could defend."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from retailcausal.checks import InputError, require_choice, require_columns
from retailcausal.data.bundled import VARIABLES
from retailcausal.data.margins import restore_losses
from retailcausal.discovery.estimation import Estimate, LingamSettings, estimate_lingam
from retailcausal.discovery.evidence import kept_arrows, weigh_arrows
from retailcausal.discovery.knowledge import Knowledge, Rules
from retailcausal.discovery.var import Var, fit_var
from retailcausal.display import Displayed
from retailcausal.sweep import sweep

PR, PM, Q = range(3)
RETAILER, MANUFACTURER = "Pr → Pm", "Pm → Pr"
FINDINGS = (RETAILER, MANUFACTURER, "undecided", "no edge")
PROMOTIONS = ("deal", "feature", "display")

# Each choice, its options, and the arguments that an option stands for.
OPTIONS: dict[str, dict[str, dict[str, Any]]] = {
    "margins": {"as recorded": {}, "signs restored": {}},
    "method": {
        "ICA": {"method": "ica", "standardise": False},
        "direct": {"method": "direct"},
        "likelihood": {"method": "likelihood"},
    },
    "pruning": {
        "factor 1": {"prune": "pieces"},
        "factor 0.5": {"prune": "pieces", "prune_factor": 0.5},
        "Wald test": {"prune": "wald"},
    },
    "scale": {"levels": {}, "logs": {}},
    "lags": {"SIC": {}, "AIC": {"criterion": "aic"}},
    "promotions": {"ignored": {}, "held fixed": {}},
}


class Specification(NamedTuple):
    """One option for each choice in :data:`OPTIONS`. The defaults are the paper's."""

    margins: str = "as recorded"
    method: str = "ICA"
    pruning: str = "factor 1"
    scale: str = "levels"
    lags: str = "SIC"
    promotions: str = "ignored"


CHOICES = list(Specification._fields)
PAPER = Specification()
SOUND = Specification(
    "signs restored", "likelihood", "Wald test", "logs", "SIC", "held fixed"
)


class Reading(NamedTuple):
    """What one fit says.

    ``arrow`` reads the two prices as the paper does, taking every kept arrow at face
    value. ``finding`` is "undecided" where that arrow fails the evidence rule.
    ``demand`` is the arrow between Pr and Q, at face value.
    """

    arrow: str
    finding: str
    demand: str


@dataclass(frozen=True, repr=False, eq=False)
class Curve(Displayed):
    """A row of ``readings`` for each series and specification that could be fitted."""

    readings: pd.DataFrame
    left_out: int

    def under(self, specification: Specification) -> pd.DataFrame:
        """The readings of one specification, a row a series."""
        chosen = (self.readings[CHOICES] == specification._asdict()).all(axis=1)
        return self.readings[chosen].drop(columns=CHOICES)

    def shares(self, of: str = "arrow") -> pd.DataFrame:
        """Each specification's :func:`shares` of ``"arrow"`` or of ``"finding"``."""
        return shares(self.readings, CHOICES, of)

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        headline = (
            f"{len(self.readings):,} graphs under {len(self.shares())} specifications; "
            f"{self.left_out:,} could not be fitted"
        )
        return headline, {}


def specifications(**options: Sequence[str]) -> list[Specification]:
    """Every combination of the options, or of those named for a choice.

    >>> len(specifications()), len(specifications(method=["ICA"], lags=["SIC"]))
    (144, 24)
    """
    for choice, named in options.items():
        require_choice("choice", choice, OPTIONS)
        for option in named:
            require_choice(choice, option, OPTIONS[choice])
    lists = (options.get(choice, OPTIONS[choice]) for choice in CHOICES)
    return [Specification(*chosen) for chosen in product(*lists)]


def split_series(table: pd.DataFrame) -> dict[tuple[Any, Any], pd.DataFrame]:
    """A long table's series by (product, store), each with a column ``restored`` for Pm.

    A table with no ``store`` is one store, called "chain".
    """
    table = table if "store" in table else table.assign(store="chain")
    require_columns(["product", "week", *VARIABLES], table.columns)
    table = table.assign(restored=restore_losses(table)["Pm"]).set_index("week")
    columns = [*VARIABLES, "restored", *(name for name in PROMOTIONS if name in table)]
    return {key: rows for key, rows in table.groupby(["product", "store"])[columns]}  # noqa: C416


def run_curve(
    series: Mapping[tuple[Any, Any], pd.DataFrame],
    chosen: Iterable[Specification],
    seed: int = 0,
) -> Curve:
    """Fit each series from :func:`split_series` under each specification."""
    chosen = list(chosen)
    done = sweep(partial(read_series, chosen=chosen, seed=seed), series, jobs=1)
    rows = [
        (*key, *specification, *reading)
        for key, readings in done.results.items()
        for specification, reading in readings.items()
    ]
    if not rows:
        raise InputError("No series can be fitted. Each needs prices and sales that vary.")
    table = pd.DataFrame(rows, columns=["product", "store", *CHOICES, *Reading._fields])
    return Curve(table, len(series) * len(chosen) - len(rows))


def read_series(
    series: pd.DataFrame, chosen: Iterable[Specification], seed: int = 0
) -> dict[Specification, Reading]:
    """One series' readings, but for specifications that it cannot support.

    They equal those of :func:`retailcausal.var_lingam`. One VAR serves every method
    and pruning, and specifications that lead to the same residuals share their fits.
    """
    residuals: dict[tuple[str, ...], Residuals] = {}
    distinct: dict[bytes, Residuals] = {}
    readings = {}
    for choice in chosen:
        key = (choice.margins, choice.scale, choice.lags, choice.promotions)
        try:
            if key not in residuals:
                var = specified_var(series, choice)
                fresh = Residuals(var.u, len(var.weights) - 1, seed)
                residuals[key] = distinct.setdefault(var.u.tobytes(), fresh)
            readings[choice] = residuals[key].read(choice.method, choice.pruning)
        except (InputError, np.linalg.LinAlgError):
            continue
    return readings


def specified_data(series: pd.DataFrame, choice: Specification) -> pd.DataFrame:
    """Pr, Pm and Q as a specification takes them, then any promotions that it holds fixed."""
    names = ["Pr", "restored" if choice.margins == "signs restored" else "Pm", "Q"]
    if choice.promotions == "held fixed":
        names += [name for name in PROMOTIONS if name in series]
    values = series.to_numpy(float)[:, [series.columns.get_loc(name) for name in names]]
    if choice.scale == "logs":
        values[:, :3] = np.log(np.where(values[:, :3] > 0, values[:, :3], np.nan))
    # A store that never promoted has its promotions held fixed already.
    used = [i for i in range(len(names)) if i < 3 or np.ptp(values[:, i]) > 0]
    columns = [(VARIABLES + names[3:])[i] for i in used]
    return pd.DataFrame(values[:, used], series.index, columns)


def specified_var(series: pd.DataFrame, choice: Specification) -> Var:
    """The VAR of a series, whose index is the week, under a specification."""
    data = specified_data(series, choice)
    exog = data.columns.tolist()[3:]
    return fit_var(data, "week", exog=exog, **OPTIONS["lags"][choice.lags])


class Residuals:
    """One VAR's residuals. Each method's order is found, pruned and weighed once.

    ``spent`` counts the VAR's regressors, other than its intercept.
    """

    def __init__(self, u: np.ndarray, spent: int, seed: int = 0) -> None:
        self.u, self.spent, self.seed = u, spent, seed
        self._orders: dict[str, Estimate] = {}
        self._pruned: dict[tuple[bytes, str], np.ndarray] = {}
        self._decided: dict[bytes, bool] = {}

    def read(self, method: str, pruning: str) -> Reading:
        """The reading under one method and one pruning."""
        b = self.coefficients(method, pruning)
        prices = arrow(b, PR, PM)
        undecided = prices != "no edge" and not self._passes(self._unpruned(method))
        return Reading(prices, "undecided" if undecided else prices, arrow(b, PR, Q))

    def coefficients(self, method: str, pruning: str) -> np.ndarray:
        """The pruned matrix :math:`B_0`."""
        order = self._unpruned(method).order
        key = (order.tobytes(), pruning)
        if key not in self._pruned:
            # With the order imposed, any method will do, and this one is the quickest.
            settings = _settings("direct", pruning, spent=self.spent)
            rules = _imposing(*order.tolist())
            self._pruned[key] = estimate_lingam(self.u, settings, rules).coefficients
        return self._pruned[key]

    def _unpruned(self, method: str) -> Estimate:
        if method not in self._orders:
            self._orders[method] = estimate_lingam(
                self.u, _settings(method, seed=self.seed)
            )
        return self._orders[method]

    def _passes(self, fit: Estimate) -> bool:
        key = fit.order.tobytes()
        if key not in self._decided:
            self._decided[key] = any(
                set(pair) == {PR, PM} and not case.reason
                for pair, case in zip(
                    kept_arrows(fit), weigh_arrows(self.u, fit, None, self.u), strict=True
                )
            )
        return self._decided[key]


def arrow(b: np.ndarray, first: int, second: int) -> str:
    """What a matrix, whose rows are effects, says of a pair of Pr, Pm and Q.

    >>> arrow(np.array([[0, 0.5], [0, 0]]), PR, PM)
    'Pm → Pr'
    """
    for cause, effect in ((first, second), (second, first)):
        if b[effect, cause]:
            return f"{VARIABLES[cause]} → {VARIABLES[effect]}"
    return "no edge"


def shares(readings: pd.DataFrame, by: Any, of: str = "arrow") -> pd.DataFrame:
    """Each group's share of each of :data:`FINDINGS`, and the retailer's ``lead``.

    The lead is the share of Pr → Pm less that of Pm → Pr.
    """
    table = readings.groupby(by, sort=False)[of].value_counts(normalize=True).unstack()
    table = table.reindex(columns=list(FINDINGS)).fillna(0.0).rename_axis(columns=None)
    return table.assign(lead=table[RETAILER] - table[MANUFACTURER])


@cache
def _settings(
    method: str, pruning: str | None = None, seed: int = 0, spent: int = 0
) -> LingamSettings:
    require_choice("method", method, OPTIONS["method"])
    prune = OPTIONS["pruning"][pruning] if pruning else {"prune": "none"}
    return LingamSettings(**OPTIONS["method"][method], **prune, seed=seed, spent=spent)


@cache
def _imposing(*order: int) -> Rules:
    return Knowledge(tiers=[[VARIABLES[i]] for i in order]).rules(VARIABLES)
