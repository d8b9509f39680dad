"""Read and write chapters."""

import hashlib
import json
from copy import deepcopy
from pathlib import Path
from typing import Any

import jupytext
import nbformat
from nbformat import NotebookNode

from retailcausal.errors import BuildError

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def read(path: Path) -> NotebookNode:
    """A chapter from either file of its pair, without outputs."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        cells = jupytext.reads(
            text, "py:percent" if path.suffix == ".py" else "ipynb"
        ).cells
    except ValueError as error:
        raise BuildError(f"{path} cannot be read as a notebook: {error}") from error
    return assemble([new_cell(cell.cell_type, cell.source, *tags(cell)) for cell in cells])


def new_cell(kind: str, source: str, *cell_tags: str) -> NotebookNode:
    """A code, Markdown or raw cell."""
    metadata = {"tags": list(cell_tags)} if cell_tags else {}
    return getattr(nbformat.v4, f"new_{kind}_cell")(source, metadata=metadata)


def assemble(cells: list[NotebookNode]) -> NotebookNode:
    """A notebook of these cells, with ids that do not change from run to run."""
    cells = deepcopy(cells)
    for position, cell in enumerate(cells):
        cell.id = f"cell-{position}"
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    return nbformat.v4.new_notebook(cells=cells, metadata=metadata)


def tags(cell: NotebookNode) -> list[str]:
    """A cell's tags."""
    return cell.metadata.get("tags", [])


def as_bytes(cells: list[NotebookNode]) -> bytes:
    """The ``.ipynb`` file of a notebook of these cells."""
    return f"{nbformat.writes(assemble(cells))}\n".encode()


def digest(*parts: Any) -> str:
    """A short hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:20]


def content(notebook: NotebookNode) -> str:
    """A hash of what an author wrote, which running or saving a notebook does not change."""
    return digest([(cell.cell_type, cell.source, tags(cell)) for cell in notebook.cells])
