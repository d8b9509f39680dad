import os

import pytest

from retailcausal import InputError
from retailcausal.publishing import sources


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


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
