"""PC's speed and memory beside causal-learn's. ``--quick`` runs the small cases only."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import OURS, PEERS, duration, median_seconds, publish, run_worker

import retailcausal as rc

ROWS = 2000
# Variables, the mean number of neighbours in the true graph, and the shocks.
SMALL = [(3, 2, "gaussian"), (20, 2, "gaussian"), (20, 6, "gaussian"), (20, 6, "skewed")]
LARGE = [(100, 2, "gaussian"), (100, 2, "skewed"), (100, 4, "gaussian")]


def time_ours(path):
    x = pd.DataFrame(np.load(path))
    seconds = median_seconds(lambda: rc.pc(x), budget=1)
    tabled = median_seconds(lambda: rc.pc(x).edges, budget=1)
    skeleton = np.argwhere(np.triu(rc.pc(x, test="fisher").search.adjacent)).tolist()
    print(json.dumps({"seconds": seconds, "tabled": tabled, "skeleton": skeleton}))


def compare(variables, neighbours, shocks, path):
    graph = rc.data.random_dag(variables, neighbours / (variables - 1), (0.3, 0.9))
    np.save(path, rc.data.simulate_linear(graph, ROWS, shocks).data.to_numpy())
    ours = run_worker(OURS, "pc_speed.py", "--worker", path)
    theirs = run_worker(PEERS, "peers/run_causal_learn.py", path)
    return {
        "Variables": variables,
        "Mean neighbours": neighbours,
        "Shocks": shocks,
        "Ours": duration(ours["seconds"]),
        "causal-learn": duration(theirs["seconds"]),
        "Ratio": f"{theirs['seconds'] / ours['seconds']:.1f}",
        "Ratio with the edge table": f"{theirs['seconds'] / ours['tabled']:.1f}",
        "Our peak memory": f"{ours['peak_mb']:.0f} MB",
        "Same skeleton": "yes" if ours["skeleton"] == theirs["skeleton"] else "no",
    }


def main(quick):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data.npy"
        rows = [compare(*case, path) for case in (SMALL if quick else SMALL + LARGE)]
    publish(
        "pc_speed",
        f"PC at 0.05, on {ROWS:,} rows from a random graph with weights of size 0.3 to 0.9. "
        "Times are medians. Ours has the default, robust test, which costs little unless "
        "the variables are large in the same rows, as with skewed shocks. causal-learn has "
        "Fisher's z, and the skeletons are compared under that test. Our times include "
        "the input checks and the extra tests of the majority rule, which causal-learn's "
        "default does not run. Our edge table is made on first use, and is timed apart.",
        rows,
        save=not quick,
    )


if __name__ == "__main__":
    if "--worker" in sys.argv:
        time_ours(sys.argv[-1])
    else:
        main("--quick" in sys.argv)
