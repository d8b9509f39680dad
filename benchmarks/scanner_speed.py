"""The scanner beside a bare scan of a full-size file, and beside the lingam package.

The generated files, 1.6 GB in all, stay in the system's temporary folder (TMPDIR) for the
next run. ``--quick`` uses small ones and saves nothing.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

from harness import OURS, PEERS, duration, median_seconds, publish, run_worker

STORES, PRODUCTS, WEEKS = range(1, 94), (420, 450, 636, 816), 390


def official_files(copies):
    """A movement file and its zip: one simulated block, under many product codes."""
    import duckdb

    from retailcausal.data.official import simulate_official

    folder = Path(tempfile.gettempdir()) / f"retailcausal-benchmark-{copies}"
    plain, zipped = folder / "wsdr.csv", folder / "wsdr.zip"
    draft = folder / "unfinished"
    if not plain.exists():
        folder.mkdir(mode=0o700, exist_ok=True)
        db = duckdb.connect()
        db.register("block", simulate_official(STORES, PRODUCTS, WEEKS))
        db.sql(
            "SELECT block.* REPLACE (UPC + 1000 * range AS UPC, nullif(SALE, '') AS SALE) "
            f"FROM block, range({copies})"
        ).write_csv(str(draft))
        draft.replace(plain)
    if not zipped.exists():
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.write(plain, plain.name)
        draft.replace(zipped)
    return {"plain": str(plain), "zipped": str(zipped)}


def bare_scan(path):
    """Seconds for DuckDB to read every row, with its own defaults."""
    import duckdb

    query = "SELECT count(*), sum(MOVE), avg(PRICE), avg(PROFIT) FROM read_csv(?)"
    return {
        "seconds": median_seconds(lambda: duckdb.execute(query, [path]).fetchall(), 8, 5)
    }


def command(path, series, *options):
    """The command's seconds, and the peak megabytes of all its processes together."""
    import psutil

    with tempfile.TemporaryDirectory() as out:
        line = [OURS, "-m", "retailcausal", "scanner", path, "--out", out, *options]
        quiet = {"stdout": subprocess.DEVNULL, "env": os.environ | {"TQDM_DISABLE": "1"}}
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(line, **quiet)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.1)
        seconds = time.perf_counter() - start
        assert len(Path(out, "series.csv").read_text("utf-8").splitlines()) == 1 + series
    return seconds, peak / 1e6


def sweeps(count, path):
    """Seconds for each kind of sweep. The series are left at ``path`` for the peer."""
    import numpy as np

    import retailcausal as rc
    from retailcausal.data.official import simulate_official
    from retailcausal.data.scanner_files import read_scanner
    from retailcausal.sweep import sweep

    def fit(values):
        return rc.var_lingam(values).instantaneous

    def timed(job):
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    rows = simulate_official(range(int(count)), [420])
    tenth = rows.head(len(rows) // 10)
    series = {key: x.to_numpy()[:, 1:] for key, x in read_scanner(rows).series().items()}
    np.savez(path, *series.values())
    rc.scanner(tenth, draws=0, jobs=1)
    return {
        "fits": timed(lambda: sweep(fit, series, jobs=1)),
        "tenth": median_seconds(lambda: rc.scanner(tenth, draws=0, jobs=1)),
        "one": timed(lambda: rc.scanner(rows, draws=0, jobs=1)),
        "default": timed(lambda: rc.scanner(rows, draws=0)),
    }


def ours(task, *arguments):
    return run_worker(OURS, "scanner_speed.py", "--worker", task.__name__, *arguments)


def main(quick):
    copies, count = (1, 30) if quick else (125, 1000)
    plain, zipped = (ours(official_files, copies)[kind] for kind in ("plain", "zipped"))
    scan, whole = ours(bare_scan, plain)["seconds"], copies * len(PRODUCTS) * len(STORES)
    chosen = [f"--store={store}" for store in (21, 45, 78, 90)]
    chosen += [f"--product={product}" for product in PRODUCTS]
    command(plain, 16, *chosen)  # Numba compiles its kernels once, and keeps them.
    runs = {
        "16 series, with 200 bootstrap draws each": command(plain, 16, *chosen),
        "The same, from the zipped file": command(zipped, 16, *chosen),
        f"All {copies * len(PRODUCTS):,} products and {whole:,} series, with `--draws 0`": (
            command(plain, whole, "--draws=0")
        ),
    }
    reading = [
        {
            "Run": words,
            "Time": duration(taken),
            "In bare scans": f"{taken / scan:.1f}",
            "Peak memory of all processes": f"{peak:,.0f} MB",
        }
        for words, (taken, peak) in runs.items()
    ]
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder) / "series.npz"
        seconds = ours(sweeps, count, saved)
        peer = run_worker(PEERS, "peers/run_var_loop.py", saved)["seconds"]
    kinds = {
        "fits": "Lags, order and pruned coefficients, as VARLiNGAM gives; one process",
        "one": "`rc.scanner`, with its decisions, checks and pooled stores; one process",
        "default": "`rc.scanner`, choosing its own number of processes",
    }
    sweeping = [
        {"Sweep": words, "Time": duration(seconds[k]), "Ratio": f"{peer / seconds[k]:.1f}"}
        for k, words in kinds.items()
    ]
    asking = [OURS, "-m", "retailcausal", "--help"]
    start = median_seconds(
        lambda: subprocess.run(asking, capture_output=True, check=True), 1
    )
    publish(
        "scanner_speed",
        "`retailcausal scanner` on a simulated file in the official layout, with "
        f"{whole * WEEKS:,} rows and {Path(plain).stat().st_size / 1e6:,.0f} MB. A bare DuckDB "
        f"scan of it takes {duration(scan)}. Each time runs from the start of the process, and "
        "includes the report.",
        reading,
        f"A sweep over {count:,} simulated series of 253 weeks, without the bootstrap. A loop "
        f"over the lingam package's VARLiNGAM, with its defaults, takes {duration(peer)}. It "
        "considers one lag, where we choose among up to eight.",
        sweeping,
        f"In one process, {count:,} series take {seconds['one'] / seconds['tenth']:.1f} times "
        f"as long as {count // 10:,}. `retailcausal --help` answers in {duration(start)}.",
        save=not quick,
    )


if __name__ == "__main__":
    if "--worker" in sys.argv:
        print(json.dumps(globals()[sys.argv[2]](*sys.argv[3:])))
    else:
        main("--quick" in sys.argv)
