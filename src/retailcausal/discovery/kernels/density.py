"""One equation's likelihood, with a density for its shock that is learnt from the data.

Four families compete. Student's t has heavy tails, :math:`\\exp(-|e|^3)` has light ones,
and a Gaussian stretched on one side is skewed; none has a shape to tune. A mixture of two
bells can be spiked or two-peaked, and pays for its three extra parameters as in Akaike's
criterion. Each is fitted together with the coefficients, starting from least squares.

Residuals are in units of their least-squares standard deviation throughout, and
log densities omit a constant such that a standard Gaussian would score 0 on average.
"""

from math import lgamma

import numpy as np

from retailcausal.discovery.kernels import EXHAUSTED, compiled
from retailcausal.discovery.kernels.least_squares import dot, subtract

# Degrees of freedom of the heavy-tailed t, and of the mixture's two, which are all but
# Gaussian and several times quicker to evaluate.
HEAVY, BELL = 6, 31
HEAVY_CONSTANT, BELL_CONSTANT = (
    lgamma((v + 1) / 2) - lgamma(v / 2) - np.log(v / 2) / 2 for v in (HEAVY, BELL)
)
STRETCH = 4.0
HEAVY_STEPS, NEWTON_STEPS, TRIAL_STEPS, MIXTURE_STEPS = 5, 3, 5, 15
# The families are tried on at most this many evenly spaced rows. In a longer table,
# those whose log likelihood comes close to the best are then fitted to every row.
TRIAL_ROWS, CLOSE = 2500, 10.0
MIXTURE_CHARGE = 3.0
# Tied prices would let a component shrink to a point of infinite likelihood. The
# floor is a share of the shock's own variance. Were it a share of the least-squares
# variance, a needless cause could earn its place merely by lowering the floor.
LEAST_VARIANCE = 0.01
# The second component's weight, then both means and variances: skewed, peaked, flat.
STARTS = np.array(
    [
        [0.25, -0.35, 1.05, 0.40, 1.30],
        [0.20, 0.00, 0.00, 0.50, 3.00],
        [0.50, -0.80, 0.80, 0.36, 0.36],
    ]
)


