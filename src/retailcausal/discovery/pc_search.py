"""One run of PC on plain arrays: the skeleton, the votes on colliders, then directions."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from retailcausal.checks import require_choice, require_count, require_fraction
from retailcausal.discovery.knowledge import Rules
from retailcausal.discovery.orientation import Pattern, orient
from retailcausal.discovery.separation import z_test
from retailcausal.discovery.skeleton import (
    Judge,
    Removals,
    Votes,
    count_votes,
    find_skeleton,
)


@dataclass(frozen=True)
class PcSettings:
    """The options of :func:`pc`. ``spent`` counts regressors already taken out of the data."""

    alpha: float = 0.05
    max_depth: int | None = None
    rules: Rules | None = None
    test: str = "robust"
    spent: int = 0

    def __post_init__(self) -> None:
        require_fraction("alpha", self.alpha)
        require_choice("test", self.test, ("robust", "fisher"))
        if self.max_depth is not None:
            require_count("max_depth", self.max_depth, least=0)


class PcSearch(NamedTuple):
    """One run of PC, by column number."""

    start: np.ndarray
    removals: list[Removals]
    adjacent: np.ndarray
    votes: Votes
    pattern: Pattern


def search_data(values: np.ndarray, settings: PcSettings) -> PcSearch:
    """PC with a test of partial correlations."""
    critical = -NormalDist().inv_cdf(settings.alpha / 2)
    statistics = z_test(values, settings.test == "robust", critical, settings.spent)
    return search(Judge(statistics, critical), values.shape[1], settings)


def search(test: Judge, d: int, settings: PcSettings) -> PcSearch:
    """PC on d variables, with any test."""
    start, protected = ~np.eye(d, dtype=bool), np.zeros((d, d), dtype=bool)
    if (rules := settings.rules) is not None:
        start &= ~(rules.forbidden & rules.forbidden.T)
        protected = rules.required | rules.required.T
    depth = d if settings.max_depth is None else min(d, settings.max_depth)
    adjacent, removals = find_skeleton(test, start, protected, depth)
    votes = count_votes(test, adjacent, depth)
    return PcSearch(start, removals, adjacent, votes, orient(adjacent, votes, rules))
