"""The PC algorithm (Lai and Bessler, section II and Table 1)."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from retailcausal import graphs
from retailcausal.checks import as_frame, as_names, numeric_values, require_count
from retailcausal.discovery.knowledge import Knowledge, as_rules
from retailcausal.discovery.orientation import orient
from retailcausal.discovery.pc_search import PcSearch, PcSettings, search, search_data
from retailcausal.discovery.result import GraphResult
from retailcausal.discovery.separation import require_testable, two_sided
from retailcausal.discovery.skeleton import Judge

MOST_NODES = 1000
# Built once, since on three variables it would take a tenth of the time.
EDGE_HEADER = pd.Index(graphs.EDGE_COLUMNS)


@dataclass(frozen=True, repr=False, eq=False)
class PcResult(GraphResult):
    """What PC found, and each step on the way. An oracle's result has no ``values``."""

    search: PcSearch
    settings: PcSettings
    values: np.ndarray | None

    @property
    def nobs(self) -> int:
        """The number of rows that some test used."""
        return 0 if self.values is None else len(self.values)

    @cached_property
    def edges(self) -> pd.DataFrame:
        """One row for each adjacency. An undecided row has its names sorted.

        The ``reason`` of an arrow is "assumed" if prior knowledge fixed it, or if the
        same tests would not have directed it without that knowledge.
        """
        pattern, rules = self.search.pattern, self.settings.rules
        pairs = [(a, b) for a, near in enumerate(pattern.neighbours) for b in near if a < b]
        directed = [(b, a) if b in pattern.parents[a] else (a, b) for a, b in pairs]
        reasons = {pair: pattern.reason(*pair) for pair in directed}
        if rules is not None:
            unaided = orient(self.search.adjacent, self.search.votes, None).arrows()
            assumed = pattern.arrows() & (rules.forbidden.T | ~unaided)
            for b, a in np.argwhere(assumed).tolist():
                reasons[a, b] = graphs.ASSUMED
        return self._edge_table(reasons)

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
        joined = np.argwhere(np.triu(self.search.start)).tolist()
        state = dict.fromkeys(map(tuple, joined), graphs.NOT_YET_DIRECTED)
        for (a, b, *_), _ in removals[:step]:
            del state[a, b]
        for done in steps[: max(0, step - len(removals))]:
            for a, b in done.arrows + done.conflicts:
                state.pop((b, a), None)
                state[a, b] = graphs.CONFLICTING_COLLIDERS if done.conflicts else ""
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
            decided = reason in ("", graphs.ASSUMED)
            rows.append((*(pair if decided else sorted(pair, key=str)), decided, reason))
        rows.sort(key=lambda row: (str(row[0]), str(row[1])))
        table = pd.DataFrame(rows, columns=EDGE_HEADER.view())
        return table if rows else table.astype({"decided": bool})

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        source = f"at level {self.settings.alpha:g} on {self.nobs:,} rows"
        reasons = self.edges["reason"].tolist()
        headline = f"PC {'with an oracle' if self.values is None else source}: "
        headline += f"{reasons.count('')} of {len(reasons)} edges decided"
        if graphs.ASSUMED in reasons:
            headline += f", and {reasons.count(graphs.ASSUMED)} assumed"
        return headline, {"Edges": self.edges if len(self.edges) else "none"}


def pc(
    data: Any,
    alpha: float = 0.05,
    *,
    test: str = "robust",
    knowledge: Knowledge | None = None,
    max_depth: int | None = None,
) -> PcResult:
    """Learn a graph, up to its equivalence class, from conditional independence.

    The test is :func:`.fisher_z` at level ``alpha``, with at most ``max_depth`` variables
    held fixed. It is the robust form, which keeps its level when shocks share a
    volatility, unless ``test="fisher"``. Each test uses the rows that have its variables.

    The result does not depend on the order of the columns: the skeleton is the stable
    one, colliders are chosen by majority, and arrows that contradict one another stay
    undecided. With ``test="fisher"`` this is pcalg's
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
    settings = PcSettings(alpha, max_depth, as_rules(knowledge, variables), test)
    # Sums down a column are several times faster when each column is contiguous.
    values = np.asfortranarray(numeric_values(frame, max_columns=MOST_NODES))
    values = require_testable(values, variables)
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

    dag = graphs.as_dag(graph)
    unseen = as_names(hidden, dag)
    variables = tuple(name for name in dag if name not in unseen)

    def connected(tests: np.ndarray) -> np.ndarray:
        named = ([variables[i] for i in test] for test in tests.T.tolist())
        return np.array(
            [not nx.is_d_separator(dag, {a}, {b}, set(s)) for a, b, *s in named]
        )

    settings = PcSettings(rules=as_rules(knowledge, variables))
    found = search(Judge(connected, 0), len(variables), settings)
    return PcResult(variables, found, settings, None)
