import subprocess
import sys

import pandas as pd
import pytest

from retailcausal import InputError
from retailcausal.errors import BuildError
from retailcausal.publishing import ledger, notebooks, records
from retailcausal.publishing.build import build_book
from retailcausal.publishing.claims import COLUMNS, Claim
from retailcausal.publishing.settings import OWN_DATA_CHAPTER


def test_a_build_makes_pages_downloads_and_ledger_and_a_failure_keeps_them(
    edition, tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://github.com")
    monkeypatch.setenv("GITHUB_REPOSITORY", "owner/name")
    mine = tmp_path / "my book"
    site = build_book(mine, seed=1).parent
    front = (site / "book" / "index.html").read_text(encoding="utf-8")
    page = (site / "notebooks" / "tiny.html").read_text(encoding="utf-8")
    assert "Found 43." in front
    assert "figures/tiny-blank.png" in front
    assert "The answer is 43." in page
    assert "A &lt;b&gt;." in page
    assert "mybinder.org/v2/gh/owner/name" in page
    assert (
        page.index('class="rc-solution"')
        < page.index("secret 43")
        < page.index("</details>", page.index("secret 43"))
    )
    claims = pd.read_csv(site / "claims.csv")
    assert (tuple(claims.columns), claims.ours.tolist()) == (COLUMNS, [43])

    assert "secret" not in (site / "downloads" / "student" / "tiny.ipynb").read_text()
    script = site / "downloads" / "tiny.py"
    assert "The answer is 43." in script.read_text()
    assert "secret 42" in subprocess.check_output([sys.executable, script], text=True)
    bare = subprocess.run([sys.executable, "-IS", script], capture_output=True, text=True)
    assert "pip install git+https://github.com/owner/name" in bare.stderr

    capsys.readouterr()
    (mine / "book" / "index.md").write_text("# Front\n\n[Nowhere](missing.md)\n")
    with pytest.raises(BuildError, match=r"index\.md.*missing\.md"):
        build_book(mine, seed=1)
    assert "tiny: unchanged" in capsys.readouterr().out
    assert (site / "book" / "index.html").read_text(encoding="utf-8") == front


def test_a_cell_that_raises_fails_the_build_and_names_the_chapter(edition, tmp_path):
    (edition / "notebooks" / "tiny.py").write_text("# %%\n1 / 0\n")
    with pytest.raises(BuildError, match=r"(?s)notebooks/tiny failed.*ZeroDivisionError"):
        build_book(tmp_path / "mine")


def test_the_papers_own_data_give_the_verdict_and_the_stand_in_result_stays():
    def chapter(**results):
        cell = notebooks.new_cell("code", "")
        row = Claim("LB-x", "claim", "printed", "ours", "data", "rule", **results).row()
        cell.outputs = [{"data": {records.RECORD: {"claim": row}}}]
        return notebooks.NotebookNode(cells=[cell])

    juice, cola = chapter(on_stand_in="fails"), chapter(verdict="reproduced")
    (row,) = ledger.gather({OWN_DATA_CHAPTER: cola, "notebooks/study": juice})
    assert (row["on_stand_in"], row["verdict"]) == ("fails", "reproduced")
    with pytest.raises(BuildError, match="both emit LB-x"):
        ledger.gather({"notebooks/a": juice, "notebooks/b": juice})


@pytest.mark.parametrize(
    "given", [{"size": "huge"}, {"seed": -1}, {"dominicks": "no/such"}]
)
def test_bad_settings_are_refused_before_anything_is_written(edition, tmp_path, given):
    with pytest.raises(InputError):
        build_book(tmp_path / "mine", **given)
    assert not (tmp_path / "mine").exists()
