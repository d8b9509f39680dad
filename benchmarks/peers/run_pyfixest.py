"""Time pyfixest's Poisson regression with store and week effects, on a saved table."""

import json
import sys

import numpy as np
import pandas as pd
import pyfixest
from harness import median_seconds

rows, fits = pd.read_pickle(sys.argv[1]), []
weeks = rows["week"].max() + 1
rows = rows.assign(p=np.log(rows["Pr"]), block=rows["week"] * int(weeks**0.5) // weeks)


def fit():
    fits[:] = [pyfixest.fepois("Q ~ p | store + week", rows, vcov={"CRV1": "store+block"})]


fit()  # The first call compiles.
print(json.dumps({"seconds": median_seconds(fit), "estimate": fits[0].coef()["p"]}))
