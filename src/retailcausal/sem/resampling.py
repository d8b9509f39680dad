"""The bootstrap of a structural equation model: resample the rows, and fit again."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from tqdm import tqdm

from retailcausal.checks import SINGULAR, InputError, require_count, require_fraction
from retailcausal.display import Displayed
from retailcausal.sem.ram import Implied, diagonal, outer
from retailcausal.sem.sample import Incomplete, Moments, blocks
from retailcausal.sem.search import minimise
from retailcausal.sem.solution import Solution, improper, uncentred
from retailcausal.sem.syntax import Model
from retailcausal.sem.tables import row_names, wald_columns, with_defined

MOST_DRAWS = 100_000


@dataclass(frozen=True, repr=False, eq=False)
class SemBootstrap(Displayed):
    """Bootstrap standard errors and percentile intervals.

    ``samples`` has a row for each draw that converged, and a column for each row of
    ``estimates``. ``failed`` counts the other draws. ``inadmissible`` counts those with
    an impossible variance or correlation; as in lavaan they are kept, since dropping
    them would narrow the intervals.
    """

    estimates: pd.DataFrame
    samples: pd.DataFrame
    draws: int
    failed: int
    inadmissible: int
    level: float

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        headline = (
            f"Bootstrap of {self.draws:,} draws: {self.failed:,} failed and are left out; "
            f"{self.inadmissible:,} are inadmissible and are kept"
        )
        shown = self.estimates.loc[self.estimates["se"] != 0].drop(columns=["z", "label"])
        title = f"Estimates, with {100 * self.level:g}% percentile intervals"
        return headline, {title: shown}


def bootstrap(
    model: Model, solution: Solution, draws: int, seed: int, level: float
) -> SemBootstrap:
    """Fit ``draws`` resamples, many at once, each starting from the estimates."""
    require_count("draws", draws, least=2, most=MOST_DRAWS)
    require_count("seed", seed, least=0)
    require_fraction("level", level)
    ram, data, rows, n = solution.ram, solution.data, solution.data.rows, solution.data.n
    if rows is None:
        raise InputError("The bootstrap needs rows. Fit the model to data, not sample_cov.")
    random, found, inadmissible = np.random.default_rng(seed), [], 0
    width = 10**9 if data.incomplete else 8 * max(len(ram.free), len(ram.names)) ** 2
    with tqdm(total=draws, desc="Bootstrap", delay=2, leave=False) as progress:
        for batch in blocks(draws, width):
            size = batch.stop - batch.start
            resamples = (rows.take(random.integers(n, size=n), 0) for _ in range(size))
            theta = _refit(solution, resamples)
            implied = Implied(ram, solution.working.user_values(theta))
            inadmissible += int(improper(implied).any(axis=-1).sum())
            found.append(with_defined(model, ram, uncentred(implied, data.origin)))
            progress.update(size)
    samples = np.concatenate(found)
    if len(samples) < 2:
        raise InputError(
            f"{draws - len(samples):,} of {draws:,} bootstrap draws failed. Use more rows or "
            "a simpler model."
        )
    names, estimate = row_names(model, ram), with_defined(model, ram, solution.values)
    fixed = np.flatnonzero(ram.slot < 0)
    samples[:, fixed] = estimate[fixed]
    columns = wald_columns(estimate, np.std(samples - estimate, axis=0, ddof=1))
    tails = [(1 - level) / 2, (1 + level) / 2]
    lower, upper = np.quantile(samples, tails, axis=0, method="weibull")
    columns |= {"ci_lower": lower, "ci_upper": upper}
    table = pd.DataFrame(names | {"est": estimate} | columns)
    titles = [str(term) for term in ram.terms] + [name for name, _, _ in model.definitions]
    drawn, failed = pd.DataFrame(samples, columns=titles), draws - len(samples)
    return SemBootstrap(table, drawn, draws, failed, inadmissible, level)


def _refit(solution: Solution, resamples: Iterator[np.ndarray]) -> np.ndarray:
    """The estimates of the draws that have any.

    Fixed covariates keep their old moments, which changes no other estimate.
    """
    sample: Moments | Incomplete
    if solution.data.incomplete:
        sample = Incomplete(rows := next(resamples))
        usable = np.array([np.all(np.fmax.reduce(rows) > np.fmin.reduce(rows))])
    else:
        sample = Moments(*map(np.array, zip(*map(Moments.of, resamples), strict=True)))
        sd = np.sqrt(diagonal(solution.data.moments.cov))
        usable = np.linalg.eigvalsh(sample.cov / outer(sd, sd))[:, 0] > SINGULAR
    start = np.tile(solution.theta, (usable.sum(), 1))
    if not usable.any():
        return start
    search = minimise(solution.working.ram, start, sample.take(usable))
    return search.theta[search.converged]
