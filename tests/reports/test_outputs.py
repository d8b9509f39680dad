"""The files that both reports write, and the page round them."""

from pathlib import Path

import jinja2
import matplotlib.pyplot as plt
import openpyxl
import pandas as pd
import pytest

from retailcausal import InputError
from retailcausal.reports import rendering
from retailcausal.reports.outputs import save_report
from retailcausal.reports.rendering import TITLES, Report, percent, render

ORDER = ("a.csv", "b.csv", "tables.xlsx", "chart.svg", "report.html")
TABLE = pd.DataFrame(
    {
        "product": ["00450", "=1+1", None],
        "name": ["Crème → 茶", "#N/A", "a\x07b"],
        "op": ["=~", "~", "~~"],
        "est": [-0.5, float("nan"), 2],
        "decided": [True, False, True],
    }
)


def save(folder, text="first", command="scanner", inputs=(), figure="<svg/>"):
    report = Report(command, f"<h1>{TITLES[command]}</h1>{text}", {"chart.svg": figure})
    tables = {"a.csv": TABLE.assign(run=text), "b.csv": TABLE.assign(run=text)}
    return save_report(folder, report, tables, inputs)


def contents(folder):
    return {path.name: path.is_dir() or path.read_bytes() for path in folder.iterdir()}


def test_tables_open_as_written_in_excel_and_in_pandas(tmp_path):
    save(tmp_path)
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbfproduct,")
    read = pd.read_csv(tmp_path / "a.csv")
    assert read["product"][:2].tolist() == ["00450", "'=1+1"]
    assert read["name"][0] == "Crème → 茶" and read["op"][0] == "=~"
    _, first, second, third = openpyxl.load_workbook(tmp_path / "tables.xlsx")["a"].rows
    assert [cell.value for cell in first[:5]] == ["00450", "Crème → 茶", "=~", -0.5, True]
    assert [cell.value for cell in second[:4]] == ["=1+1", "#N/A", "~", None]
    assert {cell.data_type for cell in (*first[:3], *second[:3], third[1])} == {"s"}


def test_a_second_run_leaves_nothing_of_the_first(tmp_path):
    save(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    save(tmp_path, "second", figure=None)
    left = contents(tmp_path)
    assert set(left) == {"a.csv", "b.csv", "tables.xlsx", "report.html", "notes.txt"}
    assert not any(b"first" in content for content in left.values())


@pytest.mark.parametrize("failing", range(10))
def test_a_file_that_cannot_be_moved_leaves_the_earlier_run(tmp_path, monkeypatch, failing):
    save(tmp_path)
    before, moves, replace = contents(tmp_path), iter(range(99)), Path.replace

    def locked(source, target):
        if next(moves) == failing:
            raise PermissionError(13, "It is open in Excel")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(InputError, match=f"{ORDER[failing % 5]} cannot be replaced"):
        save(tmp_path, "second")
    assert contents(tmp_path) == before


def test_what_is_not_ours_is_never_replaced(tmp_path):
    def refused(words, **options):
        before = contents(tmp_path)
        with pytest.raises(InputError, match=words):
            save(tmp_path, "second", **options)
        assert contents(tmp_path) == before

    save(tmp_path)
    refused("b.csv is the input file", inputs=[None, tmp_path / "." / "b.csv"])
    refused("report.html is not a report of 'survey'", command="survey")
    (tmp_path / "b.csv").unlink()
    (tmp_path / "b.csv").mkdir()
    refused("b.csv is a folder")
    (tmp_path / "report.html").unlink()
    refused("a.csv belongs to no earlier report")


def test_only_none_and_all_are_0_and_100_per_cent():
    assert (percent(0), percent(1)) == ("0%", "100%")
    shares = [1e-6, 1 / 913, 0.005, 0.995, 912 / 913, 1 - 1e-6]
    assert not {"0%", "100%", "0.0%", "100.0%"} & set(map(percent, shares))


def test_the_shell_is_whole_on_paper_and_on_a_phone(monkeypatch, assert_whole):
    body = """{% extends "base.html" %}{% import "parts.html" as parts %}{% block body %}
    <pre>{{ model }}</pre>{{ parts.bar({"many": 912, "few": 1}) }}
    {{ parts.figure("chart.svg", "A chart", least=30) }}
    <details><summary>Folded</summary>{{ parts.table(rows, headings, tight=True) }}</details>
    {% endblock %}"""
    loaders = [jinja2.DictLoader({"survey.html": body})]
    loaders.append(jinja2.PackageLoader("retailcausal.reports"))
    monkeypatch.setattr(jinja2, "PackageLoader", lambda _: jinja2.ChoiceLoader(loaders))
    rows = pd.DataFrame(
        {j: [f"a_very_long_name_of_item_{i}_{j}" for i in range(60)] for j in range(8)}
    )
    figure = plt.figure()
    figure.text(0.5, 0.5, "满意度")
    report = render(
        "survey",
        {"chart.svg": figure},
        model="f =~ " + " + ".join(f"item{i}x" for i in range(60)),
        rows=rows,
        headings={j: f"Head{j}" for j in rows},
    )
    sheets = assert_whole(report.html)
    assert len(sheets) > 2 and all("Head7" in sheet for sheet in sheets[1:-1])
    assert "few: 1" in sheets[0] and ">满意度<" in report.figures["chart.svg"]
    assert rendering.address(report.figures["chart.svg"]) in report.html
    for rule in ("content-visibility: visible", "Scroll sideways"):
        with pytest.raises(AssertionError):
            assert_whole(report.html.replace(rule, ""))
