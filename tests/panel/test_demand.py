import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from statsmodels.discrete.truncated_model import TruncatedLFNegativeBinomialP

from retailcausal import InputError, panel
from retailcausal.data import load_juice

PYFIXEST = json.loads(Path(__file__).with_name("pyfixest.json").read_text())["figures"]


def chain(seed, level=100.0, stores=30, weeks=120, memory=0.0, noise=0.2, spread=0.1):
    """Elasticity -2.5, and adverts that come with the chain's price cuts."""
    rng = np.random.default_rng(seed)
    own, shock = lfilter(
        [(1 - memory**2) ** 0.5], [1, -memory], rng.standard_normal((2, stores, weeks))
    )
    advert = np.tile(rng.random(weeks) < 0.2, (stores, 1))
    price = spread * own - 0.25 * advert
    size = 0.4 * rng.standard_normal((stores, 1))
    sales = rng.poisson(level * np.exp(size + advert - 2.5 * price + noise * shock))
    index = pd.MultiIndex.from_product(
        [range(stores), range(weeks)], names=["store", "week"]
    )
    columns = {"Pr": 2 * np.exp(price), "Q": sales, "advert": advert}
    return pd.DataFrame(
        {name: x.ravel() for name, x in columns.items()}, index
    ).reset_index()


@pytest.mark.parametrize("product", PYFIXEST)
@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("among stores", {}),
        ("with controls", {"controls": "deal"}),
        ("over time", {"controls": ["deal", "feature"], "variation": "over time"}),
    ],
)
def test_estimates_and_clustered_errors_are_pyfixests(product, model, options):
    rows = load_juice().query("product == @product")
    found = panel.elasticity(rows, **options)
    assert found.estimate == pytest.approx(PYFIXEST[product][model]["estimate"], abs=1e-5)
    assert found.se == pytest.approx(max(PYFIXEST[product][model]["se"]), rel=1e-4)


@pytest.mark.parametrize("product", PYFIXEST)
def test_removing_effects_from_a_table_with_gaps_gives_pyfixests_slope(product):
    rows = load_juice().query("product == @product")
    left = panel.remove_effects(
        rows.assign(p=np.log(rows.Pr), q=np.log(rows.Q)), ["p", "q"]
    )
    assert left.index.equals(rows.index)
    slope = left.p @ left.q / (left.p @ left.p)
    assert slope == pytest.approx(PYFIXEST[product]["least squares"], abs=1e-6)


def test_with_zeros_unrecorded_the_estimate_is_near_statsmodels_maximum_likelihood():
    rows = chain(0, level=1, stores=4, weeks=2000, noise=0.5).query("Q > 0")
    design = (
        pd.get_dummies(rows.store, dtype=float)
        .assign(a=1.0 * rows.advert, p=np.log(rows.Pr))
        .to_numpy()
    )
    theirs = TruncatedLFNegativeBinomialP(rows.Q.to_numpy(), design).fit(
        maxiter=200, disp=0
    )
    ours = panel.elasticity(rows, controls="advert", variation="over time")
    assert ours.truncated and ours.estimate == pytest.approx(theirs.params[-2], abs=ours.se)


@pytest.mark.parametrize(
    ("design", "least"),
    [
        ({}, 0),
        ({"memory": 0.9}, 0),
        ({"stores": 4, "memory": 0.7}, 0),
        ({"level": 0.6}, 0),
        ({"level": 0.6}, 1),
        ({"level": 0.6, "noise": 0.6}, 1),
    ],
    ids=[
        "fast",
        "dependent weeks",
        "four stores",
        "slow",
        "zeros unrecorded",
        "and uneven",
    ],
)
def test_a_planted_elasticity_is_found_despite_the_calendar(design, least):
    tables = [chain(seed, **design) for seed in range(60)]
    fits = [panel.elasticity(rows[rows.Q.ge(least)]) for rows in tables]
    assert {fit.variation for fit in fits} == {"among stores"}
    assert abs(np.mean([fit.estimate for fit in fits]) + 2.5) < 0.1
    assert np.mean([fit.lower < -2.5 < fit.upper for fit in fits]) >= 0.9


