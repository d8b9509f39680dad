"""What a chapter publishes: figures, tables, numbers for its prose, and claims.

Everything is ordinary notebook output, so a chapter looks the same in Jupyter
as in the book. What the build needs travels beside it under the type ``RECORD``.
"""

import json
from base64 import b64encode
from html import escape
from io import BytesIO
from typing import Any, TypeVar

import matplotlib.pyplot as plt
import pandas as pd
from IPython.core.getipython import get_ipython
from IPython.display import display
from matplotlib.figure import Figure

from retailcausal.checks import InputError, require_choice
from retailcausal.display import table_html
from retailcausal.plots.style import use_style
from retailcausal.publishing.claims import Claim
from retailcausal.publishing.ledger import claim_html
from retailcausal.publishing.records import RECORD
from retailcausal.publishing.settings import Settings

T = TypeVar("T")

SOURCES = {
    "juice": "Real data: Dominick's orange juice, not the paper's colas",
    "tuna": "Real data: Dominick's canned tuna, not the paper's colas",
    "juice and tuna": "Real data: Dominick's juice and tuna, not the paper's colas",
    "satisfaction": "Real data: a customer-satisfaction survey, not the paper's",
    "meat": "Real data: US farm, wholesale and retail meat prices",
    "light tunnel": "Real data: a physical light tunnel whose arrows are known",
    "reputation": "Real data: a survey of mobile-network customers, not the paper's",
    "stored": "Stored result on Dominick's soft drinks, whose rows cannot be shipped",
    "dominicks": "The Dominick's soft-drink files given to this build",
    "simulation": "Simulation",
    "simulated survey": "Simulated survey, not the paper's respondents",
    "printed": "Values printed in the paper",
    "diagram": "Diagram, no data",
}
PIXELS_PER_INCH = 100


class Page:
    """A chapter's link to the book. Making one also sets the figure style.

    ``size``, ``seed`` and ``dominicks`` default to the build's, which come from
    ``RETAILCAUSAL_SIZE``, ``RETAILCAUSAL_SEED`` and ``RETAILCAUSAL_DOMINICKS``.
    """

    def __init__(self, size: str | None = None, seed: int | None = None) -> None:
        settings = Settings.resolve(size, seed)
        self.size, self.seed, self.dominicks = (
            settings.size,
            settings.seed,
            settings.dominicks,
        )
        use_style()

    def pick(self, *, seminar: T, paper: T) -> T:
        """The value for this page's size, such as a number of repetitions."""
        return paper if self.size == "paper" else seminar

    def glue(self, **values: str | int) -> None:
        """Publish values for the prose, where ``{{ name }}`` stands for each."""
        for name, value in values.items():
            if isinstance(value, float):
                raise InputError(
                    f"Format {name} before gluing it, as in f'{{{name}:.2f}}'."
                )
        _publish({RECORD: {"glue": {name: str(value) for name, value in values.items()}}})

    def figure(
        self, figure: Figure, name: str, *, caption: str, alt: str, data: str | list[str]
    ) -> None:
        """Show a figure with its finding, its alt text and the data that it rests on."""
        image = BytesIO()
        figure.savefig(image, format="png", metadata={"Software": None})
        plt.close(figure)
        width = round((figure.get_figwidth() + 0.2) * PIXELS_PER_INCH)
        html = (
            f'<figure class="rc-figure" id="figure-{escape(name)}">'
            f'<img src="data:image/png;base64,{b64encode(image.getvalue()).decode()}" '
            f'alt="{escape(alt)}" width="{width}">{_caption(caption, data)}</figure>'
        )
        _show(html, caption, {"figure": name})

    def interactive(
        self, figure: Any, name: str, *, caption: str, alt: str, data: str | list[str]
    ) -> None:
        """Show a Plotly figure, whose sliders work in the static site with no server."""
        figure.update_layout(template="simple_white", autosize=True, dragmode=False)
        plot = figure.to_html(
            full_html=False,
            include_plotlyjs=False,
            auto_play=False,
            div_id=f"plot-{name}",
            config={"responsive": True, "displayModeBar": False},
        )
        framed = (
            f'<figure class="rc-figure rc-interactive" id="figure-{escape(name)}">'
            f'<div role="group" aria-label="{escape(alt)}">{plot}</div>'
            f"{_caption(caption, data)}</figure>"
        )
        # Jupyter draws the figure with Plotly's own renderer, and the book uses the HTML.
        bundle = {
            "application/vnd.plotly.v1+json": json.loads(figure.to_json()),
            RECORD: {"interactive": framed},
        }
        _publish(bundle)
        _show(_caption(caption, data), caption, {"notebook_only": True})

    def table(self, table: pd.DataFrame, *, caption: str, data: str | list[str]) -> None:
        """Show a whole table under its caption, with the data that it rests on."""
        html = (
            f'<figure class="rc-table">{_caption(caption, data)}'
            f'<div class="rc-scroll">{table_html(table, max_rows=None)}</div></figure>'
        )
        _show(html, f"{caption}\n{table}", {})

    def text(self, markdown: str) -> None:
        """Show a paragraph that code has written, for results unknown to the authors."""
        _publish(
            {"text/markdown": markdown, "text/plain": markdown, RECORD: {"text": markdown}}
        )

    def claim(self, claim: Claim) -> None:
        """Show a row of the claims ledger, and send it to the ledger's page."""
        _show(claim_html(claim.row()), claim.claim, {"claim": claim.row()})


def _show(html: str, plain: str, record: dict[str, Any]) -> None:
    _publish({"text/html": html, "text/plain": plain, RECORD: record})


def _publish(bundle: dict[str, Any]) -> None:
    if get_ipython() is not None:
        display(bundle, raw=True)
    elif "text/plain" in bundle:  # A chapter run as a script has only a terminal.
        print(bundle["text/plain"])


def _caption(caption: str, data: str | list[str]) -> str:
    badges = []
    for source in [data] if isinstance(data, str) else data:
        require_choice("data", source, SOURCES)
        badges.append(f'<small class="rc-source">[{escape(SOURCES[source])}]</small>')
    return f"<figcaption>{escape(caption)} {' '.join(badges)}</figcaption>"
