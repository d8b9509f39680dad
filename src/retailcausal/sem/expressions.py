"""The arithmetic of defined parameters (``:=``), which is never given to ``eval``."""

import ast
from collections.abc import Callable, Collection, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from retailcausal.checks import suggestion
from retailcausal.sem.tokens import Token

MOST_TOKENS = 300
# Every function takes complex numbers, which is how its derivative is found.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": lambda x: x * np.sign(np.real(x)),
    "atanh": np.arctanh,
    "exp": np.exp,
    "log": np.log,
    "log10": np.log10,
    "plogis": lambda x: 1 / (1 + np.exp(-x)),
    "sqrt": np.sqrt,
    "tanh": np.tanh,
}
_BINARY = {ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply}
_BINARY |= {ast.Div: np.divide, ast.Pow: np.power}


def parse_expression(sign: Token, rest: list[Token], labels: Collection[str]) -> ast.expr:
    """The tokens that follow ``:=``, as a tree. A label appears in it as ``["label"]``."""
    if len(rest) > MOST_TOKENS:
        raise sign.error(
            "The definition is too long or nested too deeply. Split it in two."
        )
    words = []
    for token, following in pairwise([*rest, sign]):
        text, is_name, called = token.text, token.kind == "name", following.symbol == "("
        if is_name and called and text not in FUNCTIONS:
            hint = suggestion(text, FUNCTIONS)
            raise token.error(f"The function {text}() is not supported. {hint}")
        if is_name and not called and text not in labels:
            hint = suggestion(text, labels) if labels else "Label one as in y ~ a*x."
            raise token.error(f"No parameter is labelled {text!r}. {hint}")
        if not (is_name or token.kind == "number" or token.symbol in set("+-*/^()")):
            raise token.error(f"{text!r} is out of place in the definition.")
        words.append(repr([text]) if is_name and not called else text.replace("^", "**"))
    try:
        tree = ast.parse(" ".join(words), mode="eval").body
        evaluate(tree, dict.fromkeys(labels, 1.0))
    except SyntaxError, OverflowError:
        raise sign.error("The definition lacks a number, label, sign or bracket.") from None
    return tree


@np.errstate(all="ignore")
def evaluate(tree: ast.expr, labelled: Mapping[str, Any]) -> Any:
    """The expression's value. It is NaN where undefined, as for the root of -1."""
    match tree:
        case ast.Constant(int(number) | float(number)):
            return float(number)
        case ast.List([ast.Constant(str(label))]):
            return labelled[label]
        case ast.UnaryOp(sign, operand):
            return (-1 if isinstance(sign, ast.USub) else 1) * evaluate(operand, labelled)
        case ast.BinOp(left, sign, right):
            return _BINARY[type(sign)](evaluate(left, labelled), evaluate(right, labelled))
        case ast.Call(ast.Name(name), [argument]):
            return FUNCTIONS[name](evaluate(argument, labelled))
    raise SyntaxError
