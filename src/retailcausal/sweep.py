"""Run one job on many series, on all cores or on a Dask cluster, with equal results."""

import time
from collections.abc import Callable, Hashable, Iterator, Mapping
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from retailcausal.checks import InputError, require_count
from retailcausal.display import Displayed

# Starting workers, each of which imports the package, takes about this long.
START_SECONDS = 2.0
TRIAL_SECONDS = 0.2
MOST_IN_BATCH = 50

Job = Callable[[Any], Any]
Outcome = tuple[bool, Any]


@dataclass(frozen=True, repr=False, eq=False)
class Sweep(Displayed):
    """What the job returned for each key, and why it failed for the others."""

    results: dict[Any, Any]
    failures: dict[Any, str]

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        headline = f"{len(self.results):,} fitted, {len(self.failures):,} left out"
        failures = pd.DataFrame(list(self.failures.items()), columns=["series", "reason"])
        return headline, {"Left out": failures} if self.failures else {}


def sweep(
    job: Job,
    items: Mapping[Any, Any],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    description: str = "Fitting",
) -> Sweep:
    """Call ``job(item)`` for each item, and keep the answers under the items' keys.

    An item that the job refuses, with an ``InputError`` or a ``LinAlgError``, is
    listed in ``failures`` and does not stop the rest. ``jobs`` is the number of
    processes. By default the work starts in this process and moves to all cores
    once that promises to pay. ``scheduler`` is the address of a Dask cluster.
    Where an item runs never changes its answer, provided that the job seeds itself.

    >>> sweep(sum, {"a": [1, 2], "b": [3, 4]}).results
    {'a': 3, 'b': 7}
    """
    if jobs is not None:
        require_count("jobs", jobs, most=1024)
    outcomes = _outcomes(job, list(items.values()), jobs, scheduler)
    shown = tqdm(outcomes, description, len(items), delay=2, leave=False, unit=" series")
    results: dict[Hashable, Any] = {}
    failures: dict[Hashable, str] = {}
    for key, (succeeded, answer) in zip(items, shown, strict=True):
        (results if succeeded else failures)[key] = answer
    return Sweep(results, failures)


def _outcomes(
    job: Job, items: list[Any], jobs: int | None, scheduler: str | None
) -> Iterator[Outcome]:
    done = 0
    if scheduler is None and jobs in (None, 1):
        with threadpool_limits(1):
            # The first call pays for imports and compilation, so it is not timed.
            start = None
            for item in items:
                yield _attempt(job, item)
                done += 1
                start = start or time.perf_counter()
                spent = time.perf_counter() - start
                ahead = spent / max(done - 1, 1) * (len(items) - done)
                if jobs is None and spent > TRIAL_SECONDS and ahead > 3 * START_SECONDS:
                    break
    if done < len(items):
        yield from _in_parallel(job, items[done:], jobs, scheduler)


def _in_parallel(
    job: Job, items: list[Any], jobs: int | None, scheduler: str | None
) -> Iterator[Outcome]:
    import joblib

    with ExitStack() as stack:
        if scheduler is not None:
            client = stack.enter_context(_connect(scheduler))
            stack.enter_context(joblib.parallel_config("dask", client=client))
        workers = joblib.effective_n_jobs(jobs or -1)
        size = min(max(len(items) // (8 * workers), 1), MOST_IN_BATCH)
        # A batch travels as a tuple. joblib would leave a bare table on one Dask
        # worker, and lose it with that worker.
        batches = ((job, items[i : i + size]) for i in range(0, len(items), size))
        parallel = joblib.Parallel(jobs or -1, return_as="generator", batch_size=1)
        try:
            for outcomes in parallel(map(joblib.delayed(_run_batch), batches)):
                yield from outcomes
        except BrokenExecutor as error:
            raise InputError(
                "A worker process ended abruptly, perhaps for lack of memory. "
                "Try fewer processes, as with --jobs 1."
            ) from error


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "A cluster needs Dask. Install retailcausal with its 'cluster' extra."
        ) from None
    try:
        return Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler}. Give the address that "
            "'dask scheduler' prints, or leave it out to use this computer's cores."
        ) from error


def _run_batch(batch: tuple[Job, list[Any]]) -> list[Outcome]:
    job, items = batch
    # With one thread, sums are added in the same order on every worker.
    with threadpool_limits(1):
        return [_attempt(job, item) for item in items]


def _attempt(job: Job, item: Any) -> Outcome:
    try:
        return True, job(item)
    except InputError as error:
        return False, str(error)
    except np.linalg.LinAlgError as error:
        return False, f"The fit broke down: {error}"
