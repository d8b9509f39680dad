"""LiNG-D: linear non-Gaussian models that may hold feedback loops.

ICA finds :math:`W = I - B` up to the order and scale of its rows. In an acyclic model
one order alone leaves no zero on the diagonal. With loops there are several, and they
fit the data equally well (Lacerda et al. 2008).
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import scipy

from retailcausal import checks, graphs
from retailcausal.discovery.ica import unmixing
from retailcausal.discovery.independence import independence_test
from retailcausal.display import Displayed

MOST_SOURCES = 50
MOST_CANDIDATES = 10_000


@dataclass(frozen=True, repr=False, eq=False)
class FeedbackResult(Displayed):
    """Every candidate :math:`B` (rows are effects), by rising spectral radius.

    ``table`` describes each. ``reason`` is empty, or says why the data support none of
    them: more than one shock looks Gaussian, or the shocks are dependent.
    """

    variables: tuple[Hashable, ...]
    models: tuple[pd.DataFrame, ...]
    table: pd.DataFrame
    reason: str
    nobs: int

    @property
    def stable(self) -> tuple[pd.DataFrame, ...]:
        """The candidates whose spectral radius is below 1."""
        return self.models[: self.table["stable"].sum()]

    def edges_of(self, candidate: int) -> pd.DataFrame:
        """One candidate's edge table. Its arrows are undecided if there is a ``reason``."""
        checks.require_count("candidate", candidate, 0, len(self.models) - 1)
        return graphs.edge_table(self.models[candidate], self.reason)

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        parts: dict[str, pd.DataFrame | str] = {"Candidates": self.table}
        if self.reason == graphs.WEAK_EVIDENCE:
            parts["Undecided"] = "weak evidence, as more than one shock looks Gaussian"
        elif self.reason:
            parts["Undecided"] = "dependent shocks, so no candidate describes the data"
        counts = f"{len(self.models)} candidate(s), {len(self.stable)} stable"
        return f"LiNG-D on {self.nobs:,} rows: {counts}", parts


def lingd(data: Any, alpha: float = 0.05, seed: int = 0) -> FeedbackResult:
    """Find every model :math:`x = Bx + e`, loops allowed, that fits the data.

    A candidate is *stable* if the spectral radius of :math:`B`, the largest size of an
    eigenvalue, is below 1. If the true model is stable and its loops share no variable,
    it is the only stable candidate. Weights are pruned by Wald tests, with ``alpha``
    shared among them, since one false arrow can close a false loop. Rows with a missing
    value are left out.

    >>> from retailcausal.data import simulate_linear
    >>> loop = simulate_linear({("Pm", "Pr"): 0.8, ("Pr", "Pm"): 0.5}, 2000).data
    >>> lingd(loop).table["stable"].tolist()
    [True, False]
    """
    checks.require_fraction("alpha", alpha)
    checks.require_count("seed", seed, least=0)
    frame = checks.as_frame(data)
    values = checks.numeric_values(frame, max_columns=MOST_SOURCES)
    names = tuple(frame.columns)
    values = checks.complete_rows(values, names, min_rows=30)
    (n, d), spread = values.shape, values.std(axis=0)
    x = (values - values.mean(axis=0)) / spread
    w, information = _separate(x, seed)
    critical = -scipy.special.ndtri(alpha / (2 * d * (d - 1)))
    pruned = _prune(w, critical * _standard_errors(w, information, n))
    matrices = np.array([np.eye(d) - v / np.diag(v)[:, None] for v in _row_orders(pruned)])
    radii = np.abs(np.linalg.eigvals(matrices)).max(axis=1)
    rescaled = matrices[np.argsort(radii)] * np.outer(spread, 1 / spread)
    models = tuple(pd.DataFrame(b, frame.columns, frame.columns) for b in rescaled)
    table = _describe(models, np.sort(radii))
    return FeedbackResult(names, models, table, _doubt(x @ w.T, alpha), n)


