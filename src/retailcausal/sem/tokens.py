"""Split model text into statements, each a list of tokens that know their line."""

import re
from typing import NamedTuple

from retailcausal.checks import InputError

MOST_CHARACTERS = 200_000
USE_LAVAAN = (
    "Ordinal and multi-group models are left to R's lavaan: the book's chapter \"Your own "
    'data" gives the recipe.'
)
OPERATORS = ("=~", "~~", "~", ":=")
UNSUPPORTED = {
    "<~": "Composites (<~) are not supported. Regress on the items, or on their sum.",
    "~*~": f"Scaling factors (~*~) are not supported. {USE_LAVAAN}",
    "|": f"Thresholds (|) are not supported. {USE_LAVAAN}",
    "==": "Equality constraints (==) are not supported. Give the parameters one label, "
    "as in a*x1 + a*x2. A factor is defined with '=~'.",
    "<": "Inequality constraints (<) are not supported. A regression is written with '~'.",
    ">": "Inequality constraints (>) are not supported. A regression is written with '~'.",
    ":": "Interactions, and group: or level: blocks (:), are not supported. Put a "
    f"product in a column of its own. A parameter is defined with ':='. {USE_LAVAAN}",
}
_TOKEN = re.compile(
    r"""(?P<skip>[^\S\n]+|[\#!][^\n]*|\ufeff)
      | (?P<end>[\n;])
      | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<name>(?:[^\W\d]|\.)[\w.]*|`[^`\n]+`)
      | (?P<quoted>"[^"\n]+"|'[^'\n]+')
      | (?P<symbol>~\*~|<~|[=~:]+|.)""",
    re.VERBOSE,
)


class Token(NamedTuple):
    """A number, name, quoted label or symbol."""

    kind: str
    text: str
    line: int

    @property
    def symbol(self) -> str:
        """The text of a symbol, so that a name in backticks never passes for one."""
        return self.text if self.kind == "symbol" else ""

    def error(self, message: str) -> InputError:
        """An error that points to this token's line."""
        return InputError(f"Line {self.line} of the model: {message}")


def statements(text: str) -> list[list[Token]]:
    """The text's statements. A line runs on when a sign joins it to the next."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"The model has {len(text):,} characters and the limit is {MOST_CHARACTERS:,}. "
            "Check that it is model text and not data."
        )
    if re.search(r"""\A\s*['"]|^[ \t]*[\w.]+ *(<-|=)\s*(['"]|paste)""", text, re.MULTILINE):
        raise InputError(
            "The model is wrapped in R code, as in name <- '...'. Keep only the text "
            "between the quotes."
        )
    found: list[list[Token]] = []
    line, gap = 1, ";"
    for match in _TOKEN.finditer(re.sub(r"\r\n?", "\n", text)):
        kind, word = str(match.lastgroup), match.group()
        if kind == "end":
            line += word == "\n"
            gap += word
        elif kind != "skip":
            in_quotes = len(word) > 1 and word[0] in "`\"'"
            token = Token(kind, word[1:-1] if in_quotes else word, line)
            if ";" in gap or (gap and not _joined(found[-1][-1], token)):
                found.append([])
            found[-1].append(token)
            gap = ""
    return found


def _joined(last: Token, first: Token) -> bool:
    return last.symbol not in ("", ")") or first.symbol not in ("", "(")
