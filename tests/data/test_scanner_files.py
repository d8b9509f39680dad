"""Every spelling of a file gives the clean file's table, or a message that asks."""

import gzip
import signal
import threading
import zipfile

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pytest

from retailcausal import InputError
from retailcausal.data.official import find_files, read_products, simulate_official
from retailcausal.data.reading import tables, text
from retailcausal.data.scanner_files import read_scanner

WEEKS = 70


@pytest.fixture
def clean():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "store": np.repeat([2, 10], WEEKS),
            "product": "00450",
            "week": np.tile(np.arange(1, WEEKS + 1), 2),
            "price": rng.uniform(2, 3, 2 * WEEKS).round(2),
            "quantity": rng.integers(500, 3000, 2 * WEEKS),
            "cost": rng.uniform(1, 2, 2 * WEEKS).round(2),
            "description": "Café crème",
        }
    )


@pytest.fixture
def read(tmp_path):
    def read(content, name="sales.csv", **options):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_scanner(path, **options)

    return read


def assert_same(data, clean):
    table = data.table
    assert table["store"].tolist() == clean["store"].astype(str).tolist()
    assert table["product"].tolist() == clean["product"].tolist()
    np.testing.assert_array_equal(np.diff(table["time"]), np.diff(clean["week"]))
    expected = clean[["price", "cost", "quantity"]]
    np.testing.assert_allclose(table[["Pr", "Pm", "Q"]], expected, rtol=1e-14)


def csv(frame, **options):
    return frame.to_csv(index=False, **options)


def spelt(frame, column, form):
    return frame.assign(**{column: frame[column].map(form)})


