"""Gather the chapters' claims into the ledger's page and ``claims.csv``."""

import csv
from collections import Counter
from collections.abc import Mapping
from html import escape
from io import StringIO
from typing import Any

from nbformat import NotebookNode

from retailcausal.errors import BuildError
from retailcausal.publishing import records
from retailcausal.publishing.claims import (
    CSV_COLUMNS,
    PAPERS,
    STAND_IN_RESULTS,
    VERDICTS,
    claim_html,
)
from retailcausal.publishing.settings import OWN_DATA_CHAPTER

type Ledger = Mapping[str, Mapping[str, Any]]


def gather(chapters: Mapping[str, NotebookNode]) -> Ledger:
    """Every claim by its id, with the chapter that judged it.

    The page on the paper's own data replaces a claim's verdict and its evidence,
    and leaves what was found on the stand-in.
    """
    rows: dict[str, Mapping[str, Any]] = {}
    for name, notebook in sorted(chapters.items(), key=lambda c: c[0] == OWN_DATA_CHAPTER):
        for row in records.claims(notebook):
            if earlier := rows.get(row["id"]):
                if name != OWN_DATA_CHAPTER:
                    raise BuildError(
                        f"{earlier['chapter']} and {name} both emit {row['id']}."
                    )
                row = {**row, "on_stand_in": earlier["on_stand_in"]}
            rows[row["id"]] = {**row, "chapter": name}
    return rows


def as_csv(rows: Ledger) -> bytes:
    """The contents of ``claims.csv``."""
    text = StringIO()
    writer = csv.DictWriter(text, CSV_COLUMNS, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows.values())
    return text.getvalue().encode()


def page_values(rows: Ledger) -> dict[str, str]:
    """What pages may quote: a tally, the number of claims, each paper's cards, or one card."""
    values = {"ledger.tally": _tally(rows), "ledger.count": str(len(rows))}
    cards = {key: card(row, rows, row["chapter"]) for key, row in rows.items()}
    for key, paper in PAPERS.items():
        values[f"ledger.{key}"] = "\n".join(
            cards[k] for k in rows if rows[k]["paper"] == paper
        )
    # A card that stands twice on a page leaves its id to the one in the full list.
    return values | {
        f"claim:{k}": c.replace("id=", "data-id=", 1) for k, c in cards.items()
    }


def card(row: Mapping[str, Any], rows: Ledger, chapter: str) -> str:
    """A claim, with links to its evidence and to the rows that it names or that name it."""
    related = [
        f'<a href="../book/ledger.html#claim-{escape(key)}">{escape(other["claim"])}</a>'
        for key, other in rows.items()
        if key in row["related"] or row["id"] in other["related"]
    ]
    anchor = escape(row["anchor"] or f"claim-{row['id']}")
    links = f'<a href="../{chapter}.html#{anchor}">Evidence</a>'
    return claim_html(row, "<br>Read with: ".join([links, *related]))


def _tally(rows: Ledger) -> str:
    lines = [["Claims", *PAPERS.values()], ["---", *["---:"] * len(PAPERS)]]
    for column, label, results in (
        ("verdict", "The paper's result", VERDICTS),
        ("on_stand_in", "On a stand-in", STAND_IN_RESULTS),
    ):
        counts = Counter((row["paper"], row[column]) for row in rows.values())
        for result in filter(None, results):
            lines.append(
                [f"{label}: {result}", *(str(counts[p, result]) for p in PAPERS.values())]
            )
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
