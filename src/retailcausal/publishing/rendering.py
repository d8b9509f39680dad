"""Turn an executed chapter into the notebook that Sphinx renders."""

import re
from base64 import b64decode
from copy import deepcopy
from itertools import groupby
from pathlib import Path

from nbformat import NotebookNode

from retailcausal.publishing import notebooks, records
from retailcausal.publishing.notebooks import new_cell, tags
from retailcausal.publishing.settings import BuildSettings

PLOTLY_SCRIPT = "figures/plotly.min.js"
SIZE_NOTES = {"seminar": "fewer repetitions than the papers", "paper": "the full protocols"}


def extract_figures(notebook: NotebookNode, stem: str, site: Path) -> dict[str, str]:
    """Move a chapter's images into files of the site. Returns each figure's HTML by name."""
    figures = {}
    (site / "figures").mkdir(parents=True, exist_ok=True)
    for output in records.outputs(notebook):
        record = records.record(output)
        if "figure" in record:
            name = re.sub(r"[^A-Za-z0-9_-]", "-", record["figure"])
            html = output.data["text/html"]
            images = re.findall(r'(<img src="data:image/png;base64,([^"]*)"([^>]*)>)', html)
            for frame, (tag, data, rest) in enumerate(images):
                file = f"figures/{stem}-{name}{f'-{frame}' if frame else ''}.png"
                (site / file).write_bytes(b64decode(data))
                # The link lets a reader on a phone open the figure at full size.
                html = html.replace(
                    tag, f'<a href="../{file}"><img src="../{file}"{rest}></a>'
                )
            figures[record["figure"]] = output.data["text/html"] = html
        elif "interactive" in record and not (site / PLOTLY_SCRIPT).exists():
            from plotly.offline import get_plotlyjs

            (site / PLOTLY_SCRIPT).write_text(get_plotlyjs(), encoding="utf-8")
    return figures


def book_page(notebook: NotebookNode, stem: str, settings: BuildSettings) -> NotebookNode:
    """The chapter with its toolbar, its solutions folded and its hidden cells gone."""
    shown = notebooks.without(notebook, "check", "remove-cell").cells
    cells = []
    for is_solution, run in groupby(shown, key=lambda cell: "solution" in tags(cell)):
        rendered = [part for cell in run for part in _render(cell)]
        if is_solution:
            opening = '<details class="rc-solution"><summary>Solution</summary>'
            rendered = [new_cell("markdown", opening), *rendered]
            rendered.append(new_cell("markdown", "</details>"))
        cells += rendered
    title, _, rest = cells[0].source.partition("\n")
    cells[0].source = f"{title}\n\n{_toolbar(stem, settings)}\n\n{rest}"
    return notebooks.assemble(cells)


def _render(cell: NotebookNode) -> list[NotebookNode]:
    """A cell with its outputs made ready, and after it any prose that its code wrote."""
    if cell.cell_type != "code":
        return [cell]
    cell, prose = deepcopy(cell), []
    outputs, cell.outputs = cell.outputs, []
    for output in outputs:
        record = records.record(output)
        if "text" in record:
            prose.append(new_cell("markdown", record["text"]))
        elif "interactive" in record:
            script = f'<script src="../{PLOTLY_SCRIPT}"></script>'
            output.data = {"text/html": script + record["interactive"]}
            cell.outputs.append(output)
        elif "glue" not in record and "notebook_only" not in record:
            output.get("data", {}).pop(records.RECORD, None)
            cell.outputs.append(output)
    return [cell, *prose]


def _toolbar(stem: str, settings: BuildSettings) -> str:
    files = {
        f"{stem}.ipynb": "notebook (.ipynb)",
        f"{stem}.py": "script (.py)",
        f"student/{stem}.ipynb": "student notebook",
    }
    links = " · ".join(
        f'<a href="../downloads/{f}" download>{n}</a>' for f, n in files.items()
    )
    return (
        f'<p class="rc-toolbar">Download: {links}<br>Computed at {settings.size} size '
        f"({SIZE_NOTES[settings.size]}), from seed {settings.seed}.</p>"
    )
