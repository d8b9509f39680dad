import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment

import retailcausal as rc
from retailcausal.sem import parallel_analysis, reliability

REFERENCE = Path(__file__).parents[1] / "reference"
HS = json.loads((REFERENCE / "hs_efa_psych.json").read_text())
HS_INPUT = {
    "sample_cov": pd.DataFrame(HS["cov"], HS["columns"], HS["columns"]),
    "sample_nobs": HS["nobs"],
}
CASES = json.loads((REFERENCE / "psych_simulated.json").read_text())["cases"]


def close(ours, theirs):
    assert np.asarray(ours, float) == pytest.approx(np.asarray(theirs), rel=1e-4, abs=1e-4)


def matrix(records):
    return pd.DataFrame(records).set_index("_row").to_numpy()


def alignment(ours, theirs):
    """The signed permutation that takes our factors to theirs."""
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    match = (ours / np.linalg.norm(ours, axis=0)).T @ theirs
    rows, columns = linear_sum_assignment(-np.abs(match))
    moves = np.zeros_like(match)
    moves[rows, columns] = np.sign(match[rows, columns])
    return moves


def same_loadings(fit, theirs):
    moves = alignment(fit.loadings, theirs)
    close(fit.loadings.to_numpy() @ moves, theirs)
    return moves


def planted(loadings, phi):
    implied = loadings @ phi @ loadings.T
    np.fill_diagonal(implied, 1)
    return {"sample_cov": implied, "sample_nobs": 500}


@pytest.fixture(scope="module")
def items():
    return rc.data.simulate_survey().data[["sm1", "sm5", "sm8", "sm9", "fp1", "fp3", "fp4"]]


@pytest.mark.parametrize(
    "name",
    [
        "pa_varimax_tight",
        "pa_none_tight",
        "ml_none",
        "ml_varimax",
        "ml_oblimin",
        "minres_varimax",
    ],
)
def test_holzinger_swineford_agrees_with_psych(name):
    theirs = HS[name]
    method = "ml" if name.startswith("ml") else "pa"
    fit = rc.factor_analysis(
        factors=3, method=method, rotation=theirs["args"]["rotate"], **HS_INPUT
    )
    moves = same_loadings(fit, matrix(theirs["loadings"]))
    close(fit.communalities, list(theirs["communality"].values()))
    close(fit.uniquenesses, list(theirs["uniqueness"].values()))
    close(fit.variance.T, matrix(theirs["Vaccounted"])[:4])
    close(list(fit.fit.values()), [theirs["statistic"], theirs["df"], theirs["p"]])
    phi = matrix(theirs["Phi"]) if theirs["Phi"] else np.eye(3)
    close(moves.T @ fit.factor_correlations.to_numpy() @ moves, phi)
    assert fit.problems == ()


def test_agrees_with_factanal_and_with_varimax_run_to_the_end():
    fit = rc.factor_analysis(factors=3, method="ml", rotation="varimax", **HS_INPUT)
    same_loadings(fit, matrix(HS["factanal"]["loadings"]))
    fit = rc.factor_analysis(
        factors=3, rotation="varimax", rotation_tolerance=1e-14, **HS_INPUT
    )
    same_loadings(fit, matrix(HS["pa_tight_stats_varimax_eps1e14"]))


def test_adequacy_and_alpha_agree_with_psych():
    fit = rc.factor_analysis(**HS_INPUT)
    assert fit.factors == 3
    close(fit.eigenvalues, HS["eigenvalues"])
    close([fit.kmo, *fit.item_kmo], [HS["kmo"]["overall"], *HS["kmo"]["items"].values()])
    close([fit.bartlett["chisq"], fit.bartlett["df"]], [HS["bartlett"]["chisq"], 36])
    assert fit.bartlett["pvalue"] / HS["bartlett"]["p.value"] == pytest.approx(1, rel=1e-4)
    names = HS["columns"]
    scales = {"all": names, "visual": names[:3], "textual": names[3:6], "speed": names[6:]}
    table = reliability(scales=scales, **HS_INPUT)
    close(table[["alpha", "alpha_std", "lambda6"]], pd.DataFrame(HS["alpha"]).T)


@pytest.mark.parametrize("name", CASES)
def test_simulated_items_agree_with_psych(name):
    case = CASES[name]
    given = {"sample_cov": np.array(case["cov"]), "sample_nobs": case["nobs"]}
    for theirs in case["solutions"]:
        options = {"method": theirs["method"], "rotation": theirs["rotation"]}
        fit = rc.factor_analysis(factors=case["factors"], **options, **given)
        moves = same_loadings(fit, theirs["loadings"])
        close(moves.T @ fit.factor_correlations.to_numpy() @ moves, theirs["phi"])
        close(fit.communalities, theirs["communalities"])
        close(fit.variance["variance"], theirs["variance"])
        close([fit.fit["chisq"], fit.fit["df"]], [theirs["chisq"], theirs["df"]])
    close([fit.kmo, fit.bartlett["chisq"]], [case["kmo"], case["bartlett"]])
    table = reliability(scales={"four": ["x0", "x1", "x2", "x3"]}, **given)
    close(table.loc["four", list(case["first_four"])], list(case["first_four"].values()))


@pytest.mark.parametrize("method", ["pa", "ml"])
@pytest.mark.parametrize("seed", range(5))
def test_planted_simple_structure_is_recovered(method, seed):
    rng = np.random.default_rng(seed)
    factors = rng.integers(2, 5)
    loadings = np.repeat(np.eye(factors), 4, axis=0) * rng.uniform(
        0.4, 0.9, (4 * factors, 1)
    )
    phi = 0.6 * np.eye(factors) + 0.4
    fit = rc.factor_analysis(factors=factors, method=method, **planted(loadings, phi))
    moves = same_loadings(fit, loadings)
    close(fit.structure.to_numpy() @ moves, loadings @ phi)
    assert fit.fit["chisq"] < 1e-6