SPELLINGS = {
    "clean": csv,
    "semicolons and decimal commas": lambda f: csv(f, sep=";", decimal=","),
    "quoted decimal commas": lambda f: csv(f, decimal=","),
    "tabs": lambda f: csv(f, sep="\t"),
    "byte-order mark": lambda f: csv(f).encode("utf-8-sig"),
    "CRLF": lambda f: csv(f, lineterminator="\r\n"),
    "mixed line ends": lambda f: csv(f).replace("\n", "\r\n", 9),
    "Latin-1": lambda f: csv(f).encode("latin-1"),
    "UTF-16": lambda f: csv(f, sep="\t").encode("utf-16"),
    "gzip": lambda f: gzip.compress(csv(f).encode()),
    "headers": lambda f: csv(f.rename(columns=lambda name: f" {name.upper()} ")),
    "extra columns": lambda f: csv(f.assign(note='say "a, b"\nc', sales=1)),
    "title": lambda f: "Weekly sales, all stores\n\n" + csv(f),
    "padded title": lambda f: "Weekly sales,,,,,,\n,,,,,,\n" + csv(f),
    "title over semicolons": lambda f: "Sales, 2024\n" + csv(f, sep=";", decimal=","),
    "empty rows": lambda f: csv(f).replace("\n", "\n\n,,,,,,\n  \n", 5) + "\n\n",
    "any order": lambda f: csv(f.sample(frac=1, random_state=0)),
    "whole numbers with a point": lambda f: csv(f.astype({"store": float, "week": float})),
    "currency": lambda f: csv(spelt(f, "price", "${:.2f}".format)),
    "thousands commas": lambda f: csv(spelt(f, "quantity", "{:,}".format)),
    "thousands points": lambda f: csv(
        spelt(f, "quantity", lambda q: f"{q:,}".replace(",", ".")), sep=";", decimal=","
    ),
    "thousands spaces": lambda f: csv(
        spelt(f, "quantity", lambda q: f"{q:,}".replace(",", "\u202f"))
    ),
    "euros in cp1252": lambda f: csv(
        spelt(f, "price", lambda p: f"{p}\xa0€".replace(".", ",")), sep=";", decimal=","
    ).encode("cp1252"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings_give_the_clean_result(clean, read, spelling):
    data = read(SPELLINGS[spelling](clean))
    assert_same(data, clean)
    assert data.names == {"00450": "Café crème"}
    assert data.left_out.empty


def test_frame_parquet_and_zip(clean, tmp_path):
    before = clean.copy()
    assert_same(read_scanner(clean), clean)
    assert_same(read_scanner(clean.set_index(["store", "week"])), clean)
    pd.testing.assert_frame_equal(clean, before)
    duckdb.from_df(clean.astype({"product": object})).to_parquet(
        str(tmp_path / "a.parquet")
    )
    odd_name = (tmp_path / "a.parquet").rename(tmp_path / "it's [1].parquet")
    assert_same(read_scanner(odd_name), clean)
    assert_same(read_scanner(odd_name, stores=[10]), clean[clean["store"] == 10])
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data/a.csv", csv(clean).encode("latin-1"))
        archive.writestr("__MACOSX/data/._a.csv", "x")
    assert_same(read_scanner(tmp_path / "a.zip"), clean)


def test_workbook_is_read_as_excel_shows_it(clean, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on price"])
    sheet = book.create_sheet("Sales")
    sheet.append(["Weekly sales"])
    sheet.append([])
    sheet.append([None, "Store", "Product", "Date", "Price", "Units", "Margin"])
    for row in clean.itertuples():
        day = pd.Timestamp("2020-10-01") + pd.Timedelta(weeks=row.week)
        margin = 1 - row.cost / row.price
        sheet.append([None, row.store, 450, day, row.price, row.quantity, margin])
        sheet.cell(sheet.max_row, 3).number_format = "00000"
        sheet.cell(sheet.max_row, 7).number_format = "0.0%"
    book.save(tmp_path / "a.xlsx")
    data = read_scanner(tmp_path / "a.xlsx")
    assert_same(data, clean)
    assert data.span[0] == "2020-10-08"
    book.copy_worksheet(sheet)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="--sheet"):
        read_scanner(tmp_path / "a.xlsx")
    assert_same(read_scanner(tmp_path / "a.xlsx", sheet="Sales"), clean)


def dated(clean, form, start="2020-10-02", step="7D"):
    days = pd.date_range(start, periods=WEEKS, freq=step)
    return clean.assign(week=[form(days[week - 1]) for week in clean["week"]])


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m/%d/%y", "%y-%m-%d", "%Y%m%d"),
        *("%d %b %Y", "%d-%b-%y", "%A, %B %d, %Y", "%d%b%Y", "%Y-%m-%dT%H:%M:%SZ"),
        *("%G-W%V", "%G%V", "%G-%V", "%GW%V", "W%V %G", "%V/%G", "%g%V"),
    ],
)
@pytest.mark.parametrize("start", ["2020-10-02", "1999-10-01"])
def test_weekly_dates_run_on_across_a_years_end(clean, read, form, start):
    data = read(dated(clean, lambda day: day.strftime(form), start))
    assert_same(data, clean)
    assert data.step == "week"


def test_excel_serials_and_a_column_of_years(clean, read):
    serials = dated(clean, lambda day: (day - pd.Timestamp("1899-12-30")).days)
    assert_same(read(serials), clean)
    years = dated(clean, lambda day: day.isocalendar().year)["week"]
    weeks = dated(clean, lambda day: day.isocalendar().week)
    assert_same(read(weeks.assign(year=years)), clean)
    assert_same(read(weeks.assign(year=years - 2000)), clean)


@pytest.mark.parametrize(
    ("frequency", "parts", "step"),
    [
        ("7D", {"Year": "%Y", "Month": "%m", "Day": "%d"}, "week"),
        ("D", {"Year": "%y", "Month": "%B", "Day": "%d"}, "day"),
        ("MS", {"Year": "%Y", "Month": "%m", "Day": "%d"}, "month"),
        ("MS", {"Year": "%Y", "Month": "%B"}, "month"),
        ("MS", {"Year": "%Y", "Month": "%b"}, "month"),
        ("MS", {"Year": "%Y", "Month": "%b %y"}, "month"),
        ("7D", {"Year": "%G", "Month": "%b", "Week": "Week %V"}, "week"),
        ("7D", {"Year": "%Y", "Month": "%m", "Day": "%a", "Date": "%Y-%m-%d"}, "week"),
    ],
)
def test_a_date_may_be_spread_over_columns(clean, read, frequency, parts, step):
    days = dated(clean, lambda day: day, step=frequency).pop("week").dt
    rows = clean.drop(columns="week").assign(**{n: days.strftime(parts[n]) for n in parts})
    rows.loc[5, list(parts)] = "NA"
    data = read(rows)
    assert_same(data, clean.drop(index=5))
    assert data.step == step


