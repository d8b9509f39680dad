import re
from functools import cache
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import pandas as pd
import pytest
import yaml
from bs4 import BeautifulSoup

from retailcausal.plots.style import STYLE

pytestmark = pytest.mark.site

TOC = yaml.safe_load((Path(__file__).parents[2] / "_toc.yml").read_text(encoding="utf-8"))
PAGES = [
    TOC["root"],
    *(entry["file"] for part in TOC["parts"] for entry in part["chapters"]),
]
CHAPTERS = [name for name in PAGES if name.startswith("notebooks/")]
DESKTOP, PHONE = 1400, 390
# Formulas that reach past the column, or past the box that holds them.
CUT_FORMULAS = """() => [...document.querySelectorAll("article .math")].filter(box =>
  box.scrollWidth > box.clientWidth + 2 || box.firstElementChild.getBoundingClientRect().right
    > document.querySelector("article").getBoundingClientRect().right + 2
).map(box => box.textContent.slice(0, 80))"""
# The height in pixels of a 9-point label, in each figure that is shown.
LABEL_HEIGHTS = """dpi => [...document.querySelectorAll(".rc-figure img")]
  .filter(image => image.offsetWidth)
  .map(image => 9 / 72 * dpi * image.offsetWidth / image.naturalWidth)"""


