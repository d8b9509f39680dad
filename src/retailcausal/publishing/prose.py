"""The computed values in prose: a chapter's expressions, and what other pages quote."""

import ast
import re
from collections.abc import Mapping
from typing import Any

EXPRESSION = re.compile(r"\{eval\}`([^`]+)`")
QUOTATION = re.compile(r"\{\{ ([\w.:-]+) \}\}")
FORMULA = re.compile(r"\$\$.*?\$\$|(?<!\\)\$(?!\s)[^$\n]*[^$\s\\]\$", re.DOTALL)


def expressions(markdown: str) -> list[str]:
    """The Python in each of the text's ``{eval}`` roles."""
    return EXPRESSION.findall(markdown)


def shown(reply: Mapping[str, Any]) -> str:
    """A kernel's answer to an expression, as JupyterLab shows it in a sentence."""
    if reply["status"] != "ok":
        raise ValueError(f"{reply['ename']}: {reply['evalue']}")
    text = reply["data"]["text/plain"]
    if not re.fullmatch(r"-?\d+|'.*'|\".*\"", text):
        raise ValueError(f'{text[:40]} is not text or a whole number. Write f"{{x:.2f}}".')
    return str(ast.literal_eval(text))


def inside_formula(markdown: str) -> bool:
    """Whether an expression stands between dollar signs, where JupyterLab cannot see it."""
    return any("\0" in found for found in FORMULA.findall(EXPRESSION.sub("\0", markdown)))


def fill(text: str, mark: re.Pattern[str], values: Mapping[str, str]) -> str:
    """Replace each mark by its value, or by ``??`` if it has none."""
    # At the start of a line, a value of 1 that ends a sentence would open a numbered list.
    text = re.sub(rf"(?<=\S)\n *(?={mark.pattern}[.)])", " ", text)
    return mark.sub(lambda match: values.get(match[1], "??"), text)


def filled(cell: Any) -> str:
    """The text of a Markdown cell that has run, with its values in place."""
    return fill(cell.source, EXPRESSION, cell.metadata.get("computed", {}))
