import numpy as np
import pandas as pd
import pytest

from retailcausal import InputError
from retailcausal.data.official import simulate_official
from retailcausal.studies.lai_bessler import claims, dominicks
from retailcausal.studies.lai_bessler import protocol as lb
from retailcausal.studies.lai_bessler.tables import COLAS, printed_tables

CODES = (4900000636, 4900001252, 1200000016, 1200000844, 450, 420, 1690000012, 77)


def read(folder, table):
    table.to_csv(folder / "wsdr.csv", index=False)
    return dominicks.read_soft_drinks(folder)[0]


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    return read(
        tmp_path_factory.mktemp("kilts"), simulate_official(products=CODES, weeks=270)
    )


def test_only_the_papers_codes_and_weeks_are_read(rows):
    assert set(rows["product"]) == set(map(str, CODES[:-1]))
    assert rows["week"].max() == 253
    assert (dominicks.rank_candidates(rows, printed_tables())["ratio"] > 1.1).all()


def test_table_5_picks_out_the_code_or_the_sum_that_made_it(rows):
    def as_one(group):
        prices = {p: np.average(group[p], weights=group["Q"]) for p in ("Pr", "Pm")}
        return pd.Series(prices | {"Q": group["Q"].sum()})

    pair = rows[rows["product"].isin(["1200000016", "1200000844"])]
    summed = pair.groupby(["store", "week"]).apply(as_one).reset_index()
    single = {"4900001252": COLAS[0], "450": COLAS[2], "420": COLAS[3]}
    table = pd.concat([rows.replace({"product": single}), summed.assign(product=COLAS[1])])
    panel = lb.select_series(table, COLAS)
    printed = lb.diagnose(lb.analysed(panel, lb.fit_each(panel, **lb.PROTOCOL)))
    chosen = dominicks.rank_candidates(rows, printed).drop_duplicates("product")
    assert dict(zip(chosen["product"], chosen["codes"], strict=True)) == {
        COLAS[1]: ("1200000016", "1200000844"),
        **{cola: (code,) for code, cola in single.items()},
    }
    np.testing.assert_allclose(chosen["ratio"], 1)


@pytest.mark.parametrize(
    ("leader", "verdicts"),
    [("retailer", ("reproduced", "partly")), ("manufacturer", ("not reproduced",))],
)
def test_the_verdict_follows_the_planted_leader(tmp_path, leader, verdicts):
    rows = read(tmp_path, simulate_official(leader=leader))
    fits = lb.fit_each(dominicks.summed(rows, dominicks.CANDIDATES), **lb.PROTOCOL)
    agree = claims.graph_cases(fits, fits)["LB-retail-leads"]
    assert claims.judge("LB-retail-leads", settled_by=("files", agree)).verdict in verdicts
    assert dominicks.fit_any(dominicks.summed(rows, dominicks.CANADA_DRY)) == {}


def test_a_partial_file_under_any_name_gives_its_best_sellers(tmp_path):
    table = simulate_official(stores=[5, 8], products=range(1, 13), weeks=60)
    table = table[(table.OK == 1) & (table.QTY == 1)].assign(MOVE=table.MOVE * 2**table.UPC)
    partial = table[["STORE", "UPC", "WEEK", "MOVE", "PRICE", "PROFIT"]]
    partial.rename(columns=str.lower).to_csv(tmp_path / "extract.csv", index=False)
    rows, names = dominicks.read_soft_drinks(tmp_path / "extract.csv")
    assert set(rows["product"]) == set(map(str, range(3, 13))) and names == {}
    assert set(rows["store"]) == {5, 8}
    assert dominicks.rank_candidates(rows, printed_tables()).empty


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: rows.assign(WEEK=rows.WEEK + 300), "none of the paper's weeks"),
        (lambda rows: rows.assign(STORE="No. " + rows.STORE.astype(str)), "store number"),
        (lambda rows: rows.drop(columns=["PROFIT", "PROFIT_HEX"]), "margin"),
        (lambda rows: pd.concat([rows, rows.head(1).assign(MOVE=1)]), "Two rows"),
    ],
)
def test_unusable_files_are_refused(tmp_path, spoil, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, spoil(simulate_official(weeks=60)))
