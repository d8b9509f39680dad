"""The built book, served on loopback and opened in Chromium."""

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def site():
    folder = Path(
        os.environ.get("BOOK_HTML", Path(__file__).parents[2] / "_build" / "html")
    )
    assert (folder / "index.html").exists(), "Build the book first: make book"
    return folder.resolve()


@pytest.fixture(scope="session")
def address(site):
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}/"
    server.shutdown()


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert program, "Put chromium on the PATH, or its location in CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def visit(browser, address):
    """Open a page. Outside requests are blocked, and any of them or any error fails the test."""
    context, problems = browser.new_context(), []

    def refuse(route):
        problems.append(f"outside request: {route.request.url}")
        route.abort()

    context.route(lambda url: not url.startswith(address), refuse)

    def open_page(name, width=1400):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 844})
        page.on("pageerror", lambda error: problems.append(f"script error: {error}"))
        page.on("console", lambda m: m.type == "error" and problems.append(m.text))
        page.goto(f"{address}{name}")
        page.wait_for_selector("body.rc-fitted", state="attached")
        return page

    yield open_page
    context.close()
    assert problems == []
