"""The time and memory of Rogers's protocol: two of its ten repeats, or all with ``--whole``."""

import json
import sys

from harness import OURS, duration, publish, run_worker

NETWORKS = {"full": [], "no BD": ["BD"], "no SM": ["SM"], "no AS": ["AS"]}


def worker(repeats, epochs):
    from retailcausal.data import simulate_survey
    from retailcausal.studies.rogers.protocol import fit_all
    from retailcausal.studies.rogers.splits import cross_validation, survey_blocks, without

    survey = simulate_survey()
    splits = cross_validation(*survey_blocks(survey.data, survey.blocks), repeats)
    design = {
        (i, inference, name): without(split, *removed) | {"inference": inference}
        for i, split in enumerate(splits)
        for inference in ("flipout", "vadam", "both")
        for name, removed in NETWORKS.items()
    }
    fits = fit_all(design, ["split", "inference", "network"], epochs=epochs)
    print(json.dumps({"fits": len(fits.scores)}))


def main(quick, whole):
    repeats, epochs = (1, 1) if quick else (10 if whole else 2, 50)
    run = run_worker(OURS, "protocol_time.py", "worker", repeats, epochs)
    row = {
        "Fits": f"{run['fits']:,}",
        "Wall time": duration(run["wall_seconds"]),
        "Peak memory": f"{run['peak_mb']:,.0f} MB",
    }
    extent = (
        "This is the whole protocol, which needs the option `--whole`."
        if whole
        else f"At this pace all ten repeats would take "
        f"{duration(run['wall_seconds'] * 10 / repeats)}. That overstates it, since they "
        "compile only once; the option `--whole` times them."
    )
    publish(
        "protocol_time",
        f"Rogers's protocol on the simulated survey: 3 kinds of inference, 4 networks and "
        f"{repeats} x 10 folds, at {epochs} epochs and batch 4. It runs in a fresh process, "
        "so the time includes imports and compilation.",
        [row],
        extent,
        save=not quick,
    )


if __name__ == "__main__":
    if sys.argv[1:2] == ["worker"]:
        worker(*map(int, sys.argv[2:]))
    else:
        main("--quick" in sys.argv, "--whole" in sys.argv)
