"""A simulated stand-in for the survey of Rogers (2020), which is not public."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from string import ascii_lowercase

import networkx as nx
import numpy as np
import pandas as pd
import scipy
from scipy.special import ndtr, ndtri

from retailcausal.checks import InputError, as_frame, listed, require_count, require_within
from retailcausal.display import Displayed

# An item's loading is its correlation with its node.
LOADINGS = {
    "SM": tuple(np.linspace(0.55, 0.85, 9)),
    "AS": (0.54, 0.68, 0.56, 0.71, 0.64, 0.66, 0.55, 0.71, 0.63, 0.75, 0.63, 0.67),
    "FP": (0.57, 0.59, 0.63, 0.70, 0.65, 0.57, 0.54, 0.64, 0.70, 0.63),
}
# An item's standardised intercept is its mean over its standard deviation.
INTERCEPTS = {"SM": 2.9, "AS": 3.8, "FP": 3.9}
LEVELS = (2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 5)  # Answers to each BD question: 39 in all.
TRAIT_LOADING = 0.6  # How closely each BD question follows a trait that all twelve share.
BLOCKS = {
    node: [f"{node.lower()}{number + 1}" for number in range(count)]
    for node, count in {"SM": 9, "BD": 12, "AS": 12, "FP": 10}.items()
}
FACTORS = {
    "SM": BLOCKS["SM"],
    "AS_plan": BLOCKS["AS"][:6],
    "AS_rivals": BLOCKS["AS"][6:],
    "FP_plan": BLOCKS["FP"][:5],
    "FP_rivals": BLOCKS["FP"][5:],
}
SURVEY_SOURCES = {
    "SM → AS, AS → FP, BD → FP": "published",
    "SM → FP, BD → AS, corr(SM, BD)": "inferred from the published residual variances",
    "Loadings of the AS and FP items": "published",
    "Loadings of the SM items": "range published; even spacing assumed",
    "Numbers of items, questions and dummies": "published",
    "359 respondents": "inferred from a training fold of 323",
    "Each item's mean over its standard deviation": "published; we take each node's average",
    "A scale of 1 to 5, with a mean of 3": "assumed",
    "Sub-factors, if asked for, and their items": "assumed",
    "BD's answers, their shared trait and their score": "assumed",
}


@dataclass(frozen=True, repr=False, eq=False)
class Survey(Displayed):
    """Simulated answers, and the truth that was planted in them.

    ``data`` holds the 31 items, the 12 nominal questions, and ``BD``: those questions
    as one :func:`nominal_score`. ``latent`` holds the true nodes and sub-factors, which
    no analyst sees. ``paths`` maps (cause, effect) to its standardised coefficient.
    """

    data: pd.DataFrame
    latent: pd.DataFrame
    paths: Mapping[tuple[str, str], float]
    sm_bd: float
    subfactor_loading: float

    @property
    def model(self) -> str:
        """The true model in lavaan's syntax: the flat one, unless there are sub-factors."""
        if self.subfactor_loading == 1:
            return self.flat_model
        halves = {node: [f"{node}_plan", f"{node}_rivals"] for node in ("AS", "FP")}
        return _lavaan(FACTORS | halves)

    @property
    def flat_model(self) -> str:
        """The model in the shape of Rogers's path diagram, with no sub-factors."""
        return _lavaan({node: BLOCKS[node] for node in LOADINGS})

    @property
    def blocks(self) -> dict[str, list[str]]:
        """Each node's columns. BD's are the twelve nominal questions."""
        return {node: list(columns) for node, columns in BLOCKS.items()}

    @property
    def factors(self) -> dict[str, list[str]]:
        """The items of SM, and of the halves into which Table 1 splits AS and FP."""
        return {factor: list(items) for factor, items in FACTORS.items()}

    @property
    def items(self) -> pd.DataFrame:
        """The 31 rated items of SM, AS and FP."""
        return self.data[[item for node in LOADINGS for item in BLOCKS[node]]]

    @property
    def loadings(self) -> pd.Series:
        """Each item's planted correlation with its node."""
        return pd.Series(np.concatenate(list(LOADINGS.values())), self.items.columns)

    @property
    def graph(self) -> nx.DiGraph:
        """The graph of the paper's Figure 2."""
        return nx.DiGraph(list(self.paths))

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        rows = [(*arrow, path) for arrow, path in self.paths.items()]
        planted = pd.DataFrame(rows, columns=["cause", "effect", "path"])
        return f"A simulated survey of {len(self.data):,} buyers", {"Planted": planted}


