import json

from retailcausal.publishing.search import index


def test_words_stay_apart_across_blocks_and_together_within_one(tmp_path):
    (tmp_path / "page.html").write_text(
        '<article><section id="top"><h1>Title</h1><p>A <b>cl</b>aim.</p>'
        "<dl><dt>Data</dt><dd>Juice</dd><dt>Rule</dt><dd>Count</dd></dl></section></article>"
    )
    script = index(tmp_path, ["page"]).decode()
    entries = json.loads(script.removeprefix("Search.setIndex(").removesuffix(")"))
    assert entries["page.html#top"]["text"] == "A claim. Data Juice Rule Count"
