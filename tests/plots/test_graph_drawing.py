from itertools import combinations, cycle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.patches import ArrowStyle

import retailcausal as rc
from retailcausal import graphs
from retailcausal.discovery import Knowledge, pc_oracle
from retailcausal.plots.graphs import draw_graph
from retailcausal.plots.responses import draw_responses


def test_only_decided_edges_get_a_head_and_the_legend_gives_the_reason():
    rows = [("Pr", "$_$", True, ""), ("Pr", "Q", False, graphs.DEPENDENT_SHOCKS)]
    figure = draw_graph(pd.DataFrame(rows, columns=graphs.EDGE_COLUMNS))
    figure.canvas.draw()  # A name that looks like a formula stays text.
    heads = [
        isinstance(p.get_arrowstyle(), ArrowStyle.CurveFilledB)
        for p in figure.axes[0].patches
    ]
    assert heads == [True, False]
    assert [t.get_text() for t in figure.legends[0].texts] == [
        "undecided: dependent shocks"
    ]
    plt.close(figure)


def test_an_assumed_arrow_does_not_look_like_a_finding():
    known = Knowledge(required=[("a", "b")])
    fit = pc_oracle([("a", "b"), ("c", "e"), ("d", "e")], knowledge=known)
    for graph in (fit, fit.to_networkx()):
        figure = draw_graph(graph)
        assumed, found, _ = figure.axes[0].patches
        assert assumed.get_edgecolor() != found.get_edgecolor()
        assert isinstance(assumed.get_arrowstyle(), ArrowStyle.CurveB)
        assert [text.get_text() for text in figure.legends[0].texts] == ["assumed"]
        plt.close(figure)


def assert_whole_and_apart(figure):
    """Saved as it is, no label leaves the page, and none lies on another or on the legend."""
    figure.canvas.draw()
    labels = [text for ax in figure.axes for text in [*ax.texts, ax.title]]
    labels += [axis.label for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)]
    parts = [text.get_bbox_patch() or text for text in labels if text.get_text()]
    boxes = [part.get_window_extent() for part in [*parts, *figure.legends]]
    assert all(figure.bbox.padded(1).count_contains(box.corners()) == 4 for box in boxes)
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    plt.close(figure)


@pytest.mark.parametrize("stem", ["x", "the wholesale price of pack "])
@pytest.mark.parametrize("count", [2, 3, 4, 5, 9])
def test_a_saved_graph_is_whole(stem, count):
    reasons = cycle(["weak evidence", "tied values", "conflicting colliders", "few events"])
    rows = [
        (f"{stem}{i}", f"{stem}{i + 1}", False, next(reasons)) for i in range(count - 1)
    ]
    with plt.style.context("default"):
        edges = pd.DataFrame(rows, columns=graphs.EDGE_COLUMNS)
        assert_whole_and_apart(draw_graph(edges, title="A title"))


@pytest.mark.parametrize("shocks", [None, "the quantity sold in the week"])
def test_responses_are_drawn_in_their_panels_and_whole(shocks):
    data = rc.data.simulate_svar(
        {("$p$", "q"): -1}, [0.5 * np.eye(2)], shocks="gaussian"
    ).data
    spread = rc.var_lingam(
        data.rename(columns={"q": "the quantity sold in the week"})
    ).bootstrap(20)
    with plt.style.context("default"):
        figure = draw_responses(spread, shocks=shocks)
        line = figure.axes[-1].lines[-1]
        assert (
            line.get_ydata().tolist()
            == spread.impulse_responses()["estimate"][-13:].tolist()
        )
        assert line.get_linestyle() == "--" and len(figure.legends[0].texts) == 2
        assert_whole_and_apart(figure)
    with pytest.raises(rc.InputError, match="var_lingam"):
        draw_responses(rc.pc(data))
