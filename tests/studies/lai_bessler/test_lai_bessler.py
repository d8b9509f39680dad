import numpy as np
import pandas as pd
import pytest
from scipy import stats

from retailcausal import InputError, data, var_lingam, var_pc
from retailcausal.studies.lai_bessler import claims
from retailcausal.studies.lai_bessler import protocol as lb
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
    panel = colas(leader)
    fits = lb.fit_each(panel, **lb.PROTOCOL)
    cases = {
        **claims.shape_cases(lb.describe(panel)),
        **claims.table_cases(lb.diagnose(lb.analysed(panel, fits)), [True] * 4),
        **claims.series_cases(panel, fits),
        **claims.graph_cases(fits, lb.fit_each(panel, **lb.PROTOCOL, prune_factor=0.5)),
    }
    rows = {id: claims.judge(id, stand_in=("simulation", x)) for id, x in cases.items()}
    assert rows["LB-retail-leads"].on_stand_in == result
    for planted in (
        "stationary",
        "skew-signs",
        "correlation-ranks",
        "price-moves-quantity",
    ):
        assert rows[f"LB-{planted}"].on_stand_in == "holds"
    assert {claim.verdict for claim in rows.values()} == {"needs original data"}
    assert lb.tally(lb.fit_each(panel, var_pc, **lb.PC_PROTOCOL))["undecided"] == 4


def test_the_choice_of_pruning_reaches_every_fit():
    panel = lb.select_series(data.load_juice(), lb.juice_products())
    kept = []
    for options in ({}, {"prune_factor": 0.5}, {"prune": "none"}):
        fits = lb.fit_each(panel, **lb.PROTOCOL | options)
        for key, fit in fits.items():
            assert fit.edges.equals(var_lingam(panel[key], **lb.PROTOCOL | options).edges)
        kept.append(sum(len(fit.edges) for fit in fits.values()))
    assert kept[0] < kept[1] < kept[2] == 3 * 16


def test_table_5_contradicts_the_claim_that_all_residuals_are_not_normal():
    cases = claims.table_cases(printed_tables(), [True])
    all_, nearly = (
        claims.judge(id, settled_by=("Table 5", cases[id]))
        for id in ("LB-all-non-normal", "LB-jarque-bera")
    )
    assert (all_.ours, all_.verdict) == ("Table 5: 46 of 48.", "partly")
    assert nearly.verdict == "reproduced"


def test_the_papers_ks_test_rejects_gaussian_prices_and_lilliefors_does_not():
    noise = pd.DataFrame(
        np.random.default_rng(0).normal(3, 0.25, (253, 3)), columns=["Pr", "Pm", "Q"]
    )
    panel = {("noise", 1): noise}
    analysed = lb.analysed(panel, lb.fit_each(panel, **lb.PROTOCOL))
    assert analysed["noise", 1].equals(noise)
    assert (lb.diagnose(analysed).loc["KS"].pvalue < 0.001).all()
    assert (lb.diagnose(analysed, published=False).loc["KS"].pvalue > 0.01).all()


def test_a_series_that_cannot_be_fitted_is_left_out_but_a_bad_option_is_refused():
    good = data.simulate_cola().data
    assert list(lb.fit_each({("a", 1): good, ("a", 2): good.assign(Pm=2.0)})) == [("a", 1)]
    with pytest.raises(InputError, match="constant"):
        lb.fit_each({("a", 2): good.assign(Pm=2.0)})
    with pytest.raises(InputError, match="prune"):
        lb.fit_each({("a", 1): good}, prune="peices")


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
        claims.judge(rule, settled_by=("colas", np.arange(16) < agree)).verdict == verdict
    )
