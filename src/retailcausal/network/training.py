"""Train a network by Flipout, Vadam or both, one epoch at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from math import ceil, isfinite
from numbers import Real
from typing import Any, NamedTuple

import jax
import numpy as np

from retailcausal.checks import InputError, require_choice, require_count
from retailcausal.network.optimisers import Tracked, vadam_sd
from retailcausal.network.steps import Architecture, State, Task, noise_needed, run_steps
from retailcausal.network.weights import Posterior, fill, live_weights, occupied, softplus

INFERENCES = ("flipout", "vadam", "both")
STEPS_A_CALL = 128  # Fixed, so that one compiled program serves any number of rows.
NOISE_WINDOWS = 2**18  # The places at which a step may start to read the table of noise.
MOST_EPOCHS = 1_000_000
MOST_SAMPLES = 1_000


class DivergenceError(InputError):
    """The loss ran away during training."""


@dataclass(frozen=True)
class TrainingPlan:
    """How to train.

    ``anneal`` lowers the learning rate to zero along half a cosine. The next three
    fields are Vadam's: whether it perturbs ``"all"`` weights or the ``"output"`` layer's,
    its prior precision (by default the network's own prior), and how much precision the
    weights start with beyond that. ``clip`` shortens gradients far longer than usual.
    """

    inference: str
    epochs: int
    batch_size: int
    learning_rate: float
    samples: int = 1
    anneal: bool = False
    perturb: str = "all"
    precision: float | None = None
    start_precision: float = 0.0
    clip: bool = False

    def __post_init__(self) -> None:
        require_choice("inference", self.inference, INFERENCES)
        require_choice("perturb", self.perturb, ("all", "output"))
        require_count("epochs", self.epochs, most=MOST_EPOCHS)
        require_count("batch_size", self.batch_size)
        require_count("samples", self.samples, most=MOST_SAMPLES)
        require_positive("learning_rate", self.learning_rate)


def require_positive(name: str, value: Any) -> None:
    """Refuse an option that is not a finite number above zero."""
    if not (isinstance(value, Real) and isfinite(value) and float(value) > 0):
        raise InputError(f"{name} must be a positive number, not {value!r}.")


class Epoch(NamedTuple):
    """An epoch's mean NLL and mean KL/n, and the KL/n at its last step."""

    nll: float
    kl: float
    last_kl: float


class Trainer:
    """One fit in progress. The loss is the mean negative log-likelihood plus KL/n.

    ``start`` gives the first means and Flipout's first standard deviations.
    ``head_weight`` and ``kl_weight`` say how often each head's likelihood and each
    layer's divergence count. ``room`` is a model of the same kind, at least as wide
    everywhere, whose compiled program is to be used.
    """

    def __init__(
        self,
        model: Architecture,
        x: np.ndarray,
        y: np.ndarray,
        start: Posterior,
        settings: TrainingPlan,
        rng: np.random.Generator,
        *,
        head_weight: tuple[float, ...] = (1,),
        kl_weight: tuple[float, ...] | None = None,
        room: Architecture | None = None,
    ) -> None:
        self.settings, self.rng, self.n = settings, rng, len(y)
        self.room = room or model
        self.batch_size = min(settings.batch_size, padded(self.n, 1))
        self._live = live_weights(model.layers, self.room.layers)
        self._columns = occupied(model.inputs, self.room.inputs)
        layers, depth = model.layers, len(model.layers)
        reached = [settings.perturb == "all"] * (depth - 1) + [True]
        self._perturbed = fill(layers, reached, reached)
        self._kl_weight = fill(layers, kl_weight or [1] * depth, 0)
        noise = NOISE_WINDOWS + noise_needed(self.room, self.batch_size)
        self._task = jax.device_put(
            Task(
                x=None,
                y=_pad_rows(y),
                n=np.float32(self.n),
                noise=rng.standard_normal(noise, dtype=np.float32),
                head_weight=np.array(head_weight, np.float32),
                live=self._pad(1),
                kl_weight=self._pad(self._kl_weight),
                prior_sd=None,
                perturbed=self._pad(self._perturbed),
                precision=None,
            )
        )
        self.set_inputs(x)
        self.set_prior(1.0)
        zero = self._pad(0)
        # Vadam reads its spread from the squared gradients, so their start sets its start.
        first_s = settings.start_precision / self.n * (settings.inference != "flipout")
        self._state = jax.device_put(
            State(
                Tracked(self._pad(start.mean), zero, self._pad(first_s)),
                Tracked(self._pad(np.log(np.expm1(start.sd))), zero, zero),
                np.float32(0),
            )
        )

    def set_inputs(self, x: np.ndarray) -> None:
        """Use these inputs from now on, as dropout does before each epoch."""
        wide = np.zeros((self.n, self._columns.size), np.float32)
        wide[:, self._columns] = x
        self._task = self._task._replace(x=jax.device_put(_pad_rows(wide)))

    def set_prior(self, sd: Any) -> None:
        """Give each weight a zero-mean Gaussian prior with this standard deviation."""
        self._precision = self.settings.precision or 1 / sd**2
        prior_sd, precision = self._pad(sd, 1), self._pad(self._precision, 1)
        self._task = self._task._replace(prior_sd=prior_sd, precision=precision)

    def posterior(self) -> Posterior:
        """The weights' present distribution. Under both methods, the variances add."""
        vectors = self._state.mean.value, self._state.mean.s, self._state.rho.value
        mean, s, rho = (np.asarray(vector)[self._live] for vector in vectors)
        variance = np.zeros_like(mean)
        if self.settings.inference != "vadam":
            variance += (self._kl_weight > 0) * softplus(rho) ** 2
        if self.settings.inference != "flipout":
            variance += self._perturbed * vadam_sd(s, self._precision, self.n) ** 2
        return Posterior(mean, np.sqrt(variance))

    def epochs(self) -> Iterator[Epoch]:
        """Train, and yield each epoch's losses as it ends."""
        steps = ceil(self.n / self.batch_size)
        for epoch in range(self.settings.epochs):
            order = np.full(steps * self.batch_size, -1)
            order[: self.n] = self.rng.permutation(self.n)
            # Dealing the rows out like cards leaves no batch much shorter than the rest.
            batches = order.reshape(self.batch_size, steps).T
            firsts = range(0, steps, STEPS_A_CALL)
            log = np.vstack([self._run(batches, epoch, first) for first in firsts])
            if not np.isfinite(log).all():
                raise diverged(self.settings, f"is not finite in epoch {epoch + 1}")
            nll, kl = (batches >= 0).sum(axis=1) @ log / self.n
            yield Epoch(nll, kl, log[-1, 1])

    def _run(self, dealt: np.ndarray, epoch: int, first: int) -> np.ndarray:
        settings, rows, steps = self.settings, dealt[first:][:STEPS_A_CALL], len(dealt)
        batches = np.zeros((STEPS_A_CALL, self.batch_size), np.int32)
        batches[: len(rows)] = rows
        shape = STEPS_A_CALL, settings.samples
        windows = self.rng.integers(NOISE_WINDOWS, size=shape, dtype=np.int32)
        done = (epoch + (first + np.arange(STEPS_A_CALL)) / steps) / settings.epochs
        angle = np.pi / 2 * done if settings.anneal else np.zeros_like(done)
        rates = (settings.learning_rate * np.cos(angle) ** 2).astype(np.float32)
        program = partial(run_steps, self.room, settings.inference, settings.clip)
        self._state, log = program(
            self._state, self._task, batches, windows, rates, len(rows)
        )
        return np.asarray(log, float)[: len(rows)]

    def _pad(self, values: Any, spare: float = 0) -> np.ndarray:
        vector = np.full(self._live.size, spare, np.float32)
        vector[self._live] = values
        return vector


def diverged(settings: TrainingPlan, symptom: str) -> DivergenceError:
    """The error for a fit that has gone astray."""
    return DivergenceError(
        f"Training diverged: the loss {symptom}. Use a learning_rate below "
        f"{settings.learning_rate:g}, and look for extreme values in the data."
    )


def padded(size: int, least: int) -> int:
    """``least`` times the power of four that holds ``size``: few sizes, few programs."""
    while least < size:
        least *= 4
    return least


def _pad_rows(values: np.ndarray) -> np.ndarray:
    """A table with spare rows. The last, which empty places read, repeats a real row."""
    table = np.zeros((padded(len(values), 1024), *values.shape[1:]), np.float32)
    table[-1], table[: len(values)] = values[0], values
    return table
