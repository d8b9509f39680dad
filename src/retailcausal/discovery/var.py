"""The reduced-form vector autoregression (Lai and Bessler, equations 11 and 12)."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from retailcausal.checks import (
    SINGULAR,
    InputError,
    as_list,
    as_names,
    complete_rows,
    listed,
    require_choice,
    require_count,
)
from retailcausal.discovery.timeline import TIME_INDEX, timeline
from retailcausal.display import Displayed

MAX_LAGS = 8
MOST_COLUMNS = 200
# What each criterion charges for one coefficient, in a sample of n rows.
PENALTIES: dict[str, Callable[[Any], Any]] = {
    "sic": np.log,
    "hq": lambda n: 2 * np.log(np.log(n)),
    "aic": lambda n: 2,
}


class Series(NamedTuple):
    """The complete rows of a series, centred.

    ``fixed`` holds the regressors that are not lags: ones, then any exogenous
    columns. ``history`` counts the periods before each row since the last gap.
    """

    x: np.ndarray
    fixed: np.ndarray
    history: np.ndarray

    def design(self, lags: int) -> np.ndarray:
        """Fixed regressors, lags 1 to p, then this period, for rows with p lags.

        If ``x`` is a stack of series, so is the result.
        """
        rows = np.flatnonzero(self.history >= lags)
        *stack, _, d = self.x.shape
        k = self.fixed.shape[1]
        design = np.empty((*stack, len(rows), k + d * (lags + 1)))
        design[..., :k] = self.fixed[rows]
        shifted = rows[:, None] - np.array([*range(1, lags + 1), 0])
        design[..., k:] = self.x.take(shifted, axis=-2).reshape(*stack, len(rows), -1)
        return design


@dataclass(frozen=True, repr=False, eq=False)
class Var(Displayed):
    """A fitted VAR. In its matrices, rows are effects.

    ``weights`` has one column an equation, and one row for each regressor, with the constant
    first. ``u`` holds the reduced-form residuals.
    """

    variables: tuple[Hashable, ...]
    exog: tuple[Hashable, ...]
    lags: int
    weights: np.ndarray
    u: np.ndarray
    series: Series
    means: np.ndarray
    times: pd.Index
    log_dets: np.ndarray
    criterion: str | None

    @property
    def nobs(self) -> int:
        """The number of rows used, which are those with all their lags."""
        return len(self.u)

    @property
    def gaps(self) -> int:
        """How many times the series breaks off and starts again."""
        return int(np.count_nonzero(self.series.history == 0)) - 1

    @property
    def matrices(self) -> np.ndarray:
        """The array of :math:`M_1, \\dots, M_p`."""
        return lag_matrices(self.weights, self.lags)

    @property
    def reduced(self) -> tuple[pd.DataFrame, ...]:
        """The reduced-form matrices :math:`M_1, \\dots, M_p` of equation 11."""
        return tuple(map(self.square, self.matrices))

    @property
    def exog_effects(self) -> pd.DataFrame:
        """The reduced-form coefficients of the exogenous columns."""
        effects = self.weights[1 : 1 + len(self.exog)].T
        return pd.DataFrame(effects, list(self.variables), list(self.exog), copy=True)

    @property
    def intercept(self) -> pd.Series:
        """The constant of each equation, in the units of the data."""
        own, outside = np.split(self.means, [len(self.variables)])
        centres = np.concatenate([outside, *[own] * self.lags])
        constant = own + self.weights[0] - centres @ self.weights[1:]
        return pd.Series(constant, list(self.variables), name="intercept")

    @property
    def residuals(self) -> pd.DataFrame:
        """The reduced-form residuals :math:`u` of equation 12, by time."""
        return self.by_time(self.u)

    @property
    def covariance(self) -> pd.DataFrame:
        """The covariance of :math:`u`, allowing for the coefficients fitted."""
        return self.square(self.u.T @ self.u / (self.nobs - len(self.weights)))

    @property
    def criteria(self) -> pd.DataFrame:
        """SIC, HQ and AIC for each lag order that was compared, on their common rows."""
        table = {name: _scores(self.series, self.log_dets, name) for name in PENALTIES}
        return pd.DataFrame(table).rename_axis("lags")

    @property
    def spectral_radius(self) -> float:
        """The largest root in size. Below 1, the VAR is stable and shocks die away."""
        return float(spectral_radius(self.matrices))

    def square(self, matrix: np.ndarray) -> pd.DataFrame:
        """A matrix with the variables' names on both sides."""
        return pd.DataFrame(matrix, list(self.variables), list(self.variables), copy=True)

    def by_time(self, values: np.ndarray) -> pd.DataFrame:
        """Values for the rows used, in a table that remembers where its gaps are."""
        times = self.times[self.series.history >= self.lags]
        table = pd.DataFrame(values, times, list(self.variables), copy=True)
        table.attrs[TIME_INDEX] = True
        return table

    def describe(self) -> str:
        """The lag order, how it was chosen, and the rows used."""
        text = f"{self.lags} lag{'s' * (self.lags != 1)}"
        if self.criterion:
            text += (
                f", chosen by {self.criterion.upper()} from 0 to {len(self.log_dets) - 1}"
            )
        text += f"; {self.nobs:,} of {len(self.times):,} rows used"
        text += f"; {self.gaps} gap{'s' * (self.gaps != 1)}" * (self.gaps > 0)
        text += f"; given {', '.join(map(str, self.exog))}" * bool(self.exog)
        return text + "; not stable" * (self.spectral_radius >= 1)

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        lagged = [m.add_suffix(f", lag {i}") for i, m in enumerate(self.reduced, 1)]
        table = pd.concat([self.intercept, *lagged, self.exog_effects], axis=1)
        return f"VAR with {self.describe()}", {"Coefficients, one row an equation": table}


