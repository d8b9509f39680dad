"""How often the methods of Part I recover a graph that we planted."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from retailcausal import discovery, graphs
from retailcausal.data import SHOCKS, random_dag, simulate_cola, simulate_linear
from retailcausal.data.simulate import Shocks

NON_GAUSSIAN = {name: name for name in SHOCKS if name != "gaussian"}

Options = Mapping[str, Mapping[str, Any]]


def order_recovery(
    methods: Options,
    families: Mapping[str, Shocks] = NON_GAUSSIAN,
    rows: Sequence[int] = (250,),
    runs: int = 100,
    seed: int = 0,
) -> pd.DataFrame:
    """Fit LiNGAM to complete graphs on three variables, with weights of size 0.3 to 1.2.

    ``methods`` names sets of options for ``lingam``; all see the same data. A row a fit
    says whether the order is ``right``, and what share of the three true arrows it
    ``decided`` correctly and ``reversed``.
    """
    rng, records = np.random.default_rng(seed), []
    for family, n, _ in _progress(families, rows, range(runs)):
        truth = simulate_linear(random_dag(3, seed=rng), n, families[family], seed=rng)
        place = {name: k for k, name in enumerate(truth.order)}
        for method, options in methods.items():
            fit = discovery.lingam.lingam(truth.data, **options)
            arrows = zip(
                fit.edges["cause"], fit.edges["effect"], fit.edges["decided"], strict=True
            )
            forward = [
                place[cause] < place[effect] for cause, effect, sure in arrows if sure
            ]
            shares = forward.count(True) / 3, forward.count(False) / 3
            records.append((family, n, method, truth.agrees(fit.order), *shares))
    return pd.DataFrame(
        records, columns=["shocks", "rows", "method", "right", "decided", "reversed"]
    )


def planted_leader(
    methods: Options,
    weeks: Sequence[int] = (112, 253),
    runs: int = 100,
    seed: int = 0,
    stretch: float = 1.0,
) -> pd.DataFrame:
    """What ``var_lingam`` says of the prices in simulated colas, under each true leader.

    ``stretch`` multiplies Pm, which changes its spread and leaves the graph as it is.
    """
    rng, records = np.random.default_rng(seed), []
    for leader, n, _ in _progress(("retailer", "manufacturer"), weeks, range(runs)):
        series = simulate_cola(n, leader, seed=rng).data * [1, stretch, 1]
        for method, options in methods.items():
            edges = discovery.var_lingam(series, **options).edges
            records.append((leader, n, method, graphs.relation(edges, "Pr", "Pm")))
    return pd.DataFrame(records, columns=["leader", "weeks", "method", "finding"])


def moment_trials(
    families: Mapping[str, Shocks],
    rows: Sequence[int] = (250,),
    runs: int = 100,
    weights: Sequence[str] = ("model",),
    seed: int = 0,
) -> pd.DataFrame:
    """Run the higher-moment test at level 0.05 on y = 0.8 x + e, with a row a test.

    ``size`` marks a rejection of the true direction and ``power`` one of its reverse, so
    their means are the test's size and power. ``right`` says that the true direction has
    the smaller T2, and ``paper`` that it also is not rejected. ``named`` and ``decided``
    say that the paper's rule and the stricter one gave a direction, right or wrong.
    """
    rng, records = np.random.default_rng(seed), []
    for family, n, _ in _progress(families, rows, range(runs)):
        data = simulate_linear({("x", "y"): 0.8}, n, families[family], seed=rng).data
        for choice in weights:
            test = discovery.moment_test(data, weights=choice)
            true, reverse = test.table["T2"]
            size, power = test.table["pvalue"] <= 0.05
            found = true < reverse, test.preferred == "x → y", test.preferred is not None
            records.append((family, n, choice, size, power, *found, not test.reason))
    design = ["shocks", "rows", "weights"]
    return pd.DataFrame(
        records,
        columns=[*design, "size", "power", "right", "paper", "named", "decided"],
    )


def _progress(*factors: Any) -> Any:
    return tqdm(list(product(*factors)), desc="Simulating", delay=2, leave=False)
