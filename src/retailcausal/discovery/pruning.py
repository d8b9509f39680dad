"""From a causal order to a sparse :math:`B`: the Wald test's bar, and the prune factor."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

import numpy as np
import scipy

PIECES = 10


@lru_cache(maxsize=64)
def critical_values(rows: int, variables: int, alpha: float) -> np.ndarray:
    """The :math:`|t|` that passes at level ``alpha``, with 0, 1, 2, ... regressors."""
    return -scipy.special.stdtrit(rows - 1 - np.arange(variables), alpha / 2)


def piecewise(x: np.ndarray, fit: Callable[[np.ndarray], np.ndarray]) -> list[np.ndarray]:
    """``fit`` on each of ten equal, contiguous pieces of the rows, but for degenerate ones.

    As in pcalg, the last few rows that fill no piece are not used.
    """
    estimates = []
    for piece in np.split(x[: len(x) - len(x) % PIECES], PIECES):
        with suppress(np.linalg.LinAlgError):
            estimates.append(fit(piece))
    return estimates


def factor_fit(
    estimates: list[np.ndarray], factor: float, required: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The pieces' mean :math:`B` where it is at least ``factor`` standard deviations from 0.

    Also returns the standard error of each mean that is kept.

    >>> pieces = [np.array([1.0, 1.0]), np.array([1.2, -0.8])]
    >>> factor_fit(pieces, 1.0, np.array([False, False]))[0].tolist()
    [1.1, 0.0]
    """
    mean, sd = np.mean(estimates, axis=0), np.std(estimates, axis=0, ddof=1)
    kept = (abs(mean) >= factor * sd) | required
    return np.where(kept, mean, 0.0), np.where(kept, sd / np.sqrt(len(estimates)), 0.0)
