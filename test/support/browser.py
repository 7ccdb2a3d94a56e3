"""Opens a page of ours in headless Chromium, with the network off."""

import shutil
from contextlib import contextmanager

import pytest


@contextmanager
def opened(path):
    """The playwright page, once its plots are drawn. An error or a request fails the test."""
    with visited(path.as_uri(), offline=True) as page:
        page.wait_for_selector("body[data-drawn]")
        yield page


@contextmanager
def visited(url, **options):
    """The playwright page. An error fails the test, as does a request to elsewhere."""
    api = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("There is no browser: install chromium.")
    problems = []
    with api.sync_playwright() as playwright:
        software_webgl = ["--enable-unsafe-swiftshader"]
        browser = playwright.chromium.launch(executable_path=program, args=software_webgl)
        page = browser.new_page(**options)
        page.set_default_timeout(120_000)
        page.on("pageerror", problems.append)
        page.on("console", lambda note: note.type == "error" and problems.append(note.text))
        page.route(
            lambda other: other.startswith("http") and not other.startswith(url),
            lambda route: (problems.append(route.request.url), route.abort()),
        )
        page.goto(url)
        yield page
        browser.close()
    assert problems == []
