"""Fetch chosen columns and rows of a CSV, Parquet, Excel, SPSS or Stata file.

DuckDB scans the file and keeps only what is asked for, so the file need not fit
in memory. Names and values that come from the user never become part of a query.
"""

import csv
import glob
import json
import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pandas as pd

from retailcausal.checks import InputError
from retailcausal.data.reading import text, workbooks
from retailcausal.data.reading.headers import TITLE_ROWS, find_header

type Source = str | os.PathLike[str] | pd.DataFrame
type Chooser = Callable[[list[str]], dict[str, int]]

MOST_COLUMNS = 20_000
PARQUET, OLD_EXCEL = b"PAR1", b"\xd0\xcf\x11\xe0"
PACKAGES = {".sav": pd.read_spss, ".zsav": pd.read_spss, ".dta": pd.read_stata}


@dataclass(frozen=True)
class Table:
    """Cells under the caller's names, the file's name for each, and how it was read."""

    cells: pd.DataFrame
    headers: dict[str, str]
    notes: list[str]


@dataclass(frozen=True)
class _Scan:
    header: list[str]
    query: str
    parameters: list[Any]
    notes: list[str] = field(default_factory=list)
    zones: dict[str, str] = field(default_factory=dict)


def existing_file(source: Any) -> Path:
    """The path of a file that exists."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Give a file's path, not this {type(source).__name__}.")
    path = Path(source).expanduser()
    if not path.is_file():
        problem = "is a folder, not a file" if path.is_dir() else "does not exist"
        raise InputError(f"{path} {problem}. Check the name of the file.")
    return path


def read_table(
    source: Source,
    known: Collection[str],
    choose: Chooser,
    *,
    keep: Mapping[str, Sequence[str]] | None = None,
    sheet: str | None = None,
) -> Table:
    """Fetch the columns that ``choose`` picks, by position, from the header.

    The header is the row with the most ``known`` names. ``keep`` lists the codes
    wanted in some columns; rows that cannot match them may be skipped. Text is
    returned uninterpreted, as categories.
    """
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, choose)
    path = existing_file(source)
    if read := PACKAGES.get(path.suffix.lower()):
        with text.reporting_damage(path):
            frame = read(path, convert_categoricals=False)
        return _from_frame(frame, choose)
    with TemporaryDirectory(prefix="retailcausal-") as folder, _connect(folder) as db:
        try:
            scan = _scan(db, path, Path(folder), known, sheet)
            chosen = choose(scan.header)
            cells = _fetch(db, scan, chosen, keep or {})
        except (duckdb.Error, csv.Error) as error:
            raise InputError(_explain(error, path)) from error
        except RuntimeError as error:
            # This is how DuckDB reports Ctrl-C.
            if str(error) == "Query interrupted":
                raise KeyboardInterrupt from None
            raise
    headers = {name: scan.header[i] for name, i in chosen.items()}
    for name, column in cells.items():
        if isinstance(column.dtype, pd.DatetimeTZDtype):
            cells[name] = column.dt.tz_convert(scan.zones.get(headers[name], "UTC"))
        elif column.dtype == "category" and workbooks.UNCOMPUTED in column.cat.categories:
            raise InputError(
                f"The column {headers[name]!r} holds formulas with no stored values. Open "
                f"{path.name} in a spreadsheet program and save it, or paste in the values."
            )
    return Table(cells, headers, scan.notes)


def _from_frame(frame: pd.DataFrame, choose: Chooser) -> Table:
    if isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex) and not frame.index.name:
        frame = frame.rename_axis("time")
    levels = [name for name in frame.index.names if name and name not in frame.columns]
    frame = frame.reset_index(levels).reset_index(drop=True)
    header = [str(name).strip() for name in frame.columns]
    chosen = choose(header)
    cells = pd.DataFrame({name: frame.iloc[:, i] for name, i in chosen.items()})
    return Table(cells, {name: header[i] for name, i in chosen.items()}, [])


def _connect(folder: str) -> duckdb.DuckDBPyConnection:
    # Short of memory, DuckDB moves data to the folder. It needs no extension.
    settings = {"autoinstall_known_extensions": "false"}
    threads = str(min(os.cpu_count() or 1, 8))
    db = duckdb.connect(config={**settings, "temp_directory": folder, "threads": threads})
    # In a notebook without ipywidgets DuckDB has no bar, and refuses even to turn it off.
    with suppress(duckdb.InvalidInputException):
        db.execute("SET enable_progress_bar = false")
    return db


def _scan(
    db: Any, path: Path, folder: Path, known: Collection[str], sheet: str | None
) -> _Scan:
    with path.open("rb") as stream:
        start = stream.read(4)
    if start == OLD_EXCEL:
        raise InputError(
            f"{path.name} is an old or locked Excel file. Save it as .xlsx or as CSV."
        )
    if start == PARQUET:
        query, name = "read_parquet(?, hive_partitioning = false)", [_literal(path)]
        columns = db.execute(f"FROM {query} LIMIT 0", name).description
        header = [column[0].strip() for column in columns]
        return _Scan(header, query, name, zones=_zones(db, path))
    if workbooks.is_workbook(path):
        copy, title = workbooks.csv_copy(path, folder, known, sheet)
        return _scan_csv(copy, known, [f"The table is on the sheet {title!r}."])
    copy, encoding = text.utf8_copy(path, folder)
    notes = [] if encoding.startswith("utf") else [f"The text was read as {encoding}."]
    return _scan_csv(copy, known, notes)


def _zones(db: Any, path: Path) -> dict[str, str]:
    """Parquet keeps times in UTC, and pandas notes beside them each column's own zone."""
    query = "SELECT value FROM parquet_kv_metadata(?) WHERE key = 'pandas'"
    with text.reporting_damage(path):
        return {
            str(column["name"]).strip(): column["metadata"]["timezone"]
            for (note,) in db.execute(query, [_literal(path)]).fetchall()
            for column in json.loads(note)["columns"]
            if (column.get("metadata") or {}).get("timezone")
        }


