"""Fill a report's template. Everything is escaped, and nothing is loaded from outside."""

import warnings
from base64 import b64encode
from collections.abc import Mapping
from html import escape
from io import StringIO
from typing import Any, NamedTuple

import jinja2
import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from retailcausal import __version__
from retailcausal.display import pvalue
from retailcausal.plots import style

MOST_LINES = 2000
# By its title, a command knows its own earlier report from any other page.
TITLES = {"scanner": "Who sets the price?", "survey": "What drives what?"}


class Report(NamedTuple):
    """A command's page, and its figures as SVG under the names of their files."""

    command: str
    html: str
    figures: dict[str, str | None]


def render(
    command: str, figures: Mapping[str, Figure | str | None], **values: Any
) -> Report:
    """A command's page. A figure is matplotlib's, or SVG, or None if it was not drawn."""
    drawn = {name: _svg(f) if isinstance(f, Figure) else f for name, f in figures.items()}
    html = fill_template(f"{command}.html", figures=drawn, title=TITLES[command], **values)
    return Report(command, html, drawn)


def fill_template(name: str, **values: Any) -> str:
    """The template of this name, filled with the values."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("retailcausal.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(shown=shown, percent=percent, pvalue=pvalue, address=address)
    environment.globals.update(
        values, version=__version__, most_rows=MOST_LINES, style=style
    )
    return environment.get_template(name).render()


def shown(value: Any, decimals: int | None = None) -> str:
    """A cell of a table: by default three significant figures, and nothing if missing."""
    if pd.isna(value):
        return ""
    if isinstance(value, str):
        return value
    if isinstance(value, int) or abs(value) >= 1000:
        return f"{value:,.0f}".replace("-", "−")
    if decimals:
        return f"{value:z.{decimals}f}".replace("-", "−")
    return f"{value:#.3g}".rstrip(".").replace("-", "−")


def percent(share: float) -> str:
    """A share, to the nearest point, but 0% only for none and 100% only for all.

    >>> percent(0.5), percent(912 / 913), percent(1e-5)
    ('50%', '99.9%', '< 0.1%')
    """
    if pd.isna(share):
        return ""
    if share in (0, 1) or f"{share:.0%}" not in ("0%", "100%"):
        return f"{share:.0%}"
    return {"0.0%": "< 0.1%", "100.0%": "> 99.9%"}.get(f"{share:.1%}", f"{share:.1%}")


def _svg(figure: Figure) -> str:
    # Text stays text, so the reader's fonts supply the scripts that matplotlib's lack.
    settings: Any = style.STYLE | {"svg.hashsalt": "retailcausal", "svg.fonttype": "none"}
    image = StringIO()
    with plt.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    plt.close(figure)
    return image.getvalue()


def address(svg: str) -> str:
    """A picture as an address that holds the picture itself."""
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"


def in_frame(html: str) -> Any:
    """A report in a window of its own, to show in a notebook."""
    from IPython.display import HTML

    # Without a base, the report's own links would lead to the page round it.
    page = escape(html.replace("<head>", '<head><base href="about:srcdoc">', 1))
    look = f"width: 100%; height: 560px; border: 1px solid {style.PALE}"
    return HTML(
        f'<div><iframe title="The report" style="{look}" srcdoc="{page}"></iframe></div>'
    )
