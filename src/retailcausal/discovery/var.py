"""The reduced-form vector autoregression (Lai and Bessler, equations 11 and 12)."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
import scipy

from retailcausal import checks
from retailcausal.checks import InputError, listed
from retailcausal.discovery.assumptions import cautions, dynamic_checks
from retailcausal.discovery.lags import (
    PENALTIES,
    Series,
    guarded_fit,
    lag_matrices,
    least_squares,
    spectral_radius,
    triangle,
)
from retailcausal.discovery.timeline import TIME_INDEX, timeline
from retailcausal.display import Displayed

MAX_LAGS = 8
WIDEST_VAR = 200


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
        table = {name: self.series.scores(self.log_dets, name) for name in PENALTIES}
        return pd.DataFrame(table).rename_axis("lags")

    @property
    def spectral_radius(self) -> float:
        """The largest root in size. Below 1, the VAR is stable and shocks die away."""
        return float(spectral_radius(self.matrices))

    @property
    def coefficients(self) -> pd.DataFrame:
        """Each lagged and exogenous effect (``lag`` 0), with a robust ``se`` and ``pvalue``."""
        return self.given(np.zeros((len(self.variables),) * 2))

    def granger(self) -> pd.DataFrame:
        """For each ordered pair, the test that the cause's past does not predict the effect.

        ``statistic`` is Wald's F for all lags of the cause, given the rest of the VAR, with
        errors that allow a changing volatility (HC3, and no less than the classical ones
        where under ten rows carry a coefficient). A VAR with no lag is tested with one.
        Predicting is not causing, and the p-values assume a stable VAR.
        """
        lags, d = max(self.lags, 1), len(self.variables)
        _regress(self.series, lags, self.variables, self.exog)
        past, now = np.hsplit(self.series.design(lags), [-d])
        fits = [guarded_fit(past, y) for y in now.T]
        columns = self.series.fixed.shape[1] + d * np.arange(lags)
        rows = [
            (self.variables[j], self.variables[i], *fits[i].wald(columns + j))
            for j, i in permutations(range(d), 2)
        ]
        return pd.DataFrame(rows, columns=["cause", "effect", "statistic", "pvalue"])

    def given(self, b: np.ndarray) -> pd.DataFrame:
        """The :attr:`coefficients` when each equation also holds its causes in :math:`B_0`."""
        past, now = np.hsplit(self.series.design(self.lags), [len(self.weights)])
        causes = [(name, 0) for name in self.exog]
        causes += [(name, i + 1) for i in range(self.lags) for name in self.variables]
        weights, rows = self.weights - self.weights @ b.T, []
        for i, effect in enumerate(self.variables):
            fit = guarded_fit(np.hstack([past, now[:, b[i] != 0]]), now[:, i])
            for (cause, lag), w, se in zip(
                causes, weights[1:, i], fit.se[1:], strict=False
            ):
                rows.append(
                    (
                        cause,
                        effect,
                        lag,
                        w,
                        se,
                        2 * scipy.special.stdtr(fit.freedom, -abs(w) / se),
                    )
                )
        columns = ["cause", "effect", "lag", "coefficient", "se", "pvalue"]
        return pd.DataFrame(rows, columns=columns)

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
        return text + f"; given {listed(self.exog)}" * bool(self.exog)

    def _cautions(self) -> dict[str, str]:
        return cautions(dynamic_checks(self.u, self))

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        table = self.coefficients
        return f"VAR with {self.describe()}", {"Effects": table if len(table) else "none"}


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
        period and are not themselves explained. Text and categories become dummies,
        named as in ``"season=winter"``. A column that is constant, or follows from the
        ones before it, is dropped, so a full set of dummies loses its last.

    >>> from retailcausal.data import simulate_cola
    >>> var = fit_var(simulate_cola().data)
    >>> var.lags, var.nobs
    (1, 252)
    """
    checks.require_choice("criterion", criterion, PENALTIES)
    checks.require_count("max_lags", max_lags, least=0)
    checks.require_count("lags", 0 if lags is None else lags, least=0)
    frame, exog = checks.with_dummies(checks.as_frame(data), exog)
    line = timeline(frame, time, max_columns=WIDEST_VAR, exog=exog)
    checks.as_names(exog, line.columns)
    variables = tuple(name for name in line.columns if name not in exog)
    if (d := len(variables)) < 2:
        raise InputError("At least 2 columns are needed besides the exogenous ones.")

    values = line.values[:, [line.columns.index(name) for name in (*variables, *exog)]]
    complete = ~np.isnan(values).any(axis=1)
    values = checks.complete_rows(values, (*variables, *exog), varying=d)
    means, history = values.mean(axis=0), line.runs(complete)
    fixed = np.column_stack([np.ones(len(values)), values[:, d:] - means[d:]])
    # A dummy for a row that has no past is of no use to a regression on the past.
    kept = _independent(fixed[history >= min(1 if lags is None else lags, history.max())])
    series = Series(values[:, :d] - means[:d], fixed[:, kept], history)
    exog = tuple(exog[i - 1] for i in kept[1:])
    means = np.append(means[:d], means[d - 1 :][kept[1:]])

    log_dets, chosen_by = np.zeros(0), None
    if lags is None:
        log_dets, chosen_by = series.compare_lags(max_lags), criterion
    lags = int(series.scores(log_dets, criterion).argmin() if lags is None else lags)
    weights, u = _regress(series, lags, variables, exog)
    times = line.times if complete.all() else line.times[complete]
    return Var(variables, exog, lags, weights, u, series, means, times, log_dets, chosen_by)


def _independent(fixed: np.ndarray) -> list[int]:
    """The columns that add something to those on their left."""
    kept = list(range(fixed.shape[1]))
    while 1 < len(kept) < len(fixed) and (dependent := triangle(fixed[:, kept])[1]).any():
        del kept[dependent.argmax()]
    return kept


def _regress(
    series: Series, lags: int, variables: tuple[Hashable, ...], exog: tuple[Hashable, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """The weights and residuals, if the rows can give them."""
    d, rows = len(variables), np.count_nonzero(series.history >= lags)
    if rows < (needed := len(exog) + d * (lags + 1) + 2):
        raise InputError(
            f"{lags} lags of {d} variables need {needed} rows that follow {lags} periods "
            f"without a gap; there are {rows}. Use fewer lags, or let them be chosen."
        )
    weights, u, dependent = least_squares(series.design(lags), d)
    if dependent.any():
        names = [*exog, *variables * (lags + 1)]
        guilty = dict.fromkeys(names[i] for i in np.flatnonzero(dependent[1:]))
        raise InputError(
            f"In the rows that have lags, {listed(guilty)} is constant, or follows exactly "
            "from the past and the other columns. Leave it out. If it is the time, "
            "name it with time=."
        )
    return weights, u
