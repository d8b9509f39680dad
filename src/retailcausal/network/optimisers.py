"""One step of Adam, and of Vadam, which turns Adam into variational inference.

The functions are pure, and take NumPy or JAX arrays.
"""

from typing import Any, NamedTuple

import jax

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-7
SPIKE = 3.0


class Tracked(NamedTuple):
    """Parameters, with moving averages of their gradient and of its square."""

    value: Any
    m: Any
    s: Any


def adam(state: Tracked, gradient: Any, rate: Any, step: Any) -> Tracked:
    r"""Adam's update number ``step``, counted from 1.

    .. math:: \theta \leftarrow \theta - \alpha\, \hat m / (\sqrt{\hat s} + \epsilon)

    >>> round(adam(Tracked(1.0, 0.0, 0.0), gradient=5.0, rate=0.1, step=1).value, 6)
    0.9
    """
    return _move(state, gradient, gradient**2, rate, step, EPSILON)


def vadam(
    state: Tracked,
    gradient: Any,
    square: Any,
    rate: Any,
    step: Any,
    precision: Any,
    n: Any,
) -> Tracked:
    r"""Vadam's update (Khan et al. 2018), for ``n`` rows and a prior ``precision``.

    ``gradient`` is that of the batch's mean negative log-likelihood, taken at weights
    perturbed by :func:`vadam_sd`. It and its ``square`` are averaged over the samples
    of weights. The prior :math:`N(0, 1/\lambda)` enters the update, not the loss:

    .. math::
        m \leftarrow \beta_1 m + (1 - \beta_1)(g + \lambda\mu/n), \quad
        s \leftarrow \beta_2 s + (1 - \beta_2) g^2, \quad
        \mu \leftarrow \mu - \alpha\, \hat m / (\sqrt{\hat s} + \lambda/n)

    With no gradient, the prior alone pulls a weight towards zero:

    >>> start = Tracked(1.0, 0.0, 0.0)
    >>> round(vadam(start, 0.0, 0.0, rate=0.1, step=1, precision=1.0, n=10).value, 6)
    0.9
    """
    decay = precision / n
    return _move(state, gradient + decay * state.value, square, rate, step, decay)


def vadam_sd(s: Any, precision: Any, n: Any) -> Any:
    r"""Vadam's posterior standard deviation, :math:`1 / \sqrt{n s + \lambda}`.

    :math:`s` stands in for the curvature of one row's loss. The square of a mean over
    :math:`M` rows is about :math:`M` times too small for that, so the result is right at
    batch 1 and about :math:`\sqrt M` times too large otherwise.

    >>> vadam_sd(s=1.0, precision=1.0, n=99)
    0.1
    """
    return 1 / _sqrt(n * s + precision)


def spike_factor(state: Tracked, gradient: Any, step: Any) -> Any:
    """What to multiply a gradient by, to keep its length within ``SPIKE`` times the usual.

    A row whose predicted spread is tiny can give a gradient thousands of times too long.
    Adam would leap, and then stand still until it had forgotten that gradient's square.
    """
    xp = gradient.__array_namespace__()
    usual = state.s.sum() / (1 - BETA_2 ** xp.maximum(step - 1, 1))
    factor = SPIKE * _sqrt(usual / (gradient @ gradient + EPSILON))
    return xp.where(step > 1, xp.minimum(factor, 1), 1)


def _move(
    state: Tracked, gradient: Any, square: Any, rate: Any, step: Any, floor: Any
) -> Tracked:
    m = BETA_1 * state.m + (1 - BETA_1) * gradient
    s = BETA_2 * state.s + (1 - BETA_2) * square
    size = rate / (1 - BETA_1**step)
    root = _sqrt(s / (1 - BETA_2**step))
    return Tracked(state.value - size * m / (root + floor), m, s)


def _sqrt(x: Any) -> Any:
    """A square root. JAX takes ten times as long over ``x**0.5``."""
    return jax.numpy.sqrt(x) if isinstance(x, jax.Array) else x**0.5
