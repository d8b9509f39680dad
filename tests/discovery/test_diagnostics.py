import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.signal import lfilter
from statsmodels.tsa.stattools import adfuller

import retailcausal as rc
from retailcausal.data import simulate_cola, simulate_linear, simulate_svar
from retailcausal.discovery import (
    adf,
    assumptions_held,
    check_assumptions,
    fit_var,
    jarque_bera,
    kolmogorov_smirnov,
)
from retailcausal.discovery.diagnostics import jarque_bera_pvalue, unit_root
from retailcausal.discovery.lags import Series, lag_matrices, least_squares

CHAIN = {("Pm", "Pr"): 0.8, ("Pr", "Q"): -1.0}


@pytest.mark.filterwarnings("ignore:adfuller currently returns:FutureWarning")
@pytest.mark.parametrize("constant", [True, False])
@pytest.mark.parametrize("lags", [None, 0, 3])
def test_adf_matches_statsmodels(constant, lags):
    past = [{("Pm", "Pm"): 1.5}, {("Pm", "Pm"): -0.5, ("Q", "Q"): 0.4}]
    data = simulate_svar(CHAIN, past, means=3).data
    for name, row in adf(data, constant, lags).iterrows():
        rule = "BIC" if lags is None else None
        theirs = adfuller(data[name], lags, "c" if constant else "n", rule)
        assert row.tolist() == pytest.approx(theirs[:4])


def test_adf_takes_no_difference_across_a_gap():
    walk = pd.DataFrame({"x": np.random.default_rng(0).normal(size=100).cumsum()})
    walk.loc[50] = np.nan
    pairs = pd.concat([walk.shift(), walk.diff()], axis=1).dropna().to_numpy()
    line = stats.linregress(*pairs.T)
    for table in (
        adf(walk, lags=0),
        adf(walk.dropna().reset_index(), lags=0, time="index"),
    ):
        assert table.loc["x", "nobs"] == 97
        assert table.loc["x", "statistic"] == pytest.approx(line.slope / line.stderr)


def test_residuals_remember_their_gaps():
    data = simulate_cola().data
    data.loc[100] = np.nan
    var = fit_var(data, lags=1)
    assert (adf(var.residuals[["Q"]], lags=0)["nobs"] == var.nobs - 2).all()


def test_jarque_bera_matches_scipy_and_the_papers_small_sample_values():
    data = simulate_cola().data
    table, theirs = jarque_bera(data), stats.jarque_bera(data, axis=0)
    assert table["statistic"].tolist() == pytest.approx(theirs.statistic)
    assert table["asymptotic"].tolist() == pytest.approx(theirs.pvalue)
    # Lai and Bessler's Table 5, store 21.
    assert jarque_bera_pvalue(2.545, 252) == pytest.approx(0.234, abs=0.01)
    assert jarque_bera_pvalue(3.392, 252) == pytest.approx(0.146, abs=0.01)


def test_sound_normality_tests_keep_their_size_and_the_published_one_does_not():
    gaussian = np.random.default_rng(1).normal(3.5, 0.4, size=(60, 600))
    for test in (jarque_bera, kolmogorov_smirnov):
        assert (test(gaussian)["pvalue"] < 0.05).mean() == pytest.approx(0.05, abs=0.025)
    assert (kolmogorov_smirnov(gaussian[:, :20], standardise=False)["pvalue"] < 0.001).all()


@pytest.mark.parametrize("test", [adf, jarque_bera, kolmogorov_smirnov])
def test_constant_and_short_columns_are_refused(test):
    with pytest.raises(rc.InputError, match="constant"):
        test(np.ones(50))
    with pytest.raises(rc.InputError, match="needs 8"):
        test([1.0, 2.0, 4.0])


def failures(fit):
    table = check_assumptions(fit, alpha=0.001)
    return set(table.loc[~table["holds"], "assumption"])


def test_each_broken_assumption_is_the_one_reported():
    series = simulate_svar(CHAIN, [{("Pm", "Pm"): 0.6}], 1000).data
    assert failures(rc.var_lingam(series)) == set()
    assert failures(rc.var_lingam(series, lags=0)) == {"no autocorrelation"}
    assert failures(rc.var_pc(series)) == set()
    assert failures(rc.var_pc(series, test="fisher")) == {"Gaussian data"}
    gaussian = simulate_linear(CHAIN, 1000, "gaussian").data
    assert failures(rc.lingam(gaussian)) == {"non-Gaussian shock"}
    hidden = simulate_linear({("h", "x"): 1, ("h", "y"): 1}, 3000).data[["x", "y"]]
    assert failures(rc.lingam(hidden)) == {"independent shocks"}
    for t in range(1, 300):
        series.iloc[t, 2] += 1.02 * series.iloc[t - 1, 2]
    assert "stable VAR" in failures(rc.var_lingam(series.head(300), lags=1))


def test_another_librarys_option_is_not_taken_for_true():
    with pytest.raises(rc.InputError, match="constant='n'"):
        adf(simulate_cola().data, "n")


def test_the_unit_root_test_of_one_series_is_dickey_and_fullers():
    for persistence in (0.2, 0.9, 0.99):
        x = simulate_svar([[0]], [[[persistence]]], 150).data.to_numpy()
        design = Series(x, np.ones((150, 1)), np.arange(150)).design(3)
        weights, u, _ = least_squares(design, 1)
        ours = unit_root(design[:, :-1], lag_matrices(weights, 3), u)
        assert ours == pytest.approx(adf(x, lags=2).iloc[0, :2].tolist())


@pytest.mark.parametrize(
    ("roots", "least", "most"),
    [([1, 1, 1], 0, 0.02), ([1, 0.5, 0.2], 0, 0.1), ([0.8, 0.5, 0.2], 0.95, 1)],
)
def test_the_stability_check_sees_a_unit_root(roots, least, most):
    stable, rng = [], np.random.default_rng(0)
    for _ in range(100):
        hidden = [lfilter([1], [1, -root], rng.normal(size=250)) for root in roots]
        mixed = np.transpose(hidden) @ rng.normal(size=(3, 3))
        stable.append(assumptions_held(rc.var_pc(mixed))["stable VAR"])
    assert least <= np.mean(stable) <= most


def test_a_display_says_unasked_what_fails():
    walks = np.random.default_rng(0).exponential(size=(300, 3)).cumsum(axis=0)
    walks -= np.arange(300)[:, None]
    for method, words in [
        (rc.pc, "rows are not independent"),
        (rc.lingam, "rows are not independent"),
        (fit_var, "unit root"),
        (rc.var_pc, "unit root"),
        (rc.var_lingam, "unit root"),
        (lambda data: rc.var_pc(data).bootstrap(3), "unit root"),
    ]:
        fit = method(walks)
        assert words in repr(fit) and words in fit._repr_html_() and words in fit.summary()


def test_a_display_seldom_cries_wolf():
    lagged = [{("Pm", "Pm"): 0.5}]
    series = [simulate_svar(CHAIN, lagged, seed=seed).data for seed in range(60)]
    assert np.mean([bool(rc.var_lingam(data)._cautions()) for data in series]) < 0.1
    rng = np.random.default_rng(0)
    spells = np.repeat(rng.lognormal(0, 0.6, (100, 10, 1)), 30, axis=1)
    volatile = rng.normal(size=(100, 300, 3)) * spells
    assert np.mean([bool(rc.pc(data)._cautions()) for data in volatile]) < 0.05
