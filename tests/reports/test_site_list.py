"""Which trials the site's list holds, in a report on every source, and what it calls them."""

from urllib.parse import quote

from playwright.sync_api import expect

ROWS = "table.episodes tbody tr"
SELECT = """async (query) => {
  const { episodes } = await Query.select(await Data.index(), new URLSearchParams(query));
  return episodes.map((each) => each.id).sort();
}"""
SAMPLES = ["sums_m_T1/q1", "sums_m_T1/q1_r1", "sums_m_T1/q2"]
FLIGHTS = ["pilot-City/0", "pilot-City/1", "pilot-City/2"]
IN_WEB, IN_NONE = "rows/t1 (environment=web)", "rows/t1 (environment=unknown)"


def test_filters_choose_exactly_their_trials(page, four_sources):
    wh, site = four_sources
    page.goto(f"{site}#episodes")
    [(closest,)] = wh.query(
        "select closest_m from episode_behaviour where closest_m between 10 and 11"
    ).rows
    assert 10 < closest < 10.05
    near = sorted(wh.episodes(where="closest_m <= 10").column("name"))
    wanted = {
        "": FLIGHTS,
        "model=lab/m": SAMPLES,
        "model=lab/m&model=pilot": FLIGHTS + SAMPLES,
        f"note.cause={wh.query('select value from trial_notes')[0]['value']}": SAMPLES[:1],
        "closest_m=..10": near,
        "closest_m=..10&closest_m=10.01..10.05": sorted([*near, FLIGHTS[2]]),
        "source=table&environment=(none)": [IN_NONE, "rows/t10", "rows/t2"],
        "suite=easy&environment=(none)&environment=web": [IN_NONE, IN_WEB, "rows/t10"],
        "source=table&suite=(none)": ["rows/t2"],
        "source=table&source=inspect&tag.step=(none)": SAMPLES,
        "task=t1": [IN_NONE, IN_WEB],
        "task=q1": SAMPLES[:2],
    }
    assert {query: page.evaluate(SELECT, query) for query in wanted} == wanted
    page.goto(f"{site}#episodes?closest_m=..10")
    expect(page.locator("#sort-closest_m")).to_be_visible()


def test_the_site_and_says_search_the_same_texts(page, four_sources):
    wh, site = four_sources
    page.goto(f"{site}#episodes")
    sources = "source=flysearch&source=inspect&source=table&source=automata"
    wanted = {
        "SMOKE": [FLIGHTS[2], "rows/t2", SAMPLES[2]],
        "paris": SAMPLES[:2],
        "no capital": SAMPLES[:1],
        "four": SAMPLES[1:],
        "geography": SAMPLES[:2],
        "gave up": [IN_WEB],
        "t10": ["rows/t10"],
        '"f1"': ["tuned/0"],
        "night-7": ["tuned/0"],
    }
    for text, names in wanted.items():
        assert page.evaluate(SELECT, f"{sources}&says={quote(text)}") == names, text
        found = wh.episodes(says=text, source="*")
        assert sorted(found.column("name")) == names, text
        assert all(text.lower() in passage.lower() for passage in found.column("passage"))
    assert page.evaluate(SELECT, f"{sources}&says=remark") == []


def test_matches_of_other_sources_are_counted_and_can_be_listed(page, four_sources):
    page.goto(f"{four_sources[1]}#episodes?says=smoke")
    expect(page.locator(ROWS)).to_have_count(1)
    expect(page.locator(".others")).to_contain_text("Not listed: 2 trials from table and inspect.")
    page.get_by_role("link", name="List all sources").click()
    expect(page.locator(".passage mark")).to_have_count(3)


def test_a_list_of_samples_has_their_words_and_counts_their_tasks(page, four_sources):
    page.goto(f"{four_sources[1]}#episodes?model=lab/m")
    expect(page.locator(".tally span")).to_have_text("3 trials, 2 successful")
    expect(page.locator(".tally small")).to_have_text("2 tasks, with repeats")
    expect(page.locator("#browser h1")).to_have_text("Trials")
    heads = ["Run", "Trial", "Outcome", "Model", "Suite", "Score"]
    expect(page.locator(".episodes th")).to_have_text(heads)
    page.select_option("select[name=model]", "pilot")
    expect(page.locator("#browser h1")).to_have_text("Episodes")
    expect(page.locator(".tally small")).to_be_empty()


def test_a_link_says_what_the_report_does_not_have(page, four_sources):
    address = "episodes?colour=red&model=pilot&model=nobody&path_m=far&show=note.x&outcome=failure"
    page.goto(f"{four_sources[1]}#{address}")
    expect(page.locator("#browser .notice")).to_have_text(
        [
            "This report has no filter “colour”, so the list ignores it.",
            "This report has no column “note.x”.",
            "No episode of this report has “nobody” under Model.",
            "path_m=far is ignored, since it is no range such as 10..50.",
        ]
    )
    expect(page.locator(ROWS)).to_have_count(2)


def test_a_note_can_be_read_and_a_phone_shows_the_verdict_first(page, four_sources):
    page.goto(f"{four_sources[1]}#episodes?source=inspect&source=flysearch&show=note.cause")
    note = page.locator("td[data-column='note.cause']", has_text="capitals")
    note.scroll_into_view_if_needed()
    expect(note).to_be_in_viewport(ratio=0.99)
    assert page.locator("#browser .scroll").evaluate("box => box.scrollLeft") == 0
    page.set_viewport_size({"width": 390, "height": 800})
    verdict, run = (
        page.locator(f"{ROWS} {each}").first.bounding_box() for each in (".outcome", "a")
    )
    assert verdict["x"] < run["x"] and verdict["y"] < run["y"] + run["height"]
