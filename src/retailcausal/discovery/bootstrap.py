"""The bootstrap of Lai and Bessler's section V: how much a graph owes to one sample."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from tqdm import tqdm

from retailcausal import checks
from retailcausal.checks import InputError, require_count
from retailcausal.discovery import responses
from retailcausal.discovery.estimation import LingamSettings, estimate_lingam
from retailcausal.discovery.pc_search import PcSettings, search_data
from retailcausal.discovery.resampling import resample_var
from retailcausal.discovery.separation import require_testable
from retailcausal.display import Displayed

# The most numbers that a bootstrap may keep in one array: 800 MB.
MOST_NUMBERS = 100_000_000


class Refit(NamedTuple):
    """What one draw found, or a stack of draws. In matrices, rows are effects."""

    arrows: np.ndarray
    undirected: np.ndarray
    coefficients: np.ndarray
    order: np.ndarray
    sizes: np.ndarray
    matrices: np.ndarray


@dataclass(frozen=True, repr=False, eq=False)
class Bootstrap(Displayed):
    """A ``fit`` repeated on resampled data. Degenerate draws are ``skipped`` and counted."""

    fit: Any
    refits: Refit
    level: float
    skipped: int

    @property
    def variables(self) -> tuple[Hashable, ...]:
        """The variables of the fit."""
        return self.fit.variables

    @property
    def draws(self) -> int:
        """The number of draws that were used."""
        return len(self.refits.arrows)

    @property
    def coefficients(self) -> np.ndarray:
        """:math:`B` in each draw, indexed by draw, effect and cause."""
        return self.refits.coefficients.copy()

    @cached_property
    def edges(self) -> pd.DataFrame:
        """Each arrow seen, with the ``share`` of draws that keep it and its interval.

        ``lower`` and ``upper`` are percentiles of the coefficient, which is 0 in a
        draw where the arrow is absent or reversed. PC adds the share of draws that
        leave the edge ``undecided``. Its coefficient comes from regressing the effect
        on this cause and its decided causes.
        """
        share = self.refits.arrows.mean(axis=0)
        undirected = self.refits.undirected.mean(axis=0)
        causes, effects = np.nonzero((share + undirected).T)
        table = pd.DataFrame(
            {
                "cause": [self.variables[i] for i in causes],
                "effect": [self.variables[i] for i in effects],
                "share": share[effects, causes],
                **self._interval(self.refits.coefficients[:, effects, causes]),
            }
        )
        if isinstance(self.fit.settings, PcSettings):
            table["undecided"] = undirected[effects, causes]
        return table.sort_values("share", ascending=False, kind="stable", ignore_index=True)

    def share(self, cause: Hashable, effect: Hashable) -> float:
        """The share of draws that keep the arrow from ``cause`` to ``effect``."""
        j, i = map(self.variables.index, checks.as_names([cause, effect], self.variables))
        return float(self.refits.arrows[:, i, j].mean())

    @property
    def orders(self) -> pd.Series:
        """For LiNGAM, the share of draws that found each causal order, commonest first."""
        self._require("order", "A causal order comes from lingam or var_lingam.")
        counts = Counter(
            ", ".join(str(self.variables[i]) for i in order) for order in self.refits.order
        )
        shares = pd.Series(dict(counts.most_common()), name="share") / self.draws
        return shares.rename_axis("order")

    @property
    def lagged(self) -> pd.DataFrame:
        """For ``var_lingam``, each entry of :math:`B_1, \\dots, B_p` with its interval."""
        self._require("impulse_responses", "Lagged effects come from var_lingam.")
        m, names = self.refits.matrices, list(self.variables)
        drawn = m - self.refits.coefficients[:, None] @ m
        levels = [range(1, self.fit.lags + 1), names, names]
        index = pd.MultiIndex.from_product(levels, names=["lag", "effect", "cause"])
        columns = {"estimate": np.ravel(self.fit.lagged), **self._interval(drawn)}
        table = pd.DataFrame(
            {key: np.ravel(value) for key, value in columns.items()}, index
        )
        return table.reset_index()[["lag", "cause", "effect", *columns]]

    def impulse_responses(self, horizon: int = 12, *, unit: bool = False) -> pd.DataFrame:
        """The fit's impulse responses, with a ``lower`` and ``upper`` band at each horizon.

        The band allows for the search: each draw has its own order and arrows.
        """
        m, b, sizes = self._models(horizon)
        drawn = responses.impulse_responses(m, b, sizes**0 if unit else sizes, horizon)
        return self._banded(self.fit.impulse_responses(horizon, unit=unit), drawn)

    def variance_decomposition(self, horizon: int = 12) -> pd.DataFrame:
        """The fit's variance decomposition, with a ``lower`` and ``upper`` band."""
        drawn = responses.variance_shares(*self._models(horizon), horizon)
        return self._banded(self.fit.variance_decomposition(horizon), drawn)

    def _models(self, horizon: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        self._require("impulse_responses", "Responses to shocks come from var_lingam.")
        require_count("horizon", horizon, 0, MOST_NUMBERS // self.refits.coefficients.size)
        return self.refits.matrices, self.refits.coefficients, self.refits.sizes

    def _banded(self, table: pd.DataFrame, drawn: np.ndarray) -> pd.DataFrame:
        for name, bound in self._interval(drawn).items():
            table.insert(len(table.columns) - 1, name, bound.T.ravel())
        return table

    def _interval(self, drawn: np.ndarray) -> dict[str, np.ndarray]:
        tails = [(1 - self.level) / 2, (1 + self.level) / 2]
        # Weibull's positions are right on average even when the draws are few.
        lower, upper = np.quantile(drawn, tails, axis=0, method="weibull")
        return {"lower": lower, "upper": upper}

    def _require(self, member: str, message: str) -> None:
        if not hasattr(self.fit, member):
            raise InputError(f"{message} Bootstrap such a fit.")

    def _cautions(self) -> dict[str, str]:
        return self.fit._cautions()

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        headline = (
            f"Bootstrap of {self.draws:,} draws, with {100 * self.level:g}% intervals"
        )
        parts: dict[str, pd.DataFrame | str] = {
            "Arrows": self.edges if len(self.edges) else "none in any draw"
        }
        if doubts := [
            f"{row.cause} – {row.effect} ({row.reason})"
            for row in self.fit.edges.itertuples()
            if row.reason
        ]:
            parts["Not decided by the data, whatever the shares"] = "; ".join(doubts)
        if self.skipped:
            parts["Degenerate draws skipped"] = f"{self.skipped:,}"
        return headline, parts


def bootstrap(
    fit: Any, draws: int = 1000, *, level: float = 0.9, seed: int = 0
) -> Bootstrap:
    """Repeat a fit on resampled data, with the same options. Also ``fit.bootstrap()``.

    ``pc`` and ``lingam`` resample rows. Their VAR forms resample whole rows of
    residuals, rebuild the series, and refit the VAR at the same lag order before the
    search. A rebuilt series restarts from the observed values after each gap.

    A share measures how steady an arrow is from sample to sample. It is not the
    probability that the arrow is true: a wrong model can be wrong in every draw.

    >>> from retailcausal import var_lingam
    >>> from retailcausal.data import simulate_cola
    >>> spread = var_lingam(simulate_cola().data).bootstrap(draws=100)
    >>> spread.share("Pr", "Q") > 0.9
    True
    """
    if not hasattr(fit, "settings") or getattr(fit, "values", None) is None:
        raise InputError("Bootstrap the result of pc, lingam, var_pc or var_lingam.")
    var, n = getattr(fit, "var", None), len(fit.values)
    kept = len(fit.variables) ** 2 * (1 + (var.lags if var else 0))
    require_count("draws", draws, most=min(1_000_000, MOST_NUMBERS // kept))
    checks.require_fraction("level", level)
    require_count("seed", seed, least=0)

    rng = np.random.default_rng(seed)
    rows = ((fit.values[rng.integers(n, size=n)], np.zeros(0)) for _ in range(draws))
    samples = resample_var(var, draws, rng) if var else rows
    refit = _refit_lingam if isinstance(fit.settings, LingamSettings) else _refit_pc
    found = []
    for sample in tqdm(samples, "Bootstrap", draws, delay=2, leave=False):
        if sample is not None and (one := refit(fit, *sample)) is not None:
            found.append(one)
    if not found:
        raise InputError(
            "In every draw a variable was constant, or a sum of the others. Use more rows."
        )
    stacked = Refit(*map(np.array, zip(*found, strict=True)))
    return Bootstrap(fit, stacked, level, draws - len(found))


def _refit_lingam(fit: Any, x: np.ndarray, matrices: np.ndarray) -> Refit | None:
    try:
        estimate = estimate_lingam(x, fit.settings, fit.rules)
    except np.linalg.LinAlgError:
        return None
    b, sizes = estimate.coefficients, np.zeros(0)
    if hasattr(fit, "var"):
        sizes = responses.shock_sizes(x, b, len(fit.var.weights))
    return Refit(b != 0, np.zeros(b.shape, dtype=bool), b, estimate.order, sizes, matrices)


def _refit_pc(fit: Any, x: np.ndarray, matrices: np.ndarray) -> Refit | None:
    try:
        require_testable(x, fit.variables)
    except InputError:
        return None
    search = search_data(x, fit.settings)
    arrows = search.pattern.arrows()
    undirected = search.adjacent & ~arrows & ~arrows.T
    seen, x = 1.0 - np.isnan(x), np.nan_to_num(x - np.nanmean(x, axis=0))
    products, b = x.T @ x / (seen.T @ seen), np.zeros(arrows.shape)
    for effect, cause in np.argwhere(arrows | undirected).tolist():
        causes = [cause, *search.pattern.parents[effect] - {cause}]
        rows = products[causes]
        b[effect, cause] = np.linalg.solve(rows[:, causes], rows[:, effect])[0]
    return Refit(arrows, undirected, b, np.zeros(0), np.zeros(0), matrices)
