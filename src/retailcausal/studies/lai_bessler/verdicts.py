"""What LiNGAM says of two prices when its assumptions hold, and when they do not."""

from itertools import product

import numpy as np
import pandas as pd
from tqdm import tqdm

from retailcausal import discovery, graphs
from retailcausal.data import simulate_linear
from retailcausal.data.simulate import Shocks

Arrows = list[tuple[str, str]]


def price_verdict(edges: pd.DataFrame) -> str:
    """The finding on Pm and Pr: an arrow, the reason that there is none, or "no edge"."""
    found = graphs.relation(edges, "Pm", "Pr")
    if found != "undecided":
        return found
    prices = edges["cause"].isin(["Pm", "Pr"]) & edges["effect"].isin(["Pm", "Pr"])
    return edges.loc[prices, "reason"].item()


def price_verdicts(
    arrows: Arrows, shocks: Shocks, rows: list[int], runs: int, seed: int = 0
) -> pd.DataFrame:
    """The share of data sets with each verdict (columns) at each sample size (rows).

    Each of the ``arrows`` gets a weight from 0.3 to 1.2, afresh for each data set.
    LiNGAM is shown Pm and Pr only, so any other variable is hidden.

    >>> shares = price_verdicts([("Pm", "Pr")], "promotion", rows=[500], runs=20)
    >>> shares.idxmax(axis=1).to_dict()
    {500: 'Pm → Pr'}
    """
    rng, records = np.random.default_rng(seed), []
    for n, _ in tqdm(list(product(rows, range(runs))), delay=2, leave=False):
        weights = {arrow: rng.uniform(0.3, 1.2) for arrow in arrows}
        data = simulate_linear(weights, n, shocks, seed=rng).data[["Pm", "Pr"]]
        records.append((n, price_verdict(discovery.lingam.lingam(data).edges)))
    trials = pd.DataFrame(records, columns=["rows", "verdict"])
    names = ["Pm → Pr", "Pr → Pm", graphs.WEAK_EVIDENCE, graphs.DEPENDENT_SHOCKS, "no edge"]
    shares = pd.crosstab(trials["rows"], trials["verdict"], normalize="index")
    return shares.reindex(columns=names, fill_value=0.0)
