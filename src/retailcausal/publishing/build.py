"""Build the book: copy out, execute, glue, and hand the pages to Jupyter Book."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from retailcausal.errors import BuildError
from retailcausal.publishing import ledger, notebooks, prose, rendering, sources
from retailcausal.publishing.downloads import write_downloads
from retailcausal.publishing.execution import Chapter, execute_all
from retailcausal.publishing.settings import OWN_DATA_CHAPTER, BuildSettings, repository_url

# The theme's hints to fetch its icons early are errors in a page opened from disk.
FONT_PRELOAD = re.compile(rb'<link rel="preload" as="font"[^>]*>')


def build_book(
    directory: str | Path = ".",
    size: str | None = None,
    seed: int | None = None,
    dominicks: str | Path | None = None,
) -> Path:
    """Build the book in ``directory``, and return the path of its front page.

    Outside a checkout the sources are copied there first. A build that fails or
    is interrupted leaves the last good site as it was.
    """
    settings = BuildSettings.resolve(size, seed, Path(dominicks) if dominicks else None)
    folder = Path(directory).resolve()
    for name in sources.copy_out(folder):
        print(f"Keeping your edited {name}")
    toc = _read_yaml(folder / "_toc.yml")
    if settings.dominicks:
        # It closes the last numbered part, so that no chapter's number changes.
        toc["parts"][-2]["chapters"].append({"file": OWN_DATA_CHAPTER})
    names = [name for name in _listed(toc) if name.startswith("notebooks/")]
    build = folder / "_build"
    print(f"Running {len(names)} chapters at {settings.size} size", flush=True)
    done = {}
    for chapter in execute_all(names, folder, settings):
        done[chapter.name] = chapter
        print(f"  {chapter.name}: {'unchanged' if chapter.cached else 'ran'}", flush=True)
        for line in chapter.lapsed:
            print(f"    A finding no longer holds: {line}")
    if failed := [f"The chapter {n} failed.\n{e}" for n in names for e in done[n].errors]:
        raise BuildError("\n\n".join(failed))
    chapters = {name: done[name] for name in names}
    print("Writing the pages", flush=True)
    write_site(chapters, toc, folder, settings, build / "html")
    return build / "html" / "index.html"


def write_site(
    chapters: Mapping[str, Chapter],
    toc: dict[str, Any],
    folder: Path,
    settings: BuildSettings,
    destination: Path,
) -> None:
    """Render executed chapters and the prose pages, then put the site in place whole."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(
        dir=destination.parent, prefix="unfinished-"
    ) as scratch:
        stage, site = Path(scratch) / "source", Path(scratch) / "_build" / "html"
        site.mkdir(parents=True)
        rows = ledger.gather({name: c.notebook for name, c in chapters.items()})
        ledger.write_csv(rows, site / "claims.csv")
        values = {
            "size": settings.size,
            "seed": str(settings.seed),
            **ledger.page_values(rows),
        }
        for name, chapter in chapters.items():
            values |= _stage_chapter(name, chapter, stage, site, settings)
        for path in sources.files(folder, *sources.SOURCES):
            name, data = path.relative_to(folder).as_posix(), path.read_bytes()
            if name.removesuffix(".md") in _listed(toc):
                data = prose.fill(
                    data.decode("utf-8-sig"), prose.QUOTATION, values
                ).encode()
            _write(stage / name, data)
        _write(stage / "_toc.yml", yaml.safe_dump(toc).encode())
        _write(stage / "_config.yml", yaml.safe_dump(_config(folder)).encode())
        _run_jupyter_book(stage, Path(scratch))
        for page in site.rglob("*.html"):
            page.write_bytes(FONT_PRELOAD.sub(b"", page.read_bytes()))
        if destination.exists():
            shutil.move(destination, Path(scratch) / "previous")
        shutil.move(site, destination)


def _stage_chapter(
    name: str, chapter: Chapter, stage: Path, site: Path, settings: BuildSettings
) -> dict[str, str]:
    """Write a chapter's page and downloads. Returns what other pages may glue from it."""
    stem, glued, notebook = Path(name).name, chapter.exports, chapter.notebook
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = prose.filled(cell)
    figures = rendering.extract_figures(notebook, stem, site)
    write_downloads(notebook, stem, site, settings)
    page = rendering.book_page(notebook, stem, settings)
    _write(stage / f"{name}.ipynb", notebooks.as_text(page, ".ipynb").encode())
    return {
        **{f"{stem}.{key}": value for key, value in glued.items()},
        **{f"figure:{stem}.{key}": html for key, html in figures.items()},
    }


def _config(folder: Path) -> dict[str, Any]:
    """``_config.yml``, with repository and launch buttons if a workflow gives an address."""
    config = _read_yaml(folder / "_config.yml")
    if url := repository_url():
        config["sphinx"]["config"]["html_theme_options"] |= {
            "repository_url": url,
            "repository_branch": os.environ.get("GITHUB_REF_NAME", "main"),
            "use_repository_button": True,
            "launch_buttons": {
                "binderhub_url": "https://mybinder.org",
                "notebook_interface": "jupyterlab",
            },
        }
    return config


def _run_jupyter_book(stage: Path, output: Path) -> None:
    entry = "from jupyter_book.cli.main import main; main()"
    options = ["--path-output", str(output), "--warningiserror", "--keep-going", "--quiet"]
    command = [sys.executable, "-X", "utf8", "-c", entry, "build", str(stage), *options]
    environment = {**os.environ, "NO_COLOR": "1"}
    done = subprocess.run(command, capture_output=True, encoding="utf-8", env=environment)
    if done.returncode:
        # When Sphinx has warned, Jupyter Book adds a traceback that says nothing more.
        warnings = done.stderr.partition("Traceback (most recent call last)")[0].strip()
        report = (warnings or done.stderr).replace(f"{stage}{os.sep}", "")
        raise BuildError(f"Sphinx could not build the pages cleanly:\n{report}")


def _listed(entry: Any) -> Iterator[str]:
    """Every page that a table of contents names, in order."""
    for key, value in entry.items():
        if key in ("root", "file"):
            yield value.removesuffix(Path(value).suffix)
        elif key in ("parts", "chapters", "sections"):
            for child in value:
                yield from _listed(child)


def _read_yaml(path: Path) -> dict[str, Any]:
    try:
        return yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise BuildError(f"{path} is not valid YAML: {error}") from error


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
