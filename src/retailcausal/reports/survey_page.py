"""What the survey command found, and how its report says and draws it."""

import os
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from retailcausal.checks import InputError, listed
from retailcausal.data.survey_files import Answers
from retailcausal.display import Displayed
from retailcausal.plots.paths import draw_paths
from retailcausal.plots.style import STYLE
from retailcausal.reports.outputs import save_report
from retailcausal.reports.rendering import Report, render
from retailcausal.sem import FactorAnalysis, SemBootstrap, SemResult, Validity
from retailcausal.sem.validity import TOO_ALIKE

# The usual guides to a close fit and to a tolerable one.
FIT_GUIDES = {
    "CFI": (0.95, 0.9),
    "TLI": (0.95, 0.9),
    "RMSEA": (0.06, 0.08),
    "SRMR": (0.08, 0.1),
}
GRADES = ("close", "tolerable", "poor")
MOST_ITEMS_DRAWN = 45


@dataclass(frozen=True, repr=False, eq=False)
class SurveyResult(Displayed):
    """What :func:`survey` found.

    ``sem`` is the fitted model and ``factors`` the exploratory analysis of its items.
    ``held_out`` compares the network with and without the ``weakest`` node, and
    ``effects`` says what one more point of each cause would do. ``turned`` names the items
    that run against their factor, and were turned round before any analysis. A step that
    the model or the data do not allow is ``None``, and ``skipped`` says why.
    """

    sem: SemResult
    factors: FactorAnalysis | None
    reliability: pd.DataFrame | None
    weakest: str | None
    held_out: pd.DataFrame | None
    effects: pd.DataFrame | None
    bootstrap: SemBootstrap | None
    turned: list[str]
    skipped: dict[str, str]
    answers: Answers
    model: str
    source: Path | None
    model_file: Path | None
    settings: dict[str, Any]

    @property
    def estimates(self) -> pd.DataFrame:
        """The model's parameters, as in ``estimates.csv``."""
        return self.sem.estimates

    @property
    def fit(self) -> dict[str, float]:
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
    def validity(self) -> Validity:
        """Composite reliability, AVE, the factors' correlations and HTMT."""
        return self.sem.validity

    @property
    def defined(self) -> pd.DataFrame:
        """The effects defined with ``:=``, with the bootstrap's 95% intervals if it ran."""
        table = (self.bootstrap or self.sem).estimates
        table = table.assign(std_all=self.estimates["std_all"]).query("op == ':='")
        return table[["label", "rhs", "est", "se", "ci_lower", "ci_upper", "std_all"]]

    @property
    def headline(self) -> str:
        """The report's opening findings, in a few sentences."""
        shown = ", ".join(f"{label} {value:.3f}" for label, value in self.indices.items())
        grade, alike = _grade(self), len(_alike(self.sem))
        text = f"{self.sem.nobs:,} respondents: "
        text += f"the fit is {grade} ({shown})." if grade else "the fit cannot be tested."
        text += " The solution is improper." * bool(self.sem.problems)
        if alike:
            text += f" {alike} pair{'s' * (alike > 1)} of constructs cannot be told apart."
        text += f" We turned round {listed(self.turned)}." * bool(self.turned)
        return text + f" The weakest node is {self.weakest!r}." * bool(self.weakest)

    def html(self) -> str:
        """The report, as one page that needs no other file."""
        return _report(self).html

    def save(self, directory: str | os.PathLike[str]) -> Path:
        """Write ``report.html``, its figures, and its tables as CSV and as a workbook."""
        tables = {
            "estimates.csv": self.estimates,
            "validity.csv": self.validity.factors.reset_index(),
            "factor_pairs.csv": self.validity.pairs,
            "defined.csv": self.defined,
            "effects.csv": self.effects,
        }
        made = {name: None if t is None or t.empty else t for name, t in tables.items()}
        return save_report(directory, _report(self), made, [self.source, self.model_file])

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        tables = {
            "Paths": self.sem.paths[["cause", "effect", "std_all", "pvalue"]],
            "Defined effects": self.defined,
            "Validity": self.validity.factors,
            "Constructs that cannot be told apart": _alike(self.sem),
            "Effects of one point": self.effects,
            f"Held-out log-likelihood, with and without {self.weakest}": self.held_out,
        }
        parts = {title: t for title, t in tables.items() if t is not None and len(t)}
        return self.headline, parts | {f"No {k}": why for k, why in self.skipped.items()}


