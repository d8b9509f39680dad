"""Rotation: of all the loadings that fit equally well, find the simplest to read."""

import numpy as np
from statsmodels.multivariate.factor_rotation import rotate_factors

# A rotated solution: its criterion (lower is simpler), loadings and factor correlations.
type Rotated = tuple[float, np.ndarray, np.ndarray]
RANDOM_STARTS = 3


def rotate(
    loadings: np.ndarray, rotation: str, tolerance: float, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Rotated loadings and factor correlations, the largest factor first."""
    factors = loadings.shape[1]
    # Fixing the signs first makes the result independent of the items' order.
    loadings, correlations = _arrange(loadings, np.eye(factors))
    if rotation == "none" or factors == 1:
        return loadings, correlations
    search = ROTATIONS[rotation]
    best = search(loadings, np.eye(factors), tolerance)
    # The unrotated axes can be a saddle point, or lead to a local optimum.
    for noise in np.random.default_rng(seed).normal(size=(RANDOM_STARTS, factors, factors)):
        other = search(loadings, np.linalg.qr(noise)[0], tolerance)
        if other[0] < best[0] - 1e-3 * abs(best[0]) - 1e-9:
            best = other
    return _arrange(*best[1:])


def variance_by_factor(loadings: np.ndarray, correlations: np.ndarray) -> np.ndarray:
    """The diagonal of Phi L'L: sums of squared loadings, when factors are uncorrelated."""
    return np.diag(correlations @ loadings.T @ loadings)


def _varimax(loadings: np.ndarray, turn: np.ndarray, tolerance: float) -> Rotated:
    """Maximise the variance of the squared loadings, with rows scaled to unit length.

    The steps and the stopping rule give R's results. statsmodels has neither them nor
    Kaiser's scaling of the rows.
    """
    unit = loadings / np.linalg.norm(loadings, axis=1, keepdims=True).clip(1e-12)
    gain = 0.0
    for _ in range(1000):
        turned = unit @ turn
        gradient = unit.T @ (turned * (turned**2 - np.mean(turned**2, axis=0)))
        left, values, right = np.linalg.svd(gradient)
        turn, before, gain = left @ right, gain, values.sum()
        if gain < before * (1 + tolerance):
            break
    return -np.var((unit @ turn) ** 2, axis=0).sum(), loadings @ turn, np.eye(len(turn))


def _oblimin(loadings: np.ndarray, turn: np.ndarray, tolerance: float) -> Rotated:
    """Minimise the products of an item's squared loadings on different factors."""
    pattern, turn = rotate_factors(
        loadings, "oblimin", 0, "oblique", T=turn, tol=tolerance, max_tries=5000
    )
    products = (pattern**2).T @ pattern**2
    return products.sum() - np.trace(products), pattern, turn.T @ turn


def _arrange(
    loadings: np.ndarray, correlations: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(-variance_by_factor(loadings, correlations), kind="stable")
    moves = np.diag(np.where(loadings.sum(axis=0) < 0, -1.0, 1.0))[:, order]
    return loadings @ moves, moves.T @ correlations @ moves


ROTATIONS = {"oblimin": _oblimin, "varimax": _varimax}
