import pytest

from retailcausal.publishing import cache, prose, sources
from retailcausal.publishing.execution import execute_all
from retailcausal.publishing.settings import BuildSettings


def write(root, texts):
    sources.write(root, {name: text.encode() for name, text in texts.items()})


def execute(folder, *stems, **settings):
    names = [f"notebooks/{stem}" for stem in stems]
    chapters = {c.name: c for c in execute_all(names, folder, BuildSettings(**settings))}
    return [chapters[name] for name in names]


def test_a_chapter_runs_again_when_something_that_it_used_changes(tmp_path, monkeypatch):
    package = tmp_path / "package"
    monkeypatch.setattr(cache, "PACKAGE", package)
    opening = "# %% [markdown]\n# # Title\n\n"
    opening += "# %%\nimport sys\nsys.path.append('../package/studies')\n"
    write(
        tmp_path,
        {
            "package/pc.py": "",
            "package/studies/one.py": "import inner",
            "package/studies/inner.py": "",
            "package/studies/two.py": "",
            "elsewhere.csv": "1",
            "notebooks/a.py": f"{opening}import one\n\n# %% [markdown]\n# Words",
            "notebooks/b.py": f"{opening}import two\nopen('../elsewhere.csv').read()",
        },
    )
    sources.complete_pairs(tmp_path)

    def ran(changes, **settings):
        write(tmp_path, changes)
        chapters = execute(tmp_path, "a", "b", **settings)
        assert not any(chapter.errors for chapter in chapters)
        return "".join(chapter.name[-1] for chapter in chapters if not chapter.cached)

    script = (tmp_path / "notebooks/a.py").read_text()
    assert ran({}) == "ab"
    assert ran({"notebooks/a.py": f"{script} and more words"}) == ""
    assert ran({"notebooks/a.py": f"{script} and {{eval}}`1 + 1`"}) == "a"
    assert ran({"package/studies/inner.py": "x = 1"}) == "a"
    assert ran({"elsewhere.csv": "2"}) == "b"
    assert ran({"findings/b.py": "assert two"}) == "b"
    assert ran({"package/pc.py": "x = 1"}) == "ab"
    assert ran({"notebooks/mine.csv": "1"}) == "ab"
    assert ran({}, seed=1) == "ab"


def test_every_bad_expression_and_lapsed_finding_is_reported(tmp_path):
    words = '{eval}`x` {eval}`later` {eval}`x / 3` {eval}`"it\'s"`'
    write(
        tmp_path,
        {
            "notebooks/a.py": f"# %%\nx = 2\n\n# %% [markdown]\n# {words}\n\n# %%\nlater = 1",
            "findings/a.py": "assert x > 5\nassert gone\nassert x == 2\nexport(twice=2 * x)",
        },
    )
    (chapter,) = execute(tmp_path, "a")
    assert prose.filled(chapter.notebook.cells[1]) == "2 ?? ?? it's"
    assert "NameError" in chapter.errors[0]
    assert "not text or a whole number" in chapter.errors[1]
    assert [line[:6] for line in chapter.lapsed] == ["line 1", "line 2"]
    assert chapter.exports == {"twice": "4"}


def test_a_value_does_not_open_a_list():
    text = "It leads in\n{{ count }}. Next,\n{{ count }} more."
    assert (
        prose.fill(text, prose.QUOTATION, {"count": "1"}) == "It leads in 1. Next,\n1 more."
    )


@pytest.mark.parametrize(
    ("text", "inside"),
    [
        ("$x = {eval}`x`$", True),
        ("$x$ is {eval}`x`, and $y$", False),
        (r"\${eval}`x` or \$2", False),
    ],
)
def test_an_expression_inside_a_formula_is_noticed(text, inside):
    assert prose.inside_formula(text) == inside
