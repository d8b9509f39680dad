"""The ``book`` command: copy the sources out, and call Jupyter Book on them."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from retailcausal.errors import BuildError
from retailcausal.publishing import sources
from retailcausal.publishing.settings import BuildSettings

EXTENSION = "retailcausal.publishing.extension"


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
        print(f"Keeping your edited {name}", flush=True)
    if EXTENSION.encode() not in (folder / "_config.yml").read_bytes():
        raise BuildError(
            f"Your _config.yml does not list {EXTENSION}, which runs the chapters. "
            "Rename the file, build again, and carry your changes into the new one."
        )
    site = folder / "_build" / "html"
    site.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=site.parent, prefix="unfinished-") as scratch:
        _run_jupyter_book(folder, scratch, settings)
        if site.exists():
            shutil.move(site, Path(scratch, "previous"))
        shutil.move(Path(scratch, "_build", "html"), site)
    return site / "index.html"


def _run_jupyter_book(folder: Path, output: str, settings: BuildSettings) -> None:
    # Jupyter Book's own messages would name the scratch folder.
    entry = (
        "import click, jupyter_book.cli.main as jb;"
        "click.echo = click.secho = jb._message_box = lambda *_, **__: ''; jb.main()"
    )
    options = ["--path-output", output, "--warningiserror", "--keep-going", "--quiet"]
    done = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", entry, "build", str(folder), *options],
        stderr=subprocess.PIPE,
        encoding="utf-8",
        env={**os.environ, **settings.environment()},
    )
    if done.returncode:
        # After Sphinx's report, Jupyter Book adds a traceback that says nothing more.
        report = done.stderr.partition("\nTraceback (most recent call last):")[0]
        raise BuildError(re.sub(r"\x1b\[[\d;]*m", "", report).strip())
