"""Each kind of outcome against its planted distribution."""

import jax.numpy as jnp
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

import retailcausal as rc
from retailcausal.network.families import Outcome, Score
from retailcausal.network.pilot import candidates, choose

EDGE = [("price", "y")]
UNITS = {"centre": (0.5, 0.1, -1.0), "unit": (0.8, 0.5, 1.5)}
OUTCOMES = [
    Outcome("real", **UNITS),
    Outcome("binary", **UNITS),
    Outcome("rating", cuts=(-1.0, 0.3, 0.5, 2.0), **UNITS),
    *(
        Outcome(family, zeros=zeros, **UNITS)
        for family in ("lognormal", "gamma", "count")
        for zeros in (False, True)
    ),
]


@pytest.mark.parametrize("outcome", OUTCOMES, ids=lambda o: f"{o.family}-{o.zeros}")
def test_training_and_prediction_use_one_distribution(outcome):
    outputs = (0.4, 1.2, 0.3)[: 2 + outcome.zeros]
    law = outcome.at(*outputs)
    draws = law.draw((np.arange(20_000) + 0.5) / 20_000).astype(float)
    assert (draws.mean(), draws.var()) == pytest.approx(law.moments(), rel=0.02)
    y = draws[::1999]
    targets = jnp.asarray(outcome.targets(y), jnp.float32)
    scores = Score(outcome.family, outputs).log_prob(targets)
    assert np.asarray(scores) == pytest.approx(law.log_density(y), abs=1e-4)


@pytest.mark.parametrize(
    ("family", "draw"),
    [
        ("real", lambda x, r: r.normal(x)),
        ("real", lambda x, r: r.normal(100 + 10 * x, 10)),
        ("real", lambda x, r: r.normal(50 + 3 * x, 5).round()),
        ("lognormal", lambda x, r: r.lognormal(x, 0.8)),
        ("lognormal", lambda x, r: r.lognormal(5 + x, 0.8).round()),
        ("gamma", lambda x, r: r.gamma(1.5, np.exp(x / 2))),
        ("gamma", lambda x, r: r.gamma(1.5, np.exp(x / 2)) * (r.random(len(x)) < 0.7)),
        ("count", lambda x, r: r.poisson(np.exp(x / 2))),
        ("count", lambda x, r: r.poisson(r.gamma(1, 6 * np.exp(x / 2)))),
        ("binary", lambda x, r: 1 + r.binomial(1, expit(x - 3))),
        ("rating", lambda x, r: r.normal(4 + x).round().clip(1, 5)),
        ("rating", lambda x, r: r.normal(8 + x, 2).round().clip(0, 10)),
        ("rating", lambda x, r: r.normal(8 + x, 2).round().clip(2, 10) / 2),
        ("rating", lambda x, r: r.normal(80 + 9 * x, 15).round().clip(0, 100)),
    ],
)
def test_the_planted_family_is_chosen_in_most_samples(family, draw):
    found = []
    for rng in map(np.random.default_rng, range(5)):
        x = rng.normal(size=350)
        y = draw(x, rng).astype(float)
        found.append(choose(candidates("y", y[:, None], None), x[:, None], y).family)
    assert found.count(family) >= 4


def demand(rows, seed):
    rng = np.random.default_rng(seed)
    price = rng.uniform(1, 3, rows)
    return pd.DataFrame(
        {"price": price, "y": 400 * price**-3 * rng.lognormal(0, 0.8, rows)}
    )


def test_skewed_sales_are_predicted_without_bias_and_stay_positive():
    prices, means = pd.DataFrame({"price": [1.0, 2.0, 3.0]}), []
    for seed in range(4):
        predicted = rc.fit_network(EDGE, demand(300, seed), epochs=300).predict(prices, "y")
        assert (predicted["lower"] > 0).all()
        means.append(predicted["mean"])
    truth = 400 * prices["price"] ** -3 * np.exp(0.32)
    assert np.mean(means, axis=0) == pytest.approx(truth, rel=0.15)


