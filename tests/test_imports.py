"""Imports point one way, with no cycle among files."""

import ast
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest

import retailcausal

PACKAGE = Path(retailcausal.__file__).parent
# From the top. What is not named here is shared, and lies beneath them all.
LAYERS = [
    {"__main__", "cli"},
    {"studies", "publishing"},
    {"reports"},
    {"plots"},
    {"discovery", "panel", "sem", "network"},
]
FILES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    ): path
    for path in PACKAGE.rglob("*.py")
    if "_book" not in path.parts
}


def imported(node):
    """The package's modules that the statements under a node import, lazily or not."""
    for part in ast.walk(node):
        if isinstance(part, ast.Import):
            yield from (alias.name for alias in part.names if alias.name in FILES)
        elif isinstance(part, ast.ImportFrom):
            assert part.level == 0, "Write imports in full"
            for name in (f"{part.module}.{alias.name}" for alias in part.names):
                if part.module in FILES:
                    yield name if name in FILES else part.module


TREES = {name: ast.parse(path.read_bytes()) for name, path in FILES.items()}
IMPORTS = nx.DiGraph(
    (name, other) for name, tree in TREES.items() for other in imported(tree)
)


def depth(module):
    part = [*module.split("."), ""][1]
    return next((i for i, layer in enumerate(LAYERS) if part in layer), len(LAYERS))


def test_no_cycle_among_files():
    assert len(IMPORTS) > 50
    assert list(nx.simple_cycles(IMPORTS)) == []


def test_no_file_imports_from_a_layer_above_it():
    assert [(user, used) for user, used in IMPORTS.edges if depth(used) < depth(user)] == []


def test_only_notebooks_import_studies():
    assert [
        (a, b) for a, b in IMPORTS.edges if ".studies" in b and ".studies" not in a
    ] == []


def test_studies_are_imported_at_the_top_of_a_file():
    """The book's cache would not see an import that only a worker process makes."""
    for name, tree in TREES.items():
        for function in (n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef)):
            assert not any(".studies" in module for module in imported(function)), name


def test_importing_the_package_loads_neither_jax_nor_matplotlib():
    program = "import retailcausal, sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {"retailcausal", "jax", "matplotlib"}.intersection(loaded) == {"retailcausal"}


API_PAGE = (Path(__file__).parents[1] / "book" / "api.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "name", re.findall(r"\.\. auto\w+:: retailcausal\.([\w.]+)", API_PAGE)
)
def test_a_name_on_the_api_page_imports_as_it_is_written(name):
    assert pkgutil.resolve_name(f"retailcausal.{name}").__doc__
