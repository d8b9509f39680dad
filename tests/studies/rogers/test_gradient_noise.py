import pytest

from retailcausal.data import simulate_survey
from retailcausal.studies.rogers.splits import survey_blocks


@pytest.fixture(scope="module")
def gradient_variance(from_chapter):
    names = "gradient_variance", "row_gradients", "total_variance"
    return from_chapter("bayesian_network", *names)[0]


@pytest.fixture(scope="module")
def inputs():
    survey = simulate_survey()
    return survey_blocks(survey.data, survey.blocks)


def test_without_perturbation_the_schemes_agree_and_variance_falls_as_one_over_m(
    gradient_variance, inputs
):
    table = gradient_variance(*inputs, sd=0.0, batch_sizes=(8, 64), draws=200, seed=1)
    assert table["shared"].equals(table["flipout"])
    assert table.loc[8, "shared"] / table.loc[64, "shared"] == pytest.approx(8, rel=0.25)


def test_flipout_removes_the_floor_of_a_shared_perturbation(gradient_variance, inputs):
    table = gradient_variance(*inputs, sd=0.1, batch_sizes=(8, 64), draws=200, seed=1)
    assert table.loc[8, "shared"] > table.loc[8, "flipout"] > 0
    assert table.loc[64, "shared"] > 3 * table.loc[64, "flipout"]
    assert table.loc[64, "flipout"] < 2 * table.loc[64, "independent"]
