"""Read a model written in lavaan's syntax."""

import ast
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from retailcausal.checks import InputError, listed
from retailcausal.sem.expressions import parse_expression
from retailcausal.sem.tokens import OPERATORS, UNSUPPORTED, USE_LAVAAN, Token, statements

MOST_NAMES = 300
MOST_TERMS = 20_000
MOST_DEFINITIONS = 1_000


@dataclass(frozen=True)
class Term:
    """One parameter. ``fixed`` is its value, NaN for ``NA*``, or None for the default."""

    lhs: str
    op: str
    rhs: str
    label: str = ""
    fixed: float | None = None
    start: float | None = None
    line: int = 0

    def __str__(self) -> str:
        return f"{self.lhs} {self.op} {self.rhs}".strip()

    @property
    def modifiers(self) -> dict[str, Any]:
        """What was written before the term's ``*``."""
        given = {"label": self.label or None, "fixed": self.fixed, "start": self.start}
        return {field: value for field, value in given.items() if value is not None}

    @property
    def cell(self) -> tuple[str, ...]:
        """What the term means, so that ``f =~ x`` and ``x ~ f`` are seen to be one path."""
        if self.op == "=~":
            return ("~", self.rhs, self.lhs)
        pair = (self.lhs, self.rhs)
        return (self.op, *(sorted(pair) if self.op == "~~" else pair))


class Definition(NamedTuple):
    """A defined parameter: ``name := text``."""

    name: str
    text: str
    expression: ast.expr


@dataclass(frozen=True)
class Model:
    """What a model's text says, before any default is added or any data are read."""

    terms: tuple[Term, ...]
    definitions: tuple[Definition, ...] = ()

    def names(self, op: str, side: str) -> tuple[str, ...]:
        """The variables on one side (``"lhs"`` or ``"rhs"``) of an operator."""
        return tuple(dict.fromkeys(getattr(t, side) for t in self.terms if t.op == op))

    @cached_property
    def latent(self) -> tuple[str, ...]:
        """The factors."""
        return self.names("=~", "lhs")

    @cached_property
    def observed(self) -> tuple[str, ...]:
        """The columns that the model needs, in lavaan's order."""
        sides = ("=~ rhs", "~ lhs", "~ rhs", "~~ lhs", "~~ rhs", "~1 lhs")
        named = dict.fromkeys(name for side in sides for name in self.names(*side.split()))
        latent = set(self.latent)
        return tuple(name for name in named if name not in latent)

    @cached_property
    def covariates(self) -> tuple[str, ...]:
        """Observed variables that only predict: the model says nothing else about them."""
        modelled = {t.lhs for t in self.terms} | {t.rhs for t in self.terms if t.op != "~"}
        return tuple(name for name in self.observed if name not in modelled)

    @cached_property
    def indicators(self) -> dict[str, list[str]]:
        """Each factor's indicators. A factor comes after those that measure it."""
        found: dict[str, list[str]] = {factor: [] for factor in self.latent}
        for term in self.terms:
            if term.op == "=~":
                found[term.lhs].append(term.rhs)
        order = TopologicalSorter(found).static_order()
        return {name: found[name] for name in order if name in found}


def parse_model(text: str) -> Model:
    """Parse lavaan's ``=~``, ``~``, ``~~``, ``~ 1`` and ``:=``, or raise ``InputError``.

    A term may carry a fixed value (``0.5*x``), ``NA*`` to free it, a label
    (``a*x``) or ``start(0.5)*``, which frees nothing. Terms with one label are equal.
    ``#`` and ``!`` start comments. A name with spaces or signs goes between backticks.

    >>> model = parse_model("price =~ q2 + q3 + q4; q1 ~ price")
    >>> model.latent, model.observed
    (('price',), ('q2', 'q3', 'q4', 'q1'))
    """
    if not isinstance(text, str):
        raise InputError(
            "The model must be text in lavaan's syntax, such as 'f =~ x1 + x2 + x3', not "
            f"this {type(text).__name__}. The model comes first and the data second."
        )
    terms: dict[tuple[str, ...], Term] = {}
    defining = []
    for tokens in statements(text):
        left, operator, right = _split(tokens)
        if operator.text == ":=":
            defining.append((left, operator, right))
        else:
            for term in _terms(left, operator, right):
                _add(terms, term, operator)
    model = Model(tuple(terms.values()))
    _check_whole(model)
    return replace(model, definitions=_definitions(defining, model))


def _split(tokens: list[Token]) -> tuple[list[Token], Token, list[Token]]:
    """A statement's left side, operator and right side."""
    for token in tokens:
        if token.symbol in UNSUPPORTED:
            raise token.error(UNSUPPORTED[token.symbol])
    places = [i for i, token in enumerate(tokens) if token.symbol in OPERATORS]
    if not places:
        sign = next((t for t in tokens if t.symbol not in ("", "+")), tokens[0])
        nearest = "=~" if "=" in sign.text and ":" not in sign.text else "~"
        nearest = "~~" if "~~" in sign.text else nearest
        problem = (
            f"{sign.text!r} is not an operator. Did you mean {nearest!r}?"
            if sign.symbol
            else f"There is no operator after {sign.text!r}. Is a '+' missing before it?"
        )
        raise sign.error(f"{problem} The operators are {listed(OPERATORS)}.")
    if len(places) > 1:
        raise tokens[places[1]].error(
            "A statement has two operators. Give each statement its own line, and check "
            "that the line before does not end in '+'."
        )
    return tokens[: places[0]], tokens[places[0]], tokens[places[0] + 1 :]


