"""One look for every figure: a colour-blind-safe palette, and a colour a variable."""

from collections.abc import Hashable
from typing import Any

import matplotlib as mpl
from matplotlib.rcsetup import cycler

# Okabe and Ito's palette.
BLUE = "#0072B2"
VERMILION = "#D55E00"
GREEN = "#009E73"
PURPLE = "#CC79A7"
ORANGE = "#E69F00"
SKY = "#56B4E9"
INK = "#222222"
GREY = "#7F7F7F"
PALE = "#D9D9D9"
PALETTE = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, INK)

WIDTH = 7.5
"""Width in inches of a figure that fills the book's text column."""
NARROW = 4.6
"""Width in inches of a figure that fits a phone."""

COLOURS: dict[Hashable, str] = {
    # Part I's variables. A finding about the prices takes the leader's colour.
    "Pr": BLUE,
    "Pm": VERMILION,
    "Q": GREEN,
    "Pr → Pm": BLUE,
    "Pm → Pr": VERMILION,
    "undecided": GREY,
    "no edge": PALE,
    # Part II's nodes.
    "SM": SKY,
    "BD": ORANGE,
    "AS": PURPLE,
    "FP": INK,
}

POSITIONS: dict[Hashable, tuple[float, float]] = {
    "Pm": (0.0, 1.0),
    "Pr": (1.3, 1.0),
    "Q": (0.65, 0.0),
    "SM": (0.0, 1.2),
    "BD": (0.0, 0.0),
    "AS": (1.0, 0.6),
    "FP": (2.4, 0.6),
}

STYLE: dict[Any, Any] = {
    "figure.figsize": (WIDTH, 3.4),
    "figure.constrained_layout.use": True,
    "figure.facecolor": "white",
    "savefig.dpi": 170,
    "savefig.bbox": "tight",
    "font.size": 10,
    "text.color": INK,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.titlesize": 10.5,
    "axes.axisbelow": True,
    "grid.color": "#E8E8E8",
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
    "lines.linewidth": 1.7,
    "legend.frameon": False,
    "legend.fontsize": 9,
}


def use_style() -> None:
    """Make the book's style matplotlib's default in this process."""
    mpl.rcParams.update(STYLE)


def write(ax: Any, xy: Any, text: str, size: float, **look: Any) -> Any:
    """Centre text on a point. A dollar sign in a user's name does not open a formula."""
    look.setdefault("parse_math", False)
    return ax.text(*xy, text, size=size, ha="center", va="center", **look)


def colour(name: Hashable) -> str:
    """The colour that a variable or finding has throughout the book."""
    return COLOURS.get(name, GREY)
