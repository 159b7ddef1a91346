"""A run is the same run wherever it is kept, and the warehouse outlives its logs."""

import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import (
    MOVE,
    cli,
    cli_rows,
    counts,
    file_state,
    rates,
    verdicts,
    write_episode,
    write_run,
)

from warehouse import Warehouse, WarehouseError


def zipped(run, to):
    return shutil.make_archive(to / "bundle", "zip", run.parent, run.name)


def zipped_bare(run, to):
    return shutil.make_archive(to / "submission", "gztar", run)


def linked(run, to):
    (to / "latest").symlink_to(run)
    return to


@pytest.mark.parametrize(
    "relocate",
    [shutil.move, lambda run, to: shutil.copytree(run, to / run.name), linked, zipped, zipped_bare],
)
def test_a_relocated_run_is_the_same_run(wh, logs, tmp_path, relocate):
    run = write_run(logs / "run", [1, 0, 1])
    wh.ingest(logs, model="M")
    (elsewhere := tmp_path / "elsewhere").mkdir()
    relocate(run, elsewhere)
    assert counts(wh.ingest(elsewhere)) == (0, 0, 3, 0, 0)
    assert [(row["run"], row["model"], row["n"]) for row in wh.runs()] == [("run", "M", 3)]
    fresh = Warehouse(tmp_path / "fresh.duckdb")
    assert fresh.ingest(tmp_path).added == 3


def test_a_renamed_run_keeps_its_labels(wh, logs):
    run = write_run(logs / "2025-06-01", [1, 0, 1])
    wh.ingest(logs, tags={"note": "kept"})
    write_run(run.rename(logs / "gpt5-City"), [1, 0, 1, 1])
    assert counts(wh.ingest(logs, prune=True)) == (1, 0, 3, 0, 0)
    assert [(r["run"], r["model"], r["tags"]) for r in wh.runs()] == [
        ("gpt5-City", "gpt5", "note=kept")
    ]


def models(wh):
    return {row["run"]: (row["model"], row["n"]) for row in wh.runs()}


@pytest.mark.parametrize("aside", ["old/latest", "monday"])
def test_labels_follow_a_run_whose_place_another_has_taken(wh, logs, aside):
    run = write_run(logs / "latest", [1, 1, 1, 1])
    wh.ingest(logs, model="M")
    (logs / "old").mkdir()
    run.rename(logs / aside)
    write_run(run, [0, 0, 0, 0, 0])
    assert counts(wh.ingest(logs)) == (5, 0, 4, 0, 0)
    assert rates(wh, "model") == {"M": (4, 4, 0), "latest": (0, 5, 0)}
    assert counts(wh.ingest(logs, prune=True)) == (0, 0, 9, 0, 0)


@pytest.mark.parametrize("aside", ["old/latest", "monday"])
@pytest.mark.parametrize("termination", ["found claimed", None])
def test_labels_follow_a_run_whose_successor_has_only_begun(wh, logs, aside, termination):
    run = write_run(logs / "latest", [1, 1, 1, 1])
    wh.ingest(logs, model="M")
    (logs / "old").mkdir()
    run.rename(logs / aside)
    write_run(run, [0], termination=termination)
    wh.ingest(logs)
    assert rates(wh, "model") == {"M": (4, 4, 0), "latest": (0, 1, 0)}


def test_other_flights_with_another_tag_are_another_run(wh, logs):
    for build, is_success in (("main", 1), ("new", 0)):
        wh.ingest(write_run(logs / "run", [is_success] * 3), tags={"build": build})
    assert rates(wh, "tag.build") == {"main": (3, 3, 0), "new": (0, 3, 0)}


def test_a_backup_stays_a_copy_when_some_episodes_are_flown_again(wh, logs):
    wh.ingest(run := write_run(logs / "run", [0] * 12))
    shutil.copytree(run, logs / "backup" / "run")
    write_run(run, [1] * 3)
    assert wh.ingest(logs).problems == 3
    assert rates(wh) == {"run": (3, 12, 0)}