def simulate_survey(
    respondents: int = 359,
    *,
    sm_as: float = 0.49,
    bd_as: float = 0.09,
    as_fp: float = 0.72,
    sm_fp: float = 0.17,
    bd_fp: float = 0.05,
    sm_bd: float = 0.1,
    fp_mean: float = 3.0,
    fp_intercept: float = INTERCEPTS["FP"],
    subfactor_loading: float = 1.0,
    rounded: bool = True,
    seed: int | np.random.Generator = 0,
) -> Survey:
    """Simulate the survey from the paths, loadings and intercepts of Rogers's diagram.

    With every node at unit variance, and ``sm_bd`` the correlation of SM and BD::

        AS = sm_as SM + bd_as BD + shock
        FP = as_fp AS + sm_fp SM + bd_fp BD + shock

    ``SURVEY_SOURCES`` says which values are published and which are assumed. They hold
    for the answers as given, from 1 to 5 unless ``rounded=False``. An FP item has the
    mean ``fp_mean``, and that mean is ``fp_intercept`` times its standard deviation.
    A ``subfactor_loading`` below 1 splits AS and FP into two sub-factors each, which
    ``.model`` includes. ``.flat_model`` then understates the paths.

    BD acts through one score, a sum of points for its answers. The column ``BD``
    estimates that score from the answers alone, with a correlation of about 0.99.

    >>> survey = simulate_survey()
    >>> survey.items.shape, pd.get_dummies(survey.data[survey.blocks["BD"]]).shape
    ((359, 31), (359, 39))
    """
    require_count("respondents", respondents, least=10, most=1_000_000)
    paths = {
        ("SM", "AS"): sm_as,
        ("BD", "AS"): bd_as,
        ("AS", "FP"): as_fp,
        ("SM", "FP"): sm_fp,
        ("BD", "FP"): bd_fp,
    }
    if not all(isinstance(value, Real) for value in [*paths.values(), sm_bd]):
        raise InputError("Each path must be a number, such as sm_as=0.49.")
    require_within("subfactor_loading", subfactor_loading, 0.75, 1)
    require_within("fp_mean", fp_mean, 2.5, 4)
    require_within("fp_intercept", fp_intercept, 3, 4.5)
    rng = np.random.default_rng(seed)
    answers, score = _demographics(respondents, rng)
    latent = _nodes(score, paths, sm_bd, rng)
    for factor in list(FACTORS)[1:]:
        latent[factor] = _indicator(latent[factor[:2]], subfactor_loading, rng)
    factor_of = {item: factor for factor, items in FACTORS.items() for item in items}
    scales = {node: (3.0, 3.0 / intercept) for node, intercept in INTERCEPTS.items()}
    scales["FP"] = fp_mean, fp_mean / fp_intercept
    items = pd.DataFrame()
    for node, (mean, sd) in scales.items():
        centre, spread, kept = _before_rounding(mean, sd) if rounded else (mean, sd, 1.0)
        kept *= 1.0 if node == "SM" else subfactor_loading
        for item, loading in zip(BLOCKS[node], LOADINGS[node], strict=True):
            opinion = _indicator(latent[factor_of[item]], min(loading / kept, 1), rng)
            items[item] = centre + spread * opinion
    if rounded:
        items = items.round().clip(1, 5).astype(int)
    data = pd.concat([items, answers, nominal_score(answers).rename("BD")], axis=1)
    return Survey(data, pd.DataFrame(latent), paths, sm_bd, subfactor_loading)


