import numpy as np
import pandas as pd
import pytest
from scipy import stats

from retailcausal import InputError
from retailcausal.network import INITIAL_KL
from retailcausal.studies.rogers import convergence
from retailcausal.studies.rogers.convergence import CASES, FULL, Case, removal


def test_changing_nothing_gains_nothing():
    table = removal(Case(FULL, FULL), repeats=2)
    assert (table[["weights", "gain", "drop"]] == 0).all(axis=None)
    assert table["loss"].nunique() == 2


def test_each_case_removes_the_weights_that_figure_4_implies():
    removed = [removal(case, repeats=1).loc[0, "weights"] for case in CASES.values()]
    assert removed == [39 * 85, 9 * 85, 12 * 3, 39 * 85, 9 * 85, 39 * 85, 38 * 85, 85]


def test_a_network_that_cannot_learn_gains_the_initial_kl_of_its_lost_weights():
    table = removal(CASES["strong BD"], repeats=2, learning_rate=1e-9)
    assert np.allclose(table["kl_gain"], 3315 * INITIAL_KL / 323, rtol=0.01)


def test_weights_that_start_at_their_prior_have_no_kl_to_lose():
    table = removal(CASES["weak BD"], repeats=2, start_sd=1.0)
    assert (table["kl_gain"].abs() < 0.3).all()


@pytest.mark.parametrize("width", [1, 2, 39])
def test_every_width_carries_the_whole_score(width):
    score = np.random.default_rng(0).normal(size=50)
    columns = convergence.spread_over(score, width)
    assert np.linalg.matrix_rank(columns) == width
    assert np.allclose(columns.mean(axis=1), score)


def test_width_zero_removes_the_node():
    grid = convergence.width_and_strength([0, 39], [0.05], repeats=1)
    assert grid["weights"].tolist() == [1352, 4667]


def test_learning_curves_begin_with_the_measured_gain():
    case = CASES["strong AS"]
    first = convergence.learning_curves(case, epochs=2, repeats=1).xs(1, level="epoch")
    assert first.loc["before", "loss"].item() == pytest.approx(
        removal(case, 1).loc[0, "loss"]
    )
    assert (first.loc["before", "kl"] > first.loc["after", "kl"]).all()


def test_halving_an_exponential_curve_saves_one_half_life_despite_a_late_spike():
    epochs = pd.RangeIndex(1, 61, name="epoch")
    excess = pd.Series(64 * 0.5 ** (epochs / 3), epochs)
    fits = {
        (network, 0): pd.DataFrame({"loss": 7 + share * excess, "nll": 7.0})
        for network, share in {"before": 1, "after": 0.5}.items()
    }
    fits["after", 0].loc[59, "loss"] = 30
    saved = convergence.epochs_saved(pd.concat(fits, names=["network", "seed"]), within=2)
    assert saved.loc[0].tolist() == pytest.approx([3, 0], abs=0.01)


def test_the_interval_is_students_and_skips_missing_repeats():
    values = [0.3, -0.1, 0.8, 0.4]
    ours = convergence.mean_interval(pd.DataFrame({"a": [*values, np.nan]})).loc["a"]
    theirs = stats.ttest_1samp(values, 0).confidence_interval()
    assert (ours["lower"], ours["upper"]) == pytest.approx(tuple(theirs))


def test_neighbouring_seeds_share_no_repeat():
    assert not set(convergence.seeds(0, 50)) & set(convergence.seeds(1, 50))
    with pytest.raises(InputError, match="repeats"):
        convergence.seeds(0, 0)
