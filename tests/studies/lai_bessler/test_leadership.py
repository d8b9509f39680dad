import numpy as np
import pandas as pd
import pytest

import retailcausal as rc
from retailcausal.data import Channel, simulate_channel
from retailcausal.graphs import relation
from retailcausal.studies.lai_bessler import leadership as study
from retailcausal.studies.lai_bessler import leadership_checks as checks
from retailcausal.studies.lai_bessler import leadership_claims as claims
from retailcausal.studies.lai_bessler.leadership import MANUFACTURER, PAPER, RETAILER, SOUND


def planted(leader, runs=8, **design):
    table = simulate_channel(Channel(leader, **design), weeks=300, runs=runs)
    return table.assign(product=leader, store=table["run"], Pm=table["wholesale"])


@pytest.mark.parametrize(
    ("leader", "truth"),
    [("manufacturer", MANUFACTURER), ("retailer", RETAILER), ("neither", "no edge")],
)
def test_the_planted_leader_is_found(leader, truth):
    # With no deals, last week is all that a VAR needs to predict the wholesale price.
    table = planted(leader, runs=20, deal_rate=0)
    choice = SOUND._replace(margins="as recorded", promotions="ignored")
    curve = study.run_curve(study.split_series(table), [choice])
    assert curve.shares().loc[choice, truth] >= 0.75


def test_shared_fits_read_as_var_lingam_does():
    juice = rc.data.load_juice().query("store == 21 and brand in (1, 5, 10)")
    chosen = study.specifications(margins=["signs restored"], lags=["AIC"])
    for series in study.split_series(juice).values():
        for choice, reading in study.read_series(series, chosen).items():
            data, options = study.specified_data(series, choice), {}
            for name in ("method", "pruning", "lags"):
                options |= study.OPTIONS[name][getattr(choice, name)]
            edges = rc.var_lingam(data, "week", exog=list(data)[3:], **options).edges
            assert reading.finding == relation(edges, "Pr", "Pm")
            assert reading.arrow == relation(edges.assign(decided=True), "Pr", "Pm")
            assert reading.demand == relation(edges.assign(decided=True), "Pr", "Q")


def test_a_series_with_a_fixed_price_is_counted_and_left_out():
    table = planted("manufacturer", runs=2)
    table.loc[table["store"] == 0, "Pr"] = 2.5
    curve = study.run_curve(study.split_series(table), [PAPER])
    assert (curve.left_out, curve.readings["store"].tolist()) == (1, [1])
    with pytest.raises(rc.InputError, match="No series"):
        study.run_curve(study.split_series(table[table["store"] == 0]), [PAPER])


def test_copies_of_a_store_do_not_narrow_the_interval_from_weeks():
    one = planted("manufacturer", runs=1, link=0.15)
    copies = pd.concat(one.assign(store=store) for store in range(4))
    alone, together = (
        checks.resample_weeks(study.split_series(table), SOUND, draws=20, seed=seed)
        for table, seed in ((one, 0), (copies, 1))
    )
    assert (together.groupby("draw")["vote"].nunique() == 1).all()
    assert together["vote"].std() > 0.5 * alone["vote"].std() > 0


def test_standard_errors_of_two_brands_that_disagree():
    readings = pd.DataFrame(
        {"product": ["A 64 oz", "B 64 oz"] * 50, "arrow": [RETAILER, MANUFACTURER] * 50}
    )
    votes = readings.assign(vote=readings["arrow"].map(checks.VOTES))
    steady = pd.concat(votes.assign(draw=draw) for draw in range(5))
    found = checks.standard_errors(readings, steady)
    assert found.tolist() == pytest.approx([0, 0.1, 0, 0.5**0.5, 0.5**0.5], abs=0.03)


def test_refitting_few_stores_does_not_inflate_the_error_from_weeks():
    rng = np.random.default_rng(0)
    readings = pd.DataFrame({"product": ["A"] * 1000, "arrow": RETAILER})
    draw = np.repeat(range(4000), 4)
    chance = rng.choice([0.3, 0.7], 4000)[draw]  # a standard deviation of 0.2
    votes = pd.DataFrame({"draw": draw, "product": "A", "vote": rng.binomial(1, chance)})
    found = checks.standard_errors(readings, votes)
    assert found[["weeks", "weeks and brands"]].tolist() == pytest.approx(
        [0.2] * 2, abs=0.02
    )


def test_assumptions_tell_gaussian_shocks_from_skewed_ones():
    rng, rows = np.random.default_rng(0), pd.RangeIndex(400, name="week")
    panel = {
        (kind, store): pd.DataFrame(draw(size=(400, 3)), rows, study.VARIABLES)
        for kind, draw in (("Gaussian", rng.normal), ("skewed", rng.exponential))
        for store in range(6)
    }
    held = checks.assumptions(panel, PAPER).groupby(level=0).mean()
    assert held["at most one Gaussian shock"].tolist() == [0, 1]
    assert held.loc["skewed", "all four"] >= 0.5


@pytest.mark.parametrize(
    ("arrow", "expected"), [(RETAILER, "holds"), (MANUFACTURER, "fails")]
)
def test_the_ledger_rules_can_go_either_way(arrow, expected):
    rows = pd.MultiIndex.from_product(
        [["Tropicana 64 oz", "Small 64 oz"], [2, 78, 101]], names=["product", "store"]
    ).to_frame(index=False)
    rows = rows.assign(arrow=arrow, demand="no edge")
    found = claims.chain_claims(rows, rows, "Small")
    assert [claim.on_stand_in for claim in found] == [expected] * 3


@pytest.mark.parametrize(
    ("retailer", "other", "expected"),
    [(0.9, 0.1, "holds"), (0.2, 0.1, "partly"), (0.9, 0.8, "fails")],
)
def test_the_rule_on_retailer_power(retailer, other, expected):
    others = pd.DataFrame({RETAILER: [0.0, other], "below_cost": [0.0, 0.4]})
    claim = claims.power_claim(pd.Series([retailer]), others)
    assert claim.on_stand_in == expected
