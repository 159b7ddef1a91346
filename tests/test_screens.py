"""What the commands show in a terminal, in `tests/screens` and in the manual.

After a change to a screen, run these tests with UPDATE_SCREENS=1 and read the difference.
"""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
from inspect_support import quiz, write_log
from rich.cells import cell_len
from support import PROJECT, payload, write_lines, write_run
from table_support import results, write_rows
from terminal_support import on_terminal

from warehouse import Warehouse

COMMAND_AND_SCREEN = re.compile(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", re.MULTILINE)


def check_screens(file, width, monkeypatch):
    """Run each command that the file shows after a `$`, and compare what follows it."""

    def with_screen(found):
        name, *arguments = shlex.split(found[1])
        if name == "export":
            monkeypatch.setenv(*arguments[0].split("="))
            return found[0]
        screen = on_terminal(*arguments, width=width, code=None).replace(os.getcwd(), ".")
        assert "Traceback" not in screen and not screen.startswith(
            "Usage: flysearch-wh " + arguments[0]
        )
        assert max(map(cell_len, screen.splitlines())) <= width, screen
        return f"$ {found[1]}\n{screen}"

    text = COMMAND_AND_SCREEN.sub(with_screen, file.read_text())
    if os.environ.get("UPDATE_SCREENS"):
        file.write_text(text)
    assert text == file.read_text()


def _fill_with_every_source(folder):
    """Synthetic results of every source, with checkpoints, versions and trials without a score."""
    wh, logs = Warehouse(folder / "wh.duckdb"), folder / "logs"
    write_run(logs / "eagle", [1, 0, 1, 1] * 3)
    write_run(logs / "owl", [0, 0, 1, 0] * 3)
    for run, matches in {"tuned-agent": (1, 1), "base-agent": (1, 0)}.items():
        write_lines(logs / f"{run}.jsonl", *(payload(*matches, task_id=task) for task in "abc"))
    for model, grades in {"lab/large": "CCCCICCC", "lab/small": "CIICIIIC"}.items():
        write_log(logs / f"{model[4:]}.eval", quiz(grades), model=model, task_id=model[4:])
    solved = {("coder-32b-instruct-preview", 1): 70, ("coder-32b-instruct-preview", 2): 55}
    solved |= {("coder-7b", 1): 40, ("coder-7b", 2): 42}
    rows = [
        row
        for (model, version), count in solved.items()
        for row in results(
            model,
            range(count),
            unscored=[99] * (count == 42),
            run=f"{model}-v{version}",
            suite="repairs",
            benchmark_version=version,
        )
    ]
    wh.ingest(logs, write_rows(folder / "repairs.csv", rows))
    for step, count in {100: 30, 200: 48, 300: 45}.items():
        rows = results("trainee", range(count), run=f"step-{step}", suite="proofs")
        wh.ingest(write_rows(folder / f"step-{step}.csv", rows), tags={"step": step})
    for episode, cause in {0: "fog", 1: "fog", 3: "wrong car"}.items():
        wh.annotate(f"owl/{episode}", {"cause": cause})


@pytest.mark.parametrize("width", [80, 120])
def test_screens_of_every_source(built_once, width, monkeypatch):
    shutil.copy(
        built_once("every-source", _fill_with_every_source) / "wh.duckdb", "flysearch.duckdb"
    )
    check_screens(PROJECT / "tests" / "screens" / f"sources-{width}.txt", width, monkeypatch)


@pytest.mark.parametrize(
    ("file", "width"),
    [
        ("tests/screens/reference-80.txt", 80),
        ("tests/screens/reference-120.txt", 120),
        ("README.md", 80),
        ("docs/comparing.md", 80),
        ("docs/costs.md", 80),
        ("docs/leaderboard.md", 80),
        ("docs/selecting.md", 80),
    ],
)
def test_screens_of_the_reference_logs(reference_wh, file, width, monkeypatch):
    shutil.copy(reference_wh.path, "flysearch.duckdb")
    check_screens(PROJECT / file, width, monkeypatch)


def test_the_tutorial(monkeypatch):
    check_screens(PROJECT / "docs" / "tutorial.md", 80, monkeypatch)
    assert Path("site/index.html").exists()
