"""The copies of a chapter that readers and students take away.

Their code is the chapter's own, cell for cell, so the build has just run it.
"""

from itertools import groupby

from nbformat import NotebookNode

from retailcausal.publishing import notebooks, prose
from retailcausal.publishing.notebooks import new_cell, tags
from retailcausal.publishing.settings import BuildSettings, repository_url

FIXED = (
    "The numbers in its prose are those of the book ({0.size} size, seed {0.seed}). For "
    "numbers that follow your changes, take the chapter's *live* download to JupyterLab."
)
LIVE = (
    "The numbers in its prose follow your changes when you run all cells in JupyterLab with "
    "jupyterlab-myst. For Colab or VS Code, take the chapter's ordinary download."
)


def downloads(
    notebook: NotebookNode, stem: str, settings: BuildSettings
) -> dict[str, bytes]:
    """A chapter's files in the site: with and without solutions, with fixed or live prose."""
    source = f"git+{url}" if (url := repository_url()) else "PATH-OF-THE-PROJECT"
    needs = f"This notebook needs the retailcausal package: `pip install {source}`."
    files = {}
    for kind, note in (("", FIXED.format(settings)), ("-live", LIVE)):
        cells = [new_cell("markdown", f"> {needs} {note}")]
        for cell in notebook.cells:
            fixed = cell.cell_type == "markdown" and not kind
            text = prose.filled(cell) if fixed else cell.source
            cells.append(new_cell(cell.cell_type, text, *tags(cell)))
        for name, copy in ((kind, cells), (f"-student{kind}", _unsolved(cells))):
            files[f"downloads/{stem}{name}.ipynb"] = notebooks.as_bytes(copy)
    return files


def _unsolved(cells: list[NotebookNode]) -> list[NotebookNode]:
    """The cells, with an empty one in place of each solution."""
    kept: list[NotebookNode] = []
    for is_solution, run in groupby(cells, key=lambda cell: "solution" in tags(cell)):
        kept += [new_cell("code", "# Your answer")] if is_solution else run
    return kept
