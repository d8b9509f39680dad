"""A network's weights as one flat vector: every kernel, then every bias.

One vector makes an optimiser's step a single pass, and lets a small network train
inside a larger one's compiled program, with the spare weights masked.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

type Apply = Callable[[str, Any], Any]
"""Applies the named layer to its input, before any activation."""


class Dense(NamedTuple):
    """A dense layer, whose input joins pieces of the given widths."""

    name: str
    inputs: tuple[int, ...]
    units: int

    @property
    def shape(self) -> tuple[int, int]:
        """The kernel's rows and columns."""
        return sum(self.inputs), self.units

    @property
    def size(self) -> int:
        """The number of kernel weights."""
        return sum(self.inputs) * self.units


class Posterior(NamedTuple):
    """An independent Gaussian for each weight. Both vectors are flat."""

    mean: np.ndarray
    sd: np.ndarray

    def draw(self, draws: int, rng: np.random.Generator) -> np.ndarray:
        """Weight vectors, one a row, in mirrored pairs to cut the sampling error."""
        half = rng.standard_normal(((draws + 1) // 2, self.mean.size), dtype=np.float32)
        return self.mean + self.sd * np.concatenate([half, -half])[:draws]


def split(layers: Sequence[Dense], flat: Any) -> dict[str, tuple[Any, Any]]:
    """Each layer's kernel and bias. Leading axes of ``flat`` are kept."""
    sizes = [layer.size for layer in layers] + [layer.units for layer in layers]
    pieces = flat.__array_namespace__().split(flat, list(accumulate(sizes))[:-1], axis=-1)
    return {
        layer.name: (kernel.reshape(*flat.shape[:-1], *layer.shape), bias)
        for layer, kernel, bias in zip(layers, pieces, pieces[len(layers) :], strict=False)
    }


def fill(layers: Sequence[Dense], kernels: Sequence[Any], biases: Any) -> np.ndarray:
    """A flat vector from a value, or an array that broadcasts, for each layer's kernel.

    ``biases`` is one value for them all, or a list like ``kernels``.
    """
    biases = biases if isinstance(biases, list) else [biases] * len(layers)
    shapes = [layer.shape for layer in layers] + [(layer.units,) for layer in layers]
    pairs = zip([*kernels, *biases], shapes, strict=True)
    return np.concatenate([np.broadcast_to(value, shape).ravel() for value, shape in pairs])


def plain(layers: Sequence[Dense], flat: Any) -> Apply:
    """Ordinary dense layers. Several weight vectors give a leading axis of results."""
    weights = split(layers, flat)

    def apply(name: str, x: Any) -> Any:
        kernel, bias = weights[name]
        return x @ kernel + bias[..., None, :]

    return apply


def occupied(widths: Sequence[int], room: Sequence[int]) -> np.ndarray:
    """Which places are in use when each piece is padded to its width in ``room``."""
    pairs = zip(widths, room, strict=True)
    return np.concatenate([np.arange(wide) < used for used, wide in pairs])


def live_weights(layers: Sequence[Dense], room: Sequence[Dense]) -> np.ndarray:
    """Which of a larger network's weights belong to the smaller one inside it."""
    pairs = list(zip(layers, room, strict=True))
    rows = [occupied(small.inputs, large.inputs) for small, large in pairs]
    columns = [occupied([small.units], [large.units]) for small, large in pairs]
    return fill(room, list(map(np.outer, rows, columns, strict=True)), columns)


def softplus(x: Any) -> Any:
    """``log(1 + exp(x))``, for NumPy or JAX arrays."""
    return x.__array_namespace__().logaddexp(x, 0)
