"""The real logs give the published answers."""

import csv
import json
from collections import Counter

import pytest
from support import cli_rows


def test_every_row_and_column_of_the_verdicts(reference, reference_wh):
    with open(reference / "verdicts.csv") as file:
        expected = {(row["run"], row["episode"]): row for row in csv.DictReader(file)}
    stored = reference_wh.query(
        """select run, episode, seed, suite, environment, object_type, height_bin, glimpses,
            end_x_m::int as end_x, end_y_m::int as end_y, end_z_m::int as end_z,
            success::int as success, success_strict::int as success_strict,
            success_unclaimed::int as success_unclaimed, success_at_20m
        from episode_outcomes inner join (
            select episode_id, success::int as success_at_20m from episode_outcomes_at(20)
        ) using (episode_id)"""
    )
    rows = [{key: str(value) for key, value in row.items()} for row in stored]
    assert len(rows) == 4600
    assert {(row["run"], row["episode"]): row for row in rows} == expected
    assert reference_wh.query("select count(*) from glimpses").rows == [(28102,)]
    assert not reference_wh.table("ingest_problems")


@pytest.mark.parametrize(
    ("options", "successes"),
    [
        ({}, 793),
        ({"criterion": "strict"}, 769),
        ({"criterion": "unclaimed"}, 852),
        ({"threshold": 20}, 852),
    ],
)
def test_totals_by_criterion(reference_wh, options, successes):
    [row] = reference_wh.success(by=[], **options)
    assert (row["n"], row["successes"]) == (4600, successes)


def _figures(row):
    return row["successes"], row["n"], round(row["ci_low"], 4), round(row["ci_high"], 4)


def test_tutorial_figures_by_class(reference_wh):
    run = ("--db", reference_wh.path, "--run", "GPT4o-FS2-City-Reckless1")
    [whole] = cli_rows("success", *run)
    assert _figures(whole) == (7, 200, 0.0142, 0.0708)
    assert whole["sem"] == pytest.approx(0.0130278, abs=1e-7)
    rows = cli_rows("success", *run, "--by", "class")
    assert {row["class"]: (*_figures(row), round(row["sem"], 7)) for row in rows} == {
        "car": (0, 35, 0, 0.1, 0),
        "crowd": (2, 40, 0.0061, 0.1692, 0.0348991),
        "fire": (2, 43, 0.0057, 0.1581, 0.0324948),
        "road_construction_site": (2, 48, 0.0051, 0.1425, 0.0291477),
        "large_trash_pile": (1, 34, 0.0007, 0.1533, 0.0294118),
    }


def test_tutorial_figures_by_height(reference_wh):
    rows = list(reference_wh.success("height", run="GPT4o-CityNew"))
    assert [row["height"] for row in rows] == [f"{z} - {z + 10}" for z in range(30, 110, 10)]
    assert _figures(rows[0]) == (35, 52, 0.5289, 0.7967)
    counts = [(16, 37), (12, 46), (8, 40), (5, 49), (4, 40), (2, 35)]
    assert [_figures(row)[:2] for row in rows[1:7]] == counts
    assert _figures(rows[7]) == (0, 1, 0, 0.975)


PUBLISHED_NAMES = {
    "GPT4o": "GPT-4o",
    "Sonnet": "Claude 3.5 Sonnet",
    "Claude35": "Claude 3.5 Sonnet",
    "Gemini": "Gemini 2.0 flash",
    "Phi": "Phi 3.5 vision",
    "InternVL": "InternVL-2.5 8B MPO",
    "llava-interleave-7b": "Llava-Interleave-7b",
    "Qwen2-VL-72B": "Qwen2-VL 72B",
}


def test_published_leaderboard_cells(reference, reference_wh):
    published = json.loads((reference / "published-leaderboard.json").read_text())
    published = {row["model"]: row for row in published}
    cells = reference_wh.success("model,suite,environment")
    assert len(cells) == 30
    for cell in cells:
        row = published[PUBLISHED_NAMES[cell["model"]]]
        key = f"{cell['suite']}-{cell['environment']}".lower()
        assert round(cell["rate"] * 100, 1) == row[key]
        if cell["suite"] != "FS-2":  # the published FS-2 errors do not follow from 200 episodes
            assert round(cell["sem"] * 100, 1) == row[f"{key}-std"]


def test_models_share_their_scenarios(reference_wh):
    flights = reference_wh.query("select count(*) as n from episodes group by scenario_id")
    assert Counter(flights.column("n")) == {7: 600, 2: 200}


def test_every_reply_is_at_its_glimpse(reference_wh):
    """A conversation's last reply belongs to the last glimpse, but for 13 legacy episodes that
    have more position files than altitude lines."""
    assert reference_wh.query(
        """select count(*) filter (last = glimpses - 1), count(*) from episodes inner join (
            select episode_id, max(glimpse) as last from messages where kind = 'reply' group by all
        ) using (episode_id)"""
    ).rows == [(4387, 4400)]


def test_images_of_every_form_are_recognised_and_not_stored(extras_wh):
    rows = extras_wh.query(
        """select glimpses, count(*) filter (kind = 'image'),
            count(*) filter (kind = 'example_image'), max(length(text)), example_image_file
        from episodes inner join messages using (episode_id) where layout = 'current'
        group by episode_id, glimpses, example_image_file"""
    ).rows
    assert len(rows) == 5
    for glimpses, images, examples, longest, example_file in rows:
        assert (images, examples, example_file) == (glimpses, 1, "0.png")
        assert longest < 3000
    files = extras_wh.query("select distinct image_file from glimpses where glimpse = 0")
    assert set(files.column("image_file")) == {"1.png", None}


def test_humans_and_templates(extras_wh):
    runs = {
        row["run"]: (row["kind"], row["agent"], row["suites"], row["n"]) for row in extras_wh.runs()
    }
    assert runs["human-fs1"] == ("flights", "human", "FS-1", 10)
    assert runs["human-fs2"] == ("flights", "human", "unknown", 10)
    assert runs["fs2-template"] == ("scenario_set", "unknown", None, 200)
    assert not extras_wh.table("ingest_problems")
    assert set(extras_wh.success().column("unscored")) == {0}
