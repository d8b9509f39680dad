import subprocess
import sys

import pandas as pd
import pytest

from retailcausal import InputError
from retailcausal.errors import BuildError
from retailcausal.publishing import ledger, notebooks, records, sources
from retailcausal.publishing.build import build_book
from retailcausal.publishing.claims import CSV_COLUMNS, Claim
from retailcausal.publishing.settings import OWN_DATA_CHAPTER


def text(path):
    return path.read_text(encoding="utf-8")


def contents(site):
    return {p.relative_to(site): p.read_bytes() for p in sources.files(site, ".")}


def test_a_build_makes_pages_downloads_and_ledger_and_a_failure_keeps_them(
    edition, tmp_path, monkeypatch, capfd
):
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://github.com")
    monkeypatch.setenv("GITHUB_REPOSITORY", "owner/name")
    mine = tmp_path / "my book"
    site = build_book(mine, seed=1).parent
    front, page = text(site / "book/index.html"), text(site / "notebooks/tiny.html")
    assert "Found 143." in front
    assert "figures/tiny-blank.png" in front
    assert front.count(' id="claim-LB-tiny"') == 1
    assert '<a href="../notebooks/tiny.html#figure-blank">Evidence' in front
    assert "#claim-R-twin" in front
    assert "The answer is 43. It is 43% of a hundred." in page
    assert "A &lt;b&gt;." in page
    assert "mybinder.org/v2/gh/owner/name" in page
    assert "secret 143" in page.partition('"rc-solution"')[2].partition("</details>")[0]
    claims = pd.read_csv(site / "claims.csv")
    assert (tuple(claims.columns), claims.ours.tolist()) == (CSV_COLUMNS, [43, 42])

    # The seed broke a finding. The reader is told, and still has a book.
    printed = capfd.readouterr().out
    assert "no longer holds: line 1: assert answer == 142" in printed
    assert "unfinished-" not in printed
    assert "rc-lapsed" in page

    for kind in ("", "-live", "-student", "-student-live"):
        download = text(site / "downloads" / f"tiny{kind}.ipynb")
        assert ("secret" in download) == ("student" not in kind)
        assert ("{eval}" in download) == ("live" in kind) != ("answer is 43." in download)
        assert "pip install git+https://github.com/owner/name" in download

    (mine / "book/index.md").write_text("# Front\n\n[Lost](missing.md) {{ tiny.anser }}\n")
    with pytest.raises(BuildError, match=r"index\.md.*missing\.md"):
        build_book(mine, seed=1)
    assert "tiny: unchanged" in capfd.readouterr().out
    assert text(site / "book/index.html") == front


def test_jupyter_book_alone_gives_the_same_site(edition):
    def build(*options):
        entry = "from jupyter_book.cli.main import main; main()"
        command = [sys.executable, "-X", "utf8", "-c", entry, "build", ".", *options]
        return subprocess.run(command, cwd=edition, capture_output=True, encoding="utf-8")

    (edition / "src" / "retailcausal").mkdir(parents=True)  # which makes it a checkout
    sources.write(edition, {".venv/lib/README.md": b"No title"})
    assert build("-W").returncode == 0
    plain = contents(edition / "_build" / "html")
    assert contents(build_book(edition).parent) == plain
    assert "Found 142." in text(edition / "_build/html/book/index.html")
    assert "rc-lapsed" not in text(edition / "_build/html/notebooks/tiny.html")

    (edition / "book/index.md").write_text("# Front\n\n{{ tiny.anser }}\n")
    assert "Did you mean 'tiny.answer'" in build().stderr


def test_a_cell_that_raises_fails_the_build_and_names_the_chapter(edition, tmp_path):
    (edition / "notebooks" / "tiny.py").write_text("# %%\n1 / 0\n")
    with pytest.raises(BuildError, match=r"(?s)notebooks/tiny failed.*division by zero"):
        build_book(tmp_path / "mine")


def test_the_papers_own_data_add_a_chapter(edition, tmp_path):
    toc = "format: jb-book\nroot: book/index\nparts:\n"
    toc += "- chapters: [file: notebooks/tiny]\n- chapters: [file: book/last]\n"
    own = "# %% [markdown]\n# # Own\n\n# %%\nimport os\nos.environ['RETAILCAUSAL_DOMINICKS']\n"
    texts = {"_toc.yml": toc, "book/last.md": "# Last", f"{OWN_DATA_CHAPTER}.py": own}
    sources.write(edition, {name: text.encode() for name, text in texts.items()})
    (tmp_path / "colas.csv").touch()
    site = build_book(tmp_path / "mine", dominicks=tmp_path / "colas.csv").parent
    assert "colas.csv" in text(site / f"{OWN_DATA_CHAPTER}.html")


def test_the_papers_own_data_give_the_verdict_and_the_stand_in_result_stays():
    def chapter(**results):
        cell = notebooks.new_cell("code", "")
        row = Claim("LB-x", "claim", "printed", "ours", "data", "rule", **results).row()
        cell.outputs = [{"data": {records.RECORD: {"claim": {**row, "evidence": ""}}}}]
        return notebooks.NotebookNode(cells=[cell])

    juice, cola = chapter(on_stand_in="fails"), chapter(verdict="reproduced")
    row = ledger.gather({OWN_DATA_CHAPTER: cola, "notebooks/study": juice})["LB-x"]
    assert (row["on_stand_in"], row["verdict"]) == ("fails", "reproduced")
    with pytest.raises(BuildError, match="both emit LB-x"):
        ledger.gather({"notebooks/a": juice, "notebooks/b": juice})


def test_an_edited_config_without_the_extension_is_refused(edition, tmp_path):
    sources.copy_out(tmp_path / "mine")
    (tmp_path / "mine" / "_config.yml").write_text("title: Mine\n")
    with pytest.raises(BuildError, match="Rename the file"):
        build_book(tmp_path / "mine")


@pytest.mark.parametrize(
    "given", [{"size": "huge"}, {"seed": -1}, {"dominicks": "no/such"}]
)
def test_bad_settings_are_refused_before_anything_is_written(edition, tmp_path, given):
    with pytest.raises(InputError):
        build_book(tmp_path / "mine", **given)
    assert not (tmp_path / "mine").exists()
