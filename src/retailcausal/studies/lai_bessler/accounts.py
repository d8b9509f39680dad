"""What each method reads from a channel's true wholesale price, and from its accounts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from retailcausal.checks import require_choice
from retailcausal.data.channel import Channel, simulate_channel
from retailcausal.data.margins import restore_losses, sign_evidence
from retailcausal.discovery.pc import pc
from retailcausal.graphs import relation
from retailcausal.studies.lai_bessler.calibration import lose_signs, product_moments
from retailcausal.studies.lai_bessler.leadership import (
    PAPER,
    read_series,
    shares,
    specified_var,
    split_series,
)
from retailcausal.studies.lai_bessler.protocol import PC_LEVEL
from retailcausal.sweep import sweep

VIEWS = ("true price", "booked cost", "signs lost", "signs restored")
IN_LOGS = PAPER._replace(pruning="Wald test", scale="logs")
LINGAMS = {
    "paper's protocol": (PAPER, "arrow"),
    "direct": (IN_LOGS._replace(method="direct"), "arrow"),
    "likelihood": (IN_LOGS._replace(method="likelihood"), "arrow"),
    "evidence rule": (IN_LOGS._replace(method="likelihood"), "finding"),
}
METHODS = (*LINGAMS, "PC")
# Weeks of stock normally held, and extra weeks bought for each 0.1 off the price.
POLICIES = {"no stock": (0, 0), "holds stock": (4, 0), "buys ahead": (0, 1), "both": (4, 1)}
LEAST_PRICE_RANGE = 0.05


def seen_as(runs: pd.DataFrame, view: str) -> pd.DataFrame:
    """Simulated runs as the stores of one product, with one of :data:`VIEWS` for Pm."""
    require_choice("view", view, VIEWS)
    table = runs.assign(product="simulated", store=runs["run"])
    if view == "true price":
        return table.assign(Pm=table["wholesale"])
    if view == "booked cost":
        return table
    table["Pm"] = lose_signs(table["Pr"].to_numpy(), table["Pm"].to_numpy())
    return table if view == "signs lost" else restore_losses(table)


def read_table(
    table: pd.DataFrame, methods: Sequence[str] = METHODS, seed: int = 0
) -> pd.DataFrame:
    """Each method's shares of the findings about the prices, over a table's series.

    The "evidence rule" is the likelihood method, with arrows that it cannot decide
    left undecided. The other LiNGAMs are read at face value, as in the paper.
    """
    for method in methods:
        require_choice("method", method, METHODS)
    done = sweep(partial(_read, methods=methods, seed=seed), split_series(table), jobs=1)
    found = [pair for pairs in done.results.values() for pair in pairs]
    return shares(pd.DataFrame(found, columns=["method", "arrow"]), "method")


def experiment(
    designs: Mapping[Any, Channel],
    views: Sequence[str] = VIEWS,
    methods: Sequence[str] = METHODS,
    *,
    runs: int = 100,
    weeks: int = 121,
    seed: int = 0,
) -> pd.DataFrame:
    """Shares of the findings by design, view and method. All views see the same runs.

    >>> found = experiment({"brand": Channel()}, ["true price"], ["direct"], runs=10)
    >>> found["Pm → Pr"].tolist()
    [1.0]
    """
    found = {}
    for name, design in designs.items():
        simulated = simulate_channel(design, weeks=weeks, runs=runs, seed=seed)
        below_cost = (simulated["Pr"] < simulated["Pm"]).mean()
        for view in views:
            key = (*name, view) if isinstance(name, tuple) else (name, view)
            table = read_table(seen_as(simulated, view), methods, seed)
            found[key] = table.assign(below_cost=below_cost)
    table = pd.concat(found)
    return table.rename_axis([*table.index.names[:-2], "view", "method"])


def stock_designs(
    base: Channel, own_moves: Sequence[float] = (1, 0.3, 0.1)
) -> dict[tuple[str, float, str], Channel]:
    """Designs in which the manufacturer leads and its moves are passed on in full.

    They differ in the kind of deal, in the size of the retailer's own moves as a
    multiple of those in ``base``, and in which of :data:`POLICIES` the buyer follows.
    """
    base = replace(base, leader="manufacturer", link=1.0)
    kinds = {
        "deals as fitted": base,
        "deep one-week deals": replace(base, deal_weeks=1, deal_depth=0.2, list_step=0.02),
    }
    return {
        (kind, own, policy): replace(
            design,
            promotion_depth=own * base.promotion_depth,
            shelf_step=own * base.shelf_step,
            cover=cover,
            forward_buy=forward_buy,
        )
        for kind, design in kinds.items()
        for own in own_moves
        for policy, (cover, forward_buy) in POLICIES.items()
    }


def margin_designs(
    base: Channel,
    cost_moves: Sequence[float] = (1, 0.5, 0.2),
    margins: Sequence[float] = (0.3, 0.2, 0.1, 0.05, 0),
) -> dict[tuple[float, float], Channel]:
    """Designs in which neither firm leads.

    They differ in the size of the manufacturer's moves, as a multiple of those in
    ``base``, and in the retailer's normal margin.
    """
    return {
        (size, margin): replace(
            base,
            leader="neither",
            deal_depth=size * base.deal_depth,
            list_step=size * base.list_step,
            margin=margin,
        )
        for size in cost_moves
        for margin in margins
    }


def symptoms(table: pd.DataFrame) -> pd.Series:
    """Signs of the accounts at work, all of which an analyst can compute.

    The last is the standard deviation of weekly changes in Pm over that in Pr, in the
    median series. The others are shares of the rows, and of successive moves in Pm.
    """
    counts, moments = sign_evidence(table), product_moments(table).median()
    ordered = table.sort_values("week").set_index(["product", "store"])
    spread = ordered[["Pr", "Pm"]].groupby(level=[0, 1]).diff().groupby(level=[0, 1]).std()
    return pd.Series(
        {
            "negative margins": counts["negative"] / counts["rows"],
            "suspect margins": counts["suspect"] / counts["rows"],
            "Pm keeps its direction": moments["Pm keeps its direction"],
            "Pm's moves over Pr's": (spread["Pm"] / spread["Pr"]).median(),
        }
    )


def slopes_across_stores(table: pd.DataFrame) -> pd.DataFrame:
    """The ``slope`` of Pm on Pr among stores, for each product, week and side of the cost.

    ``suspect`` marks stores whose shelf price is below their usual cost. One cost for
    the whole chain gives a slope of 0, a protected margin about 1, and a lost sign 2.
    Groups whose shelf prices span less than five cents are left out.
    """
    rows = table.assign(suspect=restore_losses(table)["loss"])
    keys = ["product", "week", "suspect"]
    groups = rows.groupby(keys)
    x, y = (rows[name] - groups[name].transform("mean") for name in ("Pr", "Pm"))
    sums = rows[keys].assign(xy=x * y, xx=x * x).groupby(keys).sum()
    varied = groups["Pr"].max() - groups["Pr"].min() >= LEAST_PRICE_RANGE
    return (sums["xy"] / sums["xx"])[varied].rename("slope").reset_index()


def _read(series: pd.DataFrame, methods: Sequence[str], seed: int) -> list[tuple[str, str]]:
    wanted = {name: LINGAMS[name] for name in methods if name in LINGAMS}
    readings = read_series(series, [choice for choice, _ in wanted.values()], seed)
    found = [
        (name, getattr(readings[choice], field))
        for name, (choice, field) in wanted.items()
        if choice in readings
    ]
    if "PC" in methods:
        edges = pc(specified_var(series, IN_LOGS).residuals, PC_LEVEL).edges
        found.append(("PC", relation(edges, "Pr", "Pm")))
    return found
