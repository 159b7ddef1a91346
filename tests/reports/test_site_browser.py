"""The episode browser in headless Chromium, from file://."""

import csv
import json
import re
import shutil
from pathlib import Path
from urllib.parse import quote

import pytest
from inspect_support import sample, write_log
from PIL import Image
from playwright.sync_api import expect
from support import CLAIM, MOVE, file_state, payload, write_episode, write_lines, write_run

from warehouse import Warehouse

HOSTILE = (
    "</script><script>window.ran = 1</script><!-- <img src=x onerror='window.ran = 2'>"
    '"]});window.ran = 3;// \u2028 \\ &amp; 中 ${window.ran = 4} <Action>(0, 0, -5)</Action>'
)
HOSTILE_RUN = "<img src=x onerror=window.ran=5> &a=b#c?%20+\"'-City"
CORRECTION = "This command would cause you to fly too high. Try again."
EAGLE = "synthetic-eagle-City-v1.1"
ROWS = "table.episodes tbody tr"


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
        return [
            url.rpartition("/")[2].partition("?")[0] for url in page.requested if "/data/" in url
        ]

    page.goto(site)
    expect(page.locator(".board")).to_be_visible()
    assert loaded() == []
    page.get_by_role("link", name="Episodes", exact=True).click()
    expect(page.locator(ROWS)).to_have_count(50)
    assert sorted(loaded()) == ["contents.js", "index.js"]
    page.locator(ROWS).first.click()
    expect(page.locator(".flight")).to_be_visible()
    assert [name.partition("-")[0] for name in loaded()[2:]] == ["directory", "episodes"]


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
    for run, y in (("up", -20), ("down", 20)):  # releases log one start with either sign
        path, start = ((0, y, 50), (0, 0, 8)), "(0, 20, 50)"
        write_episode(logs / run / "0", path=path, replies=north, drone_rel_coords=start)
    wh.ingest(logs)
    site = wh.report(tmp_path / "site").as_uri()
    for run in ("up", "down"):
        page.goto(f"{site}#episode?id={run}/0")
        expect(page.locator(".flight h2 small")).to_contain_text(run)
        start, end = (dot.bounding_box()["y"] for dot in page.locator(".map .stop").all())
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
        (f"episode?id={EAGLE}/0&glimpse=99", "There is no glimpse 99."),
        (f"episode?id={EAGLE}/0&with={EAGLE}/1", "is of another scenario"),
        (f"episode?id={EAGLE}/0&with={EAGLE}/0", "cannot be compared with itself"),
        ("model?name=nobody", "nobody is not on this report's leaderboard"),
        ("episodes?model=nobody", "No episode matches"),
        ("episodes?page=-3&sort=constructor", "Page 1 of"),
        ("%zz", "Leaderboard"),
    ],
)
def test_a_wrong_address_gets_an_answer(page, site, address, text):
    page.goto(f"{site}#{address}")
    expect(page.locator("main:visible")).to_contain_text(text)


def test_a_filter_takes_several_values_and_any_failure(page, site, demo_wh):
    def expect_tally(condition):
        query = (
            f"select count(*), count(*) filter (success) from episode_outcomes where {condition}"
        )
        expect(page.locator(".tally span")).to_have_text(tally(*demo_wh.query(query).rows[0]))

    page.goto(f"{site}#episodes?model=synthetic-eagle")
    page.select_option("select[name=outcome]", label="Any failure")
    expect_tally("model = 'synthetic-eagle' and not success")
    page.get_by_role("button", name="Add another model").click()
    page.get_by_label("Or model").select_option("synthetic-heron")
    expect_tally("model in ('synthetic-eagle', 'synthetic-heron') and not success")
    page.go_back()
    expect_tally("model = 'synthetic-eagle' and not success")
    expect(page.locator("select[name=model]")).to_have_count(1)