@pytest.mark.parametrize(("name", "length"), [("quarter", 4), ("period", 13)])
def test_quarters_and_retail_periods_run_on_through_the_years(clean, read, name, length):
    years, parts = np.divmod(clean["week"], length)
    data = read(clean.drop(columns="week").assign(year=2000 + years, **{name: parts + 1}))
    assert_same(data, clean)
    assert data.step == name
    assert_same(read(clean.assign(year=2000 + years)), clean)


def test_months_without_a_year_are_refused(clean, read):
    months = dated(clean, lambda day: day.strftime("%B")).rename(columns={"week": "Month"})
    for rows in (months, months.assign(Day=1)):
        with pytest.raises(InputError, match=r"'Month' have no year.*year=NAME"):
            read(rows)


@pytest.mark.parametrize(
    ("form", "order"), [("%d%m%y", "dmy"), ("%m%d%Y", "mdy"), ("%y%m%d", "ymd")]
)
def test_dates_without_separators_are_not_running_numbers(clean, read, form, order):
    rows = dated(clean, lambda day: int(day.strftime(form)), "2023-01-01", "D")
    with pytest.raises(InputError, match="--dates"):
        read(rows)
    assert_same(read(rows, dates=order), clean)


@pytest.mark.parametrize("form", ["%b %d", "%m/%d", "%m%Y"])
def test_dates_that_lack_a_part_are_not_put_in_a_false_order(clean, read, form):
    with pytest.raises(InputError, match=r"no year|may be a date"):
        read(dated(clean, lambda day: day.strftime(form)))


def test_a_holiday_may_move_a_weekly_date(clean, read):
    moved = dated(clean, lambda day: day - pd.Timedelta(days=int(day.day == 25)))
    assert_same(read(moved), clean)


@pytest.mark.parametrize(
    ("frequency", "form", "step"),
    [
        ("D", "%Y-%m-%d", "day"),
        ("ME", "%d/%m/%Y", "month"),
        ("MS", "%Y-%m", "month"),
        ("MS", "%Y%m", "month"),
        ("MS", "%b-%y", "month"),
        ("QS", "%Y-%m-%d", "quarter"),
        ("28D", "%Y-%m-%d", "28 days"),
    ],
)
def test_other_series_keep_their_own_step(clean, read, frequency, form, step):
    rows = dated(clean, lambda day: day.strftime(form), step=frequency).drop(index=5)
    data = read(rows.rename(columns={"week": "date"}))
    assert_same(data, clean.drop(index=5))
    assert data.step == step


def test_day_and_month_that_could_be_swapped(clean, read):
    monthly = dated(clean, lambda day: day.strftime("%d/%m/%Y"), step="MS")
    with pytest.raises(InputError, match=r"could be swapped.*--dates dmy"):
        read(monthly)
    assert_same(read(monthly, dates="dmy"), clean)


def test_dates_in_two_orders_are_refused(clean, read):
    mixed = dated(clean, lambda d: d.strftime("%Y-%d-%m" if d.day <= 12 else "%d/%m/%Y"))
    with pytest.raises(InputError, match="not a date"):
        read(mixed)


