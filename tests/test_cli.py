"""The command line itself: its help, its mistakes, and its match with the functions."""

import argparse
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import retailcausal as rc
from retailcausal import cli
from retailcausal.data.download import download

FUNCTIONS = {"scanner": rc.scanner, "survey": rc.survey, "download": download}


def options(command):
    commands = cli._parser()._subparsers._group_actions[0].choices
    actions = commands[command]._actions
    return [a for a in actions if a.dest != "help" and a.help != argparse.SUPPRESS]


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "retailcausal", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(name in done.stdout for name in ("book", *FUNCTIONS))
    assert "argparse" in done.stderr and "numpy" not in done.stderr


@pytest.mark.parametrize("command", FUNCTIONS)
def test_each_option_is_an_argument_of_the_function(command):
    known = set(inspect.signature(FUNCTIONS[command]).parameters) - {"unsupported"}
    assert {option.dest for option in options(command)} - {"out"} == known


@pytest.mark.parametrize("command", FUNCTIONS)
def test_the_manual_has_each_option(command):
    page = "survey_command.md" if command == "survey" else "commands.md"
    book = Path(__file__).parents[1] / "book"
    manual = "".join((book / name).read_text("utf-8") for name in (page, "files.md"))
    flags = {flag for option in options(command) for flag in option.option_strings}
    assert flags <= set(re.findall(r"--[a-z-]+", manual))


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("", "COMMAND"),
        ("scaner", "invalid choice"),
        ("scanner a.csv", "--out"),
        ("scanner a.csv --out o --column price", "ROLE=NAME"),
        ("scanner a.csv --out o --lags two", "--lags"),
        ("survey a.csv --out o", "--model"),
    ],
)
def test_a_mistyped_command_is_one_line(capsys, arguments, said):
    with pytest.raises(SystemExit, match="2"):
        cli.main(arguments.split())
    (line,) = capsys.readouterr().err.splitlines()
    assert said in line and "--help" in line


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("scanner absent.csv --out o", "absent.csv does not exist"),
        ("scanner . --out o", "is a folder"),
        ("scanner a.csv --out a.csv/o", "is a file, not a folder"),
        ("survey a.csv --model absent.txt --out o", "absent.txt does not exist"),
    ],
)
def test_a_wrong_path_is_one_line_and_writes_nothing(
    tmp_path, monkeypatch, capsys, arguments, said
):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").touch()
    assert cli.main(arguments.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert said in line
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]
