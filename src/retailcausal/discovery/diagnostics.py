"""Tests of what the methods assume: no unit root, non-Gaussian shocks, white residuals.

The first three take a table, and give one row for each of its columns.
"""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from retailcausal import checks
from retailcausal.checks import InputError, listed
from retailcausal.discovery.lags import Series, triangle
from retailcausal.discovery.timeline import timeline

FEWEST_VALUES = 8
NULL_SAMPLES = 20_000
# Beyond this many rows, the Jarque-Bera statistic is close enough to chi-square.
LARGE_SAMPLE = 2000


def adf(
    data: Any, constant: bool = True, lags: int | None = None, time: Hashable | None = None
) -> pd.DataFrame:
    r"""The augmented Dickey-Fuller test. A small p-value rejects a unit root.

    The statistic is the t ratio of :math:`\gamma` in
    :math:`\Delta x_t = c + \gamma x_{t-1} + \sum_i \delta_i \Delta x_{t-i} + v_t`,
    with MacKinnon's p-value. SIC chooses the ``lags`` unless they are given. Time
    and gaps are treated as in :func:`fit_var`.

    Lai and Bessler's Table 3 has ``constant=False``. That suits residuals, but it
    takes a price that hovers far from zero for a random walk.

    >>> price = 3.5 + 0.1 * np.random.default_rng(0).normal(size=250)
    >>> [bool(adf(price, constant=c)["pvalue"].iloc[0] < 0.05) for c in (True, False)]
    [True, False]
    """
    from statsmodels.tsa.adfvalues import mackinnonp

    checks.require_choice("constant", constant, (True, False))
    checks.require_count("lags", 0 if lags is None else lags, least=0)
    line, k, rows = timeline(data, time, min_columns=1), 1 + constant, []
    for name, column in zip(line.columns, line.values.T, strict=True):
        x, history = _observed(column, name), line.runs(~np.isnan(column))
        t = np.flatnonzero(history)
        fixed = np.column_stack([x[t - 1] - constant * x.mean(), np.ones(len(t))])[:, :k]
        changes, p = Series((x[t] - x[t - 1])[:, None], fixed, history[t] - 1), lags or 0
        if lags is None and len(t):
            schwert = int(np.ceil(12 * (len(x) / 100) ** 0.25))
            p = int(changes.scores(changes.compare_lags(schwert), "sic").argmin())
        n = np.count_nonzero(history > p)
        if n < k + p + 3 or (fitted := triangle(changes.design(p)))[1].any():
            raise InputError(
                f"{listed([name])} has too few consecutive rows for {p} lags, or follows "
                "exactly from its past. Use fewer lags, or leave it out."
            )
        r = fitted[0]
        level = np.linalg.inv(r[:-1, :-1])[0]
        se = abs(r[-1, -1]) / np.sqrt(n - k - p) * np.linalg.norm(level)
        statistic = level @ r[:-1, -1] / se
        rows.append((statistic, mackinnonp(statistic, "c" if constant else "n"), p, n))
    return pd.DataFrame(rows, list(line.columns), ["statistic", "pvalue", "lags", "nobs"])


def unit_root(past: np.ndarray, matrices: np.ndarray, u: np.ndarray) -> tuple[float, float]:
    r"""Johansen's test that :math:`\Pi = \sum_i M_i - I` is singular, in Wald's form.

    The statistic is the Dickey-Fuller t ratio of the combination of the variables that
    returns to its mean most slowly. ``past`` holds the VAR's regressors.
    """
    (lags, d, _), (n, k) = matrices.shape, past.shape
    pi = matrices.sum(axis=0) - np.eye(d)
    summed = np.concatenate([np.zeros((k - lags * d, d)), *[np.eye(d)] * lags])
    spread = summed.T @ np.linalg.solve(past.T @ past, summed)
    wald = np.linalg.solve(u.T @ u / (n - k), pi @ np.linalg.solve(spread, pi.T))
    t = -np.sqrt(np.abs(np.linalg.eigvals(wald)).min())
    # MacKinnon's curve for one series with a constant. statsmodels has it too, but takes
    # longer to import than a report on a few series takes to make.
    curve = (
        [0.038269, 1.4412, 2.1659] if t < -1.61 else [-0.010368, -0.12745, 0.93202, 1.7339]
    )
    return float(t), float(scipy.special.ndtr(np.polyval(curve, max(t, -18.0))))


