"""Turn an executed chapter into the notebook that Sphinx renders."""

import re
from base64 import b64decode
from html import escape
from itertools import groupby
from pathlib import Path

from nbformat import NotebookNode

from retailcausal.publishing import ledger, notebooks, prose, records
from retailcausal.publishing.execution import Chapter
from retailcausal.publishing.notebooks import new_cell, tags
from retailcausal.publishing.settings import BuildSettings

SIZE_NOTES = {"seminar": "fewer repetitions than the papers", "paper": "the full protocols"}
IMAGE = re.compile(r'(<img src="data:image/png;base64,([^"]*)"([^>]*)>)')


def extract_figures(
    notebook: NotebookNode, stem: str
) -> tuple[dict[str, str], dict[str, bytes]]:
    """Move a chapter's images out. Returns each figure's HTML by name, and the files."""
    figures, files = {}, {}
    for output in records.outputs(notebook):
        if name := records.record(output).get("figure"):
            html, safe = output.data["text/html"], re.sub(r"[^A-Za-z0-9_-]", "-", name)
            for frame, (tag, data, rest) in enumerate(IMAGE.findall(html)):
                file = f"figures/{stem}-{safe}{f'-{frame}' if frame else ''}.png"
                files[file] = b64decode(data)
                # The link lets a reader on a phone see the figure whole.
                html = html.replace(
                    tag, f'<a href="../{file}"><img src="../{file}"{rest}></a>'
                )
            figures[name] = output.data["text/html"] = html
    return figures, files


def book_page(
    chapter: Chapter, rows: ledger.Ledger, settings: BuildSettings
) -> NotebookNode:
    """The chapter with its toolbar and its numbers, and its solutions folded."""
    cells = []
    for solution, run in groupby(chapter.notebook.cells, lambda c: "solution" in tags(c)):
        parts = [part for cell in run for part in _render(cell, chapter.name, rows)]
        if solution:
            opening = '<details class="rc-solution"><summary>Solution</summary>'
            parts = [
                new_cell("markdown", opening),
                *parts,
                new_cell("markdown", "</details>"),
            ]
        cells += parts
    title, _, rest = cells[0].source.partition("\n")
    cells[0].source = f"{title}\n\n{_toolbar(chapter, settings)}\n\n{rest}"
    return notebooks.assemble(cells)


def _render(cell: NotebookNode, chapter: str, rows: ledger.Ledger) -> list[NotebookNode]:
    """A cell made ready for the page, and after it any prose that its code wrote."""
    if cell.cell_type != "code":
        return [new_cell(cell.cell_type, prose.filled(cell), *tags(cell))]
    shown, written = new_cell("code", cell.source, *tags(cell)), []
    for output in cell.outputs:
        record = output.get("data", {}).pop(records.RECORD, {})
        if "claim" in record:
            output.data["text/html"] = ledger.card(record["claim"], rows, chapter)
        if "text" in record:
            written.append(new_cell("markdown", record["text"]))
        else:
            shown.outputs.append(output)
    return [shown, *written]


def _toolbar(chapter: Chapter, settings: BuildSettings) -> str:
    def link(kind: str, label: str) -> str:
        file = f"{Path(chapter.name).name}{kind}.ipynb"
        return f'<a href="../downloads/{file}" download="{file}">{label}</a>'

    toolbar = (
        f'<p class="rc-toolbar">Download: {link("", "notebook")} · '
        f"{link('-student', 'student notebook')} (no solutions). For JupyterLab: "
        f"{link('-live', 'live notebook')} · {link('-student-live', 'live student notebook')}."
        f"<br>Computed at {settings.size} size ({SIZE_NOTES[settings.size]}), "
        f"from seed {settings.seed}.</p>"
    )
    if chapter.lapsed:
        checks = "".join(f"<li><code>{escape(line)}</code></li>" for line in chapter.lapsed)
        toolbar += (
            '<details class="rc-lapsed"><summary>Some findings that this chapter states in '
            f"words do not hold in this build.</summary><ul>{checks}</ul></details>"
        )
    return toolbar
