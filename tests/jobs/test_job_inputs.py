"""A job's `[[inputs]]`, and the tables that nothing reads."""

import json
import os
import re
from pathlib import Path

import duckdb
import pytest
from support import cli, payload, write_lines, write_run

from warehouse import Warehouse, WarehouseError
from warehouse.cli.ingest import ingest
from warehouse.jobs.config import load_job
from warehouse.jobs.schema import InputsSection
from warehouse.output.notes import of_kind

OUTPUT = '\n[tables]\nnames = "runs"\n'


def table(path, *rewards, header="task,success"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("\n".join([header, *(f"t{n},{r}" for n, r in enumerate(rewards))]) + "\n")


def job(text, path="job.toml"):
    Path(path).write_text(text + OUTPUT)
    return path


def test_a_section_has_every_option_of_the_command_that_is_not_for_watching_or_printing():
    others = {"watch", "against", "margin", "until_settled", "interval", "metric", "prices"}
    others |= {"replicate", "cluster", "confidence", "format", "wide", "notes", "db", "wait"}
    assert {each.name for each in ingest.params} - others == set(InputsSection.__struct_fields__)


def test_each_section_is_read_with_its_own_options(wh):
    table("a/deep/er/n1.csv", 5, 3, 4, header="problem,rating")
    table("b [x].csv", 1, 0, header="task,reward")
    path = job(
        """
        [[inputs]]
        paths = ["a/**/*.csv", "later/*.csv"]
        model = "rated"
        columns = { task = "problem" }
        success_when = "rating >= 4"
        [[inputs]]
        paths = "b [x].csv"
        model = "rewarded"
        columns = { success = "reward" }
        tags = { lab = "b" }
        """
    )
    notes = []
    assert Warehouse.run_job(path, on_note=notes.append).is_new
    assert "inputs[1].paths: nothing matches 'later/*.csv' yet." in notes
    counts = "select model, count(*), count_if(success) from trials group by all order by all"
    assert wh.query(counts).rows == [("rated", 3, 2), ("rewarded", 2, 1)]
    assert not Warehouse.run_job(path).is_new


def test_globs_match_in_natural_order_and_never_the_jobs_own_files(tmp_path):
    home = tmp_path / "odd [1]*"
    for name in ("n10.csv", "n9.csv", "reports/x/t.csv", "run/t.csv", "run/notes.txt"):
        table(home / name, 1)
    (home / "flysearch.duckdb").touch()

    def matches(pattern):
        inputs = load_job(job(f'logs = "{pattern}"', home / "job.toml")).inputs
        return [str(path.relative_to(home)) for each in inputs for path in each.paths]

    assert matches("**/*.csv") == ["n9.csv", "n10.csv", "run/t.csv"]
    assert matches("*") == ["n9.csv", "n10.csv", "run"]
    assert matches("run/**") == ["run/t.csv", "run"]


def test_mistakes_in_sections_are_named():
    table("logs/a.csv", 1)
    table("other/b.csv", 1)
    os.symlink("logs", "link")
    sections = [
        'paths = "logs/*.csv"\nmodel = "one"',
        'paths = "link/a.csv"\nmodel = "two"',
        'paths = "other"\ntags = { t = "0" }',
        'paths = "other/b.csv"\ntags = { t = "1" }',
        'paths = "gone.csv"\ncolumns = { sucess = "x" }\ntags_from = "plain"\nmodle = "x"',
        "jobs = 0",
    ]
    with pytest.raises(WarehouseError) as caught:
        load_job(job("".join(f"[[inputs]]\n{each}\n" for each in sections)))
    said = dict(re.findall(r"(?m)^  inputs(\S+): (.*)", str(caught.value)))
    assert sorted(said) == [
        *("[2].paths", "[4].paths", "[5].columns", "[5].modle", "[5].paths", "[5].tags_from"),
        *("[6].jobs", "[6].paths"),
    ]
    assert said["[2].paths"].endswith("is also matched by inputs[1].paths, with another model.")
    assert said["[4].paths"].endswith("a folder of inputs[3].paths, which has another tags.t.")


def test_a_path_inside_a_folder_has_the_options_of_both(wh):
    table("logs/a.csv", 5, 1, header="problem,rating")
    path = job(
        '[[inputs]]\npaths = "logs"\nsuccess_when = "rating > 3"\n'
        '[[inputs]]\npaths = "logs/*.csv"\ncolumns = { task = "problem" }'
    )
    assert [Warehouse.run_job(path).is_new for _ in range(2)] == [True, False]
    assert wh.query("select count(*), count_if(success) from trials").rows == [(2, 1)]


def test_a_new_table_under_a_root_is_named_with_the_lines_that_read_it(wh, logs):
    write_run(logs / "alpha", [True])
    top = 'logs = "logs"\nreports = "logs/reports"\n'
    assert "not read" not in Warehouse.run_job(job(top)).summary
    table(logs / "night-2026-03-02.csv", 1, 0)
    done = cli("report", "--config", "job.toml")
    assert done.stdout == ""
    assert "night-2026-03-02.csv may be a table of results, and is not read" in done.stderr
    lines = done.stderr[done.stderr.index("[[inputs]]") :]
    assert lines.split() == ["[[inputs]]", "paths", "=", '["logs/night-*.csv"]']
    table(logs / "night-2026-03-03.csv", 0, 0)
    assert "not read" not in Warehouse.run_job(job(top + lines)).summary
    assert len(wh.runs()) == 3


def test_a_first_night_without_results_says_why(wh, logs):
    with pytest.raises(WarehouseError, match=r"No input of .* matches a file"):
        Warehouse.run_job(job('logs = "logs/*.csv"'))
    table(logs / "1.csv", 1)
    with pytest.raises(WarehouseError, match=r'paths = \["logs/\*\.csv"\]'):
        Warehouse.run_job(job('logs = "logs"'))
    assert not os.path.exists(wh.path)


def test_a_strict_input_fails_the_job_on_a_problem():
    table("a.csv", 1, 0, 1, "oops")
    with pytest.raises(WarehouseError, match=r"(?s)strict input.*a\.csv.*oops"):
        Warehouse.run_job(job('[[inputs]]\npaths = "a.csv"\nstrict = true'))


def test_an_ingest_of_a_root_names_the_tables_that_it_does_not_read(wh, logs):
    write_lines(logs / "payloads.jsonl", payload(1))
    table(logs / "known.csv", 1)
    table(logs / "new.csv", 0)
    (logs / "rows.jsonl").write_text('{"task": "a", "success": 1}\n')
    (logs / "list.json").write_text(json.dumps([{"task": "a", "success": 1}], indent=1))
    (logs / "settings.json").write_text('{"temperature": 0}')
    duckdb.sql(
        "copy (select 1 task, 1 success, 1 k) to 'logs/parts' (format parquet, partition_by k)"
    )
    wh.ingest(logs / "known.csv")
    for _ in range(2):
        [note] = of_kind(wh.ingest(logs).notes, "unread_tables")
        names = [os.path.relpath(path, logs) for path in note.values["paths"]]
        assert names == ["list.json", "new.csv", "parts", "rows.jsonl"]
    wh.ingest(*note.values["paths"])
    assert not of_kind(wh.ingest(logs).notes, "unread_tables")
