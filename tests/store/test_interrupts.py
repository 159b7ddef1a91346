"""Ctrl-C stops a long query, wherever its rows were going."""

import os
import signal
import subprocess
from pathlib import Path

import duckdb
import psutil
import pytest
from support import COMMAND, wait_until, write_run

ENDLESS = "select sum(hash(i)) as total from range(10000000000000) as t(i)"


@pytest.mark.parametrize(
    "arguments",
    [
        ("sql", ENDLESS, "--output", "out/total.csv"),
        ("sql", ENDLESS, "--output", "out/total.parquet"),
        ("export", "endless", "--out", "out"),
    ],
)
def test_ctrl_c_ends_the_command_and_leaves_no_file(wh, logs, arguments):
    wh.ingest(write_run(logs / "run", [1]))
    with duckdb.connect(wh.path) as database:
        database.execute(f"create view endless as {ENDLESS}")
    Path("out").mkdir()
    process = subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True)
    try:
        wait_until(lambda: psutil.Process(process.pid).cpu_times().user > 1.5)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1].strip() == "Aborted!"
    finally:
        process.kill()
    assert process.returncode == 1
    assert os.listdir("out") == []
