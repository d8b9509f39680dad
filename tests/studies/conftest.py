import ast
from pathlib import Path

import pytest

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


@pytest.fixture(scope="session")
def from_chapter():
    """Gives the named constants and functions of a chapter, without running the rest of it."""

    def load(chapter, *wanted):
        names = {}
        for statement in ast.parse((NOTEBOOKS / f"{chapter}.py").read_bytes()).body:
            match statement:
                case ast.FunctionDef(name) | ast.Assign([ast.Name(name)]) if name in wanted:
                    exec(ast.unparse(statement), names)
                case ast.Import() | ast.ImportFrom():
                    exec(ast.unparse(statement), names)
        return [names[name] for name in wanted]

    return load