@cache
def parsed(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@cache
def anchors(path):
    return {element["id"] for element in parsed(path).select("[id]")}


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
@pytest.mark.parametrize("name", PAGES)
def test_a_page_renders_and_fits(visit, name, width):
    page = visit(f"{name}.html", width)
    page.evaluate(
        "document.querySelectorAll('article details').forEach(d => d.open = true)"
    )
    assert page.locator("mjx-merror, .math:not(:has(mjx-container))").count() == 0
    assert page.locator("mjx-mtext[style*='red']").count() == 0  # an unknown macro
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.wait_for_timeout(200)  # for what was folded to be fitted
    assert page.evaluate(CUT_FORMULAS) == []
    assert min(page.evaluate(LABEL_HEIGHTS, STYLE["savefig.dpi"]), default=9) > 8


@pytest.mark.parametrize("name", PAGES)
def test_a_page_shows_no_warning_or_raw_markup(site, name):
    html = (site / f"{name}.html").read_text(encoding="utf-8")
    article = BeautifulSoup(html, "html.parser").select_one("article")
    assert article.select(".stderr, .traceback, .problematic") == []
    for literal in article.select("pre, code, .sig, script, style, .math"):
        literal.extract()
    assert (
        re.findall(
            r".{0,30}(?:\$\$|\$[A-Za-z\\]|\\[a-z]{2,}|\{\{|\{eval|\?\?|\*\*\w).{0,30}",
            article.text,
        )
        == []
    )


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(site, name):
    path, broken = site / f"{name}.html", []
    for link in parsed(path).select("a[href]"):
        url = urlsplit(link["href"])
        target = (path.parent / unquote(url.path)).resolve() if url.path else path
        if not url.scheme and not (
            target.exists()
            and (not url.fragment or unquote(url.fragment) in anchors(target))
        ):
            broken.append(link["href"])
    assert broken == []


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_is_ready_to_teach(site, name):
    article = parsed(site / f"{name}.html").select_one("article")
    opening = " ".join(quote.text for quote in article.select("blockquote"))
    assert all(part in opening for part in ("Aims.", "Prerequisites.", "Time."))
    exercises = [b.text for b in article.select("strong") if b.text.startswith("Exercise")]
    assert len(article.select("details.rc-solution")) == len(exercises) >= 3
    assert any("open-ended" in exercise for exercise in exercises)
    for image in article.select("img"):
        assert image["alt"].strip()
        assert image.find_parent("figure").select_one("figcaption .rc-source")


@pytest.mark.parametrize("name", CHAPTERS)
def test_every_finding_holds(site, name):
    assert [
        line.text for line in parsed(site / f"{name}.html").select(".rc-lapsed li")
    ] == []


def test_equations_carry_the_papers_numbers(visit):
    page = visit("notebooks/lingam.html")
    assert {"(3)", "(4)"} <= set(
        page.locator("mjx-assistive-mml mlabeledtr > mtd:first-child").all_text_contents()
    )


def test_the_ledger_opens_with_six_claims_and_points_to_evidence(site):
    ledger = parsed(site / "book" / "ledger.html")
    assert len(ledger.select_one("article section section").select(".rc-claim")) == 6
    for card in ledger.select(".rc-claim"):
        page, anchor = card.find("a", string="Evidence")["href"].split("#")
        assert parsed((site / "book" / page).resolve()).find(id=anchor).name == "figure"


def test_the_rows_on_rogerss_headline_figure_mention_each_other(site):
    cards = parsed(site / "book" / "ledger.html").select(".rc-claim[id]")
    twins = [card for card in cards if "62.5%" in card.p.text + card.dd.text]
    assert len(twins) >= 2
    for card in twins:
        named = {link["href"].partition("#")[2] for link in card.select("a")}
        assert named & {twin["id"] for twin in twins}


def test_the_ledger_covers_both_papers(site):
    claims = pd.read_csv(site / "claims.csv", keep_default_na=False)
    assert claims.paper.nunique() == 2
    assert claims.paper.value_counts().min() >= 10
    assert (claims.drop(columns="on_stand_in") != "").all(axis=None)


def test_the_search_box_opens_the_section_that_teaches_a_term(visit):
    page = visit("book/index.html")
    page.locator(".search-button__button:visible").first.click()
    page.keyboard.type("d-separation")
    page.keyboard.press("Enter")
    page.locator("#search-results a").first.click()
    page.wait_for_url("**/notebooks/pc.html#*")
    page.wait_for_function(
        "Math.abs(document.querySelector(':target').getBoundingClientRect().top) < 200"
    )
    assert "d-separat" in page.locator(":target").inner_text().lower()


def test_search_ranks_the_lesson_of_every_glossary_term(site, address, visit):
    lessons = {}
    for term in parsed(site / "book" / "glossary.html").select("article dt"):
        link = term.find_next_sibling("dd").select_one("a[href^='../notebooks/']")
        if link:  # A few terms are taught on no chapter's page.
            lessons[term.text.partition(" (")[0]] = link["href"].removeprefix("../")
    assert len(lessons) > 40
    page, missed = visit("search.html"), []
    for term, lesson in lessons.items():
        page.goto(f"{address}search.html?q={quote(term)}", wait_until="domcontentloaded")
        found = page.eval_on_selector_all(
            "#search-results li:nth-child(-n + 3)",
            "all => all.map(li => [li.firstChild.getAttribute('href'), li.lastChild.innerText])",
        )
        excerpt = dict(found).get(lesson)
        if not excerpt or re.search(r"import |page\.\w|\w=\w+[,)]", excerpt):
            missed.append((term, lesson, excerpt))
    assert missed == []


def test_a_table_that_hides_columns_says_so(visit):
    tables = visit("book/benchmarks.html", PHONE).locator("article table")
    cues = tables.evaluate_all(
        "all => all.filter(table => table.scrollWidth > table.clientWidth + 2)"
        ".map(table => getComputedStyle(table, '::before').content)"
    )
    assert cues and all("Scroll sideways" in cue for cue in cues)


def test_the_sidebar_opens_on_a_phone(visit):
    page = visit("book/index.html", PHONE)
    page.locator(".primary-toggle:visible").click()
    page.locator(".bd-sidebar-primary a[href*='notebooks/pc']").click()
    page.wait_for_url("**/notebooks/pc.html")


@pytest.mark.parametrize(
    ("drawer", "outside"), [("primary", PHONE - 10), ("secondary", 10)]
)
@pytest.mark.parametrize("by_key", [False, True])
def test_closing_a_drawer_leaves_the_page_as_it_was(visit, drawer, outside, by_key):
    def tap(selector):  # A locator's own click would scroll first.
        box = page.locator(f"{selector}:visible").last.bounding_box()
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.wait_for_timeout(700)

    page = visit("notebooks/pc.html", PHONE)
    page.evaluate("scrollTo({top: 3000, behavior: 'instant'})")
    tap(f".{drawer}-toggle")
    assert page.locator(f"#pst-{drawer}-sidebar-modal").is_visible()
    if by_key:
        page.keyboard.press("Escape")
    else:
        page.mouse.click(outside, 500)
    page.wait_for_timeout(700)
    assert page.evaluate("scrollY") == 3000
    tap(".bd-header-article .search-button")
    assert page.locator("#pst-search-dialog").is_visible()


def test_a_dark_theme_left_by_another_site_is_ignored_and_kept(visit):
    page = visit("book/index.html")
    page.evaluate("localStorage.mode = localStorage.theme = 'dark'")
    page = visit("book/ledger.html")
    assert page.evaluate("document.documentElement.dataset.theme") == "light"
    assert page.evaluate("localStorage.mode") == "dark"


@pytest.mark.parametrize("name", ["pc", "lingam", "convergence"])
def test_a_figure_follows_its_sliders_from_the_keyboard(visit, name):
    figure = visit(f"notebooks/{name}.html").locator(".rc-slider").first
    assert figure.get_by_role("slider").count()
    for slider in figure.get_by_role("slider").all():
        seen = []
        for key in ("Home", "ArrowRight", "End"):
            slider.press(key)
            seen.append(figure.locator("img:visible").get_attribute("src"))
        assert seen[0] not in seen[1:]


@pytest.mark.parametrize("name", CHAPTERS)
def test_no_large_script_holds_a_page_up(site, name):
    scripts = parsed(site / f"{name}.html").select("script[src]:not([defer], [async])")
    paths = [site / "notebooks" / urlsplit(script["src"]).path for script in scripts]
    assert sum(path.stat().st_size for path in paths) < 2e6
