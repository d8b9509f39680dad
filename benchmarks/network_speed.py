"""The protocol's Flipout fits beside ``tfp.layers``, and the latency of ``fit_network``."""

import json
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from harness import OURS, PEERS_TF, duration, publish, run_worker

import retailcausal as rc

QUICK = "--quick" in sys.argv
REPEATS, PEER_FITS, EPOCHS = (1, 2, 2) if QUICK else (10, 3, 50)


def splits(repeats):
    from retailcausal.studies.rogers.splits import cross_validation, survey_blocks

    simulated = rc.data.simulate_survey()
    return cross_validation(*survey_blocks(simulated.data, simulated.blocks), repeats)


def protocol_worker(repeats, epochs):
    from retailcausal.studies.rogers.protocol import fit_all

    design = dict(enumerate(splits(int(repeats))))
    start = time.perf_counter()
    fits = fit_all(design, ["split"], epochs=int(epochs))
    table = fits.curves["loss"].unstack("epoch")
    return {
        "seconds": time.perf_counter() - start,
        "curves": table.to_numpy().tolist(),
        "forecasts": fits.scores["mean"].tolist(),
    }


def latency_worker(rows, width):
    x = np.random.default_rng(0).normal(size=(int(rows), int(width)))
    data = pd.DataFrame(x).add_prefix("x")
    blocks, data["y"] = {"x": list(data)}, x[:, 0] ** 2 + x.mean(axis=1) + x[::-1, 1]
    ends = [time.perf_counter()]
    for _ in range(2):
        network = rc.fit_network([("x", "y")], data, blocks)
        ends.append(time.perf_counter())
    network.predict(data.sample(1_000, replace=True, random_state=0), "y")
    return {"seconds": np.diff([*ends, time.perf_counter()]).tolist()}


def run_peer():
    """The peer on the protocol's first folds, as the paper runs it."""
    from retailcausal.network.published_fit import scaled_rows

    folds = {}
    for i, split in enumerate(splits(1)):
        x, y, test = scaled_rows(split["blocks"], split["target"], split["held_out"])
        folds |= {f"x{i}": x[~test], f"y{i}": np.float32(y[~test])}
    with TemporaryDirectory() as folder:
        np.savez(path := Path(folder, "folds.npz"), **folds)
        return run_worker(PEERS_TF, "peers/run_tfp_layers.py", path, PEER_FITS, EPOCHS)


def speed_rows(ours, peer):
    each = ours["seconds"] / len(ours["curves"])
    cases = {
        "Ours, on all cores": (each, ours),
        "`tfp.layers`": (np.mean(peer["seconds"]), peer),
    }
    return [
        {
            "Implementation": name,
            "Fits timed": len(run["curves"]),
            "Time a fit": duration(seconds),
            "Times ours": f"{seconds / each:.0f}",
            "Peak memory": f"{run['peak_mb']:,.0f} MB",
        }
        for name, (seconds, run) in cases.items()
    ]


def agreement(ours, theirs):
    """A table of the two mean loss curves, and a sentence on their largest gap."""
    ours, theirs = np.array(ours), np.array(theirs)
    gaps = np.abs(ours.mean(0) - theirs.mean(0)) / ours.std(0, ddof=1)
    rows = [
        {"Epoch": epoch}
        | {
            name: f"{curves[:, epoch - 1].mean():.2f} ({curves[:, epoch - 1].std(ddof=1):.2f})"
            for name, curves in {"Ours": ours, "`tfp.layers`": theirs}.items()
        }
        for epoch in (1, 2, 3, 5, 10, 20, 50)
        if epoch <= EPOCHS
    ]
    return rows, (
        f"The means differ by less than one of our standard deviations in {np.sum(gaps < 1)} "
        f"of {EPOCHS} epochs, and by at most {gaps.max():.1f}."
    )


def latency_row(rows, width):
    run = run_worker(OURS, "network_speed.py", "latency", rows, width)
    names = "First fit, with imports", "Second fit", "Predict 1,000 rows"
    times = dict(zip(names, map(duration, run["seconds"]), strict=True))
    return {
        "Rows": f"{rows:,}",
        "Inputs": width,
        **times,
        "Peak": f"{run['peak_mb']:,.0f} MB",
    }


def main():
    ours = run_worker(OURS, "network_speed.py", "protocol", REPEATS, EPOCHS)
    peer = run_peer()
    sizes = [(350, 3)] if QUICK else [(350, 60), (20_000, 20)]
    publish(
        "network_speed",
        f"The full network of Rogers's Figure 4, trained by Flipout for {EPOCHS} epochs at "
        "batch 4 on folds of the simulated survey. Times are wall times. They include building "
        "and compiling, which we do once and the peer does for each fold, as the paper's "
        "script does. Ours also include scoring the held-out rows after every epoch.",
        speed_rows(ours, peer),
        "Training loss per observation, in nats: the mean over fits, and the standard deviation.",
        *agreement(ours["curves"], peer["curves"]),
        f"The median fit's mean forecast of FP is {np.median(ours['forecasts']):.1f} in ours "
        f"and {np.median(peer['forecasts']):.1f} in the peer. The output's floor is 25.",
        "`fit_network` with its defaults, for one child, in a fresh process:",
        [latency_row(*size) for size in sizes],
        save=not QUICK,
    )


if __name__ == "__main__":
    workers = {"protocol": protocol_worker, "latency": latency_worker}
    if sys.argv[1:] and sys.argv[1] in workers:
        print(json.dumps(workers[sys.argv[1]](*sys.argv[2:])))
    else:
        main()
