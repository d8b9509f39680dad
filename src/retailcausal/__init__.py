"""Causal inference from retail data.

Each public name is imported on first use, so ``import retailcausal`` is instant
and a program pays only for the methods that it calls.
"""

from retailcausal.lazy import on_first_use

__version__ = "0.2.0"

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
__getattr__ = on_first_use(__name__, *_PACKAGES, **_HOMES)


def __dir__() -> list[str]:
    return sorted([*_HOMES, *_PACKAGES])
