r"""Causal orders scored by maximum likelihood.

Under any order :math:`\det(I - B) = 1`, so the log likelihood is a sum over equations,

.. math:: \ell = \sum_i \sum_t \log f_i(x_{it} - \textstyle\sum_j b_{ij} x_{jt}),

and orders that give a variable the same causes share its term. Each arrow is charged
:math:`\log d`, so that among many variables chance correlations earn nothing.
"""

from collections.abc import Iterator
from functools import cached_property, lru_cache, partial
from itertools import permutations
from math import log
from typing import NamedTuple

import numpy as np
import scipy

from retailcausal.discovery.independence import independence_test
from retailcausal.discovery.kernels.density import fit_equation
from retailcausal.discovery.kernels.direct import direct_order
from retailcausal.discovery.kernels.least_squares import screen
from retailcausal.discovery.knowledge import Rules

type Order = tuple[int, ...]
type Causes = frozenset[int]

# Up to this many variables, every order is scored.
MOST_SCORED = 6
# Screening by least squares can lose one of several causes that move together, so up
# to this many candidates are also tried all at once.
MOST_UNSCREENED = 12
# Scores are rounded to a power of two. Sums are then exact, so that orders which
# hold the same equations tie exactly, and rounding error never chooses among them.
GRAIN = 2.0**-16
# How many rows' log likelihoods are remembered, over all equations.
REMEMBERED = 2_000_000


class Equation(NamedTuple):
    """A fitted equation: each row's log likelihood, the shock, and a Gaussian's score."""

    rows: np.ndarray
    shock: np.ndarray
    gaussian: float


class Choice(NamedTuple):
    """The causes that serve a variable best, and the score that they earn it."""

    score: float
    causes: Causes