def test_small_margins_need_a_unit(clean, read):
    fractions = clean.assign(margin=1 - clean["cost"] / clean["price"]).drop(columns="cost")
    with pytest.raises(InputError, match="fraction or a percentage"):
        read(fractions)
    assert_same(read(fractions, margin_unit="fraction"), clean)
    assert_same(read(fractions.assign(margin=100 * fractions["margin"])), clean)
    assert_same(read(spelt(fractions, "margin", lambda m: f"{100 * m} %")), clean)
    money = fractions.assign(margin=clean["price"] - clean["cost"])
    assert_same(read(money, margin_unit="money"), clean)


def test_a_margin_headed_with_a_currency_is_not_taken_for_a_percentage(clean, read):
    dear = clean.assign(price=clean["price"] + 5)
    rows = dear.drop(columns="cost").assign(**{"Margin ($)": dear["price"] - dear["cost"]})
    with pytest.raises(InputError, match="--margin-unit"):
        read(rows)
    assert_same(read(rows, margin_unit="money"), dear)


def test_profit_is_a_margin_only_in_the_dominicks_layout(clean, read):
    assert "Pm" not in read(clean.rename(columns={"cost": "profit"})).table


def test_a_mark_that_nothing_settles_is_asked_about(clean, read):
    pesos = clean.assign(price=(clean["price"] * 400).round().astype(int), cost=500)
    written = spelt(pesos, "price", lambda price: f"{price:,}".replace(",", "."))
    with pytest.raises(InputError, match="--decimal comma"):
        read(written)
    assert_same(read(written, decimal="comma"), pesos)


@pytest.mark.parametrize("blank", ["", " ", "NA", "n/a", "#N/A", "NULL", "-", ".", "NaN"])
def test_an_empty_cell_is_a_counted_gap(clean, read, blank):
    rows = clean.astype({"price": object})
    rows.loc[5, "price"] = blank
    data = read(rows)
    assert_same(data, clean.drop(index=5))
    assert data.left_out.values.tolist() == [["2", "00450", "6", "6", 1, "empty price"]]


@pytest.mark.parametrize("bad", ["99p", "1.2k", "ca. 2.5", "2,5", "inf", "1.2.3", "25%"])
def test_a_bad_value_is_named_with_its_place(clean, read, bad):
    rows = clean.astype({"price": object})
    rows.loc[100, "price"] = bad
    with pytest.raises(InputError, match=r"'price' \(store 10, product 00450, time 31\)"):
        read(rows)
    assert_same(read(rows, empty=[bad]), clean.drop(index=100))


@pytest.mark.parametrize("in_place", [False, True])
def test_faults_far_down_a_file_are_found(read, monkeypatch, in_place):
    monkeypatch.setattr(text, "LARGE_BYTES", 0 if in_place else 10**9)
    monkeypatch.setattr(text, "BLOCK", 10_000)
    rows = "week,price,units,cost,description\n"
    rows += "".join(f"{week},2,5,1,tea\n" for week in range(1, 30_001))
    late = read((rows + '30001,2.5,5,1,"thé, vert"\n').encode("latin-1"))
    assert late.table["Pr"].iloc[-1] == 2.5
    with pytest.raises(InputError, match=r"'two'.*time 30001"):
        read(rows + "30001,two,5,1,tea\n")
    with pytest.raises(InputError, match=r"Line 30002 .* more cells"):
        read(rows + "30001,2,50,5,1,tea\n")


def test_a_column_of_lists_is_refused(clean):
    with pytest.raises(InputError, match=r"a list.*'price'"):
        read_scanner(spelt(clean, "price", lambda price: [price]))


def test_repeated_rows_are_named(clean, read):
    with pytest.raises(InputError, match="store 10, product 00450, time 3"):
        read(pd.concat([clean, clean.iloc[[72]]]))


def test_codes_are_text(clean, read):
    rows = pd.concat(
        clean.assign(product=c) for c in ["00450", "450", "#5", "NA", "x'); --"]
    )
    assert read(rows).table["product"].nunique() == 5
    for code in ("450", "00450", "#5", "x'); --"):
        assert set(read(rows, products=[code]).table["product"]) == {code}
    assert_same(read(clean, products=450), clean)
    with pytest.raises(InputError, match="No row has store '7'"):
        read(clean, stores=[2, 7])
    assert len(read(clean, stores=[2, 7], skip_absent=True).table) == WEEKS
    with pytest.raises(InputError, match="shortened the codes"):
        read(clean.assign(product="4.9E+09"))


