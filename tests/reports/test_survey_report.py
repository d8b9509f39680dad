"""The survey command and its report, on answers with planted paths."""

import re
from base64 import b64decode
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import retailcausal as rc
from retailcausal.cli import main
from retailcausal.data.survey_files import read_answers

INPUTS = Path(__file__).parents[1] / "inputs"
AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
MEASUREMENT = "price =~ p1 + p2 + p3\nloyal =~ l1 + l2 + l3\n"
MODEL = f"# Fidélité\n{MEASUREMENT}loyal ~ price + age\n"


@pytest.fixture(scope="module")
def answers():
    rng = np.random.default_rng(0)
    price, age, shock = rng.normal(size=(3, 400))
    factors = {"p": price, "l": 0.8 * price + 0.6 * shock}
    items = {
        f"{letter}{i}": (4 + factor + rng.normal(0, 0.6, 400)).round(1)
        for letter, factor in factors.items()
        for i in (1, 2, 3)
    }
    return pd.DataFrame(items | {"age": (45 + 10 * age).round(), "town": "Besançon"})


@pytest.fixture
def run(tmp_path):
    def run(content, *options, model=MODEL):
        content = csv(content) if isinstance(content, pd.DataFrame) else content
        for name, text in {"answers.csv": content, "model.txt": model}.items():
            (tmp_path / name).write_bytes(
                text if isinstance(text, bytes) else text.encode()
            )
        files = [tmp_path / "answers.csv", "--model", tmp_path / "model.txt"]
        arguments = [*files, "--out", tmp_path / "out", "--folds", 0, *options]
        return main(["survey", *map(str, arguments)])

    return run


def csv(frame, **options):
    return frame.to_csv(index=False, **options)


def words(page):
    return " ".join(page.split())


def test_the_command_writes_the_direct_fit(answers, run, tmp_path):
    assert run(answers, "--estimator", "MLR", model=MODEL.encode("utf-16")) == 0
    fit = rc.fit_sem(MODEL, answers, estimator="MLR")
    written = pd.read_csv(tmp_path / "out/estimates.csv")
    assert written["op"].tolist() == fit.estimates["op"].tolist()
    np.testing.assert_allclose(written[["est", "se"]], fit.estimates[["est", "se"]], 1e-5)
    page = words((tmp_path / "out/report.html").read_text("utf-8"))
    assert "fit is close" in page and f"robust CFI {fit.fit['cfi.robust']:.3f}" in page
    assert "The weakest node is <i>age</i>" in page and "Fidélité" in page
    assert "data:image/svg+xml" in page and "http:" not in page and "https:" not in page


def below(frame, statistics):
    return pd.concat([frame, frame.select_dtypes("number").agg(statistics)])


