"""Write a run's files, so that a failure leaves the earlier ones whole."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from retailcausal.errors import InputError
from retailcausal.reports.rendering import TITLES, Report

PAGE, WORKBOOK = "report.html", "tables.xlsx"
MOST_SHEET_ROWS = 20_000
RUNNABLE = re.compile(r"^(?!-\d+$)(?=[=+\-@\t\r])")
ELSEWHERE = "Name another folder for the report."


def require_folder(folder: Path, command: str) -> None:
    """Refuse, before a long run, a folder that could not take its report."""
    folder = folder.expanduser().absolute()
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        problem = "is read-only" if nearest.is_dir() else "is a file, not a folder"
        raise InputError(f"{nearest} {problem}. {ELSEWHERE}")
    page, title = folder / PAGE, f"<h1>{TITLES[command]}</h1>".encode()
    if page.is_file() and title not in page.read_bytes():
        raise InputError(f"{page} is not a report of '{command}'. {ELSEWHERE}")


def save_report(
    directory: str | os.PathLike[str],
    report: Report,
    tables: Mapping[str, pd.DataFrame | None],
    inputs: Iterable[Path | None],
) -> Path:
    """Write a report with its figures and tables, and put all in place or none.

    A table or figure that is None was not made this time, and its earlier file goes.
    """
    folder = Path(directory).expanduser()
    names = [*tables, WORKBOOK, *report.figures, PAGE]
    _require_replaceable(folder, names, [path for path in inputs if path and path.exists()])
    require_folder(folder, report.command)
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".unfinished-") as draft:
        made = {name: table for name, table in tables.items() if table is not None}
        for name, table in made.items():
            _write_csv(table, Path(draft, name))
        _write_workbook(made, Path(draft, WORKBOOK))
        for name, text in {**report.figures, PAGE: report.html}.items():
            if text is not None:
                Path(draft, name).write_text(text, encoding="utf-8")
        _exchange(Path(draft), folder, names)
    return folder / PAGE


def _require_replaceable(folder: Path, names: list[str], inputs: list[Path]) -> None:
    for target in (folder / name for name in names if (folder / name).exists()):
        if any(map(target.samefile, inputs)):
            raise InputError(f"{target} is the input file. {ELSEWHERE}")
        if target.is_dir():
            raise InputError(f"{target} is a folder, and cannot be replaced. {ELSEWHERE}")
        if not (folder / PAGE).exists():
            raise InputError(f"{target} belongs to no earlier report. {ELSEWHERE}")


def _exchange(draft: Path, folder: Path, names: list[str]) -> None:
    """Move the earlier files aside and the new ones in. Any failure undoes every move."""
    moves = [(name, folder / name, draft / f"earlier-{name}") for name in names]
    moves += [(name, draft / name, folder / name) for name in names]
    with ExitStack() as undo:
        for name, source, target in moves:
            try:
                if source.exists():
                    source.replace(target)
                    undo.callback(target.replace, source)
            except OSError as error:
                raise InputError(
                    f"{folder / name} cannot be replaced ({error.strerror}). Close it if "
                    "it is open in another program, or name another folder."
                ) from error
        undo.pop_all()


def _write_csv(table: pd.DataFrame, path: Path) -> None:
    """An apostrophe goes before what a spreadsheet would run, but lavaan's ``op`` stays."""

    def guarded(cell: Any) -> Any:
        return RUNNABLE.sub("'", cell) if isinstance(cell, str) else cell

    words = [name for name in table if table[name].dtype.kind == "O" and name != "op"]
    table = table.assign(**{n: table[n].astype("category").map(guarded) for n in words})
    # Without a byte-order mark, Excel on Windows would not take the text for UTF-8.
    table.rename(columns=guarded).to_csv(
        path, index=False, lineterminator="\n", encoding="utf-8-sig"
    )


def _write_workbook(tables: Mapping[str, pd.DataFrame], path: Path) -> None:
    """A sheet a table. Unlike CSV, it can tell Excel that ``=~`` and 00450 are text."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return None if pd.isna(value) else value
        text = Cell(sheet, 1, 1, ILLEGAL_CHARACTERS_RE.sub("", value))
        text.data_type = "s"
        return text

    book = Workbook(write_only=True)
    for name, table in tables.items():
        sheet = book.create_sheet(Path(name).stem)
        if len(table) > MOST_SHEET_ROWS:
            sheet.append([f"This table has {len(table):,} rows. Import it from {name}."])
            continue
        for row in [list(table), *table.astype(object).to_numpy().tolist()]:
            sheet.append(list(map(cell, row)))
    book.save(path)
