import numpy as np
import pytest

import retailcausal as rc
from retailcausal.network.training import DivergenceError
from retailcausal.studies.rogers import node_dropout
from retailcausal.studies.rogers.convergence import SWAPPED
from retailcausal.studies.rogers.node_dropout import compare_treatments, treatments


@pytest.mark.parametrize(("paths", "weakest"), [({}, "BD"), (SWAPPED, "SM")])
def test_treatments_aim_at_the_planted_weak_node(paths, weakest):
    survey = rc.data.simulate_survey(5000, **paths)
    options = treatments(rc.fit_sem(survey.flat_model, survey.data), "FP")
    guided = options["SEM-guided dropout"]["dropout"]
    assert max(guided, key=guided.get) == (weakest, "FP")
    assert guided["AS", "FP"] == 0
    assert options["uniform dropout"]["dropout"] == pytest.approx(sum(guided.values()) / 3)
    removed = set(options["nothing"]["graph"]) - set(options["hard removal"]["graph"])
    assert removed == {(weakest, "FP")}


def test_removing_a_true_cause_costs_its_information():
    paths = {"sm_fp": 0.6, "as_fp": 0, "bd_fp": 0}
    train, test = (rc.data.simulate_survey(1000, seed=s, **paths).latent for s in (0, 1))
    options = {
        "kept": {"graph": [("SM", "FP"), ("BD", "FP")]},
        "removed": {"graph": [("BD", "FP")]},
    }
    blocks = {name: [name] for name in train}
    scores = compare_treatments(options, train, test, blocks, epochs=30)["score"]
    assert scores["removed"] == pytest.approx(0, abs=0.02)
    assert scores["kept"] - scores["removed"] == pytest.approx(-np.log(0.8), abs=0.05)


def test_a_survey_whose_fit_fails_is_counted(monkeypatch):
    def diverge_once(*arguments, **options):
        monkeypatch.undo()
        raise DivergenceError("The loss ran away.")

    monkeypatch.setattr(node_dropout, "fit_network", diverge_once)
    scores = node_dropout.dropout_trial({}, repeats=2, epochs=2)["score"]
    assert scores.notna().sum(axis=1).tolist() == [0, 4]
