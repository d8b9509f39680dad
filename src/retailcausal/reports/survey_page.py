"""The survey report: what to say and draw about a result."""

from itertools import combinations
from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from retailcausal.checks import InputError
from retailcausal.plots.paths import draw_paths
from retailcausal.plots.style import STYLE
from retailcausal.reports.rendering import Report, render

if TYPE_CHECKING:
    from retailcausal.reports.survey_study import SurveyResult

# The usual guides to a close fit and to a tolerable one.
GUIDES = {
    "CFI": (0.95, 0.9),
    "TLI": (0.95, 0.9),
    "RMSEA": (0.06, 0.08),
    "SRMR": (0.08, 0.1),
}
GRADES = ("close", "tolerable", "poor")
MOST_ITEMS_DRAWN = 45
# Two causes that correlate more than this are hard to tell apart.
OVERLAP = 0.85


def survey_page(result: "SurveyResult") -> Report:
    """The report's HTML."""
    sem, answers = result.sem, result.answers.table
    measures = _measures(result.indices if sem.fit["df"] else {})
    paths = sem.paths.assign(path=sem.paths["cause"] + " → " + sem.paths["effect"])
    incomplete = answers.isna().any(axis=1)
    loadings, small = _loadings(result), len(sem.observed) <= MOST_ITEMS_DRAWN
    return render(
        "survey",
        {
            "paths.svg": _diagram(sem, indicators=False) if len(paths) else None,
            "items.svg": _diagram(sem, indicators=True) if small and sem.latent else None,
        },
        result=result,
        sem=sem,
        measures=measures,
        grade=max(measures["grade"], key=GRADES.index, default=None),
        paths=paths,
        strongest=paths.loc[paths["std_all"].abs().idxmax()] if len(paths) else None,
        misses=_misses(sem),
        loadings=loadings,
        groups=None if result.factors is None else _groups(loadings),
        overlaps=_overlaps(sem),
        incomplete=answers.index[incomplete].tolist(),
        unanswered=answers.isna().sum().loc[lambda n: n > 0].sort_values(ascending=False),
        removal=None if result.held_out is None else result.held_out.iloc[-1],
    )


def _measures(indices: dict[str, float]) -> pd.DataFrame:
    """Each index, and how it compares with the guides."""
    rows = []
    for label, value in indices.items():
        close, tolerable = GUIDES[label.removeprefix("robust ")]
        sign, side = (1, "at least") if close > tolerable else (-1, "at most")
        misses = sum(not sign * value >= sign * guide for guide in (close, tolerable))
        guides = (f"{side} {guide:.2f}" for guide in (close, tolerable))
        rows.append((label, f"{value:.3f}", *guides, GRADES[misses]))
    return pd.DataFrame(rows, columns=["index", "value", "close", "tolerable", "grade"])


def _diagram(sem: Any, indicators: bool) -> Any:
    try:
        with plt.rc_context(STYLE):
            return draw_paths(sem, indicators=indicators)
    except InputError:  # The model is too large to draw.
        return None


def _misses(sem: Any) -> pd.Series:
    """The five correlations that the model reproduces worst."""
    above = np.triu(np.ones(sem.residuals.shape, bool), 1)
    pairs = sem.residuals.where(above).stack().dropna()
    return pairs[pairs.abs().nlargest(5).index]


def _loadings(result: "SurveyResult") -> pd.DataFrame:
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


def _overlaps(sem: Any) -> dict[tuple[str, str], float]:
    """Pairs of causes of one effect that are nearly one thing, and their correlation."""
    names = list(sem.solution.ram.names)
    cov = pd.DataFrame(sem.solution.point.C, names, names)
    return {
        (a, b): cov.loc[a, b] / np.sqrt(both)
        for effect in sem.graph
        for a, b in combinations(sorted(sem.graph.pred[effect]), 2)
        if 0 < (both := cov.loc[a, a] * cov.loc[b, b]) < (cov.loc[a, b] / OVERLAP) ** 2
    }
