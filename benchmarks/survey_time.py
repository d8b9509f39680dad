"""The survey command's time, from start to report. ``--quick`` runs it once.

``python benchmarks/survey_time.py FILE MODEL`` times a file of your own, and saves nothing.
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from harness import HERE, OURS, duration, publish, run_worker

REFERENCE = HERE.parent / "tests" / "reference"


def write_bank(path):
    """Ratings of 0 to 10, drawn with the covariances of a real bank's 1,707 customers."""
    import numpy as np
    import pandas as pd

    cov = pd.read_csv(REFERENCE / "lavaan" / "bank_cov.csv", index_col=0)
    rows = np.random.default_rng(0).multivariate_normal(np.full(len(cov), 7), cov, 1707)
    ratings = rows.round().clip(0, 10).astype(int)
    pd.DataFrame(ratings, columns=cov.columns).to_csv(path, index=False)


def work(*arguments):
    from retailcausal.cli import main

    if main(["survey", *arguments]):
        raise SystemExit(1)
    print(json.dumps({"cpu_seconds": time.process_time()}))


def main(files, quick):
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        source, model = files or (Path(folder, "bank.csv"), REFERENCE / "bank.model")
        if not files:
            write_bank(source)
        command = [source, "--model", model, "--out", Path(folder, "out")]
        for name, options in {"Defaults": [], "`--folds 0`": ["--folds", 0]}.items():
            runs = [
                run_worker(OURS, "survey_time.py", "--worker", *command, *options)
                for _ in range(1 if quick else 3)
            ]
            middle = {key: statistics.median(run[key] for run in runs) for key in runs[0]}
            rows.append(
                {
                    "Options": name,
                    "Time": duration(middle["wall_seconds"]),
                    "CPU time": duration(middle["cpu_seconds"]),
                    "Peak memory": f"{middle['peak_mb']:.0f} MB",
                }
            )
    publish(
        "survey_time",
        "`retailcausal survey` in a fresh process, imports and report included. The survey has "
        "1,707 respondents, 27 ratings and six factors, and is simulated from the covariances "
        "of a real bank survey. Times are medians of three runs.",
        rows,
        save=not (quick or files),
    )


if __name__ == "__main__":
    if "--worker" in sys.argv:
        work(*sys.argv[2:])
    else:
        main([word for word in sys.argv[1:] if word != "--quick"], "--quick" in sys.argv)
