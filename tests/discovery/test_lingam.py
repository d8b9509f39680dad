import pickle
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import retailcausal as rc
from retailcausal.data import juice_series, random_dag, simulate_linear
from retailcausal.discovery import Knowledge
from retailcausal.graphs import ASSUMED, DEPENDENT_SHOCKS, WEAK_EVIDENCE, relation

CHAIN = {("Pm", "Pr"): 0.8, ("Pr", "Q"): -1.0}
VERDICTS = ["cause", "effect", "decided", "reason"]
each_method = pytest.mark.parametrize("method", ["likelihood", "direct", "ica"])


def chain(rows=1000, shocks="skewed", seed=0):
    return simulate_linear(CHAIN, rows, shocks, seed=seed).data


def arrows(fit):
    return set(zip(fit.edges["cause"], fit.edges["effect"], strict=True))


@each_method
@pytest.mark.parametrize("shocks", ["laplace", "bounded", "skewed"])
def test_a_planted_graph_is_recovered(method, shocks):
    truth = simulate_linear(random_dag(4, seed=1), 5000, shocks)
    fit = rc.lingam(truth.data, method)
    assert fit.order == truth.order
    np.testing.assert_allclose(fit.instantaneous, truth.instantaneous, atol=0.06)
    assert (fit.shocks.corrwith(truth.shocks) > 0.99).all()


@each_method
def test_many_variables_are_ordered(method):
    truth = simulate_linear(random_dag(12, density=0.25, seed=2), 4000, "laplace")
    assert truth.agrees(rc.lingam(truth.data, method).order)


@pytest.mark.parametrize(("variables", "density", "runs"), [(3, 1.0, 200), (9, 0.4, 25)])
def test_the_default_errs_less_often_than_direct(variables, density, runs):
    rng, errors = np.random.default_rng(0), {"likelihood": 0, "direct": 0}
    for _ in range(runs):
        graph = random_dag(variables, density, seed=rng)
        truth = simulate_linear(graph, 250, "heavy-tailed", seed=rng)
        for method in errors:
            errors[method] += not truth.agrees(rc.lingam(truth.data, method).order)
    assert errors["likelihood"] < 0.7 * errors["direct"]


def test_tied_values_do_not_mislead_the_likelihood():
    def deals(rng, n):
        return (rng.random(n) < 0.15) / 0.36

    rng = np.random.default_rng(0)
    for _ in range(20):
        shocks = [deals, "skewed", deals, "laplace", deals]
        truth = simulate_linear(random_dag(5, 0.6, seed=rng), 250, shocks, seed=rng)
        assert truth.agrees(rc.lingam(truth.data).order)


@each_method
@pytest.mark.parametrize("source", ["juice", "gaussian pair", "many"])
def test_units_and_column_order_change_nothing(method, source):
    data = {
        "juice": lambda: juice_series(21, 5),
        "gaussian pair": lambda: chain(200, "gaussian")[["Pm", "Pr"]],
        "many": lambda: simulate_linear(random_dag(8, 0.3), 150, "heavy-tailed").data,
    }[source]()
    first, second = data.columns[:2]
    changed = data.assign(**{first: data[first] * -1000, second: data[second] + 1e6})
    fit = rc.lingam(data, method)
    factor = np.where(fit.edges["cause"] == first, -1e-3, 1.0)
    factor *= np.where(fit.edges["effect"] == first, -1e3, 1.0)
    for columns in list(permutations(data.columns[:3])):
        other = rc.lingam(changed[[*data.columns[3:][::-1], *columns]], method)
        assert other.order == fit.order
        pd.testing.assert_frame_equal(other.edges[VERDICTS], fit.edges[VERDICTS])
        np.testing.assert_allclose(
            other.edges["coefficient"], fit.edges["coefficient"] * factor, rtol=1e-6
        )


def test_ica_as_published_depends_on_units():
    right = {True: 0, False: 0}
    for seed in range(20):
        data = chain(500, "laplace", seed) * [100, 1, 1]
        for standardise in right:
            fit = rc.lingam(data, "ica", standardise=standardise)
            right[standardise] += fit.order == ["Pm", "Pr", "Q"]
    assert right[True] >= 18 and right[False] <= 10


@each_method
def test_gaussian_shocks_leave_directions_undecided(method):
    # Even a collider, which second moments could direct: LiNGAM speaks only of shapes.
    collider = {("A", "C"): 0.8, ("B", "C"): 0.8}
    sets = [simulate_linear(collider, 250, "gaussian", seed=s).data for s in range(25)]
    sets += [chain(250, "gaussian", seed) for seed in range(25)]
    tables = [rc.lingam(data, method).edges for data in sets]
    assert sum(table["decided"].any() for table in tables) <= 5
    assert (pd.concat(tables)["reason"] == WEAK_EVIDENCE).mean() > 0.8


