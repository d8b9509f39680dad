"""Train the published network as the paper does, and score it on held-out rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from retailcausal.checks import (
    InputError,
    as_frame,
    numeric_values,
    require_choice,
    require_count,
)
from retailcausal.display import Displayed
from retailcausal.network.flipout import START_RHO, START_SPREAD
from retailcausal.network.published import Published
from retailcausal.network.steps import ROW_DRAWS
from retailcausal.network.training import Trainer, TrainingPlan, require_positive
from retailcausal.network.weights import Posterior, fill, plain, softplus


class Reading(NamedTuple):
    """How often each head's likelihood, and each layer's KL, counts in the loss."""

    heads: tuple[float, ...]
    kl: tuple[float, ...]


READINGS = {
    "one likelihood": Reading((0, 1), (1, 1, 1, 1)),
    "both heads": Reading((1, 1), (1, 1, 1, 1)),
    # The author's script scores the last head twice. It adds the first V-structure's KL,
    # then the whole model's, and Keras adds the whole model's again.
    "script": Reading((0, 2), (3, 3, 2, 2)),
}
"""Three readings of the paper's loss."""

START_SD = float(np.logaddexp(START_RHO, 0))
INITIAL_KL = float((START_SD**2 + START_SPREAD**2 - 1) / 2 - np.log(START_SD))
"""The divergence of one untrained Flipout weight from its prior, in nats."""

VADAM_PRECISION = 0.1
PREDICTIVE_DRAWS = 200


@dataclass(frozen=True, repr=False, eq=False)
class PublishedFit(Displayed):
    """One fit of the published network.

    ``history`` has a row an epoch: ``nll``, ``kl`` (which is KL/n) and their sum
    ``loss``, averaged over the epoch. With held-out rows, ``val_loss`` is the same loss
    on them at the epoch's end, under one draw of the weights. ``held_out_nll`` is minus
    their mean log predictive density under the last head, with no KL, and ``forecast``
    is that head's centre for each of them, averaged over the weights.
    """

    network: Published
    inference: str
    history: pd.DataFrame
    posterior: Posterior
    held_out_nll: float
    forecast: pd.Series

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        headline = (
            f"The published network with {self.network.weight_count:,} kernel weights, "
            f"trained by {self.inference!r}"
        )
        ends = self.history.iloc[[0, -1]].drop_duplicates()
        parts: dict[str, pd.DataFrame | str] = {"First and last epochs": ends}
        if np.isfinite(self.held_out_nll):
            parts["Held-out NLL"] = f"{self.held_out_nll:.3f} nats per observation"
        return headline, parts


