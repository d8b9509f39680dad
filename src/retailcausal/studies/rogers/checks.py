"""Questions that Rogers (2020) leaves open: baselines, and what a tuned width means."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from retailcausal.data.survey import simulate_survey
from retailcausal.network.published import Published
from retailcausal.network.tuning import tune_published
from retailcausal.studies.rogers.protocol import held_out_rows, survey_blocks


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
    leverage = np.einsum(
        "ij,jk,ik->i", design[held_out], solver @ solver.T, design[held_out]
    )
    scale = np.sqrt(errors[train] @ errors[train] / df * (1 + leverage))
    return float(-stats.t.logpdf(errors[held_out], df, scale=scale).mean())


def paired_gap(first: Any, second: Any) -> pd.Series:
    """The mean of ``first - second`` over splits, and a rough standard error.

    Splits share most of their training rows, so their scores are not independent. The
    error is therefore never taken to be smaller than ten splits would give.

    >>> paired_gap([3.0, 5.0], [1.0, 1.0]).tolist()
    [3.0, 1.0]
    """
    gaps = (pd.Series(first) - pd.Series(second)).dropna()
    return pd.Series({"gap": gaps.mean(), "se": gaps.std() / np.sqrt(min(len(gaps), 10))})


def widths_with_a_cause_hidden(
    surveys: int, trials: int, seed: int = 0, **options: Any
) -> pd.DataFrame:
    """Tune on fresh surveys twice: with FP's strongest cause, AS, and without it.

    ``extra_units`` is how far the two tuned widths together exceed their inputs. BD is
    left out throughout, which makes each fit several times faster. Other keywords go to
    ``fit_published``.
    """
    rows = []
    for number, own in enumerate(np.random.SeedSequence(seed).generate_state(surveys)):
        survey = simulate_survey(seed=int(own))
        blocks, target = survey_blocks(survey.data, survey.blocks)
        held_out = held_out_rows(len(target), 5, seed=seed)[0]
        for i, (case, nodes) in enumerate(
            {"AS seen": ["SM", "AS"], "AS hidden": ["SM"]}.items()
        ):
            inputs = {node: blocks[node] for node in nodes}
            # Each search has its own seed: a shared one would propose the same widths.
            found = tune_published(
                inputs,
                target,
                held_out,
                trials=trials,
                step=2,
                seed=int(own) + i,
                **options,
            )
            first, _, third, _ = Published.for_blocks(inputs).layers
            extra = (
                found.best["first"] + found.best["third"] - first.shape[0] - third.shape[0]
            )
            linear = linear_nll(pd.concat(inputs, axis=1), target, held_out)
            rows.append((number, case, extra, found.trials["score"].min(), linear))
    return pd.DataFrame(
        rows, columns=["survey", "case", "extra_units", "network_nll", "linear_nll"]
    )
