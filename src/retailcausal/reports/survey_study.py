"""Rogers's study on any survey: factors, a structural model, and a pruned network."""

import os
import re
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from retailcausal import sem
from retailcausal.checks import InputError, require_choice, require_count
from retailcausal.data.reading.tables import Source, existing_file
from retailcausal.data.reading.text import read_text
from retailcausal.data.survey_files import read_answers
from retailcausal.reports.held_out import compare_without, one_point_effects
from retailcausal.reports.survey_page import SurveyResult

MOST_MODEL_BYTES = 1_000_000


def survey(
    source: Source,
    model: str | os.PathLike[str],
    *,
    estimator: str = "ML",
    missing: str = "listwise",
    target: str | None = None,
    folds: int = 5,
    draws: int = 1000,
    seed: int = 0,
    scale: Iterable[object] | None = None,
    decimal: str | None = None,
    empty: Iterable[object] = (),
    sheet: str | None = None,
    **unsupported: Any,
) -> SurveyResult:
    """Fit a structural equation model, and a network with and without its weakest node.

    ``source`` is a DataFrame or the path of a CSV, Parquet, Excel, SPSS or Stata file,
    with one row a respondent. ``model`` is lavaan text, or the path of a file that
    holds it. ``estimator`` and ``missing`` are those of :func:`fit_sem`. The ``target``
    is the outcome of interest: the weakest node is sought only among its causes.
    Each network is scored on ``folds`` held-out parts of the rows; 0 trains none.
    Effects defined with ``:=`` get intervals from ``draws`` bootstrap draws; 0 makes none.
    ``scale`` lists the answers of a worded scale, lowest first.
    ``decimal``, ``empty`` and ``sheet`` are as in :func:`scanner`. In the model, a name
    such as ``Region=North``, between backticks, is 1 for that answer and 0 for others.
    Nothing is written until you call :meth:`SurveyResult.save`.

    >>> from retailcausal.data import simulate_survey
    >>> planted = simulate_survey()
    >>> survey(planted.data, planted.model, folds=0).weakest
    'BD'
    """
    if folds != 0:
        require_count("folds", folds, least=2, most=20)
    if draws != 0:
        require_count("draws", draws, least=2, most=100_000)
    require_count("seed", seed, least=0)
    text = _model_text(model)
    parsed = sem.parse_model(text)
    own = {
        f: [x for x in xs if x in parsed.observed] for f, xs in parsed.indicators.items()
    }
    scales = {factor: items for factor, items in own.items() if len(items) > 1}
    items = list({item: 0 for scale in scales.values() for item in scale})
    answers = read_answers(
        source,
        parsed.observed,
        factors=scales.values(),
        scale=scale,
        decimal=decimal,
        empty=empty,
        sheet=sheet,
    )
    options = {"estimator": estimator, "missing": missing}
    fit, table, turned = _fit_turned(text, answers.table, options | unsupported)
    if target is not None:
        require_choice("target", target, fit.blocks)
    skipped: dict[str, str] = {}

    def optional(step: str, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except InputError as error:
            skipped[step] = str(error)
            return None

    factors = reliability = weakest = held_out = effects = drawn = None
    if scales:
        reliability = optional("reliability", sem.reliability, table, scales)
        factors = optional(
            "factor analysis", sem.factor_analysis, table[items], len(scales)
        )
    if parsed.definitions and draws:
        drawn = optional("bootstrap", lambda: fit.bootstrap(draws, seed=seed))
    if len(fit.paths):
        weakest = optional("weakest node", fit.weakest_node, target)
    if weakest and folds:
        held_out = optional("network", compare_without, fit, table, weakest, folds, seed)
    if held_out is not None:
        effects = optional("effects", one_point_effects, fit, table, target, seed)
    return SurveyResult(
        sem=fit,
        factors=factors,
        reliability=reliability,
        weakest=weakest,
        held_out=held_out,
        effects=effects,
        bootstrap=drawn,
        turned=turned,
        skipped=skipped,
        answers=answers,
        model=text,
        source=None if isinstance(source, pd.DataFrame) else Path(source).expanduser(),
        model_file=None if text is model else Path(model).expanduser(),
        settings=options
        | {"folds": folds, "seed": seed}
        | ({"target": target} if target else {}),
    )


def _fit_turned(
    model: str, answers: pd.DataFrame, options: dict[str, Any]
) -> tuple[sem.SemResult, pd.DataFrame, list[str]]:
    """The fit with reversed items turned round, the answers so turned, and those items."""

    def fitted(table: pd.DataFrame) -> tuple[sem.SemResult, pd.DataFrame]:
        # Sorted, the rows fall into the same folds in whatever order the file has them.
        table = table.sort_values(list(table))
        # The result and its report state an improper solution in full.
        with warnings.catch_warnings(action="ignore", category=sem.InadmissibleWarning):
            return sem.fit_sem(model, table, **options), table

    fit, table = fitted(answers)
    if not (turned := fit.turned):
        return fit, table, turned
    table[turned] = table[turned].min() + table[turned].max() - table[turned]
    with suppress(InputError):
        again, table = fitted(table)
        # Turning cannot change the fit, unless the model itself fixes an item's sign.
        fit = again if again.fit["chisq"] < fit.fit["chisq"] + 1e-4 else fit
    return fit, table, turned


def _model_text(model: Any) -> str:
    typed = isinstance(model, str) and re.search(r"\n|\w\s*=?~", model)
    if typed and not os.path.isfile(model):
        return model
    path = existing_file(model)
    if path.stat().st_size > MOST_MODEL_BYTES:
        raise InputError(
            f"{path.name} is over the limit of 1 MB for a model. Check that the answers "
            "and the model are not the wrong way round."
        )
    return read_text(path)
