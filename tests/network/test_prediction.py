"""Predictions against the closed forms of a linear Gaussian market."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import retailcausal as rc
from retailcausal.network.families import Outcome
from retailcausal.network.prediction import Mixture

NOTHING = pd.DataFrame(index=[0])


def test_do_recovers_the_effect_that_a_confounder_hides(market_network, market):
    data = market(50, 1)
    for node, effect in {"sales": -2, "profit": -1}.items():
        low, high = (market_network.predict(data, node, do={"price": p}) for p in (4, 6))
        assert (high - low)["mean"].mean() / 2 == pytest.approx(effect, rel=0.07)


def test_seeing_a_price_differs_from_setting_it(market_network):
    # A high price betrays a high season, which cancels the price's own effect.
    seen = market_network.predict(pd.DataFrame({"price": [6.0]}), "sales").iloc[0]
    set_ = market_network.predict(NOTHING, "sales", do={"price": 6}).iloc[0]
    assert (seen["mean"], seen["sd"]) == pytest.approx((30, 3), abs=0.4)
    assert (set_["mean"], set_["sd"]) == pytest.approx((28, np.sqrt(17)), abs=0.4)


def test_an_absent_parent_is_sampled_and_a_present_one_is_used(market_network):
    rows = pd.DataFrame({"season": 0.0, "price": 5.0, "sales": [np.nan, 34.0]})
    predicted = market_network.predict(rows, "profit")
    assert predicted["mean"].to_numpy() == pytest.approx([15, 17], abs=0.2)
    assert predicted["sd"].to_numpy() == pytest.approx([np.sqrt(1.25), 1], rel=0.08)


def test_do_ignores_what_was_seen_downstream_and_leaves_upstream_alone(
    market_network, market
):
    data, predict = market(5, 2), market_network.predict
    do = {"price": data["price"] + 1}
    assert predict(data, "profit", do).equals(predict(data.assign(sales=0), "profit", do))
    assert predict(data, "price", {"sales": 0}).equals(predict(data, "price"))
    assert predict(data, "price", {"price": 3}).iloc[0].tolist() == [3, 0, 3, 3]


def test_a_row_is_predicted_alike_in_any_company(market_network, market):
    data = market(200, 3).set_axis([7] * 200)
    data.iloc[::3, 2] = np.nan
    whole = market_network.predict(data, "profit")
    assert whole.index.equals(data.index)
    part = market_network.predict(data[149:152], "profit")
    assert part.to_numpy() == pytest.approx(whole[149:152].to_numpy(), rel=1e-5)


def test_the_log_likelihood_sums_over_children_and_nears_the_truth(market_network, market):
    data = market(500, 4)
    each = [market_network.log_likelihood(data, node) for node in market_network.children]
    assert market_network.log_likelihood(data).to_numpy() == pytest.approx(sum(each))
    assert sum(each).mean() == pytest.approx(-3 * stats.norm.entropy(), abs=0.15)
    assert market_network.log_likelihood(data[:2].assign(profit=np.nan)).isna().all()


@pytest.mark.parametrize("seed", range(5))
def test_intervals_are_quantiles_of_the_mixture(seed):
    rng = np.random.default_rng(seed)
    means, sds = rng.normal(0, 20, (4, 30)), rng.lognormal(0, 2, (4, 30))
    weights, level = rng.dirichlet(np.ones(4), 30).T, rng.uniform(0.5, 0.999)
    mixture = Mixture(Outcome("real").at(means, sds), np.log(weights), None)
    *_, lower, upper = mixture.summary(level).T
    below = [(weights * stats.norm.cdf(x, means, sds)).sum(axis=0) for x in (lower, upper)]
    assert np.array([below[0], 1 - below[1]]) == pytest.approx((1 - level) / 2, rel=1e-3)


def test_a_column_in_another_case_is_not_taken_to_be_absent(market_network, market):
    with pytest.raises(rc.InputError, match=r"no column 'price'.*mean 'Price '"):
        market_network.predict(market(5, 0).rename(columns={"price": "Price "}), "sales")


def test_nominal_roots_and_summed_children(shop_network, shops):
    assert shop_network.observed(shops, "score").equals(shops["q1"] + shops["q2"])
    south, west = (
        shop_network.predict(shops[:20], "score", {"region": r}) for r in ("south", "west")
    )
    assert (south - west)["mean"].mean() == pytest.approx(4, abs=0.3)
    whole = shop_network.predict(
        NOTHING, "score", {"shop": {"region": "south", "size": 50}}
    )
    assert whole["mean"].item() == pytest.approx(14, abs=0.3)
    assert "score" in repr(shop_network)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda d: d.assign(region="east"), {}, "'east', which training did not see"),
        (lambda d: d.drop(columns="size"), {}, "no column 'size'"),
        (lambda d: d.add_prefix("_"), {}, "none of the network's columns"),
        (lambda d: d.assign(size="big"), {}, "Numbers are needed"),
        (lambda d: d[:0], {}, "no rows"),
        (lambda d: d, {"node": "shop"}, "no parents"),
        (lambda d: d, {"node": "scor"}, "mean 'score'"),
        (lambda d: d, {"level": 90}, "between 0 and 1"),
        (lambda d: d, {"do": {"sise": 1}}, "mean 'size'"),
        (lambda d: d, {"do": {"size": [1, 2]}}, "each of the 300 rows"),
        (lambda d: d, {"do": {"size": np.nan}}, "none missing"),
    ],
)
def test_bad_input_names_its_cause(shop_network, shops, change, options, message):
    with pytest.raises(rc.InputError, match=message):
        shop_network.predict(change(shops), **{"node": "score", **options})
