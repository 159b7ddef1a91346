"""The overview and a model's view of synthetic tables and Inspect logs, in headless Chromium."""

import re
import subprocess

import pytest
from inspect_support import quiz, write_log
from playwright.sync_api import expect
from reports.test_site_overview import OUT_OF_BOUNDS, counts, followed
from support import write_lines

from warehouse import Warehouse

AGENTS = {"plain": (100, 200, 1000), "wise": (300, 400)}


def table_rows():
    """25 models on two suites. The last in the larger suite leads the other."""
    for model in range(25):
        yield from (f"m{model},,,large,,t{n},{int(n >= model)}" for n in range(40))
        for place in ("web", "shell", ""):
            yield from (f"m{model},,,mixed,{place},t{n},{int(n < model / 3)}" for n in range(10))
    for agent, steps in AGENTS.items():
        for step in steps:
            yield from (f"tuned,{agent},{step},large,,t{n},{int(n < step / 50)}" for n in range(40))
    for step in (100, 200):
        yield from (f"other,,{step},large,,t{n},{int(n < 900 / step)}" for n in range(40))


@pytest.fixture(scope="module")
def folder(built_once):
    def build(folder):
        heading = "model,agent,step,suite,environment,task,success"
        wh = Warehouse(folder / "wh.duckdb")
        wh.ingest(write_lines(folder / "results.csv", heading, *table_rows()))
        wh.ingest(write_log(folder / "a.eval", quiz("I"), task="aaa", model="m1"))
        wh.report(folder / "site")

    return built_once("site-without-flights", build) / "site"


@pytest.fixture
def overview(page, folder):
    page.goto((folder / "index.html").as_uri())
    expect(page.locator("#curve .dot").first).to_be_visible()
    return page


def test_the_largest_suite_is_first_and_no_leader_is_folded_away(overview):
    expect(overview.locator(".summary h2")).to_contain_text(["large", "mixed", "aaa"])
    expect(overview.locator(".summary .card").first).to_contain_text(
        "m0 100.0% 95% interval 91.2\N{EN DASH}100.0, n=40"
    )
    names = overview.locator(".board tbody th:visible")
    expect(names).to_have_count(13)
    expect(names.last).to_have_text("m22")


def test_every_figure_opens_exactly_its_trials(overview):
    overview.locator("#leaderboard").get_by_role("button", name="Show all").click()
    expect(overview.locator(".board tbody th:visible")).to_have_count(32)
    for selector in ("#leaderboard a.cell", "#curve [data-tip]"):
        for link in followed(overview, selector):
            assert counts(link["says"]) == (link["successes"], link["n"]), link


def test_each_entry_has_a_curve_at_its_true_steps_and_the_pdf_has_them_all(overview, folder):
    names = ["tuned (plain)", "tuned (wise)", "other"]
    expect(overview.locator("#curve .legend li")).to_have_text([*names, "best"])
    places = {
        dot.get_attribute("data-tip").partition(":")[0]: dot.locator(".dot").bounding_box()["x"]
        for dot in overview.locator("#curve [data-tip]").all()
    }
    assert places["other, large, 100, best"] == places["tuned (plain), large, 100"]
    first, last = places["tuned (plain), large, 100"], places["tuned (plain), large, 1000, best"]
    assert places["tuned (wise), large, 400"] == pytest.approx(first + (last - first) / 3, abs=1)
    command = ["pdftotext", folder / "plots" / "curve.pdf", "-"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert [name for name in [*names, "Best"] if name not in printed] == []


def test_the_pdf_gives_way_to_a_print_when_other_models_are_chosen(overview):
    chart = overview.locator("#pairwise figure")
    expect(chart.locator(".downloads > :visible")).to_have_text(["PDF"])
    chart.get_by_role("checkbox", name="m2", exact=True).uncheck()
    expect(chart.locator(".downloads > :visible")).to_have_text(["Print"])
    overview.evaluate("window.print = () => {}")
    chart.get_by_role("button", name="Print").click()
    overview.emulate_media(media="print")
    expect(overview.locator(".card:visible")).to_have_count(1)


def test_choices_outlive_a_jump_to_a_section_and_a_reload(overview):
    chart = overview.locator("#pairwise figure")
    chart.get_by_role("radio", name="mixed web").check()
    chart.get_by_role("checkbox", name="m2", exact=True).uncheck()
    overview.locator("#leaderboard").get_by_role("searchbox").fill("tuned")
    overview.locator("#contents").get_by_role("link", name="Method and runs").click()
    expect(overview).to_have_url(re.compile(r"#method\?"))
    overview.reload()
    expect(chart.get_by_role("radio", name="mixed web")).to_be_checked()
    expect(chart.get_by_role("checkbox", name="m2", exact=True)).not_to_be_checked()
    expect(overview.locator(".board tbody th:visible")).to_have_count(5)


def test_a_model_s_view_has_its_criterion_its_weak_tasks_and_keeps_its_filter(overview):
    overview.locator(".board").get_by_role("link", name="m3", exact=True).click()
    view = overview.locator("#browser")
    expect(view.locator(".lead").first).to_contain_text("Criterion: the verdict that")
    weak = view.get_by_role("table", name="Failures").locator("tbody tr").first
    expect(weak.locator("> *")).to_have_text(["t1", re.compile("mixed"), "0%", "88%", "24"])
    finder = view.get_by_role("searchbox", name="Filter the rows of Comparisons")
    finder.fill("m17 large")
    view.get_by_role("table", name="Comparisons").locator("td a").first.click()
    expect(view.locator(".tally")).to_contain_text("14 ")
    overview.go_back()
    expect(finder).to_have_value("m17 large")
    expect(view.get_by_role("table", name="Comparisons").locator("tbody tr")).to_have_count(1)


def test_no_word_is_a_flight_s_and_a_phone_shows_every_number(overview):
    overview.set_viewport_size({"width": 390, "height": 800})
    for tab, sign in (("Overview", "#curve"), ("Models", "#browser h2")):
        overview.locator(".tabs").get_by_role("link", name=tab).click()
        expect(overview.locator(sign).first).to_be_visible()
        overview.evaluate("document.querySelectorAll('details').forEach((its) => its.open = true)")
        text = overview.locator("body").inner_text()
        assert re.findall(r"(?i).{0,30}\b(?:episode|scenario|fl[io](?:ght|wn))", text) == []
        assert overview.evaluate(OUT_OF_BOUNDS, "td, .squares a, .bar-row") == []
    assert overview.locator("#versions").count() == 0


def test_the_page_names_what_a_total_a_chart_or_a_link_leaves_out(overview):
    expect(overview.locator("#leaderboard .notes")).to_contain_text(
        "counted in no total: mixed (no environment), with 250 trials."
    )
    expect(overview.locator(".board thead")).to_contain_text("mixed (no environment)")
    expect(overview.locator("#pairwise .untested:visible")).to_contain_text("No row for m20, m21")
    expect(overview.locator("#curve .above")).to_have_text(["Best: 1000", "Best: 100"])
    overview.evaluate("location.hash = 'model?name=other'")
    expect(overview.locator("#browser li a")).to_have_text(["other (step=100)", "other (step=200)"])
