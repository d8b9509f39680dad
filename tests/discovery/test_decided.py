"""Outside LiNGAM's model, a wrong arrow is left undecided and the reason is named."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import retailcausal as rc
from retailcausal.data import juice_series, light_tunnel_edges, load_light_tunnel
from retailcausal.discovery import evidence

each_method = pytest.mark.parametrize("method", ["likelihood", "direct", "ica"])

# Each effect of a standard normal cause, and the reason that should catch it.
EFFECTS = {
    "binary": (lambda x, e, rng: rng.random(300) < expit(x), "tied values"),
    "count": (lambda x, e, rng: rng.poisson(np.exp(x / 2)), "tied values"),
    "rating": (lambda x, e, rng: np.round(5.5 + x + e).clip(1, 7), "tied values"),
    "censored": (lambda x, e, rng: np.maximum(x + e, -1.5), "tied values"),
    "exponential": (lambda x, e, rng: np.exp(x / 2) + e / 2, "curved reverse"),
    "parabola": (lambda x, e, rng: x + 0.3 * x**2 + e, "curved reverse"),
    "spreading": (lambda x, e, rng: x + np.exp(x / 4) * e, "curved reverse"),
    "share": (lambda x, e, rng: expit(x + e), "curved scale"),
}


def outside(kind, seed):
    rng = np.random.default_rng(seed)
    x, e = rng.normal(size=(2, 300))
    return pd.DataFrame({"x": x, "y": EFFECTS[kind][0](x, e, rng)}, dtype=float)


@each_method
@pytest.mark.parametrize("kind", EFFECTS)
def test_an_effect_outside_the_model_is_not_taken_for_a_cause(method, kind):
    fits = [rc.lingam(outside(kind, seed), method) for seed in range(40)]
    reasons = Counter(a.reason for fit in fits for a in fit.arrows if a.cause == "y")
    assert reasons[""] <= 4
    if method == "likelihood":
        assert reasons[EFFECTS[kind][1]] >= 5


@pytest.mark.parametrize("kind", EFFECTS)
def test_the_evidence_is_free_of_units_and_origin(kind):
    data = outside(kind, 0)
    changed = rc.lingam((data * [-0.01, 700] + [3, -1e4])[["y", "x"]]).evidence
    if kind in ("exponential", "parabola", "spreading", "share"):
        pd.testing.assert_frame_equal(changed, rc.lingam(data).evidence, rtol=1e-4)
    assert changed["reason"].equals(rc.lingam(data).evidence["reason"])


@each_method
def test_ties_are_seen_in_the_series_though_the_residuals_hide_them(method):
    fit = rc.var_lingam(outside("binary", 0), method=method, lags=2)
    assert max(evidence.tied_shares(fit.values)) == 0
    assert fit.edges["reason"].tolist() == ["tied values"]


@pytest.mark.parametrize(("noise", "reason"), [(0, "tied values"), (0.002, "few events")])
def test_no_arrow_rests_on_one_change_of_cost(noise, reason):
    rng, reasons = np.random.default_rng(0), Counter()
    for _ in range(30):
        cost = 0.1 * (np.arange(104) >= 70) + rng.normal(0, noise, 104)
        week = np.diff(cost, prepend=cost[0])
        series = pd.DataFrame(
            {"Pm": cost, "Pr": cost + 3 * week + rng.normal(0, 0.03, 104)}
        )
        reasons.update(a.reason for a in rc.var_lingam(series, prune="none").arrows)
    # Without the event the rows are Gaussian, which pass by chance one time in twenty.
    assert reasons[""] <= 3 * (noise > 0) and reasons[reason] >= 5


@each_method
def test_sales_are_not_found_to_set_the_price_of_juice(method):
    series = [juice_series(store, brand) for store in (2, 21) for brand in range(1, 12)]
    fits = [rc.var_lingam(data, method=method) for data in [*series, *map(np.log, series)]]
    reverse = [a for fit in fits for a in fit.arrows if a[:2] == ("Q", "Pr")]
    assert len(reverse) > 5 and sum(a.decided for a in reverse) <= 2


@pytest.mark.parametrize("start", [0, 4000, 9000])
def test_the_light_tunnel_rejects_the_model_and_no_wrong_arrow_is_decided(start):
    fit = rc.lingam(load_light_tunnel()[start : start + 1000])
    true = set(light_tunnel_edges().itertuples(index=False, name=None))
    assert {a[:2] for a in fit.arrows if a.decided} <= true
    assert "model rejected" in {a.reason for a in fit.arrows}


def test_a_skewed_cause_with_gaussian_noise_is_decided_given_enough_rows():
    shocks = ["lognormal", "gaussian"]
    truths = [
        rc.data.simulate_linear({("x", "y"): 0.8}, 1000, shocks, seed=s) for s in range(20)
    ]
    assert sum(rc.lingam(t.data).arrows[0][:3] == ("x", "y", True) for t in truths) >= 16
