"""Copy the table in an Excel workbook to a CSV file, as Excel shows it."""

import csv
import re
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import iterparse

from tqdm import tqdm

from retailcausal.checks import InputError, listed, suggestion
from retailcausal.data.reading.headers import TITLE_ROWS, find_header
from retailcausal.data.reading.text import reporting_damage, require_unpacked_size

MOST_WORKBOOK_BYTES = 2 * 10**9
UNCOMPUTED = "(a formula with no stored value)"
# In a number format: a label in quotes, a colour or locale, and an escaped or padding sign.
_DECORATION = re.compile(r'"[^"]*"|\[[^]]*]|[\\_*].')


def is_workbook(path: Path) -> bool:
    """Whether the file is an .xlsx workbook, which is a zip file of a certain form."""
    if not zipfile.is_zipfile(path):
        return False
    with reporting_damage(path), zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return False
        size = sum(member.file_size for member in archive.infolist())
    require_unpacked_size(size, MOST_WORKBOOK_BYTES, path)
    return True


def csv_copy(
    path: Path, folder: Path, known: Collection[str], sheet: str | None
) -> tuple[Path, str]:
    """The sheet that has the known column names as a CSV file, and the sheet's name."""
    import openpyxl

    copy = folder / "table.csv"
    with (
        reporting_damage(path),
        path.open("rb") as stream,
        closing(openpyxl.load_workbook(stream, read_only=True, data_only=True)) as book,
        copy.open("w", encoding="utf-8", newline="") as target,
    ):
        chosen = _choose(book.worksheets, known, sheet)
        width = max(map(len, islice(_rows(chosen), TITLE_ROWS)), default=0)
        rows = tqdm(_filled(chosen, width), "Reading", unit=" rows", delay=2, leave=False)
        csv.writer(target, lineterminator="\n").writerows(rows)
    return copy, chosen.title


def _choose(sheets: list[Any], known: Collection[str], name: str | None) -> Any:
    titled = {sheet.title: sheet for sheet in sheets}
    if name is not None:
        if name not in titled:
            raise InputError(f"There is no sheet {name!r}. {suggestion(name, titled)}")
        return titled[name]
    scores = {
        title: find_header(list(islice(_rows(sheet), TITLE_ROWS)), known).score[0]
        for title, sheet in titled.items()
    }
    best = [title for title, score in scores.items() if score == max(scores.values())]
    if len(best) > 1 and scores[best[0]]:
        raise InputError(
            f"The sheets {listed(best)} could each be the table. Choose one with --sheet."
        )
    return titled[best[0]]


def _rows(sheet: Any) -> Iterator[list[str]]:
    # Some programs record a wrong size for a sheet, which would cut the table short.
    sheet.reset_dimensions()
    return ([_shown(cell) for cell in row] for row in sheet.iter_rows())


def _filled(sheet: Any, width: int) -> Iterator[list[str]]:
    """The rows, with a merged cell's value repeated in each row that it spans."""
    merged, uncomputed = _layout(sheet)
    spanning: dict[int, tuple[str, int]] = {}
    for number, cells in enumerate(_rows(sheet), 1):
        row = (cells + [""] * width)[:width]
        for column in uncomputed.get(number, ()):
            if column < width:
                row[column] = UNCOMPUTED
        if any(row):
            for column, (value, last) in spanning.items():
                if number <= last:
                    row[column] = value
        for column, last in merged.get(number, ()):
            if column < width:
                spanning[column] = row[column], last
        yield row


def _layout(sheet: Any) -> tuple[dict[int, list[tuple[int, int]]], dict[int, list[int]]]:
    """By row: the column and last row of each merged cell, and each uncomputed formula.

    openpyxl gives neither while it streams a sheet. A program that cannot compute
    formulas stores nothing for them, or a 0 for every one.
    """
    from openpyxl.utils import coordinate_to_tuple, range_boundaries

    merged, formulas, computed = defaultdict(list), defaultdict(list), False
    with sheet._get_source() as source:
        for _, element in iterparse(source):
            if element.tag.endswith("}mergeCell"):
                column, first, _, last = range_boundaries(element.get("ref"))
                merged[first].append((column - 1, last))
            elif element.tag.endswith("}row"):
                for cell in () if computed else element.iterfind("{*}c[@r][{*}f]"):
                    row, column = coordinate_to_tuple(cell.get("r"))
                    formulas[row].append(column - 1)
                    computed |= cell.findtext("{*}v", "") not in ("", "0")
                element.clear()
    return merged, {} if computed else formulas


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return " ".join(str(value).split())
    style = cell.number_format or ""
    if "%" in style and "%" in _DECORATION.sub("", style).partition(";")[0]:
        return f"{_unmistakable(round(100 * value, 14))}%"
    return _unmistakable(value).zfill(len(style) if set(style) == {"0"} else 0)


def _unmistakable(value: float) -> str:
    """A fourth decimal keeps 1.234 from looking like a thousand and more."""
    if value == round(value):
        return str(round(value))
    return f"{value:.4f}" if value == round(value, 3) else repr(value)
