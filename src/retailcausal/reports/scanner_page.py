"""The scanner report: what to show and draw about a result."""

from itertools import zip_longest
from textwrap import fill
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from retailcausal.plots.style import BLUE, GREY, INK, ORANGE, STYLE
from retailcausal.reports.products import ESTIMATES, interval
from retailcausal.reports.rendering import Report, fill_template, render
from retailcausal.reports.scanner_findings import ScannerFindings, tally
from retailcausal.reports.series import CHECKS

MOST_CARDS = 16
MOST_PRODUCTS = 25


def scanner_page(result: ScannerFindings) -> Report:
    """The report's HTML and figures."""
    series, table, other = result.series, result.data.table, result.other_products
    # Products with the most data come first. The order never looks at an answer.
    sizes = result.products["stores"] * result.products["periods"]
    order = sizes.sort_values(ascending=False, kind="stable").index
    products = _with_text(result.products.loc[order])
    cards = [_card(result, row) for row in _drawn(series, products["product"])]
    charts = zip_longest(range(1, MOST_CARDS + 1), [card["chart"] for card in cards])
    figures = {f"series-{number}.svg": chart for number, chart in charts}
    spaced = table.iloc[:: 1 + len(table) // 100_000]
    return render(
        "scanner",
        {"products.svg": _chart(products), **figures},
        result=result,
        data=result.data,
        settings=result.settings,
        products=products,
        most_products=MOST_PRODUCTS,
        other=None if other is None else _with_text(other.loc[order]),
        counts=tally(series, "prices"),
        other_counts=None if other is None else tally(result.other_reading, "prices"),
        margin=1 - (spaced["Pm"] / spaced["Pr"]).median() if "Pm" in table else None,
        cards=cards,
        checks={
            name: (int(series[name].sum()), int(series[name].count())) for name in CHECKS
        },
        left_out=result.left_out,
    )


def _with_text(products: pd.DataFrame) -> pd.DataFrame:
    """Each product's name and code in one label, and each interval as text."""
    texts = {
        f"{name}_text": [
            interval(*row)
            for row in products[[name, f"{name}_lower", f"{name}_upper"]].values
        ]
        for name in ESTIMATES
    }
    labels = [
        f"{name} ({code})"
        if name not in ("", code) and code
        else name or (f"Product {code}" if code.isdecimal() else code) or "The product"
        for name, code in products[["name", "product"]].values
    ]
    return products.assign(label=labels, **texts)


def _chart(products: pd.DataFrame) -> Figure | None:
    """Every product's estimates with their intervals, in the order of the elasticities."""
    titles = {"elasticity": "Elasticity", "pass_through": "Pass-through\nat once"}
    names = [name for name in titles if products[name].notna().any()]
    if not names:
        return None
    rows = products.dropna(subset=names, how="all").sort_values(names)
    few, y = len(rows) <= MOST_PRODUCTS, np.arange(len(rows))
    with plt.rc_context(STYLE):
        figure = Figure((4.7, 1.1 + 0.36 * len(rows) if few else 4.5))
        axes = figure.subplots(
            1, len(names), sharey=True, squeeze=False, gridspec_kw={"wspace": 0.08}
        )[0]
        for ax, name in zip(axes, names, strict=True):
            x, lower, upper = (rows[name + end] for end in ("", "_lower", "_upper"))
            colours = faces = np.full(len(rows), INK)
            if name == "elasticity":
                colours = np.where(rows["variation"] == "over time", ORANGE, BLUE)
                faces = np.where(colours == ORANGE, "white", BLUE)
            ax.axvline(0, color=GREY, linewidth=0.8)
            ax.hlines(
                y, lower, upper, colours, lw=1.7 if few else 0.6, alpha=1 if few else 0.4
            )
            ax.scatter(x, y, 22 if few else 3, faces, edgecolors=colours, zorder=3)
            # One wild interval, or one wild product in hundreds, must not squeeze the rest.
            low, high = x.quantile([0, 1] if few else [0.01, 0.99])
            low = min(max(lower.min(), low - 2), 0)
            high = max(min(upper.max(), high + 2), 0)
            margin = 0.06 * (high - low)
            ax.set(xlabel=titles[name], xlim=(low - margin, high + margin))
            ax.spines["left"].set_visible(False)
            ax.tick_params(left=False)
            ax.grid(axis="both" if few else "x")
        axes[0].set_ylim(len(rows) - 0.5, -0.5)
        if few:
            labels = [
                fill(label, 23, max_lines=2, placeholder="…") for label in rows["label"]
            ]
            axes[0].set_yticks(y, labels, parse_math=False)
        else:
            axes[0].set(yticks=[], ylabel=f"{len(rows):,} products, the most elastic first")
    return figure


def _drawn(series: pd.DataFrame, products: pd.Series) -> list[dict[str, Any]]:
    """The longest series of each product, then the next longest, until the page is full."""
    ranked = series.astype({"used": int}).assign(
        turn=lambda s: s.groupby("product")["used"].rank(method="first", ascending=False),
        place=pd.Index(products).get_indexer(series["product"]),
    )
    chosen = ranked.sort_values(["turn", "place"]).head(MOST_CARDS)
    return chosen.sort_values("place", kind="stable").to_dict("records")


def _card(result: ScannerFindings, row: dict[str, Any]) -> dict[str, Any]:
    """A series with its edges, and its prices as SVG paths in a unit box, broken at gaps."""

    def own(table: pd.DataFrame) -> pd.DataFrame:
        return table[
            (table["store"] == row["store"]) & (table["product"] == row["product"])
        ]

    rows = own(result.data.table)
    time, prices = rows["time"].to_numpy(), rows.filter(["Pr", "Pm"])
    low, high = prices.min(axis=None), prices.max(axis=None)
    paths = {}
    for name, values in ((high - prices) / (high - low)).items():
        known, heights = time[values.notna()], values.dropna()
        moves = np.where(np.diff(known, prepend=known[:1]) == 1, "L", "M")
        x = (known - time[0]) / np.ptp(time)
        paths[name] = "".join(
            map("{}{:.4f} {:.3f}h0".format, moves, x, heights, strict=True)
        )
    ends = [result.data.labels[period] for period in (time[0], time[-1])]
    chart = fill_template(
        "prices.svg", paths=paths, low=low, high=high, ends=ends, step=result.data.step
    )
    return row | {"edges": own(result.edges).to_dict("records"), "chart": chart}