@compiled
def fit_equation(y: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Fit ``y`` on a constant and the rows of ``x``, which it overwrites.

    Returns each observation's log likelihood, the shock up to its sign and scale, and
    the log likelihood that a Gaussian shock would give.
    """
    n, e = len(y), y.copy()
    for c in range(len(x)):
        _orthonormalise(x[c], x[:c])
    spread = _orthonormalise(e, x)
    stride, skew = -(-n // TRIAL_ROWS), 0.0
    for t in range(n):
        skew += e[t] ** 3
    e *= 1.0 if skew >= 0 else -1.0  # The shapes are skewed to the right.
    some, fewer = e[::stride].copy(), x[:, ::stride].copy()
    shape = _best_start(some, fewer)
    rows, shock, scores = _contest(some, fewer, shape, MIXTURE_STEPS, np.full(4, True))
    if stride > 1:
        rows, shock, _ = _contest(e, x, shape, NEWTON_STEPS, scores > scores.max() - CLOSE)
    rows += 0.5 - np.log(spread)
    return rows, shock, -n * np.log(spread)


@compiled
def _contest(
    e: np.ndarray, x: np.ndarray, shape: np.ndarray, steps: int, entered: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The best entered family's log densities and residuals, and each family's score."""
    rows, shock, scores = e, e, np.full(4, -np.inf)
    for family in np.flatnonzero(entered):
        fitted = e.copy()
        if family == 0:
            logs = _fit_power(fitted, x, 3, 1.0)
        elif family == 1:
            fitted += 0.9  # from the mean to the mode
            logs = _fit_power(fitted, x, 2, STRETCH)
        elif family == 2:
            logs = _fit_heavy(fitted, x)
        else:
            logs = _fit_mixture(fitted, x, shape, steps)
            logs -= MIXTURE_CHARGE / len(e)
        scores[family] = logs.sum()
        if scores.argmax() == family:
            rows, shock = logs, fitted
    return rows, shock, scores


@compiled
def _orthonormalise(a: np.ndarray, x: np.ndarray) -> float:
    """Make ``a`` its standardised residual on orthonormal ``x``, and give its spread."""
    a -= a.mean()
    for c in range(len(x)):
        subtract(a, dot(a, x[c]) / len(a), x[c])
    variance = dot(a, a) / len(a)
    if variance < EXHAUSTED:
        raise np.linalg.LinAlgError("The variables are linearly dependent.")
    a *= 1 / np.sqrt(variance)
    return np.sqrt(variance)


@compiled
def _fit_heavy(e: np.ndarray, x: np.ndarray) -> np.ndarray:
    """The log densities under Student's t. The residuals ``e`` are refitted in place."""
    n, variance = len(e), (HEAVY - 2) / HEAVY
    weight, pull = np.empty(n), np.empty(n)
    for _ in range(HEAVY_STEPS):
        total = first = second = plain = squares = 0.0
        for t in range(n):
            weight[t] = 1 / (HEAVY + e[t] ** 2 / variance)
            total += weight[t]
            first += weight[t] * e[t]
            second += weight[t] * e[t] ** 2
            plain += e[t]
            squares += e[t] ** 2
        mean, overall = first / total, squares / n - (plain / n) ** 2
        variance = max(second / total - mean**2, LEAST_VARIANCE * overall)
        for t in range(n):
            e[t] -= mean
            pull[t] = weight[t] * e[t]
        _refit(e, weight, pull, x)
    level = HEAVY_CONSTANT - np.log(variance) / 2
    for t in range(n):
        pull[t] = level - (HEAVY + 1) / 2 * np.log(1 + e[t] ** 2 / (HEAVY * variance))
    return pull


@compiled
def _fit_power(e: np.ndarray, x: np.ndarray, power: int, stretch: float) -> np.ndarray:
    """The log densities under ``exp(-|e|^power)``, stretched on the right. Refits ``e``."""
    n, right = len(e), stretch**-power
    weight, pull = np.empty(n), np.empty(n)
    for step in range(NEWTON_STEPS + 1):
        for t in range(n):
            size = (right if e[t] > 0 else 1.0) * (abs(e[t]) if power == 3 else 1.0)
            weight[t], pull[t] = (power - 1) * size, size * e[t]
        if step < NEWTON_STEPS:
            centre = pull.sum() / weight.sum()
            e -= centre
            subtract(pull, centre, weight)
            _refit(e, weight, pull, x)
    scale = power * dot(pull, e) / n
    area = np.log(1 + stretch) + np.log(scale) / power + lgamma(1 + 1 / power)
    for t in range(n):
        pull[t] = np.log(2 * np.pi) / 2 - area - pull[t] * e[t] / scale
    return pull


@compiled
def _best_start(e: np.ndarray, x: np.ndarray) -> np.ndarray:
    """The mixture's shape after a few steps, from whichever start then fits best."""
    shapes, scores = STARTS.copy(), np.empty(len(STARTS))
    for k in range(len(STARTS)):
        scores[k] = _fit_mixture(e.copy(), x, shapes[k], TRIAL_STEPS).sum()
    return shapes[scores.argmax()]


@compiled
def _fit_mixture(e: np.ndarray, x: np.ndarray, shape: np.ndarray, steps: int) -> np.ndarray:
    """The log densities under a mixture. EM refits ``e`` and ``shape`` in place."""
    n = len(e)
    p, m0, m1, v0, v1 = shape[0], shape[1], shape[2], shape[3], shape[4]
    weight, pull = np.empty(n), np.empty(n)
    for _ in range(steps):
        odds = p / (1 - p) * np.sqrt(v0 / v1)
        n1 = w0 = w1 = sum0 = sum1 = squares0 = squares1 = plain = squares = 0.0
        for t in range(n):
            a0, a1 = BELL + (e[t] - m0) ** 2 / v0, BELL + (e[t] - m1) ** 2 / v1
            f0, f1 = a1 ** ((BELL + 1) // 2), odds * a0 ** ((BELL + 1) // 2)
            common = (BELL + 1) / ((f0 + f1) * a0 * a1)
            weight[t], pull[t] = f0 * a1 * common, f1 * a0 * common  # in each component
            n1 += pull[t] * a1 / (BELL + 1)
            w0, w1 = w0 + weight[t], w1 + pull[t]
            sum0, sum1 = sum0 + weight[t] * e[t], sum1 + pull[t] * e[t]
            squares0 += weight[t] * e[t] ** 2
            squares1 += pull[t] * e[t] ** 2
            plain, squares = plain + e[t], squares + e[t] ** 2
        p, overall = (n1 + 1) / (n + 2), squares / n - (plain / n) ** 2
        m0, m1 = sum0 / (w0 + 1e-6), sum1 / (w1 + 1e-6)
        # One imagined row keeps a few outliers from making a spike.
        v0 = max((squares0 - m0 * sum0 + overall) / (w0 + 1), LEAST_VARIANCE * overall)
        v1 = max((squares1 - m1 * sum1 + overall) / (w1 + 1), LEAST_VARIANCE * overall)
        if len(x):
            for t in range(n):
                u0, u1 = weight[t] / v0, pull[t] / v1
                weight[t], pull[t] = u0 + u1, u0 * (e[t] - m0) + u1 * (e[t] - m1)
            _refit(e, weight, pull, x)
    shape[0], shape[1], shape[2], shape[3], shape[4] = p, m0, m1, v0, v1
    level = np.exp(BELL_CONSTANT)
    h0, h1 = level * (1 - p) / np.sqrt(v0), level * p / np.sqrt(v1)
    for t in range(len(e)):
        a0, a1 = 1 + (e[t] - m0) ** 2 / (BELL * v0), 1 + (e[t] - m1) ** 2 / (BELL * v1)
        pull[t] = h0 / a0 ** ((BELL + 1) // 2) + h1 / a1 ** ((BELL + 1) // 2)
    for t in range(n):
        pull[t] = np.log(pull[t])
    return pull


@compiled
def _refit(e: np.ndarray, weight: np.ndarray, pull: np.ndarray, x: np.ndarray) -> None:
    """A step of weighted least squares along each regressor in turn, in place.

    ``pull`` is the likelihood's gradient in the residuals ``e``, and ``weight`` its slope.
    """
    for c in range(len(x)):
        slope, curvature = 0.0, 1e-100
        for t in range(len(e)):
            slope += x[c, t] * pull[t]
            curvature += x[c, t] ** 2 * weight[t]
        for t in range(len(e)):
            move = slope / curvature * x[c, t]
            e[t] -= move
            pull[t] -= weight[t] * move
