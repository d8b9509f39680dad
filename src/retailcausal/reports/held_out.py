"""The survey's networks: what one more point would do, and whether a node is missed."""

from concurrent.futures import ThreadPoolExecutor
from itertools import product
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from tqdm import tqdm

from retailcausal.checks import InputError
from retailcausal.sem import SemResult

FEWEST_RESPONDENTS = 40
# Beyond this many respondents the comparison is already sharp, and a sample is used.
MOST_RESPONDENTS = 5_000
# Training starts from a regression, and on ratings stops improving after this many rows.
ROWS_SEEN = 40_000
# A parent that never varies, so that its child is predicted from nothing.
NOTHING = "`nothing`"


def one_point_effects(
    fit: SemResult, answers: pd.DataFrame, target: str | None, seed: int
) -> pd.DataFrame:
    """The change in each final outcome, an item, if a cause rose by a point an item."""
    graph, blocks = fit.graph, fit.blocks
    outcomes = (
        [target] if target else [node for node in graph if not graph.out_degree(node)]
    )
    pairs = [
        (cause, outcome)
        for outcome, cause in product(outcomes, nx.topological_sort(graph))
        if cause in nx.ancestors(graph, outcome)
        and answers[blocks[cause]].nunique().max() > 2
    ]
    if not pairs:
        raise InputError("Every cause has only two values, so its path says it all.")
    needed = {node for end in outcomes for node in nx.ancestors(graph, end) | {end}}
    edges = [edge for edge in graph.edges if edge[1] in needed]
    rows = _sample(answers, seed)
    network = _network(edges, rows, blocks, seed)

    def effect(cause: str, outcome: str) -> pd.Series:
        total = network.effect(rows, outcome, {cause: 1}, 0.95, seed=seed)
        return total / len(blocks[outcome])

    with ThreadPoolExecutor(2) as pool:
        effects = list(pool.map(effect, *zip(*pairs, strict=True)))
    index = pd.MultiIndex.from_tuples(pairs, names=["cause", "outcome"])
    return pd.DataFrame(effects).set_axis(index).reset_index()


def compare_without(
    fit: SemResult, answers: pd.DataFrame, node: str, folds: int, seed: int
) -> pd.DataFrame:
    """The mean held-out log likelihood, in nats, of each child of ``node``.

    ``constant`` knows nothing of the respondent, ``with`` is the network and ``without``
    is the network that lacks the node. ``change`` is the last less the second, and ``se``
    its standard error over respondents. With several children, a last row sums them.
    """
    graph = fit.graph
    if not nx.is_directed_acyclic_graph(graph):
        raise InputError("The model has a feedback loop, which a network cannot have.")
    children = [child for child in nx.topological_sort(graph) if child in graph[node]]
    # The other nodes' conditionals are the same in both networks, so they are not trained.
    edges, blocks = list(graph.in_edges(children)), dict(fit.blocks)
    rows = _sample(answers, seed).assign(**{NOTHING: 0.0})
    # A node with causes is the sum of its items, whether or not those causes are here.
    for name in [name for name in graph if graph.in_degree(name) and name not in children]:
        rows[name], blocks[name] = rows[blocks[name]].sum(axis=1, skipna=False), [name]
    kept = [(cause, effect) for cause, effect in edges if cause != node]
    orphans = any(graph.in_degree(child) == 1 for child in children)
    # Unless it stands in for the smaller network, the constant is a yardstick, fitted once.
    plans = {
        "constant": ([(NOTHING, child) for child in children], folds if orphans else 1),
        "with": (edges, folds),
        "without": (kept, folds * bool(kept)),
    }
    scores = pd.DataFrame(np.nan, rows.index, pd.MultiIndex.from_product([children, plans]))
    fits = [(name, k) for name, (_, parts) in plans.items() for k in range(parts)]
    for name, k in tqdm(fits, "Networks", delay=2, leave=False):
        arrows, parts = plans[name]
        test = rows.iloc[k::parts]
        train = rows.drop(test.index) if parts > 1 else rows
        network = _network(arrows, train, blocks, seed)
        for child in network.children:
            scores.loc[test.index, (child, name)] = network.log_likelihood(test, child)
    for child in (child for child in children if graph.in_degree(child) == 1):
        scores[child, "without"] = scores[child, "constant"]
    scores = scores[np.isfinite(scores).all(axis=1)]
    tables = {child: scores[child] for child in children}
    if len(children) > 1:
        tables["all of these"] = sum(tables.values())
    summaries = {name: _summary(table) for name, table in tables.items()}
    return pd.DataFrame.from_dict(summaries, orient="index").rename_axis("predicted")


def _sample(answers: pd.DataFrame, seed: int) -> pd.DataFrame:
    if len(answers) < FEWEST_RESPONDENTS:
        raise InputError(
            f"It needs {FEWEST_RESPONDENTS} rows, and there are {len(answers)}."
        )
    return answers.sample(
        min(len(answers), MOST_RESPONDENTS), random_state=np.random.default_rng(seed)
    )


def _network(edges: Any, rows: pd.DataFrame, blocks: Any, seed: int) -> Any:
    from retailcausal.network import fit_network  # Only now is JAX loaded.

    # A total of ratings keeps one family in every fold, with a node or without it.
    items = {effect: rows[blocks[effect]].fillna(0).to_numpy() for _, effect in edges}
    rated = [n for n, x in items.items() if x.shape[1] > 1 and np.isin(x, range(11)).all()]
    families, epochs = dict.fromkeys(rated, "rating"), max(10, ROWS_SEEN // len(rows))
    return fit_network(edges, rows, blocks, families=families, epochs=epochs, seed=seed)


def _summary(scores: pd.DataFrame) -> dict[str, float]:
    change = scores["without"] - scores["with"]
    means = {name: scores[name].mean() for name in scores}
    return means | {"change": change.mean(), "se": change.sem(), "rows": len(change)}
