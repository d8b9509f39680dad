"""Bayesian neural networks shaped like a causal graph.

Read in this order: ``flipout`` and ``optimisers`` hold the two kinds of inference,
``training`` runs them, ``published`` is Rogers's network, and ``fit`` builds a network
for any graph from ``families`` and ``conditional``. Names are imported on first use,
because JAX and Keras load slowly.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "fit_network": "fit",
    "Network": "result",
    "load_network": "result",
    "sem_dropout": "dropout",
    "DenseFlipout": "layers",
    "Published": "published",
    "PublishedFit": "published_fit",
    "fit_published": "published_fit",
    "READINGS": "published_fit",
    "INITIAL_KL": "published_fit",
    "search": "tuning",
    "tune_published": "tuning",
    "width_grid": "tuning",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(_HOMES)
