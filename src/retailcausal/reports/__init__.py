"""Both studies on a reader's own data, each with a self-contained HTML report."""

from importlib import import_module
from typing import Any

__all__ = ["ScannerResult", "SurveyResult", "scanner", "survey"]


def __getattr__(name: str) -> Any:
    # Each study is imported on first use, so neither command waits for the other's methods.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    study = name.lower().removesuffix("result")
    return getattr(import_module(f"{__name__}.{study}_study"), name)
