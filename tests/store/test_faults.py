"""Kills, full disks and other programs, all with real processes."""

import json
import os
import resource
import shutil
import signal
import stat
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
import psutil
import pytest
from support import (
    COMMAND,
    MOVE,
    cli,
    cli_rows,
    file_state,
    rates,
    wait_until,
    write_episode,
    write_run,
)

from warehouse import Warehouse, WarehouseError

# The command, with `action` done just before the given call of a function.
SABOTAGED = """
import os, signal, sys
from warehouse.cli import main
from warehouse.ingest import pipeline
from warehouse.store.bulk import spool
from warehouse.store import loading, writer
pipeline._PUBLISH_EVERY_S, pipeline._WORK_PER_PUBLISH = {publish_every}, 0
pipeline._ENTRIES_PER_BATCH = 1
calls, real = [], {function}
def sabotaged(*arguments):
    calls.append(1)
    if len(calls) == {call}:
        {action}
    return real(*arguments)
{function} = sabotaged
main()
"""


def sabotaged(function, action, *arguments, call=1, publish_every=1000, **options):
    program = SABOTAGED.format(
        function=function, action=action, call=call, publish_every=publish_every
    )
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


@pytest.fixture
def published(wh, logs):
    """A warehouse with the run `old`, and three more runs that wait to be ingested."""
    write_run(logs / "old", [1, 0])
    wh.ingest(logs)
    for number, name in enumerate("abc", start=1):
        write_run(logs / name, [1], first_seed=10 * number)
    return wh


@contextmanager
def other_client(path, *, read_only, sql="select 1"):
    program = (
        "import duckdb, sys; c = duckdb.connect(sys.argv[1], read_only=sys.argv[2] == 'True'); "
        "c.execute(sys.argv[3]); print(flush=True); sys.stdin.read()"
    )
    command = [sys.executable, "-c", program, path, str(read_only), sql]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
        assert client.stdout.readline()
        yield client


@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT"])
@pytest.mark.parametrize("function", ["loading.Staging.load", "writer._compacted", "os.replace"])
def test_a_kill_leaves_the_last_published_state(published, logs, name, function):
    before = file_state(published.path)
    process = sabotaged(function, f"os.kill(os.getpid(), signal.{name})", "ingest", logs)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode != 0
    assert file_state(published.path) == before
    assert published.ingest(logs).added == 3
    assert sorted(os.listdir()) == ["flysearch.duckdb", "logs"]


def test_ctrl_c_inside_a_query_is_quiet(published):
    query = "copy (select 1) to 'started.csv'; select sum(i) from range(10000000000000) as t(i)"
    process = subprocess.Popen([*COMMAND, "sql", query], stderr=subprocess.PIPE, text=True)
    try:
        wait_until(Path("started.csv").exists)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=120)[1] == ""
        assert process.returncode == -signal.SIGINT
    finally:
        process.kill()


def test_a_long_ingest_publishes_as_it_goes(published, logs):
    kill = "os.kill(os.getpid(), signal.SIGKILL)"
    sabotaged("os.replace", kill, "ingest", logs, call=3, publish_every=0).communicate()
    assert set(rates(published)) == {"old", "a", "b"}
    assert not published.check()
    assert published.ingest(logs).added == 1
    assert published.table("ingests").column("is_complete") == [True, False, True]


def test_workers_end_with_a_killed_parent(wh, reference_logs):
    process = sabotaged(
        "loading.Staging.load",
        "input()",
        "ingest",
        reference_logs,
        "--jobs",
        2,
        stdin=subprocess.PIPE,
    )
    workers = wait_until(
        lambda: len(found := psutil.Process(process.pid).children()) == 2 and found
    )
    process.kill()
    process.communicate()

    def is_over(worker):
        with suppress(psutil.NoSuchProcess):
            return worker.status() == psutil.STATUS_ZOMBIE
        return True

    assert wait_until(lambda: all(map(is_over, workers)))


def test_a_dead_worker_is_a_clear_error(wh, reference_logs):
    kill = "import psutil; [child.kill() for child in psutil.Process().children()]"
    process = sabotaged("spool.Spool.keep", kill, "ingest", reference_logs, "--jobs", 2)
    errors = process.communicate()[1]
    assert process.returncode == 1
    assert "worker died" in errors
    assert "Traceback" not in errors


