from itertools import combinations
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.patches import Ellipse, FancyArrowPatch, Rectangle

import retailcausal as rc
from retailcausal.plots.paths import draw_paths

FULL = pd.read_csv(Path(__file__).parents[1] / "reference" / "lavaan" / "full.csv")
THREE = "f =~ a1 + a2 + a3; g =~ b1 + b2 + b3; h =~ c1 + c2 + c3;"


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def shapes(figure, kind):
    return [patch for patch in figure.axes[0].patches if isinstance(patch, kind)]


def words(figure):
    return [text.get_text() for text in figure.axes[0].texts]


@pytest.mark.parametrize(
    ("model", "ovals", "boxes", "arrows"),
    [
        (THREE, 3, 9, 12),
        (THREE + "top =~ f + g + h; top ~ z1; y3 ~ top; a1 ~~ a2", 4, 11, 15),
        (THREE + "g ~ f; h ~ g + 0*f; f =~ b2", 3, 9, 12),
        ("y1 ~ y2 + z1; y2 ~ y1 + z3", 0, 4, 4),
        ("y1 ~~ y2", 0, 2, 1),
    ],
)
def test_every_variable_and_arrow_is_drawn_once_and_apart(model, ovals, boxes, arrows):
    figure = draw_paths(rc.fit_sem(model, FULL))
    kinds = (Ellipse, Rectangle, FancyArrowPatch)
    assert [len(shapes(figure, kind)) for kind in kinds] == [ovals, boxes, arrows]
    nodes = [patch.get_window_extent() for patch in shapes(figure, kinds[:2])]
    labels = [text.get_window_extent() for text in figure.axes[0].texts]
    for group in (nodes, labels):
        assert not any(a.overlaps(b) for a, b in combinations(group, 2))
        assert all(figure.bbox.count_contains(box.corners()) == 4 for box in group)


def test_arrows_run_from_cause_to_effect_and_doubtful_ones_are_dashed():
    data = FULL.assign(noise=np.random.default_rng(0).normal(size=len(FULL)))
    fit = rc.fit_sem("y1 ~ z1 + noise", data)
    figure = draw_paths(fit)
    strong, doubtful = shapes(figure, FancyArrowPatch)
    assert strong.get_linestyle() == "-" != doubtful.get_linestyle()
    where = {text.get_text(): text.get_position() for text in figure.axes[0].texts}
    assert strong.get_path().vertices[0, 0] < np.mean([where["z1"][0], where["y1"][0]])
    assert where["z1"][0] < where["y1"][0] and f"{fit.paths['std_all'][0]:.2f}" in where


def test_options_choose_what_is_shown():
    fit = rc.fit_sem(THREE + "g ~ f; h ~ g", FULL)
    assert not shapes(draw_paths(fit, indicators=False), Rectangle)
    some = words(draw_paths(fit, nodes=["f", "g"], standardised=False))
    assert {"b1", f"{fit.paths['est'][0]:.2f}"} <= set(some) and not {"h", "c1"} & set(some)
    with pytest.raises(rc.InputError, match="nodes='F' is not known"):
        draw_paths(fit, nodes=["F"])


def test_dollar_signs_in_names_are_not_mathematics():
    fit = rc.fit_sem("y1 ~ `$\\oops$`", FULL.rename(columns={"z1": "$\\oops$"}))
    figure = draw_paths(fit)
    figure.canvas.draw()
    assert "$\\oops$" in words(figure)


def test_a_box_has_room_for_chinese_characters():
    name = "顾客满意度调查"
    figure = draw_paths(rc.fit_sem(f"y1 ~ {name}", FULL.rename(columns={"z1": name})))
    # Each character is one em wide: ten points.
    assert max(box.get_width() for box in shapes(figure, Rectangle)) > len(name) * 10 / 72


def test_a_model_too_large_to_read_is_refused():
    random = np.random.default_rng(0)
    rows = random.normal(size=(300, 1)) + random.normal(size=(300, 120))
    fit = rc.fit_sem("f =~ " + "+".join(f"x{i}" for i in range(120)), rows)
    with pytest.raises(rc.InputError, match="at most 120 variables"):
        draw_paths(fit)
