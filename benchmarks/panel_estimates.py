"""The panel's estimates against planted truth, and the elasticity's speed beside pyfixest."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import OURS, PEERS, duration, median_seconds, publish, run_worker
from scipy.signal import lfilter

from retailcausal import panel

RUNS, WEEKS, TRUTH = 300, 150, -2.5
DEMAND = {
    "Fast seller": {},
    "Fast; prices and demand persist": {"memory": 0.9},
    "Fast; four stores": {"stores": 4, "memory": 0.7},
    "Slow seller": {"usual": 0.6},
    "Slow; weeks without sales unrecorded": {"usual": 0.6, "least": 1},
    "The same, with very uneven demand": {"usual": 0.6, "least": 1, "noise": 0.6},
}
SIZES = [(15, 104), (83, 400), (1000, 1000)]


def drifting(rng, memory, *shape):
    return lfilter([(1 - memory**2) ** 0.5], [1, -memory], rng.standard_normal(shape))


def chain(rng, stores=30, weeks=WEEKS, usual=100, memory=0, noise=0.3, least=0):
    advert = rng.random(weeks) < 0.2
    price = 0.1 * drifting(rng, memory, stores, weeks) - 0.25 * advert
    shocks = rng.normal(0, 0.4, (stores, 1)) + noise * drifting(rng, memory, stores, weeks)
    sales = rng.poisson(usual * np.exp(advert + TRUTH * price + shocks))
    store, week = np.indices(price.shape).reshape(2, -1)
    rows = {"store": store, "week": week, "Pr": np.exp(price).ravel(), "Q": sales.ravel()}
    return pd.DataFrame(rows)[sales.ravel() >= least]


def late(x):
    return np.append(0, x[:-1])


def leader(rng, memory):
    cost = drifting(rng, memory, WEEKS)
    return cost, 0.6 * late(cost) + rng.standard_normal(WEEKS)


def calendar(rng, memory):
    deal, noise = drifting(rng, memory, WEEKS) > 0.7, rng.standard_normal((2, WEEKS))
    return 0.3 * noise[0] - 2 * deal, noise[1] - 3 * deal


def one_change(rng, noise):
    step, jitter = 2.0 * (np.arange(WEEKS) > 70), rng.standard_normal((2, WEEKS))
    return step + noise * jitter[0], late(step) + 0.3 * jitter[1]


TIMING = {
    "Cost is a week ahead": (leader, 0),
    "The same; cost persists": (leader, 0.8),
    "A shared calendar": (calendar, 0),
    "The same; promotions last for weeks": (calendar, 0.8),
    "One change of cost": (one_change, 0),
    "The same, recorded with noise": (one_change, 0.2),
}


def demand_row(name, design):
    rng = np.random.default_rng(1)
    fits = [panel.elasticity(chain(rng, **design)) for _ in range(RUNS)]
    errors = np.array([fit.estimate - TRUTH for fit in fits])
    return {
        "Chain": name,
        "Mean error": f"{errors.mean():.2f}",
        "Standard deviation": f"{errors.std():.2f}",
        "Coverage": f"{np.mean([fit.lower < TRUTH < fit.upper for fit in fits]):.0%}",
    }


def timing_row(name, world, setting):
    rng, found = np.random.default_rng(1), []
    for _ in range(RUNS):
        cost, price = np.exp(0.05 * np.array(world(rng, setting)))
        rows = pd.DataFrame({"week": range(WEEKS), "Pm": cost, "Pr": 2 * price})
        found.append(panel.moves_first(rows).verdict)
    verdicts = ["cost", "price", "both", "neither", "too few changes"]
    return {"World": name} | {v: f"{found.count(v) / RUNS:.0%}" for v in verdicts}


def speed_row(stores, weeks, path):
    chain(np.random.default_rng(1), stores, weeks, usual=3).to_pickle(path)
    ours = run_worker(OURS, "panel_estimates.py", "--worker", path)
    theirs = run_worker(PEERS, "peers/run_pyfixest.py", path)
    return {
        "Stores × weeks": f"{stores:,} × {weeks:,}",
        "Ours": duration(ours["seconds"]),
        "pyfixest": duration(theirs["seconds"]),
        "Ratio": f"{theirs['seconds'] / ours['seconds']:.1f}",
        "Our peak memory": f"{ours['peak_mb']:.0f} MB",
        "Estimates differ by": f"{abs(ours['estimate'] - theirs['estimate']):.0e}",
    }


def main():
    with tempfile.TemporaryDirectory() as folder:
        speeds = [speed_row(*size, Path(folder) / "rows.pickle") for size in SIZES]
    publish(
        "panel_estimates",
        f"An elasticity of {TRUTH}, in {RUNS} chains of 30 stores and {WEEKS} weeks whose "
        "price cuts come with unrecorded adverts. A fast seller sells about 100 a week, and "
        "a slow one 0.6. Coverage is that of the 95% interval.",
        [demand_row(*case) for case in DEMAND.items()],
        f"Who moves first, in {RUNS} runs of {WEEKS} weeks. Where the cost is ahead, it "
        "accounts for a quarter of the price's variance.",
        [timing_row(name, *world) for name, world in TIMING.items()],
        "Median time for an elasticity with errors clustered both ways.",
        speeds,
    )


if __name__ == "__main__":
    if "--worker" in sys.argv:
        table = pd.read_pickle(sys.argv[-1])
        seconds = median_seconds(lambda: panel.elasticity(table))
        print(
            json.dumps({"seconds": seconds, "estimate": panel.elasticity(table).estimate})
        )
    else:
        main()
