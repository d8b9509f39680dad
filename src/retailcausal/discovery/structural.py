"""Structural VARs: a graph on a VAR's residuals (Lai and Bessler, equations 10 to 13)."""

from collections.abc import Hashable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from retailcausal.checks import require_choice
from retailcausal.discovery import responses
from retailcausal.discovery.estimation import LingamSettings
from retailcausal.discovery.knowledge import Knowledge, as_rules
from retailcausal.discovery.lingam import LingamResult, fit_checked
from retailcausal.discovery.pc import PcResult
from retailcausal.discovery.pc_search import PcSettings, search_data
from retailcausal.discovery.result import GraphResult
from retailcausal.discovery.var import MAX_LAGS, Var, fit_var

LINGAM_OPTIONS = [
    f.name for f in fields(LingamSettings) if f.name not in ("method", "spent")
]


@dataclass(frozen=True, repr=False, eq=False)
class OnResiduals(GraphResult):
    """What a graph gains by resting on a VAR, which is kept as ``var``."""

    var: Var

    @property
    def lags(self) -> int:
        """The lag order :math:`p`."""
        return self.var.lags

    @property
    def residuals(self) -> pd.DataFrame:
        """The reduced-form residuals :math:`u` (equation 12), by time."""
        return self.var.residuals

    def granger(self) -> pd.DataFrame:
        """Whose past predicts whom: :meth:`.Var.granger`."""
        return self.var.granger()

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        headline, parts = super()._summary()
        return headline, {"Residuals of a VAR": self.var.describe(), **parts}


@dataclass(frozen=True, repr=False, eq=False)
class VarPcResult(OnResiduals, PcResult):
    """A :class:`.PcResult` for the ``residuals`` of ``var``, a VAR with ``lags`` lags."""


@dataclass(frozen=True, repr=False, eq=False)
class VarLingamResult(OnResiduals, LingamResult):
    """A :class:`.LingamResult` for the ``residuals`` of ``var``, a VAR with ``lags`` lags.

    ``instantaneous`` is :math:`B_0`.
    """

    @property
    def lagged(self) -> tuple[pd.DataFrame, ...]:
        """:math:`B_i = (I - B_0) M_i` for lags 1 to p, so ``lagged[0]`` is :math:`B_1`."""
        m = self.var.matrices
        return tuple(map(self.var.square, m - self.estimate.coefficients @ m))

    @property
    def coefficients(self) -> pd.DataFrame:
        """Each lagged and exogenous effect (``lag`` 0), with a robust ``se`` and ``pvalue``.

        They are direct effects, and take the same-period graph as given.
        """
        return self.var.given(self.estimate.coefficients)

    @property
    def shocks(self) -> pd.DataFrame:
        """The structural shocks :math:`e = (I - B_0) u` (equation 13), by time."""
        return self.var.by_time(self.values - self.values @ self.estimate.coefficients.T)

    def impulse_responses(self, horizon: int = 12, *, unit: bool = False) -> pd.DataFrame:
        """Each variable's response to each shock, 0 to ``horizon`` periods later.

        A shock is one standard deviation, or with ``unit`` one unit of its variable.
        ``decided`` is false for a shock whose variable has an undecided edge.
        """
        m, b, sizes = self._model()
        theta = responses.impulse_responses(m, b, sizes**0 if unit else sizes, horizon)
        return responses.long_table(theta, self.variables, 0, self.edges)

    def variance_decomposition(self, horizon: int = 12) -> pd.DataFrame:
        """Each shock's share of each forecast error, 1 to ``horizon`` periods ahead."""
        shares = responses.variance_shares(*self._model(), horizon)
        return responses.long_table(shares, self.variables, 1, self.edges)

    def _model(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        b = self.estimate.coefficients
        sizes = responses.shock_sizes(self.values, b, len(self.var.weights))
        return self.var.matrices, b, sizes


def var_pc(
    data: Any,
    time: Hashable | None = None,
    lags: int | None = None,
    max_lags: int = MAX_LAGS,
    *,
    alpha: float = 0.05,
    test: str = "robust",
    criterion: str = "sic",
    exog: Any = None,
    knowledge: Knowledge | None = None,
    max_depth: int | None = None,
) -> VarPcResult:
    """Fit a VAR, then run PC on its residuals to find the same-period graph.

    The options are those of :func:`fit_var` and :func:`pc`. The test counts the
    VAR's regressors among the variables held fixed.

    >>> from retailcausal.data import simulate_cola
    >>> fit = var_pc(simulate_cola().data, alpha=0.01)
    >>> fit.lags, bool(fit.edges["decided"].any())
    (1, False)
    """
    var = fit_var(data, time, lags, max_lags, criterion=criterion, exog=exog)
    rules = as_rules(knowledge, var.variables)
    settings = PcSettings(alpha, max_depth, rules, test, spent=len(var.weights) - 1)
    return VarPcResult(var.variables, search_data(var.u, settings), settings, var.u, var)


def var_lingam(
    data: Any,
    time: Hashable | None = None,
    method: str = "likelihood",
    lags: int | None = None,
    max_lags: int = MAX_LAGS,
    *,
    criterion: str = "sic",
    exog: Any = None,
    knowledge: Knowledge | None = None,
    **options: Any,
) -> VarLingamResult:
    r"""Learn :math:`x_t = c + B_0 x_t + B_1 x_{t-1} + \dots + B_p x_{t-p} + e_t`.

    A VAR takes out the past, and LiNGAM finds :math:`B_0` in its residuals. The
    options are those of :func:`fit_var` and :func:`lingam`. ``knowledge`` speaks of
    same-period arrows only.

    >>> from retailcausal.data import simulate_cola
    >>> fit = var_lingam(simulate_cola(leader="manufacturer").data)
    >>> fit.lags, fit.order
    (1, ['Pm', 'Pr', 'Q'])
    """
    for name in options:
        require_choice("option", name, LINGAM_OPTIONS)
    var = fit_var(data, time, lags, max_lags, criterion=criterion, exog=exog)
    settings = LingamSettings(method, **options, spent=len(var.weights) - 1)
    fitted = fit_checked(var.u, var.variables, settings, knowledge, observed=var.series.x)
    return VarLingamResult(**vars(fitted), var=var)
