"""Why does removing BD lower the first epoch's loss: because it is weak, or wide?

In the paper the weakest node is also the widest. These experiments pull the two apart on
the published network. Each repeat simulates a new survey, and trains on that same survey
with and without a node.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit
from tqdm import tqdm

from retailcausal.checks import require_count
from retailcausal.data.survey import BLOCKS, simulate_survey
from retailcausal.network.published import Published
from retailcausal.network.published_fit import PublishedFit, fit_published
from retailcausal.studies.rogers.protocol import survey_blocks

ROWS = 323  # A training fold of the paper.
SWAPPED = {"bd_as": 0.49, "bd_fp": 0.17, "sm_as": 0.09, "sm_fp": 0.05}
"""Paths that give BD the strength of SM, and SM the weakness of BD."""
EVEN = {"sm_as": 0.3, "bd_as": 0.3, "as_fp": 0.35, "sm_fp": 0.35, "bd_fp": 0.35}
"""Paths under which all three causes of FP matter alike."""


@dataclass(frozen=True)
class Case:
    """A survey's ``paths``, and the network's inputs before and after a change.

    Beside SM, BD and AS, an input may be ``"score"`` (BD as one column) or ``"noise"``
    (BD's 39 dummies, shuffled among the respondents).
    """

    before: tuple[str, ...]
    after: tuple[str, ...]
    paths: Mapping[str, Any] = field(default_factory=dict)


FULL = ("SM", "BD", "AS")
CASES = {
    "weak BD": Case(FULL, ("SM", "AS")),
    "strong SM": Case(FULL, ("BD", "AS")),
    "strong AS": Case(FULL, ("SM", "BD")),
    "strong BD": Case(FULL, ("SM", "AS"), SWAPPED),
    "weak SM": Case(FULL, ("BD", "AS"), SWAPPED),
    "noise in BD's place": Case(("SM", "noise", "AS"), ("SM", "AS")),
    "BD's dummies, but not its score": Case(FULL, ("SM", "score", "AS")),
    "weak BD, held as one score": Case(("SM", "score", "AS"), ("SM", "AS")),
}
"""What is removed in each experiment. The first three are the paper's."""


def removal(case: Case, repeats: int = 10, seed: int = 0, **training: Any) -> pd.DataFrame:
    """The first epoch's loss before and after a change of inputs, a row a repeat.

    ``columns`` and ``weights`` count what is removed, and ``loss`` is the loss before.
    ``gain`` is its fall in nats, ``kl_gain`` the KL's part of that, and ``drop`` the gain
    as a share of the loss. Other keywords go to ``fit_published``.
    """
    training = {"room": Published(), **training}
    rows = []
    for own_seed in seeds(seed, repeats):
        before, after = map(_first_epoch, _fits(case, own_seed, epochs=1, **training))
        fall = before - after
        rows.append(
            (fall["columns"], fall["weights"], before["loss"], fall["loss"], fall["kl"])
        )
    table = pd.DataFrame(rows, columns=["columns", "weights", "loss", "gain", "kl_gain"])
    return table.assign(drop=table["gain"] / table["loss"])


def width_and_strength(
    widths: Sequence[int], strengths: Sequence[float], repeats: int = 5, seed: int = 0
) -> pd.DataFrame:
    """Mean first-epoch ``nll`` and ``kl`` for a node of each width and strength.

    The node takes BD's place, and width 0 removes it. Its columns average to BD's true
    score, so every width carries the same information. Its strength is its path to FP,
    which it takes from AS: the two paths keep their published sum.
    """
    room, rows = Published(context=len(BLOCKS["SM"]) + max(widths)), {}
    for strength in strengths:
        for own_seed in seeds(seed, repeats):
            survey = simulate_survey(
                ROWS, bd_fp=strength, as_fp=0.77 - strength, seed=own_seed
            )
            tables, target = survey_blocks(survey.data, survey.blocks)
            for width in widths:
                tables["BD"] = spread_over(survey.latent["BD"].to_numpy(), width, own_seed)
                inputs = {name: t for name, t in tables.items() if np.shape(t)[1]}
                fit = fit_published(inputs, target, epochs=1, room=room, seed=own_seed)
                rows[strength, width, own_seed] = _first_epoch(fit)
    table = pd.DataFrame(rows).T.rename_axis(["strength", "width", "seed"])
    return table.groupby(["strength", "width"]).mean()


def spread_over(score: np.ndarray, width: int, seed: int = 0) -> np.ndarray:
    """``width`` noisy columns whose mean is exactly ``score``."""
    noise = np.random.default_rng([seed, width]).standard_normal((len(score), width))
    return score[:, None] + noise - noise.sum(axis=1, keepdims=True) / max(width, 1)


def learning_curves(
    case: Case, epochs: int = 30, repeats: int = 5, seed: int = 0
) -> pd.DataFrame:
    """Each epoch's ``nll``, ``kl`` and ``loss``, before and after a node is removed."""
    curves = {}
    for own_seed in seeds(seed, repeats):
        fits = _fits(case, own_seed, epochs=epochs)
        for network, fit in zip(("before", "after"), fits, strict=True):
            curves[network, own_seed] = fit.history.set_index("epoch")
    return pd.concat(curves, names=["network", "seed"])


def epochs_to_settle(loss: pd.Series, within: float) -> float:
    """When the loss first comes ``within`` so many nats of its last five epochs' median.

    Epochs count from 1, and the crossing is interpolated between them.

    >>> epochs_to_settle(pd.Series([9.0, 5.0, 3.0, 2.0, 2.0, 2.0, 2.0, 2.0]), within=2)
    2.5
    """
    excess = loss.to_numpy() - loss.iloc[-5:].median() - within
    first = int(np.argmax(excess <= 0))
    if first == 0:
        return 1.0
    return float(first + excess[first - 1] / (excess[first - 1] - excess[first]))


def epochs_saved(curves: pd.DataFrame, within: float) -> pd.DataFrame:
    """How much sooner the ``loss`` and ``nll`` settle after the removal, a row a repeat."""
    fits = curves.groupby(["network", "seed"])[["loss", "nll"]]
    settled = fits.agg(epochs_to_settle, within)
    return settled.loc["before"] - settled.loc["after"]


def mean_interval(repeats: pd.DataFrame) -> pd.DataFrame:
    """Each column's mean over independent repeats, with Student's 95% interval.

    >>> mean_interval(pd.DataFrame({"gain": [1.0, 2.0, 3.0]})).round(1).values.tolist()
    [[2.0, -0.5, 4.5]]
    """
    mean, reach = repeats.mean(), stdtrit(repeats.count() - 1, 0.975) * repeats.sem()
    return pd.DataFrame({"mean": mean, "lower": mean - reach, "upper": mean + reach})


def seeds(seed: int, repeats: int) -> Iterator[int]:
    """A seed for each repeat. Different values of ``seed`` give unrelated lists."""
    require_count("repeats", repeats)
    drawn = np.random.SeedSequence(seed).generate_state(repeats).tolist()
    return iter(tqdm(drawn, "Repeats", delay=2, leave=False))


def _fits(case: Case, seed: int, **training: Any) -> list[PublishedFit]:
    """One new survey's network, trained before and after the change."""
    survey = simulate_survey(ROWS, seed=seed, **case.paths)
    tables, target = survey_blocks(survey.data, survey.blocks)
    tables["score"] = survey.data[["BD"]]
    tables["noise"] = tables["BD"].sample(frac=1, random_state=seed)
    return [
        fit_published({name: tables[name] for name in names}, target, seed=seed, **training)
        for names in (case.before, case.after)
    ]


def _first_epoch(fit: PublishedFit) -> pd.Series:
    sizes = {"columns": sum(fit.network.inputs), "weights": fit.network.weight_count}
    return pd.Series({**sizes, **fit.history.iloc[0][["nll", "kl", "loss"]]})
