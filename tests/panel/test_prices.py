import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.signal import lfilter

from retailcausal import InputError, panel
from retailcausal.data import load_meat

WEEKS, SEEDS = 150, range(100)


def drifting(rng, memory):
    return lfilter([(1 - memory**2) ** 0.5], [1, -memory], rng.standard_normal(WEEKS))


def table(cost, price):
    columns = {
        "week": range(WEEKS),
        "Pm": np.exp(0.05 * cost),
        "Pr": 2 * np.exp(0.05 * price),
    }
    return pd.DataFrame(columns)


def late(x):
    return np.concatenate([[0], x[:-1]])


def leader(seed, memory):
    rng = np.random.default_rng(seed)
    cost = drifting(rng, memory)
    return table(cost, 0.6 * late(cost) + rng.standard_normal(WEEKS))


def verdicts(tables):
    return pd.Series([panel.moves_first(t).verdict for t in tables])


@pytest.mark.parametrize("memory", [0, 0.7])
def test_a_leader_by_one_week_is_found_either_way_round(memory):
    assert (verdicts(leader(seed, memory) for seed in SEEDS) == "cost").mean() >= 0.8
    swapped = panel.moves_first(leader(0, memory), price="Pm", cost="Pr")
    assert swapped.verdict == "price"


@pytest.mark.parametrize("memory", [0, 0.8])
def test_a_shared_calendar_seldom_makes_a_leader(memory):
    def calendar(rng):
        deal = drifting(rng, memory) > 0.7
        noise = rng.standard_normal((2, WEEKS))
        return table(0.3 * noise[0] - 2 * deal, noise[1] - 3 * deal)

    found = verdicts(calendar(np.random.default_rng(seed)) for seed in SEEDS)
    assert found.isin(["cost", "price"]).mean() <= 0.1


def test_one_cost_change_makes_no_leader():
    def change(rng, noise):
        step = 2.0 * (np.arange(WEEKS) > 70)
        jitter = rng.standard_normal((2, WEEKS))
        return table(step + noise * jitter[0], late(step) + 0.3 * jitter[1])

    exact = change(np.random.default_rng(0), 0)
    assert panel.moves_first(exact).verdict == "too few changes"
    with pytest.raises(InputError, match="too seldom"):
        panel.pass_through(exact)
    noisy = verdicts(change(np.random.default_rng(seed), 0.2) for seed in SEEDS)
    assert noisy.isin(["cost", "price"]).mean() <= 0.1


def test_feedback_is_both():
    shocks, x = np.random.default_rng(0).standard_normal((WEEKS, 2)), np.zeros((WEEKS, 2))
    for week in range(1, WEEKS):
        x[week] = 0.5 * x[week - 1, ::-1] + shocks[week]
    assert panel.moves_first(table(*x.T)).verdict == "both"


def test_a_control_explains_an_apparent_leader():
    rng = np.random.default_rng(0)
    plan, noise = rng.standard_normal(WEEKS), 0.5 * rng.standard_normal((2, WEEKS))
    rows = table(plan + noise[0], late(plan) + noise[1]).assign(plan=plan)
    assert panel.moves_first(rows).verdict == "cost"
    assert panel.moves_first(rows, controls="plan").verdict == "neither"


@pytest.mark.parametrize("walk", [False, True])
def test_planted_pass_through_is_covered_at_once_and_in_the_long_run(walk):
    def adjusting(rng):
        cost = rng.standard_normal(WEEKS).cumsum() if walk else drifting(rng, 0.8)
        return table(cost, lfilter([1], [1, -0.5], 0.4 * cost + 0.3 * drifting(rng, 0)))

    fits = [panel.pass_through(adjusting(np.random.default_rng(seed))) for seed in SEEDS]
    for name, truth in [("immediate", 0.4), ("long_run", 0.8)]:
        found = pd.DataFrame([getattr(fit, name) for fit in fits])
        assert found.estimate.mean() == pytest.approx(truth, abs=0.03)
        assert ((found.lower < truth) & (truth < found.upper)).mean() >= 0.9


def test_meat_agrees_with_statsmodels_and_no_lag_crosses_a_gap():
    meat = load_meat().reset_index()
    meat.loc[300:303, "pork_retail"] = np.nan
    logs = pd.DataFrame({"p": np.log(meat.pork_retail), "c": np.log(meat.pork_wholesale)})
    logs = logs.assign(t=logs.index, p1=logs.p.shift(), c1=logs.c.shift())
    names = {"time": "month", "price": "pork_retail", "cost": "pork_wholesale", "lags": 1}
    theirs = smf.ols("p ~ c + c1 + p1 + t", logs).fit(cov_type="HC3", use_t=True)
    ours, b = panel.pass_through(meat.dropna(), **names), theirs.params
    assert ours.nobs == theirs.nobs
    assert ours.immediate == pytest.approx([b.c, *theirs.conf_int().loc["c"]])
    assert ours.long_run.estimate == pytest.approx((b.c + b.c1) / (1 - b.p1))
    edge = theirs.t_test(([[0, 1, 1, ours.long_run.upper, 0]], [ours.long_run.upper]))
    assert edge.pvalue == pytest.approx(0.05)
    granger = smf.ols("c ~ c1 + p1 + t", logs.dropna(subset="p")).fit(
        cov_type="HC3", use_t=True
    )
    timing = panel.moves_first(meat.dropna(), **names)
    assert timing.tests.pvalue["price"] == pytest.approx(granger.pvalues.p1)


def test_copies_of_a_store_add_no_certainty_and_their_gaps_move_nothing():
    one = leader(0, 0.7)
    many = pd.concat(one.assign(store=s, Pr=one.Pr * (1 + s)) for s in range(12))
    many = many.sample(frac=0.7, random_state=0)
    assert panel.pass_through(many).immediate == pytest.approx(
        panel.pass_through(one).immediate
    )


def test_a_wandering_mark_up_does_not_make_a_spurious_long_run():
    def wandering(rng):
        cost, mark_up = rng.standard_normal((2, WEEKS)).cumsum(axis=1)
        return table(cost, 0.3 * cost + 0.3 * late(cost) + mark_up)

    fits = [panel.pass_through(wandering(np.random.default_rng(seed))) for seed in SEEDS]
    assert np.mean([fit.settles for fit in fits]) <= 0.15
    assert np.mean([fit.long_run.lower < 0.6 < fit.long_run.upper for fit in fits]) >= 0.9


def test_a_fixed_mark_up_and_a_short_series_are_refused():
    rows = leader(0, 0)
    with pytest.raises(InputError, match="fixed mark-up"):
        panel.moves_first(rows.assign(Pr=1.4 * rows.Pm))
    with pytest.raises(InputError, match="too few to relate"):
        panel.pass_through(rows.head(10))
