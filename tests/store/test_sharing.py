"""Several real users in one folder. Only root can start processes as other users."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from support import COMMAND, write_run

from warehouse import Warehouse

ALICE, BOB, GROUP = 61001, 61002, 61000

# The command, killed just before it renames its finished work into place.
KILLED = """
import os, signal
from warehouse.cli import main
os.replace = os.rename = lambda *paths: os.kill(os.getpid(), signal.SIGKILL)
main()
"""


def run_as(user, *arguments, command=COMMAND, umask=0o002):
    switch = ["setpriv", f"--reuid={user}", f"--regid={user}", f"--groups={GROUP}"]
    return subprocess.run(
        [*switch, *command, *arguments], umask=umask, capture_output=True, text=True, timeout=120
    )


def succeed_as(user, *arguments):
    done = run_as(user, *arguments)
    assert done.returncode == 0, done.stderr


def kill_as(user, *arguments, umask=0o077):
    done = run_as(user, *arguments, command=[sys.executable, "-c", KILLED], umask=umask)
    assert done.returncode == -signal.SIGKILL, done.stderr


def hidden(folder):
    return sorted(path.name for path in Path(folder).glob(".*"))


def share(path, mode, owner=0):
    os.chown(path, owner, GROUP)
    os.chmod(path, mode)


@pytest.fixture
def shared(monkeypatch):
    """A group's folder as the working folder. Bob's warehouse in it lacks the run `new`."""
    if os.geteuid() != 0 or not shutil.which("setpriv"):
        pytest.skip("acting as other users needs root and setpriv")
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.chdir(folder)
        share(folder, 0o2775)
        if run_as(BOB, "--version").returncode:
            pytest.skip("other users cannot read this Python or this checkout")
        Warehouse().ingest(write_run(Path("logs/old"), [1]))
        write_run(Path("logs/new"), [1], first_seed=5)
        share("flysearch.duckdb", 0o664, BOB)
        yield Path(folder)


@pytest.mark.parametrize(("mode", "umask"), [(0o2775, 0o077), (0o2770, 0o022), (0o775, 0o027)])
def test_what_a_killed_ingest_leaves_is_cleared_by_the_next_user(shared, mode, umask):
    share(shared, mode)
    kill_as(ALICE, "ingest", "logs", umask=umask)
    assert len(hidden(shared)) == 2
    succeed_as(BOB, "ingest", "logs")
    assert Warehouse().runs().column("run") == ["new", "old"]
    assert hidden(shared) == []


def test_leftovers_that_nobody_else_may_delete_are_passed_by(shared):
    share(shared, 0o1777)
    kill_as(ALICE, "ingest", "logs", "--db", "second.duckdb")
    succeed_as(BOB, "ingest", "logs", "--db", "second.duckdb")
    assert len(Warehouse("second.duckdb").runs()) == 2


def test_private_leftovers_of_an_earlier_release_block_nobody(shared):
    Path(".flysearch.duckdb.work").mkdir()
    Path(".flysearch.duckdb.work/draft.duckdb").touch()
    Path(".flysearch.duckdb.lock").touch()
    share(".flysearch.duckdb.work", 0o700, ALICE)
    share(".flysearch.duckdb.lock", 0o600, ALICE)
    succeed_as(BOB, "ingest", "logs")
    assert len(Warehouse().runs()) == 2


def test_a_sticky_folder_is_named_as_the_reason_why_only_the_owner_can_write(shared):
    share(shared, 0o3775)
    assert "sticky bit" in run_as(ALICE, "ingest", "logs").stderr
    assert hidden(shared) == []


@pytest.mark.parametrize(
    "arguments", [("report", "--config", "job.toml"), ("export", "runs", "--out", "reports")]
)
def test_a_killed_job_or_export_blocks_nobody(shared, arguments):
    Path("job.toml").write_text('[tables]\nnames = "runs"')
    Path("reports").mkdir()
    share("reports", 0o2775)
    kill_as(ALICE, *arguments)
    assert hidden("reports")
    succeed_as(BOB, *arguments)
    assert list(Path("reports").rglob("runs.*"))