def test_labels_follow_runs_that_swap_places(wh, logs):
    for name, is_success in (("a", 1), ("b", 0)):
        wh.ingest(write_run(logs / name, [is_success] * 3), model=name.upper())
    for old, new in ("ac", "ba", "cb"):
        (logs / old).rename(logs / new)
    assert counts(wh.ingest(logs)) == (0, 0, 6, 0, 0)
    assert models(wh) == {"a": ("B", 3), "b": ("A", 3)}


@pytest.mark.parametrize("is_zipped", [False, True])
def test_other_flights_with_another_label_are_another_run(wh, logs, tmp_path, is_zipped):
    for model, outcomes in (("A", [1] * 5), ("B", [0] * 3)):
        shutil.rmtree(logs)
        run = write_run(logs / "submission", outcomes)
        wh.ingest(zipped(run, tmp_path) if is_zipped else run, model=model)
    assert rates(wh, "model") == {"A": (5, 5, 0), "B": (0, 3, 0)}


def test_a_run_flown_again_replaces_the_stored_one_with_a_warning(wh, logs):
    wh.ingest(write_run(logs / "run", [1, 1, 1]), model="M")
    summary = wh.ingest(write_run(logs / "run", [0, 0, 0]), model="M")
    assert "are not those stored" in summary.notes[0]
    assert rates(wh, "model") == {"M": (0, 3, 0)}


def test_checkpoints_that_often_fly_alike_stay_apart(wh, logs):
    write_run(logs / "100" / "city", [0] * 10)
    write_run(logs / "200" / "city", [0] * 7 + [1] * 3)
    assert "too many differ for a copy" in wh.ingest(logs).notes[0]
    assert models(wh) == {"100/city": ("100", 10), "200/city": ("200", 10)}


def test_runs_with_numbers_for_names_may_hold_numbered_plots(wh, logs):
    (write_run(logs / "1000", [1, 0]) / "1.png").touch()
    write_run(logs / "2000", [1, 1])
    assert wh.ingest(logs).problems == 0
    assert rates(wh) == {"1000": (1, 2, 0), "2000": (2, 2, 0)}


def test_prune_spares_a_run_that_is_being_zipped(wh, logs):
    for seed, name in enumerate("abc"):
        write_run(logs / name, [1], first_seed=seed)
    wh.ingest(logs)
    (logs / "b.zip").write_bytes(b"PK\3\4")
    shutil.rmtree(logs / "b")
    shutil.rmtree(logs / "c")
    assert wh.ingest(logs, prune=True).removed == 1
    assert set(rates(wh)) == {"a", "b"}


def test_a_similar_run_is_not_taken_for_one_that_is_gone(wh, logs):
    write_run(logs / "weak-a", [0] * 20)
    wh.ingest(logs)
    shutil.rmtree(logs / "weak-a")
    write_run(logs / "weak-b", [0] * 13 + [1] + [0] * 6)
    assert "weak-b looks like a copy of weak-a: nearly every" in wh.ingest(logs).notes[0]
    assert rates(wh) == {"weak-a": (0, 20, 0), "weak-b": (1, 20, 0)}
    assert [(row["check"], row["run"]) for row in wh.check()] == [("copy", "weak-b")]


@pytest.mark.parametrize("first_is_gone", [False, True])
def test_two_runs_with_one_name_get_telling_names(wh, logs, first_is_gone):
    write_run(logs / "v1.0" / "gpt4o", [1, 0, 0, 0])
    wh.ingest(logs, tags={"day": "1"})
    if first_is_gone:
        shutil.rmtree(logs / "v1.0")
    write_run(logs / "v1.1" / "gpt4o", [1, 1, 1, 1])
    wh.ingest(logs / "v1.1")
    assert rates(wh) == {"v1.0/gpt4o": (1, 4, 0), "v1.1/gpt4o": (4, 4, 0)}
    assert [(r["model"], r["tags"]) for r in wh.runs()] == [("gpt4o", "day=1"), ("gpt4o", None)]


