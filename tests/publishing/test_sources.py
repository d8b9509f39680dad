import os
from pathlib import Path

import nbformat
import pytest

from retailcausal import InputError
from retailcausal.errors import BuildError
from retailcausal.publishing import notebooks, prose, sources

SCRIPTS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.py"))


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
def test_a_pair_is_in_step_and_holds_only_what_teaches_or_draws(script):
    twin, chapter = script.with_suffix(".ipynb"), notebooks.read(script)
    assert notebooks.content(notebooks.read(twin)) == notebooks.content(chapter), (
        "make sync"
    )
    saved = nbformat.read(twin, 4)
    assert not any(cell.get("outputs") for cell in saved.cells)
    for cell in chapter.cells:
        assert set(notebooks.tags(cell)) <= {"hide-input", "solution"}
        assert cell.cell_type == "code" or not prose.inside_formula(cell.source)
    first = next(cell for cell in chapter.cells if cell.cell_type == "code")
    assert "\npage = Page()" in first.source  # where the teaching guide has it changed


@pytest.mark.parametrize(
    "old", ["# %%\npage.glue(n=1)", "# %% [markdown]\n# It is {{ n }}."]
)
def test_a_chapter_of_the_first_edition_gets_the_upgrade_step(edition, old):
    (edition / "notebooks" / "tiny.py").write_text(old)
    with pytest.raises(BuildError, match=r"first edition.*Move tiny\.py.*\{eval\}"):
        sources.read_chapter(edition, "notebooks/tiny")


@pytest.mark.parametrize(("edited", "twin"), [("py", "ipynb"), ("ipynb", "py")])
def test_a_new_edition_replaces_only_what_is_unedited(edition, tmp_path, edited, twin):
    mine = tmp_path / "mine"
    sources.copy_out(mine)
    edit(mine / "notebooks" / f"tiny.{edited}", "6 * 7", "9 * 9")
    edit(edition / "notebooks" / "tiny.py", "6 * 7", "8 * 8")
    edit(edition / "book" / "index.md", "Front", "Second edition")
    for _ in range(2):
        assert sources.copy_out(mine) == [f"notebooks/tiny.{edited}"]
    assert "Second edition" in (mine / "book" / "index.md").read_text()
    os.utime(mine / "notebooks" / f"tiny.{twin}", (2e9, 2e9))  # saved later, but not edited
    assert "9 * 9" in sources.read_chapter(mine, "notebooks/tiny").cells[1].source


def test_another_projects_folder_is_refused_untouched(edition, tmp_path):
    theirs = tmp_path / "theirs"
    (theirs / "_build").mkdir(parents=True)
    with pytest.raises(InputError, match="another project"):
        sources.copy_out(theirs)
    assert os.listdir(theirs) == ["_build"]
