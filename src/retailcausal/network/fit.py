"""Fit a Bayesian neural network to any directed acyclic graph."""

from collections.abc import Hashable, Mapping, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from itertools import chain
from threading import Event
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from joblib import cpu_count
from tqdm import tqdm

from retailcausal.checks import InputError, as_frame, listed, require_choice, require_count
from retailcausal.network.cleaning import filled, without_wild
from retailcausal.network.conditional import Conditional
from retailcausal.network.conditional_fit import default_plan, fit_conditional
from retailcausal.network.dropout import dropout_rates
from retailcausal.network.encoding import Encoding, stand_ins
from retailcausal.network.pilot import NEEDS, candidates
from retailcausal.network.result import Network
from retailcausal.network.structure import read_blocks, read_graph

LEAST_ROWS = 10
MOST_INPUTS = 1_024
MOST_UNITS = 256
MOST_LAYERS = 4


def fit_network(
    graph: Any,
    data: Any,
    blocks: Mapping[Any, Any] | None = None,
    inference: str = "flipout",
    *,
    families: Mapping[Any, str] | None = None,
    dropout: Any = None,
    hidden: Sequence[int] | int = (32,),
    epochs: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    samples: int = 1,
    seed: int = 0,
) -> Network:
    r"""Learn one Bayesian neural network for each child in a causal graph.

    .. math:: p(x_1, \dots, x_d) = \prod_i p(x_i \mid \mathrm{pa}(x_i))

    ``graph`` is a ``DiGraph``, its (cause, effect) pairs, an edge table or a fitted SEM.
    ``blocks`` maps a node to its columns; the default is the SEM's blocks, or else the
    column of the node's own name. A root enters column by column, with text and categories
    as dummies. A child is the sum of its columns. Items that an SEM finds to run against
    their factor are turned round.

    Each child gets the distribution that suits its values and fits them best: ``"real"``
    (normal), ``"lognormal"``, ``"gamma"``, ``"count"`` (negative binomial), ``"binary"`` or
    ``"rating"`` (ordered probit, for an item or a total of items). Sales and counts may
    have extra zeros, and may read a positive parent, such as a price, as its logarithm.
    ``families`` maps a child to your own choice; ``"positive"`` is lognormal or gamma.

    A child learns from the rows that hold half of its columns and two thirds of its
    parents' inputs. Gaps in those rows are filled with draws given the rest of the row. A
    wild cell, far from all others in its column, counts as a gap, and the result names it.

    ``inference`` is ``"flipout"``, ``"vadam"`` or ``"both"``. The last is Rogers's
    combination: Vadam perturbs only the output layer, and the prior is counted twice.
    ``samples`` is the number of weight draws a step. ``hidden`` gives the hidden layers'
    widths, and ``()`` a linear model. ``epochs``, ``batch_size`` and ``learning_rate``
    default to values that suit the number of rows and the kind of inference.

    ``dropout`` hides whole parents from random rows during training. It is one rate for
    all, a mapping from parents or arrows to rates, or a fitted SEM, whose weak paths are
    dropped most (see :func:`sem_dropout`). It shrinks effects, those of ``do`` included.

    >>> rng = np.random.default_rng(0)
    >>> data = pd.DataFrame({"price": rng.uniform(1, 3, 300)})
    >>> data["sales"] = 100 - 20 * data["price"] + rng.normal(0, 2, 300)
    >>> network = fit_network([("price", "sales")], data)
    >>> round(network.predict(data, "sales", do={"price": 2})["mean"].mean())
    60
    """
    dag, data = read_graph(graph), as_frame(data)
    if len(data) < LEAST_ROWS:
        raise InputError(f"At least {LEAST_ROWS} rows are needed; there are {len(data)}.")
    if blocks is None:
        blocks = {} if isinstance(graph, pd.DataFrame) else getattr(graph, "blocks", {})
    columns, rates = read_blocks(blocks, dag, data), dropout_rates(dropout, dag)
    widths = _widths(hidden)
    require_count("seed", seed, 0)
    families = _families(families, [*dag, *blocks, *data.columns])
    data, wild = without_wild(data[list(dict.fromkeys(chain(*columns.values())))])
    turned = graph.graph.get("turned", ()) if isinstance(graph, nx.Graph) else ()
    turned = () if isinstance(graph, pd.DataFrame) else getattr(graph, "turned", turned)
    encodings = {
        node: Encoding.learn(
            node, data[list(columns[node])], dag.in_degree(node) > 0, turned
        )
        for node in nx.topological_sort(dag)
    }
    roots = {node: e for node, e in encodings.items() if not e.summed}
    items = {node: e.items(data) for node, e in encodings.items()}
    rows = {
        child: _usable_rows(child, dag, items) for child in encodings if child not in roots
    }
    items = filled(items, np.random.default_rng([seed, 1]))
    chosen = {"epochs": epochs, "batch_size": batch_size, "learning_rate": learning_rate}
    plans = [
        default_plan(used.sum(), inference, samples, **chosen) for used in rows.values()
    ]

    def fit(child: Hashable, plan: Any, rng: Any) -> tuple[Conditional, np.ndarray]:
        parents = {parent: encodings[parent] for parent in dag.predecessors(child)}
        own = items[child][rows[child]]
        return fit_conditional(
            {p: e.standardise(e.join(items[p][rows[child]])) for p, e in parents.items()},
            np.concatenate([e.centre / e.scale for e in parents.values()]),
            own.sum(axis=1),
            candidates(listed([child]), own, families.get(child)),
            widths,
            [rates[parent, child] for parent in parents],
            plan,
            rng,
            tick,
        )

    def tick() -> None:
        if over.is_set():
            raise CancelledError
        bar.update()

    rng, over = np.random.default_rng(seed), Event()
    total = sum(plan.epochs for plan in plans)
    # The factors of the product share no weights, so each is trained on its own.
    with (
        tqdm(total=total, desc="Training", unit="epoch", delay=2, leave=False) as bar,
        ThreadPoolExecutor(cpu_count()) as pool,
    ):
        try:
            fits = list(pool.map(fit, rows, plans, rng.spawn(len(rows))))
        finally:
            over.set()  # After Ctrl-C, a thread left inside JAX would abort the process.
    conditionals = {child: fitted for child, (fitted, _) in zip(rows, fits, strict=True)}
    history = _history([losses for _, losses in fits])
    made_up = stand_ins(roots, data, rng)
    return Network(encodings, conditionals, made_up, inference, history, rates, wild)


