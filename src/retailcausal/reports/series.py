"""The analysis of one product in one store, which a sweep repeats for each."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from retailcausal.checks import InputError, require_count
from retailcausal.discovery import Knowledge, assumptions_held, var_lingam
from retailcausal.discovery.estimation import LingamSettings
from retailcausal.graphs import relation

FEWEST_ROWS = 20
RARE_ZEROS = 0.05
PAIRS = {"prices": ("Pr", "Pm"), "demand": ("Pr", "Q"), "cost_and_quantity": ("Pm", "Q")}
FITTED = ["cause", "effect", "decided", "reason", "coefficient", "se", "pvalue"]
RESAMPLED = ["share", "reverse_share", "lower", "upper"]
CHECKS = {
    "non_gaussian": "non-Gaussian shocks",
    "independent": "independent shocks",
    "no_autocorrelation": "no autocorrelation",
    "stable": "stable VAR",
}
NO_COST = "no cost"
# Prices are set before the period's sales are made.
WITH_COST = Knowledge(tiers=[["Pr", "Pm"], ["Q"]])
WITHOUT_COST = Knowledge(tiers=[["Pr"], ["Q"]])


@dataclass(frozen=True)
class SeriesSettings:
    """How every series is analysed."""

    method: str
    lags: int | None
    logs: bool | None
    draws: int
    seed: int

    def __post_init__(self) -> None:
        LingamSettings(self.method, seed=self.seed)  # Refused once, and not by each series.
        require_count("draws", self.draws, least=0, most=100_000)
        if self.lags is not None:
            require_count("lags", self.lags, least=0, most=366)


def fit_series(
    rows: dict[str, np.ndarray], settings: SeriesSettings, controls: list[str], period: str
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """One series' row of ``series.csv``, and its rows of ``edges.csv``.

    Every series gets the same seed, so its answer does not depend on the others.
    """
    if len(rows["Q"]) < FEWEST_ROWS:
        raise InputError(f"It has fewer than {FEWEST_ROWS} usable rows.")
    for name, words in {"Pr": "retail price", "Q": "quantity"}.items():
        if _constant(rows[name]):
            raise InputError(f"Its {words} never changes.")
    costless = _why_no_cost(rows)
    columns, scale = _scaled(rows, ["Pr"] if costless else ["Pr", "Pm"], settings.logs)
    columns |= {name: rows[name] for name in controls}
    time = pd.Index(rows["time"], name=period)
    fit = var_lingam(
        pd.DataFrame(np.array([*columns.values()]).T, time, _labels(*columns), copy=False),
        period,
        settings.method,
        settings.lags,
        exog=controls,
        knowledge=WITHOUT_COST if costless else WITH_COST,
        seed=settings.seed,
    )
    edges = [arrow._asdict() for arrow in fit.arrows]
    table = {name: [edge[name] for edge in edges] for name in FITTED}
    summary = {"rows": len(rows["Q"]), "used": fit.nobs, "lags": fit.lags, "scale": scale}
    for name, pair in PAIRS.items():
        summary[name] = NO_COST if costless and "Pm" in pair else relation(table, *pair)
    held = assumptions_held(fit)
    summary |= {name: held.get(assumption) for name, assumption in CHECKS.items()}
    if settings.draws:
        spread = fit.bootstrap(settings.draws, level=0.95, seed=settings.seed)
        summary["draws"] = spread.draws
        drawn = {(e.cause, e.effect): (e.lower, e.upper) for e in spread.edges.itertuples()}
        for edge in edges:
            pair = edge["cause"], edge["effect"]
            shares = spread.share(*pair), spread.share(*pair[::-1])
            edge.update(zip(RESAMPLED, (*shares, *drawn.get(pair, (0, 0))), strict=True))
    return summary | {"answer": _answer(edges, scale, costless)}, edges


@cache
def _labels(*names: str) -> pd.Index:
    """Making this anew for each series would take a twentieth of its fit."""
    return pd.Index(names)


def _constant(values: np.ndarray) -> bool:
    return bool(np.fmin.reduce(values) >= (1 - 1e-9) * np.fmax.reduce(values))


def _why_no_cost(rows: dict[str, np.ndarray]) -> str:
    if "Pm" not in rows or np.isfinite(rows["Pm"]).sum() < max(
        FEWEST_ROWS, len(rows["Q"]) / 2
    ):
        return "The cost is not recorded." if "Pm" not in rows else "Most rows lack a cost."
    if _constant(rows["Pm"] / rows["Pr"]):
        return "The margin never changes, so the cost only repeats the price."
    # Worked out from a rounded margin, a steady cost wobbles in its last digits.
    if np.fmax.reduce(rows["Pm"]) < 1.001 * np.fmin.reduce(rows["Pm"]):
        return "The cost never changes."
    return ""


def _scaled(
    rows: dict[str, np.ndarray], prices: list[str], logs: bool | None
) -> tuple[dict[str, np.ndarray], str]:
    """The variables on the scale that suits them, and the name of that scale."""
    sold = rows["Q"]
    if logs is False:
        return {name: rows[name] for name in [*prices, "Q"]}, "levels"
    columns = {name: np.log(rows[name]) for name in prices}
    if logs or np.mean(sold == 0) <= RARE_ZEROS:
        return columns | {"Q": np.log(np.where(sold > 0, sold, np.nan))}, "logs"
    # Without its zeros a slow seller would seem to answer less to its price. As a
    # multiple of their mean, sales keep them, and a coefficient is still an elasticity.
    return columns | {"Q": sold / sold.mean()}, "sales over their mean"


def _answer(edges: list[dict[str, Any]], scale: str, costless: str) -> str:
    """What a series' graph says, in plain words."""
    found = {frozenset((edge["cause"], edge["effect"])): edge for edge in edges}
    demand, link = (found.get(frozenset(PAIRS[name])) for name in ("demand", "prices"))
    sales = "Sales show no clear response to the price."
    if demand:
        size, unit = abs(demand["coefficient"]), " units" if scale == "levels" else "%"
        rise = "1 higher" if scale == "levels" else "1% higher"
        way = "lower" if demand["coefficient"] < 0 else "higher"
        sales = f"A price {rise} goes with sales {size:,.1f}{unit} {way}."
    if costless or not link:
        return f"{sales} {costless or 'Price and cost show no link within a period.'}"
    way = "together" if link["coefficient"] > 0 else "in opposite ways"
    order = f"in an order that is undecided ({link['reason']})"
    if link["decided"] and link["cause"] == "Pm":
        order = "and the data put the cost first"
    elif link["decided"]:
        order = "and the data put the price first, as noise in the recorded cost also would"
    return f"{sales} Within a period price and cost move {way}, {order}."
