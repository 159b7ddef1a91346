"""Grouping and filtering by behaviour, parameters, tags, notes and replies."""

import pytest
from support import CLAIM, cli, cli_rows, payload, rates, write_episode, write_lines

from warehouse import Warehouse, WarehouseError

SUNS = ["-90", "-45.5", "-9", "0.3", "100"]
REPLIES = ["Thick SMOKE (50%) here", "it's żółty", "smo ke", "a.b", "nothing"]


@pytest.fixture(scope="module")
def tagged(tmp_path_factory):
    """Four runs of five episodes. Episode N starts 15 N m aside, and only the first two succeed."""
    folder = tmp_path_factory.mktemp("keys")
    for run in ("early", "late", "final", "untagged"):
        for n, sun in enumerate(SUNS):
            path = [(15 * n, 0, 50), (0, 0, 8 if n < 2 else 40)]
            replies = [f"{REPLIES[n]} <Action>(0, 0, -5)</Action>", CLAIM]
            write_episode(folder / f"logs/{run}/{n}", seed=n, path=path, replies=replies, sun_y=sun)
    (write_episode(folder / "logs/untagged/5", seed=5) / "object_bbox.txt").unlink()
    write_lines(folder / "logs/evals.jsonl", payload(1), payload(0, 1))
    wh = Warehouse(folder / "wh.duckdb")
    wh.ingest(folder / "logs")
    for run, step in {"early": "900", "late": "10000", "final": "last", "evals": "5"}.items():
        wh.label(run, tags={"step": step, "learning-rate": "1e-4"})
    wh.annotate("early/2", {"cause": "high"})
    wh.annotate("late/2", {"cause": "high", "grade": 10})
    wh.annotate("evals/1", {"cause": "tool"})
    return wh


@pytest.mark.parametrize(
    ("where", "n"),
    [
        ("tag.step > 1000", 5),
        ("1000 > TAG.step -- a comment", 5),
        ("tag.step in (900, 1e4)", 10),
        ("tag.step = 'last' or tag.step between 1 and 1000", 10),
        ("tag.step like '1%'", 5),
        ('tag."learning-rate" = 0.0001', 15),
        ("param.sun_y < -45", 8),
        ("abs(param.sun_y) > 50 and param.regenerate_city", 8),
        ("param.sun_y > param.seed", 4),
        ("param.sun_y::double = 0.3", 4),
        ("note.cause = 'high'", 2),
        ("upper(note.cause) = 'HIGH' and note.grade >= 9", 1),
        ("note.cause is null and note.other is null", 18),
        ("start_offset_m > 20 and episode_outcomes.path_m > 0", 12),
        ("start_offset_m between 10 and 50", 12),
        ("was_approached and tag.step < 1000", 2),
        ("run != 'tag.step > note.x'", 20),
        ("run_id in (select tag.run_id from run_tags as tag where tag.value = 'last')", 5),
    ],
)
def test_where_takes_any_key(tagged, where, n):
    assert tagged.success("", where=where)[0]["n"] == n


def test_a_tag_rules_out_the_unscored_episodes_of_other_runs(tagged):
    assert rates(tagged, where="tag.step > 1000") == {"late": (2, 5, 0)}
    assert rates(tagged, where="tag.step is null") == {"untagged": (2, 5, 1)}


@pytest.mark.parametrize(
    ("by", "groups"),
    [
        ("param.sun_y", dict.fromkeys(SUNS, 1)),
        ("param.sun_y:50", {"-100 - -50": 1, "-50 - 0": 2, "0 - 50": 1, "100 - 150": 1}),
        ("start_offset_m:20", {"0 - 20": 2, "20 - 40": 1, "40 - 60": 1, "60 - 80": 1}),
        ("height:25", {"50 - 75": 5}),
        ("tag.step:500", {"500 - 1000": 5}),
        ("was_approached", {False: 3, True: 2}),
        ("note.cause", {"high": 1, None: 4}),
    ],
)
def test_by_takes_any_key_and_keeps_numbers_in_order(tagged, by, groups):
    # By a note, `failures` gives the shares of causes instead.
    for question in [tagged.success, *[tagged.failures] * (not by.startswith("note."))]:
        table = question(by, run="early")
        assert [(row[by], row["n"]) for row in table] == list(groups.items())


def test_a_value_on_an_edge_is_in_the_bin_that_starts_there(tagged):
    assert "0.3 - 0.4" in rates(tagged, "param.sun_y:0.1")


def test_keys_work_in_comparisons_plots_and_other_sources(tagged):
    by = "start_offset_m:40"
    assert tagged.compare("early", "late", by).column(by) == ["0 - 40", "40 - 80"]
    assert rates(tagged, "note.cause", source="automata") == {"tool": (0, 1, 0), None: (1, 1, 0)}
    assert tagged.evals(where="note.cause = 'tool'").column("results") == [1]
    assert len(tagged.leaderboard(where="tag.step > 1000", says="smoke")) == 1
    for kind in ("success", "failures", "funnel", "descent"):
        assert tagged.plot(kind, by="note.cause", where="param.sun_y < 50").axes[0].has_data()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "param.suny"}, "Did you mean sun_y"),
        ({"by": "note.cuase"}, "Did you mean cause"),
        ({"where": "tag.stpe > 1"}, "Did you mean step"),
        ({"where": "tag.step >"}, "not valid SQL"),
        ({"by": "path_m:0"}, "above 0"),
        ({"by": "path_m:wide"}, "above 0"),
        ({"by": "model:10"}, "Only numbers have a width"),
        ({"by": "path_m", "source": "automata"}, "fits only flights"),
        ({"says_regex": "(smoke"}, "not a regular expression"),
        ({"says": ["a", "b"]}, "one piece of text"),
        ({"says": "zebra"}, 'No episode matches the text "zebra"'),
    ],
)
def test_a_mistake_is_named(tagged, options, message):
    with pytest.raises(WarehouseError, match=message):
        tagged.success(**options)


@pytest.mark.parametrize(
    ("options", "episodes"),
    [
        ({"says": "smoke (50%)"}, [0]),
        ({"says": "IT'S ŻÓŁTY"}, [1]),
        ({"says": "."}, [3]),
        ({"says_regex": r"smo\s?ke"}, [0, 2]),
        ({"says_regex": "(?-i)smo ?ke"}, [2]),
        ({"says": "thick", "says_regex": "smo ?ke"}, [0]),
    ],
)
def test_says_finds_text_in_replies(tagged, options, episodes):
    assert list(rates(tagged, "episode", **options)) == episodes


def test_says_does_not_search_the_prompt(tagged):
    cli("success", "--says", "crowd", "--db", tagged.path, code=1)


def test_smoke_is_in_as_many_reference_episodes_as_known(reference_wh):
    rows = cli_rows("success", "--says", "smoke", "--by", "model", "--db", reference_wh.path)
    assert sum(row["n"] for row in rows) == 144


def test_a_filter_that_names_an_archived_run_says_so(wh, logs):
    wh.ingest(write_episode(logs / "old/0").parent, write_episode(logs / "new/0", seed=2).parent)
    for run in ("old", "new"):  # first with another run left, and then with none
        wh.label(run, archive=True)
        with pytest.raises(WarehouseError, match=f"label {run} --no-archive"):
            wh.success(run=run)
