from dataclasses import replace

import numpy as np
import pytest

from retailcausal.data import Channel, simulate_channel
from retailcausal.studies.lai_bessler.calibration import moments, product_moments


def test_moments_of_a_known_autoregression_with_gaps():
    rng = np.random.default_rng(0)
    news = rng.multivariate_normal([0, 0], [[0.01, 0.003], [0.003, 0.0025]], 20_000)
    for week in range(1, len(news)):
        news[week] += 0.7 * news[week - 1]
    news[::17] = np.nan
    shelf, cost = np.exp(news[:, :1] + 2), np.exp(news[:, 1:])
    found = moments({"Pr": shelf, "Pm": cost, "Q": shelf**-3}).iloc[0]
    assert found["persistence of Pr"] == pytest.approx(0.7, abs=0.02)
    assert found["spread of Pm"] == pytest.approx(0.05, rel=0.03)
    assert found["correlation of Pr and Pm"] == pytest.approx(0.6, abs=0.02)
    assert found["correlation of Pr and Q"] == pytest.approx(-1)
    assert found["skewness of Pr"] == pytest.approx(0, abs=0.08)
    assert found["weeks below cost"] == 0


def test_calibration_recovers_a_planted_design_and_rejects_a_world_with_no_link(
    from_chapter,
):
    calibrate, *_ = from_chapter("accounts", "calibrate", "BOUNDS", "HELD_BACK")
    planted = Channel(link=0.8, elasticity=2, margin=0.2, cover=0.5)
    table = simulate_channel(planted, runs=120, seed=5)
    observed = product_moments(table.assign(product=table["run"] // 4, store=table["run"]))
    design, gaps = calibrate(observed, Channel(link=0.4))
    assert design.elasticity == pytest.approx(2, rel=0.1)
    assert design.margin == pytest.approx(0.2, abs=0.03)
    assert design.link == pytest.approx(0.8, abs=0.25)
    assert (gaps**2).mean() < 0.5**2
    _, gaps = calibrate(observed, replace(planted, leader="neither"))
    assert (gaps**2).mean() > 1
