"""The browsers and the sites that the tests of reports share."""

import os
import shutil

import pytest
from inspect_support import sample, write_log
from playwright.sync_api import expect, sync_playwright
from support import CLAIM, payload, write_episode, write_lines, write_run

from warehouse import Warehouse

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


@pytest.fixture(scope="session")
def four_sources(built_once):
    """A warehouse with a few trials of every source, and the address of its report."""

    def build(folder):
        logs = folder / "logs"
        run = write_run(logs / "pilot-City", [True, False])
        write_episode(
            run / "2", seed=2, path=((30, 0, 50), (10.04, 0, 0)), replies=["Smoke?", CLAIM]
        )
        graded = {"value": "I", "answer": "A", "explanation": "Lyon is no capital."}
        question = {"input": "Capital of France?", "choices": ["Lyon", "Paris"], "target": "B"}
        samples = [
            sample("q1", scores={"match": graded}, metadata={"topic": "geography"}, **question),
            sample("q1", epoch=2, metadata={"topic": "geography"}, **question),
            sample("q2", input="Where there is smoke?", metadata={}),
        ]
        write_log(logs / "log.eval", samples)
        write_lines(logs / "evals.jsonl", payload(1, 0, run_id="tuned", session_id="night-7"))
        rows = ("t1,easy,web,0,gave up", "t1,easy,,1,", "t10,easy,,1,", "t2,,,1,smoke test")
        table = write_lines(folder / "rows.csv", "task,suite,environment,success,remark", *rows)
        wh = Warehouse(folder / "wh.duckdb")
        wh.ingest(logs)
        wh.ingest(table, tags={"step": "5"})
        wh.annotate("sums_m_T1/q1", {"cause": "It confuses large cities with capitals. " * 6})
        wh.report(folder / "site")

    folder = built_once("four-sources", build)
    return Warehouse(folder / "wh.duckdb"), (folder / "site" / "index.html").as_uri()