@pytest.mark.parametrize("rotation", ["varimax", "oblimin"])
def test_a_rotation_does_not_stall_where_two_factors_are_alike(rotation):
    loadings, phi = np.repeat(np.eye(2), 4, axis=0) * 0.7, np.array([[1, 0.3], [0.3, 1]])
    fit = rc.factor_analysis(factors=2, rotation=rotation, **planted(loadings, phi))
    assert (fit.loadings.abs().min(axis=1) < 0.2).all()


@pytest.mark.parametrize("method", ["pa", "ml"])
def test_a_heywood_case_is_named(method):
    # One factor would need a squared loading of 0.8 * 0.8 / 0.5 for x0.
    correlation = np.array([[1, 0.8, 0.8], [0.8, 1, 0.5], [0.8, 0.5, 1]])
    fit = rc.factor_analysis(
        factors=1, method=method, sample_cov=correlation, sample_nobs=99
    )
    assert "'x0'" in fit.problems[0]
    assert "Heywood" in repr(fit)
    assert np.isnan(reliability(sample_cov=correlation, sample_nobs=99).loc["all", "omega"])


def test_parallel_thresholds_are_those_of_independent_rows():
    rng = np.random.default_rng(0)
    noise = rng.standard_normal((1500, 40, 6))
    roots = [np.linalg.eigvalsh(np.corrcoef(rows.T))[::-1] for rows in noise]
    table = parallel_analysis(noise[0], draws=1500).table
    assert np.allclose(table["threshold"], np.quantile(roots, 0.95, axis=0), atol=0.04)


def test_uncorrelated_items_have_no_factor():
    given = {"sample_cov": np.eye(6), "sample_nobs": 200}
    assert parallel_analysis(reduced=True, **given).factors == 0
    with pytest.raises(rc.InputError, match="finds no factor"):
        rc.factor_analysis(**given)


def test_omega_is_the_planted_reliability_and_reversed_items_are_named():
    loadings = np.array([[0.9], [0.7], [0.5], [0.4]])
    truth = loadings.sum() ** 2 / (loadings.sum() ** 2 + np.sum(1 - loadings**2))
    row = reliability(**planted(loadings, np.eye(1))).loc["all"]
    assert row["omega"] == pytest.approx(truth)
    assert row["alpha"] < truth
    assert row["reversed"] == ""
    loadings[2] *= -1
    assert reliability(**planted(loadings, np.eye(1))).loc["all", "reversed"] == "x2"


@pytest.mark.parametrize("method", ["pa", "ml"])
@pytest.mark.parametrize("rotation", ["none", "varimax", "oblimin"])
def test_units_origins_and_column_order_change_nothing(items, method, rotation):
    changed = items.assign(sm5=items["sm5"] * 1000, fp3=items["fp3"] + 1e6).iloc[:, ::-1]
    first, second = (
        rc.factor_analysis(rows, 2, method=method, rotation=rotation)
        for rows in (items, changed)
    )
    assert np.allclose(first.loadings, second.loadings.loc[items.columns], atol=1e-6)


def test_incomplete_rows_are_counted_and_the_data_left_alone(items):
    holed = items.astype(float)
    holed.iloc[:9, 0] = np.nan
    before = holed.copy()
    fit = rc.factor_analysis(holed, 2)
    assert (fit.nobs, fit.rows_dropped) == (350, 9)
    assert holed.equals(before)
    close(
        fit.loadings,
        rc.factor_analysis(factors=2, sample_cov=items[9:].cov(), sample_nobs=350).loadings,
    )


@pytest.mark.parametrize("analyse", [rc.factor_analysis, parallel_analysis, reliability])
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda d: d.assign(flat=3.0), "constant.*'flat'"),
        (lambda d: d.assign(tenfold=10 * d["sm1"]), "'sm1' and 'tenfold'"),
        (
            lambda d: d.assign(sum=d["sm1"] + d["fp1"]).iloc[:, ::-1],
            "'sum', 'fp1' and 'sm1'",
        ),
        (lambda d: d[:5], "at least 9 complete rows"),
        (lambda d: d[:0], "no rows"),
        (lambda d: d[["sm1"]], "At least 2 columns"),
        (lambda d: d.assign(note="fine"), "'note' holds text"),
        (lambda d: d.assign(sm1=np.inf), "infinite values in 'sm1'"),
        (lambda d: d[["sm1", "sm1", "fp1"]], "repeated"),
    ],
)
def test_hard_inputs_are_refused_by_name(items, analyse, spoil, message):
    with pytest.raises(rc.InputError, match=message):
        analyse(spoil(items))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"factors": 4}, "at most 3"),
        ({"factors": 0}, "whole number"),
        ({"rotation": "varimx"}, "Did you mean 'varimax'"),
        ({"method": "pca"}, "Principal components are not factors"),
        ({"sample_cov": np.eye(3)}, "either data"),
    ],
)
def test_bad_options_are_refused(items, options, message):
    with pytest.raises(rc.InputError, match=message):
        rc.factor_analysis(items, **options)


def test_two_items_and_unknown_items_are_refused(items):
    with pytest.raises(rc.InputError, match="At least 3"):
        rc.factor_analysis(items.iloc[:, :2], 1)
    with pytest.raises(rc.InputError, match="Did you mean"):
        reliability(items, {"SM": ["sm1", "sm55"]})
