"""LiNGAM: linear, non-Gaussian, acyclic models of a table of data."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from retailcausal.checks import InputError, as_frame, complete_rows, numeric_values
from retailcausal.discovery.estimation import Estimate, LingamSettings, estimate_lingam
from retailcausal.discovery.evidence import (
    FIGURES,
    Evidence,
    kept_arrows,
    shock_independence,
    weigh_arrows,
)
from retailcausal.discovery.knowledge import Knowledge, Rules, as_rules, reachable
from retailcausal.discovery.likelihood import MOST_SCORED
from retailcausal.discovery.pruning import PIECES
from retailcausal.discovery.regression import robust_least_squares
from retailcausal.discovery.result import GraphResult
from retailcausal.graphs import ASSUMED

MOST_VARIABLES = 200
FULL_NAMES = {
    "likelihood": "Likelihood LiNGAM",
    "direct": "DirectLiNGAM",
    "ica": "ICA-LiNGAM",
}


class Arrow(NamedTuple):
    """A row of a LiNGAM's ``edges``."""

    cause: Hashable
    effect: Hashable
    decided: bool
    reason: str
    coefficient: float
    se: float
    pvalue: float


@dataclass(frozen=True, repr=False, eq=False)
class LingamResult(GraphResult):
    """A fitted LiNGAM. Its tables are made on first use; in matrices, rows are effects."""

    values: np.ndarray
    estimate: Estimate
    settings: LingamSettings
    rules: Rules | None
    index: pd.Index | None
    observed: np.ndarray

    @property
    def method(self) -> str:
        """``"likelihood"``, ``"direct"`` or ``"ica"``."""
        return self.settings.method

    @property
    def nobs(self) -> int:
        """The number of rows used."""
        return len(self.values)

    @property
    def order(self) -> list[Hashable]:
        """The variables, causes first. Only the decided ``edges`` are findings."""
        return [self.variables[i] for i in self.estimate.order]

    @property
    def skipped_pieces(self) -> int:
        """How many of the prune factor's ten pieces were degenerate and left out."""
        return self.estimate.skipped_pieces

    @property
    def instantaneous(self) -> pd.DataFrame:
        """The pruned matrix :math:`B`."""
        return self._matrix(self.estimate.coefficients)

    @property
    def standard_errors(self) -> pd.DataFrame:
        """The standard errors of :math:`B`, taking the order and the pruning as given."""
        return self._matrix(self.estimate.se)

    @property
    def shocks(self) -> pd.DataFrame:
        """The shocks :math:`e = (I - B)x` of the centred data."""
        x = self.values - self.values.mean(axis=0)
        e = x - x @ self.estimate.coefficients.T
        return pd.DataFrame(e, index=self.index, columns=list(self.variables))

    @property
    def independence(self) -> pd.DataFrame:
        """For each pair of shocks, the p-value of the test that they are independent."""
        return self._matrix(shock_independence(self.estimate)[1])

    @cached_property
    def arrows(self) -> list[Arrow]:
        """The rows of :attr:`edges` as named tuples, which are quicker in a long loop."""
        arrows, names = [], self.variables
        for k, (j, i) in enumerate(kept_arrows(self.estimate)):
            row, se = self.estimate.coefficients[i], float(self.estimate.se[i, j])
            freedom = self.nobs - 1 - self.settings.spent - int(np.count_nonzero(row))
            if self.settings.in_pieces:
                freedom = PIECES - self.skipped_pieces - 1
            b, reason = (
                float(row[j]),
                self._weighed[k].reason if self.settings.decide else "",
            )
            pvalue = 2 * float(
                scipy.special.stdtr(freedom, -abs(b) / max(se, 1e-100 * abs(b)))
            )
            decided = reason in ("", ASSUMED)
            arrows.append(Arrow(names[j], names[i], decided, reason, b, se, pvalue))
        return arrows

    @cached_property
    def edges(self) -> pd.DataFrame:
        """The kept arrows, with ``coefficient``, ``se`` and the Wald test's ``pvalue``."""
        table = pd.DataFrame(self.arrows, columns=list(Arrow._fields))
        return (
            table if len(table) else table.astype({"decided": bool, "coefficient": float})
        )

    @property
    def evidence(self) -> pd.DataFrame:
        """The figures behind ``decided``, for each kept arrow.

        ``ties`` is the share of rows that repeat one value. ``independence_p`` tests the
        pair's shocks, and ``model_p`` all pairs. ``non_gaussianity`` is the log likelihood
        by which the pair's less Gaussian shock improves on a Gaussian. ``log_ratio``
        compares the order with the best one that reverses the arrow, and ``direction_z``
        is Vuong's statistic for it. ``trimmed_ratio`` repeats it without any wild rows, and
        ``curved_ratio`` with the reverse arrow allowed to bend. ``copula_ratio`` compares
        the arrow with a Gaussian copula. :mod:`~retailcausal.discovery.evidence` has the rule.
        """
        figures = [[getattr(case, name) for name in FIGURES] for case in self._weighed]
        table = pd.DataFrame(figures, columns=list(FIGURES), dtype=float)
        return self.edges[["cause", "effect"]].join(
            [table, self.edges[["decided", "reason"]]]
        )

    @property
    def total_effects(self) -> pd.DataFrame:
        """What one more unit of each cause does to each descendant, along all paths.

        ``total`` is an entry of :math:`(I - B)^{-1}`, and ``se`` its robust standard error
        by the delta method. ``decided`` is false if an undecided arrow touches the paths.
        """
        b, names = self.estimate.coefficients, self.variables
        x, own = self.values - self.values.mean(axis=0), np.eye(len(b), dtype=bool)
        total, variance = np.linalg.inv(own - b), np.zeros(b.shape)
        for k in np.flatnonzero(b.any(axis=1)):
            covariance = robust_least_squares(x[:, b[k] != 0], x[:, k]).covariance
            inward = total[b[k] != 0]
            variance += np.outer(
                total[:, k] ** 2, (inward * (covariance @ inward)).sum(axis=0)
            )
        doubtful = [names.index(v) for a in self.arrows if not a.decided for v in a[:2]]
        reach, order = reachable(b != 0) | own, self.estimate.order.tolist()
        touched = reach[:, doubtful] @ reach[doubtful]
        rows = [
            (names[j], names[i], not touched[i, j], total[i, j], np.sqrt(variance[i, j]))
            for j, i in combinations(order, 2)
            if reach[i, j]
        ]
        return pd.DataFrame(rows, columns=["cause", "effect", "decided", "total", "se"])

    def score_orders(self) -> pd.DataFrame:
        """Every allowed order with its log likelihood less the best one's, best first."""
        if len(self.variables) > MOST_SCORED:
            raise InputError(
                f"Every order is scored for at most {MOST_SCORED} variables. For more, the "
                "result's evidence table compares each arrow with its reverse."
            )
        sample = self.estimate.sample
        scored = sample.likelihood.orders
        orders = sorted(scored, key=scored.__getitem__, reverse=True)
        names = [str(self.variables[i]) for i in sample.columns]
        scores = np.array([scored[order] for order in orders])
        labels = [", ".join(names[i] for i in order) for order in orders]
        return pd.DataFrame({"order": labels, "log_likelihood": scores - scores[0]})

    @cached_property
    def _weighed(self) -> list[Evidence]:
        return weigh_arrows(self.estimate, self.observed)

    def _matrix(self, entries: np.ndarray) -> pd.DataFrame:
        names = list(self.variables)
        return pd.DataFrame(entries, index=names, columns=names, copy=True)

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        edges = self.edges
        reasons = edges["reason"].tolist()
        verdict = f"{reasons.count('')} of {len(edges)} arrows decided"
        if ASSUMED in reasons:
            verdict += f", {reasons.count(ASSUMED)} assumed"
        if not self.settings.decide:
            verdict = "directions taken on trust (decide=False)"
        parts: dict[str, pd.DataFrame | str] = {
            "Order": ", ".join(map(str, self.order)),
            "Edges": edges if len(edges) else "none kept",
        }
        if self.skipped_pieces:
            parts["Degenerate pieces skipped"] = f"{self.skipped_pieces} of {PIECES}"
        return f"{FULL_NAMES[self.method]} on {self.nobs:,} rows: {verdict}", parts


