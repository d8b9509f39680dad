"""Predict a child by sampling through the graph.

Each draw takes one sample of the weights, and of every absent node that matters, so the
predictive distribution is a mixture over the draws. All rows use the same random numbers,
so a row's prediction does not depend on the others.
"""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
from scipy.special import logsumexp, ndtr, ndtri

from retailcausal.network.conditional import Conditional
from retailcausal.network.encoding import DRAWS, Encoding
from retailcausal.network.families import Distribution

type Values = Mapping[Hashable, np.ndarray]
NUMBERS_AT_ONCE = 2**20


@dataclass(frozen=True, repr=False, eq=False)
class FittedGraph:
    """What sampling needs: how each node is read, each child's fit, and made-up roots."""

    encodings: dict[Hashable, Encoding]  # Parents come before their children.
    conditionals: dict[Hashable, Conditional]
    stand_ins: dict[Hashable, np.ndarray]


class Mixture(NamedTuple):
    """A mixture for each row. Arrays have a row a draw and a column a data row."""

    parts: Distribution
    log_weights: np.ndarray
    uniform: np.ndarray

    def log_density(self, values: np.ndarray) -> np.ndarray:
        """The log density of each row's value, in the data's units."""
        outcome = self.parts.outcome
        scores = self.log_weights + self.parts.log_density(outcome.encode(values))
        return logsumexp(scores, axis=0) - np.log(outcome.step)

    def summary(self, level: float) -> np.ndarray:
        """The mean, sd and central interval of each row, in the data's units."""
        outcome, tail = self.parts.outcome, (1 - level) / 2
        weights, (means, variances) = np.exp(self.log_weights), self.parts.moments()
        mean = (weights * means).sum(axis=0)
        sd = np.sqrt((weights * (variances + (means - mean) ** 2)).sum(axis=0))
        if outcome.family == "real":
            sds = self.parts.shapes[1]
            lower = _normal_quantile(tail, weights, means, sds, mean, sd)
            upper = -_normal_quantile(tail, weights, -means, sds, -mean, sd)
        else:
            draws, weights = np.broadcast_arrays(self.parts.draw(self.uniform), weights)
            lower, upper = (
                sign
                * np.quantile(sign * draws, tail, 0, weights=weights, method="inverted_cdf")
                for sign in (1, -1)
            )
        table = np.column_stack([mean, sd, lower, upper])
        return table * outcome.step + outcome.origin * np.array([1, 0, 1, 1])


def _normal_quantile(
    p: float, weights: Any, means: Any, sds: Any, mean: Any, sd: Any
) -> np.ndarray:
    """A normal mixture's quantile: Newton's method, or bisection if it leaves the bracket."""
    own = means + sds * ndtri(p)
    low, high = own.min(axis=0), own.max(axis=0)
    x = np.clip(mean + sd * ndtri(p), low, high)
    for _ in range(60):
        z = (x - means) / sds
        excess = (weights * ndtr(z)).sum(axis=0) - p
        settled = np.abs(excess) < 1e-4 * p
        if settled.all():
            break
        low, high = np.where(excess < 0, x, low), np.where(excess < 0, high, x)
        slope = (weights * np.exp(-(z**2) / 2) / sds).sum(0) / np.sqrt(2 * np.pi)
        newton = x - excess / np.maximum(slope, 1e-100)
        step = np.where((low < newton) & (newton < high), newton, (low + high) / 2)
        x = np.where(settled, x, step)
    return x


def mixtures(
    network: FittedGraph, graph: nx.DiGraph, values: Values, target: Hashable, seed: int
) -> Iterator[tuple[np.ndarray, Mixture]]:
    """Row positions and their mixtures, a few rows at a time.

    ``values`` holds the raw ancestors of ``target`` in ``graph``, with NaN where
    absent.
    """
    sampler = _Sampler(network, seed)
    widest = max(
        sum(layer.shape)
        for node in [*values, target]
        if node in network.conditionals
        for layer in network.conditionals[node].model.layers
    )
    step = max(1, NUMBERS_AT_ONCE // (DRAWS * widest))
    gaps = np.column_stack([np.isnan(v).any(axis=1) for v in values.values()])
    patterns, which = np.unique(gaps, axis=0, return_inverse=True)
    for number, pattern in enumerate(patterns):
        absent = {node for node, gap in zip(values, pattern, strict=True) if gap}
        needed = _needed(graph.subgraph([*values, target]), absent, target)
        alike = np.flatnonzero(which.ravel() == number)
        for rows in np.split(alike, range(step, len(alike), step)):
            known = {node: v[rows] for node, v in values.items()}
            yield rows, sampler.mixture(known, needed, absent, target)


def _needed(graph: nx.DiGraph, absent: set[Hashable], target: Hashable) -> set[Hashable]:
    """The absent nodes that bear on the target, and the known ones that tell of them."""
    needed, queue = set(), [target]
    while queue:
        node = queue.pop()
        if node not in needed:
            needed.add(node)
            queue += [parent for parent in graph.predecessors(node) if parent in absent]
            if node in absent:
                queue += [child for child in graph.successors(node) if child not in absent]
    return needed - {target}


class _Sampler:
    """Draws of each child's weights and noise, made once and used for all rows."""

    def __init__(self, network: FittedGraph, seed: int) -> None:
        self.network, self.seed = network, seed
        self.drawn: dict[Hashable, tuple[np.ndarray, np.ndarray]] = {}

    def mixture(
        self,
        values: Values,
        needed: set[Hashable],
        absent: set[Hashable],
        target: Hashable,
    ) -> Mixture:
        encodings, log_weights = self.network.encodings, np.zeros((DRAWS, 1))
        inputs = {node: encodings[node].standardise(raw) for node, raw in values.items()}
        for node in filter(needed.__contains__, encodings):
            if node in self.network.stand_ins:
                known, made_up = inputs[node], self.network.stand_ins[node][:, None, :]
                inputs[node] = np.where(np.isnan(known), made_up, known)
            elif node in absent:
                drawn = self._given_parents(node, inputs).sample(self.drawn[node][1])
                inputs[node] = encodings[node].standardise(drawn[..., None])
            else:
                # Likelihood weighting: seeing a child favours some values of its parents.
                parts = self._given_parents(node, inputs)
                score = parts.log_density(parts.outcome.encode(values[node][:, 0]))
                # A value that the family cannot take says nothing of them.
                log_weights = log_weights + np.where(np.isinf(score).all(axis=0), 0, score)
        parts = self._given_parents(target, inputs)
        log_weights = log_weights - logsumexp(log_weights, axis=0)
        return Mixture(parts, log_weights, self.drawn[target][1])

    def _given_parents(self, node: Hashable, inputs: Values) -> Distribution:
        child = self.network.conditionals[node]
        if node not in self.drawn:
            place = list(self.network.conditionals).index(node)
            rng = np.random.default_rng([self.seed, place])
            # Evenly spaced quantiles, shuffled, have less error than random numbers.
            uniform = (rng.permutation(DRAWS)[:, None] + 0.5) / DRAWS
            self.drawn[node] = child.posterior.draw(DRAWS, rng), uniform
        return child.given(inputs, self.drawn[node][0])
