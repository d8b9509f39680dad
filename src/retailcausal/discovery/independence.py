"""A test of whether fitted shocks are independent, in time linear in the rows."""

import numpy as np
import scipy

WAVES = np.arange(1, 7)
# Two sets of products, and the share of the test's level that each may spend. The six
# smoothest catch most dependence. Lumpy shocks can hide it from all but the finer ones.
TERMS = [(np.add.outer(WAVES, WAVES) <= 4, 0.8), (np.add.outer(WAVES, WAVES) > 0, 0.2)]


def independence_test(
    shocks: np.ndarray, order: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    r"""Chi-square statistics and p-values for every pair of columns, NaN on the diagonal.

    Least squares makes shocks uncorrelated whether or not the model is right, so the
    test correlates *curved* functions of them: orthonormal waves :math:`f_1, \dots, f_6`
    of rising frequency. If two shocks are independent, each
    :math:`\sqrt n\,\overline{f_a(e_i) f_b(e_j)}` is standard normal. A statistic sums
    their squares, less the one combination that an error in the fitted coefficient
    would move. One sum takes :math:`a + b \le 4` and another all 36; the more
    significant is returned, with Bonferroni's correction.

    ``order`` lists the columns, causes first. Without it, as for ICA's sources, a
    coefficient is taken to have been fitted each way, which costs some power.

    >>> e = np.random.default_rng(0).exponential(size=(500, 3))
    >>> e[:, 2] = (e[:, 2] - 1) * e[:, 0]  # uncorrelated with column 0, yet dependent
    >>> _, pvalue = independence_test(e)
    >>> bool(pvalue[0, 1] > 0.05), bool(pvalue[0, 2] < 0.001)
    (True, True)
    """
    (n, d), k = shocks.shape, len(WAVES)
    e = shocks.T - shocks.T.mean(axis=1, keepdims=True)
    e /= np.sqrt(np.vecdot(e, e) / n)[:, None]
    waves, slopes = _waves(e)
    means, flat = waves.mean(axis=2), waves.reshape(d * k, n)
    products = flat @ flat.T / n - np.outer(means, means)
    products = products.reshape(d, k, d, k).transpose(0, 2, 1, 3)
    # A coefficient's error, of order 1/sqrt(n), blurs a wave by its slope. Adding the
    # blur silences waves that vary by little more, as when a shock has only two values.
    blur = (slopes @ slopes.mT / slopes.shape[2] + 1e-3 * np.eye(k)) / n
    whitening = np.linalg.inv(np.linalg.cholesky(products[range(d), range(d)] + blur))
    products = whitening[:, None] @ products @ whitening.mT
    loadings = np.matvec(whitening, np.matvec(waves, e))
    slopes = np.matvec(whitening, slopes.mean(axis=2))
    # If shock i still holds a little of shock j, the products move this way.
    drift = np.einsum("ia,jb->ijab", slopes, loadings)

    statistic, pvalue = np.zeros((d, d)), np.full((d, d), np.inf)
    for terms, share in TERMS:
        left = _without(products[..., terms], drift[..., terms])
        if order is None:
            backward = drift.transpose(1, 0, 3, 2)[..., terms]
            left = _without(left, _without(backward, drift[..., terms]))
        chi_square = n * (left**2).sum(axis=2)
        p = scipy.special.chdtrc(left.shape[2] - 1 - (order is None), chi_square) / share
        statistic, pvalue = (
            np.where(p < pvalue, chi_square, statistic),
            np.minimum(p, pvalue),
        )

    rank = np.arange(d) if order is None else np.argsort(order)
    return _by_pair(statistic, rank), _by_pair(np.minimum(pvalue, 1), rank)


def _waves(e: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cosines of the shocks squeezed into (0, pi), and their slopes in up to 10,000 rows.

    Ranks are the usual way to squeeze. But in weeks of tied prices, the ranks of a
    residual copy those of the regressor however small the coefficient's error.
    """
    # Single precision is ample for the waves, and several times quicker.
    t = np.tanh(e[:, None].astype(np.float32) / 2.5)
    frequencies = (np.pi / 2 * WAVES[:, None]).astype(np.float32)
    some = t[..., :: 1 + e.shape[1] // 10_000]
    slopes = np.sin(frequencies * (1 + some)) * frequencies * (some**2 - 1) / 2.5
    waves = np.empty((len(e), len(WAVES), e.shape[1]))
    return np.cos(frequencies * (1 + t), out=waves), slopes.astype(float)


def _without(vectors: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """Vectors along the last axis, less their projections on ``direction``."""
    along = (vectors * direction).sum(axis=-1, keepdims=True)
    length = (direction**2).sum(axis=-1, keepdims=True)
    return vectors - along / (length + 1e-100) * direction


def _by_pair(matrix: np.ndarray, rank: np.ndarray) -> np.ndarray:
    """A symmetric matrix of the entries whose row comes later than their column."""
    symmetric = np.where(rank[:, None] > rank, matrix, matrix.T)
    np.fill_diagonal(symmetric, np.nan)
    return symmetric
