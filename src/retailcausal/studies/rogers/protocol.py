"""The protocol of Rogers (2020): three kinds of inference, four networks, many folds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.model_selection import RepeatedKFold
from tqdm import tqdm

from retailcausal.checks import InputError, require_choice, require_columns, require_count
from retailcausal.display import Displayed
from retailcausal.network.published import Published
from retailcausal.network.published_fit import fit_published
from retailcausal.network.training import INFERENCES, DivergenceError

Blocks = Mapping[str, pd.DataFrame]

NETWORKS = ("full", "no BD", "no SM", "no AS")
TABLE_2 = pd.DataFrame(
    [[8.19, 8.15, 8.03, 8.04], [10.05, 10.41, 10.20, 10.25], [7.73, 7.73, 7.72, 7.73]],
    index=pd.Index(INFERENCES, name="inference"),
    columns=pd.Index(NETWORKS, name="network"),
)
"""The lowest validation losses, as printed in the paper."""


def survey_blocks(
    data: pd.DataFrame, blocks: Mapping[str, Sequence[str]], target: str = "FP"
) -> tuple[dict[str, pd.DataFrame], pd.Series]:
    """Each input node's table, with a dummy for every level, and the target's total.

    >>> data = pd.DataFrame({"shop": ["a", "b"], "q1": [1, 2], "q2": [3, 5]})
    >>> inputs, total = survey_blocks(data, {"BD": ["shop"], "FP": ["q1", "q2"]})
    >>> list(inputs["BD"]), total.tolist()
    (['shop_a', 'shop_b'], [4.0, 7.0])
    """
    require_choice("target", target, blocks)
    require_columns([name for names in blocks.values() for name in names], data.columns)
    tables = {node: data[list(names)] for node, names in blocks.items()}
    total = tables.pop(target).sum(axis=1, skipna=False).astype(float).rename(target)
    return {node: pd.get_dummies(t, dtype=float) for node, t in tables.items()}, total


def variant(blocks: Blocks, network: str) -> dict[str, pd.DataFrame]:
    """The inputs of the ``"full"`` network, or of one such as ``"no BD"``."""
    require_choice("network", network, ["full", *(f"no {node}" for node in blocks)])
    return {node: table for node, table in blocks.items() if network != f"no {node}"}


def held_out_rows(
    rows: int, folds: int, repeats: int = 1, seed: int = 0
) -> list[np.ndarray]:
    """The held-out rows of each split of repeated k-fold cross-validation."""
    require_count("folds", folds, 2, rows)
    require_count("repeats", repeats)
    splitter = RepeatedKFold(n_splits=folds, n_repeats=repeats, random_state=seed)
    return [test for _, test in splitter.split(np.arange(rows))]


@dataclass(frozen=True, repr=False, eq=False)
class Protocol(Displayed):
    """Every fit of a protocol, named by ``inference``, ``network`` and ``split``.

    ``curves`` has a row for each fit and epoch, with ``nll``, ``kl``, ``loss`` and
    ``val_loss``. ``fits`` has a row a fit, with ``weights`` and ``held_out_nll``.
    ``forecasts`` has each held-out ``row`` and its ``forecast``. Fits that ``diverged``
    are counted and left out.
    """

    curves: pd.DataFrame
    fits: pd.DataFrame
    forecasts: pd.DataFrame
    diverged: int

    def at_epoch(self, epoch: int, column: str = "loss") -> pd.DataFrame:
        """One number a fit: a row a split, and a column an (inference, network) pair."""
        rows = self.curves[self.curves["epoch"] == epoch]
        return rows.pivot(index="split", columns=["inference", "network"], values=column)

    def held_out(self) -> pd.DataFrame:
        """Each fit's held-out NLL, laid out as in :meth:`at_epoch`."""
        keys = ["inference", "network"]
        return self.fits.pivot(index="split", columns=keys, values="held_out_nll")

    def first_epoch_drop(self, column: str = "loss") -> pd.DataFrame:
        """The share by which each network's mean first-epoch loss is below the full one's."""
        first = self.at_epoch(1, column).mean().unstack(sort=False)
        return 1 - first.drop(columns="full").div(first["full"], axis=0)

    def validation_table(self) -> pd.DataFrame:
        """The ``lowest`` validation loss of any epoch and split, as in Table 2.

        Beside it are the ``mean`` and ``sd``, over splits, of the last epoch's.
        """
        last = self.at_epoch(self.curves["epoch"].max(), "val_loss")
        lowest = self.curves.groupby(["inference", "network"], sort=False)["val_loss"].min()
        return lowest.to_frame("lowest").assign(mean=last.mean(), sd=last.std())

    def rise(self, column: str = "val_loss") -> pd.Series:
        """How far each mean curve ends above its lowest point, in nats a row.

        The curves are first smoothed over five epochs, so that noise is not read as a rise.
        """
        keys = ["inference", "network"]
        means = self.curves.pivot_table(column, "epoch", keys, sort=False)
        smooth = means.rolling(5, min_periods=1).mean()
        return smooth.iloc[-1] - smooth.min()

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        epochs = self.curves["epoch"].max()
        headline = f"{len(self.fits):,} fits of {epochs} epochs; {self.diverged} diverged"
        first = self.at_epoch(1).mean().unstack(sort=False)
        return headline, {"Mean training loss in the first epoch, nats a row": first}


