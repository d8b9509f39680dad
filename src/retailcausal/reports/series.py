"""The analysis of one store and product, which a sweep repeats for each."""

from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from retailcausal.checks import InputError, require_count
from retailcausal.data.bundled import VARIABLES
from retailcausal.discovery import var_lingam
from retailcausal.discovery.assumptions import assumptions_held
from retailcausal.discovery.estimation import LingamSettings
from retailcausal.graphs import EDGE_COLUMNS, relation

FEWEST_ROWS = 20
COLUMNS = pd.Index(VARIABLES)
PAIRS = {"prices": ("Pr", "Pm"), "demand": ("Pr", "Q"), "cost_and_quantity": ("Pm", "Q")}
FITTED = [*EDGE_COLUMNS, "coefficient", "se", "pvalue"]
RESAMPLED = ["share", "reverse_share", "lower", "upper"]
CHECKS = {
    "non-Gaussian shocks": "non_gaussian",
    "independent shocks": "independent",
    "no autocorrelation": "no_autocorrelation",
    "stable VAR": "stable",
}


@dataclass(frozen=True)
class Settings:
    """How every series is analysed."""

    method: str
    lags: int | None
    logs: bool
    draws: int
    seed: int

    def __post_init__(self) -> None:
        LingamSettings(self.method, seed=self.seed)  # Refused once, and not by each series.
        require_count("draws", self.draws, least=0, most=100_000)
        if self.lags is not None:
            require_count("lags", self.lags, least=0, most=366)


class Fitted(NamedTuple):
    """One series' rows of ``edges.csv``, and its row of ``series.csv``."""

    edges: list[tuple[Any, ...]]
    summary: dict[str, Any]


def fit_series(values: np.ndarray, settings: Settings) -> Fitted:
    """Fit VAR-LiNGAM to an array of time, Pr, Pm and Q, check it and bootstrap it.

    Every series gets the same seed, so its answer does not depend on which others
    are in the file.
    """
    _require_usable(values[:, 1:])
    if settings.logs:
        values = np.column_stack([values[:, 0], np.log(values[:, 1:])])
    time = pd.Index(values[:, 0].astype(np.int64), name="time")
    frame = pd.DataFrame(values[:, 1:], time, COLUMNS)
    fit = var_lingam(frame, "time", settings.method, settings.lags, seed=settings.seed)
    # Selecting columns in pandas would take a tenth of the whole fit.
    pick = itemgetter(*map(fit.edges.columns.tolist().index, FITTED))
    edges = [pick(row) for row in fit.edges.to_numpy().tolist()]
    summary: dict[str, Any] = {"rows": len(values), "used": fit.nobs, "lags": fit.lags}
    table = {name: [edge[i] for edge in edges] for i, name in enumerate(EDGE_COLUMNS)}
    summary |= {name: relation(table, *pair) for name, pair in PAIRS.items()} | _checks(fit)
    if not settings.draws:
        return Fitted([edge + (np.nan,) * len(RESAMPLED) for edge in edges], summary)
    spread = fit.bootstrap(settings.draws, seed=settings.seed)
    drawn = {(row.cause, row.effect): row for row in spread.edges.itertuples()}
    for i, (cause, effect, *_) in enumerate(edges):
        row = drawn.get((cause, effect))
        interval = (row.lower, row.upper) if row else (0.0, 0.0)
        edges[i] += (spread.share(cause, effect), spread.share(effect, cause), *interval)
    return Fitted(edges, summary | {"draws": spread.draws})


def _require_usable(values: np.ndarray) -> None:
    """The commonest faults, in a retailer's words."""
    if len(values) < FEWEST_ROWS:
        raise InputError(f"It has fewer than {FEWEST_ROWS} usable rows.")
    watched = {
        "retail price": values[:, 0],
        "cost": values[:, 1],
        "quantity": values[:, 2],
        "margin": values[:, 1] / values[:, 0],
    }
    for name, column in watched.items():
        if np.ptp(column) <= 1e-9 * abs(column[0]):
            raise InputError(f"Its {name} never changes.")


def _checks(fit: Any) -> dict[str, bool]:
    held = assumptions_held(fit)
    return {column: held[name] for name, column in CHECKS.items() if name in held}
