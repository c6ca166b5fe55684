import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.server.live import Server

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")  # Playwright holds an event loop open, which would break later tests
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if not path:
        pytest.fail("these tests need `chromium` on the PATH, or its path in CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def page(browser):
    """A tab in which a script error, a breach of the content policy or an outside request fails the test."""
    page = browser.new_page(viewport={"width": 1200, "height": 700}, reduced_motion="reduce")
    faults = []
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda sent: re.match(r"file:|data:|http://127\.0\.0\.1:", sent.url) or faults.append(sent.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("page") / "data", "--themes", "3")
    yield running
    running.kill()
