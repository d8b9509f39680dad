"""Agreement with R's semTools. ``tests/reference/validity.R`` records its results."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import retailcausal as rc

REFERENCE = Path(__file__).parents[1] / "reference"
THEIRS = (
    pd.read_csv(REFERENCE / "validity.csv").groupby(["case", "ind"])["values"].agg(list)
)
MODEL, BANK = ((REFERENCE / f"{name}.model").read_text() for name in ("reputation", "bank"))


def validity(name):
    if name != "bank":
        return rc.fit_sem(MODEL, rc.data.load_reputation(), missing=name).validity
    cov = pd.read_csv(REFERENCE / "lavaan" / "bank_cov.csv", index_col=0)
    return rc.fit_sem(BANK, sample_cov=cov, sample_nobs=1707).validity


@pytest.mark.parametrize("name", ["bank", "listwise", "fiml"])
def test_every_measure_agrees_with_semtools(name):
    ours = validity(name)
    for column in ("composite_reliability", "ave"):
        assert ours.factors[column].tolist() == pytest.approx(
            THEIRS[name][column], abs=1e-4
        )
    for column in ("correlation", "htmt", "htmt2"):
        assert ours.pairs[column].tolist() == pytest.approx(THEIRS[name][column], abs=1e-4)


@pytest.mark.parametrize(("r", "distinct"), [(0.6, True), (0.9, False), (-0.9, False)])
def test_equal_loadings_give_the_planted_values(r, distinct):
    cov = np.kron([[1, r], [r, 1]], np.full((3, 3), 0.64)) + 0.36 * np.eye(6)
    model = "f =~ x0 + x1 + x2; g =~ x3 + x4 + x5"
    found = rc.fit_sem(model, sample_cov=cov, sample_nobs=300).validity
    assert found.factors.loc["f"].tolist() == pytest.approx([3, 5.76 / 6.84, 0.64])
    assert found.pairs.iloc[0, 2:].tolist() == pytest.approx(
        [r, abs(r), abs(r), distinct, r**2 < 0.64]
    )


def test_a_general_factor_is_not_judged_by_the_items_that_it_shares():
    case = json.loads((REFERENCE / "lavaan" / "case_bifactor.json").read_text())
    rows = pd.read_csv(REFERENCE / "lavaan" / "full.csv")
    pairs = rc.fit_sem(case["model"], rows, orthogonal=True, std_lv=True).validity.pairs
    general = pairs[pairs["second"] == "g"]
    assert len(general) == 3 and general["htmt"].isna().all() and general["distinct"].all()


def test_a_reversed_item_changes_nothing():
    rows = rc.data.load_reputation()
    found = rc.fit_sem(MODEL, rows.assign(like_2=8 - rows["like_2"])).validity
    pd.testing.assert_frame_equal(found.factors, validity("listwise").factors)
    pd.testing.assert_frame_equal(found.pairs, validity("listwise").pairs)


@pytest.mark.parametrize(
    ("model", "factors"),
    [("cusa ~ like_1", []), ("f =~ like_1 + like_2 + like_3; one =~ cusa", ["f"])],
)
def test_only_factors_of_several_items_are_judged(model, factors):
    found = rc.fit_sem(model, rc.data.load_reputation()).validity
    assert list(found.factors.index) == factors and "0 of 0 pairs" in repr(found)
