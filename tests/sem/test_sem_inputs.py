"""Data and models that are faulty, awkward or too large."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import retailcausal as rc
from retailcausal.sem import ConvergenceError, InadmissibleWarning

FOLDER = Path(__file__).parents[1] / "reference" / "lavaan"
FULL, GAPS = (pd.read_csv(FOLDER / name) for name in ("full.csv", "gaps.csv"))
PUPILS = pd.read_csv(FOLDER / "pupils_cov.csv", index_col=0)
MODEL = "f =~ a1 + a2 + a3 + a4; g =~ b1 + b2 + b3; g ~ f + z1"
WAYS = {
    "ML": (FULL, {}),
    "MLR": (FULL, {"estimator": "MLR", "meanstructure": True}),
    "FIML": (GAPS, {"estimator": "MLR", "missing": "fiml"}),
}


def same_fit(first, second):
    names = [n for n in first.fit if n.startswith(("chisq", "cfi", "tli", "rmsea", "srmr"))]
    assert [first.fit[n] for n in names] == pytest.approx(
        [second.fit[n] for n in names], rel=1e-6, abs=1e-6
    )
    ours, theirs = (
        fit.standardised.query("op != '~1'").set_index(["lhs", "op", "rhs"])
        for fit in (first, second)
    )
    for column in ("est_std", "se"):
        assert ours[column].to_dict() == pytest.approx(theirs[column].to_dict(), abs=1e-6)


@pytest.mark.parametrize("way", ["ML", "FIML"])
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda d: d.assign(a3=4.2), "constant column.*'a3'"),
        (lambda d: d.assign(b3=10 * d["a2"]), "'a2' and 'b3' are linearly dependent"),
        (lambda d: d.assign(a2=d["a1"] + d["b2"]), "'a1', 'a2' and 'b2' are linearly"),
        (lambda d: d.dropna().head(5), "at least 10 complete rows; there are 5"),
        (lambda d: d.head(0), "no rows"),
        (lambda d: d[["a1"]], "'a2' is neither a column"),
        (lambda d: d.assign(a4="agree"), "'a4' holds text"),
        (lambda d: d.assign(a4=np.inf), "infinite values in 'a4'"),
        (lambda d: d.assign(a4=np.nan), "no values in 'a4'"),
        (lambda d: d.rename(columns={"a2": "a1"}), "repeated: 'a1'"),
    ],
)
def test_faulty_data_are_refused_by_name(spoil, message, way):
    data, options = WAYS[way]
    with pytest.raises(rc.InputError, match=message):
        rc.fit_sem(MODEL, spoil(data), **options)


def test_columns_outside_the_model_do_not_matter_and_the_data_are_kept():
    data = FULL.assign(note="text", empty=np.nan, same=1.0)
    before = data.copy()
    same_fit(rc.fit_sem(MODEL, data), rc.fit_sem(MODEL, FULL))
    pd.testing.assert_frame_equal(data, before)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("column", ["a1", "b2", "z1"])
@pytest.mark.parametrize(("scale", "shift"), [(1000, 0), (1e-6, 0), (1, 1e6)])
def test_units_and_origins_do_not_matter(way, column, scale, shift):
    data, options = WAYS[way]
    moved = data.assign(**{column: scale * data[column] + shift})
    same_fit(rc.fit_sem(MODEL, moved, **options), rc.fit_sem(MODEL, data, **options))


@pytest.mark.parametrize("way", WAYS)
def test_the_order_of_rows_and_columns_does_not_matter(way):
    data, options = WAYS[way]
    turned = data.iloc[::-1, ::-1]
    same_fit(rc.fit_sem(MODEL, turned, **options), rc.fit_sem(MODEL, data, **options))


def test_a_covariance_matrix_gives_the_fit_of_its_rows():
    summaries = {"sample_cov": FULL.cov(), "sample_mean": FULL.mean()}
    fit = rc.fit_sem(MODEL, sample_nobs=len(FULL), **summaries)
    rows = rc.fit_sem(MODEL, FULL, meanstructure=True)
    pd.testing.assert_frame_equal(fit.estimates, rows.estimates, atol=1e-7)
    pd.testing.assert_frame_equal(fit.scores(FULL), rows.scores(), atol=1e-7)


def test_a_negative_variance_is_named_and_not_clamped():
    with pytest.warns(InadmissibleWarning, match="x8 ~~ x8 is negative"):
        fit = rc.fit_sem("f =~ x7 + x8 + x1", sample_cov=PUPILS, sample_nobs=301)
    s = PUPILS * 300 / 301
    exact = s.x8.x8 - s.x8.x7 * s.x8.x1 / s.x7.x1
    assert fit.estimates.query("lhs == 'x8'")["est"].item() == pytest.approx(exact)
    assert exact < 0 and not fit.admissible and "x8 ~~ x8 is negative" in repr(fit)


def test_a_correlation_beyond_one_is_named():
    cov = pd.DataFrame(np.kron([[0.3, 0.4], [0.4, 0.3]], np.ones((2, 2))) + 0.7 * np.eye(4))
    with pytest.warns(InadmissibleWarning, match="'f' and 'g' are not positive definite"):
        rc.fit_sem("f =~ x0 + x1; g =~ x2 + x3", sample_cov=cov.to_numpy(), sample_nobs=99)


@pytest.mark.parametrize(
    ("model", "involved"),
    [
        ("f =~ a1 + a2", "'f =~ a2', 'a1 ~~ a1', 'a2 ~~ a2' and 'f ~~ f'"),
        ("f =~ NA*a1 + a2 + a3 + a4", "'f =~ a1', .* and 'f ~~ f'"),
        ("f =~ a1 + a2 + a3 + a4; f ~ 1", "'f ~1'"),
        ("y1 ~ y2; y2 ~ y1", "'y1 ~ y2', 'y2 ~ y1'"),
        ("f =~ a1 + a2 + a3; g =~ b1 + b2; f ~~ 0*g", "same: 'g =~ b2', 'b1 ~~ b1'"),
    ],
)
def test_an_unidentified_model_is_refused_with_its_parameters(model, involved):
    with pytest.raises(rc.InputError, match=f"not identified.*{involved}"):
        rc.fit_sem(model, FULL)


@pytest.mark.parametrize("seed", range(5))
def test_a_marker_that_barely_loads_gives_the_same_fit(seed):
    noise = np.random.default_rng(seed).normal(size=len(FULL))
    data = FULL.assign(weak=noise + 0.01 * FULL["a1"])
    first, last = (
        rc.fit_sem(f"f =~ {items}; y3 ~ f", data)
        for items in ("weak + a1 + a2 + a4", "a1 + a2 + a4 + weak")
    )
    assert first.fit["chisq"] == pytest.approx(last.fit["chisq"], abs=1e-6)
    assert first.r2.to_dict() == pytest.approx(last.r2.to_dict(), abs=1e-6)
    assert first.estimates["est"][0] == 1


def test_a_fit_with_no_solution_gives_no_indices():
    # The first item's squared loading is r01 r02 / r12, and r12 is zero.
    cov = np.array([[1, 0.5, 0.5], [0.5, 1, 0], [0.5, 0, 1]])
    with pytest.raises(ConvergenceError, match="no estimates or fit indices"):
        rc.fit_sem("f =~ x0 + x1 + x2", sample_cov=cov, sample_nobs=200)


def test_a_misspelt_variable_gets_its_line_and_the_nearest_name():
    data = FULL.rename(columns={"y3": "loyalty"})
    with pytest.raises(rc.InputError, match=r"Line 2 .*'loyality'.*Did you mean 'loyalty'"):
        rc.fit_sem("f =~ a1 + a2 + a4\nloyality ~ f", data)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"data": FULL, "estimator": "WLSMV"}, "'WLSMV' .* lavaan.*Your own data"),
        ({"data": FULL, "ordered": True}, "ordered=True .* lavaan.*Your own data"),
        ({"data": FULL, "group": "z2"}, "group='z2' .* lavaan.*Your own data"),
        ({"data": FULL, "group_equal": "loadings"}, "lavaan"),
        ({"data": FULL, "std.lv": True}, "Did you mean 'std_lv'"),
        ({"data": FULL, "estimator": "MLX"}, "estimator='MLX' is not known"),
        ({"data": FULL.head(0)}, "no rows"),
        ({"data": FULL, "missing": "pairwise"}, "missing='pairwise' is not known"),
        ({}, "either data, or sample_cov"),
        ({"data": FULL, "sample_cov": FULL.cov()}, "either data, or sample_cov"),
        ({"sample_cov": FULL.cov()}, "sample_nobs"),
        ({"sample_cov": FULL, "sample_nobs": 260}, "must be square"),
        (
            {"sample_cov": FULL.cov(), "sample_nobs": 260, "estimator": "MLR"},
            "need the rows",
        ),
        ({"data": FULL.cov()}, "sample_cov"),
    ],
)
def test_faulty_options_are_refused(options, message):
    with pytest.raises(rc.InputError, match=message):
        rc.fit_sem(MODEL, **options)


def test_a_start_frees_nothing():
    # These are lavaan's figures: it fixes a marker at its starting value.
    fit = rc.fit_sem("f =~ start(0.7)*a1 + a2 + a3 + a4", FULL)
    assert fit.fit["df"] == 2 and fit.estimates["se"][0] == 0
    assert fit.estimates["est"][:4].tolist() == pytest.approx(
        [0.7, 0.538, -0.58, 0.867], abs=1e-3
    )
    fit = rc.fit_sem("f =~ a1 + a2 + a3 + a4; f ~~ start(2)*f", FULL, std_lv=True)
    assert fit.estimates["est"][[0, 4]].tolist() == pytest.approx([0.736, 2], abs=1e-3)


def test_columns_named_by_integers_go_between_backticks():
    numbered = pd.DataFrame(FULL[["a1", "a2", "a3", "a4"]].to_numpy())
    named = rc.fit_sem("f =~ a1 + a2 + a3 + a4", FULL, meanstructure=True)
    summaries = {"sample_cov": numbered.cov(), "sample_mean": numbered.mean()}
    for given in ({"data": numbered}, summaries | {"sample_nobs": len(FULL)}):
        fit = rc.fit_sem("f =~ `0` + `1` + `2` + `3`", **given)
        assert fit.fit["chisq"] == pytest.approx(named.fit["chisq"])
        pd.testing.assert_frame_equal(fit.scores(numbered), named.scores(), atol=1e-6)
    assert rc.sem.reliability(numbered, {"f": [0, 1, 2, 3]}).loc["f", "reversed"] == "2"


def test_the_stated_limits():
    rows = np.random.default_rng(0).normal(size=(200, 121))
    names = [f"x{i}" for i in range(121)]
    with pytest.raises(rc.InputError, match="free parameters and the limit is 1,500"):
        rc.fit_sem(f"{'+'.join(names[:40])} ~ {'+'.join(names[40:80])}", rows)
    rows[0, 0] = np.nan
    with pytest.raises(rc.InputError, match="FIML takes at most 120"):
        rc.fit_sem(f"f =~ {'+'.join(names)}", rows, missing="fiml")
    with pytest.raises(rc.InputError, match="from 2 to 100,000"):
        rc.fit_sem(MODEL, FULL).bootstrap(100_001)
