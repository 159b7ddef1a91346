"""`success`, `sql` and the output formats."""

import csv
import io
import json
import os
import subprocess

import duckdb
import pytest
from support import COMMAND, cli, cli_rows, file_state, write_run

from warehouse import Table, WarehouseError
from warehouse.stats import clopper_pearson, wilson


@pytest.fixture
def demo(demo_wh, monkeypatch):
    monkeypatch.setenv("FLYSEARCH_WH_DB", demo_wh.path)
    return demo_wh


def test_columns_and_options_of_success(demo):
    [row, *_] = cli_rows("success")
    assert " ".join(row) == "run suite environment n successes rate ci_low ci_high sem unscored"
    [row] = cli_rows(
        *("success", "--model", "*eagle", "--model", "nobody", "--benchmark-version", "1.1"),
        *("--suite", "FS-1", "--environment", "city", "--where", "glimpses > 2 -- long ones"),
        *("--criterion", "unclaimed", "--threshold", 15, "--ci", "wilson", "--confidence", 0.9),
    )
    [(successes, n)] = demo.query(
        "select count(*) filter (success_unclaimed), count(*) from episode_outcomes_at(15) "
        "where run = 'synthetic-eagle-City-v1.1' and suite = 'FS-1' and glimpses > 2"
    ).rows
    assert (row["successes"], row["n"]) == (successes, n)
    assert (row["ci_low"], row["ci_high"]) == wilson(successes, n, 0.9)


def test_repeats_of_a_scenario_do_not_narrow_the_interval(wh, logs):
    for repeat in range(4):
        write_run(logs / f"m-City{repeat}", [1] * 6 + [0] * 14)
    wh.ingest(logs)
    [pooled], single = wh.success("model"), wh.success("run")[0]
    assert (pooled["n"], pooled["rate"]) == (80, 0.3)
    for row in (pooled, single):
        assert (row["ci_low"], row["ci_high"]) == pytest.approx(clopper_pearson(6, 20, 0.95))


def test_a_filter_that_matches_nothing_says_what_there_is(demo):
    assert "synthetic-eagle, synthetic-heron" in cli("success", "--model", "o'k", code=1).stderr
    assert "nope" in cli("success", "--where", "nope > 1", code=1).stderr


@pytest.mark.parametrize(
    "wrong", [("--by", "colour"), ("--confidence", 95), ("--threshold", "nan"), ("--tag", "x")]
)
def test_wrong_usage_exits_2(demo, wrong):
    assert str(wrong[1]) in cli("success", *wrong, code=2).stderr


def test_the_library_checks_its_options(demo):
    for options in ({"criterion": "x'"}, {"ci": "normal"}, {"modle": "a"}):
        with pytest.raises(WarehouseError):
            demo.success(**options)


def test_sql_from_argument_file_and_standard_input(demo, tmp_path):
    query = "select ':name' as a, 1 / 3 as a, 2.5 as d, date '2025-01-02' as t, 'nan'::double as x"
    (tmp_path / "q.sql").write_text(f"-- größe\n{query};\n", encoding="utf-16")
    expected = [{"a": ":name", "a_1": 1 / 3, "d": 2.5, "t": "2025-01-02", "x": None}]
    assert cli_rows("sql", query) == cli_rows("sql", "-f", "q.sql") == expected
    assert cli_rows("sql", "-", input=query) == expected
    assert cli_rows("sql", "select 1 where false") == []


def test_sql_cannot_change_the_warehouse(demo):
    before = file_state(demo.path)
    assert "read-only" in cli("sql", "delete from runs", code=1).stderr
    cli("sql", f"copy (select 1) to '{demo.path}' (format csv)", code=1)
    cli("sql", "select 1", "--output", demo.path, "--format", "csv", code=1)
    assert file_state(demo.path) == before


def test_sql_output_is_whole_or_absent(demo, tmp_path):
    cli("sql", "from episode_outcomes", "--output", "out.parquet")
    assert duckdb.execute("select count(*) from 'out.parquet'").fetchall() == [(258,)]
    cli("sql", "select 1 as n", "-o", "out.csv")
    fails_late = "select if(i < 900000, i, error('late')) from range(1000000) as t(i)"
    assert "late" in cli("sql", fails_late, "-o", "out.csv", code=1).stderr
    assert (tmp_path / "out.csv").read_text() == "n\n1\n"
    assert sorted(os.listdir()) == ["out.csv", "out.parquet"]


@pytest.mark.parametrize("format", ["table", "csv", "json"])
def test_sql_streams_and_stops_quietly_when_its_reader_does(demo, format):
    command = [*COMMAND, "sql", "from range(1000000000000)", "--format", format]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert len(process.stdout.read(100_000)) == 100_000
        process.stdout.close()
        assert process.stderr.read() == b""


TEXTS = ["=1+1", "@x", "-2+3", "-5", "a\rb", "\x1b[31m|<b>_x_", "[1] 50% \\input{x} 中"]
AWKWARD = Table(("text", "number"), [(text, -1.23456789) for text in TEXTS])


def test_csv_keeps_text_from_running_and_numbers_unrounded():
    rows = list(csv.reader(io.StringIO(AWKWARD.render("csv"), newline="")))[1:]
    assert [text for text, _ in rows] == ["'=1+1", "'@x", "'-2+3", *TEXTS[3:]]
    assert {number for _, number in rows} == {"-1.23456789"}


def test_text_stays_text_in_every_format():
    assert [row["text"] for row in json.loads(AWKWARD.render("json"))] == TEXTS
    table, markdown, latex = map(AWKWARD.render, ("table", "markdown", "latex"))
    assert "\x1b" not in table + markdown + latex
    assert len(table.splitlines()) == 2 + len(TEXTS)
    assert r"\|&lt;b&gt;\_x\_" in markdown
    assert r"{[}1{]} 50\% \textbackslash{}input\{x\}" in latex
