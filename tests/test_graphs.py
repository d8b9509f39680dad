import pandas as pd
import pytest

from retailcausal import InputError, graphs

EDGES = pd.DataFrame(
    [("a", "b", True, ""), ("b", "c", False, graphs.WEAK_EVIDENCE)],
    columns=graphs.EDGE_COLUMNS,
)


def test_undecided_rows_are_refused_by_default():
    with pytest.raises(InputError, match="b - c"):
        graphs.to_networkx(EDGES)


@pytest.mark.parametrize(
    ("undecided", "arrows"), [("drop", "ab"), ("keep", "ab bc"), ("both", "ab bc cb")]
)
def test_undecided_rows_go_as_told(undecided, arrows):
    graph = graphs.to_networkx(EDGES, "abcd", undecided)
    assert {a + b for a, b in graph.edges} == set(arrows.split())
    assert set(graph) == set("abcd")


def test_relation_never_reports_an_undecided_direction():
    found = [graphs.relation(EDGES, *pair) for pair in ("ba", "bc", "ac")]
    assert found == ["a → b", "undecided", "no edge"]


@pytest.mark.parametrize("reason", ["", graphs.WEAK_EVIDENCE])
def test_the_rows_of_a_matrix_are_effects(reason):
    matrix = pd.DataFrame([[0, 0.5], [0, 0]], ["a", "b"], ["a", "b"])
    rows = graphs.edge_table(matrix, reason).to_numpy().tolist()
    assert rows == [["b", "a", not reason, reason, 0.5]]


def test_a_dag_is_read_from_any_form_and_keeps_its_lone_nodes():
    drawn = graphs.to_networkx(EDGES, "abcd", "drop")
    assert list(graphs.as_dag(drawn)) == list("abcd")
    for form in (drawn, [("a", "b")], EDGES.head(1), EDGES.iloc[:1, :2]):
        assert list(graphs.as_dag(form).edges) == [("a", "b")]


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        ([("a", "b"), ("b", "a")], "cycle: a → b → a"),
        (["ab"], "pairs"),
        (3, "pairs"),
        (EDGES, "do not decide"),
    ],
)
def test_what_is_no_dag_is_refused(graph, message):
    with pytest.raises(InputError, match=message):
        graphs.as_dag(graph)
