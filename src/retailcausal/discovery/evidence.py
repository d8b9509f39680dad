r"""Which of LiNGAM's arrows the data decide. One rule serves all three methods.

An arrow is decided if it survives each rival explanation below. Otherwise its reason
names the first that is left standing.

*tied values*
    A twentieth of the rows repeat one value of either variable. A count, a rating or a
    censored effect looks like a non-Gaussian cause, and a linear effect of a continuous
    cause has no ties.
*dependent shocks*
    The pair's shocks fail the test of independence at 0.05, as under a hidden cause.
*model rejected*
    Some other pair fails it at 0.001, after Bonferroni's correction.
*weak evidence*
    Neither shock improves on a Gaussian by :math:`1 + 2 \log d` in log likelihood, or the
    log likelihood ratio against the best reversed order is within :func:`margin`.
*few events*
    That ratio is within its standard error over rows, or without the wild rows it falls
    to 2 or to half the margin.
*curved reverse*
    The reversed order does as well when its arrow may be a cubic with a changing spread.
*curved scale*
    So do two Gaussian variables on curved scales, which have no direction.

Those last two can make a cause look non-Gaussian, but seldom the effect's shock. So the
ratio against each, plus half of that shock's improvement on a Gaussian, must exceed 3.
They are not tried on a ratio above 40: so strong a curve fails the test of independence.

An arrow that is required, or whose reverse is forbidden, is decided and marked *assumed*.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from math import inf, log, sqrt

import numpy as np

from retailcausal.discovery.estimation import Estimate
from retailcausal.discovery.kernels.density import fit_equation
from retailcausal.discovery.likelihood import (
    Causes,
    Equation,
    Likelihood,
    Order,
    fit_causes,
)
from retailcausal.graphs import ASSUMED, DEPENDENT_SHOCKS, WEAK_EVIDENCE

TIED_VALUES = "tied values"
MODEL_REJECTED = "model rejected"
FEW_EVENTS = "few events"
CURVED_REVERSE = "curved reverse"
CURVED_SCALE = "curved scale"

MOST_TIES = 0.05
PAIR_LEVEL, MODEL_LEVEL = 0.05, 0.001
LEAST_RATIO, LEAST_AGAINST_CURVES, BEYOND_CURVES = 2.0, 3.0, 40.0
FIGURES = (
    "ties",
    "independence_p",
    "model_p",
    "non_gaussianity",
    "log_ratio",
    "direction_z",
    "trimmed_ratio",
    "curved_ratio",
    "effect_non_gaussianity",
    "copula_ratio",
)


def margin(rows: int) -> float:
    r"""The log likelihood ratio that an arrow needs against its reverse.

    It is :math:`(n - 50)/40`, but at least 2 and at most :math:`0.8\sqrt n`.
    A fixed margin would do if the model were sure to hold. But a hidden cause too
    faint for the test of independence still tilts each row a little one way, so the
    margin grows with the rows. In large samples the tilt that can escape the test
    shrinks like :math:`1/\sqrt n`, and any true arrow passes in the end. The
    constants come from pilot simulations; ``benchmarks/`` measures what they cost.

    >>> margin(250), margin(10_000)
    (5.0, 80.0)
    """
    return min(max(LEAST_RATIO, (rows - 50) / 40), 0.8 * sqrt(rows))


@dataclass
class Evidence:
    """The case for one arrow. Each figure is computed only when the rule reaches it.

    ``ties`` is the larger of the two variables' :func:`tied_shares`.
    """

    likelihood: Likelihood
    order: Order
    cause: int
    effect: int
    ties: float

    @property
    def reason(self) -> str:
        """The first rival explanation that is not excluded, if there is one."""
        (forbidden, required, _), (d, n) = self.likelihood.rules, self.likelihood.z.shape
        if required[self.effect, self.cause] or forbidden[self.cause, self.effect]:
            return ASSUMED
        if self.ties >= MOST_TIES:
            return TIED_VALUES
        if self.independence_p < PAIR_LEVEL:
            return DEPENDENT_SHOCKS
        if self.model_p < MODEL_LEVEL:
            return MODEL_REJECTED
        if self.non_gaussianity <= 1 + 2 * log(d) or self.log_ratio <= margin(n):
            return WEAK_EVIDENCE
        if self.direction_z <= 1 or self.trimmed_ratio <= max(LEAST_RATIO, margin(n) / 2):
            return FEW_EVENTS
        if self.log_ratio > BEYOND_CURVES:
            return ""
        bar = LEAST_AGAINST_CURVES - self.effect_non_gaussianity / 2
        if self.curved_ratio <= bar:
            return CURVED_REVERSE
        if self.copula_ratio <= bar:
            return CURVED_SCALE
        return ""

    @property
    def independence_p(self) -> float:
        """The p-value of the test that the pair's shocks are independent."""
        return self.likelihood.independence(self.order)[1][self.effect, self.cause]

    @property
    def model_p(self) -> float:
        """The least such p-value of any pair, times the number of pairs."""
        pvalues, d = self.likelihood.independence(self.order)[1], self.likelihood.d
        return min(1.0, np.fmin.reduce(pvalues, axis=None) * d * (d - 1) / 2)

    @property
    def non_gaussianity(self) -> float:
        """How far the less Gaussian shock of the pair improves on a Gaussian's likelihood."""
        return max(self._improvement(self.cause), self._improvement(self.effect))

    @property
    def effect_non_gaussianity(self) -> float:
        """The same, for the effect's shock."""
        return self._improvement(self.effect)

    @cached_property
    def log_ratio(self) -> float:
        """The log likelihood ratio against the best order that reverses the arrow."""
        return self._charged(self._differences(self.likelihood.fit))

    @property
    def direction_z(self) -> float:
        """Vuong's statistic: that ratio over its standard error."""
        gaps = self._differences(self.likelihood.fit)
        return self.log_ratio / max(gaps.std() * sqrt(len(gaps)), 1e-9)

    @property
    def trimmed_ratio(self) -> float:
        """The ratio refitted without rows that hold a tenth of a shock's variance, 5 sd out.

        One mistyped price looks like a heavy-tailed shock that moves nothing else.
        """
        fit, z = self.likelihood.fit, self.likelihood.z
        involved = {self.cause, *self._theirs}
        shocks = np.array([fit(i, self._ours[i]).shock for i in involved])
        squares = (shocks - shocks.mean(axis=1, keepdims=True)) ** 2
        limit = max(25 / z.shape[1], 0.1) * squares.sum(axis=1, keepdims=True)
        tame = (squares < limit).all(axis=0)
        if tame.all():
            return self.log_ratio
        refit = partial(fit_causes, z.compress(tame, axis=1))
        try:
            return self._charged(self._differences(refit))
        except np.linalg.LinAlgError:  # A variable moves in the wild rows alone.
            return 0.0

    @property
    def curved_ratio(self) -> float:
        """The ratio when the reversed arrow may be a cubic, with a changing spread.

        The spread is worth :math:`n r^2 / 2`, where r is the correlation of the size of
        the cubic's residual with the effect.
        """
        z, causes = self.likelihood.z, self._theirs.get(self.cause, self._ours[self.cause])
        y, line = z[self.effect], self.likelihood.fit(self.cause, causes).rows.sum()
        terms = np.array([*(z[j] for j in causes | {self.effect}), y * y, y * y * y])
        try:
            rows, shock, _ = fit_equation(z[self.cause], terms)
        except np.linalg.LinAlgError:  # Too few values, or too few rows, for a cubic.
            return -inf
        size = abs(shock - shock.mean())
        spread = (size @ y) ** 2 / (2 * len(y) * size.var() + 1e-100)
        return self.log_ratio - (rows.sum() - line) - spread

    @property
    def copula_ratio(self) -> float:
        r"""What the arrow adds to the log likelihood, less what a Gaussian copula adds.

        The copula adds :math:`-n \log(1 - r^2) / 2`, where r is the correlation of the
        pair's normal scores, given those of the effect's other causes.
        """
        fit, causes = self.likelihood.fit, self._ours[self.effect]
        others = causes - {self.cause}
        members = [self.cause, self.effect, *others]
        p = np.linalg.inv(self.likelihood.rank_correlation[members][:, members])
        copula = -self.likelihood.n / 2 * log(1 - p[0, 1] ** 2 / (p[0, 0] * p[1, 1]))
        arrow = fit(self.effect, causes).rows.sum() - fit(self.effect, others).rows.sum()
        return arrow - copula

    @cached_property
    def _ours(self) -> dict[int, Causes]:
        return self.likelihood.causes(self.order)

    @cached_property
    def _theirs(self) -> dict[int, Causes]:
        """The equations in which the best reversed order differs from ours."""
        likelihood, cause, effect = self.likelihood, self.cause, self.effect
        # An arrow that the likelihood does without has no evidence of its own. Another
        # method's order can be far from the best, and hold arrows that only mend it.
        rivals, best = likelihood.rivals(self.order, cause, effect), likelihood.best_order
        if best.index(effect) < best.index(cause):
            rivals[best] = likelihood.score(best)
        elif cause not in likelihood.causes(best)[effect]:
            return {}
        if not rivals or cause not in self._ours[effect]:
            return {}
        theirs = likelihood.causes(max(rivals, key=rivals.__getitem__))
        return {i: causes for i, causes in theirs.items() if causes != self._ours[i]}

    def _differences(self, fit: Callable[[int, Causes], Equation]) -> np.ndarray:
        """Each row's log likelihood under our order, less that under the reversed one."""
        gaps = [
            fit(i, self._ours[i]).rows - fit(i, c).rows for i, c in self._theirs.items()
        ]
        return sum(gaps, np.zeros(1))

    def _charged(self, gaps: np.ndarray) -> float:
        extra = sum(len(self._ours[i]) - len(causes) for i, causes in self._theirs.items())
        return float(gaps.sum()) - self.likelihood.charge * extra

    def _improvement(self, variable: int) -> float:
        equation = self.likelihood.fit(variable, self._ours[variable])
        return float(equation.rows.sum() - equation.gaussian)