def fit_var(
    data: Any,
    time: Hashable | None = None,
    lags: int | None = None,
    max_lags: int = MAX_LAGS,
    *,
    criterion: str = "sic",
    exog: Any = None,
) -> Var:
    r"""Fit :math:`x_t = c + M_1 x_{t-1} + \dots + M_p x_{t-p} + u_t` by least squares.

    :param time: The column, or the index, that holds the time. Without it, an index
        of dates or periods is used, or one of running numbers with a name such as "week";
        without that, rows are consecutive. An absent period or a missing value is a gap,
        and no lag reaches across one. A column such as "week" must be named here.
    :param lags: Exactly this many lags. By default they are chosen from 0 to
        ``max_lags``, on the rows that all orders share, and the winner is refitted
        on every row that it can use. A short or broken series lowers ``max_lags``
        until half the rows are shared, with two rows for each coefficient.
    :param criterion: ``"sic"`` (Schwarz's), ``"hq"`` or ``"aic"``.
    :param exog: Columns, such as promotions, that enter each equation in the same
        period and are not themselves explained.

    >>> from retailcausal.data import simulate_cola
    >>> var = fit_var(simulate_cola().data)
    >>> var.lags, var.nobs
    (1, 252)
    """
    require_choice("criterion", criterion, PENALTIES)
    require_count("max_lags", max_lags, least=0)
    if lags is not None:
        require_count("lags", lags, least=0)
        lags = int(lags)
    line = timeline(data, time, max_columns=MOST_COLUMNS, exog=as_list(exog))
    exog = tuple(dict.fromkeys(as_names(exog, list(line.columns))))
    variables = tuple(name for name in line.columns if name not in exog)
    if len(variables) < 2:
        raise InputError("At least 2 columns are needed besides the exogenous ones.")

    complete = ~np.isnan(line.values).any(axis=1)
    values = complete_rows(line.values, line.columns)
    values = values[:, [line.columns.index(name) for name in variables + exog]]
    means, d = values.mean(axis=0), len(variables)
    values = values - means
    fixed = np.column_stack([np.ones(len(values)), values[:, d:]])
    series = Series(values[:, :d], fixed, line.runs(complete))

    log_dets, chosen_by = np.zeros(0), None
    if lags is None:
        log_dets, chosen_by = _compare_lags(series, max_lags, variables, exog), criterion
        lags = int(_scores(series, log_dets, criterion).argmin())
    _require_rows(series, lags)
    weights, u, dependent = least_squares(series.design(lags), d)
    _refuse_dependent(dependent, variables, exog)
    times = line.times if complete.all() else line.times[complete]
    return Var(variables, exog, lags, weights, u, series, means, times, log_dets, chosen_by)