SPELLINGS = {
    "semicolons and decimal commas": lambda f: csv(f, sep=";", decimal=","),
    "tabs": lambda f: csv(f, sep="\t"),
    "byte-order mark": lambda f: csv(f).encode("utf-8-sig"),
    "CRLF": lambda f: csv(f, lineterminator="\r\n"),
    "Latin-1": lambda f: csv(f).encode("latin-1"),
    "headers": lambda f: csv(f.rename(columns=lambda name: f" {name.upper()} ")),
    "extra columns": lambda f: csv(f.assign(note='say "a, b"\nc', when="01/02/2024")),
    "title": lambda f: "Customer survey, spring\n\n" + csv(f),
    "empty rows": lambda f: csv(f).replace("\n", "\n\n,,,,,,,\n", 5) + "\n\n",
    "totals": lambda f: csv(pd.concat([f, f.sum(numeric_only=True).to_frame().T])),
    "means": lambda f: csv(below(f, ["mean"])),
    "rounded summaries": lambda f: csv(below(f, ["sum", "mean", "std"]).round(2)),
    "labelled summaries": lambda f: below(f, ["count", "median", "max"]).to_csv(),
    "any order": lambda f: csv(f.sample(frac=1, random_state=0)),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings_give_the_clean_result(answers, tmp_path, spelling):
    content = SPELLINGS[spelling](answers)
    path = tmp_path / "answers.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    found, clean = (rc.survey(source, MODEL, folds=0) for source in (path, answers))
    pd.testing.assert_frame_equal(found.estimates, clean.estimates)


def test_a_workbook_gives_the_clean_result(answers, tmp_path):
    answers.to_excel(tmp_path / "answers.xlsx", startrow=2)
    read = read_answers(tmp_path / "answers.xlsx", ["p1", "age"]).table
    np.testing.assert_array_equal(read, answers[["p1", "age"]])


@pytest.mark.parametrize("blank", ["", " ", "NA", "n/a", "#NULL!", "."])
def test_an_empty_cell_is_a_missing_answer(answers, blank):
    rows = answers.astype({"p2": object})
    rows.loc[6, "p2"] = blank
    assert read_answers(rows, ["p1", "p2"]).table["p2"].isna().idxmax() == 7


def test_item_1_1_is_not_item_11():
    rows = pd.DataFrame({"Q1_1": [1, 2], "Q11": [3, 4]})
    assert read_answers(rows, ["q11", "q1.1"]).table.loc[1].tolist() == [3, 1]
    with pytest.raises(rc.InputError, match="no such column"):
        read_answers(rows[["Q1_1"]], ["Q11"])


def test_a_hyphen_is_not_a_minus_sign():
    rows = pd.DataFrame({"stars": ["1-star", "5 - star"], "due": ["2- EUR", "3 EUR"]})
    table = read_answers(rows, ["stars", "due"]).table
    assert table.to_dict("list") == {"stars": [1, 5], "due": [-2, 3]}


def test_incomplete_rows_are_listed_or_used(answers):
    rows = answers.assign(p2=answers["p2"].mask(answers.index < 30))
    page = words(rc.survey(rows, MODEL, folds=0).html())
    assert "30 of 400 respondents missed" in page and "--missing fiml" in page
    assert rc.survey(rows, MODEL, missing="fiml", folds=0).sem.nobs == 400


def test_a_code_for_no_answer_is_not_taken_for_a_rating(answers):
    rows = answers.round()
    rows.loc[9, "l3"] = 99
    with pytest.raises(rc.InputError, match=r"row 10 has 99.*--empty=99"):
        rc.survey(rows, MODEL, folds=0)
    assert rc.survey(rows, MODEL, empty=[99], folds=0).sem.nobs == 399


def test_codes_are_found_outside_factors_but_true_values_pass(answers):
    old, coded = (answers.assign(age=[age, *answers["age"][1:]]) for age in (99, 999))
    assert read_answers(old, ["p1", "age"]).table["age"][1] == 99
    with pytest.raises(rc.InputError, match="--empty=999"):
        rc.survey(coded, MODEL, folds=0)
    rare = pd.DataFrame({"a": [0] * 20 + [1, 1], "b": [0] * 20 + [1, 1]})
    assert len(read_answers(rare, ["a", "b"]).table) == 22


@pytest.mark.parametrize("code", [8, 9, -1])
def test_a_code_just_beyond_a_short_scale_is_found(answers, code):
    rows = answers.assign(**answers.filter(like="l").round().clip(1, 5))
    rows.loc[9, "l3"] = code
    with pytest.raises(rc.InputError, match=f"'l3' run from 1 to 5.*--empty={code}"):
        rc.survey(rows, MODEL, folds=0)
    assert rc.survey(rows, "p1 ~ l3", folds=0).sem.nobs == 400


def test_an_average_respondent_is_not_a_footer():
    rows = pd.DataFrame({"mood": ["Good", "Average"] * 20, "a": [2, 4] * 20, "b": 3})
    rows.loc[40] = ["Average", 3, 3]
    assert len(read_answers(rows, ["a", "b"]).table) == 41
    rows.loc[40, "mood"] = "Max"
    assert len(read_answers(rows, ["a", "b"]).table) == 41
    rows.loc[40, "mood"] = "Mean:"
    read = read_answers(rows, ["a", "b"])
    assert len(read.table) == 40 and "left out: 41" in read.notes[0]


@pytest.mark.parametrize(
    "levels",
    [["Ely", "Rye", "None"], ["26-35", "<=25", "36-45"], ["1 Low", "2 Mid", "3 Top"]],
)
def test_a_nominal_column_enters_as_the_message_says(
    answers, run, tmp_path, capsys, levels
):
    town = pd.Series(np.resize([levels[0], *levels, "n/a"], 400))
    rows = answers.assign(town=town)
    assert run(rows, model="l1 ~ town") == 1
    terms = capsys.readouterr().err.partition("but one: ")[2]
    assert run(rows, model=f"l1 ~ {terms}") == 0
    paths = pd.read_csv(tmp_path / "out/estimates.csv").query("op == '~'")
    means = rows.groupby("town")["l1"].mean()
    expected = {f"town={level}": means[level] - means[levels[0]] for level in levels[1:]}
    assert paths.set_index("rhs")["est"].to_dict() == pytest.approx(expected, abs=1e-5)
    with pytest.raises(rc.InputError, match="Nobody answered 'Hull'"):
        rc.survey(rows, "l1 ~ `town=Hull`")


def on(source, **options):
    source = INPUTS / source if isinstance(source, str) else source
    return rc.survey(source, INPUTS / "answers.model", folds=0, **options)


@pytest.fixture(scope="module")
def clean():
    return on("answers.csv").estimates


def test_a_reversed_marker_gives_the_sign_that_a_reader_means(clean):
    found = on("reversed-marker.csv")
    pd.testing.assert_frame_equal(found.estimates, clean)
    page = words(found.html())
    assert "service → loyalty, at 0.60" in page and "We turned round Q1" in page
    assert found.turned == ["Q1"] and "turned round 'Q1'" in found.headline


def test_a_sign_that_the_model_fixes_is_kept(answers):
    rows, model = answers.assign(p2=8 - answers["p2"]), "price =~ p1 + -1*p2 + p3"
    found = rc.survey(rows, model, folds=0)
    assert found.fit["chisq"] == pytest.approx(rc.fit_sem(model, rows).fit["chisq"])
    assert found.turned == ["p2"] and "fixes signs of its own" in found.html()


@pytest.mark.parametrize("name", ["qualtrics.csv", "answers.dta"])
def test_exports_give_the_clean_result(clean, name):
    pd.testing.assert_frame_equal(on(name).estimates, clean)


def test_an_spss_file_gives_the_clean_result(clean, tmp_path):
    import pyreadstat

    rows = pd.read_csv(INPUTS / "answers.csv")
    rows.loc[len(rows)] = 99
    pyreadstat.write_sav(
        rows,
        tmp_path / "answers.sav",
        variable_value_labels={name: dict(enumerate(AGREEMENT, 1)) for name in rows},
        missing_ranges={name: [99] for name in rows},
    )
    pd.testing.assert_frame_equal(on(tmp_path / "answers.sav").estimates, clean)


@pytest.mark.parametrize("described", [0, 1, 2])
@pytest.mark.parametrize("name", ["answers.csv", "worded.csv"])
def test_rows_that_describe_the_questions_are_left_out(clean, tmp_path, name, described):
    wording = pd.read_csv(INPUTS / "qualtrics.csv").head(described)
    pd.concat([wording, pd.read_csv(INPUTS / name)]).to_excel(tmp_path / "export.xlsx")
    found = on(tmp_path / "export.xlsx", scale=AGREEMENT)
    pd.testing.assert_frame_equal(found.estimates, clean)
    assert ("wording" in "".join(found.answers.notes)) == bool(described)


@pytest.mark.parametrize(
    "scale",
    [
        AGREEMENT,
        ", ".join(AGREEMENT),
        [";".join(AGREEMENT).upper()],
        " | ".join(AGREEMENT).replace("y ", "y\xa0 "),
        ", ".join(AGREEMENT).split(),
    ],
)
def test_worded_answers_follow_their_scale(clean, scale):
    pd.testing.assert_frame_equal(on("worded.csv", scale=scale).estimates, clean)


def test_a_scale_leaves_other_columns_alone_and_may_label_only_its_ends():
    rows = pd.DataFrame({"a": ["None", "2", " ALL ", "n/a"], "size": ["2", "7", "1", "2"]})
    read = read_answers(rows, ["a", "size"], scale=["None", 2, "All"]).table
    np.testing.assert_array_equal(read, [[1, 2], [2, 7], [3, 1], [np.nan, 2]])


@pytest.mark.parametrize(
    ("scale", "said"),
    [
        (None, r"'Q1' holds words.*--scale, lowest first\.$"),
        (["Poor", "Good"], "'Q1' holds words.*--scale"),
        (
            AGREEMENT[:-1],
            r"'Strongly agree' in the column 'Q1' \(row \d+ .* not on the scale",
        ),
        (" ".join(AGREEMENT).split(), "each once.*in quotes"),
    ],
)
def test_a_missing_or_faulty_scale_is_named(scale, said):
    with pytest.raises(rc.InputError, match=said):
        on("worded.csv", scale=scale)


def test_an_answer_off_the_scale_can_be_named_as_empty():
    rows = pd.read_csv(INPUTS / "worded.csv")
    rows.loc[0, "Q2"] = "Don’t know"
    assert on(rows, scale=AGREEMENT, empty=["don't know"]).sem.nobs == len(rows) - 1


@pytest.mark.parametrize("lines", [1, 3])
def test_a_header_and_no_answers(tmp_path, lines):
    kept = (INPUTS / "qualtrics.csv").read_text().splitlines(keepends=True)[:lines]
    (tmp_path / "empty.csv").write_text("".join(kept))
    with pytest.raises(rc.InputError, match="no answers below the header"):
        on(tmp_path / "empty.csv")


@pytest.mark.parametrize(
    "option", [{"group": "a"}, {"ordered": True}, {"estimator": "WLSMV"}]
)
def test_ordinal_and_multi_group_models_are_sent_to_lavaan(option):
    with pytest.raises(rc.InputError, match=r"lavaan.*Your own data"):
        on("answers.csv", **option)


def test_the_command_takes_a_scale_and_sends_groups_to_lavaan(run, capsys):
    rows, model = ((INPUTS / name).read_text() for name in ("worded.csv", "answers.model"))
    assert run(rows, "--scale", *AGREEMENT, model=model) == 0
    assert on("answers.csv").headline in capsys.readouterr().out
    for option in (["--group", "Q1"], ["--ordered"], ["--estimator", "WLSMV"]):
        assert run(rows, "--scale", *AGREEMENT, *option, model=model) == 1
        assert "lavaan" in capsys.readouterr().err


def test_a_cause_in_currency_keeps_its_digits(answers):
    rows = answers.assign(income=(answers["p1"] * 12_345).round())
    found = rc.survey(rows, "l1 ~ income", folds=0)
    est, se = found.sem.paths.loc[0, ["est", "se"]]
    page = found.html().replace("−", "-")
    assert f"{est:#.3g}" in page and f"{se:#.3g}" in page
    assert f"{est:.1e}" in found.sem.summary() and f"{se:.1e}" in found.sem.summary()


REPUTATION = """
# A long remark, which runs on and on, well beyond the right margin of any sheet of paper there
能力と評判の高さ =~ comp_1 + comp_2 + comp_3
performance =~ perf_1 + perf_2 + perf_3 + perf_4 + perf_5
loyalty =~ cusl_1 + cusl_2 + cusl_3
cusa ~ a*performance + 能力と評判の高さ
loyalty ~ b*cusa + performance
indirect := a*b
"""


@pytest.fixture(scope="module")
def reputation():
    return rc.survey(rc.data.load_reputation(), REPUTATION, folds=0, draws=100)


def test_defined_effects_have_percentile_intervals(reputation):
    (row,) = reputation.defined.itertuples()
    drawn = reputation.bootstrap.samples["indirect"]
    assert [(drawn < end).sum() for end in (row.ci_lower, row.ci_upper)] == [2, 98]
    page = reputation.html().replace("−", "-")
    assert all(f"{x:.3f}" in page for x in (row.est, row.ci_lower, row.ci_upper))


def test_the_terminal_and_the_page_warn_of_the_same_pair(reputation):
    opening = words(reputation.html().partition("<h2")[0])
    assert "<i>能力と評判の高さ</i> and <i>performance</i>." in opening
    said = re.findall(r"fit is \w+|[A-Z]+ \d\.\d+|\d+ pair .*? apart", reputation.headline)
    assert len(said) == 6 and all(phrase in opening for phrase in said)


def test_the_report_is_whole_on_paper_and_on_a_phone(reputation, assert_whole):
    assert "Fornell" in "".join(assert_whole(reputation.html()))


def test_figures_and_tables_are_written_as_files(reputation, tmp_path):
    page = reputation.save(tmp_path).read_text("utf-8")
    for name in ("paths.svg", "items.svg"):
        assert ">能力と評判の高さ</text>" in (tmp_path / name).read_text("utf-8")
    shown = b64decode(re.search('base64,([^"]+)', page)[1])
    assert shown == (tmp_path / "paths.svg").read_bytes()
    pairs = pd.read_csv(tmp_path / "factor_pairs.csv")
    pd.testing.assert_frame_equal(pairs, reputation.validity.pairs)
    cell = openpyxl.load_workbook(tmp_path / "tables.xlsx")["estimates"]["B2"]
    assert (cell.value, cell.data_type) == ("=~", "s")


def test_the_model_file_is_never_overwritten(answers, tmp_path):
    (tmp_path / "defined.csv").write_text(MEASUREMENT)
    with pytest.raises(rc.InputError, match="is the input file"):
        rc.survey(answers, tmp_path / "defined.csv", folds=0).save(tmp_path)


def test_users_text_stays_text(answers):
    page = rc.survey(answers, f"# <script>alert(1)</script>\n{MODEL}", folds=0).html()
    assert "<script" not in page and "&lt;script&gt;" in page


def test_the_network_needs_a_real_cause_and_not_an_idle_one(answers):
    idle = rc.survey(answers, MODEL, folds=2)
    assert idle.weakest == "age" and abs(idle.held_out.loc["loyal", "change"]) < 0.05
    # Left as it is, a reversed item would cancel another in the sum.
    reversed_item = answers.assign(l1=8 - answers["l1"])
    real = rc.survey(reversed_item, MEASUREMENT + "loyal ~ price", folds=2)
    row = real.held_out.loc["loyal"]
    # Each sum of three items has variance 9 + 3 * 0.36, and they covary by 9 * 0.8.
    information = -np.log(1 - (7.2 / 10.08) ** 2) / 2
    assert row["change"] == pytest.approx(-information, abs=0.1)
    assert row["without"] == row["constant"]
    assert real.turned == ["l1"]
    pd.testing.assert_frame_equal(real.reliability, idle.reliability)
    assert "worse without it" in real.html()
    # A point on each price item raises each loyalty item by the slope between the sums.
    (effect,) = real.effects.itertuples()
    assert effect.estimate == pytest.approx(7.2 / 10.08, abs=0.1)
    assert effect.lower < effect.estimate < effect.upper < effect.lower + 0.3
    assert f"{effect.estimate:.3f}" in real.html()


def test_an_idle_cause_of_a_yes_or_no_answer_is_not_missed(answers):
    rows = answers.assign(
        buys=(answers["l1"] > 5).astype(int), old=(answers["age"] > 45) * 1
    )
    found = rc.survey(rows, "buys ~ old", folds=2)
    assert abs(found.held_out.loc["buys", "change"]) < 0.03
    assert found.effects is None and "only two values" in found.html()


def test_a_target_narrows_the_search(answers):
    model = "p1 ~ p2\nl1 ~ age"
    assert rc.survey(answers, model, folds=0).weakest == "age"
    assert rc.survey(answers, model, target="p1", folds=0).weakest == "p2"


@pytest.mark.parametrize(
    ("model", "said"),
    [
        (MEASUREMENT, "no weakest node"),
        ("p1 ~ p2", "no degrees of freedom"),
        ("p1 ~ l1 + p2\nl1 ~ p1 + l2", "feedback loop"),
        ("f =~ p1 + p2 + p3 + l1 + l2 + l3", "fit is poor"),
        ("a =~ p1 + p2\nb =~ p3 + l1\nl2 ~ a + b", "nearly one thing"),
    ],
)
def test_the_report_says_what_a_model_does_not_allow(answers, model, said):
    assert said in words(rc.survey(answers, model, folds=2 * ("loop" in said)).html())


@pytest.mark.parametrize(
    ("model", "options", "said"),
    [
        (MODEL.replace("age", "agge"), [], "Did you mean 'age'"),
        (MODEL.replace("age", "town"), [], "holds words"),
        ("f =~ p1 + p2", [], "not identified"),
        ("", [], "model"),
        (b"#" * 1_000_001, [], "limit of 1 MB"),
        (MODEL, ["--target", "loyl"], "Did you mean 'loyal'"),
        (MODEL, ["--folds", 1], "folds must be"),
    ],
    ids=range(7),
)
def test_a_mistake_is_one_line_and_keeps_earlier_outputs(
    answers, run, tmp_path, capsys, model, options, said
):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/estimates.csv").write_text("earlier")
    assert run(answers, *options, model=model) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert said in line
    assert (tmp_path / "out/estimates.csv").read_text() == "earlier"


def test_a_factor_of_negative_variance_is_reported_though_no_path_is_standardised(tmp_path):
    rows = np.random.default_rng(0).multivariate_normal([0] * 4, 1.2 * np.eye(4) - 0.2, 800)
    result = rc.survey(pd.DataFrame(rows, columns=list("abcy")), "f =~ a + b + c; y ~ f")
    assert result.sem.paths["std_all"].isna().all()
    page = result.save(tmp_path).read_text(encoding="utf-8")
    assert "f ~~ f is negative" in page and "strongest path" not in page
