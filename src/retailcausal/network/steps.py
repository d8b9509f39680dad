"""The compiled training loop: the loss, its gradient and the optimiser's step.

Compiling takes longer than most fits, so the program depends on as little as possible.
Row counts, epochs, learning rates, priors and masks are all arguments. So is the
randomness: each step reads a window, at a random place, of one long table of standard
normal numbers. That is far cheaper than drawing thousands of new ones at every step.
"""

from functools import partial
from typing import Any, NamedTuple, Protocol

import jax
import jax.numpy as jnp

from retailcausal.network.flipout import flipout, gaussian_kl
from retailcausal.network.optimisers import Tracked, adam, spike_factor, vadam, vadam_sd
from retailcausal.network.weights import Apply, Dense, plain, softplus, split

ROW_DRAWS = 2
"""Standard normal numbers a row that a model may use for draws of its own."""


class Architecture(Protocol):
    """A network's shape. It holds no weights, and equal models share a program."""

    @property
    def inputs(self) -> tuple[int, ...]:
        """The widths of the pieces of a row of inputs."""

    @property
    def layers(self) -> tuple[Dense, ...]:
        """The dense layers. The last is the output layer."""

    def distributions(self, apply: Apply, x: Any, noise: Any) -> list[Any]:
        """The distributions that score the target, one for each head."""


class State(NamedTuple):
    """The weights' means, Flipout's ``rho`` (sd = softplus(rho)) and the step count."""

    mean: Tracked
    rho: Tracked
    step: Any


class Task(NamedTuple):
    """What a run of steps reads and does not change."""

    x: Any
    y: Any
    n: Any
    noise: Any
    head_weight: Any
    # The rest have one entry a weight.
    live: Any  # 0 for padding
    kl_weight: Any  # 0 where Flipout leaves a weight unperturbed
    prior_sd: Any
    perturbed: Any  # 0 where Vadam leaves a weight unperturbed
    precision: Any  # of Vadam's prior


def noise_needed(model: Architecture, batch_size: int) -> int:
    """The length of the window of noise that one gradient reads."""
    weights = sum(layer.size + layer.units for layer in model.layers)
    return 2 * weights + batch_size * (sum(_sign_widths(model)) + ROW_DRAWS)


@partial(jax.jit, static_argnames=("model", "inference", "clip"))
def run_steps(
    model: Architecture,
    inference: str,
    clip: bool,
    state: State,
    task: Task,
    batches: Any,
    windows: Any,
    rates: Any,
    count: Any,
) -> tuple[State, Any]:
    """Take ``count`` steps. Returns the state, and the NLL and KL/n of each step.

    Step ``i`` uses the rows ``batches[i]`` (-1 is an empty place), the learning rate
    ``rates[i]``, and one sample of weights for each place in ``windows[i]``.
    """

    def step(i: Any, carry: tuple[State, Any]) -> tuple[State, Any]:
        state, log = carry
        sample = partial(_gradient, model, inference, state, task, batches[i])
        (of_mean, of_rho), terms = jax.lax.map(sample, windows[i])
        mean, rho, t = state.mean, state.rho, state.step + 1
        if clip:
            factor = spike_factor(mean, of_mean.mean(0), t)
            of_mean, of_rho = factor * of_mean, factor * of_rho
        if inference == "flipout":
            mean = adam(mean, of_mean.mean(0), rates[i], t)
        else:
            square = (of_mean**2).mean(0)
            mean = vadam(mean, of_mean.mean(0), square, rates[i], t, task.precision, task.n)
        if inference != "vadam":
            rho = adam(rho, of_rho.mean(0), rates[i], t)
        return State(mean, rho, t), log.at[i].set(terms.mean(0))

    log = jnp.zeros((len(batches), 2), jnp.float32)
    return jax.lax.fori_loop(0, count, step, (state, log))


def _gradient(
    model: Architecture, inference: str, state: State, task: Task, rows: Any, place: Any
) -> tuple[Any, Any]:
    """The gradient of mean NLL + KL/n on one batch, under one sample of weights."""
    size = task.live.size
    noise = jax.lax.dynamic_slice(task.noise, [place], [noise_needed(model, rows.size)])
    for_vadam, for_flipout, for_rows = jnp.split(noise, [size, 2 * size])
    draws, signs = jnp.split(for_rows, [rows.size * ROW_DRAWS])
    x, y, used = task.x[rows], task.y[rows], rows >= 0

    def loss(mean: Any, rho: Any) -> tuple[Any, Any]:
        weights = mean * task.live
        if inference != "flipout":
            spread = vadam_sd(state.mean.s, task.precision, task.n)
            weights += task.perturbed * spread * for_vadam
        if inference == "vadam":
            apply, kl = plain(model.layers, weights), 0.0
        else:
            sd = softplus(rho)
            perturbation = sd * for_flipout * (task.kl_weight > 0)
            apply = _flipped(model, weights, perturbation, signs)
            kl = task.kl_weight @ gaussian_kl(mean, sd, task.prior_sd) / task.n
        heads = model.distributions(apply, x, draws.reshape(-1, ROW_DRAWS))
        scores = sum(task.head_weight[i] * head.log_prob(y) for i, head in enumerate(heads))
        nll = -jnp.where(used, scores, 0).sum() / used.sum()
        return nll + kl, jnp.array([nll, kl], jnp.float32)

    return jax.grad(loss, argnums=(0, 1), has_aux=True)(state.mean.value, state.rho.value)


def _flipped(model: Architecture, mean: Any, perturbation: Any, noise: Any) -> Apply:
    """Flipout layers, which take their random signs from ``noise``."""
    means, perturbations = split(model.layers, mean), split(model.layers, perturbation)
    widths = _sign_widths(model)
    table = jnp.where(noise < 0, -1.0, 1.0).astype(mean.dtype).reshape(-1, sum(widths))
    pieces = iter(jax.lax.split(table, widths, axis=1))
    signs = {layer.name: (next(pieces), next(pieces)) for layer in model.layers}

    def apply(name: str, x: Any) -> Any:
        kernel, bias = means[name]
        return flipout(x, kernel, perturbations[name][0], *signs[name]) + bias

    return apply


def _sign_widths(model: Architecture) -> list[int]:
    return [width for layer in model.layers for width in layer.shape]
