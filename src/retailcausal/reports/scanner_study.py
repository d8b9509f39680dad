"""A pricing researcher's questions, asked of every product and series in a scanner file."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from retailcausal.checks import InputError
from retailcausal.data.margins import mend_lost_signs
from retailcausal.data.reading.tables import Source
from retailcausal.data.scanner_files import KEYS, Parts, ScannerData, read_scanner
from retailcausal.reports.outputs import save_report
from retailcausal.reports.products import COLUMNS, NUMBERS, fit_product
from retailcausal.reports.scanner_findings import ScannerFindings, named
from retailcausal.reports.scanner_page import scanner_page
from retailcausal.reports.series import (
    CHECKS,
    FITTED,
    PAIRS,
    RESAMPLED,
    SeriesSettings,
    fit_series,
)
from retailcausal.sweep import Sweep, sweep, working


@dataclass(frozen=True, repr=False, eq=False)
class ScannerResult(ScannerFindings):
    """What :func:`scanner` found.

    ``products`` has a row for each product, with its stores pooled. ``series`` has a row
    for each product in each store, and ``edges`` a row for each edge of each series.
    ``failures`` lists the series that could not be fitted alone. ``data`` holds the rows
    as analysed, after any mending, and those left out.

    ``lost_signs`` is the evidence that margins have lost their minus signs, if they have,
    and ``restored`` says whether they were mended. ``other_products`` and
    ``other_reading`` are then ``products`` and ``series`` under the other choice.
    """

    def html(self) -> str:
        """The report, as one page that needs no other file."""
        return scanner_page(self).html

    @working("Writing")
    def save(self, directory: str | os.PathLike[str]) -> Path:
        """Write ``report.html``, its figures, and the four tables as CSV and as a workbook."""
        names = ("products", "edges", "series", "left_out")
        tables = {f"{name}.csv": getattr(self, name) for name in names}
        inputs = [self.source, self.product_file]
        return save_report(directory, scanner_page(self), tables, inputs)


def scanner(
    source: Source,
    *,
    stores: Iterable[object] | None = None,
    products: Iterable[object] | None = None,
    columns: Mapping[str, str] | None = None,
    controls: Iterable[str] = (),
    method: str = "likelihood",
    lags: int | None = None,
    logs: bool | None = None,
    restore_losses: bool | None = None,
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
    """Estimate each product's elasticity, pass-through and timing, and each store's graph.

    A product's stores are pooled, as in :mod:`retailcausal.panel`. Each series then gets
    a VAR-LiNGAM in which sales cannot move the same period's prices.

    ``source`` is a DataFrame or the path of a CSV, zipped CSV, Parquet or Excel file.
    Nothing is written until you call :meth:`ScannerResult.save`.

    :param stores: The codes of the stores to keep; ``products`` likewise.
    :param columns: The file's names for roles, as in ``{"price": "Preis"}``.
    :param controls: Columns to hold fixed, such as promotions or seasons.
    :param method: How :func:`lingam` finds the order.
    :param lags: The VAR's lags; by default Schwarz's criterion chooses up to 8.
    :param logs: By default a series is in logarithms, but a slow seller keeps its zeros.
        True makes every zero a gap in its series, and False fits series in levels.
    :param restore_losses: By default, margins are mended where they have lost their minus
        sign. False takes them as recorded, and True mends them even without evidence.
    :param draws: Bootstrap draws for each series; 0 for none. Each gets the same ``seed``.
    :param jobs: The number of processes. ``scheduler`` names a Dask cluster instead.
    :param margin_unit: ``"percent"``, ``"fraction"`` or ``"money"``.
    :param decimal: ``"point"`` or ``"comma"``, if the file leaves the mark in doubt.
    :param dates: ``"dmy"``, ``"mdy"`` or ``"ymd"``, if the file leaves the order in doubt.
    :param empty: More spellings of a missing value.
    :param sheet: The sheet of a workbook, if several could be the table.
    :param product_file: Products' names, in columns UPC, DESCRIP and SIZE.

    >>> from retailcausal.data import load_juice
    >>> juice = load_juice().query("product == 'Minute Maid 64 oz'")
    >>> found = scanner(juice, controls=["deal", "feature"], draws=0, jobs=1).products.iloc[0]
    >>> found["variation"], bool(found["elasticity_upper"] < 0)
    ('among stores', True)
    """
    settings = SeriesSettings(method, lags, logs, draws, seed)
    data = read_scanner(
        source,
        stores=stores,
        products=products,
        columns=columns,
        controls=controls,
        margin_unit=margin_unit,
        decimal=decimal,
        dates=dates,
        empty=empty,
        sheet=sheet,
        product_file=product_file,
        keep_costless=True,
    )
    lost_signs = other = None
    if "Pm" in data.table and len(data.table):
        with working("Looking for lost minus signs"):
            always = bool(restore_losses)
            mended, lost_signs = mend_lost_signs(data.table, time="time", always=always)
        if mended["loss"].any():
            other, changed = replace(data, table=mended), mended.loc[mended["loss"], KEYS]
    restored = other is not None and restore_losses is not False
    if other and restored:
        data, other = other, data
    where: dict[str, Any] = {"jobs": jobs, "scheduler": scheduler}
    pooled, alone = _fit(data, settings, None, where)
    failures, table = _failures(data, alone), _products(data, pooled.results)
    if not alone.results and table[NUMBERS].isna().all(axis=None):
        raise InputError(_nothing_fitted(failures))
    other_products = other_reading = None
    if other:
        # Only what holds a mended row can differ, so only that is fitted again.
        again, singly = _fit(other, replace(settings, draws=0), changed, where)
        other_products = _products(data, pooled.results | again.results)
        kept = {k: fit for k, fit in alone.results.items() if k not in singly.failures}
        other_reading = _series(data, kept | singly.results)
    return ScannerResult(
        products=table,
        edges=_edges(data, alone),
        series=_series(data, alone.results),
        failures=failures,
        data=data,
        settings=settings,
        source=_path(source),
        product_file=_path(product_file),
        restored=restored,
        lost_signs=lost_signs,
        other_reading=other_reading,
        other_products=other_products,
    )


def _path(source: Source | None) -> Path | None:
    return Path(source).expanduser() if isinstance(source, str | os.PathLike) else None


def _fit(
    data: ScannerData,
    settings: SeriesSettings,
    only: pd.DataFrame | None,
    where: dict[str, Any],
) -> tuple[Sweep, Sweep]:
    """Every product and every series, or only those that a table of keys names."""
    products, series = Parts(data.table, by_product=True), Parts(data.table)
    if only is not None:
        keys = only.drop_duplicates().itertuples(index=False, name=None)
        series.spans = {key: series.spans[key] for key in keys}
        products.spans = {code: products.spans[code] for code in only["product"].unique()}
    gaps = data.left_out[data.left_out["reason"].isin(["price of 0", "empty price"])]
    unpriced = gaps.groupby("product", observed=True)["rows"].sum().to_dict()
    period = "week" if data.step == "week" else "period"
    pool = partial(fit_product, controls=data.controls, unpriced=unpriced)
    fit = partial(fit_series, settings=settings, controls=data.controls, period=period)
    return (
        sweep(pool, products, description="Products", **where),
        sweep(fit, series, description="Series", **where),
    )


def _products(data: ScannerData, fits: dict[str, Any]) -> pd.DataFrame:
    """A row for every product in the file, even one with no usable row."""
    unfitted = {"stores": 0, "periods": 0, "answer": "It has no usable row."}
    fits = dict.fromkeys(_keyed(data)["product"].unique(), unfitted) | fits
    codes = data.table["product"].cat.categories
    rows = [{"product": code} | fits[code] for code in codes if code in fits]
    table = pd.DataFrame(rows, columns=["product", "name", *COLUMNS, "answer"])
    return named(table, data.names).astype(dict.fromkeys(NUMBERS, float))


def _series(data: ScannerData, fits: dict[tuple[str, str], Any]) -> pd.DataFrame:
    rows = [dict(zip(KEYS, key, strict=True)) | row for key, (row, _) in fits.items()]
    columns = ["name", "rows", "used", "lags", *PAIRS, *CHECKS, "draws", "scale", "answer"]
    table = named(pd.DataFrame(rows, columns=[*KEYS, *columns]), data.names)
    return table.astype(dict.fromkeys(CHECKS, "boolean") | {"draws": "Int64"})


def _edges(data: ScannerData, done: Sweep) -> pd.DataFrame:
    rows = [
        {"store": store, "product": product} | edge
        for (store, product), (_, edges) in done.results.items()
        for edge in edges
    ]
    table = pd.DataFrame(rows, columns=[*KEYS, *FITTED, *RESAMPLED])
    return named(table, data.names).astype({"decided": bool})


def _keyed(data: ScannerData) -> pd.DataFrame:
    """The series that have lost a row."""
    keyed = data.left_out["reason"] != "no store, product or time"
    return data.left_out.loc[keyed, KEYS].drop_duplicates()


def _failures(data: ScannerData, done: Sweep) -> pd.DataFrame:
    """The series that were refused, and those of which no row was usable."""
    parts = Parts(data.table)
    rows = [(*key, len(parts[key]["Q"]), reason) for key, reason in done.failures.items()]
    for key in _keyed(data).itertuples(index=False, name=None):
        if key not in parts.spans:
            rows.append((*key, 0, "It has no usable row."))
    return pd.DataFrame(rows, columns=[*KEYS, "rows", "reason"]).astype({"rows": int})


def _nothing_fitted(failures: pd.DataFrame) -> str:
    reason = failures["reason"].mode().iloc[0] if len(failures) else "No row is usable."
    return (
        f"No series could be fitted. The commonest reason: {reason} Check that the columns "
        "hold what their names say, or choose other stores and products."
    )
