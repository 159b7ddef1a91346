"""The site in headless Chromium, from file://."""

import io
import os
import shutil
from urllib.parse import quote

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from support import CLAIM, MOVE, write_episode, write_run

from warehouse import Warehouse

ARGUMENTS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
HOSTILE = (
    "</script><script>window.ran = 1</script><!-- <img src=x onerror='window.ran = 2'>"
    '"]});window.ran = 3;// \u2028 \\ &amp; 中 ${window.ran = 4} <Action>(0, 0, -5)</Action>'
)
HOSTILE_RUN = "<img src=x onerror=window.ran=5> &a=b#c?%20+\"'-City"
CORRECTION = "This command would cause you to fly too high. Try again."
EAGLE = "synthetic-eagle-City-v1.1"
ROWS = "table.episodes tbody tr"
# The old view stays for a moment, as on a busy machine: a test that reads it then always fails.
SLOW_TO_DRAW = """
addEventListener("hashchange", (event) => {
  if (!event.isTrusted) return;
  event.stopImmediatePropagation();
  setTimeout(() => dispatchEvent(new Event("hashchange")), 100);
});
"""


@pytest.fixture(scope="module")
def chromium():
    if not (program := shutil.which("chromium")):
        if os.environ.get("CI") == "true":
            pytest.fail("chromium is not on PATH")
        pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=ARGUMENTS)


@pytest.fixture
def page(chromium):
    """A page that must log no error, and ask for nothing but files."""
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
        assert [url for url in page.requested if not url.startswith("file://")] == []


@pytest.fixture(scope="module")
def site(demo_wh, built_once):
    return (built_once("demo-site", demo_wh.report) / "index.html").as_uri()


@pytest.fixture(scope="module")
def awkward(built_once):
    """Hostile text, a correction and an unscored episode, judged at 40 m; the logs are gone."""

    def build(folder):
        run = folder / "logs" / HOSTILE_RUN
        write_run(run, [True, False], passed_object_name="<b>crowd</b>")
        path = ((10, 10, 50), (3, -4, 45), (0, 0, 8))
        replies = [HOSTILE, [MOVE, CORRECTION, "second try " + MOVE], CLAIM]
        write_episode(run / "2", seed=2, path=path, replies=replies, prompt=HOSTILE)
        (write_episode(run / "3", seed=3) / "object_bbox.txt").unlink()
        wh = Warehouse(folder / "wh.duckdb")
        wh.ingest(folder / "logs")
        shutil.rmtree(folder / "logs")
        wh.report(folder / "site", threshold=40)

    return (built_once("awkward-site", build) / "site" / "index.html").as_uri()


def tally(episodes, successes):
    return f"{episodes} episode{'s' * (episodes != 1)}, {successes} successful"


def test_episode_data_loads_on_demand(page, site):
    def loaded():
        return [url.rpartition("/")[2] for url in page.requested if "/data/" in url]

    page.goto(site)
    expect(page.locator(".board")).to_be_visible()
    assert loaded() == []
    page.get_by_role("link", name="Episodes", exact=True).click()
    expect(page.locator(ROWS)).to_have_count(50)
    assert loaded() == ["index.js"]
    page.locator(ROWS).first.click()
    expect(page.locator(".flight")).to_be_visible()
    assert len(loaded()) == 2


def test_every_plot_shows(page, site):
    page.goto(site)
    plots = page.locator(".plot img").all()
    assert len(plots) >= 4
    for plot in plots:
        plot.scroll_into_view_if_needed()
        assert plot.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0


def test_each_filter_narrows_the_list_as_sql_does(page, site, demo_wh):
    columns = {"class": "object_class", "height": "height_bin"}
    episode = demo_wh.query("from episode_outcomes where success order by episode_id limit 1")[0]
    for name in ("run", "model", "suite", "environment", "class", "height", "outcome"):
        column = columns.get(name, name)
        page.goto(f"{site}#episodes")
        expect(page.get_by_role("link", name="Clear filters")).to_have_count(0)
        page.select_option(f"select[name={name}]", episode[column])
        [counts] = demo_wh.query(
            f"select count(*), count(*) filter (success) from episode_outcomes where {column} = ?",
            [episode[column]],
        ).rows
        expect(page.locator(".tally span")).to_have_text(tally(*counts))
    page.reload()
    expect(page.locator(".tally span")).to_have_text(tally(*counts))


def test_heights_sort_as_numbers(page, site, demo_wh):
    [(lowest, highest)] = demo_wh.query(
        "select arg_min(height_bin, start_altitude_m), arg_max(height_bin, start_altitude_m) "
        "from episode_outcomes"
    ).rows
    page.goto(f"{site}#episodes")
    for order, expected in (("ascending", lowest), ("descending", highest)):
        page.get_by_role("link", name="Height (m)").click()
        expect(page.locator(f"th[aria-sort={order}]")).to_have_text("Height (m)")
        expect(page.locator("td[data-column=height]").first).to_have_text(expected)