@pytest.mark.parametrize("room", [-100_000, 1000])
def test_a_full_disk_leaves_the_warehouse_as_it_was(published, logs, room):
    """The copy itself does not fit, or only the new rows do not."""
    write_episode(logs / "big" / "0", replies=[os.urandom(400_000).hex(), MOVE])
    before = file_state(published.path)
    limit = len(before[2]) + room
    done = cli(
        "ingest",
        logs,
        code=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert "cannot be written" in done.stderr
    assert "File too large" in done.stderr
    assert file_state(published.path) == before
    assert sorted(os.listdir()) == ["flysearch.duckdb", "logs"]


def test_a_read_only_folder_can_be_read_and_not_written(published, logs, tmp_path):
    command = COMMAND
    if os.geteuid() == 0:  # root ignores permissions, unless it gives that power up
        if not shutil.which("setpriv"):
            pytest.skip("root needs setpriv to be bound by permissions")
        command = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override", *COMMAND]
    with duckdb.connect(published.path) as database:  # as if another release had written it
        database.execute("update installed_queries set checksum = 1")
    tmp_path.chmod(0o555)
    try:
        write = subprocess.run([*command, "ingest", logs], capture_output=True, text=True)
        read = subprocess.run([*command, "success"], capture_output=True, text=True)
    finally:
        tmp_path.chmod(0o755)
    assert (write.returncode, read.returncode) == (1, 0)
    assert "cannot be written: Permission denied" in write.stderr


def test_an_ingest_succeeds_beside_readers(published, logs):
    with (
        other_client(published.path, read_only=True),
        duckdb.connect(published.path, read_only=True),
    ):
        assert published.ingest(logs).added == 3
        assert len(published.runs()) == 4


def test_a_read_succeeds_during_an_ingest_and_a_second_ingest_queues(published, logs):
    pause = "print(flush=True); input()"
    first = sabotaged("os.replace", pause, "ingest", logs / "a", stdin=subprocess.PIPE)
    first.stdout.readline()
    assert [row["run"] for row in cli_rows("success")] == ["old"]
    with pytest.raises(duckdb.IOException):  # its writes would be lost at the rename
        duckdb.connect(published.path)
    second = subprocess.Popen([*COMMAND, "ingest", logs / "b"], stderr=subprocess.PIPE, text=True)
    assert "Waiting for another writer" in second.stderr.readline()
    first.communicate("\n")
    second.communicate()
    assert set(rates(published)) == {"old", "a", "b"}


def test_simultaneous_first_ingests_all_land(wh, logs):
    runs = [write_run(logs / name, [1], first_seed=ord(name)) for name in "abc"]
    processes = [subprocess.Popen([*COMMAND, "ingest", run]) for run in runs]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert set(rates(wh)) == {"a", "b", "c"}


def test_a_read_write_holder_is_waited_for_and_then_named(published, logs):
    with other_client(
        published.path, read_only=False, sql="create table mine as select 1"
    ) as client:
        for arguments in (["ingest", logs], ["success"]):
            assert f"PID {client.pid}" in cli(*arguments, "--wait", 0.2, code=1).stderr
        waiting = subprocess.Popen([*COMMAND, "ingest", logs, "--wait", "120"])
        wait_until(Path(".flysearch.duckdb.lock").exists)
    assert waiting.wait() == 0
    assert (len(published.runs()), len(published.table("mine"))) == (4, 1)


def test_a_read_write_connection_in_this_process_is_named(published, logs):
    with duckdb.connect(published.path), pytest.raises(WarehouseError, match=f"PID {os.getpid()}"):
        Warehouse(published.path, wait=0).ingest(logs)


def test_rows_in_a_leftover_log_are_kept(published, logs):
    with other_client(
        published.path, read_only=False, sql="create table mine as select 7"
    ) as client:
        client.kill()
    assert os.path.exists(f"{published.path}.wal")
    assert published.ingest(logs).added == 3
    assert published.table("mine").rows == [(7,)]
    assert not os.path.exists(f"{published.path}.wal")


def test_permissions_and_links_stay(published, logs):
    os.chmod(published.path, 0o640)
    os.symlink(published.path, "link.duckdb")
    cli("ingest", logs, "--db", "link.duckdb")
    assert os.path.islink("link.duckdb")
    assert stat.S_IMODE(os.stat(published.path).st_mode) == 0o640
    assert len(published.runs()) == 4


def test_watch_follows_a_live_run(wh, logs, tmp_path):
    output = tmp_path / "output"
    with output.open("w") as out:
        command = [*COMMAND, "ingest", logs, "--watch", "--interval", "0.05", "--format", "json"]
        watcher = subprocess.Popen(command, stdout=out, stderr=subprocess.PIPE, text=True)

    def shows(n, successes):
        return lambda: json.dumps({"n": n, "successes": successes})[1:-1] in output.read_text()

    try:
        wait_until(output.read_text)
        write_episode(logs / "live" / "0", replies=[MOVE], termination=None)
        wait_until(shows(0, 0))
        for _ in range(20):  # the simulator crashes, and the logger starts the folder again
            shutil.rmtree(logs / "live" / "0")
            write_run(logs / "live", [1, 1])
            time.sleep(0.01)
        wait_until(shows(2, 2))
    finally:
        watcher.send_signal(signal.SIGINT)
    errors = watcher.communicate(timeout=120)[1]
    assert "Traceback" not in errors
    assert watcher.returncode == 0, errors
    assert rates(wh) == {"live": (2, 2, 0)}
