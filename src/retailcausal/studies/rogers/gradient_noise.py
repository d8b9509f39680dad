"""How much gradient noise does Flipout remove? An experiment on the published network."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import jax
import numpy as np
import pandas as pd

from retailcausal.network.flipout import START_SPREAD, flipout
from retailcausal.network.published import Published
from retailcausal.network.published_fit import scaled_rows
from retailcausal.network.steps import ROW_DRAWS


def gradient_variance(
    blocks: Mapping[str, Any],
    target: Any,
    sd: float,
    batch_sizes: Sequence[int] = (1, 4, 16, 64, 256),
    draws: int = 300,
    seed: int = 0,
) -> pd.DataFrame:
    """The variance of a batch's gradient, summed over the weights' means, by batch size.

    The means are those of an untrained network and every weight has spread ``sd``. Each
    draw takes new rows and new weights. ``shared`` gives a batch one perturbation and
    ``flipout`` flips its signs row by row. ``independent`` is the ideal, a fresh
    perturbation for each row, whose variance is exactly one row's over the batch size.
    """
    network, rng = Published.for_blocks(blocks), np.random.default_rng(seed)
    x, y, _ = scaled_rows(blocks, target, None)
    shapes = {layer.name: layer.shape for layer in network.layers}
    means = {name: rng.normal(0, START_SPREAD, shape) for name, shape in shapes.items()}
    # Each draw is cut into batches of every size, so small batches are measured many times.
    sizes = (1, *batch_sizes)
    longest = int(np.lcm.reduce(sizes))
    moments: dict[str, list[Any]] = {"shared": [], "flipout": []}
    for _ in range(draws):
        rows = rng.integers(len(y), size=longest)
        batch = x[rows], y[rows], rng.standard_normal((longest, ROW_DRAWS))
        shifts = {name: rng.normal(0, sd, shape) for name, shape in shapes.items()}
        for scheme, found in moments.items():
            choices = [1.0, -1.0] if scheme == "flipout" else [1.0]
            signs = {
                name: [rng.choice(choices, (longest, width)) for width in shape]
                for name, shape in shapes.items()
            }
            gradients = np.asarray(_row_gradients(network, means, shifts, signs, batch))
            batches = [gradients.reshape(-1, m, gradients.shape[1]).mean(1) for m in sizes]
            found.append((gradients.mean(0), [np.vdot(g, g) / len(g) for g in batches]))
    table = pd.DataFrame({scheme: _variance(found) for scheme, found in moments.items()})
    table["independent"] = table.iloc[0].mean() / np.array(sizes)
    return table[1:].set_axis(pd.Index(batch_sizes, name="batch size"))


def _variance(moments: list[Any]) -> np.ndarray:
    """Mean squared lengths, less an unbiased estimate of the mean's squared length."""
    means, squares = (np.array(part, float) for part in zip(*moments, strict=True))
    bias = means.var(axis=0, ddof=1).sum() / len(means)
    return squares.mean(axis=0) - (np.sum(means.mean(axis=0) ** 2) - bias)


@partial(jax.jit, static_argnums=0)
def _row_gradients(
    network: Published, means: Any, shifts: Any, signs: Any, batch: Any
) -> Any:
    """The gradient of each row's loss, flattened."""

    def loss(means: Any, signs: Any, x: Any, y: Any, noise: Any) -> Any:
        def apply(name: str, inputs: Any) -> Any:
            return flipout(inputs, means[name], shifts[name], *signs[name])

        return -sum(head.log_prob(y) for head in network.distributions(apply, x, noise))

    by_layer = jax.vmap(partial(jax.grad(loss), means))(signs, *batch).values()
    return jax.numpy.hstack([layer.reshape(len(layer), -1) for layer in by_layer])
