"""Read what an executed chapter has published for the rest of the book."""

from collections.abc import Iterator, Mapping
from typing import Any

RECORD = "application/vnd.retailcausal+json"


def record(output: Mapping[str, Any]) -> dict[str, Any]:
    """What one cell output tells the build; empty for ordinary output."""
    return output.get("data", {}).get(RECORD, {})


def outputs(notebook: Any) -> Iterator[Any]:
    """Every output of a notebook, in order."""
    for cell in notebook.cells:
        yield from cell.get("outputs", ())


def claims(notebook: Any) -> list[dict[str, Any]]:
    """A chapter's ledger rows, each with the ``anchor`` of its evidence if it has one."""
    found = [record(output) for output in outputs(notebook)]
    anchors = {r[k]: f"{k}-{r[k]}" for r in found for k in ("figure", "table") if r.get(k)}
    rows = [r["claim"] for r in found if "claim" in r]
    for row in rows:
        row["anchor"] = anchors.get(row["evidence"], "")
    return rows
