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
import numpy as np

from retailcausal.publishing.claims import Claim
from retailcausal.publishing.page import Page

page = Page()
answer = np.int64(6 * 7 + page.seed)
page.figure(plt.subplots()[0], "blank", caption="A <b>.", alt="Axes", data="diagram")
page.claim(Claim("LB-tiny", "It is 42", "42", str(answer), "none", "equal"), "blank")
page.claim(Claim("R-twin", "So is this", "42", "42", "none", "equal"), "blank", ["LB-tiny"])

# %% [markdown]
# The answer is
# {eval}`answer`. It is {eval}`f"{answer / 100:.0%}"` of a hundred.

# %%
answer += 100

# %% tags=["solution"]
print("secret", answer)
"""
FRONT = """\
# Front

Found {{ tiny.answer }}.

{{ figure:tiny.blank }}

{{ claim:LB-tiny }}

{{ ledger.LB }}
"""


@pytest.fixture
def edition(tmp_path, monkeypatch):
    root = tmp_path / "edition"
    shutil.copytree(ROOT / "book" / "_static", root / "book" / "_static")
    for name in ("_config.yml", "jupytext.toml"):
        shutil.copy(ROOT / name, root)
    texts = {
        "_toc.yml": "format: jb-book\nroot: book/index\nchapters:\n  - file: notebooks/tiny\n",
        "book/index.md": FRONT,
        "notebooks/tiny.py": CHAPTER,
        "findings/tiny.py": "assert answer == 142\nexport(answer=answer)\n",
    }
    sources.write(root, {name: text.encode() for name, text in texts.items()})
    monkeypatch.setattr(sources, "bundled", lambda: root)
    for name in ("SIZE", "SEED", "DOMINICKS"):
        monkeypatch.delenv(f"RETAILCAUSAL_{name}", raising=False)
    return root
