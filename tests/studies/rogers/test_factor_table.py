import numpy as np
import pytest

from retailcausal.data import simulate_survey
from retailcausal.studies.rogers.factor_table import (
    group_scores,
    principal_axes,
    printed_table,
)


def test_scores_follow_the_rows_of_table_1():
    survey = simulate_survey()
    scores = group_scores(survey)
    assert list(scores) == list(printed_table().index)
    total = survey.data[survey.blocks["FP"]].sum(axis=1)
    assert total.equals(scores["FP_plan"] + scores["FP_rivals"])


def test_an_unrelated_score_owns_an_eigenvalue_of_one():
    axes = principal_axes(group_scores(simulate_survey(20_000, bd_as=0, bd_fp=0, sm_bd=0)))
    assert axes["eigenvalue"].sum() == pytest.approx(6)
    assert np.allclose(axes.drop(columns="eigenvalue").sum(axis=1), 1)
    assert axes.loc[2, ["eigenvalue", "BD"]].tolist() == pytest.approx([1, 1], abs=0.01)
