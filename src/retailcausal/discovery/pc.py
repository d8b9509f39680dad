"""The PC algorithm (Lai and Bessler, section II and Table 1)."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from retailcausal.checks import as_frame, as_names, require_count, require_fraction
from retailcausal.discovery.knowledge import Knowledge, Rules, as_rules
from retailcausal.discovery.orientation import Pattern, orient
from retailcausal.discovery.result import GraphResult
from retailcausal.discovery.separation import (
    checked_rows,
    partial_correlations,
    two_sided,
    z_statistics,
)
from retailcausal.discovery.skeleton import Judge, Removals, count_votes, find_skeleton
from retailcausal.graphs import CONFLICTING_COLLIDERS, EDGE_COLUMNS, as_dag

MOST_VARIABLES = 1000
# Built once, since on three variables it would take a tenth of the time.
COLUMNS = pd.Index(EDGE_COLUMNS)


@dataclass(frozen=True)
class PcSettings:
    """The options of :func:`pc`. ``spent`` counts regressors already taken out of the data."""

    alpha: float = 0.05
    max_depth: int | None = None
    rules: Rules | None = None
    spent: int = 0

    def __post_init__(self) -> None:
        require_fraction("alpha", self.alpha)
        if self.max_depth is not None:
            require_count("max_depth", self.max_depth, least=0)


class Search(NamedTuple):
    """One run of PC, by column number."""

    start: np.ndarray
    removals: list[Removals]
    adjacent: np.ndarray
    pattern: Pattern


@dataclass(frozen=True, repr=False, eq=False)
class PcResult(GraphResult):
    """What PC found, and each step on the way. An oracle's result has no ``values``."""

    search: Search
    settings: PcSettings
    values: np.ndarray | None

    @property
    def nobs(self) -> int:
        """The number of rows used."""
        return 0 if self.values is None else len(self.values)

    @cached_property
    def edges(self) -> pd.DataFrame:
        """One row for each adjacency. An undecided row has its names sorted."""
        pattern = self.search.pattern
        pairs = [(a, b) for a, near in enumerate(pattern.neighbours) for b in near if a < b]
        directed = [(b, a) if b in pattern.parents[a] else (a, b) for a, b in pairs]
        return self._edge_table({pair: pattern.reason(*pair) for pair in directed})

    @cached_property
    def separating_sets(self) -> dict[frozenset[Hashable], tuple[Hashable, ...]]:
        """For each pair that a test parted, the variables that it held fixed."""
        named = ([self.variables[i] for i in test] for test, _ in self._removals)
        return {frozenset(test[:2]): tuple(test[2:]) for test in named}

    @cached_property
    def trace(self) -> pd.DataFrame:
        """The search step by step, with ``stage``, ``change``, ``why`` and any ``pvalue``."""
        names, rows = [str(name) for name in self.variables], []
        for (a, b, *held), z in self._removals:
            given = f" given {', '.join(names[i] for i in held)}" if held else ""
            change = f"remove {names[a]} – {names[b]}"
            pvalue = np.nan if self.values is None else two_sided(z)
            rows.append(
                (f"skeleton, k = {len(held)}", change, f"independent{given}", pvalue)
            )
        for step in self.search.pattern.steps:
            changes = [f"{names[a]} → {names[b]}" for a, b in step.arrows]
            changes += [f"leave {names[a]} – {names[b]} open" for a, b in step.conflicts]
            change = ", ".join(changes) or "none"
            rows.append((step.stage, change, step.why.format(*names), np.nan))
        index = pd.RangeIndex(1, len(rows) + 1, name="step")
        return pd.DataFrame(rows, index=index, columns=["stage", "change", "why", "pvalue"])

    def edges_after(self, step: int) -> pd.DataFrame:
        """The edge table after this many steps of the :attr:`trace`."""
        removals, steps = self._removals, self.search.pattern.steps
        require_count("step", step, least=0, most=len(removals) + len(steps))
        if step == len(removals) + len(steps):
            return self.edges
        state = dict.fromkeys(
            map(tuple, np.argwhere(np.triu(self.search.start)).tolist()), "not yet directed"
        )
        for (a, b, *_), _ in removals[:step]:
            del state[a, b]
        for done in steps[: max(0, step - len(removals))]:
            for pairs, reason in (
                (done.arrows, ""),
                (done.conflicts, CONFLICTING_COLLIDERS),
            ):
                for a, b in pairs:
                    state.pop((b, a), None)
                    state[a, b] = reason
        return self._edge_table(state)

    @cached_property
    def _removals(self) -> list[tuple[list[int], float]]:
        found = [
            ([*sorted(test[:2]), *test[2:]], z)
            for batch in self.search.removals
            for test, z in zip(
                batch.tests.T.tolist(), batch.statistics.tolist(), strict=True
            )
        ]
        return sorted(found, key=lambda removal: (len(removal[0]), removal[0]))

    def _edge_table(self, reasons: dict[Any, str]) -> pd.DataFrame:
        rows = []
        for (a, b), reason in reasons.items():
            pair = [self.variables[a], self.variables[b]]
            rows.append((*(sorted(pair, key=str) if reason else pair), not reason, reason))
        rows.sort(key=lambda row: (str(row[0]), str(row[1])))
        table = pd.DataFrame(rows, columns=COLUMNS.view())
        return table if rows else table.astype({"decided": bool})

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        source = f"at level {self.settings.alpha:g} on {self.nobs:,} rows"
        headline = (
            f"PC {'with an oracle' if self.values is None else source}: "
            f"{self.edges['decided'].sum()} of {len(self.edges)} edges decided"
        )
        return headline, {"Edges": self.edges if len(self.edges) else "none"}


