"""Is there anything to factor, and how many factors are there?"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from retailcausal.checks import require_count, require_fraction
from retailcausal.display import Displayed
from retailcausal.sem.correlations import Correlations, correlations, rescale
from retailcausal.sem.extraction import unexplained
from retailcausal.sem.indices import chi2_tail


@dataclass(frozen=True, repr=False, eq=False)
class ParallelAnalysis(Displayed):
    """How many eigenvalues beat chance. ``table`` has each beside its threshold."""

    factors: int
    table: pd.DataFrame

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        headline = f"Parallel analysis keeps {self.factors} of {len(self.table)} factors"
        return headline, {"Leading eigenvalues": self.table.head(self.factors + 2)}


def parallel_analysis(
    data: Any = None,
    *,
    reduced: bool = False,
    level: float = 0.95,
    draws: int = 200,
    sample_cov: Any = None,
    sample_nobs: int | None = None,
    seed: int = 0,
) -> ParallelAnalysis:
    """Keep factors while the eigenvalue exceeds what independent items would give.

    The threshold is the ``level`` quantile of the same eigenvalue in ``draws`` Gaussian
    samples of the same size. The default seldom keeps too many factors, but can merge
    factors that correlate strongly. ``reduced=True`` puts squared multiple correlations
    on the diagonal, which finds weaker factors and more false ones.

    >>> from retailcausal.data import simulate_survey
    >>> parallel_analysis(simulate_survey().items.filter(like="sm")).factors
    1
    """
    require_fraction("level", level)
    require_count("draws", draws, least=20, most=100_000)
    require_count("seed", seed, least=0)
    sample = correlations(data, sample_cov, sample_nobs)
    rng, items = np.random.default_rng(seed), len(sample.items)
    chance = [
        eigenvalues(_chance_correlations(items, sample.nobs, rng), reduced)
        for _ in tqdm(range(draws), "Parallel analysis", delay=2, leave=False)
    ]
    observed = eigenvalues(sample.matrix, reduced)
    threshold = np.quantile(chance, level, axis=0)
    kept = np.logical_and.accumulate(observed > threshold)
    table = pd.DataFrame(
        {"eigenvalue": observed, "threshold": threshold, "kept": kept},
        index=pd.RangeIndex(1, items + 1, name="factor"),
    )
    return ParallelAnalysis(int(kept.sum()), table)


def eigenvalues(correlation: np.ndarray, reduced: bool = False) -> np.ndarray:
    """Eigenvalues, largest first; ``reduced`` first removes each item's own variance."""
    if reduced:
        correlation = correlation - np.diag(unexplained(correlation))
    return np.linalg.eigvalsh(correlation)[::-1]


def kaiser_meyer_olkin(correlation: np.ndarray) -> tuple[float, np.ndarray]:
    """Squared correlations as a share of those plus squared partial correlations.

    Returns the overall share and each item's. It nears 1 when common factors make the
    correlations, since holding the other items fixed then removes most of each.
    """
    partial = rescale(np.linalg.inv(correlation))[0]
    off_diagonal = ~np.eye(len(correlation), dtype=bool)
    plain = np.sum(correlation**2, axis=0, where=off_diagonal)
    both = (plain + np.sum(partial**2, axis=0, where=off_diagonal)).clip(1e-300)
    return float(plain.sum() / both.sum()), plain / both


def bartlett_test(sample: Correlations, loadings: np.ndarray) -> dict[str, float]:
    """Bartlett's test that these uncorrelated factors are enough.

    With no factors it is his test of sphericity: that the items are uncorrelated.
    """
    items, factors = loadings.shape
    implied = loadings @ loadings.T
    np.fill_diagonal(implied, 1)
    ratio = np.linalg.solve(implied, sample.matrix)
    discrepancy = np.trace(ratio) - np.linalg.slogdet(ratio)[1] - items
    rows = sample.nobs - 1 - (2 * items + 5) / 6 - 2 * factors / 3
    chisq = max(0.0, rows * discrepancy)
    df = degrees_of_freedom(items, factors)
    return {"chisq": float(chisq), "df": df, "pvalue": chi2_tail(chisq, df)}


def degrees_of_freedom(items: int, factors: int) -> int:
    """Correlations less free loadings, allowing for rotation."""
    return ((items - factors) ** 2 - items - factors) // 2


def _chance_correlations(items: int, rows: int, rng: np.random.Generator) -> np.ndarray:
    # Bartlett's decomposition of a Wishart matrix costs the same for any number of rows.
    root = np.tril(rng.standard_normal((items, items)), -1)
    np.fill_diagonal(root, np.sqrt(rng.chisquare(rows - 1 - np.arange(items))))
    root /= np.linalg.norm(root, axis=1, keepdims=True)
    return root @ root.T