def nominal_score(answers: pd.DataFrame) -> pd.Series:
    """One standardised score for several nominal questions, blind to any outcome.

    It is the first axis of a multiple correspondence analysis: the first principal
    component of the dummies, each divided by the root of its frequency. Its sign is
    arbitrary, and is set so that later levels tend to score higher.

    >>> nominal_score(pd.DataFrame({"a": list("xxyy"), "b": list("uuvv")})).round().tolist()
    [-1.0, -1.0, 1.0, 1.0]
    """
    answers = as_frame(answers).astype("category")
    if answers.isna().any(axis=None):
        gaps = listed(answers.columns[answers.isna().any()])
        raise InputError(f"Answers are missing in {gaps}. Give them a level of their own.")
    if not (answers.nunique() > 1).any():
        raise InputError("A score needs at least one question whose answers vary.")
    dummies = pd.get_dummies(answers).to_numpy(float)
    dummies = dummies[:, dummies.any(axis=0)]
    share = dummies.mean(axis=0)
    weighted = (dummies - share) / np.sqrt(share)
    score = weighted @ np.linalg.eigh(weighted.T @ weighted)[1][:, -1]
    positions = sum(answers[name].cat.codes.to_numpy(float) for name in answers)
    sign = -1.0 if score @ positions < 0 else 1.0
    return pd.Series(sign * score / score.std(), answers.index, name="score")


def _lavaan(factors: Mapping[str, list[str]]) -> str:
    lines = [f"{name} =~ {' + '.join(items)}" for name, items in factors.items()]
    return "\n".join([*lines, "AS ~ SM + BD", "FP ~ AS + SM + BD", "SM ~~ BD\n"])


def _before_rounding(mean: float, sd: float) -> tuple[float, float, float]:
    """The centre and spread of a Gaussian that, rounded to 1-5, has this mean and sd.

    The third number is the correlation of the rounded answer with the Gaussian.
    """
    cuts, answers = np.arange(1.5, 5), np.arange(1, 6)

    def misfit(gaussian: np.ndarray) -> list[float]:
        shares = np.diff([0, *ndtr((cuts - gaussian[0]) / gaussian[1]), 1])
        return [shares @ answers - mean, shares @ (answers - mean) ** 2 - sd**2]

    centre, spread = scipy.optimize.root(misfit, [mean, sd]).x
    densities = np.exp(-(((cuts - centre) / spread) ** 2) / 2) / np.sqrt(2 * np.pi)
    return centre, spread, densities.sum() / sd


def _indicator(cause: np.ndarray, loading: float, rng: np.random.Generator) -> np.ndarray:
    """A variable of unit variance whose correlation with ``cause`` is ``loading``."""
    return loading * cause + np.sqrt(1 - loading**2) * rng.standard_normal(len(cause))


def _demographics(rows: int, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """The answers, each equally likely, and the standardised sum of their positions."""
    trait = rng.standard_normal(rows)
    answers, points = {}, np.zeros(rows)
    for name, levels in zip(BLOCKS["BD"], LEVELS, strict=True):
        cuts = ndtri(np.arange(1, levels) / levels)
        position = np.searchsorted(cuts, _indicator(trait, TRAIT_LOADING, rng))
        answers[name] = pd.Categorical.from_codes(position, list(ascii_lowercase[:levels]))
        points += position - (levels - 1) / 2
    return pd.DataFrame(answers), points / points.std()


def _nodes(
    score: np.ndarray,
    paths: Mapping[tuple[str, str], float],
    sm_bd: float,
    rng: np.random.Generator,
) -> dict[str, np.ndarray]:
    """SM, AS and FP in turn, each with the shock that brings its variance to 1."""
    arrows = {("BD", "SM"): sm_bd, **paths}
    nodes, correlation = {"BD": score}, np.ones((1, 1))
    for node in ("SM", "AS", "FP"):
        slopes = np.array([arrows[parent, node] for parent in nodes])
        shared = correlation @ slopes
        explained = slopes @ shared
        if not explained < 1:
            raise InputError(
                f"The paths into {node} would explain {explained:.0%} of its variance. "
                "Standardised paths must explain less than all of it: weaken one."
            )
        shock = np.sqrt(1 - explained) * rng.standard_normal(len(score))
        nodes[node] = slopes @ np.array(list(nodes.values())) + shock
        correlation = np.block([[correlation, shared[:, None]], [shared, 1]])
    return nodes
