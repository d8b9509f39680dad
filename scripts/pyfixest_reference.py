"""Store pyfixest's estimates on two of the bundled juices, for the panel tests.

Run it in an environment that has pyfixest, with this package on the path.
"""

import json
from pathlib import Path

import numpy as np
import pyfixest

from retailcausal.data.bundled import load_juice

# Only the usual G / (G - 1), for each way of clustering.
SCALING = pyfixest.ssc(k_adj=False, G_adj=True, G_df="conventional")
MODELS = {
    "among stores": ("Q ~ p | store + week", ["block", "store", "store+block"]),
    "with controls": ("Q ~ p + deal | store + week", ["block", "store", "store+block"]),
    "over time": ("Q ~ p + deal + feature | store", ["block"]),
}

figures = {}
for product in ["Minute Maid 64 oz", "Tropicana Premium 96 oz"]:
    rows = load_juice().query("product == @product")
    rows = rows.assign(
        p=np.log(rows.Pr), q=np.log(rows.Q), block=(rows.week - 40) * 11 // 121
    )
    figures[product] = {
        "least squares": pyfixest.feols("q ~ p | store + week", rows).coef()["p"]
    }
    for name, (formula, clusters) in MODELS.items():
        fit = pyfixest.fepois(formula, rows, ssc=SCALING, iwls_tol=1e-12)
        errors = [fit.vcov({"CRV1": cluster}).se()["p"] for cluster in clusters]
        figures[product][name] = {"estimate": fit.coef()["p"], "se": errors}
text = json.dumps({"version": pyfixest.__version__, "figures": figures}, indent=1)
(Path(__file__).parents[1] / "tests/panel/pyfixest.json").write_text(text + "\n")
