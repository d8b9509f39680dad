"""Estimates as tables, with the defined parameters below the model's own."""

from typing import Any

import numpy as np
from scipy import special

from retailcausal.sem.expressions import evaluate
from retailcausal.sem.ram import Ram
from retailcausal.sem.syntax import Model


def row_names(model: Model, ram: Ram) -> dict[str, Any]:
    """The columns ``lhs``, ``op``, ``rhs`` and ``label``."""
    rows = [(term.lhs, term.op, term.rhs, term.label) for term in ram.terms]
    rows += [(name, ":=", text, name) for name, text, _ in model.definitions]
    columns = map(list, zip(*rows, strict=True))
    return dict(zip(("lhs", "op", "rhs", "label"), columns, strict=True))


def with_defined(model: Model, ram: Ram, values: np.ndarray) -> np.ndarray:
    """The terms' values, followed by those of the defined parameters."""
    if not model.definitions:
        return values
    # A label stands for the first term that bears it.
    labelled = {t.label: values[..., i] for i, t in list(enumerate(ram.terms))[::-1]}
    for name, _, expression in model.definitions:
        labelled[name] = np.broadcast_to(evaluate(expression, labelled), values.shape[:-1])
    defined = np.stack([labelled[name] for name, _, _ in model.definitions], axis=-1)
    return np.concatenate([values, defined], axis=-1)


def wald_columns(estimate: np.ndarray, se: np.ndarray) -> dict[str, np.ndarray]:
    """``se``, ``z``, ``pvalue`` and the 95% interval. A fixed value has no test."""
    se = np.where(np.isfinite(estimate), se, np.nan)
    z, margin = estimate / np.where(se > 0, se, np.nan), special.ndtri(0.975) * se
    return {
        "se": se,
        "z": z,
        "pvalue": 2 * special.ndtr(-np.abs(z)),
        "ci_lower": estimate - margin,
        "ci_upper": estimate + margin,
    }
