"""The scanner report: what to say and draw about a result."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from retailcausal.data.scanner_files import KEYS
from retailcausal.plots.graphs import draw_graph
from retailcausal.reports.rendering import Report, _svg, address, percent, render
from retailcausal.reports.scanner_study import tally
from retailcausal.reports.series import PAIRS

if TYPE_CHECKING:
    from retailcausal.reports.scanner_study import ScannerResult

MOST_CARDS = 16
MOST_PRODUCTS = 40
MOST_COMPARED = 30
# Each check's column, what it asks, and the words for a series that fails it.
CHECKS = {
    "non_gaussian": (
        "At least two of the three shocks are non-Gaussian (Jarque-Bera)",
        "near-Gaussian shocks",
    ),
    "independent": ("All three pairs of shocks are independent", "dependent shocks"),
    "no_autocorrelation": (
        "The residuals are not autocorrelated (portmanteau)",
        "autocorrelated residuals",
    ),
    "stable": ("The VAR is stable, so shocks die away", "an unstable VAR"),
}


def scanner_page(result: "ScannerResult") -> Report:
    """The report's HTML."""
    series, edges, left_out = result.series, result.edges, result.data.left_out
    # Products with the most data come first. The order never looks at an answer.
    products = series.groupby("product", sort=False)["used"].sum()
    products = products.sort_values(ascending=False, kind="stable").index
    on_prices = edges[(edges["cause"] != "Q") & (edges["effect"] != "Q")]
    demand = edges.query("decided and cause == 'Pr' and effect == 'Q'")["coefficient"]
    other = result.other_reading
    shares = series.groupby("product")["prices"].value_counts(normalize=True)
    return render(
        "scanner",
        {},
        result=result,
        data=result.data,
        settings=result.settings,
        counts={pair: tally(series, pair) for pair in PAIRS},
        other_counts=None if other is None else tally(other, "prices"),
        undecided=on_prices["reason"][~on_prices["decided"]].value_counts().to_dict(),
        leaning=len(on_prices.query("not decided and cause == 'Pr'")),
        margin=1 - (result.data.table["Pm"] / result.data.table["Pr"]).median(),
        by_product=Counter(answer for _, answer in shares.index[shares > 0.5]),
        sloping_down=int((demand < 0).sum()),
        likeness=_store_likeness(result.data.table, products[:MOST_PRODUCTS]),
        products=[_product(series, product) for product in products[:MOST_PRODUCTS]],
        cards=[_card(result, row) for row in _drawn(series, products)],
        checks=_checks(series),
        listing=series.assign(failed=_failed(series)),
        reasons=left_out.groupby("reason", observed=True)["rows"].sum().reset_index(),
        faults=result.failures.value_counts("reason").reset_index(),
        unrecorded=_unrecorded(result),
    )


def _store_likeness(table: pd.DataFrame, products: Any) -> float | None:
    """The median correlation between two stores' retail prices for one product."""
    medians = []
    for _, rows in table[table["product"].isin(products)].groupby("product", observed=True):
        rows = rows[rows["store"].isin(rows["store"].unique()[:MOST_COMPARED])]
        wide = rows.astype({"store": str}).pivot(index="time", columns="store", values="Pr")
        pairs = wide.corr(min_periods=20).to_numpy()[np.triu_indices(wide.shape[1], 1)]
        if np.isfinite(pairs).any():
            medians.append(np.nanmedian(pairs))
    return float(np.median(medians)) if medians else None


def _product(series: pd.DataFrame, product: str) -> dict[str, Any]:
    rows = series[series["product"] == product]
    return {"code": product, "name": rows["name"].iloc[0], "counts": tally(rows, "prices")}


def _drawn(series: pd.DataFrame, products: pd.Index) -> list[dict[str, Any]]:
    """The longest series of each product, then the next longest, until the page is full."""
    ranked = series.assign(
        failed=_failed(series),
        turn=series.groupby("product")["used"].rank(method="first", ascending=False),
        place=products.get_indexer(series["product"]),
    )
    chosen = ranked.sort_values(["turn", "place"]).head(MOST_CARDS)
    return chosen.sort_values("place", kind="stable").to_dict("records")


def _failed(series: pd.DataFrame) -> list[str]:
    words = np.array([failing for _, failing in CHECKS.values()])
    holds = series[list(CHECKS)].fillna(True).to_numpy(bool)
    return [", ".join(words[~row]) for row in holds]


def _checks(series: pd.DataFrame) -> pd.DataFrame:
    rows = [
        (asks, int(series[name].sum()), int(series[name].count()))
        for name, (asks, _) in CHECKS.items()
    ]
    table = pd.DataFrame(rows, columns=["assumption", "passed", "tested"])
    return table.assign(share=table["passed"] / table["tested"])


def _card(result: "ScannerResult", row: dict[str, Any]) -> dict[str, Any]:
    def own(table: pd.DataFrame) -> pd.DataFrame:
        return table[
            (table["store"] == row["store"]) & (table["product"] == row["product"])
        ]

    edges = own(result.edges)
    labels = {
        (edge.cause, edge.effect): percent(edge.share)
        for edge in edges[edges["decided"]].itertuples()
    }
    figure = plt.figure(figsize=(1.9, 1.6), layout="none")
    ax = figure.add_axes((0, 0, 1, 1))
    draw_graph(edges, ax, variables=("Pr", "Pm", "Q"), labels=labels, size=11)
    chart = _price_chart(own(result.data.table))
    return row | {
        "edges": edges.to_dict("records"),
        "graph": address(_svg(figure)),
        **chart,
    }


def _price_chart(rows: pd.DataFrame) -> dict[str, Any]:
    """Both prices as SVG paths in a box of 200 by 100, broken at each gap."""
    time, prices = rows["time"].to_numpy(), rows[["Pr", "Pm"]]
    low, high = prices.min(axis=None), prices.max(axis=None)
    x = 200 * (time - time[0]) / np.ptp(time)
    moves = np.where(np.diff(time, prepend=time[0]) == 1, "L", "M")
    heights = 97 - 94 * (prices - low) / (high - low)
    paths = {
        name: "".join(map("{}{:.1f} {:.1f}".format, moves, x, heights[name]))
        for name in prices
    }
    return {"paths": paths, "low": low, "high": high}


def _unrecorded(result: "ScannerResult") -> int:
    """The periods without a usable row, between each series' first and last."""
    times = result.data.table.groupby(KEYS, observed=True)["time"]
    return int((times.max() - times.min() + 1 - times.size()).sum())
