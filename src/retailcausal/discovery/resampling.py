"""New data sets for the bootstrap: series rebuilt from a VAR."""

from collections.abc import Iterator

import numpy as np

from retailcausal.discovery.lags import lag_matrices, least_squares, spectral_radius
from retailcausal.discovery.var import Var

BIAS_DRAWS = 200
# Series are rebuilt many at a time, in stacks of about this many numbers.
STACK = 1_000_000

# Data for the graph search, and the lag matrices. None stands for a degenerate draw.
type Draw = tuple[np.ndarray, np.ndarray] | None


def resample_var(var: Var, draws: int, rng: np.random.Generator) -> Iterator[Draw]:
    """The residuals and lag matrices of the VAR, refitted to rebuilt series.

    Least squares understates persistence, and a bootstrap would do so twice over.
    So a first round measures the bias, and it is taken out of both the model that
    makes the series and each refit. This is the bootstrap after the bootstrap.
    """
    bias = np.zeros_like(var.weights)
    if var.lags:
        stacks = _refits(var, var.weights, BIAS_DRAWS, rng)
        fitted = np.concatenate([weights[sound] for weights, _, sound in stacks])
        lagged = slice(var.series.fixed.shape[1], None)
        bias[lagged] = (fitted - var.weights)[:, lagged].sum(axis=0) / max(len(fitted), 1)
    for weights, u, sound in _refits(var, _recentred(var, bias), draws, rng):
        matrices = lag_matrices(_unbiased(weights, bias, var.lags), var.lags)
        yield from ((u[i], matrices[i]) if sound[i] else None for i in range(len(u)))


def rebuild(var: Var, weights: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Run the VAR forward on a stack of residuals, restarting from the data after each gap."""
    series, lags = var.series, var.lags
    k, rows = series.fixed.shape[1], np.flatnonzero(series.history >= lags)
    x = np.tile(series.x, (len(residuals), 1, 1))
    x[:, rows] = series.fixed[rows] @ weights[:k] + residuals
    if lags:
        d = x.shape[-1]
        oldest_first = weights[k:].reshape(lags, d, d)[::-1].reshape(-1, d)
        for t in rows.tolist():
            x[:, t] += x[:, t - lags : t].reshape(len(x), -1) @ oldest_first
    return x


def _refits(
    var: Var, weights: np.ndarray, draws: int, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Stacks of refitted weights, their residuals, and which of them are sound."""
    n, d = var.u.shape
    # Residuals are smaller than the shocks behind them, by the coefficients fitted.
    pool = var.u * np.sqrt(n / (n - len(weights)))
    together = max(1, 4 * STACK // var.series.x.size)
    at_once = max(1, STACK // (n * (len(weights) + d)))
    for done in range(0, draws, together):
        picks = rng.integers(n, size=(min(together, draws - done), n))
        x = rebuild(var, weights, pool.take(picks, axis=0))
        for start in range(0, len(x), at_once):
            design = var.series._replace(x=x[start : start + at_once]).design(var.lags)
            fitted, u, dependent = least_squares(design, d)
            yield fitted, u, np.all(~dependent, axis=1)


def _unbiased(weights: np.ndarray, bias: np.ndarray, lags: int) -> np.ndarray:
    """Take from each of a stack as much of the bias as leaves it stable."""
    result, waiting = weights.copy(), np.arange(len(weights))
    for part in np.linspace(1, 0.1, 10):
        trial = weights[waiting] - part * bias
        stable = spectral_radius(lag_matrices(trial, lags)) < 1
        result[waiting[stable]] = trial[stable]
        waiting = waiting[~stable]
        if not waiting.size:
            break
    return result


def _recentred(var: Var, bias: np.ndarray) -> np.ndarray:
    """The unbiased weights, with the intercept that keeps the series at its level."""
    weights = _unbiased(var.weights[None], bias, var.lags)[0]
    regressors = var.series.design(var.lags)[:, : len(weights)]
    weights[0] += regressors.mean(axis=0) @ (var.weights - weights)
    return weights
