"""Discover a graph on early weeks, test it by SEM on later ones, and predict a price cut."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from retailcausal import fit_sem
from retailcausal.checks import InputError, require_columns, require_count, require_fraction
from retailcausal.data.bundled import VARIABLES
from retailcausal.data.channel import Channel, simulate_channel
from retailcausal.discovery import var_lingam
from retailcausal.discovery.knowledge import Knowledge
from retailcausal.graphs import WEAK_EVIDENCE, relation
from retailcausal.studies.lai_bessler.leadership import MANUFACTURER, RETAILER
from retailcausal.studies.lai_bessler.leadership_checks import draw_weeks
from retailcausal.sweep import sweep

Arrow = tuple[str, str]

PAIRS = (("Pr", "Pm"), ("Pr", "Q"), ("Pm", "Q"))
# Prices are posted before the week's sales are made.
SALES_LAST = Knowledge(tiers=[["Pr", "Pm"], ["Q"]])
GRAPHS: dict[str, list[Arrow]] = {
    MANUFACTURER: [("Pm", "Pr"), ("Pr", "Q")],
    RETAILER: [("Pr", "Pm"), ("Pr", "Q")],
}


def log_panel(table: pd.DataFrame) -> pd.DataFrame:
    """One product's rows in logarithms, with the week before in ``Pr_last`` and so on.

    A row that does not follow the week before in its store is left out.

    >>> weeks = pd.DataFrame({"store": 1, "week": [1, 2, 4], "Pr": 1.0, "Pm": 1.0, "Q": 1.0})
    >>> log_panel(weeks)["week"].tolist()
    [2]
    """
    keys = ["store", "week"]
    require_columns([*keys, *VARIABLES], table.columns)
    if table.duplicated(keys).any():
        raise InputError("A store has two rows for one week. Pass one product at a time.")
    if (table[VARIABLES] <= 0).any(axis=None):
        raise InputError("Logarithms need positive Pr, Pm and Q. Drop the other rows.")
    logs = table.assign(**{name: np.log(table[name]) for name in VARIABLES})
    before = logs[[*keys, *VARIABLES]].assign(week=logs["week"] + 1)
    return logs.merge(before, on=keys, suffixes=("", "_last"))


def vote(panel: pd.DataFrame, promotions: Sequence[str]) -> pd.DataFrame:
    """For each pair, the shares of stores in which VAR-LiNGAM reaches each finding."""
    stores = dict(list(panel.groupby("store")[["week", *VARIABLES, *promotions]]))
    done = sweep(partial(_findings, promotions=list(promotions)), stores, jobs=1)
    if not done.results:
        raise InputError(
            f"No store can be fitted. {next(iter(done.failures.values()), '')}"
        )
    found = pd.DataFrame(list(done.results.values()))
    rows = {
        f"{a} and {b}": [
            (found[i] == finding).mean()
            for finding in (f"{a} → {b}", f"{b} → {a}", "undecided", "no edge")
        ]
        for i, (a, b) in enumerate(PAIRS)
    }
    columns = ["first → second", "second → first", "undecided", "no edge"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns)


def elect(votes: pd.DataFrame) -> pd.DataFrame:
    """The edge table that a :func:`vote` supports.

    An edge is kept if most stores keep it, and decided if most stores decide it the
    same way. An arrow into Q needs no vote on its direction.
    """
    rows = []
    for (a, b), (forward, backward, _, absent) in zip(PAIRS, votes.to_numpy(), strict=True):
        if absent < 0.5:
            decided = b == "Q" or max(forward, backward) > 0.5
            pair = (b, a) if backward > forward else (a, b)
            rows.append((*pair, decided, "" if decided else WEAK_EVIDENCE))
    table = pd.DataFrame(rows, columns=["cause", "effect", "decided", "reason"])
    return table.astype({"decided": bool})


def path_model(
    arrows: Sequence[Arrow], everywhere: Sequence[str], sales_only: Sequence[str] = ()
) -> str:
    """Model text for a graph on Pr, Pm and Q, with last week's values and exogenous columns.

    Both prices get the same other regressors, so that neither direction is favoured.

    >>> print(path_model([("Pr", "Q")], ["deal"], ["educ"]))
    Pr ~ Pr_last + Pm_last + Q_last + deal
    Pm ~ Pr_last + Pm_last + Q_last + deal
    Q ~ Pr + Pr_last + Q_last + deal + educ
    Pr ~~ 0*Pm
    Pm ~~ 0*Q
    """
    prices = ["Pr_last", "Pm_last", "Q_last", *everywhere]
    others = {
        "Pr": prices,
        "Pm": prices,
        "Q": ["Pr_last", "Q_last", *everywhere, *sales_only],
    }
    lines = [
        f"{effect} ~ " + " + ".join([*(a for a, b in arrows if b == effect), *regressors])
        for effect, regressors in others.items()
    ]
    # Unless told not to, the syntax lets the errors of final outcomes covary. That
    # would put back, as a hidden cause, an edge that the graph leaves out.
    absent = [(a, b) for a, b in PAIRS if (a, b) not in arrows and (b, a) not in arrows]
    return "\n".join([*lines, *(f"{a} ~~ 0*{b}" for a, b in absent)])


def paths(fit: Any) -> pd.Series:
    """A fitted SEM's path coefficients, by (cause, effect)."""
    return fit.paths.set_index(["cause", "effect"])["est"]


