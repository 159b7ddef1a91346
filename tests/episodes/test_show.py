"""`show` for evaluations, and how the name of a trial is looked up."""

import pytest
from support import cli, payload, write_lines, write_run

from warehouse import Warehouse, WarehouseError
from warehouse.analysis import load_runs_from_warehouse


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    root = tmp_path_factory.mktemp("mixed")
    write_lines(
        root / "nightly.jsonl",
        payload(True, False, extra=["wipe\x9b2J", "apologise"], session_id="s0"),
        payload(True, False, session_id="s1"),
        payload(True),
        payload(),
    )
    for run in ("m[v2]", "m2", "m10"):
        write_run(root / run, [run == "m[v2]"])
    wh = Warehouse(root / "wh.duckdb")
    wh.ingest(root)
    return wh


def test_an_evaluation_is_shown_with_its_actions(mixed):
    text = cli("show", "nightly/0", "--db", mixed.path).stdout
    parts = ["nightly/0", "Failure", "1 of 2 expected actions, which is a partial match", "s0"]
    parts += ["Matched", '"f0"', "Missed", '"f1"', "Extra", "wipe\\x9b2J", "apologise"]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)


@pytest.mark.parametrize(
    ("episode", "words"),
    [
        (1, "Session   s1"),
        (2, "1 of 1 expected action, which is a full match"),
        (3, "No action was expected"),
    ],
)
def test_evaluations_are_numbered_in_the_order_logged(mixed, episode, words):
    assert words in mixed.show(f"nightly/{episode}")


def test_a_missing_evaluation_says_what_there_is(mixed):
    with pytest.raises(WarehouseError, match=r"no episode 4.*0, 1, 2, 3"):
        mixed.show("nightly/4")


@pytest.mark.parametrize("option", ["--prompt", "--criterion=strict", "--threshold=20"])
def test_options_for_flights_say_so(mixed, option):
    text = cli("show", "nightly/0", option, "--db", mixed.path).stdout
    assert f"{option.partition('=')[0]} fits only flights" in text
    assert "Missed" in text


def test_an_evaluation_cannot_be_plotted(mixed):
    for plot in (mixed.plot_trajectory, mixed.plot_awareness):
        with pytest.raises(WarehouseError, match=r"Only flights.*show nightly/0"):
            plot("nightly/0")


def test_an_exact_name_wins_over_a_glob(mixed):
    assert "Success" in mixed.show("m[v2]/0")
    assert mixed.show("night*/0") == mixed.show("nightly/0")
    with pytest.raises(WarehouseError, match=r"Several runs match m\*.*m2, m10, m\[v2\]"):
        mixed.show("m*/0")


def test_flights_load_in_the_natural_order_of_their_runs(mixed):
    runs = [run.path.parent.name for run in load_runs_from_warehouse(mixed)]
    assert runs == ["m2", "m10", "m[v2]"]


def test_a_run_can_be_named_by_a_path_to_its_folder(wh, logs):
    wh.ingest(write_run(logs / "run", [True]))
    for path in (logs / "run", "logs/run", "./logs/../logs/run"):
        assert wh.show(f"{path}/0") == wh.show("run/0")


def test_an_archived_run_says_how_to_bring_it_back(wh, logs):
    wh.ingest(write_run(logs / "old run", [True]), write_run(logs / "older", [False]))
    cli("label", "old run", "--archive")
    with pytest.raises(WarehouseError, match=r"is archived.*label 'old run' --no-archive"):
        wh.show("old run/0")
    assert wh.show("old*/0").startswith("older/0")
    cli("label", "old run", "--no-archive")
    assert "Success" in wh.show("old run/0")


def test_an_unscored_evaluation_keeps_its_number_and_gives_the_cause(wh, logs):
    bad = [{"match_results": {'{"type": "read"}': word}} for word in ("maybe", "perhaps")]
    wh.ingest(write_lines(logs / "run.jsonl", payload(False), *bad, payload(True)))
    error = cli("show", "run/1", code=1).stderr
    assert "run/1 cannot be scored" in error
    assert "run.jsonl" in error
    assert "maybe" in error
    assert "perhaps" not in error
    assert "Success" in wh.show("run/3")
