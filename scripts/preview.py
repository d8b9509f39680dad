"""Run one chapter, listed in the contents or not, and write it out as text and pictures.

``python scripts/preview.py NAME``, from the book's folder.
"""

import argparse
import shutil
import sys
from pathlib import Path

from retailcausal.publishing import prose, records, rendering, sources
from retailcausal.publishing.execution import Chapter, execute_all
from retailcausal.publishing.settings import BuildSettings


def as_text(chapter: Chapter) -> str:
    """The chapter's prose with its numbers, and its code with its outputs."""
    parts = []
    for cell in chapter.notebook.cells:
        code = cell.cell_type == "code"
        parts.append(f"```python\n{cell.source}\n```" if code else prose.filled(cell))
        for output in cell.get("outputs", ()):
            text = output.get("text") or output.data.get("text/plain", "")
            parts.append(f"```{output.get('name', 'output')}\n{text.rstrip()}\n```")
    return "\n\n".join([*parts, f"Exported: {chapter.exports}\n"])


def preview(name: str, settings: BuildSettings) -> bool:
    """Write the chapter into ``_build/preview/NAME``. Returns whether all is well."""
    (chapter,) = execute_all([f"notebooks/{name}"], Path.cwd(), settings)
    folder = Path("_build", "preview", name)
    shutil.rmtree(folder, ignore_errors=True)
    _, images = rendering.extract_figures(chapter.notebook, name)
    sources.write(folder, {**images, f"{name}.md": as_text(chapter).encode()})
    problems = chapter.errors + [f"findings/{name}.py, {line}" for line in chapter.lapsed]
    for row in records.claims(chapter.notebook):
        if not row["anchor"]:
            problems.append(f"{row['id']} needs evidence=, the name of a figure or table.")
    for cell in chapter.notebook.cells:
        if cell.cell_type == "markdown" and prose.inside_formula(cell.source):
            problems.append(f"An {{eval}} stands inside a formula: {cell.source[:60]}")
    for output in records.outputs(chapter.notebook):
        if output.get("name") == "stderr":
            problems.append(f"A warning would show on the page: {output.text}")
    print(*problems, sep="\n")
    print(f"{len(problems)} problems, {chapter.seconds:.0f} s of CPU. Read {folder}")
    return not problems


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    for option in ("--size", "--seed", "--dominicks"):
        parser.add_argument(option)
    options = vars(parser.parse_args())
    sys.exit(not preview(options.pop("name"), BuildSettings.resolve(**options)))