def lingam(
    data: Any,
    method: str = "likelihood",
    *,
    prune: str = "wald",
    alpha: float = 0.05,
    prune_factor: float = 1.0,
    robust: bool = True,
    standardise: bool = True,
    decide: bool = True,
    knowledge: Knowledge | None = None,
    seed: int = 0,
) -> LingamResult:
    """Learn :math:`x = Bx + e`, with acyclic :math:`B` and independent non-Gaussian shocks.

    Rows with a missing value are left out, and ``nobs`` counts the rest. Rows are
    taken as independent draws; for a time series, use :func:`var_lingam`.

    :param method: How the causal order is found. ``"likelihood"`` scores orders by
        maximum likelihood, with a flexible density for each shock. ``"direct"`` is
        DirectLiNGAM and ``"ica"`` is ICA-LiNGAM. Given the order, each estimates
        :math:`B` by least squares.
    :param prune: ``"wald"`` drops the weakest arrow into a variable, and refits, until
        all pass a Wald test at level ``alpha``. ``"pieces"`` fits ten contiguous
        pieces of the rows under the one order, as R's pcalg does, and keeps a mean
        coefficient that is at least ``prune_factor`` standard deviations from zero.
        ``"rerun"`` also finds the order afresh in each piece, as Lai and Bessler
        (2015) word it, and reports the means that agree with the whole sample's order.
        ``"none"`` keeps every arrow that the order allows.
    :param robust: Standard errors and Wald tests are HC3, which holds when shocks share a
        volatility. A row's leverage counts for at most 0.5, and where under five rows carry
        a coefficient the classical error is a floor. ``False`` gives the classical ones.
    :param standardise: ``False`` gives ICA-LiNGAM as published, whose answer depends
        on the units of the data.
    :param decide: An arrow is decided when it survives each rival explanation of
        :mod:`~retailcausal.discovery.evidence`, and ``reason`` names the first that stands.
        ``False`` marks every arrow as decided, as the published method does.
    :param knowledge: Forbidden arrows, required arrows and tiers.
    :param seed: Starts FastICA. The other methods are not random.

    >>> from retailcausal.data import simulate_linear
    >>> truth = simulate_linear({("Pm", "Pr"): 0.8, ("Pr", "Q"): -1.0}, rows=500)
    >>> fit = lingam(truth.data)
    >>> fit.order
    ['Pm', 'Pr', 'Q']
    >>> round(float(fit.instantaneous.loc["Q", "Pr"]), 1)
    -1.0
    """
    settings = LingamSettings(
        method, prune, alpha, prune_factor, standardise, decide, seed, robust=robust
    )
    frame = as_frame(data)
    values = numeric_values(frame, max_columns=MOST_VARIABLES)
    variables, index = tuple(frame.columns.tolist()), frame.index
    rows = complete_rows(values, variables)
    if len(rows) < len(values):
        index = index[~np.isnan(values).any(axis=1)]
    return fit_checked(rows, variables, settings, knowledge, index)


def fit_checked(
    values: np.ndarray,
    variables: Sequence[Hashable],
    settings: LingamSettings,
    knowledge: Knowledge | None = None,
    index: pd.Index | None = None,
    observed: np.ndarray | None = None,
) -> LingamResult:
    """Fit complete rows that have passed the checks.

    If ``values`` are a VAR's residuals, ``observed`` is its series, which shows the ties.
    """
    rules = as_rules(knowledge, variables)
    needed = PIECES * (len(variables) + 1)
    if settings.in_pieces and len(values) < needed:
        raise InputError(
            f"The prune factor fits {PIECES} pieces of the data, which needs {needed} "
            f"rows; there are {len(values)}. Use prune='wald'."
        )
    try:
        estimate = estimate_lingam(values, settings, rules)
    except np.linalg.LinAlgError as error:
        remedy = "Use prune='wald'." if settings.in_pieces else "Leave one of them out."
        raise InputError(f"{error} {remedy}") from error
    seen = values if observed is None else observed
    return LingamResult(tuple(variables), values, estimate, settings, rules, index, seen)
