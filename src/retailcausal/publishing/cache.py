"""Remember a chapter's results for as long as nothing that made them has changed.

Jupyter Book's own cache sees only a notebook's cells. This one also sees the library,
the installed versions, the settings, and each file that the chapter imported or opened.
"""

import hashlib
import importlib.metadata
import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from retailcausal.publishing import sources
from retailcausal.publishing.settings import PACKAGE

BY_USE = {"studies", "publishing", "_book"}
"""Parts of the package that count only for the chapters that load them."""
LARGE = 10**7
"""Bytes above which a file is known by its size and time, and not by its contents."""


def stamps(paths: Iterable[Path]) -> dict[str, str]:
    """For each path, a string that changes when the file does."""
    return {str(path): _stamp(path) for path in paths}


def _stamp(path: Path) -> str:
    if not path.is_file():
        return ""
    if (status := path.stat()).st_size > LARGE:
        return f"{status.st_size} {status.st_mtime_ns}"
    return hashlib.sha256(path.read_bytes()).hexdigest()


def common_inputs(folder: Path) -> list[Any]:
    """What any chapter may use unseen, through a worker process or a compiled reader."""
    library = [
        path
        for path in sources.files(PACKAGE, ".")
        if BY_USE.isdisjoint(path.relative_to(PACKAGE).parts)
    ]
    beside = [
        path
        for path in sources.files(folder, "notebooks")
        if not path.with_suffix(".ipynb").exists()
    ]
    versions = sorted(f"{d.name} {d.version}" for d in importlib.metadata.distributions())
    return [stamps([*library, *beside]), versions, sys.version]


def load(entry: Path, key: str) -> dict[str, Any] | None:
    """The results stored under this key, unless a file that they used has changed."""
    stored = json.loads(entry.read_bytes()) if entry.exists() else {}
    if stored.get("key") == key and stored["used"] == stamps(map(Path, stored["used"])):
        return stored
    return None


def store(entry: Path, key: str, results: dict[str, Any], started: float) -> None:
    """Keep results, unless a file that they used was edited while the chapter ran."""
    installed = (sys.prefix, sys.base_prefix, "/proc", "/sys", "/dev")
    used = [
        path
        for path in map(Path, results["used"])
        if path.is_relative_to(PACKAGE) or not any(map(path.is_relative_to, installed))
    ]
    if not any(path.is_file() and path.stat().st_mtime > started for path in used):
        entry.parent.mkdir(parents=True, exist_ok=True)
        partial = entry.with_suffix(".partial")
        partial.write_text(json.dumps({**results, "key": key, "used": stamps(used)}))
        partial.replace(entry)
