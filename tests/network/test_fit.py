import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import retailcausal as rc
from retailcausal.network import sem_dropout

EDGES = [("a", "y"), ("b", "y")]


def table(truth, rows, seed=0):
    rng = np.random.default_rng(seed)
    a, b, noise = rng.normal(size=(3, rows))
    return pd.DataFrame({"a": a, "b": b, "y": truth(a, b) + noise})


def slope(network, data, parent):
    low, high = (network.predict(data[:20], "y", do={parent: v})["mean"] for v in (-1, 1))
    return (high - low).mean() / 2


def held_out_gain_and_coverage(truth, inference, seed):
    train, test = table(truth, 350, seed), table(truth, 600, seed + 100)
    network = rc.fit_network(EDGES, train, inference=inference)
    design = [np.column_stack([np.ones(len(t)), t[["a", "b"]]]) for t in (train, test)]
    slopes, squares, *_ = np.linalg.lstsq(design[0], train["y"])
    linear = stats.norm.logpdf(test["y"], design[1] @ slopes, np.sqrt(squares / 347))
    predicted = network.predict(test, "y")
    covered = test["y"].between(predicted["lower"], predicted["upper"])
    return np.mean(network.log_likelihood(test) - linear), covered.mean()


@pytest.mark.parametrize("inference", ["flipout", "vadam", "both"])
@pytest.mark.parametrize(
    ("truth", "least_gain"),
    [(lambda a, b: 300 * a - b, -0.05), (lambda a, b: a**2 + a * b, 0.4)],
    ids=["linear", "curved"],
)
def test_defaults_are_calibrated_and_rival_least_squares(truth, least_gain, inference):
    # One sample of 350 rows can misjudge the noise by a tenth, so coverage is pooled.
    scores = [held_out_gain_and_coverage(truth, inference, seed) for seed in range(2)]
    gains, coverage = np.transpose(scores)
    assert gains.min() > least_gain
    assert 0.85 < coverage.mean() < 0.95


def test_units_change_nothing_but_the_units():
    data = table(np.add, 100)
    other = data * [1e-4, 1, 1000] + [0, 1e6, 5e7]
    first, second = (rc.fit_network(EDGES, d, epochs=20) for d in (data, other))
    back = (second.predict(other, "y")["upper"] - 5e7) / 1000
    assert back.to_numpy() == pytest.approx(first.predict(data, "y")["upper"], abs=0.01)
    shift = first.log_likelihood(data) - second.log_likelihood(other)
    assert shift.to_numpy() == pytest.approx(np.log(1000), abs=0.02)
    shift = (second.history - first.history)["nll"]
    assert shift.to_numpy() == pytest.approx(np.log(1000), abs=0.02)


def test_the_loss_is_the_same_at_batch_4_and_at_full_batch():
    data, frozen = table(np.add, 200), {"epochs": 1, "learning_rate": 1e-9, "hidden": ()}
    small, whole = (rc.fit_network(EDGES, data, batch_size=b, **frozen) for b in (4, 200))
    assert list(small.history) == ["epoch", "nll", "kl"]
    assert small.history["kl"][0] == pytest.approx(whole.history["kl"][0], rel=1e-4)
    for network in (small, whole):
        by_hand = -network.log_likelihood(data).mean()
        assert network.history["nll"][0] == pytest.approx(by_hand, abs=0.01)


def test_a_seed_fixes_the_fit_and_the_data_are_left_alone():
    data = table(np.add, 100)
    fits = [rc.fit_network(EDGES, data, epochs=3, seed=seed) for seed in (0, 0, 1)]
    fits[0].predict(data, "y", do={"a": 1})
    assert fits[0].history.equals(fits[1].history)
    assert not fits[0].history.equals(fits[2].history)
    assert data.equals(table(np.add, 100))


def test_redundant_inputs_and_missing_values_are_accepted():
    data = table(np.add, 300).assign(copy=lambda d: 10 * d["a"], fixed=7.0)
    data.loc[:29, "b"] = np.nan
    network = rc.fit_network([("x", "y")], data, {"x": ["a", "b", "copy", "fixed"]})
    assert network.conditionals["y"].rows == 300
    sd = network.predict(data, "y")["sd"]
    assert (sd[:30].mean(), sd[30:].mean()) == pytest.approx((np.sqrt(2), 1), rel=0.15)


def test_a_level_without_training_rows_is_predicted_with_doubt():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"a": pd.Categorical(rng.choice(list("nsw"), 300), list("nswe"))})
    data["y"] = 5 * data["a"].cat.codes + rng.normal(0, 0.3, 300)
    network = rc.fit_network([("a", "y")], data)
    seen, unseen = network.predict(pd.DataFrame({"a": ["s", "e"]}), "y")["sd"]
    assert seen == pytest.approx(0.3, rel=0.2) and unseen > 4 * seen


