import numpy as np
import pandas as pd
import pytest

import retailcausal as rc
from retailcausal.data import Channel
from retailcausal.studies.lai_bessler import pipeline
from retailcausal.studies.lai_bessler.leadership import MANUFACTURER, RETAILER

LEADING = Channel("retailer", link=0.5, feature_lift=0.8)


@pytest.fixture(scope="module")
def panel():
    return pipeline.simulated_panel(LEADING, stores=12)


@pytest.fixture(scope="module")
def fit(panel):
    return rc.fit_sem(pipeline.path_model(pipeline.GRAPHS[RETAILER], ["feature"]), panel)


def test_last_week_never_comes_from_another_store_or_across_a_gap():
    table = pd.DataFrame({"store": [1, 1, 2, 2], "week": [2, 1, 3, 5], "Pr": [2, 3, 4, 5]})
    table = table.assign(Pm=1, Q=1)
    rows = pipeline.log_panel(table)
    assert np.exp(rows[["Pr", "Pr_last"]]).round(9).to_numpy().tolist() == [[2, 3]]
    with pytest.raises(rc.InputError, match="two rows"):
        pipeline.log_panel(pd.concat([table, table]))
    with pytest.raises(rc.InputError, match="positive"):
        pipeline.log_panel(table.assign(Q=0))


def test_the_stores_elect_the_planted_graph(panel):
    edges = pipeline.elect(pipeline.vote(panel, ["feature"]))
    assert (
        list(zip(edges["cause"], edges["effect"], strict=True)) == pipeline.GRAPHS[RETAILER]
    )
    assert edges["decided"].all()


def test_a_split_vote_leaves_the_prices_undecided():
    votes = pd.DataFrame([[0.3, 0.4, 0.1, 0.2], [0.9, 0, 0, 0.1], [0.2, 0, 0, 0.8]])
    assert pipeline.elect(votes)["decided"].tolist() == [False, True]


def test_fit_rejects_a_missing_edge_but_not_a_reversed_one(panel, fit):
    reverse, sparse = (
        rc.fit_sem(pipeline.path_model(arrows, ["feature"]), panel).fit
        for arrows in (pipeline.GRAPHS[MANUFACTURER], [("Pr", "Q")])
    )
    assert fit.fit["df"] == reverse["df"] == 2 and fit.fit["pvalue"] > 0.01
    assert reverse["chisq"] == pytest.approx(fit.fit["chisq"], abs=1e-4)
    assert sparse["pvalue"] < 1e-6


def test_both_models_recover_the_planted_price_cut(panel, fit):
    rows, network = panel.head(200), rc.fit_network(fit, panel, hidden=())
    truth = pipeline.outcomes(pipeline.true_effects(LEADING, rows), rows)
    assert truth.tolist()[:2] == pytest.approx([100 * (0.9**-3 - 1), 100 * (0.9**0.5 - 1)])
    for effects in (
        pipeline.sem_effects(pipeline.paths(fit), rows),
        pipeline.network_effects(network, rows),
    ):
        miss = (pipeline.outcomes(effects, rows) - truth).abs()
        assert (miss < [5, 1, 6]).all()  # about three standard errors


def test_the_forecast_leaves_only_the_planted_noise(panel, fit):
    fresh = pipeline.simulated_panel(LEADING, stores=12, seed=1)
    errors = fresh["Q"] - pipeline.sem_forecast(fit, panel, fresh)
    assert abs(errors.mean()) < 0.05
    assert errors.std() == pytest.approx(LEADING.demand_noise, rel=0.1)


def test_copies_of_a_store_do_not_narrow_resampled_paths(panel):
    one, model = panel[panel["store"] == 0], pipeline.path_model([("Pr", "Q")], [])
    copies = pd.concat(one.assign(store=store) for store in range(9))
    alone, together = (pipeline.resample_paths(model, x, draws=5) for x in (one, copies))
    pd.testing.assert_frame_equal(alone, together, atol=1e-4)
    assert (alone.std() > 0).all()
