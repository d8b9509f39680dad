"""The search index: the prose of each section, and the glossary's terms that it teaches.

Sphinx's own index knows only whole pages. ``book/_static/searchtools.js`` reads this one.
"""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup

GLOSSARY = "book/glossary"
NOT_PROSE = ".headerlink, .section-number, .rc-toolbar, pre, summary, div.math, .dataframe"


def index(site: Path, pages: Iterable[str]) -> bytes:
    """A script that holds an entry for each section and documented name of the site."""
    entries: dict[str, dict[str, Any]] = {}
    taught = []
    for page in pages:
        html = (site / f"{page}.html").read_text(encoding="utf-8")
        body = html[html.index("<article") : html.rindex("</article>")]
        article: Any = BeautifulSoup(body, "html.parser")
        for element in article.select(NOT_PROSE):
            element.extract()
        for block in article.find_all(["p", "dt", "dd"]):
            block.append(" ")  # A claim's card has no space between them.
        for formula in article.select("span.math"):
            formula.string = re.sub(r"\\[()]|[\\{}]", "", formula.text)
        if page == GLOSSARY:
            taught = [(_text(term), _lesson(term)) for term in article.select("dt")]
        chapter = _text(article.h1)
        # From the end, so that each part is taken out before the one that holds it.
        for part in reversed(article.select("section[id], dl.py:has(> dt[id])")):
            head = part.extract().find(["h1", "h2", "h3", "h4", "h5", "h6", "dt"]).extract()
            name = head.get("id")
            entries[f"{page}.html#{name or part['id']}"] = {
                "chapter": chapter,
                "title": name or _text(head),
                "text": _text(part),
                "terms": [],
            }
    for term, address in taught:
        if address in entries:
            entries[address]["terms"] += [term, *re.split(r" *[(),;] *", term)]
    return f"Search.setIndex({json.dumps(entries)})".encode()


def _lesson(term: Any) -> str:
    link = term.find_next_sibling("dd").select_one("a[href^='../notebooks/']")
    return link["href"].removeprefix("../") if link else ""


def _text(element: Any) -> str:
    return " ".join(element.text.split())
