"""Flipout and Vadam against a posterior that is known exactly."""

import numpy as np
import pytest
from scipy import stats

from retailcausal.network.optimisers import Tracked, spike_factor, vadam
from retailcausal.studies.rogers.linear import LinearGaussian

PROBLEM = LinearGaussian.simulate(rows=320, noise=2.0)
EXACT = PROBLEM.exact()


def errors_in_sds(fit):
    return ((fit["mean"] - EXACT["mean"]) / EXACT["sd"]).abs().max()


def test_the_evidence_is_the_density_of_y_with_the_weights_integrated_out():
    marginal = stats.multivariate_normal(cov=PROBLEM.x @ PROBLEM.x.T + 4 * np.eye(320))
    assert PROBLEM.log_evidence() == pytest.approx(marginal.logpdf(PROBLEM.y))


def test_flipout_finds_the_mean_field_posterior():
    fit = PROBLEM.fit("flipout", batch_size=32, steps=20_000)
    assert errors_in_sds(fit) < 0.15
    assert fit["sd"].to_numpy() == pytest.approx(EXACT["sd"], rel=0.06)
    assert (fit["sd"] < 0.95 * EXACT["marginal_sd"]).all()


@pytest.mark.parametrize(("batch_size", "samples"), [(1, 1), (1, 3), (32, 1)])
def test_vadam_finds_the_mean_at_any_batch_and_the_sd_at_batch_1(batch_size, samples):
    fit = PROBLEM.fit("vadam", batch_size=batch_size, samples=samples, steps=40_000)
    ratio = (fit["sd"] / EXACT["sd"]).to_numpy()
    assert errors_in_sds(fit) < 0.3
    assert ratio == pytest.approx(1, abs=0.15) if batch_size == 1 else ratio.min() > 2.5


def test_both_together_count_the_prior_twice():
    problem = LinearGaussian.simulate(rows=4, weights=[3.0], seed=1)
    x, y = problem.x[:, 0], problem.y
    fit = problem.fit("both", batch_size=4, steps=4_000, learning_rate=0.02)
    assert fit["mean"].item() == pytest.approx(x @ y / (x @ x + 2), rel=0.05)
    assert fit["mean"].item() < 0.9 * problem.exact()["mean"].item()


def test_only_a_gradient_far_longer_than_usual_is_shortened():
    usual = np.array([3.0, 4.0])
    state = Tracked(0, 0, 0.001 * usual**2)
    assert spike_factor(state, 2 * usual, step=2) == 1
    assert spike_factor(state, 300 * usual, step=2) == pytest.approx(0.01)
    assert spike_factor(Tracked(0, 0, np.zeros(2)), usual, step=1) == 1


def test_a_vadam_step_by_hand():
    new = vadam(Tracked(2.0, 0.5, 0.2), 3.0, 10.0, rate=0.1, step=2, precision=4.0, n=8)
    m, s = 0.9 * 0.5 + 0.1 * (3 + 0.5 * 2), 0.999 * 0.2 + 0.001 * 10
    assert new == pytest.approx(
        (2 - 0.1 * (m / 0.19) / ((s / 0.001999) ** 0.5 + 0.5), m, s)
    )
