from importlib import import_module

import numpy as np
import pytest
from numpy.testing import assert_allclose
from tqdm import tqdm

import retailcausal as rc
from retailcausal.data import simulate_cola, simulate_linear, simulate_svar
from retailcausal.discovery import Knowledge, fit_var
from retailcausal.discovery.resampling import rebuild, resample_var

COLA = simulate_cola().data
METHODS = [rc.pc, rc.var_pc, rc.lingam, rc.var_lingam]


@pytest.mark.parametrize("method", METHODS)
def test_one_seed_gives_one_result_and_leaves_the_fit_alone(method):
    fit = method(COLA)
    before = fit.values.copy()
    first, second = fit.bootstrap(30), fit.bootstrap(30)
    assert first.edges.equals(second.edges)
    assert not first.edges.equals(fit.bootstrap(30, seed=1).edges)
    assert len(np.unique(first.coefficients, axis=0)) == 30
    assert list(first.edges)[:5] == ["cause", "effect", "share", "lower", "upper"]
    assert (fit.values == before).all()
    assert fit.edges.equals(method(COLA).edges)
    assert "30 draws" in first._repr_html_()


def test_the_var_is_refitted_in_each_draw():
    fit = rc.var_lingam(COLA, method="direct")
    drawn = fit.bootstrap(1000).refits.matrices[:, 0, 0, 0]
    past = fit.var.series.design(1)[:, :4]
    se = np.sqrt(fit.var.covariance.iloc[0, 0] * np.linalg.inv(past.T @ past)[1, 1])
    assert drawn.std() == pytest.approx(se, rel=0.1)


def test_rebuilding_restarts_from_the_data_after_each_gap():
    data = COLA.assign(deal=np.arange(253) % 4 == 0).astype(float)
    data.loc[[60, 150]] = np.nan
    var = fit_var(data, lags=2, exog="deal")
    same, other = rebuild(var, var.weights, np.array([var.u, var.u[::-1]]))
    assert_allclose(same, var.series.x, atol=1e-8)
    unchanged = (other == var.series.x).all(axis=1)
    assert np.flatnonzero(unchanged).tolist() == [0, 1, 59, 60, 148, 149]


def test_draws_undo_the_downward_bias_in_persistence():
    fitted, drawn = [], []
    for seed in range(40):
        data = simulate_svar(np.zeros((2, 2)), [0.8 * np.eye(2)], 50, seed=seed).data
        var = fit_var(data, lags=1)
        fitted.append(var.matrices[0].diagonal())
        drawn += [
            m[0].diagonal() for _, m in resample_var(var, 50, np.random.default_rng(seed))
        ]
    assert np.mean(fitted) < 0.74
    assert np.mean(drawn) == pytest.approx(0.8, abs=0.04)


@pytest.mark.parametrize("method", METHODS)
def test_a_draw_with_a_constant_price_is_skipped_and_counted(method):
    data = simulate_linear({("Pr", "Q"): -1.0}, 60).data
    data["Pm"] = np.where(np.arange(60) == 30, 2.0, 2.5)
    spread = method(data).bootstrap(200)
    assert spread.draws + spread.skipped == 200
    assert spread.skipped / 200 == pytest.approx((59 / 60) ** 60, abs=0.1)


def test_ninety_per_cent_intervals_cover():
    hits = []
    for seed in range(150):
        truth = simulate_svar({("x", "y"): 0.7}, [0.4 * np.eye(2)], 200, seed=seed)
        spread = rc.var_lingam(truth.data, method="direct", lags=1).bootstrap(79, seed=seed)
        hits.append(spread.edges.loc[0, "lower"] < 0.7 < spread.edges.loc[0, "upper"])
    assert 0.84 < np.mean(hits) < 0.96


def test_pc_shares_count_directed_arrows_only():
    collider = simulate_linear({("a", "c"): 1, ("b", "c"): 1}, 500, "gaussian").data
    assert rc.pc(collider, 0.001).bootstrap(100).share("a", "c") > 0.9
    edges = rc.pc(collider[["a", "c"]]).bootstrap(100).edges
    assert edges[["share", "undecided"]].to_numpy().tolist() == [[0, 1], [0, 1]]


def test_each_draw_obeys_the_knowledge():
    known = Knowledge(tiers=["Q", "Pm", "Pr"])
    spread = rc.var_lingam(COLA, knowledge=known).bootstrap(20)
    assert spread.orders.to_dict() == {"Q, Pm, Pr": 1.0}
    assert spread.share("Pr", "Q") == 0


def test_bands_sit_round_their_own_estimates():
    spread = rc.var_lingam(simulate_cola(2000).data, lags=2).bootstrap(200)
    for table in (
        spread.impulse_responses(3),
        spread.variance_decomposition(3),
        spread.lagged,
    ):
        assert (
            table["estimate"].between(table["lower"] - 1e-9, table["upper"] + 1e-9).mean()
            > 0.95
        )


def test_a_run_that_outlasts_the_delay_shows_its_progress(monkeypatch, capsys):
    def at_once(*arguments, **options):
        return tqdm(*arguments, **options | {"delay": 0, "disable": False})

    monkeypatch.setattr(import_module("retailcausal.discovery.bootstrap"), "tqdm", at_once)
    rc.var_pc(COLA).bootstrap(7)
    assert "0/7" in capsys.readouterr().err


def test_bad_requests_are_refused():
    fit = rc.lingam(COLA)
    for options in ({"draws": 0}, {"draws": 10**9}, {"level": 90}, {"seed": -1}):
        with pytest.raises(rc.InputError, match=next(iter(options))):
            fit.bootstrap(**options)
    with pytest.raises(rc.InputError, match="var_lingam"):
        fit.bootstrap(5).impulse_responses()


def test_a_seed_cannot_be_taken_for_a_level():
    sem = rc.fit_sem("q1 ~ q2", rc.data.load_satisfaction())
    for fit in (rc.lingam(COLA), sem):
        with pytest.raises(TypeError, match="positional"):
            fit.bootstrap(10, 1)


def test_a_share_that_knowledge_gave_is_shown_as_assumed():
    fit = rc.var_pc(COLA, knowledge=Knowledge(required=[("Pm", "Pr")]))
    assert "Pm – Pr (assumed)" in repr(fit.bootstrap(5))
