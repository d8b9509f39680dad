import numpy as np
import pandas as pd
import pytest

from retailcausal import InputError
from retailcausal.data.official import simulate_official
from retailcausal.studies.lai_bessler import dominicks
from retailcausal.studies.lai_bessler import protocol as lb
from retailcausal.studies.lai_bessler.claims import Judge
from retailcausal.studies.lai_bessler.tables import COLAS

CODES = (4900000636, 4900001252, 1200000016, 1200000844, 450, 420, 1690000012)


def written(folder, **design):
    simulate_official(**design).to_csv(folder / "wsdr.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return written(tmp_path_factory.mktemp("kilts"), products=CODES, weeks=270)


@pytest.fixture(scope="module")
def colas(folder):
    return dominicks.read_colas(folder)


def test_the_papers_stores_and_weeks_are_read(colas):
    assert list(colas.series()) == [(c, s) for c in COLAS for s in (21, 45, 78, 101)]
    assert colas.rows["week"].max() == 253
    assert not colas.candidates["fits"].any()


def test_table_5_picks_out_the_code_or_the_sum_that_made_it(folder, colas):
    rows = colas.rows
    single = rows[rows["product"] == "4900001252"].assign(product=COLAS[0])
    pair = rows[rows["product"].isin(["1200000016", "1200000844"])].groupby(
        ["store", "week"]
    )
    summed = pair.apply(
        lambda g: pd.Series(
            {p: np.average(g[p], weights=g["Q"]) for p in ("Pr", "Pm")}
            | {"Q": g["Q"].sum()}
        )
    )
    others = {key: data for key, data in colas.series().items() if key[0] in COLAS[2:]}
    table = pd.concat([single, summed.reset_index().assign(product=COLAS[1])])
    study = lb.run_lingam(lb.select_series(table, COLAS) | others)
    chosen = dominicks.read_colas(folder, lb.diagnose(study.analysed())).chosen
    assert chosen["codes"].tolist() == [
        "4900001252",
        "1200000016 + 1200000844",
        "450",
        "420",
    ]
    np.testing.assert_allclose(chosen["ratio"], 1)
    assert chosen["fits"].all()


@pytest.mark.parametrize(
    ("leader", "verdicts"),
    [("retailer", ("reproduced", "partly")), ("manufacturer", ("not reproduced",))],
)
def test_the_verdict_follows_the_planted_leader(tmp_path, leader, verdicts):
    colas = dominicks.read_colas(written(tmp_path, leader=leader))
    study = lb.run_lingam(colas.series())
    claims = dominicks.judge_for(study, 16, "files").graphs(study, study, study, study)
    claim = next(claim for claim in claims if claim.id == "LB-retail-leads")
    assert claim.verdict in verdicts
    assert claim.on_stand_in == ""
    assert dominicks.run_low_share(colas, lb.PUBLISHED) is None
    assert dominicks.run_other_stores(colas, lb.PUBLISHED) is None


def test_canada_dry_gets_its_row(colas):
    counts, claim = dominicks.run_low_share(colas, lb.PUBLISHED)
    assert counts.sum(axis=1).to_dict() == {"As recorded": 4, "Signs restored": 4}
    assert (claim.id, claim.verdict, claim.on_stand_in) == (
        "LB-low-share",
        "reproduced",
        "",
    )


@pytest.mark.parametrize(
    ("others", "verdict"), [(3, "reproduced"), (1, "needs original data")]
)
def test_other_stores_get_a_verdict_once_there_are_enough(tmp_path, others, verdict):
    colas = dominicks.read_colas(written(tmp_path, stores=[21, *range(1, others + 1)]))
    counts, claim = dominicks.run_other_stores(colas, lb.PUBLISHED)
    assert counts.loc["As recorded"].sum() == 4 * others
    assert (claim.id, claim.verdict) == ("LB-other-stores", verdict)


def test_an_extract_gives_no_verdict_on_the_paper(tmp_path):
    colas = dominicks.read_colas(written(tmp_path, stores=[45], weeks=104))
    assert not dominicks.judge_for(lb.run_lingam(colas.series()), 4, "files").original
    judged = Judge("files").description(lb.describe(colas.series()))
    assert "LB-complete-stores" not in [claim.id for claim in judged]


def test_without_the_colas_the_best_sellers_stand_in(tmp_path):
    rows = simulate_official(stores=[21], products=range(1, 6), weeks=60)
    rows.assign(MOVE=rows.MOVE * 2**rows.UPC).to_csv(tmp_path / "wsdr.csv", index=False)
    colas = dominicks.read_colas(tmp_path)
    assert colas.chosen.empty
    assert list(colas.series()) == [(f"UPC {code}", 21) for code in (5, 4, 3, 2)]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: rows[rows.WEEK <= 5], "no series that can be fitted"),
        (lambda rows: rows.assign(WEEK=rows.WEEK + 300), "no series that can be fitted"),
        (lambda rows: rows.assign(STORE=rows.STORE + 1), "no rows of the chosen stores"),
        (lambda rows: rows.assign(STORE="No. " + rows.STORE.astype(str)), "store"),
        (lambda rows: pd.concat([rows, rows.head(1)]), "Two rows"),
        (lambda rows: pd.concat([rows, *[rows.head(1).assign(STORE=2)] * 2]), "Two rows"),
    ],
)
def test_unusable_files_are_refused(tmp_path, spoil, message):
    spoil(simulate_official(weeks=60)).to_csv(tmp_path / "wsdr.csv", index=False)
    with pytest.raises(InputError, match=message):
        dominicks.read_colas(tmp_path)
