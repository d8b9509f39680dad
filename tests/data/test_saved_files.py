"""Files as spreadsheets and other programs save them give the clean file's rows."""

import json
import re
import zipfile
from pathlib import Path

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from retailcausal import InputError
from retailcausal.cli import main
from retailcausal.data.reading import text
from retailcausal.data.scanner_files import read_scanner

FILES = Path(__file__).with_name("files")


@pytest.fixture
def clean():
    return pd.read_csv(FILES / "clean.csv")


def assert_clean(path, name="Coke® 2 l", **options):
    table, expected = read_scanner(path, **options).table, pd.read_csv(FILES / "clean.csv")
    assert table["product"].unique().tolist() == [name]
    assert table["store"].tolist() == expected["store"].astype(str).tolist()
    np.testing.assert_array_equal(np.diff(table["time"]), np.diff(expected["week"]))
    np.testing.assert_allclose(
        table[["Pr", "Pm", "Q"]], expected[["price", "cost", "units"]]
    )


def workbook(frame, path, change):
    frame.to_excel(path, index=False)
    book = openpyxl.load_workbook(path)
    change(book.active)
    book.save(path)
    return path


@pytest.mark.parametrize(
    "name",
    [
        "accounting-format.xlsx",
        "merged-cells.xlsx",
        "no-break-space.csv",
        "total-row.csv",
        "windows-1252.csv",
    ],
)
@pytest.mark.parametrize("options", [{}, {"products": ["Coke® 2 l"]}])
def test_each_gives_the_clean_rows(name, options):
    assert_clean(FILES / name, **options)


@pytest.mark.parametrize(
    ("style", "scale"),
    [
        ("0.00_%", 1),
        ('0.00" % off"', 1),
        (r"0.00\%", 1),
        ("*%0.00", 1),
        ("[$%-409]0.00", 1),
        ('0.0%" (%)"', 100),
        ("0%_);(0%)", 100),
    ],
)
def test_only_a_bare_percent_sign_scales_a_cell(clean, tmp_path, style, scale):
    def change(sheet):
        for cell in sheet["D"]:
            cell.number_format = style

    rows = clean.rename(columns={"cost": "margin"}).assign(margin=25 / scale)
    table = read_scanner(workbook(rows, tmp_path / "a.xlsx", change)).table
    np.testing.assert_allclose(table["Pm"], 0.75 * clean["price"])


def test_a_header_merged_over_two_rows_is_one_header(clean, tmp_path):
    def change(sheet):
        sheet.insert_rows(2)
        for column in "ABCDEF":
            sheet.merge_cells(f"{column}1:{column}2")

    assert_clean(workbook(clean, tmp_path / "a.xlsx", change))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["Coke® 2 l", "Açaí 10°", "Œuf ½ €", "Jerry’s™", "Größe"])
@pytest.mark.parametrize("large", [False, True])
def test_each_promised_encoding_keeps_names(
    clean, tmp_path, monkeypatch, encoding, name, large
):
    if large:
        monkeypatch.setattr(text, "LARGE_BYTES", 0)
        monkeypatch.setattr(text, "BLOCK", 500)
    clean.assign(product=name).to_csv(tmp_path / "a.csv", index=False, encoding=encoding)
    assert_clean(tmp_path / "a.csv", name)


@pytest.mark.parametrize(
    "other", ["Coke®\u202f2  l", "\u200bCoke® 2 l\u00ad", "COKE® 2 L", "Coke®\t2 l\u3000"]
)
@pytest.mark.parametrize("options", [{}, {"products": ["Coke® 2 l"]}])
def test_a_name_typed_a_second_way_is_the_same_product(clean, tmp_path, other, options):
    clean.loc[clean["week"] > 30, "product"] = other
    clean.to_csv(tmp_path / "a.csv", index=False)
    assert_clean(tmp_path / "a.csv", **options)


@pytest.mark.parametrize(
    "row",
    [
        "1,Subtotal,,,9,Coke® 2 l",
        "Total,,,,9,",
        ",Grand Total,2.3,1.5,9,",
        ",Average,2,1,9,",
    ],
)
def test_a_row_of_totals_is_left_out_and_counted(tmp_path, row):
    path = tmp_path / "a.csv"
    path.write_bytes((FILES / "clean.csv").read_bytes() + f"{row}\n".encode())
    assert_clean(path)
    assert read_scanner(path).left_out["rows"].sum() == 1


