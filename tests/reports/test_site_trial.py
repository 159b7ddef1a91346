"""The site's view of one trial or of a pair: what it says, what it loads, and its controls."""

from playwright.sync_api import expect

EAGLE, HERON = "synthetic-eagle-City-v1.1/0", "synthetic-heron-City-v1.1/0"


def test_a_failed_sample_and_a_failed_row_say_why(page, four_sources):
    _, site = four_sources
    page.goto(f"{site}#episode?id=sums_m_T1/q1&says=lyon")
    expect(page.locator(".reason")).to_contain_text('The scorer match gave it "I"')
    expect(page.locator(".message p")).to_have_text(
        ["Capital of France?", "A) Lyon\nB) Paris", "B", "A", "Lyon is no capital."]
    )
    expect(page.locator(".message mark")).to_have_count(2)
    page.goto(f"{site}#episode?id=rows/t1 (environment=web)&with=rows/t2")
    expect(page.locator(".reason")).to_have_text("The row is recorded as a failure.")
    expect(page.locator(".pairs dd").last).to_have_text("rows.csv:2")
    expect(page.locator("#browser .notice")).to_contain_text("is of another task")


def test_a_link_opens_without_the_overview_the_index_or_the_search(page, site):
    held = []
    page.route("**/data/index.js*", lambda route: held.append(route))
    page.goto(f"{site}#episode?says=action&id={EAGLE}", wait_until="commit")
    expect(page.locator(".reply mark").first).to_be_visible()
    assert sum("/episodes-" in url for url in page.requested) == 1
    assert not any("/overview/" in url for url in page.requested)
    page.keyboard.press("n")
    held.pop().continue_()
    expect(page.locator(".flight h2 small")).to_contain_text("episode 1")
    assert sum("/episodes-" in url for url in page.requested) <= 3


def test_arrows_step_both_flights_after_a_rival_is_chosen(page, site):
    page.goto(f"{site}#episode?id={EAGLE}")
    menu = page.locator("select[name=with]")
    menu.focus()
    menu.select_option(HERON)
    page.keyboard.press("ArrowRight")
    expect(page.locator(".position b")).to_have_text(["Glimpse 1"] * 2)
    expect(menu).to_have_value(HERON)


def test_a_pair_shows_its_verdicts_first_and_its_frames_enlarge(page, site):
    for width, enlarged in ((1280, 500), (390, 340)):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(f"{site}#episode?id={EAGLE}&with={HERON}")
        expect(page.locator(".pair:not(.zoomed)")).to_be_visible()
        for flight in page.locator(".flight").all():
            verdict = flight.locator(".outcome:visible").first.bounding_box()
            assert verdict["y"] < flight.locator(".frame").bounding_box()["y"] < 500
        page.locator(".frame img").first.click()
        page.keyboard.press("ArrowRight")
        expect(page.locator(".position b")).to_have_text(["Glimpse 1"] * 2)
        widths = [each.bounding_box()["width"] for each in page.locator(".frame img").all()]
        assert len(widths) == 2 and min(widths) > enlarged


def test_a_reload_keeps_the_place_in_every_view(page, site):
    page.set_viewport_size({"width": 390, "height": 500})
    for address in ("overview", "model", "episodes?page=2", f"episode?id={EAGLE}"):
        page.goto("about:blank")
        page.goto(f"{site}#{address}")
        page.wait_for_function("() => history.state?.step")
        page.evaluate("scrollTo(0, 450)")
        page.reload()
        page.wait_for_function("() => scrollY === 450", timeout=10_000)
