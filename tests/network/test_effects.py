"""Planted effects, on clean data and on data with wild cells, gaps and reversed items."""

import numpy as np
import pandas as pd
import pytest

import retailcausal as rc
from retailcausal.network.cleaning import filled, without_wild

MODEL = "A =~ a0 + a1 + a2 + a3 + a4; C =~ c0 + c1 + c2 + c3 + c4; C ~ A"
BLOCKS = {node: [f"{node.lower()}{i}" for i in range(5)] for node in "AC"}


@pytest.fixture(scope="module")
def answers():
    rng = np.random.default_rng(0)
    a = rng.normal(size=(400, 1))
    c = rng.normal(0.6 * a, 0.8)
    items = rng.normal(3.5 + np.repeat(np.hstack([a, c]), 5, axis=1), 0.7)
    return pd.DataFrame(items.round().clip(1, 6), columns=BLOCKS["A"] + BLOCKS["C"])


@pytest.fixture(scope="module")
def survey_network(answers):
    return rc.fit_network([("A", "C")], answers, BLOCKS, epochs=200)


@pytest.mark.parametrize(
    ("node", "shift", "truth"),
    [
        ("sales", {"price": 1}, -2),
        ("profit", {"price": -1}, 1),
        ("profit", {"season": 1}, 1),  # 4 directly and -2 through the price, halved
        ("sales", {"season": 1, "price": -1}, 4),
    ],
)
def test_a_shift_passes_down_every_route(market_network, market, node, shift, truth):
    effect = market_network.effect(market(200, 1), node, shift, level=0.999)
    assert effect["lower"] < truth < effect["upper"] < effect["lower"] + 0.7


def test_a_shift_does_nothing_upstream(market_network, market):
    assert market_network.effect(market(9, 1), "price", {"sales": 1}).tolist() == [0, 0, 0]


def test_the_interval_is_a_regressions_when_parents_move_together():
    rng = np.random.default_rng(0)
    z = rng.normal(size=500)
    data = pd.DataFrame({"z": z, "x": rng.normal(z, 0.3)})
    data["y"] = rng.normal(z + data["x"])
    network = rc.fit_network([("z", "y"), ("x", "y")], data, hidden=())
    _, lower, upper = network.effect(data, "y", {"x": 1}, level=0.95)
    assert upper - lower == pytest.approx(2 * 1.96 / (0.3 * np.sqrt(500)), rel=0.2)


def test_a_shift_is_in_points_on_each_item_of_a_root_or_a_child():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(400, 5)), columns=["z", "a", "b", "c", "y"])
    data["y"] += data[["a", "b", "c"]].sum(axis=1)
    for arrows in ([("x", "y")], [("z", "x"), ("x", "y")]):
        network = rc.fit_network(arrows, data, {"x": ["a", "b", "c"]}, epochs=100)
        assert network.effect(data, "y", {"x": 1})["estimate"] == pytest.approx(3, abs=0.25)


def test_one_wild_cell_is_named_and_the_effect_stands():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"price": rng.uniform(1, 3, 300)})
    data["sales"] = rng.normal(100 - 20 * data["price"], 5)
    data.loc[17, "price"], data.loc[40, "sales"] = 999, -9999
    network = rc.fit_network([("price", "sales")], data, epochs=200)
    assert network.wild.to_numpy().tolist() == [[17, "price", 999], [40, "sales", -9999]]
    assert "999" in repr(network) and data.loc[17, "price"] == 999
    assert network.effect(data, "sales", {"price": 0.5})["estimate"] == pytest.approx(
        -10, abs=1
    )
    with pytest.raises(
        rc.InputError, match=r"from 1 to 3\. Give a value in the data's units"
    ):
        network.predict(data, "sales", do={"price": 10})
    with pytest.raises(rc.InputError, match="Check the data's units"):
        network.predict(data * 100, "sales")


def test_long_tails_and_rare_events_are_not_wild():
    rng = np.random.default_rng(0)
    tails, rare = rng.lognormal(0, 1, (300, 50)), rng.random((300, 50)) < 0.02
    assert without_wild(pd.DataFrame(np.hstack([tails, rare, rare * tails**3])))[1].empty


def test_items_that_run_against_their_factor_are_turned(answers, survey_network, tmp_path):
    recorded = answers.assign(**{item: 7 - answers[item] for item in ("a1", "c3", "c4")})
    sem = rc.fit_sem(MODEL, recorded)
    rc.fit_network(sem, recorded, epochs=200).save(tmp_path / "net")
    network = rc.load_network(tmp_path / "net")
    assert "Turned round: 'a1', 'c3' and 'c4'" in repr(network)
    assert network.observed(recorded, "C").equals(survey_network.observed(answers, "C"))
    for ask in (
        lambda net, rows: net.effect(rows, "C", {"A": 1}),
        lambda net, rows: net.predict(rows[:3], "C", do={"A": 5}),
    ):
        np.testing.assert_allclose(ask(network, recorded), ask(survey_network, answers))
    assert network.effect(recorded, "C", {"A": 1})["lower"] > 2
    assert network.effect(recorded, "C", {"a1": 1})["estimate"] < 0
    from_graph = rc.fit_network(sem.graph, recorded, sem.blocks, epochs=1)
    assert from_graph.encodings["C"].turned == ["c3", "c4"]


def test_scattered_gaps_cost_few_rows(answers, survey_network):
    holed = answers.mask(np.random.default_rng(1).random(answers.shape) < 0.07)
    network = rc.fit_network([("A", "C")], holed, BLOCKS, epochs=200)
    assert len(holed.dropna()) < 220 and network.conditionals["C"].rows > 370
    assert network.families == {"C": "rating"}
    found, whole = (net.effect(answers, "C", {"A": 1}) for net in (network, survey_network))
    assert found.to_numpy() == pytest.approx(whole.to_numpy(), rel=0.08)


def test_filling_keeps_variances_and_correlations():
    rng = np.random.default_rng(0)
    covariance = 0.6 + 0.4 * np.eye(3)
    table = rng.multivariate_normal(np.zeros(3), covariance, 4000)
    holed = np.where(rng.random(table.shape) < 0.3, np.nan, table)
    assert np.cov(filled({"x": holed}, rng)["x"].T) == pytest.approx(covariance, abs=0.07)


def test_do_in_the_wrong_unit_is_refused_with_the_right_one(answers, survey_network):
    with pytest.raises(rc.InputError, match=r"to 24.*from 1 to 6.*value of one column"):
        survey_network.predict(answers, "C", do={"A": 24})
    with pytest.raises(rc.InputError, match=r"to 3.*from 5 to 30.*total of its columns"):
        survey_network.predict(answers, "C", do={"C": 3})


@pytest.mark.parametrize("spelling", ["pirce", "unit price", "cost"])
def test_a_misspelt_parent_is_refused(market_network, market, spelling):
    data = market(5, 0).rename(columns={"price": spelling})
    data = data.drop(columns="season") if spelling == "cost" else data
    with pytest.raises(rc.InputError, match=f"no column .*'{spelling}'"):
        market_network.predict(data, "sales")


@pytest.mark.parametrize(
    ("shift", "message"),
    [
        ({"sise": 1}, "mean 'size'"),
        ({"shop": 1}, "'region' holds categories"),
        ({"size": 500}, "more than 'size' varied"),
        ({"size": np.nan}, "one number"),
        (1, "must map"),
    ],
)
def test_a_bad_shift_names_its_cause(shop_network, shops, shift, message):
    with pytest.raises(rc.InputError, match=message):
        shop_network.effect(shops, "score", shift)