@pytest.mark.parametrize("stored", [b"<v />", b"<v>0</v>"])
def test_formulas_without_values_are_named_if_they_are_needed(clean, tmp_path, stored):
    def saved(frame):
        frame.to_excel(tmp_path / "a.xlsx", index=False)
        with (
            zipfile.ZipFile(tmp_path / "a.xlsx") as old,
            zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new,
        ):
            for name in old.namelist():
                new.writestr(name, re.sub(rb"<v ?/>|<v></v>", stored, old.read(name)))
        return tmp_path / "b.xlsx"

    with pytest.raises(InputError, match="'units' holds formulas with no stored values"):
        read_scanner(saved(clean.assign(units="=C2*100")))
    assert_clean(saved(clean.assign(revenue="=C2*E2")))


def test_a_damaged_workbook_is_one_line(tmp_path, capsys):
    assert main(["scanner", str(FILES / "damaged.xlsx"), "--out", str(tmp_path)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "damaged.xlsx is damaged" in line


@pytest.mark.parametrize("seed", range(20))
def test_a_workbook_damaged_anywhere_is_refused_or_read_whole(tmp_path, seed):
    content = bytearray((FILES / "merged-cells.xlsx").read_bytes())
    start = np.random.default_rng(seed).integers(len(content) - 8)
    content[start : start + 8] = bytes(8)
    (tmp_path / "a.xlsx").write_bytes(content)
    try:
        assert_clean(tmp_path / "a.xlsx")
    except InputError as error:
        assert "a.xlsx" in str(error) and "\n" not in str(error)


def test_spss_and_stata_files(clean, tmp_path):
    pyreadstat.write_sav(clean, str(tmp_path / "a.sav"))
    clean.to_stata(tmp_path / "a.dta", write_index=False, version=118)
    for path in (tmp_path / "a.sav", tmp_path / "a.dta"):
        assert_clean(path)
        path.write_bytes(path.read_bytes()[:300])
        with pytest.raises(InputError, match="damaged"):
            read_scanner(path)


def zoned(clean, tmp_path, zone, noted):
    """Daily rows at local midnight, across the spring change of clocks."""
    days = pd.date_range("2024-03-01", periods=60, tz=zone)
    rows = clean.assign(week=days[clean["week"] - 1]).rename(columns={"week": "date"})
    note = json.dumps({"columns": [{"name": "date", "metadata": {"timezone": zone}}]})
    options = (
        f"FORMAT parquet, KV_METADATA {{pandas: '{note}'}}" if noted else "FORMAT parquet"
    )
    with duckdb.connect() as db:
        db.register("source", rows.astype({"product": object}))
        db.execute(f"COPY source TO '{tmp_path / 'a.parquet'}' ({options})")
    return rows, tmp_path / "a.parquet"


@pytest.mark.parametrize(
    ("zone", "noted"),
    [
        ("Europe/London", True),
        ("Europe/Berlin", True),
        ("Pacific/Auckland", True),
        ("America/Chicago", False),
        ("UTC", False),
    ],
)
def test_times_with_a_zone_keep_their_local_dates(clean, tmp_path, zone, noted):
    rows, path = zoned(clean, tmp_path, zone, noted)
    for source in (path, rows):
        assert_clean(source)
        assert read_scanner(source).span[0].startswith("2024-03-01")


@pytest.mark.parametrize("zone", ["Europe/London", "Asia/Kolkata"])
def test_local_midnights_written_in_utc_are_asked_about(clean, tmp_path, zone):
    rows, path = zoned(clean, tmp_path, zone, noted=False)
    utc = rows["date"].dt.tz_convert("UTC").dt.strftime("%Y-%m-%dT%H:%M:%SZ")
    rows.assign(date=utc).to_csv(tmp_path / "a.csv", index=False)
    for source in (path, tmp_path / "a.csv"):
        with pytest.raises(InputError, match="zone UTC"):
            read_scanner(source)


@pytest.mark.parametrize(
    ("days", "step"),
    [
        (pd.bdate_range("2024-01-01", periods=60, freq="C", weekmask="1111110"), "day"),
        (
            pd.Timestamp("2019-02-02") + pd.to_timedelta(np.cumsum([28, 28, 35] * 20), "D"),
            "month",
        ),
        (pd.date_range("2022-01-01", periods=60, freq="SMS"), "half month"),
    ],
    ids=["shut on Sundays", "4-4-5", "twice a month"],
)
def test_a_calendars_own_rhythm_is_no_gap(clean, days, step):
    rows = clean.assign(week=days[clean["week"] - 1]).rename(columns={"week": "date"})
    assert_clean(rows)
    assert read_scanner(rows).step == step
    assert np.diff(read_scanner(rows.drop(index=30)).table["time"]).max() == 2
