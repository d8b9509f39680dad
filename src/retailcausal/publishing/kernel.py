"""What the build does inside a chapter's kernel: watch its files, and check its findings."""

import ast
import json
import os
import sys
from pathlib import Path
from typing import Any

_read: set[str] = set()
_written: set[str] = set()


def watch() -> None:
    """From now on, note each file that Python opens."""

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            path, _, flags = arguments
            opened = _written if flags & (os.O_WRONLY | os.O_RDWR) else _read
            opened.add(os.path.abspath(os.fsdecode(path)))

    sys.addaudithook(note)


def finish(findings: str, names: dict[str, Any]) -> str:
    """Check a chapter's findings against its names, and report on the run in JSON.

    Each statement runs by itself, so that one finding that fails hides no other.
    """
    exports: dict[str, Any] = {}
    names, lapsed = {**names, "export": exports.update}, []
    for statement in ast.parse(findings).body:
        try:
            exec(compile(ast.Module([statement], []), "findings", "exec"), names)
        except Exception as error:
            code = ast.unparse(statement).partition("\n")[0]
            lapsed.append(f"line {statement.lineno}: {code} ({error!r})")
    modules = [vars(m).get("__file__") for m in list(sys.modules.values()) if m]
    used = {Path(path) for path in (_read - _written).union(filter(None, modules))}
    report = {
        "exports": {name: str(value) for name, value in exports.items()},
        "lapsed": lapsed,
        "used": sorted(str(path) for path in used if "__pycache__" not in path.parts),
        "seconds": sum(os.times()[:4]),
    }
    return json.dumps(report)
