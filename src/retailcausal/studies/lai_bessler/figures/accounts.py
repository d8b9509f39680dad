"""Figures for the study of what the accounts can fake."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from retailcausal.plots.style import GREEN, GREY, INK, PALE, WIDTH, colour
from retailcausal.studies.lai_bessler.calibration import TARGETS, Calibration
from retailcausal.studies.lai_bessler.leadership import MANUFACTURER, RETAILER

WORLD_MARKS = {
    "manufacturer": ("o", colour("Pm")),
    "retailer": ("s", colour("Pr")),
    "neither": ("X", INK),
    "calendar": ("D", GREEN),
}


def true_and_booked(run: pd.DataFrame) -> Figure:
    """One simulated run: its three prices above, and its stock and sales below."""
    figure, (top, bottom) = plt.subplots(
        2, figsize=(WIDTH, 4.0), sharex=True, height_ratios=[2, 1]
    )
    run = run.set_index("week")
    steps = {"drawstyle": "steps-mid"}
    top.plot(run["Pr"], color=colour("Pr"), label="shelf price, Pr", **steps)
    top.plot(run["wholesale"], color=INK, lw=1, label="true wholesale price", **steps)
    top.plot(run["Pm"], color=colour("Pm"), label="booked cost, Pm", **steps)
    top.set_ylabel("Dollars a pack")
    bottom.fill_between(run.index, run["stock"], step="mid", color=PALE, label="stock")
    bottom.plot(run["Q"], color=colour("Q"), label="sales, Q", **steps)
    bottom.set(xlabel="Week", ylabel="Packs")
    figure.legend(loc="outside upper center", ncols=5, columnspacing=1.2)
    return figure


def lost_sign(product: pd.DataFrame, store: int, week: int) -> Figure:
    """One product, from ``restore_losses`` with the old Pm in ``recorded``, seen two ways."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(WIDTH, 3.2), width_ratios=[3, 2])
    series = product[(product["store"] == store) & ((product["week"] - week).abs() <= 10)]
    series = series.set_index("week")
    left.plot(series["Pr"], ".-", color=colour("Pr"), label="Pr")
    left.plot(series["recorded"], ".-", color=colour("Pm"), label="Pm as recorded")
    left.plot(series["Pm"], "--", color=INK, lw=1.1, label="Pm with signs restored")
    left.set(title=f"Store {store}, week by week", xlabel="Week", ylabel="Dollars a pack")
    left.xaxis.get_major_locator().set_params(integer=True)
    stores = product[product["week"] == week]
    cost, span = stores["Pm"].median(), np.array([stores["Pr"].min(), stores["Pr"].max()])
    right.plot(span, 2 * span - cost, color=GREY, lw=1)
    line = (span.mean(), 2 * span.mean() - cost)
    right.annotate(f"2 Pr − {cost:.2f}", line, (8, -14), textcoords="offset points", size=9)
    right.plot(stores["Pr"], stores["recorded"], "o", color=colour("Pm"))
    right.plot(stores["Pr"], stores["Pm"], "o", color=INK, fillstyle="none")
    right.annotate(
        "restored", (span[0], cost), (0, -16), textcoords="offset points", size=9
    )
    right.set(title=f"Week {week}, store by store", xlabel="Pr ($)", ylabel="Pm ($)")
    figure.legend(loc="outside upper center", ncols=3)
    return figure


def the_fold(mended: pd.DataFrame, slopes: pd.DataFrame) -> Figure:
    """Recorded margins against those that the usual cost implies, and slopes across stores."""
    figure = plt.figure(figsize=(WIDTH, 3.4))
    axes = figure.subplot_mosaic([["fold", "above"], ["fold", "below"]])
    fold, implied = axes["fold"], 100 * (1 - mended["usual"] / mended["Pr"])
    for rows, shade in ((~mended["loss"], GREY), (mended["loss"], colour("Pm"))):
        fold.plot(
            implied[rows], mended["margin"][rows], ".", color=shade, ms=2.5, alpha=0.3
        )
    fold.axline((0, 0), slope=1, color=INK, lw=0.9, ls="--")
    fold.axhline(0, color=INK, lw=0.8)
    fold.text(-24, -20, "where losses\nshould lie", size=9, ha="right")
    fold.set(xlim=(-60, 60), ylim=(-32, 62), title="Each store, product and week")
    fold.set(xlabel="Margin at the usual cost (%)", ylabel="Recorded margin (%)")
    for side, shade in (("above", GREY), ("below", colour("Pm"))):
        found = slopes.loc[slopes["suspect"] == (side == "below"), "slope"].clip(-1, 3)
        axes[side].hist(found, 41, range=(-1.05, 3.05), color=shade)
        axes[side].set(title=f"Shelf price {side} the usual cost", ylabel="Product-weeks")
        axes[side].set_xticks(range(-1, 4), ["≤ −1", "0", "1", "2", "≥ 3"])
    axes["below"].set_xlabel("Slope of Pm on Pr across stores")
    return figure


