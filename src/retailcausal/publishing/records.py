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


def claims(notebook: Any) -> list[dict[str, str]]:
    """The ledger rows that a chapter has emitted."""
    return [record(out)["claim"] for out in outputs(notebook) if "claim" in record(out)]
