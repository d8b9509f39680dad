"""The edges that the lingam package or causal-learn finds in each of some saved tables.

An edge is [cause, effect, directed], by the columns' positions.
"""

import json
import sys
import warnings
from importlib.metadata import version

import lingam
import numpy as np
from causallearn.search.ConstraintBased.PC import pc
from sklearn.exceptions import ConvergenceWarning

warnings.simplefilter("ignore", ConvergenceWarning)
MODELS = {"direct": lingam.DirectLiNGAM, "ica": lambda: lingam.ICALiNGAM(random_state=0)}


def edges(method, x):
    if method in MODELS:
        b = MODELS[method]().fit(x).adjacency_matrix_
        return [[cause, effect, True] for effect, cause in np.argwhere(b).tolist()]
    # Entry [i, j] is the mark at i's end: -1 for a tail and 1 for a head.
    marks = pc(x, show_progress=False).G.graph
    return [
        [*([i, j] if marks[j, i] == 1 else [j, i]), bool(marks[i, j] != marks[j, i])]
        for i, j in np.argwhere(np.triu(marks)).tolist()
    ]


method, path = sys.argv[1:]
found = [edges(method, x) for x in np.load(path).values()]
print(
    json.dumps(
        {"edges": found, "version": version("causal-learn" if method == "pc" else "lingam")}
    )
)
