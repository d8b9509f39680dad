"""The chapters as a student meets them: downloaded, and in JupyterLab."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
import yaml
from bs4 import BeautifulSoup

from retailcausal.publishing import execution, notebooks, sources
from retailcausal.publishing.settings import BuildSettings

pytestmark = pytest.mark.site

ROOT = Path(__file__).parents[2]
TOC = yaml.safe_load((ROOT / "_toc.yml").read_bytes())
LISTED = [Path(entry["file"]) for part in TOC["parts"] for entry in part["chapters"]]
CHAPTERS = [path.name for path in LISTED if path.parent.name == "notebooks"]


def code(cells):
    return [cell.source for cell in cells if cell.cell_type == "code"]


@pytest.mark.parametrize("stem", CHAPTERS)
def test_each_download_has_its_own_name_and_the_code_that_the_build_ran(site, stem):
    page = BeautifulSoup((site / "notebooks" / f"{stem}.html").read_bytes(), "html.parser")
    links = page.select(".rc-toolbar a[download]")
    assert len({link["download"] for link in links}) == len(links) == 4
    cells = notebooks.read(ROOT / "notebooks" / f"{stem}.py").cells
    for link in links:
        copy = nbformat.read(site / "notebooks" / link["href"], 4).cells
        student = "student" in link.text
        assert student == ("student" in link["download"])
        kept = [c for c in cells if not (student and "solution" in notebooks.tags(c))]
        assert [source for source in code(copy) if source != "# Your answer"] == code(kept)
        assert any("{eval}" in cell.source for cell in copy) == ("live" in link.text)


@pytest.mark.parametrize("stem", CHAPTERS)
def test_a_download_runs_in_a_fresh_kernel(site, stem, tmp_path):
    """What the build has not shown: it needs neither the book's folder nor a solution."""
    cells = nbformat.read(site / "downloads" / f"{stem}-student-live.ipynb", 4).cells
    results = execution.run(cells, "", tmp_path, BuildSettings())
    assert results["errors"] == []
    assert len(results["cells"]) == len(cells)


@pytest.fixture
def lab(tmp_path):
    """The address of a chapter in JupyterLab, served on loopback from a copy of its files."""
    (tmp_path / "notebooks").mkdir()
    for name in ("jupytext.toml", "notebooks/pc.ipynb", "notebooks/pc.py"):
        shutil.copy(ROOT / name, tmp_path / name)
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")
    options = [
        *(
            "--no-browser",
            "--allow-root",
            "--ip=127.0.0.1",
            "--port=0",
            "--expose-app-in-browser",
        ),
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    environment = {**os.environ, **dict.fromkeys(folders, str(tmp_path / "jupyter"))}
    # Unless told otherwise, JupyterLab draws only the cells that are in view.
    settings = "jupyter/lab/user-settings/@jupyterlab/notebook-extension"
    whole = b'{"windowingMode": "none"}'
    sources.write(tmp_path / settings, {"tracker.jupyterlab-settings": whole})
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            while not list(tmp_path.glob("jupyter/jpserver-*-open.html")):
                assert server.poll() is None
                time.sleep(0.5)
            about = json.loads(next(tmp_path.glob("jupyter/jpserver-*.json")).read_bytes())
            yield f"{about['url']}lab/tree/notebooks/pc.ipynb?token={about['token']}"
        finally:
            server.terminate()


def test_a_number_in_the_prose_follows_the_seed_in_jupyterlab(browser, lab):
    context = browser.new_context()
    context.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
    page = context.new_page()
    page.set_default_timeout(300_000)
    page.goto(lab)
    panel = "window.jupyterapp?.shell.currentWidget"
    page.wait_for_function(f"{panel}?.sessionContext?.session?.kernel?.status == 'idle'")

    def prose_after_running():
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => 0)")
        page.wait_for_timeout(3000)
        errors = page.locator("[data-mime-type='application/vnd.jupyter.stderr']")
        assert errors.all_inner_texts() == []
        return page.locator(".jp-MarkdownCell .myst").all_text_contents()

    before = prose_after_running()
    page.evaluate(
        f"""() => {{
          const cell = {panel}.content.widgets.find(c => c.model.type == "code").model.sharedModel;
          cell.setSource(cell.getSource().replace("Page()", "Page(seed=7)"));
        }}"""
    )
    after = prose_after_running()
    changed = [(old, new) for old, new in zip(before, after, strict=True) if old != new]
    assert any(
        re.findall(r"[\d.]+", old) != re.findall(r"[\d.]+", new) for old, new in changed
    )
    assert not any("{eval}" in text or "NameError" in text for text in after)
    context.close()
