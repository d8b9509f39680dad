import hashlib
from importlib.resources import files

import numpy as np
import pytest

from retailcausal import InputError, data


def test_the_files_match_their_checksums():
    folder = files("retailcausal.data") / "sets"
    lines = (folder / "SHA256SUMS").read_text().splitlines()
    assert len(lines) == 8
    for checksum, name in map(str.split, lines):
        assert hashlib.sha256((folder / name).read_bytes()).hexdigest() == checksum


def test_juice_agrees_with_bayesm():
    juice = data.load_juice()
    assert len(juice) == 106_139
    assert not juice.duplicated(["store", "product", "week"]).any()
    first = juice.iloc[0]  # R prints price 0.06046875, logmove 9.018695, profit 37.99233
    assert first.Pr == pytest.approx(64 * 0.06046875)
    assert round(np.exp(9.018695) / 64) == first.Q
    assert first.Pm == pytest.approx(first.Pr * (1 - 0.3799233))
    assert set(juice.store) == set(data.load_stores().index)


def test_the_pack_sizes_make_every_quantity_whole():
    assert (data.load_juice().Q % 1 == 0).all()


def test_tuna_agrees_with_bayesm():
    first = data.tuna_series("Star Kist 6 oz").loc[1]
    np.testing.assert_allclose(first, [np.exp(-0.090138569), np.exp(-0.510452089), 20_347])


def test_a_missing_week_is_a_row_of_nan():
    series = data.juice_series(2, 1, promotions=True)
    assert series.loc[41:45].isna().all(axis=None)
    assert series.loc[[40, 46]].notna().all(axis=None)
    assert series.equals(data.juice_series(2, "Tropicana Premium 64 oz", promotions=True))


@pytest.mark.parametrize(
    "load", [data.load_juice, data.load_stores, data.load_tuna, data.load_satisfaction]
)
def test_changing_a_table_leaves_the_next_one_whole(load):
    table = load()
    table.iloc[0, -1] = -99
    assert load().iloc[0, -1] != -99


def test_unknown_stores_and_products_are_named():
    with pytest.raises(InputError, match="Did you mean 'Minute Maid 64 oz'"):
        data.juice_series(21, "minute maid 64")
    with pytest.raises(InputError, match="store=1 "):
        data.juice_series(1, 5)
