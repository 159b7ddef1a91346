"""`submit`, and the same findings as warnings for `leaderboard --published`."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
from support import cli, write_episode, write_run

from warehouse import Warehouse, WarehouseError

FIELDS = {"name": "My entry", "oss": True, "date": "2026-01-31"}


@pytest.fixture
def small(wh, logs):
    """A run that flew all four scenarios of an ingested set of templates."""
    run = write_run(logs / "m-City", [True, True, True, False])
    for episode in run.iterdir():
        (logs / "set" / episode.name).mkdir(parents=True)
        shutil.copy(episode / "scenario_params.json", logs / "set" / episode.name)
    wh.ingest(logs)
    return run


def test_a_complete_model_gives_the_published_row_and_so_does_its_zip(
    reference_wh, reference, reference_extras
):
    wh = Warehouse(shutil.copy(reference_wh.path, "copy.duckdb"))
    wh.ingest(reference_extras / "templates")
    wh.label("Sonnet-City*", "Claude35-*", model="Claude 3.5 Sonnet")
    text = wh.submit("Claude 3.5 Sonnet", "out", **FIELDS, site="https://example.org").read_text()
    assert "name: My entry\noss: true\nsite: https://example.org\ndate: 2026-01-31\n" in text
    assert "| FS-1 city | 200 | 61 | 30.5 |" in text
    row = json.loads(Path("out/leaderboard.json").read_text())
    public = json.loads((reference / "published-leaderboard.json").read_text())[1]
    assert list(row) == list(public)
    for key in ("fs-1-city", "fs-1-city-std", "fs-anomaly-1-city", "fs-2-city"):
        assert row[key] == public[key]
    empty = Warehouse("empty.duckdb")
    empty.ingest("out/runs.zip")
    assert json.loads(empty.leaderboard().render("published")) == [row | {"model": public["model"]}]


def test_the_zip_holds_the_run_and_is_the_same_each_time(wh, small):
    wh.submit("m", "one", **FIELDS)
    wh.submit("m", "two", **FIELDS)
    assert Path("one/runs.zip").read_bytes() == Path("two/runs.zip").read_bytes()
    with zipfile.ZipFile("one/runs.zip") as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == {
            str(path.relative_to(small.parent)): path.read_bytes() for path in small.glob("*/*")
        }


def test_what_flysearch_asks_for_is_given_or_marked_as_a_gap(wh, small):
    notes = []
    text = wh.submit("m", "out", name="M", oss=True, on_note=notes.append).read_text()
    assert "\ndate: TODO" in text and "\nlogs: TODO" in text and text.count("TODO") == 3
    assert "--date, --logs and --reproduce" in notes[-1]
    Path("how.md").write_text("Run:\r\n\r\n    fly --model m\r\n", encoding="utf-16")
    given = ("--date", "2026-01-31", "--logs", "https://example.org/runs.zip")
    cli("submit", "m", "--out", "out", "--name", "M", "--oss", *given, "--reproduce", "how.md")
    text = Path("out/issue.md").read_text()
    assert "date: 2026-01-31\nlogs: https://example.org/runs.zip\n" in text
    assert text.endswith("Run:\n\n    fly --model m\n") and "TODO" not in text


def test_logs_in_an_archive_can_be_submitted(small):
    wh = Warehouse("archived.duckdb")
    wh.ingest(shutil.make_archive("packed", "gztar", small.parent))
    wh.submit("m", "out", **FIELDS)
    assert json.loads(Path("out/leaderboard.json").read_text())["fs-1-city"] == 75.0


def reingested(change):
    return lambda wh, run: (change(run), wh.ingest(run))


GAPS = {
    "not in set: 1 (m-City/4)": reingested(lambda run: write_episode(run / "4", seed=9)),
    "repeated scenarios: 2 (m-City/0 and": reingested(lambda run: write_episode(run / "4", seed=0)),
    "unscored episodes: 1": reingested(
        lambda run: (write_episode(run / "4") / "object_bbox.txt").write_text("?")
    ),
    "unfinished episodes: 1": reingested(
        lambda run: write_episode(run / "4", seed=9, termination=None)
    ),
    "blation runs": lambda wh, run: wh.label("m-City", ablation=True),
    "no such suite": lambda wh, run: wh.label("m-City", suite="mine"),
    "changed since the ingest: 1 (m-City/1)": lambda wh, run: (
        run / "1" / "1_coords.txt"
    ).write_text("(0, 0, 9)"),
    "folders are missing: 1 (m-City/2)": lambda wh, run: shutil.rmtree(run / "2"),
    "never ingested: 1 (m-City/7)": lambda wh, run: write_episode(run / "7"),
}


@pytest.mark.parametrize("reason", GAPS)
def test_a_gap_stops_a_submission_and_warns_in_the_published_json(wh, small, reason):
    GAPS[reason](wh, small)
    with pytest.raises(WarehouseError) as refusal:
        wh.submit("m", "out", **FIELDS)
    assert reason in str(refusal.value)
    assert not Path("out").exists()
    assert any(reason in note for note in wh.leaderboard(published=True).notes)


def test_templates_say_what_is_missing_and_touched_files_are_no_gap(wh, small):
    (small / "0" / "1_coords.txt").touch()
    assert not any("Warning" in note for note in wh.leaderboard(published=True).notes)
    notes = wh.leaderboard(published=True, where="episode > 0", threshold=50).notes
    assert any("3 of the 4 scenarios in set" in note for note in notes)
    assert any("threshold is 50 m" in note for note in notes)


def test_a_row_that_rests_on_a_label_is_refused(wh, small):
    wh.label("m-City", "set", suite="FS-2")
    with pytest.raises(WarehouseError, match="does not give this row"):
        wh.submit("m", "out", **FIELDS)


def test_synthetic_runs_are_refused(demo_wh):
    with pytest.raises(WarehouseError, match="Synthetic runs are made-up data"):
        demo_wh.submit("synthetic-eagle", "out", **FIELDS)


def test_the_commands_give_the_reasons_and_force_states_them(wh, logs):
    wh.ingest(write_run(logs / "m-City", [True, False]))
    command = ("submit", "m", "--out", "out", "--name", "M", "--no-oss")
    gap = "2 of the 200 official scenarios"
    assert gap in cli(*command, code=1).stderr
    assert gap in cli(*command, "--force").stderr
    assert all(text in Path("out/issue.md").read_text() for text in (gap, "oss: false"))
    done = cli("leaderboard", "--published", "-")
    assert gap in done.stderr
    assert json.loads(done.stdout)[0]["fs-1-city"] == 50.0


@pytest.mark.parametrize(
    ("model", "fields", "message"),
    [
        ("m", {"date": "31.1.2026"}, "--date is a day"),
        ("m", {"date": "2999-03-14"}, "in the future"),
        ("m", {"site": "example"}, "--site is an address"),
        ("m", {"logs": "runs.zip"}, "--logs is an address"),
        ("m", {"reproduce": "lost.md"}, "lost.md cannot be read"),
        ("m", {"name": "a\nb"}, "one line"),
        ("nobody", {}, "No episode matches"),
    ],
)
def test_bad_fields_are_explained(wh, small, model, fields, message):
    with pytest.raises(WarehouseError, match=message):
        wh.submit(model, "out", **FIELDS | fields)
