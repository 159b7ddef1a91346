"""`on_failure` and `on_report`: who is told what, and how often."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from support import cli

from warehouse import Warehouse, WarehouseError

GATE = '[[gates]]\ncandidate = "new"\nbaseline = "old"\n'
RECORDER = """
import json, os, sys
if os.path.exists("down"):
    sys.exit("no route to https://chat.example/hooks/T0PSECRET")
report = os.environ["FLYSEARCH_WH_REPORT"]
call = {"words": sys.argv[2:], "text": sys.stdin.read(), "report": report}
print(json.dumps(call), file=open(sys.argv[1], "a"))
print("sent")
"""


class Lab:
    """A job in a folder of its own, whose commands record their calls."""

    def __init__(self, folder):
        self.folder, self.file = folder, folder / "job.toml"
        folder.mkdir()
        (folder / "record.py").write_text(RECORDER)
        self.results(old=12, new=12)
        self.write()

    def write(self, top="", end="", **commands):
        words = {
            k: ["python", "record.py", k, "$X; *", "$X; *"] for k in ("on_failure", "on_report")
        }
        lines = [f"{key} = {json.dumps(its)}" for key, its in (words | commands).items() if its]
        self.file.write_text(
            "\n".join([top, *lines, 'logs = "r.csv"', '[tables]\nnames = "runs"', end])
        )

    def results(self, **successes):
        rows = (f"{m},t{n},{int(n < k)}\n" for m, k in successes.items() for n in range(12))
        (self.folder / "r.csv").write_text("model,task,success\n" + "".join(rows))

    def calls(self, key):
        """Return the calls since this was last asked."""
        if not (path := self.folder / key).exists():
            return []
        lines = path.read_text().splitlines()
        path.unlink()
        return list(map(json.loads, lines))

    def run(self):
        return Warehouse.run_job(self.file)

    def fail(self):
        with pytest.raises(WarehouseError):
            self.run()
        return [call["text"] for call in self.calls("on_failure")]


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path / "lab")


def test_on_report_gets_the_changes_of_each_new_report(lab):
    done = cli("report", "--config", lab.file)
    [report] = done.stdout.splitlines()
    text = Path(report, "changes.md").read_text()
    assert lab.calls("on_report") == [{"words": ["$X; *"] * 2, "text": text, "report": report}]
    assert "on_report printed: sent" in done.stderr
    lab.run()
    assert lab.calls("on_report") == lab.calls("on_failure") == []


def test_a_message_names_the_unread_tables(lab):
    lab.write(end='[[inputs]]\npaths = "."')
    (lab.folder / "late.csv").write_text("task,success\na,1\n")
    assert lab.run().unread_tables == (str(lab.folder / "late.csv"),)
    assert "late.csv may be a table" in lab.calls("on_report")[0]["text"]


def test_a_gate_is_told_of_once_and_again_after_it_has_recovered(lab):
    lab.write(end=GATE, on_report=None)
    told = []
    for successes in (0, 0, 1, None, 1, 12, 0):
        if successes is None:  # a start that fails judges no gate, so none has recovered
            (lab.folder / "r.csv").unlink()
            assert len(lab.fail()) == 1
            continue
        lab.results(old=12, new=successes)
        lab.run()
        told.append(lab.calls("on_failure"))
    assert list(map(len, told)) == [1, 0, 0, 0, 0, 1]
    assert "worse" in told[-1][0]["text"]


def test_the_jobs_own_failures_are_told_of_once_each_without_credentials(lab):
    lab.write(top='keep = "password=hunter2abc"\nwait = "slack://T0PSECRET/x"')
    [text] = lab.fail()
    assert "keep: expected a whole number" in text
    assert not any(secret in text for secret in ("hunter2", "T0PSECRET", str(lab.folder)))
    assert lab.fail() == []
    lab.write(top="keep = = 1")
    assert "not valid TOML" in lab.fail()[0]
    lab.write()
    warehouse = lab.folder / "flysearch.duckdb"
    for _ in range(2):
        warehouse.write_bytes(b"rubbish" * 999)
        assert "flysearch.duckdb" in lab.fail()[0]
        assert lab.fail() == []
        warehouse.unlink()
        lab.run()


def test_a_message_waits_until_its_command_works(lab):
    lab.write(end=GATE, on_report=None)
    lab.results(old=12, new=0)
    (lab.folder / "down").touch()
    assert "python exited with status 1" in lab.run().failed_commands[0]
    lab.results(old=12, new=12)
    done = cli("report", "--config", lab.file, code=1)  # the gate passes, but the command fails
    assert "no route to" in done.stderr
    assert "T0PSECRET" not in done.stderr
    (lab.folder / "down").unlink()
    assert [lab.run().failed_commands for _ in range(2)] == [(), ()]
    [call] = lab.calls("on_failure")
    assert "worse" in call["text"]


def test_a_command_that_hangs_is_stopped_with_its_children(lab):
    hanging = ["sh", "-c", "sleep 600 & echo $! > child; wait"]
    lab.write(top="command_timeout = 1", on_report=hanging, on_failure=None)
    assert "sh was stopped after 1 s" in lab.run().failed_commands[0]
    with suppress(psutil.NoSuchProcess):
        child = psutil.Process(int((lab.folder / "child").read_text()))
        assert child.status() == psutil.STATUS_ZOMBIE or not psutil.wait_procs([child], 5)[1]


def test_on_failure_is_told_once_that_on_report_fails(lab):
    lab.write(on_report=["./missing"])
    for _ in range(2):
        assert "./missing cannot be started" in lab.run().failed_commands[0]
    [call] = lab.calls("on_failure")
    assert "cannot be started" in call["text"]
    with pytest.raises(WarehouseError, match=r"a scheduler would not find \./missing"):
        Warehouse.schedule_job(lab.file)


def test_a_command_is_a_list_and_a_damaged_outbox_stops_nothing(lab):
    (lab.folder / ".job.toml.outbox.json").write_text("{")
    lab.write(on_report="mail -s report")
    assert "expected a list of words" in lab.fail()[0]


def test_a_job_in_a_read_only_folder_remembers_what_it_has_told(lab, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(os, "access", lambda path, mode: path != lab.folder)  # also for root
    assert [len(lab.fail()) for _ in range(2)] == [1, 0]
    assert len(list(tmp_path.glob(".local/state/flysearch-wh/*.json"))) == 1


def test_the_crontab_line_reaches_a_webhook_through_apprise_in_an_empty_environment(lab, webhook):
    port, bodies = webhook
    assert os.path.exists(Path(sys.executable).with_name("apprise")), "install the extra `test`"
    (lab.folder / "apprise.conf").write_text(f"json://127.0.0.1:{port}/chat\n")
    apprise = ["apprise", "--config", "apprise.conf", "--storage-mode", "memory"]
    lab.write(end=GATE, on_failure=[*apprise, "--input-format", "markdown"], on_report=None)
    lab.results(old=12, new=0)
    command = Warehouse.schedule_job(lab.file).split(" ", 5)[5]
    done = subprocess.run(["/bin/sh", "-c", command], env={}, capture_output=True, text=True)
    assert (done.returncode, len(bodies)) == (1, 1), done.stderr
    assert "worse" in bodies[0]["message"]
    assert "tries again" not in done.stderr
