"""Inputs that break other packages, for PC and both VAR forms."""

import numpy as np
import pandas as pd
import pytest

import retailcausal as rc
from retailcausal.data import simulate_cola

DATA = simulate_cola().data
pytestmark = pytest.mark.parametrize("method", [rc.pc, rc.var_pc, rc.var_lingam])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (DATA.assign(tax=0.1), "constant.*'tax'"),
        (DATA.assign(dimes=10 * DATA["Pr"]), "'Pr' and 'dimes'"),
        (DATA.mask(DATA.gt(DATA.quantile(0.9))).assign(dimes=10 * DATA["Pr"]), "'dimes'"),
        (DATA.assign(gap=DATA["Pr"] - DATA["Pm"]).iloc[:, ::-1], "'gap', 'Pm' and 'Pr'"),
        (np.random.default_rng(0).normal(size=(5, 8)), "at least 10"),
        (DATA.head(0), "no rows"),
        (DATA * np.nan, "there are 0"),
        (DATA[["Q"]], "2 columns"),
        (DATA.assign(brand="cola"), "'brand' holds text"),
        (DATA.assign(Q=np.inf), "infinite.*'Q'"),
        (DATA.set_axis(["a", "a", "b"], axis=1), "repeated"),
    ],
)
def test_unusable_data_are_refused(method, data, message):
    with pytest.raises(rc.InputError, match=message):
        method(data)


def test_units_origins_and_column_order_leave_the_graph_alone(method):
    moved = DATA.assign(Q=1000 * DATA["Q"], Pm=DATA["Pm"] + 1e6).iloc[:, ::-1]
    untouched = moved.copy()
    plain, other = method(DATA).edges, method(moved).edges
    assert moved.equals(untouched)
    if "coefficient" in plain:
        other.loc[other["effect"] == "Q", ["coefficient", "se"]] /= 1000
    pd.testing.assert_frame_equal(
        *(
            edges.sort_values(["cause", "effect"], ignore_index=True)
            for edges in (plain, other)
        )
    )


def test_two_columns_either_way_round(method):
    assert (
        method(DATA[["Pr", "Q"]])
        .edges.iloc[:, :4]
        .equals(method(DATA[["Q", "Pr"]]).edges.iloc[:, :4])
    )