def _families(families: Any, known: list[Hashable]) -> Mapping[Hashable, str]:
    if not isinstance(families, Mapping | None):
        raise InputError("families must map children to names, as in {'sales': 'gamma'}.")
    for node, family in (families or {}).items():
        require_choice("A node in families", node, known)
        require_choice("family", family, NEEDS)
    return families or {}


def _widths(hidden: Any) -> tuple[int, ...]:
    widths = tuple(hidden) if np.iterable(hidden) else (hidden,)
    require_count("The number of hidden layers", len(widths), 0, MOST_LAYERS)
    for width in widths:
        require_count("Each width in hidden", width, most=MOST_UNITS)
    return tuple(map(int, widths))


def _usable_rows(
    child: Hashable, graph: nx.DiGraph, items: Mapping[Hashable, np.ndarray]
) -> np.ndarray:
    """Which rows hold enough of a child and its parents for their gaps to be filled."""
    parents = list(graph.predecessors(child))
    width = sum(1 if graph.in_degree(p) else items[p].shape[1] for p in parents)
    if width > MOST_INPUTS:
        raise InputError(
            f"The parents of {listed([child])} give {width:,} inputs, and the limit is "
            f"{MOST_INPUTS:,}. Use fewer columns, or merge the levels of nominal ones."
        )
    inputs = np.hstack([items[parent] for parent in parents])
    rows = (np.isnan(items[child]).mean(1) <= 1 / 2) & (np.isnan(inputs).mean(1) <= 1 / 3)
    if rows.sum() < LEAST_ROWS:
        raise InputError(
            f"{listed([child])} and its parents are nearly complete in {rows.sum()} rows, and at "
            f"least {LEAST_ROWS} are needed. Add rows, or leave out the emptiest columns."
        )
    if not np.ptp(np.nanmean(items[child][rows], axis=1)):
        raise InputError(f"{listed([child])} is constant wherever its parents are known.")
    return rows


def _history(losses: list[np.ndarray]) -> pd.DataFrame:
    """The children's losses, summed. A child that has finished keeps its last value."""
    epochs = max(map(len, losses))
    padded = [np.pad(a, [(0, epochs - len(a)), (0, 0)], "edge") for a in losses]
    nll, kl = np.sum(padded, axis=0).T
    return pd.DataFrame({"epoch": np.arange(1, epochs + 1), "nll": nll, "kl": kl})
