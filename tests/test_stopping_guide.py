"""The commands of the guide to stopping a run early run, and print the figures that it shows."""

import os
import re
import subprocess
import sys
from pathlib import Path

from support import PROJECT

# It copies the published flights of the first 130 planned scenarios, and then waits to be stopped.
HARNESS = """
import json, os, pathlib, shutil, sys, time

def seed(folder):
    return json.loads((folder / "scenario_params.json").read_text())["seed"]

flights = {seed(each): each for each in pathlib.Path(os.environ["MODEL_NAME"]).iterdir()}
for number in map(str, range(130)):
    shutil.copytree(flights[seed(pathlib.Path(sys.argv[-1], number))], f"flown/{number}")
os.rename("flown", "all_logs/" + sys.argv[sys.argv.index("--run-name") + 1])
time.sleep(600)
"""


def test_the_guide_runs_on_the_reference_logs(reference_logs):
    page = (PROJECT / "docs/stopping.md").read_text()
    for language, file in (("sh", "fly.sh"), ("toml", "prices.toml")):
        Path(file).write_text(re.search(rf"```{language}\n(.*?)```", page, re.S)[1])
    Path("flysearch.py").write_text(HARNESS)
    Path("all_logs").mkdir()
    Path("all_logs/GPT4o-CityNew").symlink_to(reference_logs / "GPT4o-CityNew")
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "MODEL_NAME": str(reference_logs / "Qwen2-VL-72B-CityNew"),
    }
    steps = re.findall(r"^\$ (.*)\n((?:(?:[^$`\n].*)?\n)*)", page, re.M)
    assert len(steps) == page.count("\n$ ") > 5
    for line, shown in steps:
        # The harness holds the pipes, so this returns only if the script has stopped it.
        done = subprocess.run(
            line, shell=True, env=environment, capture_output=True, text=True, timeout=240
        )
        assert done.returncode == (line == "bash fly.sh"), done.stderr
        assert ("\nRegression: " in done.stderr) == (line == "bash fly.sh")
        printed = [row.split() for row in done.stdout.splitlines()]
        assert [row for row in shown.splitlines() if row.split() not in printed] == []
    assert Path("pareto.pdf").read_bytes().startswith(b"%PDF")