def test_a_run_is_recognised_among_many_with_its_name(wh, logs):
    for step in range(8):  # all share episode 0, as checkpoints of one model can
        write_run(logs / f"step-{step}" / "city", [True] * 3, first_seed=10 * step)
        write_episode(logs / f"step-{step}" / "city" / "0", seed=999)
    assert counts(wh.ingest(logs)) == (24, 0, 0, 0, 0)
    shutil.copytree(logs / "step-5", logs / "backup")
    shutil.copytree(logs / "step-2", logs / "published", ignore=shutil.ignore_patterns("simple*"))
    (logs / "step-6").rename(logs / "best")
    write_run(logs / "step-8" / "city", [True] * 3, first_seed=80)
    assert counts(wh.ingest(logs))[:2] == (3, 0)
    kept = [f"step-{step}/city" for step in range(9) if step != 6]
    assert rates(wh) == dict.fromkeys(["best/city", *kept], (3, 3, 0))


def test_equal_runs_with_different_names_are_kept_with_a_warning(wh, logs):
    write_run(logs / "a", [0, 0])
    write_run(logs / "b", [0, 0])
    assert "b looks like a copy of a" in cli("ingest", logs).stderr
    assert rates(wh) == {"a": (0, 2, 0), "b": (0, 2, 0)}
    assert [(row["check"], row["run"]) for row in wh.check()] == [("copy", "b")]


def test_a_stale_copy_does_not_undo_newer_episodes(wh, logs, tmp_path):
    run = write_run(logs / "run", [1, 1, 1, 0])
    write_episode(run / "4", replies=[MOVE], termination=None)
    backup = shutil.copytree(run, tmp_path / "backup" / "run")
    write_run(run, [1, 1, 1, 1, 1, 1])
    wh.ingest(logs)
    [problem] = wh.ingest(backup).problem_list
    assert "differs from its copy" in problem.message
    before = file_state(wh.path)
    wh.ingest(logs, backup)
    assert file_state(wh.path) == before
    assert rates(wh) == {"run": (6, 6, 0)}


@pytest.mark.parametrize("order", [1, -1])
def test_a_copy_without_conversations_is_the_same_run(wh, logs, order):
    full = write_run(logs / "mine" / "run", [1, 0])
    stripped = logs / "published" / "run"
    shutil.copytree(full, stripped, ignore=shutil.ignore_patterns("*conversation.json"))
    for run in (full, stripped)[::order]:
        assert wh.ingest(run).problems == 0
    assert rates(wh) == {"run": (1, 2, 0)}
    assert wh.table("episodes").column("last_action") == ["claim", "claim"]


def test_a_folder_that_lost_its_trailing_space_is_the_same_episode(wh, logs):
    folder = write_episode(logs / "run" / "1_r0 ", termination=None)
    wh.ingest(logs)
    folder.rename(logs / "run" / "1_r0")
    assert counts(wh.ingest(logs, prune=True)) == (0, 0, 1, 0, 0)
    assert wh.table("episode_locations").column("folder") == ["1_r0"]


def test_only_prune_removes_what_has_vanished(wh, logs, tmp_path):
    write_run(logs / "a", [1, 0, 1])
    write_run(logs / "b", [1], first_seed=10)
    write_run(tmp_path / "other" / "c", [1], first_seed=20)
    wh.ingest(logs, tmp_path / "other")
    for gone in (logs / "a" / "0", logs / "b", tmp_path / "other"):
        shutil.rmtree(gone)
    assert wh.ingest(logs).removed == 0
    assert wh.ingest(logs / "a" / "1", prune=True).removed == 0
    assert cli_rows("ingest", logs, "--prune")[0]["removed"] == 2
    assert rates(wh) == {"a": (1, 2, 0), "c": (1, 1, 0)}
    assert len(wh.table("scenarios")) == 3
    assert not wh.check()


def test_prune_spares_an_empty_or_unreachable_root(wh, logs, tmp_path):
    write_run(logs / "a", [1])
    other = write_run(tmp_path / "other" / "b", [0], first_seed=5)
    wh.ingest(logs, other)
    shutil.rmtree(logs / "a")
    (logs / "notes.json").write_text("{}")
    cli("ingest", logs, "--prune", code=1)
    assert wh.ingest(logs, other, prune=True).removed == 0
    shutil.rmtree(logs)
    cli("ingest", logs, other, "--prune", code=1)
    assert set(rates(wh)) == {"a", "b"}