def run_protocol(
    blocks: Blocks,
    target: pd.Series,
    *,
    repeats: int = 10,
    folds: int = 10,
    inferences: Sequence[str] = INFERENCES,
    networks: Sequence[str] = NETWORKS,
    seed: int = 0,
    **options: Any,
) -> Protocol:
    """Fit each network by each kind of inference on every split: 1,200 fits by default.

    All networks see the same splits. Other keywords, such as ``epochs`` or ``reading``, go
    to ``fit_published``. The fits run in threads, or wherever ``joblib.parallel_config``
    sends them.
    """
    splits = held_out_rows(len(target), folds, repeats, seed)
    seeds = np.random.SeedSequence(seed).generate_state(len(splits)).tolist()
    inputs = {network: variant(blocks, network) for network in networks}
    keys = list(product(range(len(splits)), inferences, networks))
    jobs = (
        delayed(_fit)(
            inputs[name],
            target,
            splits[i],
            inference=kind,
            seed=seeds[i],
            room=_room(inputs[name], blocks, options),
            **options,
        )
        for i, kind, name in keys
    )
    done = Parallel(n_jobs=-1, prefer="threads", return_as="generator")(jobs)
    shown = tqdm(done, "Protocol", len(keys), unit="fit", delay=2, leave=False)
    fits = {key: fit for fit, key in zip(shown, keys, strict=True) if fit is not None}
    if not fits:
        raise InputError("Every fit diverged. Lower the learning_rate.")
    names = ["split", "inference", "network"]
    curves, forecasts, scores = (
        pd.concat(dict(zip(fits, part, strict=True)), names=names).reset_index(names)
        for part in zip(*fits.values(), strict=True)
    )
    return Protocol(
        curves.reset_index(drop=True),
        scores.reset_index(drop=True),
        forecasts.reset_index(),
        len(keys) - len(fits),
    )


def _room(inputs: Blocks, blocks: Blocks, options: Mapping[str, Any]) -> Published:
    """A network nearly as large as the full one borrows its program, to save compiling."""
    shape = {
        name: options[name] for name in ("hidden", "family", "gain") if name in options
    }
    own, full = (Published.for_blocks(each, **shape) for each in (inputs, blocks))
    return full if own.weight_count > 0.8 * full.weight_count else own


def _fit(*arguments: Any, **options: Any) -> tuple[pd.DataFrame, ...] | None:
    try:
        fit = fit_published(*arguments, **options)
    except DivergenceError:
        return None
    score = {"weights": [fit.network.weight_count], "held_out_nll": [fit.held_out_nll]}
    return fit.history, fit.forecast.to_frame(), pd.DataFrame(score)
