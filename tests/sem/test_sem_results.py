"""Results against closed forms and planted values."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import retailcausal as rc
from retailcausal.sem import compare_models
from retailcausal.sem.likelihood import NormalLoss

FOLDER = Path(__file__).parents[1] / "reference" / "lavaan"
FULL, GAPS = (pd.read_csv(FOLDER / name) for name in ("full.csv", "gaps.csv"))
MODEL = "f =~ a1 + a2 + a4; g =~ b1 + l*b3 + l*b4; f ~ a*z1; g ~ b*f; ab := a*b"


@pytest.fixture(scope="module")
def survey():
    return rc.data.simulate_survey(40_000, rounded=False)


@pytest.fixture(scope="module")
def fit(survey):
    return rc.fit_sem(survey.model, survey.data)


def test_planted_paths_and_total_effects_are_recovered(survey, fit):
    found = fit.paths.set_index(["cause", "effect"])["std_all"].to_dict()
    assert found == pytest.approx(survey.paths, abs=0.02)
    assert fit.total_effects.loc["FP", "SM"] == pytest.approx(0.17 + 0.49 * 0.72, abs=0.02)
    assert fit.total_effects.loc["SM", "FP"] == pytest.approx(0)


def test_the_graph_and_blocks_are_those_of_the_survey(survey, fit):
    assert set(fit.graph.edges) == set(survey.graph.edges)
    assert fit.blocks == survey.blocks | {"BD": ["BD"]}


def test_the_weakest_node(fit):
    assert fit.weakest_node() == fit.weakest_node("FP") == "BD"
    swapped = rc.data.simulate_survey(2000, bd_as=0.49, sm_as=0.09, sm_fp=0.05)
    assert rc.fit_sem(swapped.model, swapped.data).weakest_node() == "SM"
    with pytest.raises(rc.InputError, match="No standardised path leads to 'SM'"):
        fit.weakest_node("SM")


def test_determinacy_is_the_scores_correlation_with_the_true_factors(survey, fit):
    actual = fit.scores().corrwith(survey.latent[list(fit.latent)])
    assert fit.determinacy.to_dict() == pytest.approx(actual.to_dict(), abs=0.005)


def test_scores_are_conditional_expectations_when_items_have_other_links():
    random = np.random.default_rng(0)
    z, f, *noise = random.normal(size=(7, 40_000))
    f = f + 0.5 * z
    x = [f + 0.7 * z + noise[0], f + noise[1], 0.8 * f + noise[2]]
    data = pd.DataFrame(np.column_stack([*x, z, 5 + x[1] + f + noise[3]])).add_prefix("x")
    fit = rc.fit_sem("f =~ x1 + x0 + x2; f ~~ x3; x0 ~ x3; x4 ~ x1 + f", data)
    centred = data - data.mean()
    best = centred @ np.linalg.lstsq(centred, f)[0]
    assert np.abs(fit.scores()["f"] - best).mean() < 0.02
    unbiased = np.polyfit(f, fit.scores(method="bartlett")["f"], 1)[0]
    assert unbiased == pytest.approx(1, abs=0.03)


def test_a_regression_is_least_squares():
    design = FULL[["z1", "z2"]].assign(one=1.0)
    slopes, (squares,), *_ = np.linalg.lstsq(design, FULL["y1"])
    errors = np.sqrt(np.diag(np.linalg.inv(design.T @ design)) * squares / len(FULL))
    found = rc.fit_sem("y1 ~ z1 + z2 + 1", FULL).estimates.head(3)
    assert found[["est", "se"]].to_numpy() == pytest.approx(
        np.column_stack([slopes, errors])
    )


@pytest.mark.parametrize("data", [FULL, GAPS], ids=["complete", "gaps"])
def test_derivatives_match_finite_differences_away_from_the_estimates(data):
    solution = rc.fit_sem(MODEL + "; f ~ g; a1 ~ 0*1", data, missing="fiml").solution
    ram, sample = solution.working.ram, solution.data.sample
    theta = solution.theta * np.random.default_rng(0).uniform(0.9, 1.1, ram.size)

    def at(move):
        return NormalLoss(ram, ram.values(theta + move), sample)

    pairs = [(at(move), at(-move)) for move in 1e-6 * np.eye(ram.size)]
    score = [(down.loss - up.loss) / 2e-6 for up, down in pairs]
    hessian = np.array([(down.score - up.score) / 2e-6 for up, down in pairs])
    assert at(0).score == pytest.approx(score, rel=1e-5, abs=1e-6)
    assert at(0).observed_information == pytest.approx(hessian, rel=1e-5, abs=1e-6)


def test_rows_left_out_are_counted_and_shown():
    complete = len(GAPS[["a1", "a2", "a4", "b1", "b3", "b4", "z1"]].dropna())
    fit = rc.fit_sem(MODEL, GAPS)
    assert (fit.nobs, fit.rows_dropped) == (complete, len(GAPS) - complete)
    assert f"{fit.rows_dropped} left out" in repr(fit)


def test_the_summary_has_lavaans_sections_and_every_row(fit):
    text = rc.fit_sem(MODEL, FULL, meanstructure=True).summary()
    titles = ["Latent variables", "Regressions", "Intercepts", "Variances", "Defined par"]
    places = [text.index(f"\n{title}") for title in titles]
    assert places == sorted(places) and "Std.Err" in text and "b3 (l)" in text
    assert all(f" {item} " in fit.summary() for item in fit.observed)
    assert "Reversed items: 'a3'" in rc.fit_sem("f =~ a3 + a1 + a2", FULL).summary()


def test_names_stay_text_in_the_display():
    html = rc.fit_sem("y1 ~ `<b>z`", FULL.rename(columns={"z1": "<b>z"}))._repr_html_()
    assert "&lt;b&gt;z" in html and "<b>" not in html


@pytest.mark.parametrize(("data", "missing"), [(FULL, "listwise"), (GAPS, "fiml")])
def test_each_bootstrap_draw_is_a_fit_to_resampled_rows(data, missing):
    data = data.dropna(subset="z1")
    fit = rc.fit_sem(MODEL, data, missing=missing)
    samples, random = fit.bootstrap(3, seed=4).samples, np.random.default_rng(4)
    free = fit.estimates["se"].to_numpy() > 0
    for draw in samples.to_numpy():
        rows = data.iloc[random.integers(len(data), size=len(data))]
        again = rc.fit_sem(MODEL, rows, missing=missing).estimates["est"]
        assert draw[free] == pytest.approx(again[free], abs=1e-6)


def test_the_bootstrap_agrees_with_the_sandwich_and_repeats_with_its_seed():
    fit = rc.fit_sem(MODEL, FULL, "MLR")
    first, second, other = (fit.bootstrap(600, seed=seed) for seed in (0, 0, 1))
    assert first.samples.equals(second.samples) and not first.samples.equals(other.samples)
    assert first.estimates["se"].tolist() == pytest.approx(fit.estimates["se"], rel=0.15)
    assert (first.failed, first.inadmissible) == (0, 0)


def test_a_bootstrap_of_40_rows_counts_its_failed_and_inadmissible_draws():
    data = FULL.head(40).assign(rare=np.arange(40) == 3)
    found = rc.fit_sem("f =~ a1 + a2 + a4; f ~ rare", data).bootstrap(300)
    random = np.random.default_rng(0)
    constant = sum(3 not in random.integers(40, size=40) for _ in range(300))
    assert constant <= found.failed == 300 - len(found.samples) < constant + 30
    variances = found.samples[["a1 ~~ a1", "a2 ~~ a2", "a4 ~~ a4", "f ~~ f"]]
    assert found.inadmissible == (variances < 0).any(axis=1).sum() > 0
    assert f"{found.failed} failed" in repr(found)
    assert f"{found.inadmissible} are inadmissible" in repr(found)


def test_models_that_are_not_nested_get_no_test():
    table = compare_models(
        rc.fit_sem("y3 ~ y1 + y2 + 0*z1", FULL), rc.fit_sem("y3 ~ 0*y1 + 0*y2 + z1", FULL)
    )
    assert not table["nested"].iloc[1] and np.isnan(table["pvalue"].iloc[1])


@pytest.mark.parametrize(
    ("data", "estimator"), [(FULL.head(200), "ML"), (2 * FULL, "ML"), (FULL, "MLR")]
)
def test_only_fits_of_the_same_data_and_kind_are_compared(data, estimator):
    with pytest.raises(rc.InputError, match="the same"):
        compare_models(rc.fit_sem(MODEL, FULL), rc.fit_sem(MODEL, data, estimator))


@pytest.mark.parametrize(
    ("model", "turned"),
    [
        ("f =~ a1 + a2 + a3 + a4", ["a3"]),
        ("f =~ a3 + a1 + a2 + a4", ["a3"]),
        ("f =~ NA*a3 + a1 + a2; f ~~ 1*f; y3 ~ f", ["a3"]),
        ("f =~ a3 + a1; g =~ b1 + b3 + b4; g ~ f", ["a1"]),
        ("f =~ a3 + a1 + a2; g =~ b1 + b3 + b4; h =~ c1 + c2; top =~ f + g + h", ["a3"]),
        ("f =~ a1 + a2 + a4; g =~ b1 + b3 + b4 + a3; f =~ a3; f ~ z2", ["a3"]),
        ("a1 ~ a3", []),
    ],
)
def test_a_factor_points_the_way_of_most_of_its_items(model, turned):
    assert (
        rc.fit_sem(model, FULL).turned == turned
    )  # a3 was planted with a negative loading