def fit_published(
    blocks: Mapping[str, Any],
    target: Any,
    held_out: Any = None,
    *,
    inference: str = "flipout",
    reading: str = "both heads",
    epochs: int = 50,
    batch_size: int = 4,
    learning_rate: float = 0.01,
    samples: int = 1,
    perturb: str = "output",
    start_sd: float = START_SD,
    room: Published | None = None,
    seed: int = 0,
    **shape: Any,
) -> PublishedFit:
    """Train Figure 4's network. The defaults are the paper's choices.

    ``blocks`` maps node names to numeric tables; leave a node out to remove it.
    ``reading`` says how the loss is summed: ``"one likelihood"`` and the KL once,
    ``"both heads"`` each scoring the target and the KL once, or the author's ``"script"``.
    ``held_out`` gives the positions of rows to keep from training and from the min-max
    scaling. ``perturb="all"`` is Vadam as Khan et al. define it, and ``"output"`` as
    Rogers describes it. ``start_sd`` is Flipout's typical first standard deviation.
    Other keywords go to :class:`Published`. A sweep over widths compiles only once if
    each fit is given the widest network as its ``room``.

    >>> rng = np.random.default_rng(0)
    >>> blocks = {"SM": rng.random((40, 9)), "BD": rng.random((40, 39))}
    >>> blocks["AS"] = rng.random((40, 12))
    >>> fit = fit_published(blocks, rng.normal(30, 5, 40), epochs=2)
    >>> list(fit.history)
    ['epoch', 'nll', 'kl', 'loss']
    """
    require_choice("reading", reading, READINGS)
    require_count("seed", seed, 0)
    require_positive("start_sd", start_sd)
    settings = TrainingPlan(inference, epochs, batch_size, learning_rate, samples)
    settings = replace(settings, perturb=perturb, precision=VADAM_PRECISION)
    network = Published.for_blocks(blocks, **shape)
    _require_room(network, room or network)
    x, y, test = scaled_rows(blocks, target, held_out)
    if network.family == "weibull" and y.min() <= 0:
        raise InputError("A Weibull output needs a positive target. Use family='normal'.")
    rng, scoring = np.random.default_rng(seed).spawn(2)
    weights = READINGS[reading]
    trainer = Trainer(
        network,
        x[~test],
        y[~test],
        _start(network, inference, start_sd, rng),
        settings,
        rng,
        head_weight=weights.heads,
        kl_weight=weights.kl,
        room=room,
    )
    losses, drawn, final_kl = [], [], []
    for epoch, (nll, kl, last_kl) in enumerate(trainer.epochs(), 1):
        losses.append((epoch, nll, kl, nll + kl))
        if test.any():
            drawn.append(trainer.posterior().draw(1, scoring)[0])
            final_kl.append(last_kl)
    history = pd.DataFrame(losses, columns=["epoch", "nll", "kl", "loss"])
    posterior, held_out_nll, centre = trainer.posterior(), np.nan, np.empty(0)
    if test.any():
        heads = _heads(network, np.array(drawn), x[test], scoring)
        scores = network.log_densities(heads, y[test]).mean(axis=2)
        history["val_loss"] = final_kl - np.dot(weights.heads, scores)
        heads = _heads(network, posterior.draw(PREDICTIVE_DRAWS, scoring), x[test], scoring)
        last = network.log_densities(heads, y[test])[-1]
        held_out_nll = float(np.log(len(last)) - logsumexp(last, axis=0).mean())
        centre = heads[-1][0].mean(axis=0, dtype=float)
    forecast = pd.Series(
        centre, pd.Index(np.flatnonzero(test), name="row"), name="forecast"
    )
    return PublishedFit(network, inference, history, posterior, held_out_nll, forecast)


def scaled_rows(
    blocks: Mapping[str, Any], target: Any, held_out: Any
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Inputs (AS last) min-max scaled on the training rows, the target, and a test mask."""
    tables = [blocks[name] for name in sorted(blocks, key=lambda name: name == "AS")]
    *pieces, y = (numeric_values(as_frame(t), min_columns=0) for t in [*tables, target])
    if y.shape[1] != 1 or any(len(piece) != len(y) for piece in pieces):
        raise InputError("The target must be one column, as long as every block.")
    x = np.hstack(pieces)
    if np.isnan(x).any() or np.isnan(y).any():
        raise InputError("The published network needs complete rows. Drop the others.")
    test = np.zeros(len(y), bool)
    try:
        test[[] if held_out is None else held_out] = True
    except IndexError as error:
        raise InputError(f"held_out must list row positions below {len(y)}.") from error
    if test.all():
        raise InputError("Every row is held out. Leave some for training.")
    low, span = x[~test].min(axis=0), np.ptp(x[~test], axis=0)
    return ((x - low) / np.where(span > 0, span, 1)).astype(np.float32), y[:, 0], test


def _require_room(network: Published, room: Published) -> None:
    widths = zip(network.inputs + network.hidden, room.inputs + room.hidden, strict=True)
    alike = (network.family, network.gain) == (room.family, room.gain)
    if not alike or any(used > wide for used, wide in widths):
        raise InputError(
            f"room must have the output of {network}, and be at least as wide."
        )


def _start(
    network: Published, inference: str, sd: float, rng: np.random.Generator
) -> Posterior:
    """The defaults of ``DenseFlipout``, or for Vadam alone of Keras's ``Dense``."""
    layers = network.layers
    if inference == "vadam":
        kernels = [rng.uniform(-1, 1, d.shape) * np.sqrt(6 / sum(d.shape)) for d in layers]
    else:
        kernels = [rng.normal(0, START_SPREAD, layer.shape) for layer in layers]
    mean = fill(layers, kernels, 0.0)
    rho = rng.normal(np.log(np.expm1(sd)), START_SPREAD, mean.size)
    return Posterior(mean, softplus(rho))


def _heads(network: Published, draws: np.ndarray, x: Any, rng: np.random.Generator) -> Any:
    """Each head's two parameters, by draw of the weights and row."""
    noise = rng.standard_normal((len(draws), len(x), ROW_DRAWS), dtype=np.float32)
    rows = np.broadcast_to(x, (len(draws), *x.shape))
    return network.heads(plain(network.layers, draws), rows, noise)
