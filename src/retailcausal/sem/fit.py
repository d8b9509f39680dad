"""Fit a structural equation model from its text and its data."""

import warnings
from inspect import signature
from typing import Any

import numpy as np

from retailcausal.checks import InputError, require_choice, suggestion
from retailcausal.sem import inputs
from retailcausal.sem.parameters import parameter_table
from retailcausal.sem.ram import INTERCEPT, Ram
from retailcausal.sem.results import SemResult
from retailcausal.sem.sample import Moments
from retailcausal.sem.search import maximise, require_identified
from retailcausal.sem.solution import Solution, fix_covariates
from retailcausal.sem.syntax import parse_model
from retailcausal.sem.tokens import USE_LAVAAN

MOST_PARAMETERS = 1_500


class InadmissibleWarning(UserWarning):
    """The estimates include a negative variance or an impossible correlation."""


def fit_sem(
    model: str,
    data: Any = None,
    estimator: str = "ML",
    missing: str = "listwise",
    *,
    sample_cov: Any = None,
    sample_nobs: int | None = None,
    sample_mean: Any = None,
    std_lv: bool = False,
    meanstructure: bool = False,
    fixed_x: bool = True,
    orthogonal: bool = False,
    growth: bool = False,
    **unsupported: Any,
) -> SemResult:
    r"""Fit a model written in lavaan's syntax, with the defaults of its ``sem()``.

    The estimates bring the implied covariance matrix :math:`\Sigma` nearest to the
    sample's :math:`S`, by minimising
    :math:`\log|\Sigma| + \operatorname{tr}(S\Sigma^{-1}) - \log|S| - p`.

    ``estimator="MLR"`` gives the same estimates, with standard errors and a
    chi-square that allow for non-normal data. ``missing="listwise"`` drops incomplete
    rows. ``"fiml"`` uses every value, but drops rows that lack a covariate unless
    ``fixed_x=False`` makes the covariates' own moments parameters. In place of ``data``,
    pass ``sample_cov`` (divisor n - 1), ``sample_nobs`` and, if needed, ``sample_mean``.

    ``std_lv`` fixes the factors' variances in place of their first loadings,
    ``meanstructure`` adds intercepts, and ``orthogonal`` makes factors uncorrelated.
    ``growth`` frees the factors' means and fixes the items' intercepts at zero.

    A model that is not identified, or does not converge, raises ``InputError``. An
    impossible estimate is kept, named in ``.problems`` and warned of. The limits are
    300 variables (120 observed ones with missing values) and 1,500 free parameters.
    There is one group, variables are continuous, and equal labels are the only constraint:
    lavaan's other options, such as ``group`` and ``ordered``, are refused.

    >>> import retailcausal as rc
    >>> fit = rc.fit_sem("price =~ q2 + q3 + q4; q1 ~ price", rc.data.load_satisfaction())
    >>> fit.fit["df"], fit.blocks
    (2, {'price': ['q2', 'q3', 'q4'], 'q1': ['q1']})
    """
    estimator, missing = str(estimator).upper(), str(missing).lower()
    if "LS" in estimator or estimator == "PML":
        unsupported["estimator"] = estimator
    for name, value in unsupported.items():
        hint = suggestion(name, signature(fit_sem).parameters)
        advice = hint if hint.startswith("Did") and name != "estimator" else USE_LAVAAN
        raise InputError(f"{name}={value!r} is not supported. {advice}")
    require_choice("estimator", estimator, ("ML", "MLR"))
    require_choice("missing", missing, ("listwise", "fiml", "ml"))  # "ml" is lavaan's FIML
    robust, fiml = estimator == "MLR", missing != "listwise"
    summaries = any(part is not None for part in (sample_cov, sample_nobs, sample_mean))
    if (data is not None) == summaries or (summaries and sample_cov is None):
        raise InputError("Pass either data, or sample_cov with sample_nobs.")
    if summaries and (robust or fiml):
        raise InputError("MLR and FIML need the rows. Pass data in place of sample_cov.")

    parsed = parse_model(model)
    means = meanstructure or fiml or sample_mean is not None
    terms = parameter_table(parsed, std_lv, means, orthogonal, growth)
    ram, given = Ram.of(terms, parsed.observed, parsed.latent), parsed.covariates
    places = np.array([parsed.observed.index(name) for name in given], int)

    # Where intercepts can absorb any shift, centring keeps large means from costing digits.
    centre = bool(ram.alone[(ram.kind == INTERCEPT) & (ram.row < ram.p)].all())
    if data is not None:
        needed = parsed.observed if not fiml else given if fixed_x else ()
        seen = inputs.from_rows(parsed, data, needed, centre)
    elif ram.has_means and sample_mean is None:
        raise InputError("The model has intercepts, so it needs sample_mean as well.")
    else:
        seen = inputs.from_matrix(parsed, sample_cov, sample_nobs, sample_mean, centre)

    held = places if fixed_x else places[:0]
    standard = Moments(np.ones(ram.p), np.eye(ram.p))
    ram, unitless = (fix_covariates(ram, held, at) for at in (seen.moments, standard))
    if len(ram.free) > MOST_PARAMETERS:
        raise InputError(
            f"The model has {len(ram.free):,} free parameters and the limit is "
            f"{MOST_PARAMETERS:,}. Fit it in parts, or sum items into scales."
        )
    require_identified(unitless, standard)
    working, theta = maximise(ram, seen.moments, seen.sample)
    solution = Solution(working, theta, seen, places, fixed_x, robust, fiml)
    result = SemResult(parsed, solution)
    if result.problems:
        warnings.warn(" ".join(result.problems), InadmissibleWarning, stacklevel=2)
    return result
