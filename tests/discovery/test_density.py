import numpy as np
import pytest
from scipy import optimize, stats

from retailcausal.data import SHOCKS, draw_shocks, random_dag, simulate_linear
from retailcausal.discovery.independence import independence_test
from retailcausal.discovery.kernels import compiled
from retailcausal.discovery.kernels.density import BELL, LEAST_VARIANCE, fit_equation
from retailcausal.discovery.kernels.direct import direct_order, negentropy
from retailcausal.discovery.kernels.least_squares import standardise

OMITTED = np.log(2 * np.pi * np.e) / 2


def fit(*columns):
    """The last column on the others: standardised data, log likelihoods and the shock."""
    z = standardise(np.column_stack(columns))[0]
    rows, shock, _ = fit_equation(z[-1], z[:-1].copy())
    return z, rows - OMITTED, shock


def test_a_kernel_runs_when_it_cannot_be_kept_on_disk():
    without_a_file = eval("lambda x: x + 1")
    assert compiled(without_a_file)(1) == 2


def test_negentropy_follows_its_formula():
    x, y = stats.zscore(np.random.default_rng(0).standard_t(3, (2, 1500)), axis=1)
    u = (y - 0.4 * x) / np.sqrt(1 - 0.4**2)
    even, odd = np.log(np.cosh(u)).mean(), (u * np.exp(-(u**2) / 2)).mean()
    expected = 79.047 * (even - 0.37457) ** 2 + 7.4129 * odd**2
    assert negentropy(x, y, 0.4) == pytest.approx(expected, rel=1e-5)


def test_direct_finds_the_order_that_comparing_every_pair_gives():
    z = standardise(simulate_linear(random_dag(9, 0.3), 150).data.to_numpy())[0]
    found = direct_order(z, np.corrcoef(z), np.zeros((9, 9), bool))

    def shapes(x, y):
        return negentropy(x, x, 0.0) + negentropy(x, y, x @ y / 150)

    left = dict(enumerate(z))
    for first in found:
        against = {
            i: sum(
                min(0, shapes(x, y) - shapes(y, x)) ** 2
                for y in left.values()
                if y is not x
            )
            for i, x in left.items()
        }
        assert first == min(against, key=against.get)
        x = left.pop(first)
        left = {i: stats.zscore(y - x * (x @ y) / 150) for i, y in left.items()}


def test_the_skewed_shape_reaches_the_maximum_that_scipy_finds():
    rng = np.random.default_rng(0)
    x, e = rng.normal(size=(2, 1000))
    z, rows, _ = fit(x, 0.7 * x + abs(e) * np.where(rng.random(1000) < 0.8, 4, -1))

    def loss(p):
        u = (z[1] - p[0] * z[0] - p[1]) / np.exp(p[2])
        return -(stats.norm.logpdf(np.where(u > 0, u / 4, u)) + np.log(0.4) - p[2]).sum()

    best = optimize.minimize(loss, [0.3, -1, -1], method="Nelder-Mead")
    assert rows.sum() == pytest.approx(-best.fun, abs=0.1)


@pytest.mark.parametrize("law", [stats.t(6), stats.gennorm(3)])
def test_the_fixed_shapes_reach_the_maximum_that_scipy_finds(law):
    x, e = law.rvs((2, 1000), random_state=0)
    z, rows, _ = fit(x, 0.7 * x + e)

    def loss(p):
        return -(law.logpdf((z[1] - p[0] * z[0] - p[1]) / np.exp(p[2])) - p[2]).sum()

    assert rows.sum() == pytest.approx(-optimize.minimize(loss, [0.5, 0, 0]).fun, abs=0.02)


def test_the_mixture_reaches_the_likelihood_of_the_true_mixture():
    rng = np.random.default_rng(0)
    e = 0.3 * rng.standard_t(BELL, 5000) + 2 * (rng.random(5000) < 0.2)
    true = np.log(0.8 * stats.t.pdf(e, BELL, 0, 0.3) + 0.2 * stats.t.pdf(e, BELL, 2, 0.3))
    assert fit(e)[1].mean() == pytest.approx(true.mean() + np.log(e.std()), abs=0.002)


def test_ties_earn_a_bounded_likelihood():
    ceiling = stats.norm.logpdf(0, scale=np.sqrt(LEAST_VARIANCE))
    rows = fit(np.repeat([1.99, 1.49], [990, 10]))[1]
    assert np.isfinite(rows).all() and 0 < rows.max() <= ceiling


def test_a_needless_cause_earns_nothing_from_ties():
    rng = np.random.default_rng(0)
    price = 1.0 * (rng.random(500) < 0.1)
    follower = price + rng.normal(0, 0.4, 500)
    assert fit(follower, price)[1].sum() < fit(price)[1].sum() + 3


@pytest.mark.parametrize("family", SHOCKS)
@pytest.mark.parametrize("order", [None, [0, 1]])
def test_the_independence_test_keeps_its_level_on_fitted_shocks(family, order):
    rng, pvalues = np.random.default_rng(0), []
    for _ in range(300):
        x, e = draw_shocks(family, 500, rng).reshape(2, -1)
        shocks = np.column_stack([x, fit(x, 0.8 * x + e)[2]])
        pvalues.append(independence_test(shocks, order)[1][0, 1])
    assert 0.005 < np.mean(np.array(pvalues) < 0.05) < 0.09


def test_the_independence_test_sees_a_shared_volatility_in_any_column_order():
    rng = np.random.default_rng(0)
    e = rng.normal(size=(1000, 3))
    e[:, :2] *= rng.choice([0.5, 2], (1000, 1))
    statistic, pvalue = independence_test(e)
    assert pvalue[0, 1] < 1e-6 and pvalue[0, 2] > 0.01 and np.isnan(pvalue[1, 1])
    np.testing.assert_allclose(independence_test(e[:, ::-1])[0], statistic[::-1, ::-1])
