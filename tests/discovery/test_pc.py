import json
from itertools import combinations, product
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import retailcausal as rc
from retailcausal.data import random_dag, simulate_linear
from retailcausal.discovery import (
    Knowledge,
    d_separated,
    fisher_z,
    pc_oracle,
    separation,
    skeleton,
)

REFERENCE = Path(__file__).parents[1] / "reference"
CHAIN = {("X", "Y"): 0.8, ("Y", "Z"): 0.8}


def arrows(fit):
    return set(fit.to_networkx("drop").edges)


def colliders(dag):
    return {
        (frozenset([a, c]), b)
        for b in dag
        for a, c in combinations(dag.predecessors(b), 2)
        if not dag.has_edge(a, c) and not dag.has_edge(c, a)
    }


def arrows_shared_by_equivalent_graphs(dag, required=()):
    """By brute force: every acyclic way to direct the skeleton with the same colliders."""
    shared = set(dag.edges)
    for choice in product(*[[(a, b), (b, a)] for a, b in dag.edges]):
        if shared <= set(choice) or not set(required) <= set(choice):
            continue
        other = nx.DiGraph(choice)
        if colliders(other) == colliders(dag) and nx.is_directed_acyclic_graph(other):
            shared &= set(choice)
    return shared


def test_matches_pcalg():
    reference = json.loads((REFERENCE / "pcalg_pc.json").read_text())["pc_20"]
    data = pd.read_csv(REFERENCE / "pc_20.csv")
    found = pd.DataFrame(0, data.columns, data.columns)
    for edge in rc.pc(data, reference["alpha"], test="fisher").edges.itertuples():
        code = 2 if edge.reason == "conflicting colliders" else 1
        found.loc[edge.cause, edge.effect] = code
        found.loc[edge.effect, edge.cause] = 0 if edge.decided else code
    assert found.to_numpy().tolist() == reference["maj_confl"]


@pytest.mark.parametrize("seed", range(40))
def test_oracle_gives_the_exact_equivalence_class(seed):
    variables, density = [(5, 0.75), (6, 0.5), (8, 0.25)][seed % 3]
    dag = simulate_linear(random_dag(variables, density, seed=seed), 5).to_networkx()
    fit = pc_oracle(dag)
    assert {*map(frozenset, fit.to_networkx("keep").edges)} == {*map(frozenset, dag.edges)}
    assert arrows(fit) == arrows_shared_by_equivalent_graphs(dag)
    assert set(fit.edges["reason"]) <= {"", "equivalent graphs"}
    assert all(d_separated(dag, *pair, held) for pair, held in fit.separating_sets.items())

    required = sorted(set(dag.edges) - arrows(fit))[::3]
    informed = pc_oracle(dag, knowledge=Knowledge(required=required))
    assert arrows(informed) == arrows_shared_by_equivalent_graphs(dag, required)


def test_meeks_fourth_rule():
    required = [("c", "e"), ("e", "b")]
    dag = [*required, ("a", "b"), ("a", "c"), ("a", "e")]
    fit = pc_oracle(dag, knowledge=Knowledge(required=required))
    assert arrows(fit) == {*required, ("a", "b")}
    assert "rule 4" in fit.trace["why"].iloc[-1]


def test_a_hidden_cause_shows_as_conflicting_colliders():
    fit = pc_oracle([("a", "b"), ("h", "b"), ("h", "c"), ("d", "c")], hidden="h")
    assert fit.edges["reason"].tolist() == ["", "conflicting colliders", ""]
    with pytest.raises(rc.InputError, match="do not decide"):
        fit.to_networkx()


def test_noisy_searches_have_no_cycle_and_ignore_column_order():
    reasons = set()
    for seed in range(150):
        data = simulate_linear(
            random_dag(8, 0.5, seed=seed), 250, "gaussian", seed=seed
        ).data
        fit = rc.pc(data, alpha=0.1)
        assert nx.is_directed_acyclic_graph(fit.to_networkx("drop"))
        shuffled = data.sample(frac=1, axis=1, random_state=seed)
        assert rc.pc(shuffled, alpha=0.1).edges.equals(fit.edges)
        reasons |= set(fit.edges["reason"])
    assert reasons == {"", "equivalent graphs", "conflicting colliders", "weak evidence"}


def test_the_size_of_a_batch_does_not_matter(monkeypatch):
    data = simulate_linear(random_dag(15, 0.4), 2000).data
    whole = rc.pc(data).edges
    monkeypatch.setattr(skeleton, "BATCH", 3)
    assert rc.pc(data).edges.equals(whole)


@pytest.mark.parametrize("direct", [0.0, 0.8])
def test_a_forbidden_edge_invents_no_collider(direct):
    data = simulate_linear({**CHAIN, ("X", "Z"): direct}, 1000, "gaussian").data
    edges = rc.pc(data, 0.01, knowledge=Knowledge(forbidden=[("X", "Z"), ("Z", "X")])).edges
    assert edges[["cause", "effect"]].to_numpy().tolist() == [["X", "Y"], ["Y", "Z"]]
    assert not edges["decided"].any()