@pytest.mark.parametrize("design", [{"spread": 0.001}, {"stores": 1}])
def test_without_differences_among_stores_time_is_used_with_a_caution(design):
    found = panel.elasticity(chain(0, **design))
    assert found.variation == "over time" and found.upper < -3
    assert "Promotions" in repr(found)


def test_a_control_removes_the_adverts_bias_and_text_serves_as_well():
    tables = [chain(seed, stores=1, weeks=600).drop(columns="store") for seed in range(20)]
    fits = [panel.elasticity(rows, controls=["advert"]) for rows in tables]
    assert np.mean([fit.estimate for fit in fits]) == pytest.approx(-2.5, abs=0.1)
    rows, held = tables[0], fits[0]
    worded = rows.assign(advert=rows.advert.map({True: "yes", False: "no"}))
    assert panel.elasticity(worded, controls="advert").estimate == pytest.approx(
        held.estimate
    )


def test_dates_serve_as_well_as_week_numbers():
    rows = chain(0).sample(frac=1, random_state=0)
    dates = pd.Timestamp("2023-01-06") + pd.to_timedelta(7 * rows.week, "D")
    for written in (dates, dates.dt.strftime("%Y-%m-%d")):
        dated = panel.elasticity(rows.assign(week=written))
        assert dated.upper == pytest.approx(panel.elasticity(rows).upper)


def test_one_busy_season_widens_the_interval_and_one_price_cut_gives_none():
    rows = chain(0, stores=1)
    usual = panel.elasticity(rows, controls="advert")
    season = rows.week < 10
    busy = rows.assign(Q=rows.Q * (1 + 200 * season), season=season)
    found = panel.elasticity(busy, controls=["advert", "season"])
    assert found.lower < usual.lower and usual.upper < found.upper
    with pytest.raises(InputError, match="vary too little"):
        panel.elasticity(rows.assign(Pr=2.0 - (rows.week == 7)))


def test_price_differences_in_one_week_are_too_rare_to_rest_on():
    rows = chain(0, spread=0)
    rows.loc[(rows.week == 7) & (rows.store < 15), "Pr"] *= 0.5
    assert panel.elasticity(rows).variation == "over time"


@pytest.mark.parametrize("seed", range(3))
def test_units_order_and_absorbed_controls_change_nothing(seed):
    rows = chain(seed, level=2).sample(frac=0.8, random_state=seed)
    before, kept = panel.elasticity(rows.sort_index()), rows.copy()
    other = rows.assign(Pr=100 * rows.Pr, Q=64 * rows.Q, store=rows.store.astype(str))
    after = panel.elasticity(other, controls=["advert"])
    assert (after.estimate, after.upper) == pytest.approx(
        (before.estimate, before.upper), 1e-4
    )
    panel.elasticity(rows)
    assert rows.equals(kept)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: pd.concat([t, t]), {}, "one product at a time"),
        (lambda t: t.assign(Pr=2.0), {}, "vary too little"),
        (lambda t: t.assign(Q=0), {}, "vary too little"),
        (lambda t: t.assign(Pr=t.Pr.where(t.week > 0, 0)), {}, "0 or less in 30 rows"),
        (lambda t: t.assign(Q=-t.Q), {}, "negative"),
        (lambda t: t.query("week < 4"), {}, "at least 6 periods"),
        (lambda t: t.assign(Q=np.nan), {}, "No row has all"),
        (lambda t: t, {"controls": ["adverts"]}, "Did you mean 'advert'"),
        (lambda t: t, {"controls": ["Pr"]}, "cannot be a control"),
        (
            lambda t: t.assign(id=t.index.astype(str)),
            {"controls": "id"},
            "cannot become dummies",
        ),
    ],
)
def test_what_cannot_be_used_is_refused_with_its_cause(change, options, message):
    with pytest.raises(InputError, match=message):
        panel.elasticity(change(chain(0)), **options)
