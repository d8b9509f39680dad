"""The Sphinx extension that runs the chapters and puts their results into the pages.

``_config.yml`` names it, so ``jupyter-book build .`` gives the whole book.
"""

import os
import re
from pathlib import Path
from typing import Any

import nbformat
import yaml
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.errors import SphinxError
from sphinx.util.logging import getLogger

from retailcausal.checks import suggestion
from retailcausal.errors import BuildError, InputError
from retailcausal.publishing import ledger, prose, rendering, search, sources
from retailcausal.publishing.downloads import downloads
from retailcausal.publishing.execution import Chapter, execute_all
from retailcausal.publishing.settings import OWN_DATA_CHAPTER, BuildSettings, repository_url

# The theme's hints to fetch its icons early are errors in a page opened from disk.
FONT_PRELOAD = re.compile(rb'<link rel="preload" as="font"[^>]*>')


class BookError(SphinxError):
    """A fault of the sources, which Sphinx reports without a traceback."""

    category = "The book cannot be built"


class Book:
    """One build: the chapters' pages, the values that other pages quote, and loose files."""

    def __init__(self) -> None:
        self.settings = BuildSettings.resolve()
        self.chapters: dict[str, Chapter] = {}
        self.pages: dict[str, str] = {}
        self.values = {"size": self.settings.size, "seed": str(self.settings.seed)}
        self.files: dict[str, bytes] = {}

    def configure(self, app: Sphinx, config: Any) -> None:
        """Add the chapter on the paper's own data, and the buttons that need an address."""
        sources.complete_pairs(app.srcdir)
        if self.settings.dominicks:
            toc = yaml.safe_load((app.srcdir / config.external_toc_path).read_bytes())
            # It closes the last numbered part, so that no chapter's number changes.
            toc["parts"][-2]["chapters"].append({"file": OWN_DATA_CHAPTER})
            sources.write(app.doctreedir, {"_toc.yml": yaml.safe_dump(toc).encode()})
            config.external_toc_path = (app.doctreedir / "_toc.yml").as_posix()
        if url := repository_url():
            config.html_theme_options |= {
                "repository_url": url,
                "repository_branch": os.environ.get("GITHUB_REF_NAME", "main"),
                "use_repository_button": True,
                "launch_buttons": {
                    "binderhub_url": "https://mybinder.org",
                    "notebook_interface": "jupyterlab",
                },
            }

    def prepare(self, app: Sphinx) -> None:
        """Run the chapters, and make everything that rests on their results."""
        listed = [name.removesuffix(".ipynb") for name in app.config.external_site_map]
        try:
            self._run([n for n in listed if n.startswith("notebooks/")], Path(app.srcdir))
            rows = ledger.gather({n: c.notebook for n, c in self.chapters.items()})
        except (BuildError, InputError) as error:
            raise BookError(error) from None
        self.values |= ledger.page_values(rows)
        self.files["claims.csv"] = ledger.as_csv(rows)
        for name, chapter in self.chapters.items():
            stem = Path(name).name
            figures, images = rendering.extract_figures(chapter.notebook, stem)
            self.files |= images | downloads(chapter.notebook, stem, self.settings)
            self.values |= {f"{stem}.{k}": value for k, value in chapter.exports.items()}
            self.values |= {f"figure:{stem}.{k}": html for k, html in figures.items()}
            page = rendering.book_page(chapter, rows, self.settings)
            self.pages[name] = nbformat.writes(page)

    def _run(self, names: list[str], folder: Path) -> None:
        print(f"Running {len(names)} chapters at {self.settings.size} size", flush=True)
        done = {}
        for chapter in execute_all(names, folder, self.settings):
            done[chapter.name] = chapter
            outcome = "unchanged" if chapter.cached else f"{chapter.seconds:.0f} s of CPU"
            print(
                f"  {chapter.name}: {'FAILED' if chapter.errors else outcome}", flush=True
            )
            for finding in chapter.lapsed:
                print(f"    A finding no longer holds: {finding}", flush=True)
        if failed := [
            f"The chapter {n} failed.\n{e}" for n in names for e in done[n].errors
        ]:
            raise BuildError("\n\n".join(failed))
        self.chapters = {name: done[name] for name in names}

    def read(self, app: Sphinx, name: str, source: list[str]) -> None:
        """Give Sphinx a chapter with its outputs, or a page with the values that it quotes."""
        if name in self.pages:
            source[0] = self.pages[name]
            return
        # A reader's change to a chapter may have cost it an export, and must not stop them.
        changed = [Path(n).name for n, chapter in self.chapters.items() if chapter.lapsed]
        for key in prose.QUOTATION.findall(source[0]):
            if key not in self.values and key.partition(".")[0] not in changed:
                message = (
                    f"No chapter gives {{{{ {key} }}}}. {suggestion(key, self.values)}"
                )
                getLogger(__name__).warning(message, location=name)
        source[0] = prose.fill(source[0], prose.QUOTATION, self.values)

    def finish(self, app: Sphinx, error: Exception | None) -> None:
        """Add the figures, downloads, ledger and search index to the site."""
        if error is None and app.builder.name == "html":
            for page in app.outdir.rglob("*.html"):
                page.write_bytes(FONT_PRELOAD.sub(b"", page.read_bytes()))
            index = search.index(app.outdir, sorted(app.env.found_docs))
            sources.write(app.outdir, {**self.files, "searchindex.js": index})


def keep_tags(app: Sphinx, document: nodes.document) -> None:
    """Stop Sphinx wrapping a numbered formula in ``split``, where MathJax refuses a tag."""
    for formula in document.findall(nodes.math_block):
        if "\\tag" in formula.astext() and not formula["nowrap"]:
            formula["nowrap"] = True
            formula[:] = [nodes.Text(f"\\[{formula.astext()}\\]")]


def setup(app: Sphinx) -> dict[str, Any]:
    """Connect the steps of a build to Sphinx's events."""
    book = Book()
    app.connect("config-inited", book.configure)
    app.connect("builder-inited", book.prepare)
    # Any page may quote any chapter, so all are read afresh. Execution has its own cache.
    app.connect("env-get-outdated", lambda app, env, *changes: env.found_docs)
    app.connect("source-read", book.read)
    app.connect("doctree-read", keep_tags)
    app.connect("build-finished", book.finish)
    return {"parallel_read_safe": True}