def test_real_juice_gets_positive_intervals_that_cover():
    juice = (
        rc.data.load_juice()
        .query("product == 'Minute Maid 64 oz'")
        .sample(1000, random_state=0)
    )
    network = rc.fit_network([("Pr", "Q"), ("feature", "Q")], juice[:700], epochs=150)
    predicted, sales = network.predict(juice[700:], "Q"), juice["Q"][700:]
    assert (predicted["lower"] > 0).all()
    assert sales.between(predicted["lower"], predicted["upper"]).mean() > 0.85


@pytest.mark.parametrize(
    ("truth", "ends"),
    [
        (lambda p: stats.bernoulli(expit(6 - 3 * p)), (0, 1)),
        (lambda p: stats.binom(4, expit(4 - 1.5 * p), loc=1), (1, 5)),
        (lambda p: stats.poisson(6000 * p**-2), (0, np.inf)),
    ],
    ids=["binary", "rating", "count"],
)
def test_discrete_outcomes_keep_their_range_and_near_the_true_likelihood(
    truth, ends, tmp_path
):
    rng = np.random.default_rng(0)
    price = rng.uniform(1, 3, 650)
    data = pd.DataFrame({"price": price, "y": truth(price).rvs(random_state=rng)})
    rc.fit_network(EDGE, data[:350]).save(tmp_path / "net")
    network, test, law = rc.load_network(tmp_path / "net"), data[350:], truth(price[350:])
    predicted = network.predict(test, "y")
    assert predicted[["mean", "lower", "upper"]].stack().between(*ends).all()
    assert predicted["mean"].mean() == pytest.approx(law.mean().mean(), rel=0.1)
    assert test["y"].between(predicted["lower"], predicted["upper"]).mean() > 0.85
    assert abs(np.mean(network.log_likelihood(test) - law.logpmf(test["y"]))) < 0.05


def test_a_ratings_probabilities_sum_to_one_with_or_without_its_parent():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"price": rng.uniform(1, 3, 200), "one": 1})
    data[["a", "b"]] = rng.normal(5 - data[["price"]], 0.7, (200, 2)).round().clip(1, 5)
    totals = pd.DataFrame({"a": 1, "b": np.arange(1, 10), "price": 2.0, "one": 1})
    for parent in ("price", "one"):
        network = rc.fit_network([(parent, "y")], data, {"y": ["a", "b"]}, epochs=20)
        assert np.exp(network.log_likelihood(totals)).sum() == pytest.approx(1)


def test_the_choice_is_shown_and_can_be_overridden():
    data = demand(100, 0)
    data.loc[:19, "y"] = 0
    network = rc.fit_network(EDGE, data, epochs=1, families={"y": "lognormal"})
    assert "lognormal with extra zeros" in repr(network)
    assert rc.fit_network(EDGE, data, epochs=1, families={"y": "real"}).families == {
        "y": "real"
    }
    refused = {"count": "whole numbers", "binary": "two values", "gama": "mean 'gamma'"}
    for family, message in refused.items():
        with pytest.raises(rc.InputError, match=message):
            rc.fit_network(EDGE, data, families={"y": family})
    with pytest.raises(rc.InputError, match="mean 'y'"):
        rc.fit_network(EDGE, data, families={"yy": "real"})


def test_a_rating_with_many_nominal_parents_is_predicted_as_well_as_by_a_normal():
    survey, new = (rc.data.simulate_survey(seed=seed) for seed in (0, 1))
    arrows = list(survey.graph.in_edges("FP"))
    rating, real = (
        rc.fit_network(
            arrows, survey.data, survey.blocks, families={"FP": family}, epochs=200
        )
        .log_likelihood(new.data)
        .mean()
        for family in ("rating", "real")
    )
    assert rating > real - 0.05
