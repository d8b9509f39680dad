"""Modification indices: the score test of each parameter that the model leaves out."""

from dataclasses import replace
from itertools import combinations, permutations, product

import numpy as np
import pandas as pd

from retailcausal.sem.likelihood import NormalLoss
from retailcausal.sem.ram import Ram
from retailcausal.sem.solution import Solution, inverse, standardise
from retailcausal.sem.syntax import Model, Term

AT_ONCE = 300


def modification_indices(model: Model, solution: Solution) -> pd.DataFrame:
    r"""For each candidate, :math:`n g^2 / v` and the expected change :math:`g / v`.

    :math:`g` is its score, and :math:`v` the part of its expected information that
    the free parameters do not explain.
    """
    ram, point, candidates = solution.ram, solution.point, _candidates(model, solution)
    known, q = inverse(point.expected_information), ram.size
    current = dict(zip((term.cell for term in ram.terms), point.values, strict=True))
    terms = [t if i in ram.free else replace(t, fixed=0.0) for i, t in enumerate(ram.terms)]
    step, rows = AT_ONCE * (5 if point.filled else 1), []
    for start in range(0, len(candidates), step):
        extra = Ram.of(candidates[start : start + step], model.observed, model.latent)
        held = [current.get(term.cell, 0.0) for term in extra.terms]
        both = Ram.of([*terms, *extra.terms], model.observed, model.latent)
        wider = NormalLoss(both, np.r_[point.values, held], solution.data.sample)
        information = wider.expected_information
        own, shared = np.diag(information)[q:], information[q:, :q]
        left = own - np.vecdot(shared @ known, shared)
        change = wider.score[q:] / np.where(left > 1e-7 * own, left, np.nan)
        index = solution.data.n * wider.score[q:] * change
        numbers = index, change, standardise(extra, change, point)
        for term, *row in zip(extra.terms, *numbers, strict=True):
            rows.append((term.lhs, term.op, term.rhs, *row))
    table = pd.DataFrame(rows, columns=["lhs", "op", "rhs", "mi", "epc", "sepc_all"])
    return table.dropna(subset="mi").sort_values("mi", ascending=False, ignore_index=True)


def _candidates(model: Model, solution: Solution) -> list[Term]:
    """The terms that lavaan's ``modindices`` tries: fixed ones, and likely omissions."""
    ram = solution.ram
    given = {ram.names[i] for i in solution.covariates}
    linked = dict.fromkeys(model.names("~", "lhs") + model.names("~", "rhs"))
    measures = set(model.names("=~", "rhs"))
    items = [name for name in model.observed if name in measures]
    modelled = [name for name in model.observed if name not in given]
    loadable = [name for name in modelled if name not in linked]
    terms = [
        Term(t.lhs, t.op, t.rhs) for t, s in zip(ram.terms, ram.slot, strict=True) if s < 0
    ]
    terms += [Term(factor, "=~", item) for factor, item in product(model.latent, loadable)]
    for group in (modelled, model.latent):
        terms += [Term(a, "~~", b) for a, b in combinations(group, 2)]
    terms += [
        Term(effect, "~", cause)
        for effect, cause in permutations(linked, 2)
        if effect not in items or cause not in model.latent
    ]
    free = {ram.terms[i].cell for i in ram.free}
    # Fixed covariates are given, so nothing that would explain them can be tested.
    held = given if solution.fixed_x else ()
    distinct = {t.cell: t for t in terms if t.cell not in free and t.lhs not in held}
    return list(distinct.values())
