"""Which run a folder of episodes is."""

import shutil

import pytest
from support import MOVE, cli, counts, file_state, rates, run_sizes, write_episode, write_run

from warehouse import Warehouse


def zipped(run, to):
    return shutil.make_archive(to / "bundle", "zip", run.parent, run.name)


def zipped_bare(run, to):
    return shutil.make_archive(to / "submission", "gztar", run)


def linked(run, to):
    (to / "latest").symlink_to(run)
    return to


def models(wh):
    return {row["run"]: (row["model"], row["n"]) for row in wh.runs()}


def write_episodes(folder, numbers):
    for number in numbers:
        write_episode(folder / str(number), seed=number)
    return folder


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
    assert models(wh) == {"run": ("M", 3)}
    assert Warehouse(tmp_path / "fresh.duckdb").ingest(tmp_path).added == 3


def test_a_renamed_folder_keeps_the_runs_name_and_labels(wh, logs):
    run = write_run(logs / "2025-06-01", [1, 0, 1])
    wh.ingest(logs, tags={"note": "kept"})
    write_run(run.rename(logs / "gpt5-City"), [1, 0, 1, 1])
    summary = wh.ingest(logs, prune=True)
    assert counts(summary) == (1, 0, 3, 0, 0)
    assert "keeps its name" in summary.notes[0]
    [row] = wh.runs()
    assert (row["run"], row["tags"], row["path"]) == (
        "2025-06-01",
        "note=kept",
        str(logs / "gpt5-City"),
    )
    assert rates(wh, run="gpt5-City") == {"2025-06-01": (3, 4, 0)}


@pytest.mark.parametrize("late", [[1] * 6 + [0, 0], [1] * 8])
@pytest.mark.parametrize("first_is_gone", [False, True])
def test_different_labels_make_different_runs(wh, logs, late, first_is_gone):
    wh.ingest(write_run(logs / "A" / "run", [1] * 8), model="early")
    if first_is_gone:
        shutil.rmtree(logs / "A")
    wh.ingest(write_run(logs / "B" / "run", late), model="late")
    assert rates(wh, "model") == {"early": (8, 8, 0), "late": (sum(late), 8, 0)}


@pytest.mark.parametrize("aside", ["old", "done/a"])
def test_a_run_that_moves_within_a_root_keeps_its_model_against_the_roots(wh, logs, aside):
    run = write_run(logs / "a", [1, 1, 0])
    wh.ingest(logs, model="A")
    shutil.move(run, logs / aside)
    write_run(run, [0, 0], first_seed=50)
    assert any("keep the labels" in note for note in wh.ingest(logs, model="B").notes)
    wh.ingest(logs, prune=True)
    assert rates(wh, "model") == {"A": (2, 3, 0), "B": (0, 2, 0)}


def test_tags_from_a_path_keep_equal_runs_apart_under_one_root(wh, logs):
    run = write_run(logs / "seed1", [1, 1, 0])
    wh.ingest(logs, model="A", tags_from="seed{seed}")
    run.rename(logs / "seed2")
    wh.ingest(logs, model="A", tags_from="seed{seed}")
    assert rates(wh, "tag.seed") == {"1": (2, 3, 0), "2": (2, 3, 0)}


def test_a_restored_archive_keeps_its_name_beside_a_named_run(wh, logs):
    wh.ingest(write_run(logs / "m", [1, 1]))
    wh.ingest(write_run(logs / "m", [0]))
    wh.label("m@2", archive=False)
    wh.label("m", name="chosen")
    wh.ingest(write_run(logs / "m", [1]))
    assert run_sizes(wh) == {"chosen": 2, "m@2": 1}


def test_a_restored_archive_is_not_joined_to_the_run_that_it_left(wh, logs):
    run = write_run(logs / "m", [1, 1])
    wh.ingest(run)
    write_run(run, [0])
    wh.ingest(run)
    wh.label("m@2", archive=False, model="old")
    write_run(run, [1, 0])
    wh.ingest(run)
    assert rates(wh, "model") == {"m": (1, 2, 0), "old": (1, 1, 0)}


def test_one_differing_flight_keeps_namesakes_apart(wh, logs):
    write_run(logs / "100" / "city", [0] * 20)
    write_run(logs / "200" / "city", [0] * 19 + [1])
    assert "200/city looks like a copy of 100/city: nearly every" in wh.ingest(logs).notes[0]
    assert models(wh) == {"100/city": ("100", 20), "200/city": ("200", 20)}