@pytest.mark.parametrize("seed", range(30))
def test_knowledge_is_obeyed_even_when_the_data_disagree(seed):
    data = simulate_linear(random_dag(6, 0.5, seed=seed), 250, seed=seed).data
    known = Knowledge([("x2", "x3")], [("x4", "x5")], tiers=[["x0"], ["x1"]])
    graph = rc.pc(data, 0.1, knowledge=known).to_networkx("drop")
    assert graph.has_edge("x4", "x5")
    assert not graph.has_edge("x2", "x3")
    assert not nx.has_path(graph, "x1", "x0")
    assert nx.is_directed_acyclic_graph(graph)


def test_the_trace_replays_the_search():
    fit = pc_oracle([("a", "c"), ("b", "c"), ("c", "d")])
    assert fit.trace["change"].tolist() == [
        "remove a – b",
        "remove a – d",
        "remove b – d",
        "a → c, b → c",
        "none",
        "none",
        "c → d",
    ]
    states = [fit.edges_after(step) for step in range(8)]
    assert [len(edges) for edges in states] == [6, 5, 4, 3, 3, 3, 3, 3]
    assert [edges["decided"].sum() for edges in states] == [0, 0, 0, 0, 2, 2, 2, 3]


def skeleton_of(graph):
    return {*map(frozenset, graph.edges[["cause", "effect"]].to_numpy().tolist())}


def test_scattered_missing_cells_cost_few_edges():
    errors = np.zeros(3)
    for seed in range(10):
        truth = simulate_linear(random_dag(12, 0.18, seed=seed), 500, "gaussian", seed=seed)
        holed = truth.data.mask(np.random.default_rng(seed).random((500, 12)) < 0.15)
        fits = [rc.pc(data, 0.01) for data in (truth.data, holed, holed.dropna())]
        errors += [len(skeleton_of(fit) ^ skeleton_of(truth)) for fit in fits]
        assert fits[1].nobs == 500
    whole, scattered, complete_rows = errors
    assert scattered - whole < (complete_rows - whole) / 3


def test_each_test_uses_the_rows_that_have_its_variables():
    data = simulate_linear({**CHAIN, ("Z", "W"): 0.8}, 300, "gaussian").data
    data = data.mask(np.random.default_rng(0).random(data.shape) < 0.2)
    for test in ("robust", "fisher"):
        fit = rc.pc(data, 0.01, test=test)
        pvalues = [
            fisher_z(data, *pair, held, robust=test == "robust").pvalue
            for pair, held in fit.separating_sets.items()
        ]
        assert len(pvalues) == 3
        assert fit.trace["pvalue"].dropna().tolist() == pytest.approx(pvalues)
    assert fit.bootstrap(5).edges[["lower", "upper"]].notna().all(axis=None)
    assert "300 rows" not in repr(rc.pc(data.mask(data.index.to_series() < 9, axis=0)))


def test_columns_that_share_no_rows_are_refused():
    data = simulate_linear(CHAIN, 100).data
    data.iloc[:50, 0] = data.iloc[50:, 2] = np.nan
    with pytest.raises(rc.InputError, match="'X' and 'Z'; there are 0"):
        rc.pc(data)


@pytest.mark.parametrize("rows", [150, 1200])
def test_the_level_holds_when_shocks_share_a_volatility(rows):
    rng, false = np.random.default_rng(0), np.zeros(2)
    for _ in range(300):
        shocks = rng.normal(size=(rows, 3)) * rng.lognormal(0, 0.6, (rows, 1))
        chain = shocks @ [[1, 0.8, 0.64], [0, 1, 0.8], [0, 0, 1]]
        false += [rc.pc(chain, test=t).search.adjacent[0, 2] for t in ("robust", "fisher")]
    assert 0.015 < false[0] / 300 < 0.08 and false[1] / 300 > 0.2


@pytest.mark.parametrize("shocks", ["gaussian", "skewed", "heavy-tailed"])
def test_the_short_cut_for_long_tables_changes_no_edge(shocks, monkeypatch):
    data = simulate_linear(random_dag(8, 0.4), 1500, shocks).data
    data *= np.random.default_rng(0).lognormal(0, 0.5, (1500, 1))
    quick = rc.pc(data).edges
    monkeypatch.setattr(separation, "MANY_ROWS", 10**9)
    assert rc.pc(data).edges.equals(quick)


def test_arrows_that_rest_on_knowledge_are_shown_as_assumed():
    truth = [("a", "b"), ("b", "c"), ("d", "f"), ("e", "f")]
    fit = pc_oracle(truth, knowledge=Knowledge(required=[("a", "b")]))
    assert fit.edges["reason"].tolist() == ["assumed", "assumed", "", ""]
    assert arrows(fit) == set(truth)
    assert "2 of 4 edges decided, and 2 assumed" in repr(fit)


def test_no_edges_is_a_result():
    fit = rc.pc(np.random.default_rng(0).normal(size=(100, 2)), alpha=1e-6)
    assert fit.edges.empty
    assert list(fit.to_networkx()) == ["x0", "x1"]
    assert "none" in repr(fit)


def test_a_hub_is_refused_with_a_remedy_that_works():
    star = {("hub", f"x{i}"): 0.2 for i in range(40)}
    data = simulate_linear(star, 20_000, "gaussian").data
    with pytest.raises(rc.InputError, match="max_depth"):
        rc.pc(data, 1e-5)
    assert len(rc.pc(data, 1e-5, max_depth=2).edges) == 40
