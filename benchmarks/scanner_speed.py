"""The scanner command on a full-size file, and its sweep beside the lingam package's.

The generated files, 1.7 GB in all, stay in the system's temporary folder for the next
run. ``--quick`` uses small ones and saves nothing.
"""

import json
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import redirect_stdout
from pathlib import Path

from harness import OURS, PEERS, duration, median_seconds, publish, run_worker

STORES, PRODUCTS, WEEKS = range(1, 94), (420, 450, 636, 816), 390


def official_files(copies):
    """A movement file and its zip: one simulated block, under many product codes."""
    import duckdb

    from retailcausal.data.official import simulate_official

    folder = Path(tempfile.gettempdir()) / f"retailcausal-benchmark-{copies}"
    plain, zipped = folder / "wsdr.csv", folder / "wsdr.zip"
    if not zipped.exists():
        folder.mkdir(mode=0o700, exist_ok=True)
        db = duckdb.connect()
        db.register("block", simulate_official(STORES, PRODUCTS, WEEKS))
        db.sql(
            "SELECT block.* REPLACE (UPC + 1000 * range AS UPC, nullif(SALE, '') AS SALE) "
            f"FROM block, range({copies})"
        ).write_csv(str(plain))
        draft = folder / "unfinished.zip"
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.write(plain, plain.name)
        draft.replace(zipped)
    return {"plain": str(plain), "zipped": str(zipped)}


def sixteen_series(path):
    """The command with its defaults, bootstrap and report included."""
    from retailcausal.cli import main

    stores = [f"--store={store}" for store in (21, 45, 78, 90)]
    products = [f"--product={product}" for product in PRODUCTS]
    with tempfile.TemporaryDirectory() as out, redirect_stdout(sys.stderr):
        assert main(["scanner", path, "--out", out, *stores, *products]) == 0
        assert len(Path(out, "series.csv").read_text("utf-8").splitlines()) == 1 + 16
    return {}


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
    series = {key: x[:, 1:] for key, x in read_scanner(rows).arrays().items()}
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
    # A worker writes the files, since a child's peak memory starts from its parent's.
    files = ours(official_files, copies)
    reading = []
    for path in map(Path, (files["plain"], files["zipped"])):
        run = ours(sixteen_series, path)
        reading.append(
            {
                "File": f"{path.name}, {path.stat().st_size / 1e6:,.0f} MB",
                "Time": duration(run["wall_seconds"]),
                "Peak memory of the largest process": f"{run['peak_mb']:,.0f} MB",
            }
        )
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder) / "series.npz"
        seconds = ours(sweeps, count, saved)
        peer = run_worker(PEERS, "peers/run_var_loop.py", saved)["seconds"]
    kinds = {
        "fits": "Lags, order and pruned coefficients, as VARLiNGAM gives; one process",
        "one": "`rc.scanner`, which also decides arrows and checks assumptions; one process",
        "default": "`rc.scanner`, choosing its own number of processes",
    }
    sweeping = [
        {"Sweep": words, "Time": duration(seconds[k]), "Ratio": f"{peer / seconds[k]:.1f}"}
        for k, words in kinds.items()
    ]
    command = [OURS, "-m", "retailcausal", "--help"]
    start = median_seconds(
        lambda: subprocess.run(command, capture_output=True, check=True), 1
    )
    publish(
        "scanner_speed",
        "`retailcausal scanner` on 16 series of a simulated file in the official layout, with "
        f"{copies * len(STORES) * len(PRODUCTS) * WEEKS:,} rows. The time runs from the start "
        "of the process, and includes 200 bootstrap draws a series and the report.",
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
