"""Compare models of the same data: the chi-square difference test, AIC and BIC."""

from itertools import pairwise

import numpy as np
import pandas as pd

from retailcausal.checks import InputError
from retailcausal.sem.indices import chi2_tail
from retailcausal.sem.inputs import least_loss
from retailcausal.sem.results import SemResult
from retailcausal.sem.sample import Moments
from retailcausal.sem.search import minimise
from retailcausal.sem.solution import Solution, fix_covariates


def compare_models(*fits: SemResult, **named: SemResult) -> pd.DataFrame:
    """Test each model against the next larger one, as lavaan's ``anova`` does.

    A small ``pvalue`` says that the model's extra restrictions do not hold. For MLR
    the difference is scaled by Satorra and Bentler's formula of 2001. Where
    ``nested`` is false there is no test, and AIC or BIC must decide.

    >>> import retailcausal as rc
    >>> data = rc.data.load_satisfaction()
    >>> free = rc.fit_sem("price =~ q2 + q3 + q4", data)
    >>> equal = rc.fit_sem("price =~ q2 + a*q3 + a*q4", data)
    >>> compare_models(free=free, equal=equal)["df"].to_dict()
    {'free': 0, 'equal': 1}
    """
    models = {f"model {i}": fit for i, fit in enumerate(fits, 1)} | named
    if len(models) < 2 or not all(isinstance(fit, SemResult) for fit in models.values()):
        raise InputError("Pass two or more results of fit_sem to compare.")
    ordered = dict(sorted(models.items(), key=lambda item: item[1].solution.df))
    measures = "df", "aic", "bic", "chisq"
    rows = [{key: fit.fit[key] for key in measures} for fit in ordered.values()]
    for row, (larger, smaller) in zip(rows[1:], pairwise(ordered.values()), strict=True):
        _require_same_data(larger, smaller)
        row |= _difference(larger, smaller)
    return pd.DataFrame(rows, index=list(ordered))


def _require_same_data(first: SemResult, second: SemResult) -> None:
    if first.estimator != second.estimator:
        raise InputError("The models must be fitted with the same estimator.")
    losses = first.solution.data.best_loss, second.solution.data.best_loss
    same = set(first.observed) == set(second.observed) and first.nobs == second.nobs
    if not (same and np.isclose(*losses, rtol=0)):
        raise InputError(
            "The models must be fitted to the same rows and the same observed variables. "
            "To test a path, keep its variables and fix it at zero, as in y ~ 0*x."
        )


def _difference(larger: SemResult, smaller: SemResult) -> dict[str, float]:
    df = smaller.fit["df"] - larger.fit["df"]
    nested = _reproduces(larger.solution, smaller.solution)
    statistic = max(smaller.fit["chisq"] - larger.fit["chisq"], 0) if nested else np.nan
    if df and smaller.solution.robust:
        expected = [
            fit["df"] and fit["df"] * fit["chisq.scaling.factor"]
            for fit in (larger.fit, smaller.fit)
        ]
        scaling = (expected[1] - expected[0]) / df
        statistic = statistic / scaling if scaling > 0 else np.nan
    pvalue = chi2_tail(statistic, df)
    return {"chisq_diff": statistic, "df_diff": df, "pvalue": pvalue, "nested": nested}


def _reproduces(larger: Solution, smaller: Solution) -> bool:
    """Whether the larger model can fit the smaller one's implied moments exactly."""
    observed = larger.ram.names[: larger.ram.p]
    order = np.array([smaller.ram.names.index(name) for name in observed])
    mean = smaller.point.mu + smaller.data.origin
    implied = Moments(mean, smaller.point.sigma).margin(order)
    target = Moments(implied.mean - larger.data.origin, implied.cov)
    ram = larger.working.ram
    if larger.fixed_x:
        ram = fix_covariates(ram, larger.covariates, target)
    # The search need not converge: a smaller model may lie at the larger one's edge.
    loss = minimise(ram, larger.theta[None], target).loss[0]
    return bool(loss - least_loss(target.cov) < 1e-6)