def test_columns_can_be_named(clean, read):
    german = clean.rename(columns={"price": "Preis", "week": "Woche"})
    with pytest.raises(InputError, match="--column time=NAME"):
        read(german)
    with pytest.raises(InputError, match="Did you mean 'Preis'"):
        read(german, columns={"price": "Pries"})
    assert_same(read(german, columns={"price": "preis", "week": "Woche"}), clean)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"week,price,units,cost\n", "no rows"),
        (b"week,price,Price ,price,units,cost\n1,2,3,4,5,6\n", "same name"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0", "Save it as .xlsx"),
        (b"PAR1 cut short", "cannot be read"),
        (bytes(range(256)) + b"\0\0\0", "not text"),
    ],
)
def test_unusable_files(read, content, message):
    with pytest.raises(InputError, match=message) as refusal:
        read(content)
    assert "\n" not in str(refusal.value)


def test_unpacked_size_is_limited(clean, read, monkeypatch, tmp_path):
    monkeypatch.setattr(text, "MOST_UNPACKED_BYTES", 1000)
    clean.to_csv(tmp_path / "a.zip")
    with pytest.raises(InputError, match="unpacks to more"):
        read_scanner(tmp_path / "a.zip")
    with pytest.raises(InputError, match="unpacks to more"):
        read(gzip.compress(csv(clean).encode()))


def test_official_layout(tmp_path):
    rows = simulate_official(stores=[21, 45], products=[420, 450])
    rows.to_csv(tmp_path / "WSDR.zip", index=False)
    (tmp_path / "upcsdr.csv").write_bytes(b"UPC,DESCRIP,SIZE\n420,COLA \xd1,2 LT\n")
    movement, products = find_files(tmp_path)
    assert read_products(products) == {"420": "COLA Ñ 2 LT"}
    data = read_scanner(movement, stores=[45], products=[420], product_file=products)
    rows = rows.query("STORE == 45 and UPC == 420")
    good = rows.query("OK == 1 and PRICE > 0")
    series = data.series()["45", "420"]
    assert set(good["QTY"]) == {1, 2}
    assert series["time"].tolist() == good["WEEK"].tolist()
    np.testing.assert_allclose(series["Pr"], good["PRICE"] / good["QTY"])
    np.testing.assert_allclose(
        series["Pm"], series["Pr"] * (1 - good["PROFIT"].values / 100)
    )
    counted = data.left_out.groupby("reason", observed=True)["rows"].sum().to_dict()
    assert counted == {
        "marked OK = 0": (rows["OK"] == 0).sum(),
        "price of 0": (rows["PRICE"] == 0).sum(),
    }
    assert data.names == {"420": "COLA Ñ 2 LT"}


def test_neighbouring_gaps_are_one_line(clean):
    clean.loc[[3, 4, 5, 9], "price"] = 0
    runs = read_scanner(clean).left_out
    assert runs[["first", "last", "rows"]].values.tolist() == [
        ["4", "6", 3],
        ["10", "10", 1],
    ]


def test_a_file_can_be_read_in_a_notebook(clean, tmp_path):
    import nbclient
    import nbformat.v4

    clean.to_csv(tmp_path / "a.csv", index=False)
    code = "from retailcausal.data.scanner_files import *; len(read_scanner('a.csv').table)"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    (output,) = nbclient.execute(notebook, cwd=str(tmp_path)).cells[0].outputs
    assert output.data["text/plain"] == str(len(clean))


def test_ctrl_c_during_a_scan_is_an_interruption(clean, read, monkeypatch):
    def endless(db, *_):
        threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
        db.execute("SELECT sum(range) FROM range(10_000_000_000)")

    monkeypatch.setattr(tables, "_fetch", endless)
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        read(clean)
    signal.signal(signal.SIGINT, earlier)
