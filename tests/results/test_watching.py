"""`ingest --watch --against`: progress through a baseline, and ending when that is settled."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from support import COMMAND, MOVE, cli, write_episode, write_run
from table_support import figures, ingest, results, write_rows
from terminal_support import on_terminal

from warehouse import WarehouseError


def in_cell(model, environment, solved, tasks, **options):
    return results(model, solved, range(tasks), environment=environment, **options)


def test_a_watch_ends_when_a_flown_run_is_worse(wh, logs):
    wh.ingest(write_run(logs / "old", [1] * 20), model="m")
    (new := logs / "new").mkdir()
    looks = wh.follow(new, against="m", until_settled=True, interval=0, model="m")

    def next_row():
        return figures(next(looks).table[0], "finished", "expected", "n", "status")

    assert next_row() == [0, 20, 0, "open"]
    write_run(new, [0] * 12)
    write_episode(new / "3", seed=3, replies=[MOVE], termination=None)
    assert next_row() == [11, 20, 3, "open"]
    write_run(new, [0] * 12)
    [last] = looks
    assert last.failure == "new is significantly worse than m on FS-1 city."
    screen = on_terminal("ingest", new, "--watch", "--against", "m", "--until-settled", code=1)
    assert "12/20" in screen and "Regression: new is significantly worse" in screen
    assert "\x1b[2J" not in screen
    with pytest.raises(WarehouseError, match="All runs of m are under the watched paths"):
        next(wh.follow(logs, against="m"))


@pytest.mark.parametrize(
    ("x", "y", "margin", "statuses", "is_settled"),
    [
        # Nine losses would settle one cell, but the cell that is not begun counts too.
        (in_cell("new", "x", [], 17), [], None, ["open", "open"], False),
        (in_cell("new", "x", [], 21), [], None, ["worse", "open"], True),
        (in_cell("new", "x", range(99), 30), [], None, ["better", "open"], False),
        (
            in_cell("new", "x", range(0, 200, 2), 200),
            in_cell("new", "y", range(99), 30),
            None,
            ["complete", "better"],
            True,
        ),
        # It is significantly worse in x, but by less than the margin.
        (
            in_cell("new", "x", range(30, 200, 2), 190),
            in_cell("new", "y", range(0, 200, 2), 40),
            0.2,
            ["no_worse", "no_worse"],
            True,
        ),
        (
            in_cell("new", "x", range(0, 200, 2), 200, unscored=range(100, 200)),
            [],
            None,
            ["worse_if_unscored_fail", "open"],
            True,
        ),
    ],
)
def test_what_settles_a_cell(wh, x, y, margin, statuses, is_settled):
    ingest(wh, *(in_cell("base", name, range(0, 200, 2), 200) for name in "xy"))
    look = next(wh.follow(write_rows("new.csv", x + y), against="base", margin=margin))
    assert (look.table.column("status"), look.is_settled) == (statuses, is_settled)
    assert bool(look.failure) == statuses[0].startswith("worse")


def test_only_a_settled_watch_exits_with_0(wh):
    ingest(wh, results("base", range(10), range(20)))
    write_rows("new.csv", results("new", range(10), range(5)))
    arguments = ["ingest", "new.csv", "--watch", "--against", "base", "--until-settled"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    watcher = subprocess.Popen([*COMMAND, *arguments], **pipes)
    assert any("5/20" in line for line in watcher.stdout)
    watcher.send_signal(signal.SIGINT)
    assert "Stopped before" in watcher.communicate(timeout=120)[1]
    assert watcher.returncode == 130
    write_rows("new.csv", results("new", range(10), range(20)))
    assert json.dumps({"status": "complete"})[1:-1] in cli(*arguments, "--format", "json").stdout
    assert "needs --watch" in cli("ingest", "new.csv", "--against", "base", code=2).stderr
    assert "--against" in cli("ingest", "new.csv", "--watch", "--until-settled", code=2).stderr


def test_a_resumed_run_carries_on_from_the_one_that_it_completes(wh, logs):
    wh.ingest(write_run(logs / "base", [1] * 10))
    wh.ingest(write_run(logs / "full", [0] * 10), model="m")
    write_run(logs / "first", [1] * 5)
    write_episode(logs / "first" / "5", seed=5, replies=[MOVE], termination=None)
    shutil.rmtree(logs / "first" / "2")
    wh.ingest(logs / "first", model="m")

    def watched(run):
        [row] = next(wh.follow(logs / run, against="base", model="m")).table
        return figures(row, "finished", "n", "rate_a", "status")

    for number, seed in enumerate([2, 5, 6, 7, 8, 9]):
        ending = {"replies": [MOVE], "termination": None} if seed == 7 else {}
        write_episode(logs / "rest" / str(number), seed=seed, **ending)
    assert watched("rest") == [9, 7, 1, "open"]
    shutil.rmtree(logs / "rest" / "3")
    write_episode(logs / "rest" / "3", seed=7)
    assert watched("rest") == [10, 10, 1, "complete"]
    write_run(logs / "again", [1] * 3)
    assert watched("again") == [3, 3, 1, "open"]


def test_a_run_that_starts_over_takes_no_part_of_an_earlier_pass(wh):
    parts = results("m", [], range(6), run="one"), results("m", [], range(6, 10), run="two")
    ingest(wh, results("base", range(5), range(10)), *parts)
    path = write_rows("new.csv", results("m", range(5), range(6), run="new"))
    assert next(wh.follow(path, against="base")).table[0]["finished"] == 6


@pytest.mark.parametrize(("tasks", "status"), [(50, "open"), (100, "worse_if_unscored_fail")])
@pytest.mark.parametrize("other", [[], results("fine", range(70))])
def test_a_run_without_any_score_makes_progress(wh, tasks, status, other):
    ingest(wh, results("base", range(70)))
    rows = results("new", [], range(tasks), unscored=range(tasks))
    look = next(wh.follow(write_rows("new.csv", other + rows), against="base"))
    assert figures(look.table[-1], "finished", "n", "rate_a", "status") == [tasks, 0, None, status]
    assert (look.failure or "").startswith("new is significantly worse") == (tasks == 100)


def test_only_the_worse_entry_is_named(wh):
    ingest(wh, results("base", range(0, 100, 2), suite="s"))
    rows = results("x", range(100), suite="s") + results("y", [], suite="s")
    look = next(wh.follow(write_rows("new.csv", rows), against="base"))
    assert look.failure == "y is significantly worse than base on s."


@pytest.mark.parametrize(
    ("name", "start", "rest"),
    [
        ("new.csv", "task,success\nt0,1\n", ("t1,", "1\n", "t2,1")),
        (
            "new.jsonl",
            '{"task": "t0", "success": 1}\n',
            ('{"task": "t1", "su', 'ccess": 1}\n', '{"task": "t2", "success": 1}'),
        ),
    ],
)
def test_a_half_written_line_waits(wh, monkeypatch, name, start, rest):
    monkeypatch.setattr("warehouse.ingest.discover.files._LONGEST_PAUSE_IN_A_LINE_S", 3600)
    passes, added = wh.watch(name, interval=0), []
    for text in (start, *rest):
        with Path(name).open("a") as file:
            file.write(text)
        summary = next(passes)
        assert (summary.problems, summary.removed, list(summary.runs)) == (0, 0, ["new"])
        added.append(summary.added)
    os.utime(name, (0, 0))
    assert [*added, next(passes).added] == [1, 0, 1, 0, 1]
