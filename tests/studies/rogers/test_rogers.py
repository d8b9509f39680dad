import numpy as np
import pandas as pd
import pytest
from scipy import stats

from retailcausal.network import INITIAL_KL, fit_published
from retailcausal.network.published import Published
from retailcausal.studies.rogers.protocol import fit_all
from retailcausal.studies.rogers.splits import (
    baseline_nll,
    cross_validation,
    linear_nll,
    reputation_survey,
    simulated_splits,
    without,
)


@pytest.fixture(scope="module")
def split():
    return simulated_splits(1)[0]


def test_every_repeat_holds_out_each_row_once():
    splits = cross_validation({}, pd.Series(np.zeros(23)), repeats=2)
    folds = [split["held_out"] for split in splits]
    for repeat in (folds[:10], folds[10:]):
        assert sorted(np.concatenate(repeat)) == list(range(23))
    assert set(folds[0]) != set(folds[10])
    assert len({split["seed"] for split in splits}) == 20


def test_surveys_of_one_seed_come_in_pairs():
    low, high = (simulated_splits(2, fp_mean=mean) for mean in (2.5, 3.5))
    assert low[0]["blocks"]["AS"].equals(high[0]["blocks"]["AS"])
    assert not low[0]["blocks"]["AS"].equals(low[1]["blocks"]["AS"])
    assert (high[0]["target"] - low[0]["target"]).mean() == pytest.approx(10, abs=0.5)


def test_removing_a_node_leaves_the_split_whole_and_refuses_a_misspelling(split):
    assert list(without(split, "BD")["blocks"]) == ["SM", "AS"]
    assert list(split["blocks"]) == ["SM", "BD", "AS"]
    with pytest.raises(KeyError, match="DB"):
        without(split, "DB")


def test_the_real_survey_loses_only_those_who_skipped_a_rating():
    customers = reputation_survey()
    assert len(customers) == 336 and customers.notna().all(axis=None)


def test_a_network_that_cannot_learn_keeps_the_initial_kl_of_its_weights(split):
    design = {"full": split, "no BD": without(split, "BD")}
    fits = fit_all(design, ["network"], epochs=1, learning_rate=1e-9)
    assert fits.scores["weights"].to_dict() == {"full": 4667, "no BD": 1352}
    assert np.allclose(fits.curves["kl"], fits.scores["weights"] * INITIAL_KL / 323, 0.01)


def test_fits_in_threads_are_those_made_one_by_one(split):
    design = {("a", seed): split | {"seed": seed} for seed in range(3)}
    fits = fit_all(design, ["name", "seed"], epochs=2)
    alone = fit_published(**design["a", 2], epochs=2, room=Published())
    assert fits.curves.loc["a", 2].equals(alone.history.set_index("epoch"))
    assert fits.scores.loc[("a", 2), "skill"] == baseline_nll(split) - alone.held_out_nll


def test_the_baselines_are_the_textbook_predictions():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 30))
    scale = y[5:].std(ddof=1) * np.sqrt(1 + 1 / 25)
    constant = -stats.t.logpdf(y[:5], 24, y[5:].mean(), scale).mean()
    split = {"blocks": {"x": pd.DataFrame(x)}, "target": pd.Series(y), "held_out": range(5)}
    assert baseline_nll(split) == pytest.approx(constant)
    redundant = np.column_stack([x, 2 * x, np.ones(30)])
    assert linear_nll(redundant, y, range(5)) == pytest.approx(baseline_nll(split, "x"))
    assert linear_nll(x, x + y / 100, range(5)) < constant - 3