def test_menus_keep_their_focus_and_what_was_typed(page, site):
    page.goto(f"{site}#episodes")
    menu = page.locator("select[name=model]")
    menu.focus()
    menu.evaluate("select => (select.wasHere = true)")
    page.keyboard.type("synthetic-sp")
    expect(page.locator("td[data-column=model]").first).to_have_text("synthetic-sparrow")
    expect(menu).to_be_focused()
    assert menu.evaluate("select => select.wasHere")

    page.goto(f"{site}#episode?id={EAGLE}/0")
    menu = page.locator("select[name=with]")
    menu.focus()
    for place in (1, 2):
        page.keyboard.press("ArrowDown")
        run = menu.locator("option").nth(place).get_attribute("value").rpartition("/")[0]
        expect(page.locator(".flight h2 small").nth(1)).to_contain_text(f"{run},")
    expect(menu).to_be_focused()


def test_escape_returns_to_the_row_that_was_opened(page, site):
    page.goto(f"{site}#episodes?page=2")
    link = page.locator(f"{ROWS} a").nth(40)
    name = link.get_attribute("data-episode")
    link.click()
    expect(page.locator(".flight")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(f"[data-episode='{name}']")).to_be_focused()
    expect(page.locator(f"[data-episode='{name}']")).to_be_in_viewport()


def test_a_search_finds_and_highlights_text_in_the_replies(page, awkward):
    page.goto(f"{awkward}#episodes")
    expect(page.locator(ROWS)).to_have_count(4)
    assert not any("episodes-" in url for url in page.requested)
    page.get_by_label("Search the replies").fill("SECOND try")
    expect(page.locator(".passage mark")).to_have_text("second try")
    page.reload()
    expect(page.get_by_label("Search the replies")).to_have_value("SECOND try")
    page.locator(ROWS).click()
    expect(page.locator(".position b")).to_have_text("Glimpse 1")
    expect(page.locator(".reply mark")).to_have_text("second try")
    for text, rows in (("fly too high", 0), ("${window.ran = 4} <Action>(0", 1), (".*", 0)):
        page.goto(f"{awkward}#episodes?says={quote(text)}")
        expect(page.locator(".tally span")).to_have_text(tally(rows, rows))