def test_remove_asks_first(wh, logs):
    write_run(logs / "a", [1, 0])
    write_run(logs / "b", [1], first_seed=5)
    wh.ingest(logs)
    ids = wh.table("episodes").column("episode_id")
    cli("remove", "b", input="n\n", code=1)
    cli("remove", "b", input="", code=1)
    assert set(rates(wh)) == {"a", "b"}
    assert cli_rows("remove", "b", input="y\n") == [{"run": "b", "removed": 1}]
    assert set(rates(wh)) == {"a"}
    assert not wh.check()
    with pytest.raises(WarehouseError, match="No run matches"):
        wh.remove("b")
    assert wh.ingest(logs).added == 1
    assert max(wh.table("episodes").column("episode_id")) > max(ids)


def test_check_reports_coverage_and_findings(wh, logs):
    for folder in write_run(logs / "official", [1] * 4).iterdir():
        for file in folder.iterdir():
            if file.name != "scenario_params.json":
                file.unlink()
    write_run(logs / "full", [1] * 4)
    assert counts(wh.ingest(logs)) == (4, 0, 0, 0, 0)
    [row] = cli_rows("check")
    assert row["detail"] == "4 of 4 in official: 0 missing, 0 extra, 0 repeated"
    run = write_run(logs / "partial", [1, 1])
    write_episode(run / "2", seed=1, prompt="Other words. It cannot exceed 120 meters.")
    write_episode(run / "3", seed=99, termination=None)
    shutil.copytree(logs / "official" / "3", run / "4")
    wh.ingest(logs)
    found = {row["check"]: row for row in cli_rows("check", code=1) if row["is_finding"]}
    assert {row["run"] for row in found.values()} == {"partial"}
    assert found["coverage"]["detail"] == "2 of 4 in official: 2 missing, 1 extra, 1 repeated"
    assert (found["unfinished"]["detail"], found["unscored"]["detail"]) == (
        "episode 3",
        "episode 4",
    )
    assert found["mixed_prompts"]["count"] == 2


def test_reference_runs_cover_the_official_sets(wh, reference_wh, reference_extras):
    shutil.copy(reference_wh.path, wh.path)
    wh.ingest(reference_extras / "templates")
    assert [(row["check"], row["is_finding"]) for row in wh.check()] == [("coverage", False)] * 16


RUNS = st.sampled_from(["a", "b", "old/a", "old/c"])
NUMBERS = st.sampled_from("012")
STEPS = st.one_of(
    st.tuples(st.just("write"), RUNS, NUMBERS, st.integers(7, 13)),
    st.tuples(st.just("delete"), RUNS, NUMBERS),
    st.tuples(st.just("move episode"), RUNS, NUMBERS, RUNS, NUMBERS),
    st.tuples(st.just("move run"), RUNS, RUNS),
    st.tuples(st.just("delete run"), RUNS),
)


def _take(step, logs, seed):
    match step:
        case ("write", run, number, height):
            write_episode(logs / run / number, seed=seed, path=[(0, 0, 50), (0, 0, height)])
        case ("delete", run, number):
            shutil.rmtree(logs / run / number, ignore_errors=True)
        case ("delete run", run):
            shutil.rmtree(logs / run, ignore_errors=True)
        case (_, *names):
            half = len(names) // 2
            old, new = logs.joinpath(*names[:half]), logs.joinpath(*names[half:])
            if old.exists() and old != new:
                shutil.rmtree(new, ignore_errors=True)
                new.parent.mkdir(parents=True, exist_ok=True)
                old.rename(new)


@settings(max_examples=12)
@given(st.lists(st.lists(STEPS, min_size=1, max_size=4), min_size=2, max_size=4))
def test_any_history_ends_like_a_fresh_ingest(rounds):
    with tempfile.TemporaryDirectory() as scratch:
        logs = Path(scratch, "logs")
        for number, name in enumerate(("anchor", "a", "b", "old/c")):
            write_run(logs / name, [1, 0], first_seed=1000 * (number + 1))
        wh, fresh = Warehouse(Path(scratch, "wh")), Warehouse(Path(scratch, "fresh"))
        wh.ingest(logs)
        for round_number, steps in enumerate(rounds):
            for number, step in enumerate(steps):
                _take(step, logs, seed=10 * round_number + number)
            wh.ingest(logs, prune=True)
        fresh.ingest(logs)
        assert verdicts(wh) == verdicts(fresh)
        assert wh.runs().rows == fresh.runs().rows
