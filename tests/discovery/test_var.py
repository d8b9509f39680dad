import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from statsmodels.regression.linear_model import OLS

import retailcausal as rc
from retailcausal.data import simulate_cola, simulate_linear, simulate_svar
from retailcausal.discovery import Knowledge, fit_var
from retailcausal.discovery.diagnostics import portmanteau

REFERENCE = Path(__file__).parents[1] / "reference"
R = json.loads((REFERENCE / "cola_var_vars.json").read_text())
COLA = pd.read_csv(REFERENCE / "cola253.csv")[R["order"]]
CHAIN = {("Pm", "Pr"): 0.8, ("Pr", "Q"): -1.0}


def from_r(name):
    return pd.DataFrame(R[name]).set_index("_row")


def test_matches_r_vars():
    var = fit_var(COLA)
    assert var.lags == R["selection"]["SC(n)"]
    criteria = from_r("criteria").loc[["SC(n)", "HQ(n)", "AIC(n)"]]
    assert_allclose(var.criteria.loc[1:], criteria.T)
    assert_allclose(pd.concat([var.reduced[0], var.intercept], axis=1), from_r("coef"))
    assert_allclose(var.covariance, from_r("sigma"))
    residuals = pd.read_csv(REFERENCE / "cola253_resid.csv")[R["order"]]
    assert_allclose(var.residuals, residuals, atol=1e-9)
    statistic, _ = portmanteau(var.u, np.arange(252), 16, 1, robust=False)
    assert statistic == pytest.approx(R["portmanteau16"])


def test_a_given_order_matches_r_cholesky_responses():
    fit = rc.var_lingam(COLA, prune="none", knowledge=Knowledge(tiers=R["order"]))
    responses, shares = fit.impulse_responses(8), fit.variance_decomposition(8)
    for name in R["order"]:
        ours = responses[responses["shock"] == name]
        ours = ours.pivot(index="horizon", columns="response", values="estimate")
        assert_allclose(ours[R["order"]], pd.DataFrame(R["irf_cholesky"][name]), atol=1e-9)
        ours = shares[shares["response"] == name]
        ours = ours.pivot(index="horizon", columns="shock", values="estimate")
        assert_allclose(ours[R["order"]], pd.DataFrame(R["fevd"][name]), atol=1e-9)


def test_planted_structural_matrices_are_recovered():
    lagged = [{("Pm", "Pm"): 0.5, ("Pr", "Q"): 0.3}, {("Pm", "Pr"): -0.3}]
    truth = simulate_svar(CHAIN, lagged, 5000, means=[1e4, 50, -7])
    fit = rc.var_lingam(truth.data)
    assert (fit.lags, fit.nobs, fit.order) == (2, 4998, ["Pm", "Pr", "Q"])
    assert_allclose(fit.instantaneous, truth.instantaneous, atol=0.05)
    assert_allclose(fit.lagged, truth.lagged, atol=0.05)
    assert_allclose(fit.shocks.corrwith(truth.shocks), 1, atol=0.01)
    assert_allclose(
        fit.shocks, fit.residuals - fit.residuals @ fit.instantaneous.T, atol=1e-9
    )
    impact = fit.impulse_responses(0, unit=True).set_index(["shock", "response"])
    assert impact.loc[("Pm", "Q"), "estimate"] == pytest.approx(-0.8, abs=0.05)


def test_white_noise_gets_no_lag():
    data = simulate_linear(CHAIN).data
    fit = rc.var_lingam(data)
    assert (fit.lags, fit.nobs, fit.lagged, fit.var.spectral_radius) == (0, 250, (), 0)
    assert_allclose(fit.instantaneous, rc.lingam(data).instantaneous)
    assert rc.var_pc(data).edges.equals(rc.pc(data).edges)
    assert (fit.impulse_responses(2).query("horizon > 0")["estimate"] == 0).all()


def test_a_short_series_caps_the_search_but_not_a_stated_order():
    assert fit_var(COLA.head(30), max_lags=9).criteria.index.max() == 3
    assert fit_var(COLA.head(30), lags=5).nobs == 25
    with pytest.raises(rc.InputError, match="fewer lags"):
        fit_var(COLA.head(30), lags=9)


def test_gaps_and_exogenous_columns_agree_with_a_plain_regression():
    holed = COLA.assign(deal=np.arange(253) % 5 == 0).astype(float)
    holed.loc[[50, 51, 120]] = np.nan
    holed.loc[200, "Q"] = np.nan
    past = [holed[R["order"]].shift(i) for i in (1, 2)]
    table = pd.concat([holed, *past], axis=1).dropna()
    x = np.column_stack([np.ones(len(table)), table.iloc[:, 3:]])
    weights = np.linalg.lstsq(x, table.iloc[:, :3])[0].T

    absent = holed.dropna().reset_index(names="week").sample(frac=1, random_state=0)
    for var in (
        fit_var(holed, lags=2, exog="deal"),
        fit_var(absent, "week", 2, exog=["deal"]),
    ):
        assert (var.nobs, var.gaps) == (253 - 4 - 2 * 4, 3)
        assert var.residuals.index.tolist() == table.index.tolist()
        assert_allclose(
            np.column_stack([var.intercept, var.exog_effects, *var.reduced]), weights
        )


def test_a_price_that_moves_only_at_first_still_fits():
    data = simulate_cola().data
    data.iloc[5:, 1] = 2.9
    assert fit_var(data).criteria.index.max() < 5


