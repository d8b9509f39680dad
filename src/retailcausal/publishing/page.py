"""What a chapter publishes: figures, tables and claims.

Everything is ordinary notebook output, so a chapter looks the same in Jupyter
as in the book. What the build needs travels beside it under the type ``RECORD``.
"""

import json
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from html import escape
from io import BytesIO
from itertools import product
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.core.getipython import get_ipython
from IPython.display import display
from matplotlib.figure import Figure
from matplotlib.text import Text

from retailcausal.checks import require_choice
from retailcausal.display import table_html
from retailcausal.plots.style import use_style
from retailcausal.publishing.claims import Claim, claim_html
from retailcausal.publishing.records import RECORD
from retailcausal.publishing.settings import BuildSettings, bundled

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
LEGIBLE_PIXELS = 9
# Shows the frame that the sliders name. It is an attribute so that it works in Jupyter too.
SLIDE = (
    "const inputs = [...this.querySelectorAll('input')];"
    "const chosen = inputs.map(input => input.value).join();"
    "this.querySelectorAll('[data-frame]').forEach(f => f.hidden = f.dataset.frame != chosen);"
    "inputs.forEach(input => input.ariaValueText = input.nextSibling.textContent ="
    " JSON.parse(input.dataset.labels)[input.value])"
)


class Page:
    """A chapter's link to the book. Making one also sets the figure style.

    ``size``, ``seed`` and ``dominicks`` default to the build's, which come from
    ``RETAILCAUSAL_SIZE``, ``RETAILCAUSAL_SEED`` and ``RETAILCAUSAL_DOMINICKS``.
    """

    def __init__(self, size: str | None = None, seed: int | None = None) -> None:
        settings = BuildSettings.resolve(size, seed)
        self.size, self.seed = settings.size, settings.seed
        self.dominicks = settings.dominicks
        use_style()
        np.set_printoptions(legacy="1.25")  # A count reads 3 in prose, not np.int64(3).

    def pick[T](self, *, seminar: T, paper: T) -> T:
        """The value for this page's size, such as a number of repetitions."""
        return paper if self.size == "paper" else seminar

    def stored(self, name: str) -> Path:
        """A file of ``benchmarks/results``: a result on data that cannot be shipped."""
        return bundled() / "benchmarks" / "results" / name

    def figure(
        self, figure: Figure, name: str, *, caption: str, alt: str, data: str | list[str]
    ) -> None:
        """Show a figure with its finding, its alt text and the data that it rests on."""
        _show_figure(name, _image(figure, alt), caption, data)

    def slider(
        self,
        draw: Callable[..., Figure],
        name: str,
        *,
        controls: Mapping[str, Sequence[Any]],
        start: Sequence[Any] | None = None,
        caption: str,
        alt: str,
        data: str | list[str],
    ) -> None:
        """Show ``draw(*values)`` under a slider for each label and list in ``controls``.

        Every combination is drawn beforehand, so the sliders need no kernel.
        ``start`` holds the values shown first; by default, the first of each list.
        """
        lists = [list(values) for values in controls.values()]
        start = start or [values[0] for values in lists]
        first = tuple(map(list.index, lists, start, strict=True))
        parts = list(map(_control, controls, lists, first, strict=True))
        for at in product(*(range(len(values)) for values in lists)):
            image = _image(draw(*map(list.__getitem__, lists, at, strict=True)), alt)
            frame = f'data-frame="{",".join(map(str, at))}"{" hidden" * (at != first)}'
            parts.append(f"<div {frame}>{image}</div>")
        body = f'<div class="rc-slider" oninput="{SLIDE}">{"".join(parts)}</div>'
        _show_figure(name, body, caption, data)

    def table(
        self, table: pd.DataFrame, name: str = "", *, caption: str, data: str | list[str]
    ) -> None:
        """Show a whole table under its caption. A claim's evidence needs a ``name``."""
        anchor = f' id="table-{escape(name)}"' if name else ""
        html = (
            f'<figure class="rc-table"{anchor}>{_caption(caption, data)}'
            f'<div class="rc-scroll">{table_html(table, max_rows=None)}</div></figure>'
        )
        _show(html, f"Table {name}: {caption}\n{table.to_string()}", {"table": name})

    def text(self, markdown: str) -> None:
        """Show a paragraph that code has written, for results unknown to the authors."""
        _publish(
            {"text/markdown": markdown, "text/plain": markdown, RECORD: {"text": markdown}}
        )

    def claim(self, claim: Claim, evidence: str = "", related: Sequence[str] = ()) -> None:
        """Show a row of the claims ledger, and send it to the ledger's page.

        ``evidence`` names the figure or table of this chapter that the row rests on.
        ``related`` holds the ids of rows that should be read with it.
        """
        row = {**claim.row(), "evidence": evidence, "related": list(related)}
        plain = "\n".join(f"{key}: {value}" for key, value in row.items() if value)
        _show(claim_html(row), plain, {"claim": row})


def _image(figure: Figure, alt: str) -> str:
    image = BytesIO()
    figure.savefig(image, format="png", metadata={"Software": None})
    plt.close(figure)
    inches = int.from_bytes(image.getvalue()[16:20]) / plt.rcParams["savefig.dpi"]
    sizes = [float(text.get_fontsize()) for text in figure.findobj(Text) if text.get_text()]
    # On a phone the image shrinks no further than this, and then scrolls.
    legible = inches * 72 * LEGIBLE_PIXELS / min(sizes, default=10)
    return (
        f'<div class="rc-scroll"><img src="data:image/png;base64,'
        f'{b64encode(image.getvalue()).decode()}" alt="{escape(alt)}" '
        f'width="{inches * PIXELS_PER_INCH:.0f}" style="--legible: {legible:.0f}px"></div>'
    )


def _control(label: str, values: list[Any], at: int) -> str:
    labels = [f"{value:g}" if isinstance(value, float) else str(value) for value in values]
    return (
        f'<label>{escape(label)} <input type="range" max="{len(values) - 1}" value="{at}" '
        f'autocomplete="off" aria-valuetext="{escape(labels[at])}" '
        f'data-labels="{escape(json.dumps(labels))}"><b>{escape(labels[at])}</b></label> '
    )


def _show_figure(name: str, body: str, caption: str, data: str | list[str]) -> None:
    body += _caption(caption, data)
    html = f'<figure class="rc-figure" id="figure-{escape(name)}">{body}</figure>'
    _show(html, f"Figure {name}: {caption}", {"figure": name})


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
