"""Run one job on many series, on all cores or on a Dask cluster, with equal results."""

import pickle
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Mapping
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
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
# How long a cluster may stand without a worker.
PATIENCE_SECONDS = 20

type Job = Callable[[Any], Any]
type Attempt = tuple[bool, Any]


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
    outcomes = _outcomes(job, iter(items.values()), len(items), jobs, scheduler)
    shown = tqdm(outcomes, description, len(items), delay=2, leave=False, unit="")
    results: dict[Hashable, Any] = {}
    failures: dict[Hashable, str] = {}
    for key, (succeeded, answer) in zip(items, shown, strict=True):
        (results if succeeded else failures)[key] = answer
    return Sweep(results, failures)


@contextmanager
def working(description: str) -> Iterator[None]:
    """Show the time spent on a step that cannot count its progress, once it is long."""
    form, over = "{desc}: {elapsed}", threading.Event()

    def tick() -> None:
        with tqdm(desc=description, bar_format=form, delay=2, leave=False) as bar:
            while not over.wait(1):
                bar.update()

    clock = threading.Thread(target=tick, daemon=True)
    clock.start()
    try:
        yield
    finally:
        over.set()
        clock.join()


def _outcomes(
    job: Job, items: Iterator[Any], count: int, jobs: int | None, scheduler: str | None
) -> Iterator[Attempt]:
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
                ahead = spent / max(done - 1, 1) * (count - done)
                if jobs is None and spent > TRIAL_SECONDS and ahead > 3 * START_SECONDS:
                    break
    if done == count:
        return
    # Items are fetched a batch at a time, so a large file is never copied whole.
    size = min(max((count - done) // 200, 1), MOST_IN_BATCH)
    batches = iter(lambda: list(islice(items, size)), [])
    tasks = (partial(_run_batch, job, batch) for batch in batches)
    for outcomes in _on_cluster(tasks, scheduler) if scheduler else _on_cores(tasks, jobs):
        yield from outcomes


def _on_cores(tasks: Iterator[Callable[[], Any]], jobs: int | None) -> Iterator[Any]:
    import joblib

    parallel = joblib.Parallel(jobs or -1, return_as="generator", batch_size=1)
    try:
        yield from parallel(joblib.delayed(task)() for task in tasks)
    except BrokenExecutor as error:
        raise InputError(
            "A worker process ended abruptly, perhaps for lack of memory. "
            "Try fewer processes, as with --jobs 1."
        ) from error


def _on_cluster(tasks: Iterator[Callable[[], Any]], scheduler: str) -> Iterator[Any]:
    with _connect(scheduler) as client:
        from cloudpickle import dumps

        # A task travels as bytes, so that a failure to load it is the task's own error.
        def run(packed: bytes) -> Any:
            return pickle.loads(packed)()

        futures = (client.submit(run, dumps(task), pure=False) for task in tasks)
        waiting = deque(islice(futures, 16 + 4 * sum(client.nthreads().values())))
        while waiting:
            yield _result(waiting.popleft(), client)
            waiting.extend(islice(futures, 1))


def _result(future: Any, client: Any) -> Any:
    from distributed import KilledWorker

    idle = 0
    try:
        while idle < PATIENCE_SECONDS:
            with suppress(TimeoutError):
                future.exception(timeout=1)
            if future.done():
                return future.result()
            idle = 0 if client.nthreads() else idle + 1
    except KilledWorker as error:
        raise InputError(
            "One task ended every Dask worker that ran it, perhaps for lack of memory. "
            "Read the workers' logs, or leave out --scheduler."
        ) from error
    except ImportError as error:
        raise InputError(
            f"A Dask worker lacks a package ({error}). Install the same version of "
            "retailcausal on every worker."
        ) from error
    except CancelledError as error:
        raise InputError("The Dask scheduler has gone. Start it again.") from error
    raise InputError(
        f"The cluster has had no worker for {PATIENCE_SECONDS} seconds. If it had some, a "
        "task may have ended them: read their logs, and start them again."
    )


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


def _run_batch(job: Job, items: list[Any]) -> list[Attempt]:
    # tqdm's own lock is a semaphore, which a worker that is stopped would leave behind.
    tqdm.set_lock(threading.RLock())
    # With one thread, sums are added in the same order on every worker.
    with threadpool_limits(1):
        return [_attempt(job, item) for item in items]


def _attempt(job: Job, item: Any) -> Attempt:
    try:
        return True, job(item)
    except InputError as error:
        return False, str(error)
    except np.linalg.LinAlgError as error:
        return False, f"The fit broke down: {error}"
