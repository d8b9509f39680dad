"""The claims ledger: one row for each empirical claim of either paper."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from html import escape
from typing import Any

from retailcausal.checks import require_choice

PAPERS = {"LB": "Lai and Bessler (2015)", "R": "Rogers (2020)"}
STAND_IN_RESULTS = ("holds", "partly", "fails", "planted", "")
VERDICTS = ("reproduced", "partly", "not reproduced", "needs original data")


@dataclass(frozen=True)
class Claim:
    """A claim, the rule that judges it, and what came out.

    ``id`` is the paper's key and a short name, such as ``"LB-pc-open"``.
    ``on_stand_in`` judges the claim on stand-in data, and is empty where none is
    involved. ``verdict`` judges the paper's own result.
    """

    id: str
    claim: str
    printed: str
    ours: str
    data: str
    rule: str
    on_stand_in: str = ""
    verdict: str = "needs original data"

    def __post_init__(self) -> None:
        require_choice("the id's prefix", self.id.partition("-")[0], PAPERS)
        require_choice("on_stand_in", self.on_stand_in, STAND_IN_RESULTS)
        require_choice("verdict", self.verdict, VERDICTS)

    @property
    def paper(self) -> str:
        """The paper that makes the claim."""
        return PAPERS[self.id.partition("-")[0]]

    def row(self) -> dict[str, str]:
        """The claim as a row of ``claims.csv``."""
        return {column: getattr(self, column) for column in CSV_COLUMNS}


CSV_COLUMNS = ("id", "paper", *(field.name for field in fields(Claim)[1:]))


def outcome(holds: bool, partly: bool = False) -> str:
    """A value for ``on_stand_in``, from a rule's full and partial conditions."""
    return "holds" if holds else "partly" if partly else "fails"


def verdict(holds: bool, partly: bool = False) -> str:
    """A value for ``verdict``, where the paper's own result could be checked."""
    return "reproduced" if holds else "partly" if partly else "not reproduced"


def claim_html(row: Mapping[str, Any], link: str = "") -> str:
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
