"""The chi-square test and the fit indices, under lavaan's names."""

from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy import special

from retailcausal.sem.inputs import least_loss
from retailcausal.sem.ram import Ram
from retailcausal.sem.robust import Corrections, own_trace
from retailcausal.sem.search import minimise
from retailcausal.sem.solution import Solution, fix_covariates, moments_as_values
from retailcausal.sem.starts import Working
from retailcausal.sem.syntax import Term


def fit_measures(model: Solution) -> dict[str, float]:
    """Every measure of fit, with scaled and robust forms where the estimator has them."""
    base, n, df = baseline(model), model.data.n, model.df
    fit = {"npar": model.ram.size, "ntotal": n, "fmin": model.chisq / (2 * n)}
    fit |= _tests(model.chisq, df, base.chisq, base.df) | _rmsea(model.chisq, df, n)
    fit |= _likelihoods(model) | _residuals(model)
    corrections = Corrections(model, base)
    if model.robust:
        c, c_base = corrections.scaling(model), corrections.scaling(base)
        scaled = model.chisq / c if df else model.chisq
        fit |= _named(_tests(scaled, df, base.chisq / c_base, base.df), ".scaled")
        fit |= _named(_rmsea(model.chisq, c * df if df else 0, n), ".scaled")
        fit |= {
            "chisq.scaling.factor": c,
            "baseline.chisq.scaling.factor": c_base,
            "scaling.factor.h1": corrections.unrestricted_trace / (df + model.ram.size),
            "scaling.factor.h0": _ratio(own_trace(model), len(model.ram.free)),
        }
        ours, theirs = (model.chisq, c), (base.chisq, c_base)
    if model.fiml:
        ours, theirs = corrections.as_if_complete(model), corrections.as_if_complete(base)
    if model.robust or model.fiml:
        (chisq, c), (chisq_base, c_base) = ours, theirs if df else (theirs[0], 1.0)
        c = c if df else 1.0
        robust = _comparative(chisq, df, chisq_base, base.df, c, c_base)
        fit |= _named(robust | _rmsea(chisq / c, df, n / c), ".robust")
    return {name: v if isinstance(v, int) else float(v) for name, v in fit.items()}


def baseline(model: Solution) -> Solution:
    """The model in which nothing is related, except covariates to one another."""
    names, data = model.ram.names[: model.ram.p], model.data
    terms = [Term(name, "~~", name) for name in names]
    terms += [Term(names[i], "~~", names[j]) for i, j in combinations(model.covariates, 2)]
    terms += [Term(name, "~1", "") for name in names if model.ram.has_means]
    ram = Ram.of(terms, names, ())
    if model.fixed_x:
        ram = fix_covariates(ram, model.covariates, data.moments)
    theta = ram.theta(moments_as_values(ram, data.moments))
    if data.incomplete:
        theta = minimise(ram, theta[None], data.incomplete).theta[0]
    return replace(model, working=Working(ram, ram), theta=theta)


def chi2_tail(statistic: float, df: float) -> float:
    """The p-value of a chi-square statistic; NaN without degrees of freedom."""
    return float(special.chdtrc(df, statistic)) if df > 0 else np.nan


def _named(measures: dict[str, float], suffix: str) -> dict[str, float]:
    return {name + suffix: value for name, value in measures.items()}


def _ratio(top: float, bottom: float, otherwise: float = np.nan) -> float:
    return otherwise if abs(bottom) < 1e-10 else top / bottom


def _tests(chisq: float, df: int, base: float, base_df: int) -> dict[str, float]:
    gain, per_df = _ratio(base - chisq, base), _ratio(base, base_df)
    return {
        "chisq": chisq,
        "df": df,
        "pvalue": chi2_tail(chisq, df),
        "baseline.chisq": base,
        "baseline.df": base_df,
        "baseline.pvalue": chi2_tail(base, base_df),
        **_comparative(chisq, df, base, base_df),
        "nfi": gain if df <= base_df else np.nan,
        "pnfi": gain * _ratio(df, base_df),
        "rfi": 1 - _ratio(_ratio(chisq, df, 0), per_df) if df <= base_df else np.nan,
        "ifi": _ratio(base - chisq, base - df) if base >= df else 1.0,
    }


def _comparative(
    chisq: float, df: int, base: float, base_df: int, c: float = 1, c_base: float = 1
) -> dict[str, float]:
    """The share of the baseline's misfit, beyond chance, that the model removes."""
    excess, base_excess = chisq - c * df, base - c_base * base_df
    tli = 1 - _ratio(excess * base_df, base_excess * df, 0)
    return {
        "cfi": 1 - _ratio(np.maximum(excess, 0), np.max([excess, base_excess, 0]), 0),
        "tli": tli,
        "nnfi": tli,
        "rni": 1 - _ratio(excess, base_excess),
    }


def _rmsea(chisq: float, df: float, n: float) -> dict[str, float]:
    """Misfit for each row and degree of freedom, with its 90% interval and two tests."""

    def rmsea(noncentrality: float) -> float:
        return np.sqrt(np.maximum(noncentrality, 0) / (n * df)) if df else 0.0

    def limit(level: float) -> float:
        if not df or special.chdtr(df, chisq) <= level:
            return 0.0
        return rmsea(special.chndtrinc(chisq, df, level))

    def below(value: float) -> float:
        return special.chndtr(chisq, df, n * df * value**2) if df else np.nan

    return {
        "rmsea": rmsea(chisq - df),
        "rmsea.ci.lower": limit(0.95),
        "rmsea.ci.upper": limit(0.05),
        "rmsea.pvalue": 1 - below(0.05),
        "rmsea.notclose.pvalue": below(0.08),
    }


def _likelihoods(model: Solution) -> dict[str, float]:
    data, k, n = model.data, model.ram.size, model.data.n
    seen = np.mean(~data.incomplete.absent) if data.incomplete else 1
    offset, count = 0.0, seen * model.ram.p
    if model.fixed_x:
        offset = least_loss(data.moments.margin(model.covariates).cov)
        count -= len(model.covariates)
    logl, best = (
        -n * (loss - offset + count * np.log(2 * np.pi) / 2)
        for loss in (model.point.loss, data.best_loss)
    )
    return {
        "logl": logl,
        "unrestricted.logl": best,
        "aic": 2 * k - 2 * logl,
        "bic": k * np.log(n) - 2 * logl,
        "bic2": k * np.log((n + 2) / 24) - 2 * logl,
    }


def _residuals(model: Solution) -> dict[str, float]:
    """Root mean squares of the raw and standardised residuals."""
    (mean, cov), point = model.data.moments, model.point
    sd, upper = np.sqrt(np.diag(cov)), np.triu_indices(len(cov))
    raw, units = (cov - point.sigma)[upper], np.outer(sd, sd)[upper]
    if model.ram.has_means:
        raw, units = np.r_[raw, mean - point.mu], np.r_[units, sd]
    return {"rmr": np.sqrt(np.mean(raw**2)), "srmr": np.sqrt(np.mean((raw / units) ** 2))}