def calibration_gaps(fits: Mapping[str, Calibration]) -> Figure:
    """Each moment of each fitted world, among the real products' values."""
    observed = next(iter(fits.values())).observed
    spread = (observed - observed.median()) / observed.std()
    y = np.arange(observed.shape[1]) + 1.4 * ~observed.columns.isin(TARGETS)
    figure, ax = plt.subplots(figsize=(WIDTH, 6.0))
    ax.axvspan(-1, 1, color="#F2F2F2", zorder=0)
    ax.plot(spread.to_numpy().T, y, "|", color="#A0A0A0", markersize=9)
    ax.plot([], "|", color="#A0A0A0", label="a real juice")
    for i, (name, fit) in enumerate(fits.items()):
        marker, shade = WORLD_MARKS[fit.design.leader]
        ax.plot(fit.gaps, y + 0.13 * (i - 1.5), marker, color=shade, ms=4, label=name)
    for at, title in ((-1, "Fitted"), (len(TARGETS) + 0.4, "Held back")):
        place = ax.get_yaxis_transform()
        ax.text(
            -0.015,
            at,
            title,
            weight="bold",
            size=9,
            transform=place,
            ha="right",
            va="center",
        )
    labels = [f"{name} ({value:.2f})" for name, value in observed.median().items()]
    ax.set_yticks(y, [label.replace("(-", "(−") for label in labels])
    ax.set_ylim(y[-1] + 0.7, -1.5)
    ax.set_xlabel("Gap from the juices' median, in standard deviations across products")
    figure.legend(loc="outside upper center", ncols=5, columnspacing=1, handletextpad=0.1)
    return figure


def flip_maps(
    panels: Mapping[str, pd.DataFrame], xlabel: str, ylabel: str, columns: int = 2
) -> Figure:
    """Grids of designs, from tables of shares indexed by (row, column).

    A cell prints the percentage of Pr → Pm, and is shaded by the retailer's lead.
    """
    rows = -(-len(panels) // columns)
    figure, axes = plt.subplots(
        rows, columns, figsize=(WIDTH, 1.1 + 1.75 * rows), squeeze=False, sharey=True
    )
    ends = [colour(MANUFACTURER), "white", colour(RETAILER)]
    shades = LinearSegmentedColormap.from_list("lead", ends)
    for ax, (title, table) in zip(axes.flat, panels.items(), strict=False):
        down, across = (table.index.unique(level) for level in (0, 1))
        lead, share = (table[k].unstack().loc[down, across] for k in ("lead", RETAILER))
        image = ax.imshow(100 * lead, cmap=shades, vmin=-100, vmax=100, aspect="auto")
        for (i, j), value in np.ndenumerate(share.to_numpy()):
            ink = "white" if abs(lead.iloc[i, j]) > 0.7 else INK
            ax.text(j, i, f"{value:.0%}", ha="center", va="center", size=9, color=ink)
        ax.set_xticks(range(len(across)), [str(name).replace(" ", "\n") for name in across])
        ax.set_yticks(range(len(down)), down)
        ax.set_title(title, size=9.5)
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
    figure.supxlabel(xlabel, size=10)
    figure.supylabel(ylabel, size=10)
    bar = figure.colorbar(image, ax=axes, ticks=[-100, 0, 100], aspect=10 + 10 * rows)
    bar.set_ticklabels([f"all\n{MANUFACTURER}", "even", f"all\n{RETAILER}"])
    return figure