def test_a_forgotten_time_column_is_named():
    with pytest.raises(rc.InputError, match=r"'week'.*time="):
        rc.var_lingam(simulate_cola().data.reset_index())


def test_a_misspelt_option_is_refused():
    with pytest.raises(rc.InputError, match="Did you mean 'prune'"):
        rc.var_lingam(COLA, prun="none")


def test_responses_say_when_a_shock_is_not_identified():
    gaussian = simulate_svar(CHAIN, [{("Pm", "Pm"): 0.5}], shocks="gaussian").data
    assert not rc.var_lingam(gaussian).impulse_responses()["decided"].any()
    skewed = simulate_svar(CHAIN, [{("Pm", "Pm"): 0.5}], 1000).data
    assert rc.var_lingam(skewed).impulse_responses()["decided"].all()


def test_a_lag_order_from_numpy_is_a_whole_number():
    assert repr(fit_var(COLA, lags=np.int64(2))).startswith("VAR with 2 lags")


@pytest.mark.parametrize("lags", [0, 2])
def test_granger_matches_statsmodels_across_gaps(lags):
    holed = COLA.assign(deal=np.arange(253) % 5 == 0).astype(float)
    holed.loc[[50, 51, 120]] = np.nan
    past = [holed[R["order"]].shift(i + 1).add_suffix(str(i)) for i in range(lags or 1)]
    x = pd.concat([holed["deal"], *past], axis=1).assign(one=1)
    table = rc.var_pc(holed, lags=lags, exog="deal").granger()
    assert list(table) == ["cause", "effect", "statistic", "pvalue"] and len(table) == 6
    for row in table.itertuples():
        theirs = OLS(holed[row.effect], x, missing="drop").fit(cov_type="HC3")
        test = theirs.f_test([f"{row.cause}{i} = 0" for i in range(lags or 1)])
        assert (row.statistic, row.pvalue) == pytest.approx((test.fvalue, test.pvalue))


def test_granger_holds_its_level_in_volatile_spells_and_finds_a_leader():
    rng, pvalues = np.random.default_rng(0), []
    for _ in range(200):
        e = rng.normal(size=(201, 3)) * np.repeat(rng.lognormal(0, 0.6, 21), 10)[:201, None]
        e[1:, 2] += 0.6 * e[:-1, 0]
        pvalues.append(fit_var(e, lags=1).granger()["pvalue"])
    rejected = np.mean(np.array(pvalues) < 0.05, axis=0)
    assert rejected[1] > 0.9 and np.delete(rejected, 1).mean() == pytest.approx(
        0.05, abs=0.02
    )


def test_lagged_and_exogenous_effects_match_statsmodels():
    data = simulate_svar(CHAIN, [0.3 * np.eye(3)], shocks="bounded").data
    data["deal"] = np.arange(253) % 5 / 4
    fit = rc.var_lingam(data, lags=1, exog="deal")
    x = pd.concat([data["deal"], data[["Pm", "Pr", "Q"]].shift().add_suffix("1")], axis=1)
    for result, causes in ((fit, ["Pr"]), (fit.var, [])):
        design = x.join(data[causes]).assign(one=1)
        theirs = OLS(data["Q"], design, missing="drop").fit(cov_type="HC3", use_t=True)
        ours = result.coefficients.query("effect == 'Q'")
        assert ours["lag"].tolist() == [0, 1, 1, 1]
        expected = np.c_[theirs.params, theirs.bse, theirs.pvalues][:4]
        assert_allclose(ours[["coefficient", "se", "pvalue"]], expected, atol=1e-9)


def test_exog_may_be_text_a_category_or_a_full_set_of_dummies():
    season = pd.Series(np.resize(["spring", "summer", "winter", "winter", "summer"], 253))
    data = COLA.assign(Q=COLA["Q"] + 300 * (season == "summer"))
    dummies = pd.get_dummies(season)
    expected = fit_var(data.join(dummies.iloc[:, 1:]), exog=["summer", "winter"])
    for extra in (
        season.to_frame("season"),
        season.astype(object).to_frame("season"),
        season.astype(pd.CategoricalDtype(["fall", *dummies])).to_frame("season"),
        pd.Series(season.factorize()[0], dtype="category").to_frame("season"),
        dummies,
        dummies.assign(never=0, first_week=season.index == 0),
    ):
        var = fit_var(data.join(extra), exog=list(extra))
        assert len(var.exog) == 2
        assert_allclose(var.residuals, expected.residuals, atol=1e-8)
        assert_allclose(var.reduced, expected.reduced)
    named = fit_var(data.assign(season=season.mask(season.index == 100)), exog="season")
    assert (named.exog, named.gaps) == (("season=summer", "season=winter"), 1)
    assert_allclose(named.intercept, expected.intercept, rtol=0.05)


def test_text_that_names_each_row_is_no_exog():
    with pytest.raises(rc.InputError, match="'note' holds text with 253"):
        fit_var(COLA.assign(note=[f"row {i}" for i in range(253)]), exog="note")


@pytest.mark.parametrize("promotions", [1, 2, 5])
def test_a_handful_of_promotions_predict_nothing(promotions):
    rng, pvalues = np.random.default_rng(0), []
    for _ in range(100):
        price = np.isin(np.arange(150), rng.choice(np.arange(5, 145), promotions, False))
        var = fit_var(np.c_[price, rng.normal(size=150)], lags=2)
        pvalues.append([var.granger()["pvalue"][0], var.coefficients["pvalue"][4]])
    assert (np.mean(np.array(pvalues) < 0.05, axis=0) < 0.1).all()