def _separate(x: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """W and its sources' information, from the best of FastICA's answer and three turns of it.

    FastICA can settle on a blend of lumpy shocks, such as price cuts.
    """
    start, rng = unmixing(x, seed=seed), np.random.default_rng(seed)
    turns = np.linalg.qr(rng.standard_normal((3, *start.shape))).Q
    fits = [_refine(w, x) for w in (start, *(turns @ start))]
    # A source's entropy is about -log(information) / 2, so this is a log likelihood.
    return max(
        fits, key=lambda fit: np.linalg.slogdet(fit[0])[1] + np.log(fit[1]).sum() / 2
    )


def _scores(sources: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    r"""Each source's score :math:`-\partial \log p(s)`, and its Fisher information.

    The score is projected on four smooth functions :math:`f`. That needs no density,
    since :math:`E[f \cdot \text{score}] = E[f']`. A Gaussian has the least information, 1.
    """
    s = sources.T
    bend, bump = np.tanh(s), np.exp(-(s**2) / 2)
    basis = np.stack([s, bend, bump, np.hypot(1, s)], axis=1)
    basis -= basis.mean(axis=2, keepdims=True)
    slopes = np.stack([np.ones_like(s), 1 - bend**2, -s * bump, s / np.hypot(1, s)], axis=1)
    slopes = slopes.mean(axis=2)
    # The ridge keeps the score finite for a shock that takes only a few values.
    gram = basis @ basis.transpose(0, 2, 1) / len(sources) + 1e-5 * np.eye(4)
    weights = np.linalg.solve(gram, slopes[..., None])[..., 0]
    information = np.maximum(np.sum(weights * slopes, axis=1), 1.001)
    return np.einsum("ik,ikn->ni", weights, basis), information


def _refine(w: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Newton steps towards the W of maximum likelihood, which also uses skewness."""
    for _ in range(100):
        w = w / (x @ w.T).std(axis=0)[:, None]
        sources = x @ w.T
        scores, information = _scores(sources)
        gradient = scores.T @ sources / len(x)
        step = (information * gradient - gradient.T) / (
            np.outer(information, information) - 1
        )
        np.fill_diagonal(step, 0)
        if (size := np.abs(step).max()) < 1e-6:
            break
        w = w - min(0.7, 0.2 / size) * step @ w
    return w, information


def _standard_errors(w: np.ndarray, information: np.ndarray, rows: int) -> np.ndarray:
    """Standard errors of W's entries, from how much of source j leaks into source i."""
    leakage = information / (np.outer(information, information) - 1) / rows
    np.fill_diagonal(leakage, 0)
    return np.sqrt(leakage @ w**2)


def _prune(w: np.ndarray, threshold: np.ndarray) -> np.ndarray:
    """W with small entries set to zero, and its rows ordered to give the largest diagonal."""
    rows = scipy.optimize.linear_sum_assignment(
        np.log(np.abs(w.T) + 1e-300), maximize=True
    )[1]
    keep = (np.abs(w) > threshold)[rows] | np.eye(len(w), dtype=bool)
    return np.where(keep, w[rows], 0.0)


def _row_orders(w: np.ndarray) -> list[np.ndarray]:
    """Each order of W's rows with no zero on the diagonal. Each reverses disjoint loops."""
    import networkx as nx

    def extend(order: np.ndarray, free: list[list[int]]) -> Iterator[np.ndarray]:
        yield w[order]
        for place, loop in enumerate(free):
            turned, used = order.copy(), set(loop)
            turned[np.roll(loop, -1)] = loop
            yield from extend(turned, [c for c in free[place + 1 :] if used.isdisjoint(c)])

    graph = nx.DiGraph((w != 0) & ~np.eye(len(w), dtype=bool))
    loops = list(islice(nx.simple_cycles(graph), MOST_CANDIDATES))
    if len(loops) < MOST_CANDIDATES:
        orders = list(islice(extend(np.arange(len(w)), loops), MOST_CANDIDATES + 1))
        if len(orders) <= MOST_CANDIDATES:
            return orders
    raise checks.InputError(
        f"More than {MOST_CANDIDATES:,} models fit these data equally well. "
        "Use fewer variables or a smaller alpha."
    )


def _doubt(sources: np.ndarray, alpha: float) -> str:
    """Which of LiNG-D's assumptions the shocks fail, if any."""
    d = sources.shape[1]
    # ICA hunts for the least Gaussian directions, so an ordinary level would flatter it.
    if np.sum(scipy.stats.normaltest(sources).pvalue > alpha / (5 * d)) > 1:
        return graphs.WEAK_EVIDENCE
    if np.nanmin(independence_test(sources)[1]) < alpha / (d * (d - 1) / 2):
        return graphs.DEPENDENT_SHOCKS
    return ""


def _describe(models: tuple[pd.DataFrame, ...], radii: np.ndarray) -> pd.DataFrame:
    rows = []
    for model, radius in zip(models, radii, strict=True):
        b, names = model.to_numpy(), model.columns.tolist()
        arrows = [f"{names[j]} → {names[i]} ({b[i, j]:.3g})" for j, i in np.argwhere(b.T)]
        group = scipy.sparse.csgraph.connected_components(b != 0, connection="strong")[1]
        parents_in_loops = np.sum((b != 0) & (group[:, None] == group), axis=1)
        rows.append((", ".join(arrows), radius, radius < 1, parents_in_loops.max() <= 1))
    table = pd.DataFrame(
        rows, columns=["arrows", "spectral_radius", "stable", "disjoint_cycles"]
    )
    return table.rename_axis("candidate")
