"""Reports as a reader meets them: in Chromium, on a phone and on paper."""

import io
import os
import re
import shutil
import unicodedata
from collections import Counter

import pytest

# Each piece of text in the page, folded or not, but for the links that serve the screen.
TEXTS = """() => {
  const walk = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), texts = [];
  while (walk.nextNode())
    if (!walk.currentNode.parentElement.closest("nav")) texts.push(walk.currentNode.data);
  return texts;
}"""
UNMARKED = """() => [...document.querySelectorAll("body *")].filter(
  part => part.clientWidth && part.scrollWidth > part.clientWidth + 1
    && getComputedStyle(part).overflowX != "visible"
    && !getComputedStyle(part, "::before").content.includes("Scroll")
).map(part => part.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def open_report():
    """Open a report's HTML in Chromium, at a width in pixels."""
    from playwright.sync_api import sync_playwright

    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if not program:
        pytest.skip("Put chromium on the PATH, or its location in CHROMIUM")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu"]
        )

        def opened(html, width=1200):
            page = browser.new_page(viewport={"width": width, "height": 900})
            page.set_content(html)
            return page

        yield opened


@pytest.fixture
def assert_whole(open_report):
    """Check that a report loses nothing on a phone or in a PDF. Gives each page's text."""
    from pypdf import PdfReader

    def letters(text):
        return re.sub(r"\s", "", unicodedata.normalize("NFKC", text))

    def check(html):
        page = open_report(html, 390)
        words = Counter(letters(w) for text in page.evaluate(TEXTS) for w in text.split())
        pdf = PdfReader(io.BytesIO(page.pdf(format="A4", prefer_css_page_size=True)))
        sheets = [sheet.extract_text() for sheet in pdf.pages]
        printed = letters("".join(sheets))
        assert [word for word, count in words.items() if printed.count(word) < count] == []
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        page.evaluate(
            "new Promise(r => requestAnimationFrame(() => requestAnimationFrame(r)))"
        )
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert page.evaluate(UNMARKED) == []
        return sheets

    return check
