"""Run chapters side by side, each in a fresh kernel, as a reader would in JupyterLab."""

import importlib
import json
import os
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

import nbformat
from joblib import cpu_count
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode

from retailcausal.publishing import cache, notebooks, prose, sources
from retailcausal.publishing.settings import OWN_DATA_CHAPTER, BuildSettings

MOST_KERNELS = 4
# Chapters run side by side and their matrices are small, so threads only get in the way.
KERNEL_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "TQDM_DISABLE": "1",
}
KERNEL_SIDE = "__import__('importlib').import_module('retailcausal.publishing.kernel')"


@dataclass(frozen=True)
class Chapter:
    """A chapter that has run. Each Markdown cell has its values in ``metadata.computed``."""

    name: str
    notebook: NotebookNode
    errors: list[str]
    lapsed: list[str]
    """The findings that no longer hold."""
    exports: dict[str, str]
    seconds: float
    """The kernel's CPU time."""
    cached: bool


def execute_all(
    names: Sequence[str], folder: Path, settings: BuildSettings
) -> Iterator[Chapter]:
    """Run the chapters that the cache does not hold, and give each as it is ready."""
    chapters = [(name, sources.read_chapter(folder, name)) for name in names]
    common = cache.common_inputs(folder)
    # Matplotlib announces the building of its font cache, which must not reach a page.
    importlib.import_module("matplotlib.font_manager")
    with ThreadPool(min(cpu_count(), MOST_KERNELS)) as pool:
        # The later chapters are the slow ones, so they start first.
        yield from pool.imap_unordered(
            lambda pair: _execute(*pair, folder, settings, common), reversed(chapters)
        )


def _execute(
    name: str, notebook: NotebookNode, folder: Path, settings: BuildSettings, common: Any
) -> Chapter:
    stem = Path(name).name
    checks = folder / "findings" / f"{stem}.py"
    findings = checks.read_text(encoding="utf-8-sig") if checks.exists() else ""
    if name != OWN_DATA_CHAPTER:
        settings = replace(settings, dominicks=None)
    data = (
        cache.stamps(sources.files(settings.dominicks, ".")) if settings.dominicks else {}
    )
    cells = [cell for cell in notebook.cells if _work(cell)]
    work = [_work(cell) for cell in cells]
    key = notebooks.digest(common, data, settings.environment(), work, findings)
    entry = (
        folder / "_build" / "cache" / f"{settings.size}-{settings.seed}" / f"{stem}.json"
    )
    results = stored = cache.load(entry, key)
    if results is None:
        started = time.time()
        results = run(cells, findings, (folder / name).parent, settings)
        if not results["errors"]:
            cache.store(entry, key, results, started)
    for cell, result in zip(cells, results["cells"], strict=False):
        if cell.cell_type == "code":
            cell.outputs = nbformat.from_dict(result)
        else:
            cell.metadata.computed = result
    report = {part: results[part] for part in ("errors", "lapsed", "exports", "seconds")}
    return Chapter(name, notebook, cached=stored is not None, **report)


def _work(cell: NotebookNode) -> str | list[str]:
    """What a cell asks of the kernel: its code, or the expressions in its prose."""
    return cell.source if cell.cell_type == "code" else prose.expressions(cell.source)


def run(
    cells: list[NotebookNode], findings: str, directory: Path, settings: BuildSettings
) -> dict[str, Any]:
    """Execute cells and then findings, in a new kernel of this very interpreter."""
    client = NotebookClient(
        notebooks.assemble(cells),
        timeout=None,
        startup_timeout=300,
        coalesce_streams=True,
        extra_arguments=["--log-level=CRITICAL", "--HistoryManager.hist_file=:memory:"],
    )
    client.km = client.create_kernel_manager()
    # With no folders to search, "python3" cannot mean another environment's kernel.
    client.km.kernel_spec_manager = KernelSpecManager(kernel_dirs=[])
    environment = {**os.environ, **KERNEL_ENVIRONMENT, **settings.environment()}
    environment.pop("MPLBACKEND", None)
    done: list[Any] = []
    errors: list[str] = []
    report = {"lapsed": [], "exports": {}, "seconds": 0.0}
    with client.setup_kernel(cwd=str(directory), env=environment):
        _evaluate(client, [f"{KERNEL_SIDE}.watch() or ''"], errors)
        try:
            for index, cell in enumerate(client.nb.cells):
                if cell.cell_type == "code":
                    done.append(client.execute_cell(cell, index).outputs)
                else:
                    done.append(_evaluate(client, prose.expressions(cell.source), errors))
            last = f"{KERNEL_SIDE}.finish({findings!r}, globals())"
            report |= json.loads(_evaluate(client, [last], errors).get(last, "{}"))
        except (CellExecutionError, DeadKernelError) as error:
            errors.append(re.sub(r"\x1b\[[\d;]*m", "", str(error)))
    return {**report, "cells": done, "errors": errors}


def _evaluate(client: Any, expressions: list[str], errors: list[str]) -> dict[str, str]:
    """Ask the kernel for values, through the request that jupyterlab-myst also uses."""
    request = client.kc.execute("", user_expressions={e: e for e in expressions})
    values, content = {}, client.wait_for_reply(request)["content"]
    for code, reply in content["user_expressions"].items():
        try:
            values[code] = prose.shown(reply)
        except ValueError as error:
            errors.append(f"{{eval}}`{code[:120]}`: {error}")
    return values
