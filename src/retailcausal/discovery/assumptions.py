"""Whether the assumptions behind a fitted graph hold: as verdicts, a table or a caution."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from retailcausal.checks import InputError, require_fraction
from retailcausal.discovery import diagnostics
from retailcausal.discovery.estimation import LingamSettings
from retailcausal.discovery.evidence import shock_independence

HORIZON = 12
# For these two, the test's null hypothesis is the fault.
NON_GAUSSIAN, STABLE = "non-Gaussian shock", "stable VAR"
FAULTS = {
    "non-Gaussian shocks": "More than one shock may be Gaussian, which hides directions.",
    "independent shocks": "The shocks are not independent, as with a hidden cause or a "
    "curved effect.",
    "Gaussian data": "The data are not Gaussian, as Fisher's z assumes.",
    "no autocorrelation": "The rows are not independent: they are autocorrelated, and "
    "p-values are too small. Use a VAR, with enough lags.",
    STABLE: "The VAR may not be stable: a unit root is not ruled out. Try differences.",
}


class Check(NamedTuple):
    """One test of one assumption."""

    assumption: str
    of: str
    test: str
    statistic: float
    pvalue: float

    def holds(self, alpha: float) -> bool:
        """The verdict at this level."""
        return bool(self.pvalue < alpha) == (self.assumption in (NON_GAUSSIAN, STABLE))


def check_assumptions(fit: Any, alpha: float = 0.05) -> pd.DataFrame:
    """Check a fit from ``pc``, ``lingam``, ``var_pc`` or ``var_lingam``, test by test.

    LiNGAM needs independent shocks, all but one of them non-Gaussian. PC with
    ``test="fisher"`` needs Gaussian data. Both need rows without autocorrelation. A VAR
    counts as stable if Johansen's test, with no trend, rejects a unit root. ``holds`` is
    the verdict at level ``alpha``: a test that passes has found no fault, which in a
    short series is weak comfort.

    >>> from retailcausal import var_lingam
    >>> from retailcausal.data import simulate_cola
    >>> table = check_assumptions(var_lingam(simulate_cola().data))
    >>> table["assumption"].unique().tolist()
    ['non-Gaussian shock', 'independent shocks', 'no autocorrelation', 'stable VAR']
    """
    require_fraction("alpha", alpha)
    rows = [(*check, check.holds(alpha)) for check in all_checks(fit, small_sample=True)]
    return pd.DataFrame(rows, columns=[*Check._fields, "holds"])


def assumptions_held(fit: Any, alpha: float = 0.05) -> dict[str, bool]:
    """One verdict for each assumption of :func:`check_assumptions`, quickly.

    One shock may be Gaussian. Tests of one assumption on many pairs share the level
    ``alpha``, and Jarque-Bera takes its chi-square p-value.
    """
    require_fraction("alpha", alpha)
    return _verdicts(list(all_checks(fit)), alpha)


def cautions(checks: Iterable[Check]) -> dict[str, str]:
    """What a display says unasked: the faults that are found at both 0.05 and 0.01."""
    checks = list(checks)
    usual, strict = _verdicts(checks, 0.05), _verdicts(checks, 0.01)
    faults = [FAULTS[name] for name in usual if not (usual[name] or strict[name])]
    return {"Assumptions that fail": " ".join(faults)} if faults else {}


def _verdicts(checks: list[Check], alpha: float) -> dict[str, bool]:
    held = {}
    for name in dict.fromkeys(check.assumption for check in checks):
        own = [check for check in checks if check.assumption == name]
        if name == NON_GAUSSIAN:
            held[f"{name}s"] = sum(not check.holds(alpha) for check in own) <= 1
        else:
            held[name] = all(check.holds(alpha / len(own)) for check in own)
    return held


def all_checks(fit: Any, small_sample: bool = False) -> Iterator[Check]:
    """Every test that applies to a fit."""
    if not hasattr(fit, "settings") or getattr(fit, "values", None) is None:
        raise InputError("Pass the result of pc, lingam, var_pc or var_lingam.")
    x, names = fit.values, [str(name) for name in fit.variables]
    if lingam := isinstance(fit.settings, LingamSettings):
        shocks = x.T - fit.estimate.coefficients @ x.T
    if lingam or fit.settings.test == "fisher":
        assumption = NON_GAUSSIAN if lingam else "Gaussian data"
        for name, e in zip(names, shocks if lingam else x.T, strict=True):
            statistic = diagnostics.shape(e := e[~np.isnan(e)])[2]
            p = diagnostics.jarque_bera_pvalue(statistic, len(e) if small_sample else None)
            yield Check(assumption, name, "Jarque-Bera", statistic, p)
    if lingam:
        statistics, pvalues = shock_independence(fit.estimate)
        for i, j in combinations(range(len(names)), 2):
            pair, found = f"{names[i]}, {names[j]}", (statistics[i, j], pvalues[i, j])
            yield Check("independent shocks", pair, "chi-square", *found)
    yield from dynamic_checks(x, getattr(fit, "var", None))


def dynamic_checks(x: np.ndarray, var: Any) -> Iterator[Check]:
    """The tests of order in time, for plain rows or for the residuals of a ``var``."""
    lags = var.lags if var else 0
    history = var.series.history if var else np.arange(len(x))
    history = history[history >= lags] - lags
    # Look no further back than half of the rows can.
    horizon = min(HORIZON + lags, np.sort(history)[len(history) // 2])
    if horizon > lags:
        filled = x if var else np.where(np.isnan(x), np.nanmean(x, axis=0), x)
        found = diagnostics.portmanteau(filled, history, horizon, lags)
        yield Check("no autocorrelation", f"lags 1 to {horizon}", "portmanteau", *found)
    if var:
        radius, t, p = var.spectral_radius, np.nan, 0.0
        if lags:
            past = var.series.design(lags)[:, : len(var.weights)]
            t, p = diagnostics.unit_root(past, var.matrices, x)
        p = p if radius < 1 else 1.0
        yield Check(STABLE, f"largest root {radius:.2f}", "unit root", t, p)