def pc(
    data: Any,
    alpha: float = 0.05,
    *,
    knowledge: Knowledge | None = None,
    max_depth: int | None = None,
) -> PcResult:
    """Learn a graph, up to its equivalence class, from conditional independence.

    Fisher's z at level ``alpha`` is the test, with at most ``max_depth`` variables
    held fixed. Rows with a missing value are left out. The result does not depend on
    the order of the columns: the skeleton is the stable one, colliders are chosen by
    majority, and arrows that contradict one another stay undecided. This is pcalg's
    ``pc(maj.rule=TRUE, solve.confl=TRUE)``, except that no cycle is ever returned.

    The work doubles with each neighbour that a variable keeps. More than 1,000
    variables, or a stage of more than 100 million tests, is refused.

    >>> from retailcausal.data import simulate_linear
    >>> truth = simulate_linear({("cost", "price"): 1, ("rival", "price"): 1}, rows=500)
    >>> pc(truth.data, alpha=0.01).edges[["cause", "effect", "decided"]]
       cause effect  decided
    0   cost  price     True
    1  rival  price     True
    """
    frame = as_frame(data)
    variables = tuple(frame.columns.tolist())
    settings = PcSettings(alpha, max_depth, as_rules(knowledge, variables))
    values = checked_rows(frame, MOST_VARIABLES)
    return PcResult(variables, search_data(values, settings), settings, values)


def pc_oracle(
    graph: Any, *, hidden: Any = (), knowledge: Knowledge | None = None
) -> PcResult:
    """PC with perfect tests, answered by d-separation in a known acyclic ``graph``.

    With nothing ``hidden`` from the search, this is the graph's equivalence class.

    >>> pc_oracle([("Pm", "Pr"), ("Pr", "Q")]).edges
      cause effect  decided             reason
    0    Pm     Pr    False  equivalent graphs
    1    Pr      Q    False  equivalent graphs
    """
    import networkx as nx

    dag = as_dag(graph)
    unseen = as_names(hidden, list(dag))
    variables = tuple(name for name in dag if name not in unseen)

    def connected(tests: np.ndarray) -> np.ndarray:
        named = ([variables[i] for i in test] for test in tests.T.tolist())
        return np.array(
            [not nx.is_d_separator(dag, {a}, {b}, set(s)) for a, b, *s in named]
        )

    settings = PcSettings(rules=as_rules(knowledge, variables))
    search = _search(Judge(connected, 0), len(variables), settings)
    return PcResult(variables, search, settings, None)


def search_data(values: np.ndarray, settings: PcSettings) -> Search:
    """PC with Fisher's z, on complete rows of full rank."""
    centred = values - values.mean(axis=0)
    products = centred.T @ centred
    spread = np.sqrt(products.diagonal())
    correlation = products / np.outer(spread, spread)

    def statistics(tests: np.ndarray) -> np.ndarray:
        r = np.abs(partial_correlations(correlation, tests))
        return z_statistics(r, len(values) - settings.spent, len(tests) - 2)

    critical = -NormalDist().inv_cdf(settings.alpha / 2)
    return _search(Judge(statistics, critical), values.shape[1], settings)


def _search(test: Judge, d: int, settings: PcSettings) -> Search:
    start, protected = ~np.eye(d, dtype=bool), np.zeros((d, d), dtype=bool)
    if (rules := settings.rules) is not None:
        start &= ~(rules.forbidden & rules.forbidden.T)
        protected = rules.required | rules.required.T
    depth = d if settings.max_depth is None else min(d, settings.max_depth)
    adjacent, removals = find_skeleton(test, start, protected, depth)
    pattern = orient(adjacent, count_votes(test, adjacent, depth), rules)
    return Search(start, removals, adjacent, pattern)
