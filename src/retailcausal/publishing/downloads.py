"""The copies of a chapter that readers and students take away."""

import ast
from itertools import groupby
from pathlib import Path

from nbformat import NotebookNode

from retailcausal.publishing import notebooks
from retailcausal.publishing.notebooks import new_cell, tags
from retailcausal.publishing.settings import BuildSettings, repository_url

PACKAGE_CHECK = """\
# This chapter needs the retailcausal package. The numbers in its prose come from
# the book's build ({size} size, seed {seed}) and do not follow your changes.
from importlib.util import find_spec

if find_spec("retailcausal") is None:
    raise ModuleNotFoundError(
        "Install retailcausal, then restart the kernel. "
        {remedy!r}
    )"""


def write_downloads(
    notebook: NotebookNode, stem: str, site: Path, settings: BuildSettings
) -> None:
    """Write a chapter as ``.ipynb`` and ``.py``, and as a notebook without solutions."""
    reader = reader_copy(notebook, settings)
    copies = {
        f"{stem}.ipynb": reader,
        f"{stem}.py": reader,
        f"student/{stem}.ipynb": student_copy(reader),
    }
    for name, copy in copies.items():
        path = site / "downloads" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(notebooks.as_text(copy, path.suffix), encoding="utf-8")


def reader_copy(notebook: NotebookNode, settings: BuildSettings) -> NotebookNode:
    """The chapter without outputs or checks, opened by a cell that looks for the package."""
    url = repository_url()
    remedy = (
        f"Run: python -m pip install git+{url}"
        if url
        else "In a copy of the project's folder, run: python -m pip install ."
    )
    check = PACKAGE_CHECK.format(size=settings.size, seed=settings.seed, remedy=remedy)
    cells = [
        new_cell(cell.cell_type, cell.source, *tags(cell))
        for cell in notebooks.without(notebook, "check").cells
        if not _only_glues(cell)
    ]
    return notebooks.assemble([new_cell("code", check), *cells])


def student_copy(notebook: NotebookNode) -> NotebookNode:
    """The notebook with an empty cell in place of each solution."""
    cells: list[NotebookNode] = []
    for is_solution, run in groupby(
        notebook.cells, key=lambda cell: "solution" in tags(cell)
    ):
        cells += [new_cell("code", "# Your answer")] if is_solution else run
    return notebooks.assemble(cells)


def _only_glues(cell: NotebookNode) -> bool:
    """Whether a hidden cell does nothing but feed the prose, which a download has filled in."""
    if "remove-cell" not in tags(cell) or cell.cell_type != "code":
        return False
    statements = ast.parse(cell.source).body
    return all(ast.unparse(statement).startswith("page.glue(") for statement in statements)
