import numpy as np
import pandas as pd
import pytest
from scipy import stats

from retailcausal import InputError, data
from retailcausal.studies.lai_bessler import protocol as lb
from retailcausal.studies.lai_bessler import recovery
from retailcausal.studies.lai_bessler.claims import RULES, Judge
from retailcausal.studies.lai_bessler.tables import COLAS, USED_RAW, printed_tables


def colas(leader):
    stores = (21, 45, 78, 101)
    return {("cola", s): data.simulate_cola(1000, leader, seed=s).data for s in stores}


def test_the_printed_tables_agree_with_the_papers_text():
    table = printed_tables()
    assert (table["pvalue"] < 0.05).groupby("test").sum().to_dict() == {
        "ADF": 45,
        "JB": 46,
        "KS": 48,
    }
    retail = table.loc["ADF"].xs("Pr", level="variable")
    assert set(retail.index[retail["statistic"] > -5]) == set(USED_RAW)
    assert table.loc[("JB", COLAS[3], 21, "Q"), "statistic"] == 10129.877
    assert table.loc[("KS", COLAS[2], 78, "Pm"), "statistic"] == 0.220


def test_the_rule_for_juice_gives_two_brands_in_two_sizes():
    panel = lb.select_series(data.load_juice(), lb.juice_products())
    assert [key[0] for key in panel][::4] == [data.JUICE_PRODUCTS[i] for i in (0, 1, 4, 5)]
    assert panel["Minute Maid 96 oz", 45].equals(data.juice_series(45, 6))


def test_the_description_agrees_with_scipy():
    series = data.juice_series(21, 1)
    row, complete = lb.describe({("juice", 21): series}).iloc[0], series.dropna()
    np.testing.assert_allclose(row["skewness"], stats.skew(complete))
    np.testing.assert_allclose(row["kurtosis"], stats.kurtosis(complete, fisher=False))
    assert row["correlation", "Pm, Q"] == pytest.approx(complete.Pm.corr(complete.Q))


@pytest.mark.parametrize(
    ("leader", "result"), [("retailer", "holds"), ("manufacturer", "fails")]
)
def test_the_protocol_and_its_rules_recover_a_planted_leader(leader, result):
    panel, judge = colas(leader), Judge("simulation")
    studies = lb.run_variants(panel)
    published = studies["As published"]
    claims = [
        *judge.description(lb.describe(panel)),
        *judge.diagnostics(published),
        *judge.graphs(
            lb.run_pc(panel), published, studies["Prune factor 0.5"], studies["Sound"]
        ),
    ]
    results = {claim.id: claim.on_stand_in for claim in claims}
    assert set(results) == set(RULES)
    assert results["LB-retail-leads"] == result
    for planted in (
        "lags",
        "pc-open",
        "skew-signs",
        "correlation-ranks",
        "price-moves-quantity",
    ):
        assert results[f"LB-{planted}"] == "holds"
    assert {claim.verdict for claim in claims} == {"needs original data"}
    assert lb.tally(studies).loc["As published", "Pr → Q"] == 4
    assert lb.assumptions_held(studies["Sound"]).mean().min() >= 0.5


def test_a_rescaled_price_changes_its_spread_and_no_sound_finding():
    panel = colas("manufacturer")
    before = lb.run_lingam(panel, lb.SOUND)
    after = lb.run_lingam(lb.rescaled(panel, Pm=100), lb.SOUND)
    np.testing.assert_allclose(before.spread_ratios(), 0.42 / 0.50, rtol=0.15)
    np.testing.assert_allclose(after.spread_ratios(), 100 * before.spread_ratios())
    assert after.findings().equals(before.findings())
    assert lb.price_findings({"cents": after}).sum(axis=1).tolist() == [4]


def test_restoring_signs_mends_the_loss_and_keeps_the_gap():
    weeks = pd.DataFrame({"Pr": 3.0, "Pm": 2.0, "Q": 10.0}, index=range(1, 10))
    weeks.loc[3], weeks.loc[5] = np.nan, [1.5, 1.0, 90.0]
    mended = lb.restored({("cola", 21): weeks})["cola", 21]
    np.testing.assert_array_equal(mended["Pm"], [2, 2, np.nan, *[2] * 6])


def test_the_papers_ks_test_rejects_gaussian_prices_and_the_sound_one_does_not():
    noise = pd.DataFrame(
        np.random.default_rng(0).normal(3, 0.25, (253, 3)), columns=["Pr", "Pm", "Q"]
    )
    study = lb.run_lingam({("noise", 1): noise})
    assert study.analysed()["noise", 1].equals(noise)
    assert (lb.diagnose(study.analysed()).loc["KS"].pvalue < 0.001).all()
    assert (lb.diagnose(study.analysed(), published=False).loc["KS"].pvalue > 0.01).all()


def test_a_series_that_cannot_be_fitted_is_listed_and_the_rest_go_on():
    good = data.simulate_cola().data
    study = lb.run_lingam({("a", 1): good, ("a", 2): good.assign(Pm=2.0)})
    assert list(study.fits) == [("a", 1)]
    assert "constant" in study.left_out["a", 2]
    with pytest.raises(InputError, match="No series can be fitted"):
        lb.run_lingam({("a", 2): good.assign(Pm=2.0)})


@pytest.mark.parametrize(
    ("rule", "agree", "verdict"),
    [
        ("LB-retail-leads", 16, "reproduced"),
        ("LB-retail-leads", 15, "partly"),
        ("LB-retail-leads", 8, "not reproduced"),
        ("LB-lags", 9, "reproduced"),
        ("LB-lags", 8, "partly"),
        ("LB-pc-open", 4, "reproduced"),
        ("LB-pc-open", 0, "not reproduced"),
    ],
)
def test_the_papers_word_sets_the_share_needed(rule, agree, verdict):
    assert (
        Judge("colas", original=True).claim(rule, np.arange(16) < agree).verdict == verdict
    )


def test_the_simulations_score_easy_and_hopeless_cases():
    families, methods = {"easy": "bounded", "hopeless": "gaussian"}, {"sound": {}}
    found = recovery.order_recovery(methods, families, [500], runs=15).groupby("shocks")
    assert found["right"].mean()["easy"] == 1
    assert found["decided"].mean()["easy"] > 0.8 > 0.2 > found["decided"].mean()["hopeless"]
    power = (
        recovery.moment_trials(families, [500], runs=15).groupby("shocks")["power"].mean()
    )
    assert power["easy"] == 1 > 0.3 > power["hopeless"]
    planted = recovery.planted_leader(methods, [253], runs=8).groupby("leader")["finding"]
    assert planted.agg(lambda found: found.mode()[0]).to_dict() == {
        "retailer": "Pr → Pm",
        "manufacturer": "Pm → Pr",
    }
