"""Draw impulse responses."""

from textwrap import fill
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from retailcausal.checks import InputError, as_names, require_columns
from retailcausal.plots.style import BLUE, COLOURS, GREY

MOST_PANELS = 64


def draw_responses(responses: Any, *, shocks: Any = None, variables: Any = None) -> Figure:
    """A column of panels for each shock, and a row for each variable that responds.

    ``responses`` is a table from ``impulse_responses``, or the ``var_lingam`` fit or
    bootstrap that makes one. A bootstrap's bands are shaded. The line is dashed for a
    shock that is not ``decided``. ``shocks`` and ``variables`` choose the panels.

    >>> from retailcausal import data, var_lingam
    >>> figure = draw_responses(var_lingam(data.simulate_cola().data), shocks="Pr")
    >>> [ax.get_ylabel() for ax in figure.axes]
    ['Pr', 'Pm', 'Q']
    >>> plt.close(figure)
    """
    table = getattr(responses, "impulse_responses", lambda: responses)()
    if not isinstance(table, pd.DataFrame) or table.empty:
        raise InputError(
            "Pass a var_lingam fit, its bootstrap, or their impulse responses."
        )
    require_columns(["shock", "response", "horizon", "estimate", "decided"], table.columns)
    columns, rows = (table[name].unique().tolist() for name in ("shock", "response"))
    columns, rows = as_names(shocks, columns) or columns, as_names(variables, rows) or rows
    if len(columns) * len(rows) > MOST_PANELS:
        raise InputError(
            f"A figure holds {MOST_PANELS} panels. Choose some with shocks= and variables=."
        )
    size = (2.8 + 1.7 * len(columns), 1.0 + 1.3 * len(rows))
    figure = plt.figure(figsize=size, layout="constrained")
    axes = figure.subplots(
        len(rows), len(columns), sharex=True, sharey="row", squeeze=False
    )
    keys: dict[str, Any] = {}
    for (shock, name), path in table.groupby(["shock", "response"], sort=False):
        if shock not in columns or name not in rows:
            continue
        ax, shade = axes[rows.index(name), columns.index(shock)], COLOURS.get(name, BLUE)
        ax.axhline(0, color=GREY, lw=0.7)
        if "lower" in path:
            band = path["horizon"], path["lower"], path["upper"]
            ax.fill_between(*band, color=shade, alpha=0.25, lw=0)
            keys["bootstrap band"] = Patch(color=GREY, alpha=0.25, lw=0)
        (line,) = ax.plot(path["horizon"], path["estimate"], color=shade)
        if not path["decided"].all():
            line.set_linestyle("--")
            keys["rests on an undecided edge"] = Line2D([], [], color=GREY, ls="--")
    for ax, shock in zip(axes[0], columns, strict=True):
        ax.set_title(fill(f"Shock to {shock}", 18), parse_math=False)
    for ax, name in zip(axes[:, 0], rows, strict=True):
        ax.set_ylabel(fill(str(name), 14), parse_math=False)
    for ax in axes[-1]:
        ax.set_xlabel("Periods later")
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    if keys:
        figure.legend(keys.values(), keys, loc="outside lower center", ncols=2)
    return figure
