"""Opens a page of ours in headless Chromium, with the network off."""

import shutil
from contextlib import contextmanager

import pytest


@contextmanager
def opened(path):
    """The playwright page, once its plots are drawn. An error or a request fails the test."""
    api = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("There is no browser: install chromium.")
    problems = []
    with api.sync_playwright() as playwright:
        software_webgl = ["--enable-unsafe-swiftshader"]
        browser = playwright.chromium.launch(executable_path=program, args=software_webgl)
        page = browser.new_page(offline=True)
        page.set_default_timeout(120_000)
        page.on("pageerror", problems.append)
        page.on("console", lambda note: note.type == "error" and problems.append(note.text))
        page.on("request", lambda r: r.url.startswith("http") and problems.append(r.url))
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-drawn]")
        yield page
        browser.close()
    assert problems == []
