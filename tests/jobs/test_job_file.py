"""The job file: every mistake is named before any work starts."""

import os
import re

import pytest
from support import payload, write_lines, write_run

from warehouse import Warehouse, WarehouseError
from warehouse.jobs.config import load_job
from warehouse.jobs.schema import FiltersSection
from warehouse.trials.options import Options


@pytest.fixture
def refusal(tmp_path, logs):
    """refusal(text) is the error for that job file, which must have made nothing."""
    write_run(logs / "alpha", [True])

    def run(text):
        (tmp_path / "job.toml").write_text(text)
        before = sorted(os.listdir(tmp_path))
        with pytest.raises(WarehouseError, match=r"job\.toml") as caught:
            Warehouse.run_job("job.toml")
        assert sorted(os.listdir(tmp_path)) == before
        return str(caught.value)

    return run


def keys_named(message):
    return sorted(re.findall(r"(?m)^  (\S+): ", message))


def test_all_mistakes_are_named_at_once(refusal):
    message = refusal(
        """
        logs = ["logs", "missing"]
        keep = 0
        prune = "yes"
        wait = nan
        reprots = "out"
        reports = "job.toml/out"
        data = "parquet"
        [[labels]]
        model = "x"
        [[labels]]
        runs = "*"
        benchmark_version = 1.10
        tags = { t = 0 }
        [[labels]]
        runs = "*"
        [filters]
        criterion = "lenient"
        confidence = 95
        threshold = true
        suite = [1]
        [site]
        keep = 3
        [tables]
        names = ["leaderbord"]
        formats = []
        [plots]
        kinds = "compare"
        [appendix]
        outcomes = ["lost"]
        [sql]
        files = ["missing.sql"]
        [[gates]]
        candidate = "a"
        """
    )
    assert keys_named(message) == sorted(
        [
            *("logs", "keep", "prune", "wait", "reprots", "reports", "data", "labels[1].runs"),
            *("labels[2].benchmark_version", "labels[2].tags.t", "labels[3]", "filters.criterion"),
            *("filters.confidence", "filters.threshold", "filters.suite", "site.keep"),
            *("tables.names", "tables.formats", "plots.kinds", "appendix.outcomes", "sql.files"),
            "gates[1].baseline",
        ]
    )
    assert "reprots: unknown key. Did you mean reports?" in message
    assert "site.keep: unknown key. It belongs at the top" in message


def test_sql_and_names_are_tried_before_there_is_a_warehouse(refusal, tmp_path):
    queries = {"typo": "selec 1", "column": "select nope from episodes", "empty": "-- to do"}
    for name, text in queries.items():
        (tmp_path / f"{name}.sql").write_text(text)
    message = refusal(
        'logs = "logs"\nfilters.where = "altitude > 3"\ndata.names = ["episodez"]\n'
        'sql.files = ["typo.sql", "column.sql", "empty.sql"]'
    )
    assert keys_named(message) == ["data.names", "filters.where", *["sql.files"] * 3]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "logs: is required"),
        ('logs = "logs"\nreports = "logs"', "reports: .* is a log root"),
        ('logs = "logs"\nwarehouse = "logs"', "warehouse: .* is a folder"),
        ('keep = 1\nlogs = "C:\\Users"\n', r"line 2.*\n  logs = .*\n.*single quotes"),
        ("logs = “logs”", "straight quotes"),
    ],
)
def test_a_mistake_says_what_to_do(refusal, text, said):
    assert re.search(said, refusal(text))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_means_the_same(tmp_path, logs, encoding):
    text = 'logs = "logs"\r\n[filters]\r\nmodel = "modèle"\r\n'
    (tmp_path / "job.toml").write_bytes(text.encode(encoding))
    job = load_job("job.toml")
    assert (job.inputs[0].paths, job.selection.model) == ([logs], ("modèle",))


def test_every_setting_in_the_template_is_valid(tmp_path, logs):
    path = Warehouse.init_job()
    path.write_text(re.sub(r"(?m)^# (?=\[|\w+ = )", "", path.read_text()))
    (tmp_path / "my_query.sql").write_text("select 1")
    (tmp_path / "prices.toml").write_text('["*"]\nglimpse = 1')
    job = load_job(path)
    sections = [output.key for output in job.outputs]
    assert sections == ["site", "tables", "plots", "paper", "appendix", "data", "sql"]
    assert (len(job.labels), len(job.gates), job.selection.suite) == (1, 2, ("FS-1",))


def test_a_job_has_every_filter_that_a_command_has():
    assert set(FiltersSection.__struct_fields__) == set(Options.__annotations__)


def test_a_job_reads_tags_from_paths_and_tasks_from_the_named_field(wh, tmp_path, logs):
    write_run(logs / "seed7", [1])
    write_lines(logs / "results.jsonl", payload(1, run_id="evals", case="first"))
    (tmp_path / "job.toml").write_text(
        'logs = "logs"\ntags_from = "seed{seed}"\ntask_key = "case"\n[tables]\nnames = "runs"'
    )
    assert [wh.run_job("job.toml").is_new for _ in range(2)] == [True, False]
    assert wh.query("select key, value from run_tags").rows == [("seed", "7")]
    assert wh.table("eval_results").column("task_name") == ["first"]
