"""The overview and a model's view in headless Chromium, and every view's layout."""

import functools
import http.server
import re
import threading

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from support import write_episode, write_lines, write_run

from warehouse import Warehouse

EAGLE = "synthetic-eagle-City-v1.1"
VIEWS = {
    "overview": ".bar-row",
    "model": ".bar-row",
    "episodes?sort=-distance&says=the": "table.episodes",
    f"episode?id={EAGLE}/0": ".map",
    f"episode?id={EAGLE}/0&with=synthetic-heron-City-v1.1/0": ".pair .map",
}
# For each link to a list: what the page says of it, and the episodes that the list would show.
FOLLOW_LINKS = """async (selector) => {
  const index = await Data.index();
  const links = [...document.querySelectorAll(selector)];
  return Promise.all(links.map(async (link) => {
    const query = new URLSearchParams(link.getAttribute("href").replace("#episodes?", ""));
    const { episodes } = await Query.select(index, query);
    const scored = episodes.filter((each) => each.outcome !== "unscored");
    return {
      says: link.dataset.tip ?? (link.title || link.textContent),
      n: scored.length,
      successes: scored.filter((each) => each.outcome === "success").length,
      scenarios: new Set(scored.map((each) => each.scenario)).size,
    };
  }));
}"""
SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll("main:not([hidden]) *")]
  .filter((each) => each.checkVisibility() && each.firstChild?.nodeValue?.trim())
  .map((each) => parseFloat(getComputedStyle(each).fontSize)))"""
OUT_OF_BOUNDS = """(selector) => [...document.querySelectorAll(selector)]
  .filter((each) => each.checkVisibility())
  .filter((each) => each.getBoundingClientRect().right > document.documentElement.clientWidth)
  .map((each) => each.textContent)"""


def show(page, site, address):
    page.goto("about:blank")
    page.goto(f"{site}#{address}")
    expect(page.locator(f"{VIEWS[address]}:visible").first).to_be_visible()


def followed(page, selector):
    links = page.evaluate(FOLLOW_LINKS, f"{selector}[href^='#episodes']")
    assert links, selector
    return links


def counts(text):
    return tuple(map(int, re.search(r"(\d+) of (\d+)", text).groups()))


@pytest.fixture(scope="module")
def tangled(built_once):
    """Two models with an ablation, a repeat, a retried flight and an unscored one."""

    def build(folder):
        logs = folder / "logs"
        write_run(logs / "alpha-City", [True, True, False, True, False])
        write_run(logs / "beta-City", [False, True, True, False])
        write_run(logs / "again", [True, False], prompt="Fly again.")
        write_run(logs / "blind", [False, False, True], prompt="Fly blind.")
        write_episode(
            logs / "killed" / "0", seed=1, path=((10, 10, 50),), replies=[], termination=None
        )
        (write_episode(logs / "beta-City" / "4", seed=4) / "object_bbox.txt").unlink()
        wh = Warehouse(folder / "wh.duckdb")
        wh.ingest(logs)
        wh.label("alpha-City", "again", "killed", model="alpha", agent="simple", suite="FS-1")
        wh.label("blind", model="alpha", agent="simple", suite="FS-1", ablation=True)
        wh.report(folder / "site")

    return (built_once("tangled-site", build) / "site" / "index.html").as_uri()


@pytest.mark.parametrize("report", ["site", "tangled"])
def test_every_figure_leads_to_exactly_its_episodes(page, report, request):
    show(page, request.getfixturevalue(report), "overview")
    for selector in ("#leaderboard a.cell", "#class [data-tip]", "#height [data-tip]"):
        for link in followed(page, selector):
            assert counts(link["says"]) == (link["successes"], link["n"]), link
    for selector in ("#failures [data-tip]", "#funnel [data-tip]"):
        for link in followed(page, selector):
            assert counts(link["says"])[0] == link["n"], link
    for link in followed(page, "#behaviour td:nth-child(4) a"):
        assert int(link["says"]) == link["n"], link
    for link in followed(page, "#pairwise td:nth-last-child(-n+3) a"):
        assert int(link["says"].split()[0]) == link["scenarios"] or "unpaired" in link["says"], link
    if report == "site":
        for link in followed(page, "#versions td a"):
            assert float(link["says"][:-1]) == pytest.approx(
                100 * link["successes"] / link["n"], abs=0.051
            )


def test_back_returns_to_the_same_place(page, site):
    show(page, site, "overview")
    page.locator("#funnel .chips.panels label").last.click()
    bar = page.locator("#funnel .stack a:visible").first
    bar.hover()
    hits, _ = counts(tip := bar.get_attribute("data-tip"))
    expect(page.locator("#tip")).to_have_text(tip)
    before = bar.bounding_box()
    bar.click()
    expect(page.locator(".tally span")).to_contain_text(f"{hits} episode")
    page.go_back()
    expect(bar).to_be_focused()
    assert (bar.bounding_box(), bar.get_attribute("data-tip")) == (before, tip)


def test_an_ablation_stands_apart_and_models_can_be_chosen(page, tangled):
    show(page, tangled, "overview")
    names = page.locator("#failures :is(.stack-row > span, .apart)")
    expect(names).to_have_text([re.compile("^alpha"), "beta", "Ablations", re.compile("ablation")])
    page.locator("#class").get_by_role("checkbox", name="beta").uncheck()
    expect(names).to_have_count(3)
    page.reload()
    expect(names).to_have_count(3)


def test_a_model_s_view_leads_to_the_scenarios_that_only_one_solved(page, tangled):
    show(page, tangled, "overview")
    page.locator(".board").get_by_role("link", name="beta", exact=True).click()
    expect(page.locator("#browser h2")).to_contain_text(["Where it fails", "Funnel", "Against"])
    row = page.locator("#browser tbody tr").first
    expect(row.locator("td").nth(1)).to_have_text("not clearly different")
    expect(row.locator("td a")).to_have_text(["2", "2", "4"])
    row.locator("td a").first.click()
    expect(page.locator("td[data-column=episode]")).to_have_text(["1", "2"])
    page.locator("table.episodes tbody tr").last.click()
    expect(page.locator(".flight h2")).to_contain_text(["beta", "alpha"])


def test_a_sweep_shows_its_leaders_and_finds_the_rest(page, wh, tmp_path):
    rows = [
        f"m{model},{task},{int(task < model % 11)}" for model in range(130) for task in range(10)
    ]
    wh.ingest(write_lines(tmp_path / "sweep.csv", "model,task,success", *rows))
    page.goto(wh.report(tmp_path / "site").as_uri())
    names = page.locator(".board tbody th:visible")
    expect(names).to_have_count(12)
    expect(page.locator("#pairwise .lead")).to_contain_text("Only the pairs among the 20")
    page.locator(".board thead th").last.get_by_role("button").click(click_count=2)
    expect(page.locator(".board .cell b").first).to_have_text(re.compile(r"^0\.0"))
    page.locator("#leaderboard").get_by_role("searchbox").fill("m121")
    expect(names).to_have_text(["m121"])
    names.get_by_role("link").click()
    expect(page.locator("#browser [role=status]").last).to_have_text("8 of 129 rows")


def test_a_download_leaves_the_report_open(page, site):
    show(page, site, "overview")
    for name in ("Success rate (%) as LaTeX", "Success by object class as PDF"):
        with page.context.expect_page():
            page.get_by_role("link", name=name).click()
        assert page.url == f"{site}#overview"


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (390, "dark")])
def test_every_view_fits_and_is_accessible(page, site, width, scheme):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    for address in VIEWS:
        show(page, site, address)
        assert page.evaluate("document.documentElement.scrollWidth") == width, address
        assert (
            page.evaluate(OUT_OF_BOUNDS, ".board .cell, .squares a, .stack a, .bar-row, .legend li")
            == []
        )
        assert page.evaluate(SMALLEST_TEXT) >= 12, address
        found = Axe().run(page, options={"preload": False, "resultTypes": ["violations"]})
        assert found.violations_count == 0, found.generate_report()


def test_a_phone_shows_the_menu_and_the_sorted_column(page, site):
    page.set_viewport_size({"width": 390, "height": 800})
    show(page, site, "overview")
    page.get_by_role("button", name="Sections").click()
    page.locator("#contents").get_by_role("link", name="Funnel").click()
    expect(page.locator("#funnel h2")).to_be_in_viewport()
    expect(page.locator("#contents")).to_be_hidden()
    page.goto(f"{site}#episodes?sort=-distance")
    expect(page.locator("select[name=sort]")).to_have_value("-distance")
    expect(page.locator("td[data-column=distance]").first).to_be_in_viewport(ratio=1)


def test_the_theme_follows_the_system_until_chosen_and_paper_is_white(page, site):
    page.emulate_media(color_scheme="dark")
    show(page, site, "overview")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    page.set_viewport_size({"width": 718, "height": 1000})  # A4, less its margins
    page.emulate_media(media="print")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(page.locator(".board th[scope=row]").first).to_have_css("color", "rgb(28, 33, 40)")
    assert page.evaluate(OUT_OF_BOUNDS, "th, td, .legend li, .bar-row") == []
    page.emulate_media(media="screen")
    page.click("#theme")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "light")


class CachingHandler(http.server.SimpleHTTPRequestHandler):
    """Lets the browser keep every file for a day."""

    def end_headers(self):
        self.send_header("Cache-Control", "max-age=86400")
        super().end_headers()

    def send_head(self):
        del self.headers["If-Modified-Since"]  # it cannot tell reports of the same second apart
        return super().send_head()

    def log_message(self, *_):
        pass


def test_a_reload_behind_a_cache_shows_one_report(page, wh, logs, tmp_path):
    (tmp_path / "job.toml").write_text('logs = ["logs"]\n[site]\n')
    write_run(logs / "alpha-City", [True, False])
    wh.run_job("job.toml")
    handler = functools.partial(CachingHandler, directory=tmp_path / "reports")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            page.goto(f"http://127.0.0.1:{server.server_port}/latest/site/#episodes")
            expect(page.locator(".tally span")).to_have_text("2 episodes, 1 successful")
            write_run(logs / "beta-City", [True] * 3)
            wh.run_job("job.toml")
            page.locator("table.episodes tbody tr").first.click()
            expect(page.locator("#browser")).to_contain_text("A newer report has replaced this one")
            page.reload()
            expect(page.locator(".flight")).to_be_visible()
            page.keyboard.press("Escape")
            expect(page.locator(".tally span")).to_have_text("5 episodes, 4 successful")
            page.get_by_role("link", name="Overview").click()
            expect(page.locator("#failures .stack-row > span")).to_have_text(["beta", "alpha"])
        finally:
            server.shutdown()


def test_tagged_steps_make_a_learning_curve(page, wh, logs, tmp_path):
    for step, successes in ((100, 1), (1000, 4), (200, 2)):
        for seed in (1, 2):
            outcomes = [n < successes + seed for n in range(8)]
            run = write_run(logs / f"s{step}-{seed}", outcomes, prompt=f"Fly {step} {seed}.")
            wh.ingest(run, model="tuned", tags={"step": str(step), "seed": str(seed)})
    page.goto(wh.report(tmp_path / "site").as_uri())
    verdict = wh.curve("tag.step", replicate="tag.seed").verdict.replace("tag.step", "step")
    expect(page.locator("#curve .lead")).to_contain_text(verdict)
    links = followed(page, "#curve [data-tip]")
    assert [counts(link["says"]) for link in links] == [(5, 16), (7, 16), (11, 16)]
    assert [(link["successes"], link["n"]) for link in links] == [(5, 16), (7, 16), (11, 16)]
    first, second, third = (dot.bounding_box()["x"] for dot in page.locator("#curve .dot").all())
    assert (third - second) / (second - first) == pytest.approx(8, rel=0.02)


def test_a_failed_gate_comes_first_and_links_to_the_trials_that_flipped(page, wh, logs, tmp_path):
    gate = '[[gates]]\ncandidate = "@new"\nbaseline = "@previous"'
    (tmp_path / "job.toml").write_text(f'logs = "logs"\n{gate}')
    for night, successes in ((1, 18), (2, 3)):
        write_run(logs / f"alpha-City-{night}", [n < successes for n in range(20)])
        report = wh.run_job("job.toml").report
    page.goto((report / "site/index.html").as_uri())
    expect(page.locator(".card").first).to_contain_text("90.0% to 15.0%, -75.0 points")
    expect(page.locator("#changes circle.failed")).to_have_count(1)
    page.get_by_role("link", name="See the episodes that flipped.").click()
    expect(page.locator(".tally span")).to_have_text("15 episodes, 0 successful")
