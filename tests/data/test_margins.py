import numpy as np
import pandas as pd
import pytest

from retailcausal import InputError
from retailcausal.data import Channel, restore_losses, sign_evidence, simulate_channel
from retailcausal.data.margins import mend_lost_signs

STEADY_COST = Channel("neither", deal_rate=0, list_step=0, shelf_step=0, margin=0.2)


def unsigned(table):
    return table.assign(Pm=table["Pr"] - (table["Pr"] - table["Pm"]).abs())


def test_planted_losses_are_restored_whatever_the_row_order():
    true = simulate_channel(STEADY_COST, runs=10).sample(frac=1, random_state=0)
    true.index = [0] * len(true)
    recorded = unsigned(true)
    kept = recorded.copy()
    mended = restore_losses(recorded, by="run")
    assert (true["Pm"] > true["Pr"]).mean() > 0.05
    assert np.isclose(mended["Pm"], true["Pm"]).mean() > 0.995
    pd.testing.assert_frame_equal(recorded, kept)


def test_evidence_tells_lost_signs_from_kept_ones():
    true = simulate_channel(STEADY_COST, runs=10)
    kept, lost = sign_evidence(true, ["run"]), sign_evidence(unsigned(true), ["run"])
    assert kept["negative"] == (true["Pm"] > true["Pr"]).sum()
    assert kept["suspect"] == lost["negative"] == 0
    assert lost["mirrored"] > 0.95 * lost["deep"] > 0


def test_real_trade_deals_are_seldom_mirrored():
    deals = Channel(
        deal_depth=0.4, deal_weeks=1, promotion_rate=0, shelf_step=0, cover=0, forward_buy=0
    )
    counts = sign_evidence(simulate_channel(deals, runs=20), ["run"])
    assert counts["deep"] > 50
    assert counts["mirrored"] < 0.15 * counts["deep"]


def test_gaps_stay_gaps_and_absent_columns_are_named():
    weeks = pd.DataFrame({"week": range(4), "Pr": [3, 1.5, 3, 3], "Pm": [2, 1, np.nan, 2]})
    assert restore_losses(weeks, by=[])["Pm"].fillna(0).tolist() == [2, 2, 0, 2]
    with pytest.raises(InputError, match="store"):
        restore_losses(weeks)


@pytest.mark.parametrize(("first", "last"), [(0, 59), (60, 999), (0, 999)])
def test_only_the_unsigned_weeks_are_mended(first, last):
    true = simulate_channel(STEADY_COST, runs=30)
    lost = true["week"].between(first, last)
    recorded = true.assign(Pm=unsigned(true)["Pm"].where(lost, true["Pm"]))
    mended, found = mend_lost_signs(recorded, by="run")
    assert abs(found["first"] - true["week"][lost].min()) <= 1
    assert abs(found["last"] - true["week"][lost].max()) <= 1
    assert np.isclose(mended["Pm"], true["Pm"]).mean() > 0.995
    assert not mended["loss"][~lost].any()


def test_one_stray_negative_margin_does_not_hide_the_rest():
    recorded = unsigned(simulate_channel(STEADY_COST, runs=3))
    recorded.loc[50, "Pm"] = 9.0
    found = mend_lost_signs(recorded, by="run")[1]
    assert (found["first"], found["last"]) == tuple(recorded["week"].agg(["min", "max"]))


@pytest.mark.parametrize("margin", [(0.25, 0.25), (0.02, 0.3)])
@pytest.mark.parametrize("losses", [0, 0.05])
def test_deep_trade_deals_that_a_chain_passes_on_are_left_alone(margin, losses):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        deal = rng.random(200) < 0.15
        cost = np.where(deal, rng.uniform(1, 1.6, 200), 2)
        price = cost / (1 - np.where(deal, rng.uniform(*margin, 200), 0.25))
        price[rng.random(200) < losses] = 0.9
        chain = pd.DataFrame({"week": range(200), "Pr": price, "Pm": cost})
        stores = pd.concat(chain.assign(store=store) for store in range(8))
        mended, found = mend_lost_signs(stores, by="store")
        assert found is None and mended["Pm"].equals(stores["Pm"])
    assert mend_lost_signs(stores, by="store", always=True)[0]["loss"].any()


def test_a_store_that_always_sells_at_a_loss_is_mended_from_the_others():
    rng = np.random.default_rng(0)
    promotion = np.where(rng.random(100) < 0.2, rng.uniform(0.8, 1.1, 100), np.inf)
    true = pd.concat(
        pd.DataFrame({"store": usual, "week": range(100), "Pr": promotion.clip(max=usual)})
        for usual in (1.29, 1.59, 1.79)
    ).assign(Pm=1.35)
    np.testing.assert_allclose(mend_lost_signs(unsigned(true), by="store")[0]["Pm"], 1.35)