@pytest.fixture(scope="module")
def varied(built_once):
    """Notes, stray positions, an unscored and a very long flight, and an evaluation."""

    def build(folder):
        run = write_run(folder / "logs" / "m-City", [True, False, False])
        legacy = (run / "2").rename(run / "2_r0")  # only there does a stray position decide
        (legacy / "2_coords.txt").write_text("(30, 30, 30)")
        unscored = write_episode(run / "3", seed=3)
        (unscored / "object_bbox.txt").unlink()
        Image.new("RGB", (50, 50), "red").save(unscored / "0.png")
        write_episode(run / "4", seed=4, path=[(n % 90, n // 10, 60) for n in range(1000)])
        write_lines(folder / "logs" / "evals.jsonl", payload(1, 0, run_id="tuned"))
        wh = Warehouse(folder / "wh.duckdb")
        wh.ingest(folder / "logs", folder / "logs" / "evals.jsonl")
        wh.annotate("m-City/1", {"cause": "=trees, mostly"})
        wh.report(folder / "site")

    return (built_once("varied-site", build) / "site" / "index.html").as_uri()


def test_notes_and_behaviour_are_shown_filtered_sorted_and_downloaded(page, varied):
    page.goto(f"{varied}#episodes")
    page.get_by_text("More columns and filters").click()
    for name in ("Note: cause", "Path (m)"):
        page.get_by_role("checkbox", name=name).check()
        expect(page.locator("thead:visible")).to_contain_text(name)
    page.get_by_label("Path (m) to").fill("50")
    page.keyboard.press("Enter")
    expect(page.locator(ROWS)).to_have_count(3)
    page.get_by_role("link", name="Path (m)").click()
    expect(page.locator("td[data-column=path_m]")).to_have_text(["17.3", "17.3", "44.3"])
    page.select_option("select[name='note.cause']", "=trees, mostly")
    expect(page.locator(ROWS)).to_have_count(1)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    [row] = csv.DictReader(download.value.path().read_text().splitlines())
    wanted = {"run": "m-City", "episode": "1", "note.cause": "'=trees, mostly"}
    assert {key: row[key] for key in wanted} == wanted
    assert float(row["path_m"]) == pytest.approx(300**0.5, abs=1e-9)


def test_links_and_downloads_name_tasks_and_an_unedited_download_adds_no_note(page, wh, logs):
    write_run(logs / "m-City", [True, False])
    write_lines(logs / "evals.jsonl", payload(1, task_id="a/b #1"), payload(0))
    write_log(logs / "log.json", [sample(1), sample(1, "I", epoch=2), sample("q", input="?")])
    (logs / "r.csv").write_text("suite,task,success\neasy,1,1\nhard,1,0\neasy,2,1\neasy,2,0\n")
    wh.ingest(logs, logs / "r.csv")
    wh.annotate("r/2_r1", {"cause": "=see /home/me/log.txt"})
    wh.report("site")
    site, before = Path("site/index.html").resolve().as_uri(), file_state(wh.path)
    page.goto(f"{site}#episodes")
    keys = page.evaluate("Data.index().then((index) => index.columns.map((each) => each.key))")
    for source in ("flysearch", "automata", "inspect", "table"):
        names = wh.episodes(source=source).column("name")
        page.goto(f"{site}#episode?id={quote(names[0], safe='')}")
        expect(page).to_have_title(re.compile(re.escape(names[0])))
        page.goto(f"{site}#episodes?source={source}&show={'&show='.join(keys)}")
        expect(page.locator(ROWS)).to_have_count(len(names))
        with page.expect_download() as download:
            page.get_by_role("button", name="Download CSV").click()
        rows = csv.DictReader(download.value.path().read_text().splitlines())
        assert sorted(row["name"] for row in rows) == sorted(names)
        assert wh.annotate(file=download.value.path()).rows == [(0, 0, 0, source == "table")]
    assert file_state(wh.path) == before


def test_cautions_unscored_episodes_and_evaluations_open(page, varied):
    page.goto(f"{varied}#episode?id=m-City/2&glimpse=2")
    expect(page.locator(".findings .notice")).to_contain_text("Caution:")
    expect(page.locator(".dialogue")).to_contain_text("beyond the dialogue")
    page.goto(f"{varied}#episode?id=m-City/3")
    expect(page.locator(".reason")).to_contain_text("object_bbox.txt")
    expect(page.locator(".reply p")).to_have_text(MOVE)
    expect(page.locator(".map .stop")).to_have_count(2)
    assert page.locator(".frame img").evaluate("i => i.decode().then(() => i.naturalWidth)") == 50
    page.goto(varied)
    page.locator("#leaderboard_automata a.cell").click()
    expect(page.locator(".tally span")).to_have_text("1 trial, 0 successful")
    page.locator(ROWS).click()
    expect(page.locator(".reason")).to_contain_text("1 of 2 expected actions")
    expect(page.locator(".dialogue")).to_contain_text(json.dumps("f1"))


def test_a_flight_of_a_thousand_glimpses_stays_legible(page, varied):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{varied}#episode?id=m-City/4&glimpse=700")
    expect(page.locator(".steps [aria-current=true]")).to_have_text("700")
    expect(page.locator(".steps [aria-current=true]")).to_be_in_viewport(ratio=1)
    expect(page.locator(".map .stop")).to_have_count(40)
    expect(page.locator(".profile text.middle")).to_have_text(["0", "200", "400", "600", "800"])
    page.get_by_role("slider").fill("999")
    expect(page.locator(".position b")).to_have_text("Glimpse 999")


def test_compared_flights_are_aligned_and_their_marks_say_whose(page, site, demo_wh):
    [(first, second, glimpse, model)] = demo_wh.query(
        "select own.run || '/' || own.episode, other.run || '/' || other.episode, glimpse, "
        "other.model from episode_outcomes own join episode_outcomes other using (scenario_id) "
        "join messages on messages.episode_id = other.episode_id where kind = 'collision' and "
        "own.run = ? and own.collisions = 0 and other.repeat = 0 order by own.episode, 2 limit 1",
        [EAGLE],
    ).rows
    page.goto(f"{site}#episode?id={first}&with={second}")
    button = page.get_by_role("button", name=f"Glimpse {glimpse}; collision of B, {model}")
    expect(button.locator("[data-event=collision]")).to_have_attribute("data-letter", "B")
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 800})
        left, right = (each.bounding_box() for each in page.locator(".dialogue").all())
        assert left["y"] == right["y"] and left["x"] + left["width"] <= right["x"]
        for part in page.locator(".map" if width < 600 else ".reply:first-of-type h3").all():
            expect(part).to_be_in_viewport(ratio=1)
