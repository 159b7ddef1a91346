"""The browsers and the sites that the tests of reports share."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

ARGUMENTS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# The old view stays for a moment, as on a busy machine: a test that reads it then always fails.
SLOW_TO_DRAW = """
addEventListener("hashchange", (event) => {
  if (!event.isTrusted) return;
  event.stopImmediatePropagation();
  setTimeout(() => dispatchEvent(new Event("hashchange")), 100);
});
"""


@pytest.fixture(scope="session")
def installed():
    """installed(name) gives a program's path. Without it a test skips, or in CI fails."""

    def find(name):
        if not (program := shutil.which(name)):
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(
                f"{name} is not on PATH"
            )
        return program

    return find


@pytest.fixture(scope="module")  # Playwright holds an event loop, which other tests need
def chromium(installed):
    program = installed("chromium")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=ARGUMENTS)


@pytest.fixture
def page(chromium):
    """A page that must log no error, and ask for nothing but files and the test's own server."""
    with chromium.new_context(viewport={"width": 1280, "height": 800}) as context:
        page = context.new_page()
        page.faults, page.requested = [], []
        page.add_init_script(SLOW_TO_DRAW)
        page.on("console", lambda m: m.type == "error" and page.faults.append(m.text))
        page.on("pageerror", lambda error: page.faults.append(str(error)))
        page.on("request", lambda request: page.requested.append(request.url))
        yield page
        assert page.evaluate("window.ran") is None
        assert page.faults == []
        assert page.requested
        local = ("file://", "blob:", "http://127.0.0.1:")
        assert [url for url in page.requested if not url.startswith(local)] == []


@pytest.fixture(scope="session")
def demo_site(demo_wh, built_once):
    return built_once("demo-site", demo_wh.report) / "index.html"


@pytest.fixture(scope="session")
def site(demo_site):
    """The address of the report on the demo's logs."""
    return demo_site.as_uri()
