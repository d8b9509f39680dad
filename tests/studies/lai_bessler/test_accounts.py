from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from retailcausal import InputError
from retailcausal.data import Channel, simulate_channel
from retailcausal.studies.lai_bessler import accounts
from retailcausal.studies.lai_bessler.leadership import MANUFACTURER, RETAILER


def test_true_prices_give_the_planted_answer():
    worlds = {leader: Channel(leader) for leader in ("manufacturer", "retailer", "neither")}
    found = accounts.experiment(worlds, ["true price"], ["likelihood", "PC"], runs=10)
    face = found.xs("likelihood", level="method")[[MANUFACTURER, RETAILER, "no edge"]]
    assert (np.diag(face) >= 0.8).all()
    assert found.loc[("neither", "true price", "PC"), "no edge"] >= 0.6
    assert np.allclose(found.drop(columns=["lead", "below_cost"]).sum(axis=1), 1)


def test_with_no_stock_and_no_losses_every_view_is_the_truth():
    design = Channel(cover=0, forward_buy=0, margin=0.9)
    runs = simulate_channel(design, runs=3)
    for view in accounts.VIEWS:
        assert np.allclose(accounts.seen_as(runs, view)["Pm"], runs["wholesale"])
    with pytest.raises(InputError, match="view"):
        accounts.seen_as(runs, "invoices")


def test_forward_buying_flips_a_shelf_price_that_copies_the_wholesale_price():
    designs = accounts.stock_designs(Channel(), own_moves=[0.05])
    pair = {k: designs["deep one-week deals", 0.05, k] for k in ("no stock", "buys ahead")}
    found = accounts.experiment(pair, ["booked cost"], ["likelihood"], runs=20)
    control, flipped = found["lead"]
    assert control < 0 < flipped


def test_lost_signs_join_prices_that_are_independent():
    design = accounts.margin_designs(Channel(deal_rate=0), [0.2], [0.2])
    views = ["booked cost", "signs lost"]
    kept, lost = accounts.experiment(design, views, ["direct"], runs=20)["no edge"]
    assert kept >= 0.8 and lost <= 0.2


@pytest.mark.parametrize(
    ("recorded", "slope"),
    [(lambda p: 1.0 + 0 * p, 0), (lambda p: p - 0.2, 1), (lambda p: 2 * p - 2, 2)],
    ids=["trade deal", "protected margin", "lost sign"],
)
def test_the_slope_across_stores_tells_three_stories_apart(recorded, slope):
    table = pd.MultiIndex.from_product(
        [["juice"], range(5), range(9)], names=["product", "store", "week"]
    ).to_frame(index=False)
    cut = table["week"] == 4
    table["Pr"] = np.where(cut, 1.5, 3) + 0.1 * table["store"]
    table["Pm"] = np.where(cut, recorded(table["Pr"]), 2)
    found = accounts.slopes_across_stores(table).groupby("suspect")["slope"].mean()
    assert found.tolist() == pytest.approx([0, slope])


def test_symptoms_of_a_fixed_markup_and_of_lost_signs():
    copied = Channel(promotion_rate=0, shelf_step=0, cover=0, forward_buy=0, margin=0.3)
    found = accounts.symptoms(
        accounts.seen_as(simulate_channel(copied, runs=5), "true price")
    )
    assert found["Pm's moves over Pr's"] == pytest.approx(0.7)
    thin = simulate_channel(replace(copied, promotion_rate=0.2, margin=0.1), runs=5)
    kept, lost = (accounts.symptoms(accounts.seen_as(thin, v)) for v in accounts.VIEWS[1:3])
    assert kept["negative margins"] == (thin["Pm"] > thin["Pr"]).mean() > 0.1
    assert kept["suspect margins"] < 0.06 < lost["suspect margins"]
    assert lost["negative margins"] == 0
