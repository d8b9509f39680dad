"""The distributions that a child may have, each set by a location and a spread.

TensorFlow Probability scores them in training, which needs gradients. SciPy does so
afterwards, so that opening a network and predicting do not wait for JAX.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats
from scipy.special import expit, log_expit, log_ndtr, ndtr, ndtri

FAMILIES = ("real", "lognormal", "gamma", "count", "binary", "rating")
LOG_LINKED = ("lognormal", "gamma", "count")
# A location beyond this is a runaway draw, whose exponential would overflow.
LARGEST_LOG = 60.0
FAR = 8.0  # standard deviations


@dataclass(frozen=True, eq=False)
class Outcome:
    r"""A child's distribution, at a location :math:`m` and a spread :math:`s`.

    ========= ======================================================================
    real      Normal, with mean :math:`m` and standard deviation :math:`s`
    lognormal The logarithm is normal
    gamma     Mean :math:`\mu = e^m` and variance :math:`s^2 \mu^2`
    count     Negative binomial: mean :math:`\mu = e^m`, variance :math:`\mu + s^2 \mu^2`
    binary    Bernoulli, with log odds :math:`m`
    rating    The number of ``cuts`` that a normal variable exceeds (ordered probit)
    ========= ======================================================================

    It describes ``(value - origin) / step``. With ``zeros``, a third number is the log
    odds of an extra zero. A network's outputs give each as ``centre + unit * output``.
    """

    family: str
    origin: float = 0.0
    step: float = 1.0
    zeros: bool = False
    whole: bool = False
    cuts: tuple[float, ...] = ()
    centre: tuple[float, ...] = (0.0, 0.0, 0.0)
    unit: tuple[float, ...] = (1.0, 1.0, 1.0)

    @property
    def ends(self) -> tuple[float, float] | None:
        """The lowest and highest value of a rating or a binary child."""
        top = self.origin + self.step * (len(self.cuts) or 1)
        return (self.origin, top) if self.family in ("rating", "binary") else None

    def encode(self, values: np.ndarray) -> np.ndarray:
        """Values as the distribution sees them. One past an end counts as that end."""
        y = ((values - self.origin) / self.step).astype(np.float32)
        if self.ends:
            return y.round().clip(0, len(self.cuts) or 1)
        if self.whole and self.family in ("lognormal", "gamma") and not self.zeros:
            return np.where(y == 0, 0.5, y)  # Something small, rounded down.
        return y

    def targets(self, y: np.ndarray) -> np.ndarray:
        """The rows that :class:`Score` reads. Constants travel here, to spare compiling."""
        ends = _between(self.cuts, y) if self.family == "rating" else (y, y)
        return np.column_stack(np.broadcast_arrays(*ends, *self.centre, *self.unit))

    def at(self, *outputs: np.ndarray) -> Distribution:
        """The distribution at a network's outputs."""
        scaled = zip(self.centre, self.unit, outputs, strict=False)
        return Distribution(self, *(c + u * np.asarray(t, float) for c, u, t in scaled))


class Distribution:
    """An :class:`Outcome` at given locations and spreads, in SciPy."""

    def __init__(self, outcome: Outcome, m: Any, s: Any, zero_logit: Any = None) -> None:
        self.outcome, self.zero_logit = outcome, zero_logit if outcome.zeros else None
        mean = np.exp(np.clip(m, -LARGEST_LOG, LARGEST_LOG))
        self.law: Any
        self.shapes: tuple[Any, ...]
        match outcome.family:
            case "real":
                self.law, self.shapes = stats.norm, (m, s)
            case "lognormal":
                self.law, self.shapes = stats.lognorm, (s, 0, mean)
            case "gamma":
                self.law, self.shapes = stats.gamma, (s**-2, 0, mean * s**2)
            case "count":
                self.law, self.shapes = stats.nbinom, (s**-2, 1 / (1 + mean * s**2))
            case "binary":
                self.law, self.shapes = stats.bernoulli, (expit(np.clip(m, -30, 30)),)
            case _:
                self.law, self.shapes = _OrderedProbit(outcome.cuts), (m, s)

    def log_density(self, y: np.ndarray) -> np.ndarray:
        """The log density of ``y``, or for a discrete family its log probability."""
        discrete = hasattr(self.law, "logpmf")
        score = (self.law.logpmf if discrete else self.law.logpdf)(y, *self.shapes)
        if self.zero_logit is None:
            return score
        score, zero = score + log_expit(-self.zero_logit), log_expit(self.zero_logit)
        return np.where(y == 0, np.logaddexp(zero, score) if discrete else zero, score)

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the variance."""
        mean, variance = self.law.stats(*self.shapes)
        zero = 0 if self.zero_logit is None else expit(self.zero_logit)
        return (1 - zero) * mean, (1 - zero) * (variance + zero * mean**2)

    def draw(self, u: np.ndarray) -> np.ndarray:
        """Turn uniform numbers into draws, the larger into the larger."""
        zero = 0 if self.zero_logit is None else expit(np.minimum(self.zero_logit, 30))
        rest = np.maximum((u - zero) / (1 - zero), 1e-12)
        return np.where(u < zero, 0, self.law.ppf(rest, *self.shapes))

    def sample(self, u: np.ndarray) -> np.ndarray:
        """A :meth:`draw` in the data's units."""
        return self.outcome.origin + self.outcome.step * self.draw(u)


