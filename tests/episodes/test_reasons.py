"""Why a sample of Inspect or a row of a table got its verdict, as `show` and the site say it."""

import pytest
from inspect_support import sample, scored_by, write_log
from support import write_lines


@pytest.mark.parametrize(
    ("column", "cells", "rule", "reason"),
    [
        ("success", (0, 1), None, "The row is recorded as a failure."),
        ("score", (0.5, 1), None, "gives it the score 0.5, and only a score of 1 is a success."),
        ("score", (7, 9), None, "The table rates it 7."),
        ("stars", (2, 5), "stars >= 4", "The row does not meet the rule stars >= 4."),
    ],
)
def test_a_row(wh, tmp_path, column, cells, rule, reason):
    lines = (f"t{number},{cell}" for number, cell in enumerate(cells))
    wh.ingest(write_lines(tmp_path / "r.csv", f"task,{column}", *lines), success_when=rule)
    assert reason in wh.show("r/t0")


@pytest.mark.parametrize(
    ("value", "rule", "reason"),
    [
        ("P", None, 'gave it "P", which counts as 0.5. Only a score of 1 is a success.'),
        (1, None, "The scorer match gave it 1.\n"),
        (7, None, "The scorer match rated it 7."),
        (7, "match > 8", "Its scores do not meet the rule match > 8."),
    ],
)
def test_a_sample(wh, tmp_path, value, rule, reason):
    wh.ingest(write_log(tmp_path / "log.eval", [sample(1, value)]), success_when=rule)
    assert reason in wh.show("sums_m_T1/1")


def test_a_report_gives_the_reason_of_its_own_scorer(wh, tmp_path):
    wh.ingest(write_log(tmp_path / "log.json", [scored_by(1, exact="C", strict="I")]))
    site = wh.report(tmp_path / "site", scorer="strict").parent
    assert "The scorer strict gave it" in (site / "data/episodes-0.js").read_text()


def test_each_scorer_s_explanation_is_named(wh, tmp_path):
    scores = {name: {"value": "I", "explanation": f"{name} objects"} for name in ("one", "two")}
    wh.ingest(write_log(tmp_path / "log.json", [sample(1, scores=scores)]))
    text = wh.show("sums_m_T1/1")
    assert "Explanation (one)\n  one objects\n\nExplanation (two)\n  two objects" in text