def _literal(path: Path) -> str:
    """DuckDB would take the brackets or stars in a name for a pattern."""
    return glob.escape(str(path.resolve()))


def _first_rows(path: Path, separator: str) -> list[list[str]]:
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(islice(csv.reader(stream, delimiter=separator), TITLE_ROWS))


def _scan_csv(path: Path, known: Collection[str], notes: list[str]) -> _Scan:
    # The separator is the one under which a row spells the names that we look for.
    # DuckDB's own guess can be swayed by a title with a comma in it.
    split = {separator: _first_rows(path, separator) for separator in ",;\t|"}
    if not any(map(any, split[","])):
        raise InputError("The file is empty. Export or save it again.")
    found = {separator: find_header(rows, known) for separator, rows in split.items()}
    separator = max(found, key=lambda separator: found[separator].score)
    position, rows = found[separator].position, split[separator]
    header = [name.strip() for name in rows[position]]
    if len(header) > MOST_COLUMNS:
        raise InputError(
            f"The file has {len(header):,} columns and the limit is {MOST_COLUMNS:,}. "
            "Keep only the columns to analyse."
        )
    # With every column declared as text, nothing is guessed from the first rows, and
    # a row of the wrong length is an error wherever it is.
    columns = ", ".join(f"c{i}: 'VARCHAR'" for i in range(len(header)))
    query = (
        f"""read_csv(?, delim = ?, quote = '"', escape = '"', auto_detect = false, """
        f"header = false, skip = {position + 1}, columns = {{{columns}}}, "
        "hive_partitioning = false, compression = 'none')"
    )
    return _Scan(header, query, [_literal(path), separator], notes)


def _fetch(
    db: Any, scan: _Scan, chosen: dict[str, int], keep: Mapping[str, Sequence[str]]
) -> pd.DataFrame:
    tests, parameters = ["true"], list(scan.parameters)
    for name, codes in keep.items():
        cell = f"c{chosen[name]}::VARCHAR"
        numbers = [float(code) for code in codes if code.isdecimal()]
        words = [code.lower() for code in codes if not code.isdecimal()]
        either = [f"list_contains(?::DOUBLE[], try_cast({cell} AS DOUBLE))"]
        if words:
            # The same tidying as in cells.code.
            seen = rf"regexp_replace({cell}, '[\p{{Cf}}\x00]', '', 'g')"
            spaced = rf"trim(regexp_replace({seen}, '[\s\p{{Z}}]+', ' ', 'g'))"
            either.append(f"list_contains(?, lower(nfc_normalize({spaced})))")
        tests.append(f"({' OR '.join(either)})")
        parameters += [numbers, words] if words else [numbers]
    names = ", ".join(f"c{i}" for i in range(len(scan.header)))
    wanted = ", ".join(f"c{i}" for i in set(chosen.values()))
    rows = (
        f"(SELECT {wanted} FROM {scan.query} AS file({names}) WHERE {' AND '.join(tests)})"
    )
    if keep:
        db.execute(f"CREATE TABLE kept AS FROM {rows}", parameters)
        rows, parameters = "kept", []
    frame = _as_categories(db, rows, parameters)
    return pd.DataFrame({name: frame[f"c{i}"] for name, i in chosen.items()}, copy=False)


def _as_categories(db: Any, rows: str, parameters: list[Any]) -> pd.DataFrame:
    """The rows, with one string a spelling and not one a cell.

    A first scan lists the spellings. Reading twice is cheaper than holding the text.
    """
    kinds = {c[0]: c[1] for c in db.execute(f"DESCRIBE FROM {rows}", parameters).fetchall()}
    texts = [name for name, kind in kinds.items() if kind == "VARCHAR"]
    lists = ", ".join(["count(*)", *(f"list(DISTINCT {name}) AS {name}" for name in texts)])
    db.execute(f"CREATE TABLE spelt AS SELECT {lists} FROM {rows}", parameters)
    for name in texts:
        spellings = f"SELECT unnest(list_append({name}, '')) AS text FROM spelt"
        db.execute(f"CREATE TYPE {name}s AS ENUM (FROM ({spellings}) WHERE text NOTNULL)")
    columns = ", ".join(f"{c}::{c}s AS {c}" if c in texts else c for c in kinds)
    return db.execute(f"SELECT {columns} FROM {rows}", parameters).df()


def _explain(error: Exception, path: Path) -> str:
    """DuckDB's page of advice as one line."""
    message = str(error)
    line = re.search(r"CSV Error on Line: (\d+)", message)
    widths = re.search(r"Expected Number of Columns: (\d+) Found: (\d+)", message)
    if line and widths:
        size = "more" if int(widths[2]) > int(widths[1]) else "fewer"
        return (
            f"Line {line[1]} of {path.name} has {size} cells than the header's "
            f"{widths[1]}. Mend or remove it; a cell that holds the separator needs quotes."
        )
    if line:
        return f"Line {line[1]} of {path.name} is not valid CSV. Check its quotes."
    return (
        f"{path.name} cannot be read as a table ({message.splitlines()[0]}). "
        "Save it again as CSV, Parquet or .xlsx."
    )
