"""DirectLiNGAM: find the first variable, regress it out of the rest, and repeat.

The first variable is the one that is independent of what it leaves unexplained in
every other (Shimizu et al. 2011). Pairs are compared by their entropies, as
Hyvärinen and Smith (2013) proposed.
"""

import numpy as np

from retailcausal.discovery.kernels import EXHAUSTED, compiled


@compiled
def _decay(x: float) -> float:
    """:math:`e^{-x}` for :math:`x \\ge 0`, as the 256th power of a short series.

    The library's ``exp`` takes one value at a time, which halves this method's speed.
    """
    t = min(x, 40.0) / 256
    y = 1 - t * (1 - t * (1 / 2 - t * (1 / 6 - t / 24)))
    for _ in range(8):
        y *= y
    return y


@compiled
def negentropy(x: np.ndarray, y: np.ndarray, slope: float) -> float:
    r"""How far from Gaussian the standardised residual :math:`u \propto y - slope\,x` is.

    The approximation is
    :math:`79.047\,(E \log\cosh u - 0.37457)^2 + 7.4129\,(E\,u e^{-u^2/2})^2`.
    """
    n, spread = len(x), np.sqrt(1 - slope**2)
    even = odd = 0.0
    # log cosh u = |u| + log((1 + exp(-2|u|)) / 2), with one logarithm for a block.
    for start in range(0, n, 512):
        xs, ys, product = x[start : start + 512], y[start : start + 512], 1.0
        for t in range(len(xs)):
            u = (ys[t] - slope * xs[t]) / spread
            product *= (1 + _decay(2 * abs(u))) / 2
            even += abs(u)
            odd += u * _decay(u * u / 2)
        even += np.log(product)
    return 79.047 * (even / n - 0.37457) ** 2 + 7.4129 * (odd / n) ** 2


@compiled
def direct_order(z: np.ndarray, correlation: np.ndarray, before: np.ndarray) -> np.ndarray:
    """The causal order of standardised data. ``before[i, j]`` puts j ahead of i."""
    d, n = z.shape
    z, r, order, left = z.copy(), correlation.copy(), np.empty(d, np.int64), np.arange(d)
    # Entry [i, j] is the negentropy of i's residual on j, and [i, i] that of i itself.
    shape, defeats = np.empty((d, d)), r * r
    for i in left:
        shape[i, i] = negentropy(z[i], z[i], 0.0)
    for place in range(d):
        first = order[place] = _least_opposed(z, r, shape, defeats, left, before)
        left, spread = left[left != first], np.sqrt(np.abs(1 - r[first] ** 2))
        for i in left:
            shape[i, i] = shape[i, first]
            for t in range(n):
                z[i, t] = (z[i, t] - r[i, first] * z[first, t]) / spread[i]
            for j in left:
                r[i, j] = (r[i, j] - r[i, first] * r[j, first]) / (spread[i] * spread[j])
    return order


@compiled
def _least_opposed(
    z: np.ndarray,
    r: np.ndarray,
    shape: np.ndarray,
    defeats: np.ndarray,
    left: np.ndarray,
    before: np.ndarray,
) -> int:
    """The variable with the least sum of squared defeats against the others.

    The sums only grow, so the least so far always meets its next opponent, and wins once
    it has met them all. Those who beat it last time come first, so most pairs never meet.
    """
    against, met = np.full(len(z), np.inf), np.zeros(r.shape, np.bool_)
    for i in left:
        against[i] = np.inf if before[i][left].any() else 0.0
    while True:
        i, j = against.argmin(), -1
        for k in left:
            if k != i and not met[i, k] and (j < 0 or defeats[i, k] > defeats[i, j]):
                j = k
        if j < 0:
            return int(i)
        if 1 - r[i, j] ** 2 < EXHAUSTED:
            raise np.linalg.LinAlgError("The variables are linearly dependent.")
        met[i, j] = met[j, i] = True
        shape[j, i] = negentropy(z[i], z[j], r[i, j])
        shape[i, j] = negentropy(z[j], z[i], r[i, j])
        # The true direction has the less Gaussian pair of cause and residual.
        ratio = shape[i, i] + shape[j, i] - shape[j, j] - shape[i, j]
        against[i if ratio < 0 else j] += ratio**2
        defeats[i, j], defeats[j, i] = -ratio, ratio
