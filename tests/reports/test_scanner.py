"""The scanner command and its report, on files with planted answers."""

import html
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import retailcausal as rc
from retailcausal.cli import main
from retailcausal.data.official import simulate_official
from retailcausal.discovery import Knowledge
from retailcausal.reports import scanner_page

INPUTS = Path(__file__).parent / "inputs"


@pytest.fixture(scope="module")
def rows():
    return simulate_official(stores=[21, 45], products=[420])


def run(tmp_path, rows, *options):
    rows.to_csv(tmp_path / "wsdr.csv", index=False)
    arguments = [tmp_path / "wsdr.csv", "--out", tmp_path / "out", "--draws", 0, *options]
    return main(["scanner", *map(str, arguments)])


def report(tmp_path):
    return " ".join((tmp_path / "out/report.html").read_text("utf-8").split())


def chain(level=200, stores=12, weeks=150, local=0.0, seed=0):
    """Elasticity -2.5. Half of a cost change arrives a week later. Adverts go with cuts."""
    rng = np.random.default_rng(seed)
    cost = 0.08 * rng.standard_normal(weeks + 1)
    advert, display = rng.random(weeks) < 0.2, rng.random((stores, weeks)) < 0.2
    price = 0.3 * cost[1:] + 0.5 * cost[:-1] - 0.1 * advert - 0.1 * display
    price = price + 0.12 * rng.standard_normal((stores, weeks))
    sold = rng.poisson(level * np.exp(-2.5 * price + advert + local * display))
    keys = pd.MultiIndex.from_product([range(stores), range(1, weeks + 1)])
    return keys.to_frame(index=False, name=["store", "week"]).assign(
        price=2 * np.exp(price.ravel()),
        cost=np.tile(np.exp(cost[1:]), stores),
        units=sold.ravel(),
        display=np.where(display.ravel(), "aisle end", ""),
    )


def product(table, **options):
    return rc.scanner(table, draws=0, jobs=1, **options).products.iloc[0]


def test_a_product_has_its_planted_answers():
    table = pd.concat(chain(stores=3, seed=seed).assign(sku=seed) for seed in range(20))
    found = rc.scanner(table, draws=0, jobs=1).products
    assert found[["stores", "periods"]].eq([3, 150]).all(axis=None)
    planted = {"elasticity": -2.5, "pass_through": 0.3, "long_run_pass_through": 0.8}
    for name, truth in planted.items():
        assert found[name].mean() == pytest.approx(truth, abs=0.1)
        assert (
            (found[f"{name}_lower"] < truth) & (truth < found[f"{name}_upper"])
        ).sum() >= 17
    assert (found["variation"] == "among stores").all()
    assert (found["moves_first"] == "cost").sum() >= 16
    assert found["answer"].str.contains("lowers sales by 2.[456]%").all()


@pytest.mark.parametrize("marks", [("aisle end", ""), (1, 0), (True, False), (1, np.nan)])
def test_a_control_is_held_fixed_in_the_product_and_in_each_series(marks):
    table = chain(local=1.5, stores=6)
    table["display"] = np.where(table["display"] != "", *marks)
    free, held = (rc.scanner(table, controls=c, draws=0) for c in ((), "Display"))
    assert free.products["elasticity"][0] < -4
    assert held.products["elasticity"][0] == pytest.approx(-2.5, abs=0.1)
    slopes = [
        r.edges.query("cause == 'Pr' and effect == 'Q'")["coefficient"]
        for r in (free, held)
    ]
    assert slopes[0].mean() < slopes[1].mean() - 0.5
    assert "Held fixed: display" in held.html()


def test_a_file_with_no_cost_gets_what_needs_none(tmp_path):
    result = rc.scanner(chain(stores=3).drop(columns="cost"), draws=5)
    result.save(tmp_path)
    found = pd.read_csv(tmp_path / "products.csv").iloc[0]
    assert found["elasticity"] == pytest.approx(-2.5, abs=0.1)
    assert found.filter(regex="pass_through|moves_first").isna().all()
    assert set(result.series["demand"]) == {"Pr → Q"} and "only demand" in result.headline