@dataclass(frozen=True)
class _OrderedProbit:
    """What SciPy lacks, under SciPy's names."""

    cuts: tuple[float, ...]

    def logpmf(self, y: np.ndarray, m: Any, s: Any) -> np.ndarray:
        below, above = _between(self.cuts, np.nan_to_num(y))
        low, high = map(log_ndtr, _lower_tail((below - m) / s, (above - m) / s))
        return np.where(np.isnan(y), np.nan, high + np.log(-np.expm1(low - high - 1e-300)))

    def stats(self, m: Any, s: Any) -> tuple[Any, Any]:
        mean = square = 0
        for level, cut in enumerate(self.cuts, 1):
            reached = ndtr((m - cut) / s)
            mean, square = mean + reached, square + (2 * level - 1) * reached
        return mean, np.maximum(square - mean**2, 0)

    def ppf(self, u: np.ndarray, m: Any, s: Any) -> np.ndarray:
        return np.searchsorted(self.cuts, m + s * ndtri(u))


@dataclass(frozen=True)
class Score:
    """A family at a network's ``outputs``, in TensorFlow Probability."""

    family: str
    outputs: tuple[Any, ...]

    def log_prob(self, targets: Any) -> Any:
        """The log-likelihood of each row of :meth:`Outcome.targets`."""
        from retailcausal.network.backend import tfd

        xp, (y, above, *constants) = targets.__array_namespace__(), targets.T
        scaled = zip(constants[:3], constants[3:], self.outputs, strict=False)
        m, s, *zero_logit = (centre + unit * t for centre, unit, t in scaled)
        positive = xp.where(y > 0, y, 1)  # A NaN spoils a gradient even where it is unused.
        match self.family:
            case "real":
                score = tfd.Normal(m, s).log_prob(y)
            case "lognormal":
                score = tfd.LogNormal(m, s).log_prob(positive)
            case "gamma":
                score = tfd.Gamma(s**-2, log_rate=-m - 2 * xp.log(s)).log_prob(positive)
            case "count":
                score = tfd.NegativeBinomial(s**-2, logits=m + 2 * xp.log(s)).log_prob(y)
            case "binary":
                score = tfd.Bernoulli(m).log_prob(y)
            case _:
                ends = xp.stack(_lower_tail((y - m) / s, (above - m) / s))
                # Far out, the cdf underflows. Slide the interval in, and charge for the slide.
                slide = xp.maximum(-FAR - ends[1], 0)
                low, high = tfd.Normal(0.0, 1.0).cdf(ends + slide)
                score = xp.log(xp.maximum(high - low, 1e-30)) - slide * (FAR + slide / 2)
        if not zero_logit:
            return score
        zero, other = map(tfd.Bernoulli(*zero_logit).log_prob, (1, 0))
        if self.family == "count":
            zero = xp.logaddexp(zero, other + score)
        return xp.where(y == 0, zero, other + score)


def _between(cuts: tuple[float, ...], y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cuts below and above each level. The outermost stand for infinity."""
    ends, level = np.array([-1e4, *cuts, 1e4]), y.astype(int)
    return ends[level], ends[level + 1]


def _lower_tail(low: Any, high: Any) -> tuple[Any, Any]:
    """An interval of equal normal probability, on the side where the cdf is precise."""
    xp = low.__array_namespace__()
    return xp.where(low > 0, -high, low), xp.where(low > 0, -low, high)
