"""Import a package's names on first use, so that a program pays only for what it calls."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def on_first_use(package: str, *modules: str, **homes: str) -> Callable[[str], Any]:
    """A ``__getattr__`` for a package's ``modules``, and for names that live in ``homes``."""

    def find(name: str) -> Any:
        if name in modules:
            return import_module(f"{package}.{name}")
        if name in homes:
            return getattr(import_module(f"{package}.{homes[name]}"), name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find