def test_one_price_for_all_stores_is_compared_over_time():
    result = rc.scanner(chain(stores=1), draws=0)
    assert result.products["variation"][0] == "over time"
    assert "promotions may inflate it" in result.html()


def test_weeks_without_sales_do_not_bias_a_slow_mover():
    found = product(INPUTS / "slow-mover.csv")
    assert found["elasticity_lower"] < -2.5 < found["elasticity_upper"] < -2


@pytest.mark.parametrize("recorded", ["in full", "with no cost", "with no price", "seldom"])
def test_however_the_file_records_a_week_without_sales(recorded):
    table = chain(level=0.7, stores=40, weeks=250)
    unsold = table["units"] == 0
    if recorded == "with no cost":
        table["cost"] = table["cost"].mask(unsold)
    elif recorded != "in full":
        kept = (table["week"] % 10 == 0) & (recorded == "seldom")
        table["price"] = table["price"].mask(unsold & ~kept, 0)
    result = rc.scanner(table, draws=0, jobs=1, lags=0)
    assert result.products["elasticity"][0] == pytest.approx(-2.5, abs=0.25)
    assert ("had no price" in result.html()) == (table["price"] == 0).any()
    if recorded == "in full":
        assert set(result.series["scale"]) == {"sales over their mean"}
        assert (result.series["used"] == 250).all()


def test_sales_never_cause_prices_in_the_juice():
    juice = rc.scanner(rc.data.load_juice(), stores=[21, 45, 78, 101], draws=0, jobs=1)
    assert "Q" not in set(juice.edges["cause"])
    assert (juice.series["demand"] == "Pr → Q").mean() > 0.9


def test_a_noisy_cost_is_not_said_to_make_the_retailer_lead():
    result = rc.scanner(INPUTS / "noisy-cost.csv", draws=0)
    assert result.products["moves_first"][0] != "price"
    assert " lead" not in result.html() + result.headline
    first = result.series.query("prices == 'Pr → Pm'")["answer"]
    assert first.str.contains("noise in the recorded cost").all()


@pytest.mark.parametrize(
    ("leader", "right", "wrong"),
    [("retailer", "Pr → Pm", "Pm → Pr"), ("manufacturer", "Pm → Pr", "Pr → Pm")],
)
def test_a_planted_same_week_arrow_is_found(leader, right, wrong):
    result = rc.scanner(simulate_official(leader=leader), draws=0, logs=False)
    answers = result.series["prices"].tolist()
    assert answers.count(right) >= 12 and wrong not in answers
    edges = result.edges.query("decided and effect != 'Q'")
    assert edges["coefficient"].mean() == pytest.approx(0.6, abs=0.05)


def test_edges_are_those_of_a_direct_fit_with_95_per_cent_intervals(rows, tmp_path):
    assert run(tmp_path, rows, "--store", 45, "--draws", 30, "--seed", 3) == 0
    edges = pd.read_csv(tmp_path / "out/edges.csv")
    own = rows.query("STORE == 45 and OK == 1 and PRICE > 0").set_index("WEEK")
    price = own["PRICE"] / own["QTY"]
    table = {"Pr": price, "Pm": price * (1 - own["PROFIT"] / 100), "Q": own["MOVE"]}
    known = Knowledge(tiers=[["Pr", "Pm"], ["Q"]])
    fit = rc.var_lingam(np.log(pd.DataFrame(table)), time="WEEK", knowledge=known)
    assert list(edges)[:6] == ["store", "product", "cause", "effect", "decided", "reason"]
    np.testing.assert_allclose(edges["coefficient"], fit.edges["coefficient"])
    drawn = edges[["cause", "effect"]].merge(fit.bootstrap(30, level=0.95, seed=3).edges)
    for name in ("share", "lower", "upper"):
        np.testing.assert_allclose(edges[name], drawn[name])