class Likelihood:
    """Scores the causal orders of standardised data, fitting each equation once."""

    def __init__(self, z: np.ndarray, correlation: np.ndarray, rules: Rules) -> None:
        self.z, self.correlation, self.rules = z, correlation, rules
        self.d, self.n = z.shape
        self.charge = log(self.d)
        self.fit = lru_cache(max(8, REMEMBERED // self.n))(partial(fit_causes, z))
        self._forbidden, self._required, self._after = (
            [
                frozenset(j for j, marked in enumerate(row) if marked)
                for row in rule.tolist()
            ]
            for rule in rules
        )
        self._scores: dict[tuple[int, Causes], float] = {}
        self._choices: dict[tuple[int, Causes], Choice] = {}
        self._tests: dict[Order, tuple[np.ndarray, np.ndarray]] = {}

    def __reduce__(self) -> tuple[type, tuple]:
        return Likelihood, (self.z, self.correlation, self.rules)  # without the caches

    @cached_property
    def orders(self) -> dict[Order, float]:
        """Every order that the prior knowledge allows, with its score."""
        allowed = filter(self.allows, permutations(range(self.d)))
        return {order: self.score(order) for order in allowed}

    @cached_property
    def best_order(self) -> Order:
        """The best of all orders or, for many variables, a local optimum."""
        if self.d > MOST_SCORED:
            start = direct_order(self.z, self.correlation, self.rules.after)
            return self._climb(tuple(start.tolist()))
        if self.d - 1 in map(len, self._after):
            # A variable known to come last adds the same to every order's score.
            allowed = filter(self.allows, permutations(range(self.d)))
            return max(allowed, key=lambda order: self.score(order[:-1]))
        return max(self.orders, key=self.orders.__getitem__)

    @cached_property
    def rank_correlation(self) -> np.ndarray:
        """The correlations of the variables' normal scores, kept invertible."""
        scores, grid = (
            np.empty_like(self.z),
            scipy.special.ndtri((np.arange(self.n) + 0.5) / self.n),
        )
        for row, ranked in zip(scores, self.z.argsort(), strict=True):
            row[ranked] = grid
        return scores @ scores.T / (grid @ grid) + 1e-9 * np.eye(self.d)

    def rivals(self, order: Order, cause: int, effect: int) -> dict[Order, float]:
        """The allowed orders that put ``effect`` first, scored: all, or the nearest two."""
        if self.d > MOST_SCORED:
            nearest = filter(self.allows, self._reversals(order, cause, effect))
            return {other: self.score(other) for other in nearest}
        return {
            other: score
            for other, score in self.orders.items()
            if other.index(effect) < other.index(cause)
        }

    def allows(self, order: Order) -> bool:
        """Whether the prior knowledge permits this order."""
        return all(
            self._after[i].isdisjoint(order[k:])
            for k, i in enumerate(order)
            if self._after[i]
        )

    def score(self, order: Order) -> float:
        """The log likelihood of an order, less the charge for its arrows."""
        return sum(choice.score for choice in self._along(order))

    def causes(self, order: Order) -> dict[int, Causes]:
        """The causes with which each variable earns its score."""
        return {i: one.causes for i, one in zip(order, self._along(order), strict=True)}

    def independence(self, order: Order) -> tuple[np.ndarray, np.ndarray]:
        """The statistics and p-values of the test that an order's shocks are independent.

        Where a shock barely moves in most weeks, the error of a least-squares coefficient
        is enough to look like dependence. The likelihood's own shocks are sharper.
        """
        if order not in self._tests:
            causes = self.causes(order)
            shocks = np.array([self.fit(i, causes[i]).shock for i in range(self.d)])
            self._tests[order] = independence_test(shocks.T, np.array(order))
        return self._tests[order]

    def _along(self, order: Order) -> Iterator[Choice]:
        earlier: Causes = frozenset()
        for i in order:
            yield self._choose(i, earlier)
            earlier |= {i}

    def _choose(self, effect: int, earlier: Causes) -> Choice:
        """The best that the earlier variables offer: any subset, or those screened in."""
        if (effect, earlier) not in self._choices:
            candidates, required = earlier - self._forbidden[effect], self._required[effect]
            if self.d <= MOST_SCORED:
                options = [
                    self._choose(effect, candidates - {j}) for j in candidates - required
                ]
            else:
                members = np.array(sorted(candidates), dtype=np.int64)
                kept = screen(self.correlation, effect, members, 2 * self.charge / self.n)
                options = [self._equation(effect, required.union(kept.tolist()))]
            if len(candidates) <= MOST_UNSCREENED:
                options.append(self._equation(effect, candidates))
            self._choices[effect, earlier] = max(options)
        return self._choices[effect, earlier]

    def _equation(self, effect: int, causes: Causes) -> Choice:
        if (effect, causes) not in self._scores:
            total = float(self.fit(effect, causes).rows.sum()) - self.charge * len(causes)
            self._scores[effect, causes] = round(total / GRAIN) * GRAIN
        return Choice(self._scores[effect, causes], causes)

    def _climb(self, order: Order) -> Order:
        """Reverse one arrow after another for as long as that raises the score."""
        start, score = None, self.score(order)
        while order != start:
            start = order
            for effect in start:
                for cause in sorted(self.causes(order)[effect]):
                    if order.index(cause) > order.index(effect):
                        continue
                    for rival, rival_score in self.rivals(order, cause, effect).items():
                        if rival_score > score:
                            order, score = rival, rival_score
        return order

    def _reversals(self, order: Order, cause: int, effect: int) -> Iterator[Order]:
        """Swap a pair, while the variables between keep as many arrows as they can.

        Either the cause's descendants follow it, or the effect's ancestors precede it.
        """
        first, last = order.index(cause), order.index(effect)
        between, causes = order[first + 1 : last], self.causes(order)
        descendants, ancestors = {cause}, set(causes[effect])
        for i in between:
            if causes[i] & descendants:
                descendants.add(i)
        for i in reversed(between):
            if i in ancestors:
                ancestors |= causes[i]
        for behind in (descendants, set(between) - ancestors):
            ahead = [i for i in between if i not in behind]
            after = [i for i in between if i in behind]
            yield (*order[:first], *ahead, effect, cause, *after, *order[last + 1 :])


def fit_causes(z: np.ndarray, effect: int, causes: Causes) -> Equation:
    """The equation of one row of ``z``, given some of the others."""
    return Equation(*fit_equation(z[effect], z.take(sorted(causes), axis=0)))