def weigh_arrows(estimate: Estimate, observed: np.ndarray) -> list[Evidence]:
    """The evidence on each kept arrow. ``observed`` is the data before any VAR."""
    sample = estimate.sample
    order, ties = tuple(sample.places[estimate.order].tolist()), tied_shares(observed)
    places = sample.places.tolist()
    return [
        Evidence(sample.likelihood, order, places[j], places[i], max(ties[j], ties[i]))
        for j, i in kept_arrows(estimate)
    ]


def tied_shares(x: np.ndarray) -> list[float]:
    """For each column, the share of rows that repeat its commonest value.

    >>> tied_shares(np.array([[0.0, 1], [0, 2], [0, 3], [5, 4]]))
    [0.5, 0.0]
    """
    shares = []
    for column in np.sort(x.T.copy()):
        same = column[1:] - column[:-1] <= 1e-12 * (column[-1] - column[0])
        runs = np.flatnonzero(same) - np.arange(np.count_nonzero(same))  # one number a run
        shares.append(int(np.bincount(runs, minlength=1).max()) / len(x))
    return shares


def shock_independence(estimate: Estimate) -> tuple[np.ndarray, np.ndarray]:
    """Statistics and p-values of the test of independent shocks, for each pair of columns."""
    sample = estimate.sample
    order = tuple(sample.places[estimate.order].tolist())
    statistics, pvalues = sample.likelihood.independence(order)
    pairs = sample.places[:, None], sample.places
    return statistics[pairs], pvalues[pairs]


def kept_arrows(estimate: Estimate) -> list[tuple[int, int]]:
    """The (cause, effect) pairs that survived pruning, in the causal order."""
    order, kept = estimate.order.tolist(), (estimate.coefficients != 0).tolist()
    return [(cause, effect) for cause in order for effect in order if kept[effect][cause]]
