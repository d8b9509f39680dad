import hashlib
import runpy
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from retailcausal.studies.lai_bessler import signs

ROOT = Path(__file__).parents[3]


def chain(signed_from=61):
    """Five stores with one steady cost, which sell at a loss in every seventh week."""
    rng = np.random.default_rng(0)
    rows = pd.MultiIndex.from_product(
        [[21, 45, 78, 101, 5], ["7"], range(1, 91)], names=["store", "product", "week"]
    ).to_frame(index=False)
    price = np.where(rows["week"] % 7 == 0, 1.5, 2.8) + rng.uniform(0, 0.3, len(rows))
    true = rows.assign(Pr=price.round(2), Pm=2.0, Q=rng.integers(50, 99, len(rows)))
    return true.mask(true["week"] < signed_from, signs.lose_signs(true))


def test_the_slope_across_stores_tells_a_lost_sign_from_a_discount():
    lost = chain(signed_from=99)
    loss = lost["week"] % 7 == 0
    for cost, slope in ((lost["Pm"], 2), (1.2, 0), (lost["Pr"] - 0.2, 1)):
        table = lost.assign(Pm=lost["Pm"].mask(loss, cost))
        slopes = signs.slopes_across_stores(table).groupby("below").median()
        np.testing.assert_allclose(slopes, [0, slope], atol=1e-9)


def test_the_counts_part_at_the_first_negative_margin():
    counts = signs.sign_counts(chain()).set_index("weeks")
    assert counts[["negative", "suspect", "mended"]].T.to_dict("list") == {
        "1 to 62": [0, 40, 40],
        "63 to 90": [20, 0, 0],
    }
    assert counts["slope"].iloc[0] == pytest.approx(2)


def test_the_script_stores_counts_and_checksums_and_no_rows(tmp_path, monkeypatch):
    table, file = chain(), tmp_path / "extract.csv"
    table["Pm"] += np.random.default_rng(1).normal(0, 0.003, len(table))
    table.assign(
        upc=7, move=table.Q, price=table.Pr, profit=100 * (1 - table.Pm / table.Pr)
    )[["store", "upc", "week", "move", "price", "profit"]].to_csv(file, index=False)
    main = runpy.run_path(str(ROOT / "benchmarks" / "soft_drinks.py"))["main"]
    monkeypatch.setitem(main.__globals__, "RESULTS", tmp_path)
    monkeypatch.setattr(sys, "argv", ["soft_drinks.py", str(file), str(file)])
    main()
    found = pd.read_csv(tmp_path / "soft_drinks.csv")
    assert (found.groupby("variant")["series"].sum() == 5).all() and found["mended"].all()
    digest = hashlib.sha256(file.read_bytes()).hexdigest()
    assert set(pd.read_csv(tmp_path / "soft_drinks_sources.csv")["sha256"]) == {digest}
    committed = pd.read_csv(ROOT / "benchmarks" / "results" / "soft_drinks.csv")
    assert list(committed) == list(found)
    assert set(committed["variant"]) == set(found["variant"])
