import numpy as np
import pandas as pd
import pytest

from retailcausal import InputError, fit_sem
from retailcausal.data import nominal_score, simulate_survey


@pytest.fixture(scope="module")
def large():
    return simulate_survey(60_000, rounded=False)


def slopes(latent, effect, causes):
    return np.linalg.lstsq(latent[causes], latent[effect])[0]


def test_shape_is_the_papers():
    survey = simulate_survey()
    assert {node: len(c) for node, c in survey.blocks.items()} == {
        "SM": 9,
        "BD": 12,
        "AS": 12,
        "FP": 10,
    }
    assert [len(items) for items in survey.factors.values()] == [9, 6, 6, 5, 5]
    assert pd.get_dummies(survey.data[survey.blocks["BD"]]).shape == (359, 39)
    assert set(np.unique(survey.items)) == {1, 2, 3, 4, 5}


def test_nodes_have_the_planted_paths_and_the_published_residual_variances(large):
    latent = large.latent
    assert np.allclose(latent.std(), 1, atol=0.012)
    assert np.allclose(slopes(latent, "AS", ["SM", "BD"]), [0.49, 0.09], atol=0.012)
    into_fp = slopes(latent, "FP", ["AS", "SM", "BD"])
    assert np.allclose(into_fp, [0.72, 0.17, 0.05], atol=0.012)
    residual = latent["FP"] - latent[["AS", "SM", "BD"]] @ into_fp
    assert residual.var() == pytest.approx(0.32, abs=0.01)
    assert latent["SM"].corr(latent["BD"]) == pytest.approx(0.1, abs=0.012)


@pytest.mark.parametrize(
    "options", [{}, {"rounded": False}, {"subfactor_loading": 0.85}, {"fp_mean": 4}]
)
def test_the_answers_have_the_published_loadings_and_intercepts(options):
    survey = simulate_survey(40_000, **options)
    loadings = [c.corr(survey.latent[n[:2].upper()]) for n, c in survey.items.items()]
    assert np.allclose(loadings, survey.loadings, atol=0.015)
    intercepts = survey.items.mean() / survey.items.std()
    assert np.allclose(intercepts, [2.9] * 9 + [3.8] * 12 + [3.9] * 10, atol=0.05)


@pytest.mark.parametrize(("mean", "intercept"), [(2.5, 4.5), (2.5, 3), (4, 3), (4, 4.5)])
def test_the_scale_of_fp_is_an_argument(mean, intercept):
    survey = simulate_survey(20_000, fp_mean=mean, fp_intercept=intercept)
    items = survey.data[survey.blocks["FP"]].stack()
    assert (items.mean(), items.std()) == pytest.approx((mean, mean / intercept), abs=0.02)


def test_the_flat_model_gives_the_published_paths():
    survey = simulate_survey(30_000)
    assert survey.model == survey.flat_model
    paths = fit_sem(survey.flat_model, survey.data).paths.set_index(["cause", "effect"])
    assert paths["std_all"].to_dict() == pytest.approx(survey.paths, abs=0.02)


def test_sub_factors_are_in_the_true_model_and_mislead_the_flat_one():
    survey = simulate_survey(30_000, subfactor_loading=0.85)
    true, flat = (
        fit_sem(model, survey.data).paths.set_index(["cause", "effect"])["std_all"]
        for model in (survey.model, survey.flat_model)
    )
    assert true["AS", "FP"] == pytest.approx(0.72, abs=0.03)
    assert flat["AS", "FP"] < 0.62


def test_paths_are_arguments():
    latent = simulate_survey(30_000, bd_fp=0.5, as_fp=0.0, sm_fp=-0.3).latent
    assert np.allclose(slopes(latent, "FP", ["AS", "SM", "BD"]), [0, -0.3, 0.5], atol=0.02)


def test_the_score_is_blind_to_the_outcome_and_finds_the_acting_score():
    survey = simulate_survey()
    assert survey.data["BD"].equals(simulate_survey(bd_fp=0.3).data["BD"])
    assert survey.data["BD"].corr(survey.latent["BD"]) > 0.98


def test_the_score_does_not_depend_on_the_names_of_levels():
    survey = simulate_survey()
    renamed = survey.data[survey.blocks["BD"]].astype(str).replace({"a": "z", "c": "0"})
    assert abs(nominal_score(renamed).corr(survey.data["BD"])) == pytest.approx(1)


def test_seeds():
    assert simulate_survey(seed=1).data.equals(simulate_survey(seed=1).data)
    assert not simulate_survey(seed=1).data.equals(simulate_survey(seed=2).data)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bd_fp": 0.9}, "paths into FP"),
        ({"sm_as": np.nan}, "paths into AS"),
        ({"sm_as": "strong"}, "must be a number"),
        ({"respondents": 2}, "respondents"),
        ({"subfactor_loading": 0.5}, "subfactor_loading"),
        ({"fp_mean": 30}, "fp_mean"),
        ({"fp_intercept": np.nan}, "fp_intercept"),
    ],
)
def test_impossible_surveys_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        simulate_survey(**options)


@pytest.mark.parametrize(
    ("answers", "message"), [(["a", None], "missing"), (["a", "a"], "vary")]
)
def test_unusable_answers_are_refused(answers, message):
    with pytest.raises(InputError, match=message):
        nominal_score(pd.DataFrame({"role": answers}))