def test_totals_agree_with_left_out_and_the_terminal_with_the_page(rows, tmp_path, capsys):
    one = rows[rows["STORE"] == 21]
    broken = [
        one.assign(STORE=1, PRICE=2.0, QTY=1),
        one.assign(STORE=2).head(10),
        one.assign(STORE=3, PRICE=0, UPC=7),
        one.assign(STORE=4, PROFIT=25),
        one.assign(STORE=5),
    ]
    chosen = [f"--store={store}" for store in (1, 2, 3, 4, 21)]
    assert run(tmp_path, pd.concat([one, *broken]).assign(DESCRIP="Cola"), *chosen) == 0
    page = report(tmp_path)
    for words in ("price never changes", "fewer than 20", "no usable row", "margin never"):
        assert words in page
    assert "marked OK = 0" in page and "Only stores 1, 2, 3, 4, 21 were read" in page
    tables = {path.stem: pd.read_csv(path) for path in (tmp_path / "out").glob("*.csv")}
    assert [set(table["name"]) for table in tables.values()] == [{"Cola"}] * 4
    assert tables["series"]["store"].tolist() == [4, 21]
    assert tables["products"]["product"].tolist() == [7, 420]
    read, dropped = 4 * len(one) + 10, tables["left_out"]["rows"].sum()
    assert dropped + tables["series"]["rows"].sum() == read
    assert f"We read {read:,} rows of the chosen stores and left out {dropped:,}." in page
    said = capsys.readouterr().out.splitlines()[0]
    assert f"Left out: {dropped:,} rows and 3 series." in said
    assert said in " ".join(html.unescape(re.sub("<.*?>", " ", page)).split())


def test_users_text_stays_text(rows, tmp_path):
    names = {21: "<script>alert(1)</script>", 45: "=1+1"}
    named = rows.assign(UPC=rows["STORE"].map(names), DESCRIP="@x $a^{$ <b>{{ 7 * 7 }}")
    assert run(tmp_path, named) == 0
    page = report(tmp_path)
    assert "<script" not in page and "&lt;script&gt;" in page and "{{ 7 * 7 }}" in page
    assert "http" not in page and "$a^{$" in (tmp_path / "out/products.svg").read_text(
        "utf-8"
    )
    for name in ("products", "edges", "series", "left_out"):
        table = pd.read_csv(tmp_path / f"out/{name}.csv")
        assert set(table["product"]) == {names[21], "'=1+1"}


def test_the_report_states_the_step(rows):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rows["WEEK"], unit="D")
    assert "in steps of one day" in rc.scanner(rows.assign(WEEK=days), draws=0).html()


def test_logs_turn_zero_sales_into_gaps_in_a_series_alone():
    table = chain(level=2, stores=2)
    result = rc.scanner(table, logs=True, draws=0, lags=0)
    assert (
        result.series["used"].sum() == (table["units"] > 0).sum() < len(result.data.table)
    )


def test_lost_signs_are_mended_by_default_until_their_last_week(tmp_path, capsys):
    rng = np.random.default_rng(0)
    week, cut = np.arange(1, 301), rng.random(300) < 0.15
    cut[187] = True
    price = np.where(cut, rng.uniform(1.4, 1.8, 300), 2.5)
    cost, sold = rng.normal(2, 0.005, 300), 900 - 300 * price + rng.exponential(20, 300)
    cost[249:251], price[249:251] = 1.2, 1.5  # A real trade deal, in the signed weeks.
    margin = 100 * (1 - cost / price)
    table = pd.DataFrame({"week": week, "price": price, "units": sold})
    assert rc.scanner(table.assign(margin=margin), draws=0).lost_signs is None
    table["margin"] = np.where(week < 188, abs(margin), margin)
    for restore in (None, True):
        mended = rc.scanner(table, draws=0, restore_losses=restore)
        assert np.mean(np.isclose(mended.data.table["Pm"], cost)) > 0.99
        assert not mended.data.table["loss"][187:].any()
        assert "to week 187, and were mended" in mended.html()
    assert run(tmp_path, table, "--margins-as-recorded") == 0
    assert "were taken as recorded" in capsys.readouterr().out
    recorded = rc.scanner(table, draws=0, restore_losses=False)
    pd.testing.assert_frame_equal(mended.series, recorded.other_reading)
    pd.testing.assert_frame_equal(recorded.products, mended.other_products)
    assert recorded.products["pass_through_lower"][0] > 0


