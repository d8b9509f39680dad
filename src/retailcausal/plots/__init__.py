"""Figures, in one style. Each is in the module that names its subject."""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    if name in ("graphs", "paths", "responses", "style"):
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
