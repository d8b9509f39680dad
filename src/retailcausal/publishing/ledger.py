"""Gather the chapters' claims into the ledger's page and ``claims.csv``."""

import csv
from collections import Counter
from collections.abc import Mapping
from html import escape
from pathlib import Path

from nbformat import NotebookNode

from retailcausal.errors import BuildError
from retailcausal.publishing import records
from retailcausal.publishing.claims import COLUMNS, PAPERS, STAND_IN_RESULTS, VERDICTS
from retailcausal.publishing.settings import OWN_DATA_CHAPTER

Row = Mapping[str, str]


def gather(chapters: Mapping[str, NotebookNode]) -> list[Row]:
    """Every claim, with the chapter that judged it.

    The page on the paper's own data replaces a claim's verdict and its evidence,
    and leaves what was found on the stand-in.
    """
    rows: dict[str, Row] = {}
    for name, notebook in sorted(chapters.items(), key=lambda c: c[0] == OWN_DATA_CHAPTER):
        for row in records.claims(notebook):
            if earlier := rows.get(row["id"]):
                if name != OWN_DATA_CHAPTER:
                    raise BuildError(
                        f"{earlier['chapter']} and {name} both emit {row['id']}."
                    )
                row = {**row, "on_stand_in": earlier["on_stand_in"]}
            rows[row["id"]] = {**row, "chapter": name}
    return list(rows.values())


def anchors(notebook: NotebookNode) -> dict[str, str]:
    """The id on the page of each figure and table that has a name."""
    found = map(records.record, records.outputs(notebook))
    return {r[k]: f"{k}-{r[k]}" for r in found for k in ("figure", "table") if r.get(k)}


def missing_evidence(notebook: NotebookNode) -> list[str]:
    """A complaint for each claim whose evidence is not in its chapter."""
    return [
        f"The claim {row['id']} needs evidence=, the name of a figure or table."
        for row in records.claims(notebook)
        if row["evidence"] not in anchors(notebook)
    ]


def write_csv(rows: list[Row], path: Path) -> None:
    """Write the ledger as ``claims.csv``."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)


def page_values(rows: list[Row]) -> dict[str, str]:
    """What the ledger's page glues: a tally, the number of claims, and each paper's cards."""
    values = {"ledger.tally": _tally(rows), "ledger.count": str(len(rows))}
    for key, paper in PAPERS.items():
        cards = [
            claim_html(
                row, f'<a href="../{row["chapter"]}.html#claim-{row["id"]}">Evidence</a>'
            )
            for row in rows
            if row["paper"] == paper
        ]
        values[f"ledger.{key}"] = "\n".join(cards)
    return values


def _tally(rows: list[Row]) -> str:
    lines = [["Claims", *PAPERS.values()], ["---", *["---:"] * len(PAPERS)]]
    for column, label, results in (
        ("on_stand_in", "On a stand-in", STAND_IN_RESULTS),
        ("verdict", "The paper's result", VERDICTS),
    ):
        counts = Counter((row["paper"], row[column]) for row in rows)
        for result in filter(None, results):
            lines.append(
                [f"{label}: {result}", *(str(counts[p, result]) for p in PAPERS.values())]
            )
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def claim_html(row: Row, link: str = "") -> str:
    """One claim as a card. ``link`` is HTML that points to the evidence."""

    def facts(*keys: str) -> str:
        lines = "".join(f"<dt>{k.title()}</dt><dd>{escape(row[k])}</dd>" for k in keys)
        return f"<dl>{lines}</dl>"

    results = {"On the stand-in": row["on_stand_in"], "The paper's result": row["verdict"]}
    badges = " ".join(
        f'<span class="rc-badge rc-{value.replace(" ", "-")}">{label}: <b>{value}</b></span>'
        for label, value in results.items()
        if value
    )
    return (
        f'<div class="rc-claim" id="claim-{escape(row["id"])}">'
        f"<p><b>{escape(row['claim'])}</b></p>{facts('printed', 'ours')}"
        f"<details><summary>Data and rule of claim {escape(row['id'])}</summary>"
        f"{facts('data', 'rule')}</details><p>{badges} {link}</p></div>"
    )