def _report(result: SurveyResult) -> Report:
    sem, answers = result.sem, result.answers.table
    paths = sem.paths.assign(path=sem.paths["cause"] + " → " + sem.paths["effect"])
    sizes, incomplete = paths["std_all"].abs(), answers.isna().any(axis=1)
    loadings, small = _loadings(result), len(sem.observed) <= MOST_ITEMS_DRAWN
    return render(
        "survey",
        {
            "paths.svg": _diagram(sem, indicators=False) if len(paths) else None,
            "items.svg": _diagram(sem, indicators=True) if small and sem.latent else None,
        },
        result=result,
        sem=sem,
        measures=_measures(result.indices),
        grade=_grade(result),
        paths=paths,
        strongest=paths.loc[sizes.idxmax()] if sizes.notna().any() else None,
        misses=_misses(sem),
        loadings=loadings,
        groups=None if result.factors is None else _groups(loadings),
        alike=_alike(sem),
        incomplete=answers.index[incomplete].tolist(),
        unanswered=answers.isna().sum().loc[lambda n: n > 0].sort_values(ascending=False),
        removal=None if result.held_out is None else result.held_out.iloc[-1],
    )


def _measures(indices: dict[str, float]) -> pd.DataFrame:
    """Each index, and how it compares with the guides."""
    rows = []
    for label, value in indices.items():
        close, tolerable = FIT_GUIDES[label.removeprefix("robust ")]
        sign, side = (1, "at least") if close > tolerable else (-1, "at most")
        misses = sum(not sign * value >= sign * guide for guide in (close, tolerable))
        guides = (f"{side} {guide:.2f}" for guide in (close, tolerable))
        rows.append((label, f"{value:.3f}", *guides, GRADES[misses]))
    return pd.DataFrame(rows, columns=["index", "value", "close", "tolerable", "grade"])


def _grade(result: SurveyResult) -> str | None:
    """The grade of the worst index, if the fit can be tested."""
    grades = _measures(result.indices)["grade"]
    return max(grades, key=GRADES.index) if result.fit["df"] else None


def _diagram(sem: SemResult, indicators: bool) -> Figure | None:
    try:
        with plt.rc_context(STYLE):
            return draw_paths(sem, indicators=indicators)
    except InputError:  # The model is too large to draw.
        return None


def _misses(sem: SemResult) -> pd.Series:
    """The five correlations that the model reproduces worst."""
    above = np.triu(np.ones(sem.residuals.shape, bool), 1)
    pairs = sem.residuals.where(above).stack().dropna()
    return pairs[pairs.abs().nlargest(5).index]


def _loadings(result: SurveyResult) -> pd.DataFrame:
    """The model's standardised loadings, beside what the exploratory analysis found."""
    table = result.estimates.query("op == '=~'")[["lhs", "rhs", "std_all"]]
    if result.factors is None:
        return table
    found = result.factors
    return table.assign(
        group=table["rhs"].map(found.assignment),
        communality=table["rhs"].map(found.communalities),
    )


def _groups(loadings: pd.DataFrame) -> pd.DataFrame:
    """For each of the model's factors, the exploratory factors of its items."""
    groups = loadings.dropna().groupby(["lhs", "group"], sort=False)["rhs"].agg(", ".join)
    words = groups.index.get_level_values("group") + ": " + groups
    return words.groupby("lhs", sort=False).agg("; ".join).reset_index(name="groups")


def _alike(sem: SemResult) -> pd.DataFrame:
    """Factors that are not distinct, and other causes of one effect that are as alike."""
    pairs, r = sem.validity.pairs, sem.implied_correlations
    rows = pairs[~pairs["distinct"]].to_dict("records")
    causes = [set(sem.graph.pred[effect]) for effect in sem.graph]
    for a, b in combinations(sem.graph, 2):
        judged = {a, b} <= set(sem.validity.factors.index)
        if not judged and abs(r.loc[a, b]) > TOO_ALIKE and any({a, b} <= c for c in causes):
            rows.append({"first": a, "second": b, "correlation": r.loc[a, b]})
    return pd.DataFrame(rows, columns=["first", "second", "correlation", "htmt"])
