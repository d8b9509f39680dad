"""Seeded simulators of linear systems whose graph is known."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter

import networkx as nx
import numpy as np
import pandas as pd

from retailcausal import graphs
from retailcausal.checks import (
    InputError,
    listed,
    require_choice,
    require_columns,
    require_count,
)
from retailcausal.data.shocks import Sampler, Seed, draw_shocks, gamma, occasional_cuts
from retailcausal.display import Displayed

type Weights = pd.DataFrame | np.ndarray | Mapping[tuple[Hashable, Hashable], float]
type Shocks = str | Sampler | Sequence[str | Sampler]

BURN_IN = 200


@dataclass(frozen=True, repr=False, eq=False)
class Simulation(Displayed):
    """Simulated ``data`` with the truth behind them. In each matrix, rows are effects."""

    data: pd.DataFrame
    shocks: pd.DataFrame
    instantaneous: pd.DataFrame
    lagged: tuple[pd.DataFrame, ...] = ()

    @property
    def variables(self) -> list[Hashable]:
        """The names of the columns."""
        return list(self.data.columns)

    @property
    def edges(self) -> pd.DataFrame:
        """The true same-period arrows, as an edge table with their coefficients."""
        return graphs.edge_table(self.instantaneous)

    @property
    def order(self) -> list[Hashable]:
        """One causal order. A sparse graph has others, so judge one by :meth:`agrees`."""
        parents = {name: row.index[row != 0] for name, row in self.instantaneous.iterrows()}
        try:
            return list(TopologicalSorter(parents).static_order())
        except CycleError as error:
            raise InputError(
                "A system with a feedback loop has no causal order."
            ) from error

    def agrees(self, order: Sequence[Hashable]) -> bool:
        """Whether ``order`` puts every true cause before its effect."""
        places = [self.variables.index(name) for name in order]
        return not np.triu(self.instantaneous.to_numpy()[np.ix_(places, places)]).any()

    def to_networkx(self) -> nx.DiGraph:
        """The true same-period graph."""
        return graphs.to_networkx(self.edges, self.variables)

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        arrows = self.edges[["cause", "effect", "coefficient"]]
        headline = f"Simulation of {len(self.data):,} rows with {len(self.lagged)} lag(s)"
        return headline, {"True arrows": arrows, "First rows": self.data.head(3)}


def random_dag(
    variables: int,
    density: float = 1.0,
    weights: tuple[float, float] = (0.3, 1.2),
    seed: Seed = 0,
) -> pd.DataFrame:
    """The matrix :math:`B` of a random acyclic graph on x0, x1, ... in a random order.

    Each pair is joined with probability ``density``. A weight has a random sign
    and a size drawn uniformly from the range ``weights``.

    >>> int((random_dag(4) != 0).sum().sum())
    6
    """
    require_count("variables", variables, most=5_000)
    if not 0 <= density <= 1:
        raise InputError(f"density is a probability, from 0 to 1; got {density!r}.")
    rng, shape = np.random.default_rng(seed), (variables, variables)
    signed = rng.uniform(*weights, shape) * rng.choice([-1, 1], shape)
    matrix = np.tril(np.where(rng.random(shape) < density, signed, 0.0), -1)
    shuffle = rng.permutation(variables)
    return _labelled(matrix[np.ix_(shuffle, shuffle)])


def simulate_linear(
    weights: Weights,
    rows: int = 250,
    shocks: Shocks = "skewed",
    *,
    scales: float | Sequence[float] = 1.0,
    seed: Seed = 0,
) -> Simulation:
    """Independent rows from :math:`x = Bx + e`. Feedback loops are allowed.

    ``weights`` is :math:`B`, or a mapping from (cause, effect) to a coefficient,
    whose names become the columns in order of appearance. ``shocks`` names a family
    for all columns or one for each, and ``scales`` gives their standard deviations.

    >>> truth = simulate_linear({("Pm", "Pr"): 0.8, ("Pr", "Q"): -1.0}, rows=100)
    >>> truth.order, truth.data.shape
    (['Pm', 'Pr', 'Q'], (100, 3))
    """
    matrix = _labelled(weights)
    e = _draw(shocks, scales, rows, matrix.columns, seed)
    data = pd.DataFrame(e.to_numpy() @ _mixing(matrix).T, columns=matrix.columns)
    return Simulation(data, e, matrix)


def simulate_svar(
    instantaneous: Weights,
    lagged: Sequence[Weights],
    rows: int = 253,
    shocks: Shocks = "skewed",
    *,
    scales: float | Sequence[float] = 1.0,
    means: float | Sequence[float] = 0.0,
    seed: Seed = 0,
) -> Simulation:
    r"""A series from :math:`x_t = B_0 x_t + B_1 x_{t-1} + \dots + B_p x_{t-p} + e_t`.

    ``lagged`` lists :math:`B_1, \dots, B_p`, and ``means`` is added to the result.
    The first 200 periods are discarded. Unit roots are allowed. The other
    arguments are those of :func:`simulate_linear`.

    >>> truth = simulate_svar({("Pm", "Pr"): 0.8}, [{("Pm", "Pm"): 0.5}], rows=100)
    >>> truth.lagged[0].to_numpy().tolist()
    [[0.5, 0.0], [0.0, 0.0]]
    """
    require_count("rows", rows)
    now = _labelled(instantaneous)
    names, mixing = now.columns, _mixing(now)
    lags = tuple(_labelled(matrix, list(names)) for matrix in lagged)
    e = _draw(shocks, scales, BURN_IN + rows, names, seed)
    x = e.to_numpy() @ mixing.T
    if lags:
        reduced = np.hstack([mixing @ matrix.to_numpy() for matrix in reversed(lags)])
        _refuse_explosive(reduced)
        for t in range(len(lags), len(x)):
            x[t] += reduced @ x[t - len(lags) : t].ravel()
    data = pd.DataFrame(x[BURN_IN:] + np.asarray(means), columns=names)
    return Simulation(data, e[BURN_IN:].reset_index(drop=True), now, lags)


def simulate_cola(weeks: int = 253, leader: str = "retailer", seed: Seed = 0) -> Simulation:
    """Weekly Pr, Pm and Q that resemble one of Lai and Bessler's cola series.

    Calibrated to the paper: the length; the signs of the skewness and of the
    correlations; typical Jarque-Bera statistics within the ranges of Table 5; the
    retail price's spread relative to its mean, which the raw-price rows of Table 3
    imply; and, roughly, the lowest prices, which those of Table 4 imply.

    Assumed: the means, the sizes of the coefficients, one lag, independent shocks and
    the graph. ``leader="retailer"`` plants the paper's finding, Pm ← Pr → Q, and
    ``"manufacturer"`` plants Pm → Pr → Q with the same covariances. So these data can
    test a method, but they are no evidence about colas. Pm varies a little less than Pr,
    as in juice, where Table 4 suggests that the colas' Pm varied more.

    >>> simulate_cola(leader="manufacturer").order
    ['Pm', 'Pr', 'Q']
    """
    require_choice("leader", leader, ("retailer", "manufacturer"))
    spread, correlation, persistence = {"Pr": 0.50, "Pm": 0.42}, 0.55, 0.35
    first, second = ("Pr", "Pm") if leader == "retailer" else ("Pm", "Pr")
    link = correlation * spread[second] / spread[first]
    spread[second] *= np.sqrt(1 - correlation**2)
    now = _labelled({(first, second): link, ("Pr", "Q"): -250.0}, ["Pr", "Pm", "Q"])
    # In the reduced form, each variable keeps the same share of last week's value.
    lag = persistence * (np.eye(3) - now)
    cuts = occasional_cuts(0.22, noise=0.17), occasional_cuts(0.115, noise=0.07)
    shocks, scales = [*cuts, gamma(0.25)], [spread["Pr"], spread["Pm"], 350.0]
    means = [3.5, 2.9, 650.0]
    truth = simulate_svar(now, [lag], weeks, shocks, scales=scales, means=means, seed=seed)
    index = pd.RangeIndex(1, weeks + 1, name="week")
    return replace(
        truth, data=truth.data.set_axis(index), shocks=truth.shocks.set_axis(index)
    )


def _labelled(weights: Weights, names: list[Hashable] | None = None) -> pd.DataFrame:
    if isinstance(weights, Mapping):
        used = list(dict.fromkeys(name for pair in weights for name in pair))
        names = names or used
        require_columns(used, names)
        matrix = np.zeros((len(names), len(names)))
        for (cause, effect), weight in weights.items():
            matrix[names.index(effect), names.index(cause)] = weight
    elif isinstance(weights, pd.DataFrame) and set(weights.index) == set(weights.columns):
        names = names or list(weights.columns)
        require_columns(names, weights.columns)
        matrix = weights.loc[names, names].to_numpy(float)
    else:
        matrix = np.atleast_2d(np.asarray(weights, float))
        names = names or list(getattr(weights, "columns", []))
        names = names or [f"x{i}" for i in range(len(matrix))]
    if matrix.shape != (len(names), len(names)) or not np.isfinite(matrix).all():
        raise InputError(
            f"Weights must be finite, with a row and a column for each of {listed(names)}."
        )
    return pd.DataFrame(matrix, index=names, columns=names)


def _mixing(matrix: pd.DataFrame) -> np.ndarray:
    try:
        return np.linalg.inv(np.eye(len(matrix)) - matrix.to_numpy())
    except np.linalg.LinAlgError as error:
        raise InputError(
            "x = Bx + e has no solution, since a loop's gain is exactly 1. Change a weight."
        ) from error


def _refuse_explosive(reduced: np.ndarray) -> None:
    width = reduced.shape[1]
    companion = np.vstack([np.eye(width)[len(reduced) :], reduced])
    if (radius := np.abs(np.linalg.eigvals(companion)).max()) > 1 + 1e-4:
        raise InputError(
            f"The series would explode: its largest root is {radius:.3f}. "
            "Use smaller lagged weights."
        )


def _draw(
    shocks: Shocks, scales: float | Sequence[float], rows: int, names: pd.Index, seed: Seed
) -> pd.DataFrame:
    families = (
        [shocks] * len(names) if isinstance(shocks, str) or callable(shocks) else shocks
    )
    if len(families) != len(names) or np.size(scales) not in (1, len(names)):
        raise InputError(
            f"Give one shock family and one scale, or one for each of {listed(names)}."
        )
    rng = np.random.default_rng(seed)
    draws = np.column_stack([draw_shocks(family, rows, rng) for family in families])
    return pd.DataFrame(draws * np.asarray(scales), columns=names)