def test_a_leaderboard_cell_leads_to_its_episodes(page, site, demo_wh):
    page.goto(site)
    cells = page.locator(".board a.cell").evaluate_all("all => all.map(a => [a.hash, a.title])")
    assert sorted(title for _, title in cells) == sorted(
        f"{row['successes']} of {row['n']} episodes" for row in demo_wh.leaderboard()
    )
    page.locator(".board a.cell").first.click()
    expect(page.locator(ROWS).first).to_be_visible()
    for link, title in cells:
        page.goto(site + link)
        successes, _, n, _ = title.split()
        expect(page.locator(".tally span")).to_have_text(tally(int(n), successes))


def test_keys_step_through_an_episode(page, site, demo_wh):
    steps = demo_wh.query(
        "select glimpse, z_m, arg_max(text, position) as reply from episode_outcomes "
        "join glimpses using (episode_id) join messages using (episode_id, glimpse) "
        "where run = ? and episode = 0 and kind = 'reply' group by all order by glimpse",
        [EAGLE],
    )
    assert len(steps) > 1
    page.goto(f"{site}#episodes?run={EAGLE}")
    page.locator(f"{ROWS} a").first.click()
    frames, places = set(), set()
    for step in steps:
        expect(page.locator(".position b")).to_have_text(f"Glimpse {step['glimpse']}")
        expect(page.locator(".position span")).to_contain_text(f"z {step['z_m']:g} m")
        assert page.locator(".reply p").last.text_content() == step["reply"]
        frames.add(page.locator(".frame img").evaluate("i => i.decode().then(() => i.src)"))
        places.add(page.locator(".profile .drone").get_attribute("cx"))
        page.keyboard.press("ArrowRight")
    assert len(frames) == len(places) == len(steps)

    page.reload()
    expect(page.locator(".position b")).to_have_text(f"Glimpse {steps[-1]['glimpse']}")
    page.keyboard.press("Home")
    expect(page.locator(".position b")).to_have_text("Glimpse 0")
    page.keyboard.press("n")
    expect(page.locator(".flight h2 small")).to_have_text(f"{EAGLE}, episode 1")
    page.keyboard.press("Escape")
    expect(page.locator("select[name=run]")).to_have_value(EAGLE)


def test_two_models_side_by_side_on_one_scenario(page, site, demo_wh):
    others = demo_wh.query(
        "select run || '/' || episode as id, model from episode_outcomes where run != $1 and "
        "scenario_id = (select scenario_id from episode_outcomes where run = $1 and episode = 0)",
        [EAGLE],
    )
    page.goto(f"{site}#episode?id={EAGLE}/0")
    options = page.locator("select[name=with] option")
    expect(options).to_have_count(len(others) + 1)
    assert set(options.evaluate_all("all => all.map(o => o.value)")) == {"", *others.column("id")}
    rival = next(row for row in others if row["model"] == "synthetic-sparrow")
    page.select_option("select[name=with]", rival["id"])
    expect(page.locator(".flight h2")).to_contain_text(["synthetic-eagle", "synthetic-sparrow"])
    page.keyboard.press("ArrowRight")
    expect(page.locator(".position b")).to_contain_text(["limpse 1", "limpse 1"])
    page.reload()
    expect(page.locator(".map .other")).to_have_count(2)
    left, right = (flight.bounding_box() for flight in page.locator(".flight").all())
    assert left["y"] == right["y"] and left["x"] + left["width"] <= right["x"]


def test_text_from_logs_stays_text(page, awkward):
    page.goto(awkward)
    expect(page.locator(".board tbody th").first).to_contain_text("<img src=x")
    page.locator(".board a.cell").first.click()
    expect(page.locator(f"{ROWS} a")).to_have_text([HOSTILE_RUN] * 4)
    page.locator(ROWS).first.click()
    expect(page.locator(".facts")).to_contain_text("<b>crowd</b>")
    page.goto(f"{awkward}#episode?id={quote(HOSTILE_RUN)}/2")
    expect(page.locator(".flight h2 small")).to_contain_text("episode 2")
    assert page.locator(".reply p").text_content() == HOSTILE
    assert page.locator(".briefing p").text_content() == HOSTILE
    assert page.locator("main img[src=x], main script").count() == 0


def test_the_policy_stops_an_inline_script(page, awkward):
    page.goto(awkward)
    with page.expect_console_message(lambda m: "Content Security Policy" in m.text):
        page.evaluate("document.body.append(Dom.html('script', {}, 'window.ran = 1'))")
    page.faults.clear()


