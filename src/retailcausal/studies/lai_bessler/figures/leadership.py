"""The specification curve of the chapter on price leadership."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from retailcausal.plots.style import INK, WIDTH, colour
from retailcausal.studies.lai_bessler.figures.study import MEANINGS


def specification_curve(
    shares: pd.DataFrame, choices: Mapping[str, Sequence[str]]
) -> Figure:
    """A column for each row of ``shares``: its two arrows above, and its options below.

    The specification that takes the first option of every choice is the paper's.
    """
    shares = shares.iloc[np.argsort(shares["Pr → Pm"] - shares["Pm → Pr"], kind="stable")]
    x = np.arange(len(shares))
    figure, (top, bottom) = plt.subplots(
        2, figsize=(WIDTH, 6), sharex=True, height_ratios=[5, 4]
    )
    for sign, arrow in ((1, "Pr → Pm"), (-1, "Pm → Pr")):
        top.bar(x, sign * shares[arrow], 0.85, color=colour(arrow), label=MEANINGS[arrow])
    ticks = np.linspace(-1, 1, 5)
    top.set_yticks(ticks, [f"{abs(tick):.0%}" for tick in ticks])
    top.set(ylabel="Share of series", xlim=(-1, len(x)))
    top.legend(loc="lower right")
    paper = shares.index.tolist().index(tuple(next(iter(c)) for c in choices.values()))
    top.annotate("the paper's choices", (paper, 0.6), (3, 0), textcoords="offset points")
    top.vlines(paper, shares["Pr → Pm"].iloc[paper], 0.72, color=INK, linewidth=0.8)
    bottom.axvline(paper, color=INK, linewidth=0.8)
    labels: list[str] = []
    for band, (choice, options) in enumerate(choices.items()):
        if band % 2 == 0:
            first = len(labels) - 0.5
            bottom.axhspan(first, first + len(options), color="#F0F0F0", zorder=0)
        for option in options:
            used = x[shares.index.get_level_values(choice) == option]
            bottom.barh(len(labels), 0.8, 0.6, used - 0.4, color="#555555")
            labels.append(option)
    bottom.set_yticks(range(len(labels)), labels)
    bottom.set(ylim=(len(labels) - 0.5, -0.5), xticks=[])
    bottom.set_xlabel(
        f"{len(x)} specifications, from least to most in the retailer's favour"
    )
    return figure
