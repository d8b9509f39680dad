"""One factor of equation 6: the distribution of a child given its parents."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from retailcausal.network.families import Distribution, Outcome, Score
from retailcausal.network.weights import Apply, Dense, Posterior, plain, softplus, split

SD_FLOOR = 0.005


@dataclass(frozen=True)
class Regression:
    r"""A distribution whose parameters are each a linear term plus a ReLU network.

    .. math:: (t_0, t_1, \dots) = xA + h(x) B + b

    :math:`t_0` sets the location, :math:`t_1` the spread and, with three ``outputs``,
    :math:`t_2` the extra zeros. The linear term spares the network from having to learn a
    straight line.
    """

    width: int
    hidden: tuple[int, ...]
    family: str = "real"
    outputs: int = 2

    @property
    def inputs(self) -> tuple[int, ...]:
        """The width of a row of inputs."""
        return (self.width,)

    @property
    def layers(self) -> tuple[Dense, ...]:
        """The linear term, the hidden layers and their output."""
        widths = pairwise((self.width, *self.hidden, self.outputs) if self.hidden else ())
        path = [Dense(f"layer {i}", (a,), b) for i, (a, b) in enumerate(widths)]
        return Dense("linear", (self.width,), self.outputs), *path

    def features(self, apply: Apply, x: Any) -> Any:
        """The last hidden layer's values, :math:`h(x)`."""
        for layer in self.layers[1:-1]:
            z = apply(layer.name, x)
            x = z * (z > 0)
        return x

    def last_layer(self) -> np.ndarray:
        """The places of :math:`A`, :math:`b` and :math:`B` among the weights, stacked."""
        size = sum(layer.size + layer.units for layer in self.layers)
        linear, *path = split(self.layers, np.arange(size)).values()
        return np.vstack([*linear, *(kernel for kernel, _ in path[-1:])])

    def head(self, apply: Apply, x: Any) -> tuple[Any, ...]:
        """The outputs, with the spread made positive, in NumPy or JAX."""
        t = apply("linear", x)
        if self.hidden:
            t = t + apply(self.layers[-1].name, self.features(apply, x))
        spread = SD_FLOOR + softplus(t[..., 1]) / float(np.log(2))
        return t[..., 0], spread, *(t[..., k] for k in range(2, self.outputs))

    def distributions(self, apply: Apply, x: Any, noise: Any) -> list[Any]:
        """The distribution that scores the child."""
        return [Score(self.family, self.head(apply, x))]


@dataclass(frozen=True, eq=False)
class Conditional:
    """A trained :class:`Regression`.

    ``logs`` says which inputs enter as logarithms (see :func:`logged`). ``spreads`` holds,
    for each output, a square root of the covariance of its last layer's weights.
    """

    parents: tuple[Hashable, ...]
    model: Regression
    outcome: Outcome
    posterior: Posterior
    rows: int
    logs: np.ndarray
    spreads: np.ndarray | None

    def given(self, values: Mapping[Hashable, np.ndarray], weights: Any) -> Distribution:
        """The distribution at the parents' standardised values, for each row of weights."""
        pieces = [values[parent] for parent in self.parents]
        rows = np.broadcast_shapes(*(piece.shape[:-1] for piece in pieces))
        x = np.concatenate([np.broadcast_to(p, rows + p.shape[-1:]) for p in pieces], -1)
        apply = plain(self.model.layers, weights)
        return self.outcome.at(*self.model.head(apply, logged(x, self.logs)))


def logged(x: np.ndarray, logs: np.ndarray) -> np.ndarray:
    """Standardised inputs, some as logarithms with the same value and slope at the mean.

    The first row of ``logs`` is an input's mean in standard deviations, or 0 to leave it
    alone. The second is the least ratio to that mean that the logarithm will read.
    """
    x, chosen = np.copy(x), logs[0] > 0
    mean, floor = logs[:, chosen]
    x[..., chosen] = mean * np.log(np.maximum(1 + x[..., chosen] / mean, floor))
    return x
