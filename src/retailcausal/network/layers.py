"""Flipout as a Keras 3 layer."""

import os
from typing import Any
from zlib import crc32

import numpy as np

from retailcausal.checks import InputError
from retailcausal.network.flipout import START_RHO, START_SPREAD, flipout, gaussian_kl

# Keras reads this when it is first imported, and would otherwise look for TensorFlow.
if os.environ.setdefault("KERAS_BACKEND", "jax") == "jax":
    import keras
if os.environ["KERAS_BACKEND"] != "jax" or keras.backend.backend() != "jax":
    raise ImportError(
        "DenseFlipout needs Keras's JAX backend. Set KERAS_BACKEND=jax before Keras is "
        "imported, and restart Python."
    )


@keras.saving.register_keras_serializable("retailcausal")
class DenseFlipout(keras.layers.Layer):
    r"""A dense layer with Gaussian weights, drawn afresh for every row.

    Each kernel weight is :math:`N(\mu, \mathrm{softplus}(\rho)^2)`, with the prior
    :math:`N(0, \mathrm{prior\_sd}^2)`. Biases are plain numbers. The layer adds
    ``kl_weight`` times its KL divergence to the model's loss. Keras's losses are means over
    rows, so give one over the number of training rows; no default could be right.
    Predictions are draws too. Without a ``seed``, the layer's name supplies one.

    Keras must use JAX. Import it from this module, or set ``KERAS_BACKEND=jax`` first.

    >>> layer = DenseFlipout(2, kl_weight=1 / 100)
    >>> layer(np.ones((5, 3))).shape
    (5, 2)
    """

    def __init__(
        self,
        units: int,
        activation: Any = None,
        kl_weight: float | None = None,
        prior_sd: float = 1.0,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.units, self.activation = units, keras.activations.get(activation)
        self.kl_weight, self.prior_sd = kl_weight, prior_sd
        self.seed = crc32(self.name.encode()) if seed is None else seed

    def build(self, input_shape: tuple[Any, ...]) -> None:
        """Make the weights."""
        shape = input_shape[-1], self.units
        # Mixing in the shape keeps unlike layers apart even when they share a seed.
        rng = np.random.default_rng([self.seed, *shape])
        self.seeds = keras.random.SeedGenerator(int(rng.integers(2**31)))

        def weight(name: str, values: np.ndarray) -> Any:
            start = keras.initializers.Constant(values)
            return self.add_weight(name=name, shape=values.shape, initializer=start)

        self.kernel_mean = weight("kernel_mean", rng.normal(0, START_SPREAD, shape))
        self.kernel_rho = weight("kernel_rho", rng.normal(START_RHO, START_SPREAD, shape))
        self.bias = weight("bias", np.zeros(self.units))

    @property
    def kernel_sd(self) -> Any:
        """The standard deviation of each kernel weight."""
        return keras.ops.softplus(self.kernel_rho)

    def kl(self) -> Any:
        """The kernel's divergence from its prior, in nats, before ``kl_weight``."""
        return gaussian_kl(self.kernel_mean.value, self.kernel_sd, self.prior_sd).sum()

    def call(self, x: Any) -> Any:
        """Apply the layer, and add its divergence to the loss."""
        if self.kl_weight is None:
            raise InputError(
                f"{self.name} needs kl_weight=1 / n, where n is the number of training rows."
            )
        self.add_loss(self.kl_weight * self.kl())
        noise = keras.random.normal(self.kernel_mean.shape, seed=self.seeds)
        signs = self._signs(x.shape), self._signs(self.compute_output_shape(x.shape))
        z = flipout(x, self.kernel_mean.value, self.kernel_sd * noise, *signs)
        return self.activation(z + self.bias)

    def _signs(self, shape: tuple[int, ...]) -> Any:
        return keras.ops.where(keras.random.uniform(shape, seed=self.seeds) < 0.5, -1, 1)

    def compute_output_shape(self, input_shape: tuple[int, ...]) -> tuple[int, ...]:
        """The input's shape, with ``units`` in the last place."""
        return (*input_shape[:-1], self.units)

    def get_config(self) -> dict[str, Any]:
        """What Keras needs to save and rebuild the layer."""
        names = "units", "kl_weight", "prior_sd", "seed"
        own = {name: getattr(self, name) for name in names}
        own["activation"] = keras.activations.serialize(self.activation)
        return super().get_config() | own
