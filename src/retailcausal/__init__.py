"""Causal inference from retail data.

Each public name is imported on first use, so ``import retailcausal`` is instant
and a program pays only for the methods that it calls.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "InputError": "errors",
    "pc": "discovery.pc",
    "lingam": "discovery.lingam",
    "var_pc": "discovery",
    "var_lingam": "discovery",
    "factor_analysis": "sem",
    "fit_sem": "sem",
    "fit_network": "network",
    "load_network": "network",
    "scanner": "reports",
    "survey": "reports",
}
_PACKAGES = (
    "data",
    "discovery",
    "network",
    "panel",
    "plots",
    "reports",
    "sem",
    "studies",
    "sweep",
)

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return import_module(f"{__name__}.{name}")
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*_HOMES, *_PACKAGES])
