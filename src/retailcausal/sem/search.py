"""Maximise the likelihood: Fisher scoring from afar, and Newton's method when near."""

from typing import NamedTuple

import numpy as np

from retailcausal.checks import InputError, listed
from retailcausal.sem.likelihood import NormalLoss
from retailcausal.sem.ram import PATH, Ram, diagonal, each, outer
from retailcausal.sem.sample import Incomplete, Moments
from retailcausal.sem.starts import Working, starting_point

ATTEMPTS = 10
MOST_STEPS = 300
NEWTON_BELOW = 0.02  # Newton's method takes over when the promised fall is this small
TOLERANCE = 1e-6  # the last step; Newton's method leaves an error of its square
FLAT = 1e-10  # a scaled curvature below this is none


class ConvergenceError(InputError):
    """The likelihood has no unique maximum that the search could find."""


class Descent(NamedTuple):
    """Where each search ended."""

    theta: np.ndarray
    loss: np.ndarray
    converged: np.ndarray


def minimise(ram: Ram, theta: np.ndarray, sample: Moments | Incomplete) -> Descent:
    """Search from each row of ``theta`` at once, halving any step that does not help."""
    theta, step = theta.copy(), np.zeros_like(theta)
    loss, promised = np.full((2, len(theta)), np.inf)
    converged, active = np.zeros(len(theta), bool), np.arange(len(theta))
    # A trial step may leave the region where the likelihood exists. Its loss is then NaN.
    with np.errstate(all="ignore"):
        for _ in range(MOST_STEPS):
            trial = theta[active] + step[active]
            point = NormalLoss(ram, ram.values(trial), sample.take(active))
            better = point.loss < loss[active] + 1e-11
            step[active] /= 2
            done = ~better & ~np.isfinite(loss[active])
            if better.any():
                moved = active[better]
                near = better & (promised[active] < NEWTON_BELOW)
                new, size, newton = _direction(point, near)
                theta[moved], loss[moved] = trial[better], point.loss[better]
                step[moved] = new[better]
                promised[moved] = np.vecdot(new, point.score)[better]
                arrived = better & (size < TOLERANCE)
                converged[active] = arrived & newton
                done |= arrived
            active = active[~done]
            if not active.size:
                break
    return Descent(theta + step * converged[:, None], loss, converged)


def _direction(point: NormalLoss, near: np.ndarray) -> tuple[np.ndarray, ...]:
    """The next step, its size free of units, and whether it is Newton's."""
    curvature = point.complete_information
    unit = 1 / np.sqrt(diagonal(curvature) + 1e-300)
    score, units = point.score * unit, outer(unit, unit)
    steepest = np.abs(score).max(axis=-1, initial=0)
    ridge = 0.01 * steepest + FLAT
    curvature = curvature * units + ridge[:, None, None] * np.eye(point.ram.size)
    newton = near | (steepest < 1e-3)
    if newton.any():
        hessian = point.observed_information * units
        newton &= np.all(diagonal(each(np.linalg.cholesky, hessian)) ** 2 > FLAT, axis=-1)
        curvature[newton] = hessian[newton]
    curvature[~np.isfinite(steepest + curvature.sum(axis=(1, 2)))] = np.eye(point.ram.size)
    step = np.linalg.solve(curvature, score[..., None])[..., 0]
    return step * unit, np.abs(step).max(axis=-1, initial=0), newton


def maximise(
    ram: Ram, moments: Moments, sample: Moments | Incomplete
) -> tuple[Working, np.ndarray]:
    """The estimates, from the first of several starting points that leads to any.

    Incomplete data are first fitted through their estimated ``moments``, which is cheap.
    """
    failures = []
    for attempt in range(ATTEMPTS):
        working, theta = starting_point(ram, moments, attempt)
        found = minimise(working.ram, theta[None], moments)
        if sample is not moments and (found.converged[0] or attempt < 2):
            start = found.theta if found.converged[0] else theta[None]
            found = minimise(working.ram, start, sample)
        if found.converged[0]:
            _require_regular(working.ram, found.theta[0], moments)
            return working, found.theta[0]
        failures.append((found.loss[0], working.ram, found.theta[0]))
    raise ConvergenceError(_diagnosis(*min(failures, key=lambda f: f[0]), moments))


def _require_regular(ram: Ram, theta: np.ndarray, moments: Moments) -> None:
    """Refuse a maximum where the implied moments stand still as some parameters move."""
    information = NormalLoss(ram, ram.values(theta), moments).complete_information
    flat, weights = _flattest(information)
    if flat:
        raise ConvergenceError(
            "The model is not identified at its best fit to these data, so it has no "
            f"standard errors or test. Check {listed(ram.involved(weights))}, and any "
            "fixed values that the data may contradict."
        )


def _diagnosis(loss: float, ram: Ram, theta: np.ndarray, moments: Moments) -> str:
    if not np.isfinite(loss):
        return (
            "The model did not converge: the covariance matrix that it implies is not "
            "positive definite at any starting point. Check its fixed values, above all "
            "variances fixed at zero."
        )
    information = NormalLoss(ram, ram.values(theta), moments).complete_information
    return (
        f"The model did not converge from any of {ATTEMPTS} starting points, so it has no "
        "estimates or fit indices. With these data, the following run off without limit "
        f"or are not identified: {listed(ram.involved(_flattest(information)[1]))}. Check "
        "that each factor's indicators are correlated, or simplify the model."
    )


def require_identified(ram: Ram, moments: Moments) -> None:
    """Refuse a model in which different parameter values imply the same moments.

    That shows as a singular information matrix at arbitrary values.
    """
    random = np.random.default_rng(0)
    paths = ram.kind == PATH
    size = np.where(paths, np.bincount(ram.row, paths)[ram.row].clip(1) ** -0.5, 0.3)
    values = random.uniform(0.4, 0.9, len(size)) * np.where(ram.variances, 1, size)
    # Large fixed values are drawn in, so that their units do not pass for a singularity.
    tamed = np.arcsinh(ram.fixed * np.sinh(1))
    values = np.where(ram.slot < 0, tamed, ram.values(ram.theta(values)))
    point = NormalLoss(ram, values, moments)
    if not np.isfinite(point.C).all():
        return
    # These values may imply no distribution, and any weights show a singularity.
    point.W = np.diag(1 / (np.abs(np.diag(point.sigma)) + 1))
    flat, weights = _flattest(point.complete_information)
    if flat:
        raise InputError(
            "The model is not identified: these parameters can change together and leave "
            f"the fit the same: {listed(ram.involved(weights), 12)}. Fix one of them, make "
            "two equal, drop a path or add an indicator."
        )


def _flattest(information: np.ndarray) -> tuple[bool, np.ndarray]:
    """Whether the information is singular, and each parameter's part in its flat side."""
    unit = 1 / np.sqrt(np.abs(np.diag(information)) + 1e-300)
    scaled = information * np.outer(unit, unit)
    if np.all(np.linalg.eigvalsh(scaled) > 1e-4):
        return False, np.ones(len(unit))
    roots, vectors = np.linalg.eigh(scaled)
    flat = int(np.sum(roots < 1e-13 * roots[-1] + 1e-14))
    return flat > 0, np.linalg.norm(vectors[:, : max(flat, 1)], axis=1)
