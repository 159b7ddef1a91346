"""A figure is the same wherever a paper or a report gives it. All data are synthetic."""

import re
import subprocess
from pathlib import Path

import pytest
from inspect_support import quiz, write_log
from playwright.sync_api import expect
from reports.test_paper import numbers, pages
from support import write_lines
from tex_support import compiled, needs_tex

from warehouse import WarehouseError


def printed(pdf):
    command = ["pdftotext", "-layout", pdf, "-"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.fixture
def three_units(wh):
    """A and B tie on quiz, and A's environments in write have 30 and 10 tasks."""
    rows = []
    for model, short, long, stars in (("A", 0.9, 0.2, 4), ("B", 0.8, 0.1, 2)):
        rows += [f"{model},quiz,,q{n},{n % 2}" for n in range(20)]
        rows += [f"{model},write,short,s{n},{short}" for n in range(30)]
        rows += [f"{model},write,long,l{n},{long}" for n in range(10)]
        rows += [f"{model},stars,,r{n},{stars + n % 2}" for n in range(10)]
    wh.ingest(write_lines(Path("t.csv"), "model,suite,environment,task,score", *rows))
    return wh


def test_ratings_leave_the_other_suites_of_a_paper_in_percent(three_units):
    three_units.paper("out", compare=[("A", "B")])
    expected = {
        "A/quiz/rate": "50.0",
        "A/write/total/rate": "55.0",
        "A/stars/rate": "4.50",
        "A/vs/B/write/total/difference": "+10.0",
        "A/vs/B/stars/difference": "+2.00",
    }
    assert {key: numbers("out")[key] for key in expected} == expected
    assert "+10.0 points on write" in numbers("out")["A/vs/B/totals"]
    assert "+2.00 on stars" in numbers("out")["A/vs/B/totals"]
    table = Path("out/tables/main.tex").read_text()
    assert "55.0" in table and "0.55" not in table and "except for the ratings of stars" in table
    assert "+10.0 points" in Path("out/tables/compare-1.tex").read_text()
    figure = printed("out/figures/main.pdf")
    assert "55.0%, n=40" in figure and "4.50, n=10" in figure and re.search(r"\s0%\s", figure)
    assert re.search(r"A +55\.0\*", three_units.leaderboard().render())


def test_a_report_keeps_each_unit_and_says_what_a_tie_and_a_mean_are(three_units, page):
    page.goto(Path(three_units.report("site")).absolute().as_uri())
    figures = page.locator(".board tbody tr").first.locator("b")
    expect(figures).to_have_text(["55.0%", "20.0%", "90.0%", "50.0%", "4.50"])
    tie = page.locator(".summary .card", has_text="It is level with B.")
    expect(tie).not_to_contain_text("behind")
    page.evaluate("location.hash = 'model?name=A'")
    expect(page.locator("#browser .bar-row b")).to_contain_text(["55.0%", "50.0%", "4.50"])
    page.evaluate("location.hash = 'episodes?model=A&suite=write'")
    expect(page.locator(".tally span")).to_have_text(
        "40 trials, mean score 72.5% (55.0% as the leaderboard weighs them)"
    )


@pytest.fixture
def sweep(wh):
    """Pooled, step 1 would be the best in math. In its total, step 2 is, with (60 + 90) / 2."""
    sizes = {"math,easy": 30, "math,hard": 10, "math,": 20, "code,": 20}
    solved = {"tuned,1": (30, 2, 20, 4), "tuned,2": (18, 9, 0, 10), "base,": (3, 1, 20, 2)}
    solved |= {f"tuned,{step}": (9, 3, 5, 6) for step in range(3, 9)}
    rows = [
        f"{run},{cell},t{n},{int(n < count)}"
        for run, counts in solved.items()
        for (cell, size), count in zip(sizes.items(), counts, strict=True)
        for n in range(size)
    ]
    wh.ingest(write_lines(Path("s.csv"), "model,step,suite,environment,task,success", *rows))
    return wh


@pytest.mark.parametrize(
    ("suite", "column", "rate", "gap"),
    [("math", "math/total", "75.0", "+65.0"), ((), "overall", "62.5", "+52.5")],
)
def test_a_paper_s_curve_has_the_figures_of_its_main_table(sweep, suite, column, rate, gap):
    sweep.paper("out", suite=suite, parts="curve", curve="tag.step", baseline="base")
    found = numbers("out")
    assert (found["curve/best/step"], found["curve/best/rate"]) == ("2", rate)
    assert found["curve/2/baseline/difference"] == gap
    for step in (1, 2, 3):
        for name in ("rate", "low", "high", "n"):
            assert found[f"curve/{step}/{name}"] == found[f"tuned-step-{step}/{column}/{name}"]


def test_a_report_s_curve_has_the_suite_s_total_and_opens_its_trials(sweep, page):
    page.goto(Path(sweep.report("site")).absolute().as_uri())
    point = page.locator("#curve [data-tip^='tuned, math, 2, best: 75.0%']")
    point.dispatch_event("click")
    expect(page.locator(".tally span")).to_have_text("40 trials, 27 successful")


@needs_tex
def test_two_columns_leave_no_page_to_a_curve_or_to_a_heading(sweep, tmp_path):
    sweep.paper("out", layout="two-column", curve="tag.step", baseline="base")
    assert compiled(tmp_path / "out") == compiled(tmp_path / "out", "supplement") == []
    assert pages("out") <= 3
    assert printed("out/supplement.pdf").count("\f") == 1


def test_a_suite_without_versions_has_no_unknown_version(wh):
    for version in (0, 1):
        wh.ingest(
            write_log(
                Path(f"{version}.eval"), quiz("CI"), task_id=f"T{version}", task_version=version
            )
        )
    wh.ingest(write_lines(Path("t.csv"), "model,suite,task,success", "alpha,essay,t1,1"))
    assert set(wh.leaderboard().column("entry")) == {"lab/m (v0)", "lab/m (v1)", "alpha"}


def test_a_model_of_another_source_leads_to_its_trials(four_sources, page):
    page.goto(four_sources[1])
    page.locator("#leaderboard_inspect tbody th a").click()
    expect(page.locator(".tally span")).to_have_text("3 trials, 2 successful")
    page.evaluate("location.hash = 'model?name=lab/m'")
    page.get_by_role("link", name="Its trials from inspect").click()
    expect(page.locator(".tally span")).to_have_text("3 trials, 2 successful")


def test_a_curve_does_not_average_ratings_with_successes(wh, tmp_path):
    lines = [
        f"{step},{suite},t1,{score}" for step in (1, 2) for suite, score in (("a", 6), ("b", 1))
    ]
    (tmp_path / "sweep.csv").write_text("\n".join(["step,suite,task,score", *lines]))
    wh.ingest(tmp_path / "sweep.csv", columns={"setting": "step"})
    with pytest.raises(WarehouseError, match="ratings of a cannot be averaged"):
        wh.curve("tag.step")
    assert wh.curve("tag.step", suite="a").column("rate") == [6, 6]
