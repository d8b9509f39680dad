"""A one-chapter edition that stands in for the real book."""

import shutil
from pathlib import Path

import pytest

from retailcausal.publishing import sources

ROOT = Path(__file__).parents[2]

CHAPTER = """\
# %% [markdown]
# # Tiny

# %%
import matplotlib.pyplot as plt

from retailcausal.publishing.page import Page
from retailcausal.publishing.claims import Claim

page = Page()
answer = 6 * 7 + page.seed
page.figure(plt.subplots()[0], "blank", caption="A <b>.", alt="Axes", data="diagram")
page.claim(Claim("LB-tiny", "It is 42", "42", str(answer), "none", "equal", "holds"))

# %% [markdown]
# The answer is {eval}`answer`.

# %% tags=["solution"]
print("secret", answer)
"""


@pytest.fixture
def edition(tmp_path, monkeypatch):
    root = tmp_path / "edition"
    shutil.copytree(ROOT / "book" / "_static", root / "book" / "_static")
    shutil.copy(ROOT / "_config.yml", root)
    (root / "notebooks").mkdir()
    (root / "notebooks" / "tiny.py").write_text(CHAPTER)
    (root / "findings").mkdir()
    (root / "findings" / "tiny.py").write_text(
        "assert answer < 50\nexport(answer=answer)\n"
    )
    front = "# Front\n\nFound {{ tiny.answer }}.\n\n{{ figure:tiny.blank }}\n\n{{ ledger.LB }}\n"
    (root / "book" / "index.md").write_text(front)
    toc = "format: jb-book\nroot: book/index\nchapters:\n  - file: notebooks/tiny\n"
    (root / "_toc.yml").write_text(toc)
    monkeypatch.setattr(sources, "bundled", lambda: root)
    for name in ("SIZE", "SEED", "DOMINICKS"):
        monkeypatch.delenv(f"RETAILCAUSAL_{name}", raising=False)
    return root
