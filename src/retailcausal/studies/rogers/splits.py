"""Surveys divided into training and held-out rows, and the baselines that score them.

A split is a plain dictionary of arguments for ``fit_published``: ``blocks``, ``target``,
``held_out`` and ``seed``.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from retailcausal.data.bundled import load_reputation
from retailcausal.data.survey import simulate_survey

type Split = dict[str, Any]

TRAINING_ROWS = 323  # A training fold of the paper.
DEMOGRAPHICS = ["age", "education", "occupation", "nphh"]


def survey_blocks(
    data: pd.DataFrame, blocks: Mapping[str, Sequence[str]]
) -> tuple[dict[str, pd.DataFrame], pd.Series]:
    """Each input node's table, with a dummy for every level, and the total of FP.

    >>> data = pd.DataFrame({"shop": ["a", "b"], "q1": [1, 2], "q2": [3, 5]})
    >>> inputs, total = survey_blocks(data, {"BD": ["shop"], "FP": ["q1", "q2"]})
    >>> list(inputs["BD"]), total.tolist()
    (['shop_a', 'shop_b'], [4.0, 7.0])
    """
    tables = {node: data[list(names)] for node, names in blocks.items()}
    total = tables.pop("FP").sum(axis=1, skipna=False).astype(float).rename("FP")
    return {node: pd.get_dummies(t, dtype=float) for node, t in tables.items()}, total


def reputation_survey() -> pd.DataFrame:
    """The customers who gave every rating. A skipped demographic is an answer of its own."""
    data = load_reputation()
    data[DEMOGRAPHICS] = data[DEMOGRAPHICS].fillna(0).astype(int).astype("category")
    return data.dropna(ignore_index=True)


def cross_validation(
    blocks: Mapping[str, pd.DataFrame], target: pd.Series, repeats: int = 1, seed: int = 0
) -> list[Split]:
    """The ten splits of ten-fold cross-validation, shuffled afresh for each repeat."""
    rng = np.random.default_rng(seed)
    return [
        {"blocks": blocks, "target": target, "held_out": fold, "seed": _new_seed(rng)}
        for _ in range(repeats)
        for fold in np.array_split(rng.permutation(len(target)), 10)
    ]


def simulated_splits(
    surveys: int, new: int = 300, seed: int = 0, **planted: Any
) -> list[Split]:
    """Fresh surveys, each with the paper's 323 training rows and ``new`` held-out ones.

    Other keywords go to ``simulate_survey``. Calls with the same ``seed`` draw the same
    random numbers, so their surveys can be compared in pairs.
    """
    rng, splits = np.random.default_rng(seed), []
    held_out = TRAINING_ROWS + np.arange(new)
    for own in [_new_seed(rng) for _ in range(surveys)]:
        survey = simulate_survey(TRAINING_ROWS + new, seed=own, **planted)
        blocks, total = survey_blocks(survey.data, survey.blocks)
        splits.append(
            {"blocks": blocks, "target": total, "held_out": held_out, "seed": own}
        )
    return splits


def without(split: Split, *nodes: str) -> Split:
    """The same split, with these nodes removed from its inputs."""
    blocks = dict(split["blocks"])
    for node in nodes:
        del blocks[node]
    return split | {"blocks": blocks}


def baseline_nll(split: Split, *nodes: str) -> float:
    """The held-out NLL of a regression on these nodes' totals; with none, of a constant."""
    totals = pd.DataFrame(
        {node: split["blocks"][node].sum(axis=1) for node in nodes}, split["target"].index
    )
    return linear_nll(totals, split["target"], split["held_out"])


def linear_nll(x: Any, y: Any, held_out: Sequence[int] | np.ndarray) -> float:
    """Least squares' mean NLL on held-out rows. With no columns, that of a constant.

    The prediction is the textbook Student t, which allows for the error in the slopes.
    """
    y = np.asarray(y, float)
    design = np.column_stack([np.ones(len(y)), x]).astype(float)
    train = np.delete(np.arange(len(y)), held_out)
    solver = np.linalg.pinv(design[train], rtol=1e-10)
    errors = y - design @ (solver @ y[train])
    df = len(train) - round(np.sum(solver.T * design[train]))
    leverage = (design[held_out] @ (solver @ solver.T) * design[held_out]).sum(axis=1)
    scale = np.sqrt(errors[train] @ errors[train] / df * (1 + leverage))
    return float(-stats.t.logpdf(errors[held_out], df, scale=scale).mean())


def _new_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31))
