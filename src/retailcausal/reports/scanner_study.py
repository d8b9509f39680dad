"""Lai and Bessler's question, asked of every store and product in a scanner file."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd

from retailcausal.checks import InputError
from retailcausal.data import margins
from retailcausal.data.reading.tables import Source
from retailcausal.data.scanner_files import KEYS, ScannerData, read_scanner
from retailcausal.display import Displayed
from retailcausal.reports.outputs import save_report
from retailcausal.reports.series import (
    CHECKS,
    FITTED,
    PAIRS,
    RESAMPLED,
    Settings,
    fit_series,
)
from retailcausal.sweep import Sweep, sweep


@dataclass(frozen=True, repr=False, eq=False)
class ScannerResult(Displayed):
    """What :func:`scanner` found.

    ``edges`` has a row for each edge kept in each series, and ``series`` a row for
    each series, with its verdicts and assumption checks. ``failures`` lists the series
    that could not be fitted, and ``data`` holds the rows read and left out.
    ``lost_signs`` is the evidence that margins have lost their minus signs, if they
    seem to have; ``other_reading`` is then ``series`` under the other reading of them.
    """

    edges: pd.DataFrame
    series: pd.DataFrame
    failures: pd.DataFrame
    data: ScannerData
    settings: Settings
    source: Path | None
    restored: bool
    lost_signs: dict[str, int] | None
    other_reading: pd.DataFrame | None

    @property
    def verdicts(self) -> pd.DataFrame:
        """For each pair of variables, how many series gave each answer."""
        rows = [tally(self.series, name).values() for name in PAIRS]
        pairs = pd.Index([f"{a}, {b}" for a, b in PAIRS.values()], name="pair")
        columns = ["first → second", "second → first", "undecided", "no edge"]
        return pd.DataFrame(map(list, rows), pairs, columns)

    @property
    def headline(self) -> str:
        """The finding about the two prices, and what was left out, in two sentences."""
        retail, manufacturer, undecided, absent = tally(self.series, "prices").values()
        return (
            f"Of {len(self.series):,} series, the retail price leads in {retail:,} and the "
            f"manufacturer price in {manufacturer:,}; {undecided:,} undecided, {absent:,} "
            f"with no link. Left out: {self.data.left_out['rows'].sum():,} rows and "
            f"{len(self.failures):,} series."
        )

    def html(self) -> str:
        """The report, as one page that needs no other file."""
        from retailcausal.reports.scanner_page import scanner_page

        return scanner_page(self).html

    def save(self, directory: str | os.PathLike[str]) -> Path:
        """Write ``report.html``, ``edges.csv``, ``series.csv`` and ``left_out.csv``."""
        whole = self.failures.assign(first="all", last="all")
        left_out = pd.concat([self.data.left_out, whole], ignore_index=True)
        tables = {"edges.csv": self.edges, "series.csv": self.series}
        tables["left_out.csv"] = left_out
        from retailcausal.reports.scanner_page import scanner_page

        return save_report(directory, scanner_page(self), tables, [self.source])

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        parts: dict[str, pd.DataFrame | str] = {"Series with each answer": self.verdicts}
        if self.lost_signs and not self.restored:
            parts["Caution"] = "the margins seem to have lost their minus signs."
        return self.headline, parts


def tally(series: pd.DataFrame, pair: str) -> dict[str, int]:
    """How many series give each of the four answers about a pair."""
    a, b = PAIRS[pair]
    answers = (f"{a} → {b}", f"{b} → {a}", "undecided", "no edge")
    return {answer: int((series[pair] == answer).sum()) for answer in answers}


def scanner(
    source: Source,
    *,
    stores: Iterable[object] | None = None,
    products: Iterable[object] | None = None,
    columns: Mapping[str, str] | None = None,
    method: str = "likelihood",
    lags: int | None = None,
    logs: bool = False,
    restore_losses: bool = False,
    draws: int = 200,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    margin_unit: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    empty: Iterable[object] = (),
    sheet: str | None = None,
    product_file: Source | None = None,
) -> ScannerResult:
    """Fit VAR-LiNGAM to the retail price, cost and quantity of each store and product.

    ``source`` is a DataFrame or the path of a CSV, zipped CSV, Parquet or Excel file.
    Nothing is written until you call :meth:`ScannerResult.save`.

    :param stores: The codes of the stores to keep; ``products`` likewise.
    :param columns: The file's names for roles, as in ``{"price": "Preis"}``.
    :param method: How :func:`lingam` finds the order.
    :param lags: The VAR's lags; by default Schwarz's criterion chooses up to 8.
    :param logs: Analyse logarithms. A row that sold nothing is then a gap.
    :param restore_losses: Mend margins that have lost their minus sign.
    :param draws: Bootstrap draws for each series; 0 for none. Each gets the same ``seed``.
    :param jobs: The number of processes. ``scheduler`` names a Dask cluster instead.
    :param margin_unit: ``"percent"``, ``"fraction"`` or ``"money"``.
    :param decimal: ``"point"`` or ``"comma"``, if the file leaves the mark in doubt.
    :param dates: ``"dmy"``, ``"mdy"`` or ``"ymd"``, if the file leaves the order in doubt.
    :param empty: More spellings of a missing value.
    :param sheet: The sheet of a workbook, if several could be the table.
    :param product_file: Products' names, in columns UPC, DESCRIP and SIZE.

    >>> from retailcausal.data.official import simulate_official
    >>> rows = simulate_official(stores=[21], products=[420], leader="manufacturer")
    >>> scanner(rows, draws=0).series["prices"].tolist()
    ['Pm → Pr']
    """
    settings = Settings(method, lags, logs, draws, seed)
    data = read_scanner(
        source,
        stores=stores,
        products=products,
        columns=columns,
        margin_unit=margin_unit,
        decimal=decimal,
        dates=dates,
        empty=empty,
        sheet=sheet,
        product_file=product_file,
        for_logs=logs,
    )
    lost_signs, other = _lost_signs(data), None
    if restore_losses or lost_signs:
        other = replace(data, table=margins.restore_losses(data.table, time="time"))
        data, other = (other, data) if restore_losses else (data, other)

    def run(data: ScannerData, settings: Settings) -> Sweep:
        job = partial(fit_series, settings=settings)
        return sweep(job, data.arrays(), jobs=jobs, scheduler=scheduler)

    done = run(data, settings)
    failures = _failures(data, done)
    if not done.results:
        raise InputError(_nothing_fitted(failures))
    second = _series(data, run(other, replace(settings, draws=0))) if other else None
    path = None if isinstance(source, pd.DataFrame) else Path(source).expanduser()
    edges = [key + edge for key, fitted in done.results.items() for edge in fitted.edges]
    return ScannerResult(
        edges=pd.DataFrame(edges, columns=[*KEYS, *FITTED, *RESAMPLED]).astype(
            {"decided": bool}
        ),
        series=_series(data, done),
        failures=failures,
        data=data,
        settings=settings,
        source=path,
        restored=restore_losses,
        lost_signs=lost_signs,
        other_reading=second,
    )


def _lost_signs(data: ScannerData) -> dict[str, int] | None:
    """The evidence, if no margin is negative and many deep dips in cost mirror the price."""
    if data.table.empty or (data.table["Pm"] > data.table["Pr"]).any():
        return None
    counts = margins.sign_evidence(data.table, time="time")
    return counts if counts["mirrored"] >= max(5, 0.2 * counts["deep"]) else None


def _series(data: ScannerData, done: Sweep) -> pd.DataFrame:
    rows = [
        {"store": store, "product": product, "name": data.names.get(product, "")}
        | fitted.summary
        for (store, product), fitted in done.results.items()
    ]
    checks = dict.fromkeys(CHECKS.values(), "boolean")
    columns = [*KEYS, "name", "rows", "used", "lags", *PAIRS, *checks, "draws"]
    return pd.DataFrame(rows, columns=columns).astype(checks | {"draws": "Int64"})


def _failures(data: ScannerData, done: Sweep) -> pd.DataFrame:
    """The series that were refused, and those of which no row was usable."""
    sizes = data.table.groupby(KEYS, observed=True).size().to_dict()
    rows = [(*key, sizes[key], reason) for key, reason in done.failures.items()]
    keyed = data.left_out[data.left_out["reason"] != "no store, product or time"]
    for key in keyed[KEYS].drop_duplicates().itertuples(index=False, name=None):
        if key not in sizes:
            rows.append((*key, 0, "It has no usable row."))
    return pd.DataFrame(rows, columns=[*KEYS, "rows", "reason"]).astype({"rows": int})


def _nothing_fitted(failures: pd.DataFrame) -> str:
    reason = failures["reason"].mode().iloc[0] if len(failures) else "No row is usable."
    return (
        f"No series could be fitted. The commonest reason: {reason} Check that the columns "
        "hold what their names say, or choose other stores and products."
    )
