"""Named families of shocks, each with mean 0 and variance 1."""

from collections.abc import Callable

import numpy as np

from retailcausal.checks import require_choice, require_count

type Seed = int | np.random.Generator
type Sampler = Callable[[np.random.Generator, int], np.ndarray]


def occasional_cuts(share: float, noise: float) -> Sampler:
    """A sampler of price cuts: a fall of 1 in ``share`` of weeks, plus Gaussian noise.

    >>> cuts = occasional_cuts(0.25, noise=0.0)(np.random.default_rng(0), 100)
    >>> np.unique(cuts).round(2).tolist()
    [-1.73, 0.58]
    """
    spread = np.sqrt(share * (1 - share) + noise**2)
    return lambda rng, n: (
        (share - (rng.random(n) < share) + rng.normal(0, noise, n)) / spread
    )


def gamma(shape: float) -> Sampler:
    """A sampler of gamma shocks, whose skewness is ``2 / sqrt(shape)``.

    >>> bool(gamma(1.0)(np.random.default_rng(0), 100).min() > -1)
    True
    """
    return lambda rng, n: (rng.gamma(shape, size=n) - shape) / np.sqrt(shape)


def _lognormal(rng: np.random.Generator, n: int) -> np.ndarray:
    variance = 0.75**2
    return (rng.lognormal(-variance / 2, 0.75, n) - 1) / np.sqrt(np.expm1(variance))


SHOCKS: dict[str, Sampler] = {
    "gaussian": lambda rng, n: rng.standard_normal(n),
    "skewed": gamma(1.0),  # exponential
    "mildly skewed": gamma(4.0),  # chi-square with 8 degrees of freedom
    "lognormal": _lognormal,
    "heavy-tailed": lambda rng, n: rng.standard_t(5, n) * np.sqrt(3 / 5),
    "laplace": lambda rng, n: rng.laplace(0, np.sqrt(1 / 2), n),
    "bounded": lambda rng, n: rng.uniform(-np.sqrt(3), np.sqrt(3), n),
    "bimodal": occasional_cuts(0.5, noise=0.25),
    "promotion": occasional_cuts(0.15, noise=0.1),
}


def draw_shocks(family: str | Sampler, rows: int, seed: Seed = 0) -> np.ndarray:
    """Independent draws from a family in ``SHOCKS``, or from a function ``(rng, rows)``.

    >>> e = draw_shocks("promotion", 100_000)
    >>> round(float(e.std()), 1), bool(np.mean(e**3) < -1)
    (1.0, True)
    """
    require_count("rows", rows)
    if not callable(family):
        require_choice("shocks", family, SHOCKS)
        family = SHOCKS[family]
    return family(np.random.default_rng(seed), rows)
