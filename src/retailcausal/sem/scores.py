"""Factor scores: each row's factors, estimated from the values that it has."""

import numpy as np

from retailcausal.sem.correlations import rescale
from retailcausal.sem.missing import Filled
from retailcausal.sem.ram import PATH, Implied
from retailcausal.sem.sample import Incomplete


def regression_scores(implied: Implied, rows: np.ndarray) -> np.ndarray:
    r"""Each factor's expected value, :math:`E\eta + C_{\eta y}\Sigma^{-1}(y - \mu)`."""
    p, sample = implied.ram.p, Incomplete(rows)
    filled = Filled(sample, implied.mu, np.linalg.inv(implied.sigma))
    deviations = filled.deviations[np.argsort(sample.order)]
    scores = implied.means[p:] + deviations @ filled.precision @ implied.C[:p, p:]
    return np.where(np.isnan(rows).all(axis=1, keepdims=True), np.nan, scores)


def bartlett_scores(implied: Implied, rows: np.ndarray) -> np.ndarray:
    """The factor values that best fit a row, by weighted least squares on its items.

    A score is NaN where the row's items do not determine it, as for a second-order factor.
    """
    ram, p = implied.ram, implied.ram.p
    # An observed cause stands for itself; every other observed variable is an item.
    causes = np.isin(np.arange(p), ram.column[ram.kind == PATH])
    sd = np.sqrt(np.abs(np.diag(implied.C)))
    effects = np.where(causes[:, None], np.eye(p, len(sd)), implied.A[:p]) * sd
    design = np.hstack([effects[:, p:], effects[:, :p][:, causes]])
    factors, scores = len(sd) - p, np.full((len(rows), len(sd) - p), np.nan)
    patterns, pattern_of = np.unique(~np.isnan(rows), axis=0, return_inverse=True)
    groups = np.split(np.argsort(pattern_of), np.cumsum(np.bincount(pattern_of))[:-1])
    for seen, group in zip(patterns, groups, strict=True):
        weighted = np.linalg.solve(implied.sigma[np.ix_(seen, seen)], design[seen])
        normal = design[seen].T @ weighted
        undo = np.linalg.pinv(normal, rtol=1e-10, hermitian=True)
        found = (rows[np.ix_(group, seen)] - implied.mu[seen]) @ weighted @ undo
        determined = np.diag(undo @ normal)[:factors] > 1 - 1e-6
        scores[group] = np.where(determined, found[:, :factors] * sd[p:], np.nan)
    return scores + implied.means[p:]


def determinacy(implied: Implied) -> np.ndarray:
    """Each factor's correlation with its regression score."""
    p = implied.ram.p
    across = implied.C[p:, :p] / rescale(implied.C)[1][p:, None]
    return np.sqrt(np.vecdot(across @ np.linalg.inv(implied.sigma), across))
