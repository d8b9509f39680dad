"""The data as the likelihood sees them: moments, or rows grouped by their gaps."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

BLOCK_NUMBERS = 500_000
"""Work on rows proceeds in blocks of about this many numbers, to bound its memory."""


class Moments(NamedTuple):
    """Means, and covariances with divisor n. Leading axes hold bootstrap draws."""

    mean: np.ndarray
    cov: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray) -> Moments:
        """The moments of complete rows."""
        mean = rows.mean(axis=-2)
        centred = rows - mean[..., None, :]
        return cls(mean, centred.mT @ centred / rows.shape[-2])

    def take(self, draws: np.ndarray) -> Moments:
        """The moments of some of the draws, or the only ones that there are."""
        return Moments(self.mean[draws], self.cov[draws]) if self.cov.ndim == 3 else self

    def margin(self, columns: np.ndarray) -> Moments:
        """The moments of some of the variables."""
        return Moments(self.mean[columns], self.cov[np.ix_(columns, columns)])


class Gaps(NamedTuple):
    """A run of rows that lack equally many values.

    ``columns`` lists what each pattern of gaps lacks, and ``pattern`` is each row's.
    """

    rows: slice
    columns: np.ndarray
    pattern: np.ndarray


class Incomplete:
    """Rows with missing values, sorted so that those with the same gaps are together."""

    def __init__(self, rows: np.ndarray) -> None:
        absent = np.isnan(rows)
        self.order = np.lexsort([*np.packbits(absent, axis=1).T, absent.sum(axis=1)])
        self.rows, self.absent = rows[self.order], absent[self.order]
        counts = self.absent.sum(axis=1)
        self.gaps = []
        for count in np.unique(counts[counts > 0]):
            start, stop = np.searchsorted(counts, [count, count + 1])
            for run in blocks(stop, count**2, start):
                absent = self.absent[run]
                new = np.r_[True, np.any(absent[1:] != absent[:-1], axis=1)]
                columns = np.nonzero(absent[new])[1].reshape(-1, count)
                self.gaps.append(Gaps(run, columns, np.cumsum(new) - 1))

    def take(self, draws: np.ndarray) -> Incomplete:
        """The same rows: incomplete data are fitted one draw at a time."""
        return self


def blocks(stop: int, width: int, start: int = 0) -> Iterator[slice]:
    """Slices that cover a range of rows, when each row needs ``width`` numbers."""
    step = max(1, BLOCK_NUMBERS // max(1, width))
    return (slice(i, min(i + step, stop)) for i in range(start, stop, step))
