import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import retailcausal as rc
from retailcausal.data import simulate_linear
from retailcausal.discovery import Knowledge
from retailcausal.discovery.estimation import LingamSettings, estimate_lingam

REFERENCE = Path(__file__).parents[1] / "reference"
CHAIN = {("Pm", "Pr"): 0.8, ("Pr", "Q"): -1.0}


@pytest.mark.parametrize("factor", [1, 0.5])
def test_the_prune_factor_matches_pcalg(factor):
    expected = json.loads((REFERENCE / "pcalg_prune.json").read_text())
    data = pd.read_csv(REFERENCE / expected["data"])[expected["columns"]]
    fixed = Knowledge(tiers=["Pr", "Pm", "Q"])
    fit = rc.lingam(data, "ica", prune="pieces", prune_factor=factor, knowledge=fixed)
    np.testing.assert_allclose(fit.instantaneous, expected[f"factor_{factor}"], rtol=1e-6)


def test_rerunning_averages_the_pieces_own_fits():
    data = simulate_linear(CHAIN, 300, "heavy-tailed").data
    pieces = [
        rc.lingam(data[k : k + 30], "direct", prune="none") for k in range(0, 300, 30)
    ]
    assert len({tuple(piece.order) for piece in pieces}) > 1
    mean = sum(piece.instantaneous for piece in pieces) / 10
    fit = rc.lingam(data, "direct", prune="rerun", prune_factor=0)
    np.testing.assert_allclose(
        fit.instantaneous.loc[fit.order, fit.order], np.tril(mean.loc[fit.order, fit.order])
    )


@pytest.mark.parametrize("prune", ["pieces", "rerun"])
def test_a_piece_with_a_constant_price_is_skipped_and_counted(prune):
    data = simulate_linear(CHAIN, 1000, "laplace").data
    data.loc[100:299, "Pm"] = 0.1
    fit = rc.lingam(data, prune=prune)
    assert fit.skipped_pieces == 2 and "2 of 10" in repr(fit)
    assert fit.instantaneous.loc["Pr", "Pm"] == pytest.approx(0.8, abs=0.15)
    data.loc[100:, "Pm"] = 0.1
    with pytest.raises(rc.InputError, match="nine or more"):
        rc.lingam(data, prune=prune)


@pytest.mark.parametrize("prune", ["wald", "none"])
@pytest.mark.parametrize("errors", ["HC3", "nonrobust"])
def test_coefficients_and_tests_are_those_of_least_squares(prune, errors):
    data = simulate_linear(CHAIN, 120).data * [1, 3, 50] + 7
    edges = rc.lingam(data, prune=prune, robust=errors == "HC3").edges
    assert len(edges) == (2 if prune == "wald" else 3)
    for effect, rows in edges.groupby("effect"):
        model = sm.OLS(data[effect], sm.add_constant(data[rows["cause"]]))
        ols = model.fit(cov_type=errors, use_t=True)
        expected = np.column_stack([ols.params, ols.bse, ols.pvalues])[1:]
        np.testing.assert_allclose(
            rows[["coefficient", "se", "pvalue"]], expected, rtol=1e-7
        )


def test_an_absent_arrow_is_kept_at_about_the_stated_level():
    fits = [
        rc.lingam(simulate_linear(CHAIN, 250, seed=s).data, alpha=0.1) for s in range(300)
    ]
    assert 0.05 < np.mean([fit.instantaneous.loc["Q", "Pm"] != 0 for fit in fits]) < 0.15


def test_intervals_and_pruning_hold_their_level_when_shocks_share_a_volatility():
    rng, known = np.random.default_rng(0), Knowledge(tiers=["x0", "x1"])
    kept, classical, covered = [], [], []
    for _ in range(400):
        e = rng.normal(size=(300, 2)) * rng.lognormal(0, 0.5, (300, 1))
        kept.append(len(rc.lingam(e).arrows))
        classical.append(len(rc.lingam(e, robust=False, decide=False).arrows))
        (arrow,) = rc.lingam(e @ [[1, 0.8], [0, 1]], knowledge=known).arrows
        covered.append(abs(arrow.coefficient - 0.8) < 1.96 * arrow.se)
    assert np.mean(kept) < 0.09 < 0.15 < np.mean(classical) and np.mean(covered) > 0.91


@pytest.mark.parametrize("events", [1, 2, 3])
def test_a_cause_with_a_handful_of_events_is_kept_at_no_more_than_the_level(events):
    rng, known = np.random.default_rng(0), Knowledge(tiers=["x0", "x1"])
    sets = (np.c_[np.arange(100) < events, rng.normal(size=100)] for _ in range(200))
    assert np.mean([len(rc.lingam(x, knowledge=known).arrows) for x in sets]) < 0.09


def test_two_causes_that_move_together_are_not_both_lost():
    weights = {("Pm", "Pr"): 1.0, ("Pr", "Q"): -0.5}
    data = simulate_linear(weights, 250, scales=[1, 0.02, 1]).data
    known = Knowledge(tiers=["Pm", "Pr", "Q"])
    unpruned = rc.lingam(data, prune="none", knowledge=known).edges
    assert (unpruned.query("effect == 'Q'")["pvalue"] > 0.05).all()
    assert rc.lingam(data, knowledge=known).instantaneous.loc["Q"].sum() < -0.3


def test_spent_regressors_widen_the_standard_errors():
    x = simulate_linear({("X", "Y"): 0.8}, 102).data.to_numpy()
    plain, spent = (estimate_lingam(x, LingamSettings(spent=k)).se.max() for k in (0, 36))
    assert spent / plain == pytest.approx(np.sqrt(100 / 64), rel=0.01)


@pytest.mark.parametrize("method", ["likelihood", "direct", "ica"])
def test_the_kernel_reports_degenerate_arrays(method):
    x = np.random.default_rng(0).exponential(size=(50, 2))
    for third in (np.full(50, 0.1), x.sum(axis=1)):
        with pytest.raises(np.linalg.LinAlgError):
            estimate_lingam(np.column_stack([x, third]), LingamSettings(method))
