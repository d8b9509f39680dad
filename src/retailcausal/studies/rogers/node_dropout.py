"""Does an SEM's advice improve a network? Node dropout, judged on new respondents."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy.stats import norm

from retailcausal.data.survey import simulate_survey
from retailcausal.network.dropout import sem_dropout
from retailcausal.network.fit import fit_network
from retailcausal.network.training import DivergenceError
from retailcausal.sem import ConvergenceError, fit_sem
from retailcausal.studies.rogers.convergence import ROWS, seeds

NEW_RESPONDENTS = 500


def treatments(sem: Any, target: str, most: float = 0.5) -> dict[str, dict[str, Any]]:
    """Four ways to treat the parents of ``target``, as arguments of ``fit_network``.

    Uniform dropout takes the mean of the guided rates, so the two differ only in where
    they aim. Hard removal takes out the node that the SEM finds weakest.
    """
    arrows = list(sem.graph.in_edges(target))
    rates = {
        arrow: rate for arrow, rate in sem_dropout(sem, most).items() if arrow in arrows
    }
    kept = [arrow for arrow in arrows if arrow[0] != sem.weakest_node(target)]
    return {
        "nothing": {"graph": arrows},
        "uniform dropout": {"graph": arrows, "dropout": float(np.mean([*rates.values()]))},
        "SEM-guided dropout": {"graph": arrows, "dropout": rates},
        "hard removal": {"graph": kept},
    }


def compare_treatments(
    options: Mapping[str, Mapping[str, Any]],
    train: pd.DataFrame,
    test: pd.DataFrame,
    blocks: Mapping[str, list[str]],
    **training: Any,
) -> pd.DataFrame:
    """Train under each treatment. Other keywords go to ``fit_network``.

    ``score`` is the mean log-likelihood of the ``test`` rows, in nats a row above that of
    a Gaussian that ignores every input. ``first_loss`` is the first epoch's NLL + KL/n.
    """
    rows = {}
    for name, arguments in options.items():
        used = {node: blocks[node] for node in nx.DiGraph(arguments["graph"])}
        network = fit_network(data=train, blocks=used, **arguments, **training)
        seen, unseen = (network.observed(t, *network.children) for t in (train, test))
        constant = norm.logpdf(unseen, seen.mean(), seen.std())
        rows[name] = {
            "score": (network.log_likelihood(test) - constant).mean(),
            "first_loss": network.history[["nll", "kl"]].iloc[0].sum(),
        }
    return pd.DataFrame(rows).T


def dropout_trial(
    paths: Mapping[str, Any], repeats: int = 10, seed: int = 0, **training: Any
) -> pd.DataFrame:
    """:func:`compare_treatments` for FP, a row a simulated survey with these ``paths``.

    The SEM and the BD score see the training rows only. A survey whose SEM has no
    solution, or on which training diverges, gives a row of NaN, so that it is counted.
    """
    rows = {}
    for repeat, own_seed in enumerate(seeds(seed, repeats)):
        rng = np.random.default_rng(own_seed)
        train, test = (
            simulate_survey(size, seed=rng, **paths) for size in (ROWS, NEW_RESPONDENTS)
        )
        with suppress(ConvergenceError, DivergenceError):
            options = treatments(fit_sem(train.flat_model, train.data), "FP")
            rows[repeat] = compare_treatments(
                options, train.data, test.data, train.blocks, seed=own_seed, **training
            ).unstack()
    return pd.DataFrame(rows).T.reindex(range(repeats))
