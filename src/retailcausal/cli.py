"""The ``retailcausal`` command.

Each subcommand passes its options, under the same names, to one Python function.
That function is imported only when it runs, so ``--help`` answers at once.
"""

import argparse
import atexit
import gc
import os
import signal
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from retailcausal import __version__
from retailcausal.errors import BuildError, InputError

OUT = "for the report and its tables"


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        # An option that is not typed is not passed, so each default lives in one place.
        super().__init__(argument_default=argparse.SUPPRESS, allow_abbrev=False, **settings)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See '{self.prog} --help'.\n")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    options = vars(_parser().parse_args(arguments))
    stopped_by = signal.SIGINT
    if arguments is None:
        from tqdm import tqdm

        # tqdm's own lock is a semaphore, which the abrupt exit below would leave behind.
        tqdm.set_lock(threading.RLock())
        # Searching the libraries' objects for garbage would take a tenth of a short run.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)

    def stop(number: int, frame: Any) -> NoReturn:
        nonlocal stopped_by
        stopped_by = signal.Signals(number)
        raise KeyboardInterrupt

    # SIGTERM unwinds as Ctrl-C does, which ends the workers and removes unfinished files.
    listening = threading.current_thread() is threading.main_thread()
    before = signal.signal(signal.SIGTERM, stop) if listening else None
    try:
        options.pop("run")(**options)
    except (InputError, BuildError, OSError) as error:
        print(f"retailcausal: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        print("retailcausal: out of memory. Run on part of the data.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("retailcausal: interrupted.", file=sys.stderr, flush=True)
        if arguments is None and "jax" in sys.modules:
            # JAX's threads may still be compiling, and would abort an orderly exit.
            os._exit(128 + stopped_by)
        return 128 + stopped_by
    finally:
        if before is not None:
            signal.signal(signal.SIGTERM, before)
    return 0


def _book(directory: Path, **options: Any) -> None:
    from retailcausal.publishing.build import build_book

    print(f"Open {build_book(directory, **options)}")


def _study(command: str, out: Path, **options: Any) -> None:
    from retailcausal import reports
    from retailcausal.reports.outputs import require_folder

    require_folder(out, command)
    result = getattr(reports, command)(**options)
    print(f"{result.headline}\nOpen {result.save(out)}")


def _download(category: str, directory: Path, **options: Any) -> None:
    from retailcausal.data.download import download

    print("Ready:", *download(category, directory, **options), sep="\n  ")


def _parser() -> _Parser:
    parser = _Parser(prog="retailcausal", description="Causal inference from retail data.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    _add_book(commands.add_parser("book", help="build the book as HTML"))
    _add_scanner(commands.add_parser("scanner", help="ask scanner data who sets the price"))
    _add_survey(commands.add_parser("survey", help="fit a model and a network to a survey"))
    _add_download(commands.add_parser("download", help="fetch Dominick's scanner files"))
    return parser


def _add_book(parser: _Parser) -> None:
    parser.description = "Run every chapter and write the book to DIR/_build/html."
    parser.set_defaults(run=_book)
    add = parser.add_argument
    add("directory", metavar="DIR", nargs="?", type=Path, default=Path(), help="default: .")
    add("--size", choices=("seminar", "paper"), help="how many repetitions (seminar)")
    add("--seed", type=int, metavar="N", help="seed of everything random (0)")
    add("--dominicks", type=Path, metavar="DIR", help="folder of the soft-drink files")


def _add_scanner(parser: _Parser) -> None:
    parser.description = "Estimate each product's elasticity, pass-through and timing."
    parser.set_defaults(run=_study, command="scanner")
    add = parser.add_argument
    add("source", metavar="FILE", type=Path, help="CSV, zipped CSV, Parquet or .xlsx")
    add("--out", metavar="DIR", type=Path, required=True, help=OUT)
    for name, code in (("store", "N"), ("product", "CODE")):
        words = f"keep only this {name}; may be repeated"
        add(f"--{name}", metavar=code, dest=f"{name}s", action="append", help=words)
    add = _add_reading(parser)
    add(
        "--column",
        metavar="ROLE=NAME",
        dest="columns",
        action="append",
        type=_role_and_name,
        help="the column for store, product, time, year, month, price, quantity, cost, "
        "margin, bundle, ok or name; may be repeated",
    )
    add("--dates", choices=("dmy", "mdy", "ymd"), help="the order of a date's parts")
    add("--margin-unit", choices=("percent", "fraction", "money"), help="what a margin is")
    add("--product-file", metavar="FILE", type=Path, help="names, as in upcsdr.csv")
    add = parser.add_argument_group("analysis").add_argument
    words = "hold this column fixed, such as a promotion or a season; may be repeated"
    add("--control", metavar="NAME", dest="controls", action="append", help=words)
    add("--method", choices=("likelihood", "direct", "ica"), help="LiNGAM's (likelihood)")
    add("--lags", metavar="N", type=int, help="of the VAR (by Schwarz's criterion)")
    add(
        "--logs", action="store_true", help="take logarithms even of a slow seller's series"
    )
    add("--levels", dest="logs", action="store_false", help="fit series without logarithms")
    words = "mend lost minus signs even without evidence of them"
    add("--restore-losses", action="store_true", help=words)
    words = "never mend lost minus signs"
    add("--margins-as-recorded", dest="restore_losses", action="store_false", help=words)
    add("--draws", metavar="N", type=int, help="bootstrap draws a series; 0 for none (200)")
    add("--seed", metavar="N", type=int, help="seed of the bootstrap (0)")
    add("--jobs", metavar="N", type=int, help="processes (all cores)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def _add_survey(parser: _Parser) -> None:
    parser.description = (
        "Fit a structural equation model, and a network with and without its weakest node."
    )
    parser.set_defaults(run=_study, command="survey")
    add = parser.add_argument
    add("source", metavar="FILE", type=Path, help="CSV, Parquet, .xlsx, .sav or .dta")
    add("--model", metavar="FILE", type=Path, required=True, help="in lavaan's syntax")
    add("--out", metavar="DIR", type=Path, required=True, help=OUT)
    add = _add_reading(parser)
    words = "the worded answers, lowest first"
    add("--scale", metavar="ANSWER", nargs="+", action="extend", help=words)
    add = parser.add_argument_group("analysis").add_argument
    add("--estimator", metavar="ML|MLR", help="MLR is robust to non-normality (ML)")
    add("--missing", choices=("listwise", "fiml"), help="for missing answers (listwise)")
    add("--target", metavar="NODE", help="seek the weakest node among its causes only")
    add("--folds", metavar="N", type=int, help="held-out folds; 0 for no networks (5)")
    words = "bootstrap draws for := effects; 0 for none (1000)"
    add("--draws", metavar="N", type=int, help=words)
    add("--seed", metavar="N", type=int, help="seed of the folds, networks and draws (0)")
    # These two are lavaan's. They are taken only to say where such models can be fitted.
    add("--group", help=argparse.SUPPRESS)
    add("--ordered", nargs="*", help=argparse.SUPPRESS)


def _add_reading(parser: _Parser) -> Any:
    add = parser.add_argument_group("reading the file").add_argument
    add("--decimal", choices=("point", "comma"), help="the decimal mark, if in doubt")
    add("--empty", metavar="TEXT", action="append", help="also marks a missing value")
    add("--sheet", metavar="NAME", help="the sheet of a workbook, if in doubt")
    return add


def _add_download(parser: _Parser) -> None:
    parser.description = "Show the Kilts Center's terms, then fetch a category's two files."
    parser.set_defaults(run=_download)
    add = parser.add_argument
    add("category", metavar="CATEGORY", help="such as soft-drinks or canned-tuna")
    add("directory", metavar="DIR", type=Path, help="where the files go")
    add("--base-url", metavar="URL", help="a mirror of the Kilts Center's files")


def _role_and_name(text: str) -> tuple[str, str]:
    role, equals, name = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(
            f"write ROLE=NAME, such as price=Preis, not {text!r}"
        )
    return role, name
