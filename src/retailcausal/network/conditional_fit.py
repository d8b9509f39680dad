"""Train one child's distribution, with defaults that need no tuning.

Three things make one set of defaults serve any data. Training starts from the
pilot's regression. The child is measured in units of that regression's error. And the prior is
learnt: after each epoch, each group of weights gets the prior variance that best fits its
posterior (empirical Bayes), so inputs and layers that the data do not need fade away.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from math import ceil
from typing import Any

import numpy as np

from retailcausal.network.conditional import Conditional, Regression, logged
from retailcausal.network.dropout import drop_parents
from retailcausal.network.families import LOG_LINKED, Outcome
from retailcausal.network.pilot import choose, fit_pilot
from retailcausal.network.training import Trainer, TrainingPlan, diverged, padded
from retailcausal.network.weights import Posterior, fill, plain

FIRST_SD = 0.01
FEWEST_EPOCHS = 10
# The share of training before the prior is first relearnt. A layer that has had no time to
# find a curve would be judged useless and shrunk away.
WARM_UP = 0.2
# Each group of weights gets one imaginary member with this mean square, which keeps its
# prior from collapsing. The linear term's is large enough to leave a weak effect intact.
LINEAR_MEMBER, OTHER_MEMBER = 0.1, 0.005
# A standardised child's NLL is 1.42 under a model that ignores its parents.
HOPELESS_NLL = 3.0
PILOT_ROWS, MOST_LOGS = 2_000, 8


def default_plan(rows: int, inference: str, samples: int, **chosen: Any) -> TrainingPlan:
    """The plan for this many rows, except where the user has ``chosen`` otherwise."""
    if inference == "flipout":
        batch_size, steps, rate = 64 if rows <= 4096 else 256, 4_000, 0.03
    else:
        # Vadam's posterior is too wide at any other batch size.
        batch_size, steps, rate = 1, 30_000, 0.005
    settings = replace(
        TrainingPlan(inference, 1, batch_size, rate, samples, start_precision=FIRST_SD**-2),
        anneal=True,
        # Vadam reads its posterior from the gradients' sizes, so they must be left alone.
        clip=inference == "flipout",
        # Two perturbations of every weight would make the intervals far too wide.
        perturb="output" if inference == "both" else "all",
        **{name: value for name, value in chosen.items() if value is not None},
    )
    enough = max(FEWEST_EPOCHS, ceil(steps / ceil(rows / settings.batch_size)))
    return replace(settings, epochs=chosen.get("epochs") or enough)


def fit_conditional(
    parents: Mapping[Hashable, np.ndarray],
    means: np.ndarray,
    values: np.ndarray,
    outcomes: list[Outcome],
    hidden: tuple[int, ...],
    dropout: Sequence[float],
    settings: TrainingPlan,
    rng: np.random.Generator,
    tick: Callable[[], Any],
) -> tuple[Conditional, np.ndarray]:
    """Fit a child under the best of ``outcomes``. Returns it, with each epoch's NLL and KL/n.

    ``means`` gives each standardised input's mean, in its standard deviations.
    """
    x = np.hstack(list(parents.values()))
    owner = np.repeat(np.arange(len(parents)), [p.shape[1] for p in parents.values()])
    some = slice(None, None, ceil(len(x) / PILOT_ROWS))
    outcome = choose(outcomes, x[some], values[some])
    logs = _best_logs(outcome, x[some], values[some], means)
    x, y = logged(x, logs), outcome.encode(values)
    first_x = drop_parents(x, owner, dropout, rng)
    pilot = fit_pilot(outcome, first_x[some], values[some])
    outcome = pilot.outcome
    model = Regression(x.shape[1], hidden, outcome.family, 2 + outcome.zeros)
    room = replace(model, width=padded(model.width, 16))
    start = _start(model, pilot.slopes / outcome.unit[0], rng)
    trainer = Trainer(model, first_x, outcome.targets(y), start, settings, rng, room=room)
    groups, imaginary = _groups(model, owner)
    trainer.set_prior(_best_prior(start, groups, imaginary))
    losses = []
    for epoch in trainer.epochs():
        losses.append((epoch.nll, epoch.kl))
        if len(losses) > WARM_UP * settings.epochs:
            trainer.set_prior(_best_prior(trainer.posterior(), groups, imaginary))
        if any(dropout):
            trainer.set_inputs(drop_parents(x, owner, dropout, rng))
        tick()
    if losses[-1][0] > HOPELESS_NLL + np.log(max(1, y.std())):
        raise diverged(settings, "ended far above that of a constant prediction")
    q = trainer.posterior()
    spreads = _laplace(model, outcome, q, _best_prior(q, groups, imaginary), x, rng)
    fitted = Conditional(tuple(parents), model, outcome, q, len(y), logs, spreads)
    return fitted, np.add(losses, [np.log(outcome.step), 0])


def _best_logs(
    outcome: Outcome, x: np.ndarray, values: np.ndarray, means: np.ndarray
) -> np.ndarray:
    """The positive inputs that a log-linked child would rather read as logarithms.

    That makes a constant elasticity a straight line, and it gets the benefit of the doubt.
    """
    logs = np.zeros((2, x.shape[1]), np.float32)
    if outcome.family not in LOG_LINKED:
        return logs
    ordered = np.sort(x, axis=0) + means
    graded = np.count_nonzero(np.diff(ordered, axis=0), axis=0) > 1
    positive = graded & (ordered[0] > 1e-6 * means) & (ordered[-1] > 1.2 * ordered[0])
    best = fit_pilot(outcome, x, values)
    for j in [j for j in np.argsort(-np.abs(best.slopes)) if positive[j]][:MOST_LOGS]:
        trial = logs.copy()
        trial[:, j] = means[j], ordered[:5, j].mean() / means[j] / 10
        pilot = fit_pilot(outcome, logged(x, trial), values)
        if pilot.score > best.score - 1:
            best, logs = pilot, trial
    return logs


def _laplace(
    model: Regression, outcome: Outcome, q: Posterior, prior_sd: Any, x: Any, rng: Any
) -> np.ndarray:
    """Square roots of the last layer's covariances, by Laplace's approximation.

    Independent weights suit a forecast, but understate the doubt about one of several
    parents that move together. The curvature is the Fisher information: the squared score
    of outcomes drawn from the fit, so that an outlier cannot pass for much evidence.
    """
    outputs = np.mean(
        [model.head(plain(model.layers, w), x) for w in q.draw(16, rng)], 0, float
    )
    y = outcome.at(*outputs).draw(rng.uniform(1e-6, 1 - 1e-6, len(x)))
    places = model.last_layer()
    features = model.features(plain(model.layers, q.mean), x)
    design = np.c_[x, np.ones(len(x)), features][:, : len(places)]
    spreads = []
    for k, place in enumerate(places.T):
        nudge = 1e-3 * np.eye(model.outputs)[k, :, None]
        up, down = (
            outcome.at(*outputs + d).log_density(y).clip(-1e6, 1e6) for d in (nudge, -nudge)
        )
        # The spread is a softplus of its weights' sum, and this is that function's slope.
        chain = -np.expm1(-outputs[1] * np.log(2)) / np.log(2) if k == 1 else 1
        scores = design * (chain * (up - down) / 2e-3)[:, None]
        root = np.linalg.qr(np.vstack([scores, np.diag(1 / prior_sd[place])]), mode="r")
        spreads.append(np.linalg.inv(root).T)
    return np.array(spreads, np.float32)


def _start(model: Regression, slopes: np.ndarray, rng: np.random.Generator) -> Posterior:
    """The regression, beside a random network whose kinks span the inputs' range."""
    _, *path = model.layers
    kernels = [rng.normal(0, 2 / np.sqrt(layer.shape[0]), layer.shape) for layer in path]
    biases = [rng.normal(0, 1.5, layer.units) for layer in path]
    if path:
        kernels[-1] *= [0.25, 0.025, 0.025][: model.outputs]
        biases[-1] *= 0
    linear = np.outer(slopes, np.arange(model.outputs) == 0)
    mean = fill(model.layers, [linear, *kernels], [0, *biases])
    return Posterior(mean, np.full(mean.size, FIRST_SD))


def _groups(model: Regression, owner: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each weight's group, and each group's imaginary member. Group 0 holds the biases."""
    outputs = np.arange(model.outputs)
    patterns = [len(outputs) * owner[:, None] + outputs]  # Linear: by parent and output.
    if model.hidden:
        patterns.append(np.arange(model.width)[:, None])  # First layer: by input.
        patterns += [np.zeros(1, int)] * (len(model.hidden) - 1)
        patterns.append(outputs)  # Last layer: by output.
    *firsts, count = np.cumsum([1, *(pattern.max() + 1 for pattern in patterns)])
    imaginary = np.full(count, OTHER_MEMBER)
    imaginary[1 + patterns[0][:, outputs != 1]] = LINEAR_MEMBER
    return fill(model.layers, [*map(np.add, patterns, firsts, strict=True)], 0), imaginary


def _best_prior(q: Posterior, groups: np.ndarray, imaginary: np.ndarray) -> np.ndarray:
    """The prior sd that minimises each group's KL: the root of its mean square."""
    squares = np.bincount(groups, q.mean**2 + q.sd**2)
    variance = (squares + imaginary) / (np.bincount(groups) + 1)
    variance[0] = 1
    return np.sqrt(variance)[groups]
