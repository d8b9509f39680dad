"""Run many fits of the published network, and gather them into two tables."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from tqdm import tqdm

from retailcausal.network.published import Published
from retailcausal.network.published_fit import fit_published
from retailcausal.studies.rogers.splits import Split, baseline_nll

# Compiling takes longer than a fit, so networks share the first of these that holds them.
ROOMS = Published(context=9), Published()


class Runs(NamedTuple):
    """``curves`` has each fit's history, a row an epoch. ``scores`` has a row a fit.

    Its columns are the number of ``weights`` and, for the held-out rows: the ``skill``
    (mean log-likelihood above a constant's), the ``mean`` and ``sd`` of the forecasts,
    and their ``correlation`` with the target.
    """

    curves: pd.DataFrame
    scores: pd.DataFrame


def fit_all(design: Mapping[Any, Split], names: Sequence[Hashable], **shared: Any) -> Runs:
    """Call ``fit_published(**arguments, **shared)`` for each entry, on every core.

    The keys of ``design`` index the results, and ``names`` names their parts.
    """
    jobs = (delayed(_fit)(shared | arguments) for arguments in design.values())
    done = Parallel(n_jobs=-1, prefer="threads", return_as="generator")(jobs)
    shown = tqdm(done, "Fitting", len(design), unit="fit", delay=2, leave=False)
    curves, scores = zip(*shown, strict=True)
    return Runs(
        pd.concat(curves, keys=list(design), names=list(names)),
        pd.DataFrame(scores, pd.Index(list(design)).set_names(names)),
    )


def _fit(arguments: Split) -> tuple[pd.DataFrame, dict[str, float]]:
    if not arguments.keys() & {"room", "hidden", "family", "gain"}:
        inputs = Published.for_blocks(arguments["blocks"]).inputs
        fitting = (room for room in ROOMS if all(np.less_equal(inputs, room.inputs)))
        arguments = arguments | {"room": next(fitting, None)}
    fit = fit_published(**arguments)
    scores: dict[str, float] = {"weights": fit.network.weight_count}
    if len(fit.forecast):
        forecast, observed = fit.forecast, arguments["target"].iloc[fit.forecast.index]
        scores |= {
            "skill": baseline_nll(arguments) - fit.held_out_nll,
            "mean": forecast.mean(),
            "sd": forecast.std(),
            "correlation": forecast.corr(observed) if forecast.nunique() > 1 else np.nan,
        }
    return fit.history.set_index("epoch"), scores