def resample_paths(
    model: str, panel: pd.DataFrame, *, draws: int = 100, block: int = 4, seed: int = 0
) -> pd.DataFrame:
    """Path coefficients (columns) refitted to blocks of weeks drawn jointly for all stores.

    A draw in which the model cannot be fitted has no row.
    """
    require_count("draws", draws, least=2, most=100_000)
    require_count("block", block)
    rng, by_week = np.random.default_rng(seed), panel.set_index("week")
    first, last = by_week.index.min(), by_week.index.max()
    weeks = {draw: draw_weeks(first, last, block, rng) for draw in range(draws)}

    def refit(drawn: np.ndarray) -> pd.Series:
        return paths(fit_sem(model, by_week.loc[drawn[np.isin(drawn, by_week.index)]]))

    return pd.DataFrame(list(sweep(refit, weeks, jobs=1).results.values()))


def sem_effects(b: pd.Series, rows: pd.DataFrame, cut: float = 0.1) -> pd.DataFrame:
    """Each row's change in log Q and log Pm if its price is cut, by a SEM's :func:`paths`."""
    require_fraction("cut", cut)
    change = np.log1p(-cut)
    cost = b.get(("Pr", "Pm"), 0.0) * change
    sales = b.get(("Pr", "Q"), 0.0) * change + b.get(("Pm", "Q"), 0.0) * cost
    return pd.DataFrame({"Q": sales, "Pm": cost}, rows.index)


def sem_forecast(fit: Any, fitted: pd.DataFrame, rows: pd.DataFrame) -> pd.Series:
    """A SEM's forecast of Q in ``rows``. The rows it was ``fitted`` to give the intercept."""
    b = paths(fit).xs("Q", level="effect")
    return fitted["Q"].mean() + (rows[b.index] - fitted[b.index].mean()) @ b


def network_effects(network: Any, rows: pd.DataFrame, cut: float = 0.1) -> pd.DataFrame:
    """Changes in log Q and log Pm by a network: its mean at the cut price less that at Pr."""
    require_fraction("cut", cut)

    def means(price: pd.Series) -> pd.DataFrame:
        do = {"Pr": price.to_numpy()}
        return pd.DataFrame({y: network.predict(rows, y, do)["mean"] for y in ("Q", "Pm")})

    return means(rows["Pr"] + np.log1p(-cut)) - means(rows["Pr"])


def outcomes(effects: pd.DataFrame, rows: pd.DataFrame, cut: float = 0.1) -> pd.Series:
    """Percentage changes in sales, unit cost and total gross profit, from changes in logs.

    The first two are for the mean change in logs.

    >>> rows = np.log(pd.DataFrame({"Pr": [2.0], "Pm": [1.0], "Q": [100.0]}))
    >>> outcomes(np.log(pd.DataFrame({"Q": [1.5], "Pm": [1.0]})), rows).round().tolist()
    [50.0, 0.0, 20.0]
    """
    price, cost, sales = (np.exp(rows[name]) for name in VARIABLES)
    after = (
        (price * (1 - cut) - cost * np.exp(effects["Pm"])) * sales * np.exp(effects["Q"])
    )
    changes = {
        "sales": np.expm1(effects["Q"].mean()),
        "unit cost": np.expm1(effects["Pm"].mean()),
        "gross profit": after.sum() / ((price - cost) * sales).sum() - 1,
    }
    return 100 * pd.Series(changes)


def true_effects(design: Channel, rows: pd.DataFrame, cut: float = 0.1) -> pd.DataFrame:
    """What the cut does to log sales and the log wholesale price in a simulated channel."""
    change = np.log1p(-cut)
    cost = design.link * change if design.leader == "retailer" else 0.0
    return pd.DataFrame({"Q": -design.elasticity * change, "Pm": cost}, rows.index)


def simulated_panel(
    design: Channel, *, stores: int = 30, booked: bool = False, seed: int = 0
) -> pd.DataFrame:
    """Independent runs of a channel as a :func:`log_panel`, with the true or the booked Pm."""
    table = simulate_channel(design, runs=stores, seed=seed).rename(
        columns={"run": "store"}
    )
    return log_panel(table if booked else table.assign(Pm=table["wholesale"]))


def rehearse(
    design: Channel, *, stores: int = 30, cut: float = 0.1, seed: int = 0
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """All three steps on a simulated channel: the edges found, and the cut's outcomes.

    Weeks 1 to 60 find the graph, weeks 61 to 100 fit the models, and the rest take the
    cut. Beside the truth stand the analysis with the right graph and three mistakes.
    """
    from retailcausal import fit_network

    right = RETAILER if design.leader == "retailer" else MANUFACTURER
    (wrong,) = set(GRAPHS) - {right}
    true = simulated_panel(design, stores=stores, seed=seed)
    booked = simulated_panel(design, stores=stores, booked=True, seed=seed)
    analyses: Mapping[str, tuple[pd.DataFrame, str, list[str]]] = {
        "right graph": (true, right, ["feature"]),
        "advertising left out": (true, right, []),
        "arrow reversed": (true, wrong, ["feature"]),
        "booked cost": (booked, right, ["feature"]),
    }
    late = true["week"] > 100
    found = {("truth", ""): true_effects(design, true[late], cut)}
    for name, (panel, graph, promotions) in analyses.items():
        middle = panel[panel["week"].between(61, 100)]
        fit = fit_sem(path_model(GRAPHS[graph], promotions), middle)
        network = fit_network(fit, middle, seed=seed)
        found[name, "SEM"] = sem_effects(paths(fit), panel[late], cut)
        found[name, "network"] = network_effects(network, panel[late], cut)
    table = pd.DataFrame({key: outcomes(e, true[late], cut) for key, e in found.items()})
    return elect(vote(true[true["week"] <= 60], ["feature"])), table.T


def _findings(store: pd.DataFrame, promotions: list[str]) -> list[str]:
    fit = var_lingam(store, "week", lags=1, exog=promotions, knowledge=SALES_LAST)
    return [relation(fit.edges, a, b) for a, b in PAIRS]