@pytest.mark.parametrize("first_is_gone", [False, True])
def test_a_later_namesake_gets_the_longer_name(wh, logs, first_is_gone):
    wh.ingest(write_run(logs / "S" / "city", [1, 0]))
    if first_is_gone:
        shutil.rmtree(logs / "S")
    wh.ingest(write_run(logs / "T" / "city", [0, 0]))
    assert rates(wh) == {"city": (1, 2, 0), "T/city": (0, 2, 0)}
    assert rates(wh, run="city") == rates(wh, run="S/city") == {"city": (1, 2, 0)}


@pytest.mark.parametrize("aside", ["old/latest", "monday"])
@pytest.mark.parametrize(
    ("successor", "termination"), [([0] * 5, "found claimed"), ([0], "found claimed"), ([1], None)]
)
def test_labels_follow_a_run_whose_place_another_has_taken(wh, logs, aside, successor, termination):
    run = write_run(logs / "latest", [1, 1, 1, 1])
    wh.ingest(logs, model="M")
    (logs / "old").mkdir()
    run.rename(logs / aside)
    write_run(run, successor, termination=termination)
    assert counts(wh.ingest(logs)) == (len(successor), 0, 4, 0, 0)
    assert models(wh) == {"latest": ("M", 4), "logs/latest": ("latest", len(successor))}
    assert counts(wh.ingest(logs, prune=True)) == (0, 0, 4 + len(successor), 0, 0)


def test_labels_follow_runs_that_swap_places(wh, logs):
    for name, is_success in (("a", 1), ("b", 0)):
        wh.ingest(write_run(logs / name, [is_success] * 3), model=name.upper())
    for old, new in ("ac", "ba", "cb"):
        (logs / old).rename(logs / new)
    assert counts(wh.ingest(logs)) == (0, 0, 6, 0, 0)
    assert {row["model"]: row["path"] for row in wh.runs()} == {
        "A": str(logs / "b"),
        "B": str(logs / "a"),
    }


@pytest.mark.parametrize("is_zipped", [False, True])
@pytest.mark.parametrize("key", ["model", "tag.build"])
def test_other_flights_with_another_label_are_another_run(wh, logs, tmp_path, is_zipped, key):
    for value, outcomes in (("A", [1] * 5), ("B", [1, 1, 0])):
        shutil.rmtree(logs)
        run = write_run(logs / "submission", outcomes)
        labels = {"model": value} if key == "model" else {"tags": {"build": value}}
        wh.ingest(zipped(run, tmp_path) if is_zipped else run, **labels)
    assert rates(wh, key) == {"A": (5, 5, 0), "B": (2, 3, 0)}


def test_shards_that_are_copied_together_become_one_run(wh, logs):
    wh.ingest(write_episodes(logs / "node1" / "m", range(10)), model="M")
    wh.ingest(write_episodes(logs / "node2" / "m", range(10, 20)), tags={"node": "2"})
    for node in ("node1", "node2"):
        shutil.copytree(logs / node / "m", logs / "all" / "m", dirs_exist_ok=True)
    summary = wh.ingest(logs / "all" / "m")
    assert counts(summary) == (0, 0, 20, 0, 0)
    assert any("these runs are one" in note for note in summary.notes)
    assert [(r["run"], r["model"], r["tags"], r["n"]) for r in wh.runs()] == [
        ("m", "M", "node=2", 20)
    ]
    before = file_state(wh.path)
    assert counts(wh.ingest(logs, prune=True)) == (0, 0, 40, 0, 0)
    assert file_state(wh.path) == before
    assert not wh.check()


def test_shards_of_different_models_are_never_joined(wh, logs):
    wh.ingest(write_episodes(logs / "node1" / "m", range(2)), model="A")
    wh.ingest(write_episodes(logs / "node2" / "m", range(2, 4)), model="B")
    assert "kept apart" in wh.ingest(write_episodes(logs / "all" / "m", range(4))).notes[0]
    assert models(wh) == {"m": ("A", 2), "node2/m": ("B", 2), "all/m": ("m", 4)}


def test_a_half_done_copy_joins_its_run_once_it_is_complete(wh, logs):
    run = write_run(logs / "run", [1, 0, 1])
    shutil.copytree(run / "0", logs / "copy" / "run" / "0", ignore=shutil.ignore_patterns("term*"))
    wh.ingest(run, model="M")
    wh.ingest(logs)
    assert run_sizes(wh) == {"run": 3, "copy/run": 1}
    shutil.copytree(run, logs / "copy" / "run", dirs_exist_ok=True)
    wh.ingest(logs)
    assert (models(wh), run_sizes(wh, archived=True)) == ({"run": ("M", 3)}, {})
    assert not wh.check()