def test_corrections_and_the_map_show_without_logs(page, awkward):
    page.goto(f"{awkward}#episode?id={quote(HOSTILE_RUN)}/2&glimpse=1")
    expect(page.locator(".message p")).to_have_text([MOVE, CORRECTION, "second try " + MOVE])
    expect(page.locator(".position span")).to_contain_text("x 3, y -4, z 45 m")
    expect(page.locator(".steps .correction")).to_have_text("1")
    expect(page.locator(".frame")).to_have_count(0)
    drone, target = (page.locator(f".map .{name}").bounding_box() for name in ("drone", "target"))
    assert drone["x"] > target["x"] and drone["y"] < target["y"]


def test_the_map_is_the_same_way_up_as_the_moves(page, wh, logs, tmp_path):
    north = ["<Action>(0, 20, -42)</Action>", CLAIM]
    for run, y in (("up", -20), ("down", 20)):
        write_episode(logs / run / "0", path=((0, y, 50), (0, 0, 8)), replies=north)
    wh.ingest(logs)
    site = wh.report(tmp_path / "site").as_uri()
    for run in ("up", "down"):
        page.goto(f"{site}#episode?id={run}/0")
        expect(page.locator(".flight h2 small")).to_contain_text(run)
        start, end = (float(dot.get_attribute("cy")) for dot in page.locator(".map .stop").all())
        assert end < start


def test_verdicts_follow_the_threshold_and_unscored_episodes_say_why(page, awkward):
    page.goto(f"{awkward}#episodes")
    expect(page.locator(".tally span")).to_have_text("3 episodes, 3 successful, and 1 unscored")
    page.locator(ROWS).nth(1).click()
    expect(page.locator(".reason")).to_contain_text("40 m")
    page.goto(f"{awkward}#episodes?outcome=unscored")
    expect(page.locator(ROWS)).to_have_count(1)
    page.locator(ROWS).click()
    expect(page.locator(".reason")).to_contain_text("object_bbox.txt")
    page.keyboard.press("ArrowRight")


def test_a_link_survives_a_later_report(page, wh, logs, tmp_path):
    write_run(logs / "first" / "m-City", [True, False])
    wh.ingest(logs)
    page.goto(wh.report(tmp_path / "site").as_uri() + "#episodes")
    page.locator(ROWS).nth(1).click()
    expect(page.locator(".verdict .outcome")).to_have_text("Claimed too high", ignore_case=True)
    write_run(logs / "a-City", [True] * 3)
    write_run(logs / "earlier" / "m-City", [True] * 2, first_seed=7)
    wh.ingest(logs)
    wh.report(tmp_path / "site")
    page.reload()
    expect(page.locator(".verdict .outcome")).to_have_text("Claimed too high", ignore_case=True)


@pytest.mark.parametrize(
    ("address", "text"),
    [
        ("episode?id=gone/1", "not in the report"),
        ("episode", "not in the report"),
        (f"episode?id={EAGLE}/0&with=gone/1", "gone/1 was removed"),
        (f"episode?id={EAGLE}/0&glimpse=x", "Glimpse 0"),
        ("episodes?model=nobody", "No episode matches"),
        ("episodes?page=-3&sort=constructor", "Page 1 of"),
        ("%zz", "Leaderboard"),
    ],
)
def test_a_wrong_address_gets_an_answer(page, site, address, text):
    page.goto(f"{site}#{address}")
    expect(page.locator("main:visible")).to_contain_text(text)


def test_no_view_is_wider_than_a_phone(page, site):
    page.set_viewport_size({"width": 360, "height": 740})
    pair = f"episode?id={EAGLE}/0&with=synthetic-heron-City-v1.1/0"
    for address, part in (("", ".board"), ("episodes", ROWS), (pair, ".flight")):
        page.goto(f"{site}#{address}")
        expect(page.locator(part).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def plot_greys(page):
    """Whether a plot's ground and the ink of its title are dark or light."""
    picture = Image.open(io.BytesIO(page.locator(".plot img").first.screenshot())).convert("L")
    ground = picture.getpixel((2, picture.height // 2))
    ink = max(picture.crop((0, 0, 200, 24)).getextrema(), key=lambda grey: abs(grey - ground))
    return tuple("dark" if grey < 128 else "light" for grey in (ground, ink))


def test_the_theme_follows_the_system_until_chosen(page, site):
    page.emulate_media(color_scheme="dark")
    page.goto(site)
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    assert plot_greys(page) == ("dark", "light")
    page.click("#theme")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "light")
    assert plot_greys(page) == ("light", "dark")
