"""Bayesian neural networks shaped like a causal graph.

Read in this order: ``flipout`` and ``optimisers`` hold the two kinds of inference,
``training`` runs them, ``published`` is Rogers's network, and ``fit`` builds a network
for any graph from ``families`` and ``conditional``. Names are imported on first use,
because JAX and Keras load slowly.
"""

from retailcausal.lazy import on_first_use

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
__getattr__ = on_first_use(__name__, **_HOMES)
__dir__ = __all__.copy