def test_do_refuses_to_move_an_input_that_never_varied():
    data = table(np.add, 100).assign(b=0.1)
    network = rc.fit_network(EDGES, data, epochs=1)
    assert network.predict(data, "y", {"b": 0.1}).equals(network.predict(data, "y"))
    with pytest.raises(rc.InputError, match=r"'b' was 0\.1 in every training row"):
        network.predict(data, "y", {"b": 1})


def test_a_long_fit_with_dropout_does_not_run_away():
    # Without gradient clipping, this fit ends far worse than a constant.
    seed = 2968811710
    survey = rc.data.simulate_survey(323, seed=seed)
    arrows = [(parent, "FP") for parent in ("SM", "BD", "AS")]
    dropout = {"SM": 0.38, "BD": 0.47}
    network = rc.fit_network(arrows, survey.data, survey.blocks, dropout=dropout, seed=seed)
    constant = stats.norm.entropy(scale=network.observed(survey.data, "FP").std())
    assert network.history["nll"].iloc[-1] < constant


def test_a_fitted_sem_gives_the_graph_the_blocks_and_the_dropout():
    data = table(lambda a, b: 2 * a + 0.5 * b, 300)
    sem = rc.fit_sem("y ~ a + b", data)
    network = rc.fit_network(sem, data, dropout=sem, epochs=2)
    assert network.blocks == {"a": ["a"], "b": ["b"], "y": ["y"]}
    assert network.dropout == sem_dropout(sem)
    assert network.dropout == pytest.approx({("a", "y"): 0, ("b", "y"): 0.375}, abs=0.05)


@pytest.mark.parametrize(
    ("dropout", "slopes"),
    [(None, (2, 2)), (0.5, (1, 1)), ({"b": 0.75}, (2, 0.5)), ({("a", "y"): 0.5}, (1, 2))],
)
def test_dropout_shrinks_a_linear_effect_by_its_rate(dropout, slopes):
    data = table(lambda a, b: 2 * a + 2 * b, 1000)
    network = rc.fit_network(EDGES, data, dropout=dropout, hidden=(), epochs=60)
    found = [slope(network, data, parent) for parent in "ab"]
    assert found == pytest.approx(slopes, abs=0.2)


DATA = table(np.add, 50)


@pytest.mark.parametrize(
    ("graph", "data", "options", "message"),
    [
        ([("a", "y"), ("y", "b"), ("b", "a")], DATA, {}, "cycle: a → y → b → a"),
        ([("a", "a")], DATA, {}, "cycle"),
        ([], DATA, {}, "no arrows"),
        (["ay"], DATA, {}, "pairs"),
        (nx.Graph(EDGES), DATA, {}, "DiGraph"),
        ([("a", "yy")], DATA, {}, "no column 'yy'.*mean 'y'"),
        (EDGES, DATA, {"blocks": {"a": ["a", "c"]}}, "no column 'c'"),
        (EDGES, DATA, {"blocks": {"a": ["a", "y"]}}, "predict itself"),
        (EDGES, DATA.assign(y=["high", "low"] * 25), {}, "must be numeric"),
        (EDGES, DATA.assign(a=DATA["a"].astype(str)), {}, "'a' holds numbers as text"),
        (EDGES, DATA.assign(y=1.0), {}, "constant"),
        (EDGES, DATA.assign(a=np.inf), {}, "infinite"),
        (EDGES, DATA.assign(a=np.nan), {}, "every row"),
        (EDGES, DATA[:5], {}, "At least 10 rows"),
        (EDGES, DATA, {"inference": "vadim"}, "vadam"),
        (EDGES, DATA, {"epochs": 0}, "epochs"),
        (EDGES, DATA, {"hidden": (10_000,)}, "hidden"),
        (EDGES, DATA, {"dropout": 1}, "below 1"),
        (EDGES, DATA, {"dropout": {"y": 0.5}}, "neither a parent"),
        (EDGES, DATA, {"dropout": "sem"}, "fitted SEM"),
        (EDGES, DATA, {"learning_rate": 1e3, "epochs": 30}, "diverged.*learning_rate"),
        (EDGES, DATA, {"learning_rate": 1e30, "epochs": 30}, "diverged.*not finite"),
    ],
)
def test_bad_input_names_its_cause(graph, data, options, message):
    with pytest.raises(rc.InputError, match=message):
        rc.fit_network(graph, data, **options)


def test_an_edge_table_is_a_graph_unless_a_direction_is_undecided():
    edges = pd.DataFrame(EDGES, columns=["cause", "effect"])
    assert set(rc.fit_network(edges, DATA, epochs=1).graph.edges) == set(EDGES)
    with pytest.raises(rc.InputError, match="do not decide"):
        rc.fit_network(edges.assign(decided=[True, False], reason=""), DATA)