@each_method
@pytest.mark.parametrize("shocks", ["skewed", "bimodal", "promotion"])
def test_a_hidden_cause_is_reported_as_dependent_shocks(method, shocks):
    truth = simulate_linear({("H", "X"): 1.0, ("H", "Y"): 0.7}, 3000, shocks)
    fit = rc.lingam(truth.data[["X", "Y"]], method)
    assert fit.edges["reason"].tolist() == [DEPENDENT_SHOCKS]
    assert fit.independence.loc["X", "Y"] == fit.evidence["independence_p"].item()
    assert DEPENDENT_SHOCKS in repr(fit) and DEPENDENT_SHOCKS in fit._repr_html_()
    with pytest.raises(rc.InputError, match="do not decide"):
        fit.to_networkx()


def test_true_arrows_are_mostly_decided_even_with_one_gaussian_shock():
    shocks = ["gaussian", "skewed", "promotion"]
    fits = [rc.lingam(chain(250, shocks, seed)) for seed in range(40)]
    found = [relation(fit.edges, *pair) for fit in fits for pair in CHAIN]
    assert set(found) <= {"Pm → Pr", "Pr → Q", "undecided"}
    assert found.count("undecided") <= 12


def test_one_mistyped_value_seldom_decides_an_arrow():
    cases = []
    for seed in range(40):
        data = chain(250, "gaussian", seed)[["Pm", "Pr"]]
        data.loc[0, "Pm"] = 15
        cases.append(rc.lingam(data).evidence)
    evidence = pd.concat(cases)
    assert (evidence["log_ratio"] > 5).mean() > 0.7
    assert evidence["decided"].mean() < 0.3


def test_a_price_cut_in_a_single_week_decides_nothing():
    cut = 1.0 * (np.arange(250) == 7)
    sales = 12 * cut + np.random.default_rng(0).normal(size=250)
    edges = rc.lingam(np.column_stack([cut, sales])).edges
    assert edges["decided"].tolist() == [False]


def test_arrows_that_only_mend_a_wrong_order_are_not_decided():
    truth = simulate_linear(random_dag(20, 0.2), 500, "mildly skewed")
    fit = rc.lingam(truth.data, "ica")
    false = np.array([truth.instantaneous.at[a.effect, a.cause] == 0 for a in fit.arrows])
    assert not truth.agrees(fit.order) and false.sum() > 10
    assert not fit.edges["decided"][false].any()
    assert (fit.evidence["log_ratio"][false] <= 0).mean() > 0.9


def test_the_scored_orders_agree_with_the_fit_and_its_evidence():
    fit = rc.lingam(chain(250)[["Pr", "Pm"]])
    scores = fit.score_orders()
    assert scores["order"].tolist() == ["Pm, Pr", "Pr, Pm"]
    ratio = fit.evidence["log_ratio"].item()
    assert scores["log_likelihood"].tolist() == pytest.approx([0, -ratio], abs=1e-4)
    with pytest.raises(rc.InputError, match="at most 6"):
        rc.lingam(simulate_linear(random_dag(7), 100).data).score_orders()


def test_the_rule_can_be_turned_off():
    data = chain(250, "gaussian")
    fit = rc.lingam(data, decide=False)
    assert fit.edges["decided"].all() and not rc.lingam(data).edges["decided"].any()
    assert set(fit.to_networkx().edges) == arrows(fit)


@each_method
def test_knowledge_is_obeyed(method):
    def fit(**known):
        return rc.lingam(chain(), method, alpha=0.001, knowledge=Knowledge(**known))

    assert fit(tiers=["Q", "Pr", "Pm"]).order == ["Q", "Pr", "Pm"]
    assert arrows(fit(forbidden=[("Pm", "Q"), ("Q", "Pm")])) == set(CHAIN)
    assert arrows(fit(forbidden=[("Pm", "Q")])) == set(CHAIN)
    assert relation(fit(required=[("Pm", "Q")]).edges, "Pm", "Q") == "Pm → Q"
    assert relation(fit(required=[("Q", "Pr")]).edges, "Q", "Pr") == "Q → Pr"


@each_method
def test_forbidding_the_true_arrow_reverses_it_and_shows_the_misfit(method):
    known = Knowledge(forbidden=[("Pm", "Pr")])
    fit = rc.lingam(chain()[["Pm", "Pr"]], method, knowledge=known)
    assert fit.edges[VERDICTS].values.tolist() == [["Pr", "Pm", True, ASSUMED]]
    assert fit.evidence["independence_p"].item() < 0.001


@each_method
def test_tiers_decide_what_gaussian_data_cannot(method):
    known = Knowledge(tiers=["Pm", "Pr", "Q"])
    fit = rc.lingam(chain(shocks="gaussian"), method, knowledge=known)
    assert [relation(fit.edges, *pair) for pair in CHAIN] == ["Pm → Pr", "Pr → Q"]
    assert set(fit.edges["reason"]) == {ASSUMED}
    assert f"0 of {len(fit.edges)} arrows decided, {len(fit.edges)} assumed" in repr(fit)


