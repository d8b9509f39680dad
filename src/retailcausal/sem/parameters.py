"""Complete a model with the parameters that lavaan's ``sem()`` adds by default."""

import math
from collections import Counter
from dataclasses import replace
from itertools import combinations, combinations_with_replacement

from retailcausal.checks import InputError
from retailcausal.sem.syntax import Model, Term


def parameter_table(
    model: Model, std_lv: bool, means: bool, orthogonal: bool, growth: bool
) -> tuple[Term, ...]:
    """Every parameter, in lavaan's order. ``fixed`` is None for a free one.

    The covariates' own moments are left free here, for the data to fix.
    """
    written = _written(model, std_lv)
    added = _covariances(model, std_lv, orthogonal)
    if means or growth or model.names("~1", "lhs"):
        free = model.latent + model.covariates if growth else model.observed
        added += [
            Term(name, "~1", "", fixed=None if name in free else 0.0)
            for name in model.observed + model.latent
        ]
    taken = {term.cell for term in written}
    return _share_fixed_values(written + [t for t in added if t.cell not in taken])


def _written(model: Model, std_lv: bool) -> list[Term]:
    """The user's terms. A factor takes its scale from its first indicator."""
    place = {name: i for i, name in enumerate(model.latent + model.observed)}
    terms = []
    for term in model.terms:
        if term.op == "~~" and place[term.lhs] > place[term.rhs]:
            term = replace(term, lhs=term.rhs, rhs=term.lhs)
        if std_lv:
            sets_scale = term.op == "~~" and term.lhs == term.rhs in model.latent
        else:
            sets_scale = term.op == "=~" and term.rhs == model.indicators[term.lhs][0]
        if term.fixed is None and sets_scale:
            term = replace(term, fixed=1.0 if term.start is None else term.start)
        elif term.fixed is not None and math.isnan(term.fixed):
            term = replace(term, fixed=None)
        terms.append(term)
    return terms


def _covariances(model: Model, std_lv: bool, orthogonal: bool) -> list[Term]:
    given = model.covariates
    measures = Counter(name for names in model.indicators.values() for name in names)
    effects, causes = model.names("~", "lhs"), model.names("~", "rhs")

    fixed_variance = dict.fromkeys(model.latent, 1.0) if std_lv else {}
    for first, *others in model.indicators.values():
        if not others and measures[first] == 1:
            fixed_variance[first] = 0.0  # a lone indicator is its factor
    terms = [
        Term(name, "~~", name, fixed=fixed_variance.get(name))
        for name in model.observed + model.latent
        if name not in given
    ]

    roots = [f for f in model.latent if f not in measures and f not in effects]
    final = set(effects).difference(measures, causes)
    ends = [name for name in model.latent + model.observed if name in final]
    for a, b in [*combinations(roots, 2), *combinations(ends, 2)]:
        apart = orthogonal and a in model.latent and b in model.latent
        terms.append(Term(a, "~~", b, fixed=0.0 if apart else None))
    return terms + [Term(a, "~~", b) for a, b in combinations_with_replacement(given, 2)]


def _share_fixed_values(terms: list[Term]) -> tuple[Term, ...]:
    """Terms with one label are equal, so if one is fixed, all are."""
    values: dict[str, float] = {}
    for term in terms:
        if not term.label or term.fixed is None:
            continue
        if values.setdefault(term.label, term.fixed) != term.fixed:
            raise InputError(
                f"Line {term.line} of the model: the label {term.label!r} is fixed at two "
                "different values. Use two labels."
            )
    return tuple(
        replace(t, fixed=values[t.label]) if t.label in values else t for t in terms
    )
