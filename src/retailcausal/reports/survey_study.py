"""Rogers's study on any survey: factors, a structural model, and a pruned network."""

import os
import re
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from retailcausal.checks import InputError, require_choice, require_count
from retailcausal.data.reading.tables import Source, existing_file
from retailcausal.data.reading.text import read_text
from retailcausal.data.survey_files import Answers, read_answers
from retailcausal.display import Displayed
from retailcausal.reports.held_out import compare_without
from retailcausal.reports.outputs import save_report

MOST_MODEL_BYTES = 1_000_000


@dataclass(frozen=True, repr=False, eq=False)
class SurveyResult(Displayed):
    """What :func:`survey` found.

    ``sem`` is the fitted model and ``factors`` the exploratory analysis of its items.
    ``held_out`` compares the network with and without the ``weakest`` node. ``turned``
    names the items that run against their scale, and were turned round before being
    summed. A step that the model or the data do not allow is ``None``, and ``skipped``
    says why.
    """

    sem: Any
    factors: Any
    reliability: pd.DataFrame | None
    weakest: str | None
    held_out: pd.DataFrame | None
    turned: list[str]
    skipped: dict[str, str]
    answers: Answers
    model: str
    source: Path | None
    settings: dict[str, Any]

    @property
    def estimates(self) -> pd.DataFrame:
        """The model's parameters, as in ``estimates.csv``."""
        return self.sem.estimates

    @property
    def fit(self) -> Any:
        """The model's fit measures, under lavaan's names."""
        return self.sem.fit

    @property
    def indices(self) -> dict[str, float]:
        """CFI, TLI, RMSEA and SRMR, in their robust forms under MLR."""
        return dict(
            (f"robust {name.upper()}", self.fit[f"{name}.robust"])
            if self.sem.estimator == "MLR" and pd.notna(self.fit.get(f"{name}.robust"))
            else (name.upper(), self.fit[name])
            for name in ("cfi", "tli", "rmsea", "srmr")
        )

    @property
    def headline(self) -> str:
        """The fit and the weakest node, in a sentence or two."""
        fit = self.sem.fit
        text = f"{self.sem.nobs:,} respondents: "
        shown = (f"{label} {value:.3f}" for label, value in self.indices.items())
        text += ", ".join(shown) + "." if fit["df"] else "the fit cannot be tested."
        text += " The solution is improper." * bool(self.sem.problems)
        return text + f" The weakest node is {self.weakest!r}." * bool(self.weakest)

    def html(self) -> str:
        """The report, as one page that needs no other file."""
        from retailcausal.reports.survey_page import survey_page

        return survey_page(self).html

    def save(self, directory: str | os.PathLike[str]) -> Path:
        """Write ``report.html`` and ``estimates.csv``."""
        from retailcausal.reports.survey_page import survey_page

        tables = {"estimates.csv": self.estimates}
        return save_report(directory, survey_page(self), tables, [self.source])

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        parts: dict[str, pd.DataFrame | str] = {}
        if self.weakest:
            parts["Paths"] = self.sem.paths[["cause", "effect", "std_all", "pvalue"]]
        if self.held_out is not None:
            title = f"Held-out log likelihood, with and without {self.weakest}"
            parts[title] = self.held_out.drop(columns="rows")
        return self.headline, parts | {f"No {k}": why for k, why in self.skipped.items()}


def survey(
    source: Source,
    model: str | os.PathLike[str],
    *,
    estimator: str = "ML",
    missing: str = "listwise",
    target: str | None = None,
    folds: int = 5,
    seed: int = 0,
    decimal: str | None = None,
    empty: Iterable[object] = (),
    sheet: str | None = None,
) -> SurveyResult:
    """Fit a structural equation model, and a network with and without its weakest node.

    ``source`` is a DataFrame or the path of a CSV, zipped CSV, Parquet or Excel file,
    with one row a respondent. ``model`` is lavaan text, or the path of a file that
    holds it. ``estimator`` and ``missing`` are those of :func:`fit_sem`. With a
    ``target``, the weakest node is sought only among that node's causes, direct or not.
    Each network is scored on ``folds`` held-out parts of the rows; 0 trains none.
    ``decimal``, ``empty`` and ``sheet`` are as in :func:`scanner`. In the model, a name
    such as ``Region=North``, between backticks, is 1 for that answer and 0 for others.
    Nothing is written until you call :meth:`SurveyResult.save`.

    >>> from retailcausal.data import simulate_survey
    >>> planted = simulate_survey()
    >>> survey(planted.data, planted.model, folds=0).weakest
    'BD'
    """
    from retailcausal import sem

    if folds != 0:
        require_count("folds", folds, least=2, most=20)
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
        scales=scales.values(),
        decimal=decimal,
        empty=empty,
        sheet=sheet,
    )
    # Sorted, the rows fall into the same folds in whatever order the file has them.
    table = answers.table.sort_values(list(parsed.observed))
    # The result and its report state an improper solution in full.
    with warnings.catch_warnings(action="ignore", category=sem.InadmissibleWarning):
        fit = sem.fit_sem(text, table, estimator=estimator, missing=missing)
    if target is not None:
        require_choice("target", target, fit.blocks)
    turned = _against_their_scale(fit)
    aligned = table.assign(**{item: -table[item] for item in turned})
    skipped: dict[str, str] = {}

    def optional(
        step: str, function: Callable[..., Any], *arguments: Any, **named: Any
    ) -> Any:
        try:
            return function(*arguments, **named)
        except InputError as error:
            skipped[step] = str(error)
            return None

    factors = reliability = weakest = held_out = None
    if scales:
        reliability = optional("reliability", sem.reliability, aligned, scales)
        factors = optional(
            "factor analysis", sem.factor_analysis, table[items], len(scales)
        )
    if len(fit.paths):
        weakest = optional("weakest node", fit.weakest_node, target)
    if weakest and folds:
        held_out = optional(
            "network", compare_without, fit.graph, fit.blocks, aligned, weakest, folds, seed
        )
    return SurveyResult(
        sem=fit,
        factors=factors,
        reliability=reliability,
        weakest=weakest,
        held_out=held_out,
        turned=turned,
        skipped=skipped,
        answers=answers,
        model=text,
        source=None if isinstance(source, pd.DataFrame) else Path(source).expanduser(),
        settings={"estimator": estimator, "missing": missing, "folds": folds, "seed": seed}
        | ({"target": target} if target else {}),
    )


def _against_their_scale(fit: Any) -> list[str]:
    """The items that, by the model, fall as most of their node's items rise."""
    found: dict[str, None] = {}
    for items in fit.blocks.values():
        signs = np.sign(fit.implied_cov.loc[items[0], items])
        found |= dict.fromkeys(signs.index[signs == (-1 if signs.sum() >= 0 else 1)])
    return list(found)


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
