"""Size and power of the higher-moment test of direction."""

import argparse
from itertools import product

import numpy as np
import pandas as pd
from harness import publish

from retailcausal.data import SHOCKS, simulate_linear
from retailcausal.discovery import moment_test

ROWS = (112, 250, 1000)


def moment_trials(runs):
    """A row a test: whether it rejects the true direction (size), and its reverse (power)."""
    rng, records = np.random.default_rng(0), []
    for family, n, _ in product(SHOCKS, ROWS, range(runs)):
        data = simulate_linear({("x", "y"): 0.8}, n, family, seed=rng).data
        for weights in ("model", "sample"):
            rejected = moment_test(data, weights=weights).table["pvalue"] <= 0.05
            records.append((family, n, weights, *rejected))
    return pd.DataFrame(records, columns=["shocks", "rows", "weights", "size", "power"])


def table(trials, weights):
    chosen = trials[trials["weights"] == weights]
    shares = chosen.groupby(["shocks", "rows"])[["size", "power"]].mean()
    return [
        {"Shocks": family}
        | {
            f"{measure.title()}, {n:,} rows": f"{shares.loc[(family, n), measure]:.1%}"
            for measure in ("size", "power")
            for n in ROWS
        }
        for family in SHOCKS
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="few runs; saves nothing")
    quick = parser.parse_args().quick
    runs = 10 if quick else 400
    trials = moment_trials(runs)
    publish(
        "moment_test",
        f"The T2 test at level 0.05 on y = 0.8 x + e, in {runs} data sets a cell. The cause "
        "and the shock come from one family and have unit variance. Size is how often the "
        "true direction is rejected, and should be 5% (standard error "
        f"{(0.05 * 0.95 / runs) ** 0.5:.1%}). Power is how often its reverse is rejected. "
        "With Gaussian shocks both directions are true, so power should equal size.",
        'The default, `weights="model"`:',
        table(trials, "model"),
        'The textbook weight matrix, `weights="sample"`, on the same data:',
        table(trials, "sample"),
        save=not quick,
    )


if __name__ == "__main__":
    main()
