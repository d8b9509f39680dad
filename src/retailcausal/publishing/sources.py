"""Copy the book's sources into a reader's folder, without overwriting their work."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path

from nbformat import NotebookNode

from retailcausal.errors import BuildError, InputError
from retailcausal.publishing import notebooks, prose
from retailcausal.publishing.settings import PACKAGE, bundled

COPIED = (
    "_config.yml",
    "_toc.yml",
    "jupytext.toml",
    "book",
    "findings",
    "benchmarks/results",
)
"""What a build reads, apart from ``notebooks/``."""
MANIFEST = ".retailcausal-copied.json"
"""Hashes of the files as they were copied, which tell a reader's edits from old editions."""
UPGRADE = (
    "{0} is written for the first edition, with page.glue or {{{{ name }}}}. Move {1}.py and "
    "{1}.ipynb out of notebooks/, run 'retailcausal book' (in a clone, check the two files "
    "out again) to get this edition's chapter, and carry your changes into it. In a chapter "
    "of your own, write {{eval}}`expression` for each {{{{ name }}}}, delete the calls of "
    "page.glue, and move the cells tagged 'check' to findings/{1}.py."
)


def write(root: Path, contents: Mapping[str, bytes]) -> None:
    """Write files under ``root``, making their folders."""
    for name, data in contents.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)


def files(root: Path, *names: str) -> Iterator[Path]:
    """The named files and those in the named folders, less hidden files and caches."""
    for name in names:
        for path in sorted([root / name, *(root / name).rglob("*")]):
            hidden = any(
                p.startswith((".", "__pycache__")) for p in path.relative_to(root).parts
            )
            if path.is_file() and not hidden:
                yield path


def copy_out(folder: Path) -> list[str]:
    """Bring ``folder`` up to this edition. Returns the edited files that it left alone.

    A chapter's two files count as one: an edit to either protects both.
    """
    if (folder / "src" / PACKAGE.name).is_dir():  # A checkout holds its own sources.
        return []
    _require_ours(folder)
    manifest, kept = _manifest(folder), []
    folder.mkdir(parents=True, exist_ok=True)
    try:
        for group, cells in _edition(bundled()):
            edited = [
                name
                for name, data in group.items()
                if (folder / name).exists()
                and _hash((folder / name).read_bytes())
                not in (_hash(data), manifest.get(name, {}).get("bytes"))
            ]
            kept += edited
            if not edited:
                write(folder, group)
                manifest |= {
                    n: {"bytes": _hash(d), "cells": cells} for n, d in group.items()
                }
    finally:
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=1), encoding="utf-8")
    return kept


def read_chapter(folder: Path, chapter: str) -> NotebookNode:
    """A chapter, from the file of its pair that was edited; the newer, if both were."""
    manifest = _manifest(folder)
    versions = []
    for name in (f"{chapter}.py", f"{chapter}.ipynb"):
        if (folder / name).exists():
            notebook = notebooks.read(folder / name)
            edited = notebooks.content(notebook) != manifest.get(name, {}).get("cells")
            versions.append(((edited, (folder / name).stat().st_mtime), notebook))
    if not versions:
        raise BuildError(f"_toc.yml lists {chapter}, but there is no {chapter}.py.")
    notebook = max(versions, key=lambda version: version[0])[1]
    for cell in notebook.cells:
        marked = cell.cell_type == "markdown" and prose.QUOTATION.search(cell.source)
        if marked or "page.glue(" in cell.source:
            raise BuildError(UPGRADE.format(chapter, Path(chapter).name))
    return notebook


def complete_pairs(folder: Path) -> None:
    """Give each chapter that is only a script the ``.ipynb`` by which Sphinx finds it."""
    for script in folder.glob("notebooks/*.py"):
        twin = script.with_suffix(".ipynb")
        if not twin.exists() and b"# %% [markdown]" in script.read_bytes():
            twin.write_bytes(notebooks.as_bytes(notebooks.read(script).cells))
            script.touch()  # Jupytext will not open a notebook that is newer than its script.


def _edition(root: Path) -> Iterator[tuple[dict[str, bytes], str]]:
    """Each group of files that is copied as one, and the hash of its cells if it has any."""
    for path in files(root, *COPIED):
        yield {path.relative_to(root).as_posix(): path.read_bytes()}, ""
    for path in sorted((root / "notebooks").glob("*.py")):
        notebook = notebooks.read(path)
        pair = {
            f"notebooks/{path.stem}.ipynb": notebooks.as_bytes(notebook.cells),
            f"notebooks/{path.name}": path.read_bytes(),
        }
        yield pair, notebooks.content(notebook)


def _require_ours(folder: Path) -> None:
    if folder.is_file():
        raise InputError(f"{folder} is a file. Name a folder for the book.")
    taken = [
        name for name in ("_config.yml", "_toc.yml", "_build") if (folder / name).exists()
    ]
    if taken and not (folder / MANIFEST).exists():
        raise InputError(
            f"{folder} holds another project's {taken[0]}. Name a new folder, as in "
            "'retailcausal book my-book'."
        )


def _manifest(folder: Path) -> dict[str, dict[str, str]]:
    path = folder / MANIFEST
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]
