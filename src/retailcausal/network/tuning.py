"""Choose widths and a learning rate by Hyperopt's search, scored on held-out rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import hyperopt
import numpy as np
import pandas as pd
from tqdm import tqdm

from retailcausal.checks import InputError, listed, require_count
from retailcausal.display import Displayed
from retailcausal.network.published import Published
from retailcausal.network.published_fit import fit_published
from retailcausal.network.training import DivergenceError

LEARNING_RATES = (0.01, 0.015, 0.02, 0.03, 0.05, 0.07, 0.1)


@dataclass(frozen=True, repr=False, eq=False)
class TuningResult(Displayed):
    """The ``grid``, the ``trials`` in order with each one's ``score``, and the ``best``.

    A trial that diverged scores infinity. The best score is the lowest of many noisy
    ones, so it flatters: judge the winner on rows that the search has not seen.
    """

    grid: dict[str, list[Any]]
    trials: pd.DataFrame
    best: dict[str, Any]

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        headline = f"A search of {len(self.trials)} trials; lower scores are better"
        leaders = self.trials.drop_duplicates().nsmallest(5, "score")
        return headline, {"Best trials": leaders}


def search(
    score: Callable[..., float],
    grid: Mapping[str, Sequence[Any]],
    trials: int = 30,
    seed: int = 0,
) -> TuningResult:
    """Minimise ``score(**choice)`` over a grid with the tree-structured Parzen estimator.

    The first half of the trials (at most 20) are random. Each later one favours values
    that were common in the best trials so far and rare in the rest. A choice that comes
    up again is not scored again.

    >>> search(lambda width: (width - 3) ** 2, {"width": [1, 2, 3, 4, 5]}).best
    {'width': 3}
    """
    require_count("trials", trials)
    require_count("seed", seed, 0)
    options = {name: list(values) for name, values in grid.items()}
    if not options or not all(options.values()) or "score" in options:
        raise InputError("grid must map each argument of score to at least one value.")
    scores: dict[tuple[int, ...], float] = {}
    tried = []
    bar = tqdm(total=trials, desc="Searching", unit="trial", delay=2, leave=False)

    def objective(places: tuple[int, ...]) -> float:
        choice = {name: options[name][i] for name, i in zip(options, places, strict=True)}
        if places not in scores:
            scores[places] = _finite_or_worst(partial(score, **choice))
        tried.append(choice | {"score": scores[places]})
        bar.update()
        return scores[places]

    space = [hyperopt.hp.choice(name, range(len(v))) for name, v in options.items()]
    suggest = partial(hyperopt.tpe.suggest, n_startup_jobs=min(20, (trials + 1) // 2))
    rng = np.random.default_rng(seed)
    with bar:
        hyperopt.fmin(objective, space, suggest, trials, rstate=rng, verbose=False)
    best = min(tried, key=lambda trial: trial["score"])
    if best["score"] == np.inf:
        raise InputError(f"Every trial diverged. Try other values of {listed(options)}.")
    return TuningResult(
        options, pd.DataFrame(tried), {name: best[name] for name in options}
    )


def _finite_or_worst(score: Callable[[], float]) -> float:
    try:
        value = float(score())
    except DivergenceError:
        return np.inf
    return value if np.isfinite(value) else np.inf


def width_grid(inputs: int, step: int | None = None) -> list[int]:
    """The input's width, with two widths below it and two above.

    The paper gives no ``step``. The default is an eighth of the input, which puts both of
    Figure 4's tuned widths on their grids.

    >>> width_grid(49), width_grid(9)
    ([37, 43, 49, 55, 61], [7, 8, 9, 10, 11])
    """
    step = max(1, inputs // 8) if step is None else step
    require_count("step", step)
    return [inputs + k * step for k in range(-2, 3) if inputs + k * step > 0]


def tune_published(
    blocks: Mapping[str, Any],
    target: Any,
    held_out: Any,
    *,
    trials: int = 30,
    step: int | None = None,
    seed: int = 0,
    **options: Any,
) -> TuningResult:
    """Tune the learning rate, and the layer that opens each V-structure of Figure 4.

    The score is the NLL of the rows ``held_out``, with no KL. Every trial trains inside
    the widest network's program, so the search compiles once. Other keywords go to
    :func:`fit_published`.
    """
    if held_out is None or not np.size(held_out):
        raise InputError("A search needs held_out rows on which to score its trials.")
    shape = {name: options[name] for name in ("family", "gain") if name in options}
    network = Published.for_blocks(blocks, **shape)
    _, second, _, fourth = network.hidden
    firsts, thirds = (width_grid(network.layers[i].shape[0], step) for i in (0, 2))
    room = replace(network, hidden=(firsts[-1], second, thirds[-1], fourth))
    fit = partial(fit_published, blocks, target, held_out, room=room, seed=seed, **options)

    def score(first: int, third: int, learning_rate: float) -> float:
        hidden = first, second, third, fourth
        return fit(hidden=hidden, learning_rate=learning_rate).held_out_nll

    grid = {"first": firsts, "third": thirds, "learning_rate": list(LEARNING_RATES)}
    return search(score, grid, trials, seed)  # type: ignore[arg-type]