@each_method
def test_knowledge_is_obeyed_among_many_variables(method):
    truth = simulate_linear(random_dag(9, 0.4), 300)
    true = list(zip(truth.edges["cause"], truth.edges["effect"], strict=True))
    known = Knowledge(required=[true[0][::-1]], forbidden=true[1:4])
    fit = rc.lingam(truth.data, method, knowledge=known)
    assert true[0][::-1] in arrows(fit) and not arrows(fit) & set(true[:4])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda x: x.assign(Pm=2.5), "constant.*'Pm'"),
        (lambda x: x.assign(Q=10 * x.Pm), "'Pm' and 'Q' are linearly dependent"),
        (lambda x: x.assign(Pm=x.Pr + x.Q), "'Pm', 'Pr' and 'Q'"),
        (lambda x: np.random.default_rng(0).random((5, 8)), "at least 10 complete rows"),
        (lambda x: x[:0], "no rows"),
        (lambda x: x[["Q"]], "At least 2 columns"),
        (lambda x: x.assign(Q="many"), "'Q' holds text"),
        (lambda x: x.assign(Q=np.inf), "infinite"),
        (lambda x: x.set_axis(["P", "P", "Q"], axis=1), "repeated"),
        (lambda x: np.zeros((300, 201)), "limit is 200"),
    ],
)
def test_bad_data_are_refused(spoil, message):
    with pytest.raises(rc.InputError, match=message):
        rc.lingam(spoil(chain(100)))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "dirct"}, "Did you mean 'direct'"),
        ({"alpha": 5}, "between 0 and 1"),
        ({"prune_factor": 0.5}, "takes no prune_factor"),
        ({"prune": "pieces", "prune_factor": -1}, "at least 0"),
        ({"prune": "pieces"}, "needs 40 rows"),
        ({"standardise": False}, "Only method='ica'"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(rc.InputError, match=message):
        rc.lingam(chain(30), **options)


def test_incomplete_rows_are_left_out_and_the_input_is_unchanged():
    data = chain(200)
    data.iloc[5, 1] = np.nan
    before, fit = data.copy(), rc.lingam(data)
    assert fit.nobs == 199 and fit.shocks.index.equals(data.dropna().index)
    pd.testing.assert_frame_equal(data, before)
    pd.testing.assert_frame_equal(fit.edges, rc.lingam(data.dropna()).edges)
    pd.testing.assert_frame_equal(fit.edges, pickle.loads(pickle.dumps(fit)).edges)


def test_unrelated_columns_give_an_empty_table():
    fit = rc.lingam(np.random.default_rng(0).exponential(size=(200, 3)), alpha=1e-4)
    assert fit.edges.empty and fit.evidence.empty and "none kept" in repr(fit)
    assert sorted(fit.to_networkx()) == ["x0", "x1", "x2"]


@each_method
@pytest.mark.parametrize("rows", [5, 8, 15])
def test_a_handful_of_rows_seldom_decides_anything(method, rows):
    fits = [rc.lingam(chain(rows, "gaussian", seed), method) for seed in range(20)]
    assert sum(fit.edges["decided"].any() for fit in fits) <= 2


def test_a_long_table_is_ordered_with_weak_arrows_and_a_rare_wild_row():
    truth = simulate_linear({("a", "b"): 0.1, ("b", "c"): 0.1}, 30_000, "bounded")
    assert rc.lingam(truth.data).order == ["a", "b", "c"]
    truth.data.loc[1, "c"] = 30  # between the evenly spaced rows of the trial
    assert rc.lingam(truth.data).order == ["a", "b", "c"]


def test_total_effects_sum_the_paths_and_their_errors_match_the_spread():
    weights, known = CHAIN | {("Pm", "Q"): 0.5}, Knowledge(tiers=["Pm", "Pr", "Q"])
    sets = (simulate_linear(weights, 300, seed=seed).data for seed in range(150))
    tables = [rc.lingam(data, knowledge=known).total_effects for data in sets]
    found = pd.concat(tables).groupby(["cause", "effect"])
    assert found["total"].mean().tolist() == pytest.approx([0.8, -0.3, -1.0], abs=0.02)
    assert found["se"].mean().tolist() == pytest.approx(found["total"].std().tolist(), 0.2)
    assert found["decided"].all().all()


def test_a_total_effect_through_an_undecided_arrow_is_undecided():
    weights = {("a", "b"): 0.8, ("c", "d"): 0.8}
    truth = simulate_linear(weights, 500, ["bounded", "bounded", "gaussian", "gaussian"])
    table = rc.lingam(truth.data, alpha=0.001).total_effects
    assert len(table) == 2 and table.query("decided")["effect"].tolist() == ["b"]