def kolmogorov_smirnov(data: Any, standardise: bool = True) -> pd.DataFrame:
    """The Kolmogorov-Smirnov test of normality, in Lilliefors' form.

    That form allows any mean and variance, and its p-values stop at 0.001.
    ``standardise=False`` compares the raw values with N(0, 1), as Lai and Bessler's
    Table 4 does. It rejects Gaussian data in almost any units.

    >>> cents = 30 * np.random.default_rng(0).normal(size=250)
    >>> [bool(kolmogorov_smirnov(cents, s)["pvalue"].iloc[0] < 0.05) for s in (True, False)]
    [False, True]
    """
    from scipy.stats import kstest
    from statsmodels.stats.diagnostic import lilliefors

    checks.require_choice("standardise", standardise, (True, False))
    test = lilliefors if standardise else lambda x: kstest(x, "norm")[:2]
    return _by_column(data, test, ["statistic", "pvalue"])


def jarque_bera(data: Any) -> pd.DataFrame:
    r"""The Jarque-Bera test of normality, :math:`\frac n6 (S^2 + (K - 3)^2 / 4)`.

    ``pvalue`` is the small-sample one, as in Lai and Bessler's Table 5: the share of
    20,000 seeded Gaussian samples of the same length with a larger statistic.
    ``asymptotic`` is the chi-square value, and replaces it beyond 2,000 rows.

    >>> sales = np.random.default_rng(0).exponential(size=250)
    >>> bool(jarque_bera(sales)["pvalue"].iloc[0] < 0.001)
    True
    """

    def test(x: np.ndarray) -> tuple[float, ...]:
        skewness, kurtosis, statistic = shape(x)
        pvalue = jarque_bera_pvalue(statistic, len(x))
        return skewness, kurtosis, statistic, pvalue, jarque_bera_pvalue(statistic, None)

    columns = ["skewness", "kurtosis", "statistic", "pvalue", "asymptotic"]
    return _by_column(data, test, columns)


def jarque_bera_pvalue(statistic: float, rows: int | None) -> float:
    """How often Gaussian samples of this length, or endless ones, reach the statistic."""
    if rows is None or rows > LARGE_SAMPLE:
        return float(np.exp(-statistic / 2))
    larger = np.count_nonzero(_gaussian_statistics(rows) >= statistic)
    return (1 + larger) / (1 + NULL_SAMPLES)


@lru_cache(maxsize=512)
def _gaussian_statistics(rows: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    blocks = (rng.standard_normal((100, rows)) for _ in range(NULL_SAMPLES // 100))
    return np.concatenate([shape(block)[2] for block in blocks])


def shape(x: np.ndarray) -> tuple[Any, Any, Any]:
    """Skewness, kurtosis and the Jarque-Bera statistic, along the last axis."""
    n = x.shape[-1]
    x = x - x.sum(axis=-1, keepdims=True) / n
    squares = x * x
    variance = squares.sum(axis=-1) / n
    skewness = np.vecdot(squares, x) / n / variance**1.5
    kurtosis = np.vecdot(squares, squares) / n / variance**2
    return skewness, kurtosis, n / 6 * (skewness**2 + (kurtosis - 3) ** 2 / 4)


def portmanteau(
    u: np.ndarray, history: np.ndarray, horizon: int, lags: int, robust: bool = True
) -> tuple[float, float]:
    r"""The statistic and p-value for autocorrelation in the residuals of a VAR.

    It sums :math:`n \operatorname{tr}(C_h' C_0^{-1} C_h C_0^{-1})` over the
    autocovariances up to ``horizon``, and is chi-square on :math:`d^2(H - p)` degrees
    of freedom. ``robust`` scales each term by its own variance, which allows for
    gaps and for spells of high volatility.
    """
    n, d = u.shape
    # Zeros at each gap keep every lag from reaching across it.
    places = np.arange(n) + horizon * np.cumsum(history == 0)
    white = np.zeros((places[-1] + 1, d))
    white[places] = np.linalg.qr(u - u.mean(axis=0))[0]
    now, size = white[horizon:], np.vecdot(white, white)
    products = sliding_window_view(white[:-1], len(now), axis=0) @ now  # one for each lag
    weights = d * d / (np.correlate(size[:-1], size[horizon:]) + 1e-300) if robust else n
    statistic = float((weights * (products**2).sum(axis=(1, 2))).sum())
    return statistic, float(scipy.special.chdtrc(d * d * (horizon - lags), statistic))


def _by_column(
    data: Any, test: Callable[[np.ndarray], tuple[float, ...]], columns: list[str]
) -> pd.DataFrame:
    frame = checks.as_frame(data)
    named = zip(frame.columns, checks.numeric_values(frame, min_columns=1).T, strict=True)
    rows = [test(_observed(column, name)) for name, column in named]
    return pd.DataFrame(rows, frame.columns, columns)


def _observed(column: np.ndarray, name: Hashable) -> np.ndarray:
    x = column[~np.isnan(column)]
    if len(x) < FEWEST_VALUES:
        raise InputError(
            f"{listed([name])} has {len(x)} values, and a test needs {FEWEST_VALUES}. Add rows."
        )
    checks.require_full_rank(x[:, None], [name])
    return x