def _pieces(tokens: list[Token], sign: str, operator: Token) -> list[list[Token]]:
    """The runs of tokens between signs."""
    pieces: list[list[Token]] = [[]]
    for token in tokens:
        if token.symbol == sign:
            pieces.append([])
        else:
            pieces[-1].append(token)
    if not all(pieces):
        beside = sign if len(pieces) > 1 else operator.text
        raise [operator, *tokens][-1].error(f"A name is missing beside {beside!r}.")
    return pieces


def _terms(left: list[Token], operator: Token, right: list[Token]) -> Iterator[Term]:
    outcomes = [_name(piece) for piece in _pieces(left, "+", operator)]
    terms = []
    for piece in _pieces(right, "+", operator):
        *modifiers, last = _pieces(piece, "*", operator)
        given = dict(_modifier(tokens) for tokens in modifiers)
        if len(given) < len(modifiers):
            raise last[0].error("A term has two labels or two values. Keep one.")
        if operator.text == "~" and _shape(last) == "number" and last[0].text in ("0", "1"):
            op, rhs = "~1", ""
            given |= {"fixed": 0.0} if last[0].text == "0" else {}
        else:
            op, rhs = operator.text, _name(last)
        terms.append(Term("", op, rhs, line=last[0].line, **given))
    return (replace(term, lhs=lhs) for lhs in outcomes for term in terms)


def _shape(tokens: list[Token]) -> str:
    return " ".join(token.symbol or token.kind for token in tokens)


def _name(tokens: list[Token]) -> str:
    if _shape(tokens) != "name":
        written = " ".join(token.text for token in tokens[:8])
        raise tokens[0].error(
            f"A variable's name is needed, not {written!r}. Join terms with '+', and put "
            "a name between backticks if it has spaces or signs, or starts with a digit."
        )
    return tokens[0].text


def _modifier(tokens: list[Token]) -> tuple[str, Any]:
    """What stands before a ``*``, as a field of :class:`Term` and its value."""
    first, shape = tokens[0], _shape(tokens)
    if shape == "name" and first.text == "NA":
        return "fixed", math.nan
    if shape in ("name", "quoted", "name ( quoted )"):
        label = tokens[len(tokens) // 2].text
        if re.search(r"~|^\.p\d+\.$", label):
            raise first.error(
                f"A term cannot be tied to another by naming it, as {label!r} does. Give "
                "both the same label, as in a*x2 + a*x3."
            )
        if len(tokens) == 1 or first.text == "label":
            return "label", label
    if not shape.startswith("name ("):
        return "fixed", _number(tokens)
    if first.text == "start":
        return "start", _number(tokens[1:])
    advice = f"It gives values for several groups. {USE_LAVAAN}" * (first.text == "c")
    raise first.error(
        f"{first.text}() is not supported. "
        + (advice or "A term may carry a number, NA, a label or start(number).")
    )


def _number(tokens: list[Token]) -> float:
    written = "".join(token.text for token in tokens)
    if _shape(tokens) in ("number", "- number", "( number )", "( - number )"):
        value = float(written.strip("()"))
        if abs(value) < 1e100:
            return value
    raise tokens[0].error(f"{written[:40]!r} before '*' is not a usable number or label.")


def _add(terms: dict[tuple[str, ...], Term], term: Term, operator: Token) -> None:
    """Add a term. ``NA*x + a*x`` names one parameter twice, to give it two modifiers."""
    if term.lhs == term.rhs and term.op != "~~":
        raise operator.error(f"In {term}, a variable points to itself.")
    if len(terms) >= MOST_TERMS:
        raise operator.error(f"A model may have at most {MOST_TERMS:,} terms.")
    if earlier := terms.get(term.cell):
        old, new = earlier.modifiers, term.modifiers
        if earlier.op != term.op or not old | new or old.keys() & new.keys():
            raise operator.error(f"{term} repeats line {earlier.line}. Remove one of them.")
        term = replace(earlier, **new)
    terms[term.cell] = term


def _check_whole(model: Model) -> None:
    if not model.terms:
        raise InputError("The model is empty. Write one such as 'f =~ x1 + x2 + x3'.")
    count = len(model.observed) + len(model.latent)
    if count > MOST_NAMES:
        raise InputError(
            f"The model has {count:,} variables and the limit is {MOST_NAMES}. "
            "Fit it in parts, or sum items into scales."
        )
    try:
        model.indicators  # noqa: B018
    except CycleError as error:
        raise InputError(
            f"The factors {listed(error.args[1][1:])} measure one another. "
            "Write a feedback loop with '~'."
        ) from None


def _definitions(
    defining: list[tuple[list[Token], Token, list[Token]]], model: Model
) -> tuple[Definition, ...]:
    if len(defining) > MOST_DEFINITIONS:
        raise InputError(f"A model may have at most {MOST_DEFINITIONS:,} definitions.")
    labels = dict.fromkeys(term.label for term in model.terms if term.label)
    found = []
    for left, operator, right in defining:
        if _shape(left) != "name":
            raise operator.error("One new name must stand before ':='.")
        name = left[0].text
        if name in labels:
            raise operator.error(f"The label {name!r} is already in use. Choose another.")
        text = "".join(token.text for token in right)
        found.append(Definition(name, text, parse_expression(operator, right, labels)))
        labels[name] = None
    return tuple(found)
