import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import retailcausal as rc

VERSION_1 = Path(__file__).with_name("version_1.json")


def test_a_new_process_makes_the_same_predictions_without_jax(
    shop_network, shops, tmp_path
):
    shop_network.save(tmp_path / "net")
    code = (
        "import sys, pandas as pd, retailcausal as rc;"
        "rows = pd.DataFrame({'region': ['west', None], 'size': [40.0, 60.0]});"
        "print(rc.load_network(sys.argv[1]).predict(rows, 'score', seed=3).values.tolist());"
        "assert 'jax' not in sys.modules"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path / "net"])
    rows = pd.DataFrame({"region": ["west", None], "size": [40.0, 60.0]})
    assert (
        json.loads(printed) == shop_network.predict(rows, "score", seed=3).values.tolist()
    )
    assert [path.name for path in tmp_path.iterdir()] == ["net"]


def test_a_version_1_file_still_opens():
    # Its training data had sales = 10 + 3 price + 2 (if the shop is "b") + N(0, 0.5).
    network = rc.load_network(VERSION_1)
    predicted = network.predict(pd.DataFrame({"price": 1.0, "shop": ["a", "b"]}), "sales")
    assert predicted["mean"].to_numpy() == pytest.approx([13, 15], abs=0.15)
    assert predicted["sd"].to_numpy() == pytest.approx(0.5, abs=0.07)


def test_names_constants_and_history_survive(tmp_path):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 2)), columns=[0, "é"])
    data[1] = 5.0
    network = rc.fit_network([(0, "é"), (1, "é")], data, epochs=2, dropout=0.1)
    network.save(tmp_path / "net")
    again = rc.load_network(tmp_path / "net")
    assert again.predict(data, "é").equals(network.predict(data, "é"))
    assert again.history.equals(network.history)
    assert (again.dropout, repr(again)) == (network.dropout, repr(network))


def test_stand_ins_keep_the_correlation_of_roots_but_not_their_rows():
    a, b, y = np.random.default_rng(0).normal(size=(3, 400))
    data = pd.DataFrame({"a": a, "b": a + b, "y": y})
    network = rc.fit_network([("x", "y")], data, {"x": ["a", "b"]}, epochs=1)
    made_up, encoding = network.stand_ins["x"], network.encodings["x"]
    assert np.corrcoef(made_up.T)[0, 1] == pytest.approx(np.sqrt(0.5), abs=0.08)
    real = set(map(tuple, encoding.standardise(encoding.raw(data))))
    assert len(real & set(map(tuple, made_up))) < 10


def test_a_failed_save_spoils_no_older_file(shop_network, tmp_path, monkeypatch):
    def fill_the_disk(path, text, **options):
        path.write_bytes(text[:10].encode())
        raise OSError(28, "No space left on device")

    (tmp_path / "net").write_text("older")
    monkeypatch.setattr(Path, "write_text", fill_the_disk)
    with pytest.raises(rc.InputError, match="No space"):
        shop_network.save(tmp_path / "net")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["older"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda good: good[:2000], "damaged"),
        (lambda good: b"[]", "not a saved network"),
        (lambda good: pickle.dumps(json.loads(good)), "not a saved network"),
        (lambda good: good.replace(b'"hidden": [4]', b'"hidden": [5]'), "damaged"),
        (lambda good: good.replace(b'"version": 1', b'"version": 3'), "version 3.*Upgrade"),
    ],
)
def test_other_files_are_refused(tmp_path, spoil, message):
    (tmp_path / "net").write_bytes(spoil(VERSION_1.read_bytes()))
    with pytest.raises(rc.InputError, match=message):
        rc.load_network(tmp_path / "net")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(rc.InputError, match=r"Cannot read .*absent"):
        rc.load_network(tmp_path / "absent")


RELEASED = json.loads(VERSION_1.with_name("version_1_predictions.json").read_text())


@pytest.mark.parametrize("name", RELEASED)
def test_version_1_predicts_as_its_release_did_and_again_once_saved_anew(name, tmp_path):
    case, opened = RELEASED[name], rc.load_network(VERSION_1.with_name(name))
    opened.save(tmp_path / "net")
    assert json.loads((tmp_path / "net").read_text())["version"] == 2
    rows, node = pd.DataFrame(case["rows"]), case["node"]
    for network in (opened, rc.load_network(tmp_path / "net")):
        # Single precision rounds differently from one processor to another.
        for do, table in case["predictions"]:
            np.testing.assert_allclose(network.predict(rows, node, do), table, rtol=1e-5)
        scores = network.log_likelihood(rows, node)
        np.testing.assert_allclose(scores, case["log_likelihood"], rtol=1e-5)


def test_version_1_refuses_an_effect_whose_interval_it_cannot_give():
    rows = pd.DataFrame(RELEASED[VERSION_1.name]["rows"])
    with pytest.raises(rc.InputError, match=r"format 1.*Fit it again"):
        rc.load_network(VERSION_1).effect(rows, "sales", {"price": 0.1})


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("empty", [None, [], "", {}])
def test_no_field_may_be_null_or_empty(shop_network, tmp_path, version, empty):
    path = tmp_path / "net"
    shop_network.save(path)
    document = json.loads((path if version == 2 else VERSION_1).read_text())
    nodes = document["nodes"]
    for record in [document, document["history"], *nodes, nodes[-1].get("outcome", {})]:
        for key, value in record.items():
            if value == []:
                continue
            record[key] = empty
            path.write_text(json.dumps(document))
            with pytest.raises(rc.InputError, match="damaged"):
                rc.load_network(path)
            record[key] = value


def test_no_respondents_value_can_be_read_back(tmp_path):
    income = np.random.default_rng(0).lognormal(10, 1, 200).round(2)
    data = pd.DataFrame({"income": income, "y": np.log(income) + np.sin(income)})
    rc.fit_network([("income", "y")], data, epochs=1).save(tmp_path / "net")
    root = json.loads((tmp_path / "net").read_text())["nodes"][0]
    kept = np.append(
        np.multiply(root["stand_ins"], root["scale"]) + root["centre"], root["ranges"]
    )
    assert np.abs(kept[:, None] - income).min() > 0.1
    assert kept[:-2].mean() == pytest.approx(income.mean(), rel=0.01)
