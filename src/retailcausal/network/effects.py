"""The mean effect of a shift: pass each row through the graph twice, with the same noise."""

from collections.abc import Hashable

import numpy as np

from retailcausal.checks import InputError
from retailcausal.network.conditional import Conditional
from retailcausal.network.encoding import DRAWS
from retailcausal.network.prediction import FittedGraph, Values

ROWS_A_DRAW = 50
LAPLACE_DRAWS, LAPLACE_ROWS = 200, 350


def mean_effect(
    network: FittedGraph,
    values: Values,
    target: Hashable,
    moves: Values,
    rng: np.random.Generator,
) -> tuple[float, float]:
    """The effect of ``moves`` on the mean of ``target``, and its standard error.

    ``values`` holds the target and its ancestors, parents first. The estimate deals the
    rows out among draws of the weights. The error is the spread of the effect on one
    fixed set of rows, over draws whose last layer comes from Laplace's approximation.
    """
    children = {n: child for n, child in network.conditionals.items() if n in values}
    order = rng.permutation(len(values[target]))
    weights = {n: child.posterior.draw(DRAWS, rng) for n, child in children.items()}
    rows = np.resize(order, (DRAWS, ROWS_A_DRAW))
    estimate = _changes(network, values, target, moves, weights, rows, rng).mean()
    weights = {n: _laplace_draws(child, rng) for n, child in children.items()}
    rows = np.resize(order, (1, LAPLACE_ROWS))
    changes = _changes(network, values, target, moves, weights, rows, rng)
    return float(estimate), float(changes.mean(axis=1).std())


def _changes(
    network: FittedGraph,
    values: Values,
    target: Hashable,
    moves: Values,
    weights: Values,
    rows: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """The change in the target's mean, by draw of the weights and row."""
    before: dict[Hashable, np.ndarray] = {}
    after: dict[Hashable, np.ndarray] = {}
    moved: set[Hashable] = set()  # The nodes that differ between the two worlds.
    for node in [node for node in values if node != target]:
        encoding, child = network.encodings[node], network.conditionals.get(node)
        old = new = encoding.standardise(values[node][rows])
        if child is None:
            made_up = network.stand_ins[node][rng.integers(DRAWS, size=rows.shape)]
            old = new = np.where(np.isnan(old), made_up, old)
        elif (reached := bool(moved & {*child.parents})) or np.isnan(old).any():
            u = rng.uniform(1e-6, 1 - 1e-6, rows.shape)
            drawn = [
                encoding.standardise(child.given(world, weights[node]).sample(u)[..., None])
                for world in (before, after)[: 1 + reached]
            ]
            old, new = drawn if reached else [np.where(np.isnan(old), drawn[0], old)] * 2
            moved |= {node} if reached else set()
        if node in moves:
            new = new + (moves[node] / encoding.scale).astype(np.float32)
            moved.add(node)
        before[node], after[node] = old, new
    child = network.conditionals[target]
    low, high = (
        child.given(world, weights[target]).moments()[0] for world in (before, after)
    )
    return child.outcome.step * (high - low) + moves.get(target, 0)


def _laplace_draws(child: Conditional, rng: np.random.Generator) -> np.ndarray:
    if child.spreads is None:
        raise InputError(
            "This network was saved in format 1, which lacks what an effect's interval "
            "needs. Fit it again, or compare its predictions under do."
        )
    weights = child.posterior.draw(LAPLACE_DRAWS, rng)
    for places, spread in zip(child.model.last_layer().T, child.spreads, strict=True):
        noise = rng.standard_normal((LAPLACE_DRAWS, len(places)))
        weights[:, places] = child.posterior.mean[places] + noise @ spread
    return weights
