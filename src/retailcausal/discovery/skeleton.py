"""The tests that PC runs: which edges go (Table 1, steps 1 and 2), and which triples collide.

A batch of tests is an integer array with one column a test. Its first two rows
are the pair, and the other rows are the variables held fixed.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, combinations, islice
from math import comb
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from retailcausal.checks import InputError

BATCH = 8192
MOST_TESTS = 100_000_000
# A search with fewer tests than this is over before a progress bar could show.
LONG_SEARCH = 500_000

type Triple = tuple[int, int, int]
type Votes = dict[Triple, tuple[int, int]]


class Judge(NamedTuple):
    """A pair counts as independent when its ``statistics`` are at most ``critical``."""

    statistics: Callable[[np.ndarray], np.ndarray]
    critical: float


class Removals(NamedTuple):
    """The tests that removed an edge each, and their statistics."""

    tests: np.ndarray
    statistics: np.ndarray


def find_skeleton(
    test: Judge, start: np.ndarray, protected: np.ndarray, depth: int
) -> tuple[np.ndarray, list[Removals]]:
    """Remove from ``start`` each edge whose ends some of their neighbours separate.

    Round k holds k neighbours fixed. The neighbours are those at the start of the
    round, so the order of the columns cannot matter.
    """
    adjacent, stalled = start.copy(), False
    removals: list[Removals] = []
    for size in range(depth + 1):
        before, count = adjacent.copy(), len(removals)
        spare = before.sum(axis=1) - 1
        pairs = np.array(np.nonzero(before & ~protected & (spare >= size)[:, None]))
        if not pairs.size:
            break
        if size >= 2:
            # After a round that removed nothing, the rounds ahead are all likely to run.
            _refuse_endless(spare[pairs[0]], range(size, (depth if stalled else size) + 1))
        for tests in _batches(before, pairs, [size], adjacent) if size else [pairs]:
            statistics = test.statistics(tests)
            if statistics.min() > test.critical:
                continue
            best = _best_for_each_pair(tests, statistics, test.critical, len(start))
            first, second = tests[:2, best]
            adjacent[first, second] = adjacent[second, first] = False
            removals.append(Removals(tests[:, best], statistics[best]))
        stalled = len(removals) == count
    return adjacent, removals


def _best_for_each_pair(
    tests: np.ndarray, statistics: np.ndarray, critical: float, d: int
) -> np.ndarray:
    """For each pair that was separated, the test with the largest p-value."""
    passed = (statistics <= critical).nonzero()[0]
    if len(passed) == 1:
        return passed
    passed = passed[np.argsort(statistics[passed], kind="stable")]
    pair = tests[:2, passed]
    return passed[np.unique(pair.min(axis=0) * d + pair.max(axis=0), return_index=True)[1]]


def count_votes(test: Judge, adjacent: np.ndarray, depth: int) -> Votes:
    """For each triple a - b - c with a and c apart: (sets that hold b, all sets).

    The sets are those that separate a from c, among the subsets of a's neighbours
    and the subsets of c's.
    """
    triples = [
        (a, b, c)
        for b, row in enumerate(adjacent)
        for a, c in combinations(row.nonzero()[0].tolist(), 2)
        if not adjacent[a, c]
    ]
    if not triples:
        return {}
    ends = sorted({(a, c) for a, _, c in triples})
    pairs = np.array(ends + [(c, a) for a, c in ends]).T
    number = np.zeros(adjacent.shape, dtype=int)
    number[pairs[0], pairs[1]] = [*range(len(ends))] * 2
    degrees = adjacent.sum(axis=1)[pairs[0]]
    sizes = range(min(depth, degrees.max()) + 1)
    _refuse_endless(degrees, sizes)

    total = np.zeros(len(ends), dtype=int)
    holding = np.zeros((len(ends), len(adjacent)), dtype=np.int32)
    for tests in _batches(adjacent, pairs, sizes, still_open=~adjacent):
        passed = tests[:, test.statistics(tests) <= test.critical]
        pair = number[passed[0], passed[1]]
        np.add.at(total, pair, 1)
        np.add.at(holding, (pair, passed[2:]), np.int32(1))
    return {
        (a, b, c): (int(holding[number[a, c], b]), int(total[number[a, c]]))
        for a, b, c in triples
    }


def _batches(
    adjacent: np.ndarray, pairs: np.ndarray, sizes: Sequence[int], still_open: np.ndarray
) -> Iterator[np.ndarray]:
    """Tests of each pair (a, b) given each subset of a's other neighbours.

    Pairs with equally many neighbours share one list of subsets, which is what
    lets NumPy build the tests. A pair drops out once it is not ``still_open``.
    """
    neighbours = (~adjacent).argsort(axis=1, kind="stable")
    spare = adjacent.sum(axis=1)[pairs[0]] - adjacent[pairs[0], pairs[1]]
    jobs = [(m, k) for m in sorted(set(spare.tolist())) for k in sizes if k <= m]
    long = _count(spare, sizes) > LONG_SEARCH
    for m, k in tqdm(jobs, "PC", delay=2, leave=False) if long else jobs:
        group, subsets, left = pairs[:, spare == m], combinations(range(m), k), comb(m, k)
        while left and (group := group[:, still_open[group[0], group[1]]]).size:
            taken = list(islice(subsets, BATCH // group.shape[1] + 1))
            left -= len(taken)
            slots = np.fromiter(chain(*taken), int).reshape(len(taken), k).T[:, None]
            tests = np.empty((k + 2, group.shape[1], len(taken)), dtype=int)
            a, b = tests[:2] = group[:, :, None]
            # If b is among a's neighbours, the subsets step over it.
            tests[2:] = neighbours[
                a, slots + (adjacent[a, b] & (neighbours[a, slots] >= b))
            ]
            yield tests.reshape(k + 2, -1)


def _count(neighbours: np.ndarray, sizes: Sequence[int]) -> int:
    """How many tests it takes to try every subset of these sizes, for every pair."""
    pairs = np.bincount(neighbours).tolist()
    return sum(n * comb(m, k) for m, n in enumerate(pairs) if n for k in sizes)


def _refuse_endless(neighbours: np.ndarray, sizes: Sequence[int]) -> None:
    if _count(neighbours, sizes) > MOST_TESTS:
        raise InputError(
            f"A variable keeps {neighbours.max()} or more neighbours, so PC would need "
            f"over {MOST_TESTS:,} tests. Limit the number of variables held fixed with "
            "max_depth (try 3, then less), lower alpha, or use fewer variables."
        )