def test_a_supposed_copy_that_goes_its_own_way_becomes_a_run(wh, logs):
    write_run(logs / "A" / "city", [0, 0, 0])
    write_run(logs / "B" / "city", [0])
    wh.ingest(logs)
    write_episode(logs / "B" / "city" / "1", seed=1)
    assert "is now the run B/city" in wh.ingest(logs).notes[0]
    assert rates(wh) == {"city": (0, 3, 0), "B/city": (1, 2, 0)}
    assert [row["path"] for row in wh.runs()] == [str(logs / name / "city") for name in "BA"]


def test_equal_runs_with_different_names_stay_apart_even_when_moved(wh, logs, tmp_path):
    write_run(logs / "a", [0, 0])
    write_run(logs / "b", [0, 0])
    assert "b looks like a copy of a" in cli("ingest", logs).stderr
    assert counts(wh.ingest(logs.rename(tmp_path / "moved"))) == (0, 0, 4, 0, 0)
    assert [(row["run"], row["path"]) for row in wh.runs()] == [
        (name, str(tmp_path / "moved" / name)) for name in "ab"
    ]
    assert [(row["check"], row["run"]) for row in wh.check()] == [("copy", "b")]


def test_a_similar_run_is_not_taken_for_one_that_is_gone(wh, logs):
    wh.ingest(write_run(logs / "weak-a", [0] * 20))
    shutil.rmtree(logs / "weak-a")
    wh.ingest(write_run(logs / "weak-b", [0] * 13 + [1] + [0] * 6))
    assert rates(wh) == {"weak-a": (0, 20, 0), "weak-b": (1, 20, 0)}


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
    assert rates(wh) == {f"step-{step}/city": (3, 3, 0) for step in range(9)}


def test_a_stale_copy_does_not_undo_newer_episodes(wh, logs, tmp_path):
    run = write_run(logs / "run", [1, 0])
    write_episode(run / "2", seed=2, replies=[MOVE], termination=None)
    backup = shutil.copytree(run, tmp_path / "backup" / "run")
    wh.ingest(write_run(run, [1, 0, 1, 1]))
    assert counts(wh.ingest(backup)) == (0, 0, 3, 0, 0)
    assert rates(wh) == {"run": (3, 4, 0)}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("layout", ["{}", "{}_r0 "])
def test_a_copy_without_conversations_is_the_same_run(wh, logs, order, layout):
    full, stripped = logs / "mine" / "run", logs / "published" / "run"
    for number in (1, 2):
        ending = "found claimed" if layout == "{}" else None
        write_episode(full / layout.format(number), seed=number, termination=ending)
    shutil.copytree(full, stripped, ignore=shutil.ignore_patterns("*conversation.json"))
    for run in (full, stripped)[::order]:
        wh.ingest(run)
    assert (rates(wh), run_sizes(wh, archived=True)) == ({"run": (2, 2, 0)}, {})
    assert wh.table("episodes").column("last_action") == ["claim", "claim"]


def test_a_folder_that_lost_its_trailing_space_is_the_same_episode(wh, logs):
    folder = write_episode(logs / "run" / "1_r0 ", termination=None)
    wh.ingest(logs)
    folder.rename(logs / "run" / "1_r0")
    assert counts(wh.ingest(logs, prune=True)) == (0, 0, 1, 0, 0)
    assert wh.table("episode_locations").column("folder") == ["1_r0"]


def test_a_moved_run_without_a_finished_episode_is_the_same_run(wh, logs, tmp_path):
    (logs / "run" / "0").mkdir(parents=True)
    (logs / "run" / "0" / "termination.txt").write_text("environment error")
    wh.ingest(logs)
    assert wh.ingest(logs.rename(tmp_path / "moved")).problems == 1
    assert rates(wh) == {"run": (0, 0, 1)}


def test_runs_with_numbers_for_names_may_hold_numbered_plots(wh, logs):
    (write_run(logs / "1000", [1, 0]) / "1.png").touch()
    write_run(logs / "2000", [1, 1])
    assert wh.ingest(logs).problems == 0
    assert rates(wh) == {"1000": (1, 2, 0), "2000": (2, 2, 0)}


@pytest.mark.parametrize("labels", [{}, {"model": "M"}])
def test_shards_that_are_moved_into_the_first_become_one_run(wh, logs, labels):
    first, second = (write_episodes(logs / f"node{n}" / "m", range(n, n + 3)) for n in (0, 3))
    wh.ingest(logs, **labels)
    for folder in second.iterdir():
        folder.rename(first / folder.name)
    wh.ingest(logs)
    assert run_sizes(wh) == {"node0/m": 6}