def least_squares(design: np.ndarray, d: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Regress the last d columns on the others, in one design or a stack of them.

    Gives the weights, the residuals, and which columns depend exactly on those to
    their left. Where any does, the weights mean nothing.
    """
    r, dependent = triangle(design)
    r[dependent.any(axis=-1)] = np.eye(design.shape[-1])
    weights = np.linalg.solve(r[..., :-d, :-d], r[..., :-d, -d:])
    return weights, design[..., -d:] - design[..., :-d] @ weights, dependent


def triangle(design: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The R of a QR decomposition, and which columns add nothing to those on their left."""
    r = np.asarray(np.linalg.qr(design, mode="r"))
    squares = r * r
    return r, squares.diagonal(axis1=-2, axis2=-1) <= SINGULAR * squares.sum(axis=-2)


def lag_matrices(weights: np.ndarray, lags: int) -> np.ndarray:
    """The lag matrices within one set of weights, or a stack of them."""
    *stack, k, d = weights.shape
    return weights[..., k - d * lags :, :].reshape(*stack, lags, d, d).swapaxes(-1, -2)


def spectral_radius(matrices: np.ndarray) -> np.ndarray:
    """The largest eigenvalue in size of the companion matrix, or of each in a stack."""
    *stack, lags, d, _ = matrices.shape
    companion = np.tile(np.eye(max(lags, 1) * d, k=-d), (*stack, 1, 1))
    for i in range(lags):
        companion[..., :d, i * d : (i + 1) * d] = matrices[..., i, :, :]
    return np.abs(np.linalg.eigvals(companion)).max(axis=-1)


def affordable_lags(history: np.ndarray, most: int, d: int, fixed: int) -> int:
    """The most lags that leave half the rows, and two rows for each coefficient."""
    for lags in range(min(most, len(history) // (2 * d)), 0, -1):
        rows = np.count_nonzero(history >= lags)
        if rows >= 2 * (fixed + d * lags) + d and (lags == 1 or 2 * rows >= len(history)):
            return lags
    return 0


def _compare_lags(
    series: Series,
    max_lags: int,
    variables: tuple[Hashable, ...],
    exog: tuple[Hashable, ...],
) -> np.ndarray:
    """The log determinant of the residual covariance for 0, 1, ... lags, on common rows."""
    d, fixed = len(variables), series.fixed.shape[1]
    # A price that seldom moves can be constant in the common rows. Fewer lags leave more.
    for top in range(affordable_lags(series.history, max_lags, d, fixed), -1, -1):
        design = series.design(top)
        r, dependent = triangle(design)
        if top <= 1 or not dependent.any():
            break
    _refuse_dependent(dependent, variables, exog)
    # The rows of R below the first k hold what the first k regressors leave unexplained.
    left = [r[fixed + d * lags :, -d:] for lags in range(top + 1)]
    return np.linalg.slogdet(np.array([part.T @ part for part in left]) / len(design))[1]


def _scores(series: Series, log_dets: np.ndarray, criterion: str) -> np.ndarray:
    d, n = series.x.shape[1], np.count_nonzero(series.history >= len(log_dets) - 1)
    coefficients = d * (series.fixed.shape[1] + d * np.arange(len(log_dets)))
    return log_dets + PENALTIES[criterion](n) * coefficients / n


def _require_rows(series: Series, lags: int) -> None:
    d, rows = series.x.shape[1], np.count_nonzero(series.history >= lags)
    needed = series.fixed.shape[1] + d * (lags + 1) + 1
    if rows < needed:
        raise InputError(
            f"{lags} lags of {d} variables need {needed} rows that follow {lags} periods "
            f"without a gap; there are {rows}. Use fewer lags, or let them be chosen."
        )


def _refuse_dependent(
    dependent: np.ndarray, variables: tuple[Hashable, ...], exog: tuple[Hashable, ...]
) -> None:
    if dependent.any():
        names = [*exog, *variables * len(dependent)]
        guilty = dict.fromkeys(names[i] for i in np.flatnonzero(dependent[1:]))
        raise InputError(
            f"In the rows that have lags, {listed(guilty)} is constant, or follows exactly "
            "from the past and the other columns. Leave it out. If it is the time, "
            "name it with time=."
        )