def test_a_cost_for_a_whole_case_is_questioned(rows):
    assert "typical margin" not in rc.scanner(rows, draws=0).html()
    by_the_case = rows.assign(COST=24 * (1 - rows["PROFIT"] / 100) * rows["PRICE"])
    assert "typical margin is −1" in rc.scanner(by_the_case, draws=0).html()


def test_a_large_report_shows_a_few_and_is_whole_on_paper(monkeypatch, assert_whole):
    monkeypatch.setattr(scanner_page, "MOST_CARDS", 3)
    monkeypatch.setattr(scanner_page, "MOST_PRODUCTS", 4)
    rows = simulate_official([1, 2], range(6), weeks=60)
    rows["PROFIT"] = rows["PROFIT"].mask(rows["WEEK"] == 9, 1).abs()
    rows.loc[rows["WEEK"] == 9, ["PRICE", "QTY"]] = 2.0, 1
    named = rows.assign(DESCRIP="CAFFEINE_FREE_DIET_COLA_TWELVE_PACK")
    page = rc.scanner(named, draws=5, restore_losses=True).html()
    assert page.count('<section class="card">') == 3 and "The other 2 products" in page
    assert "With and without the losses" in "".join(assert_whole(page))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--store", 7], "No row has store '7'"),
        (["--column", "prise=PRICE"], "Did you mean 'price'"),
        (["--draws", -1], "draws must be"),
        (["--control", "feture"], "no column 'feture'"),
        (["--control", "price"], "cannot be a control"),
        (["--jobs", 0], "jobs must be"),
    ],
)
def test_a_mistake_is_one_line_and_keeps_earlier_outputs(
    rows, tmp_path, capsys, options, words
):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/edges.csv").write_text("earlier")
    assert run(tmp_path, rows, *options) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line
    assert (tmp_path / "out/edges.csv").read_text() == "earlier"


def test_an_interrupted_run_keeps_earlier_outputs(rows, tmp_path, monkeypatch):
    assert run(tmp_path, rows) == 0
    before = {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}

    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr("pathlib.Path.write_text", interrupt)
    assert run(tmp_path, rows, "--store", 21) == 130
    assert {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


def test_the_input_is_never_overwritten(rows, tmp_path):
    rows.to_csv(tmp_path / "series.csv")
    with pytest.raises(rc.InputError, match="is the input file"):
        rc.scanner(tmp_path / "series.csv", draws=0).save(tmp_path)
    assert run(tmp_path, rows) == 0
    names = tmp_path / "out/products.csv"
    names.write_text("UPC,DESCRIP\n420,Cola\n")
    assert run(tmp_path, rows, "--product-file", names) == 1
    assert names.read_text() == "UPC,DESCRIP\n420,Cola\n"


def test_a_file_that_answers_nothing_is_refused(rows):
    with pytest.raises(rc.InputError, match="retail price never changes"):
        rc.scanner(rows.assign(PRICE=2.0, QTY=1))


def test_a_pivot_table_is_refused_with_its_cause(rows):
    with pytest.raises(rc.InputError, match="fill it down"):
        rc.scanner(rows.assign(STORE=rows["STORE"].mask(rows["STORE"].duplicated())))
