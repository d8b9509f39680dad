import numpy as np
import pandas as pd
import pytest
from scipy import stats

from retailcausal.data import simulate_survey
from retailcausal.studies.rogers.checks import linear_nll
from retailcausal.studies.rogers.claims import judge
from retailcausal.studies.rogers.protocol import (
    NETWORKS,
    TABLE_2,
    Protocol,
    held_out_rows,
    run_protocol,
    survey_blocks,
)


def test_every_repeat_holds_out_each_row_once():
    splits = held_out_rows(23, folds=5, repeats=2)
    for repeat in (splits[:5], splits[5:]):
        assert sorted(np.concatenate(repeat)) == list(range(23))
    assert set(splits[0]) != set(splits[5])


def test_the_protocol_is_seeded_and_its_first_kl_follows_the_weights():
    survey = simulate_survey()
    blocks, target = survey_blocks(survey.data, survey.blocks)
    options = {"inferences": ["flipout"], "networks": ["full", "no BD"], "epochs": 2}
    first, second = (
        run_protocol(blocks, target, repeats=1, folds=3, **options) for _ in "ab"
    )
    assert first.curves.equals(second.curves)
    assert (len(first.curves), first.diverged) == (3 * 2 * 2, 0)
    assert first.forecasts.groupby("row").size().tolist() == [2] * len(target)
    assert first.forecasts["forecast"].between(25, 40).all()
    assert first.fits["weights"].tolist() == [4667, 1352] * 3
    assert first.first_epoch_drop("kl").iloc[0, 0] == pytest.approx(
        1 - 1352 / 4667, abs=0.01
    )


def test_summaries_of_planted_curves():
    falling, turning = np.linspace(10, 1, 20), np.repeat([4.0, 2.0, 2.0, 5.0], 5)
    curves = pd.concat(
        pd.DataFrame(
            {"epoch": range(1, 21), "loss": curve, "val_loss": curve + shift}
        ).assign(split=split, inference="vadam", network=network)
        for network, curve in {"full": falling, "no BD": turning}.items()
        for split, shift in enumerate([-1, 1])
    )
    protocol = Protocol(curves, pd.DataFrame(), pd.DataFrame(), 0)
    assert protocol.first_epoch_drop().loc["vadam", "no BD"] == pytest.approx(0.6)
    assert protocol.rise().tolist() == pytest.approx([0, 3])
    row = protocol.validation_table().loc[("vadam", "no BD")]
    assert row.tolist() == pytest.approx([1, 5, np.sqrt(2)])


def test_the_baselines_are_the_textbook_predictions():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 30))
    scale = y[5:].std(ddof=1) * np.sqrt(1 + 1 / 25)
    constant = -stats.t.logpdf(y[:5], 24, y[5:].mean(), scale).mean()
    assert linear_nll(np.empty((30, 0)), y, range(5)) == pytest.approx(constant)
    redundant = np.column_stack([x, 2 * x, np.ones(30)])
    assert linear_nll(redundant, y, range(5)) == pytest.approx(linear_nll(x, y, range(5)))
    assert linear_nll(x, x + y / 100, range(5)) < constant - 3


def planted(curve, held_out):
    keys = [(i, *key) for i in range(4) for key in TABLE_2.stack().index]
    names = ["split", "inference", "network"]
    losses = {key: pd.DataFrame({"loss": curve(*key[1:])}, range(1, 21)) for key in keys}
    curves = pd.concat(losses, names=[*names, "epoch"]).reset_index()
    curves = curves.assign(val_loss=curves["loss"], kl=0.75 * curves["loss"])
    fits = pd.DataFrame(keys, columns=names)
    return Protocol(
        curves, fits.assign(held_out_nll=fits["inference"].map(held_out)), pd.DataFrame(), 0
    )


def test_the_claims_hold_in_the_world_that_the_paper_describes():
    starts = dict(zip(NETWORKS, (100, 37.5, 90, 99), strict=True))

    def curve(inference, network):
        end = TABLE_2.loc[inference, network]
        if inference == "vadam":
            return [12 + (network == "no BD"), *np.linspace(end, end + 2, 19)]
        return np.geomspace(starts[network], end, 20)

    protocol = planted(curve, {"flipout": 3.1, "vadam": 3.5, "both": 3.0})
    claims = judge(protocol, planted(curve, {"vadam": 3.2}), 10, pd.Series([3.3] * 4))
    assert {claim.on_stand_in for claim in claims} == {"holds"}
    assert claims[0].ours == "62.5%"


def test_the_claims_fail_where_nothing_differs():
    protocol = planted(lambda *_: np.full(20, 8.0), dict.fromkeys(TABLE_2.index, 3.3))
    claims = judge(protocol, protocol, 10, pd.Series([3.3] * 4))
    assert [claim.id for claim in claims if claim.on_stand_in != "fails"] == [
        "R-final-loss"
    ]
