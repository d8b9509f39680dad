"""Arrows on real data with known answers, beside the lingam package and causal-learn.

A full run takes about two minutes. ``--quick`` runs a tenth of the tables.
"""

import sys
import tempfile
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
from harness import PEERS, publish, run_worker

import retailcausal as rc
from retailcausal.data.bundled import by_week

QUICK = "--quick" in sys.argv
# Each of our methods, for a time series and for independent rows.
OURS = {
    "Our LiNGAM": (rc.var_lingam, rc.lingam, {}),
    "Our LiNGAM, `decide=False`": (rc.var_lingam, rc.lingam, {"decide": False}),
    "Our PC": (rc.var_pc, rc.pc, {}),
}
THEIRS = {"direct": "DirectLiNGAM", "ica": "ICALiNGAM", "pc": "causal-learn's PC"}


def examinations():
    """Each name's tables, their true arrows, and whether they are time series."""
    shelves = {
        "Juice": rc.data.load_juice().groupby(["store", "product"]),
        "Tuna": rc.data.load_tuna().groupby("product"),
    }
    for name, groups in shelves.items():
        series = [by_week(rows) for _, rows in groups]
        yield f"{name}, levels", series, {("Pr", "Q")}, True
        yield f"{name}, logs", [np.log(x) for x in series], {("Pr", "Q")}, True
    tunnel = rc.data.load_light_tunnel().astype(float)
    true = set(rc.data.light_tunnel_edges().itertuples(index=False, name=None))
    slices = [tunnel[start : start + 1000] for start in range(0, len(tunnel), 1000)]
    yield "Tunnel", slices, true, False
    pairs = [table[list(pair)] for table in slices for pair in combinations(tunnel, 2)]
    yield "Tunnel, in pairs", pairs, true, False


def peer_edges(method, tables):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data.npz"
        np.savez(path, *(table.to_numpy() for table in tables))
        answer = run_worker(PEERS, "peers/real_fits.py", method, path)
    edges = [
        (table.columns[cause], table.columns[effect], directed)
        for table, found in zip(tables, answer["edges"], strict=True)
        for cause, effect, directed in found
    ]
    return edges, answer["version"]


def mark(edges, true, in_time):
    counts = Counter()
    for cause, effect, decided in edges:
        if not in_time or {cause, effect} == {"Pr", "Q"}:
            right = "Right" if (cause, effect) in true else "Wrong"
            counts[right if decided else "Undecided"] += 1
    return {name: f"{counts[name]:,}" for name in ("Right", "Wrong", "Undecided")}


def main():
    rows, versions = [], {}
    for name, tables, true, in_time in examinations():
        tables, found = tables[:: 10 if QUICK else 1], {}
        for method, (for_series, for_rows, options) in OURS.items():
            fits = [(for_series if in_time else for_rows)(x, **options) for x in tables]
            found[method] = [edge[:3] for fit in fits for edge in fit.edges.to_numpy()]
        given = [fit.residuals for fit in fits] if in_time else tables
        for method, label in THEIRS.items():
            found[label], versions[method] = peer_edges(method, given)
        rows += [
            {
                "Data": f"{name} ({len(tables):,})",
                "Method": method,
                **mark(edges, true, in_time),
            }
            for method, edges in found.items()
        ]
    publish(
        "real_arrows",
        "Edges kept on real data whose arrows are known, with each method's defaults; in "
        "brackets, the number of tables. In juice and tuna only the edge between price and "
        "sales is marked, since a week's price is set before its sales. The lingam package "
        f"{versions['direct']} and causal-learn {versions['pc']} have no rule for missing weeks, "
        "so they are given the residuals of our VAR. The light tunnel is cut into ten slices of "
        "1,000 rows, which are given whole and then two columns at a time. There an arrow is "
        "wrong if it is reversed or absent from the true graph.",
        rows,
        "ICALiNGAM tends to put the most widely spread column last, which on either scale is "
        "sales. Our rule was developed with the juice and the whole tunnel in view, and tuna and "
        "the pairs played no part in choosing it.",
        save=not QUICK,
    )


if __name__ == "__main__":
    main()
