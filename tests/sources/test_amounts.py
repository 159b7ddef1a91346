"""The amounts of `trials`, as each source logs them."""

import csv
import json

import duckdb
import pytest
from alembic import command
from inspect_support import sample, write_log
from support import counts, write_run

from warehouse.store import migrate, views

AMOUNTS = "select cost, input_tokens, output_tokens, seconds, glimpses from trials order by episode"
TABLE = """task,success,Cost USD,prompt_tokens,output_tokens,duration_s,duration,topic
a,1,$0.50,"1,200",30,1.5,9,x
b,0,NA,1e3,40.0,,9,y
c,1,0,7,0,2,9,x
"""
TABLE_AMOUNTS = [(0.5, 1200, 30, 1.5, None), (None, 1000, 40, None, None), (0, 7, 0, 2, None)]


def usage(input_tokens, output_tokens, **more):
    return {"input_tokens": input_tokens, "output_tokens": output_tokens, **more}


def write(path, text):
    path.write_text(text)
    return path


def test_a_flight_has_only_glimpses(wh, logs):
    wh.ingest(write_run(logs / "run", [1]))
    [(glimpses,)] = wh.query("select glimpses from episode_outcomes").rows
    assert wh.query(AMOUNTS).rows == [(None, None, None, None, glimpses)]


def test_a_sample_s_amounts_have_its_cached_tokens_and_no_grader(wh, tmp_path):
    cached = usage(10, 5, input_tokens_cache_read=100, input_tokens_cache_write=20, total_cost=0.25)
    judge, helper = usage(900, 90, total_cost=4), usage(1, 2)
    samples = [
        sample(1, model_usage={"lab/m": cached, "lab/judge": judge}, total_time=3),
        sample(2, model_usage={"lab/m": helper, "lab/critic": judge}),
        sample(3, model_usage={"lab/m": cached, "lab/helper": helper}),
        sample(
            4, model_usage={"lab/m": judge}, role_usage={"grader": usage(800, 80, total_cost=3)}
        ),
        sample(5),
    ]
    spec = {
        "model_roles": {"grader": {"model": "lab/judge"}},
        "scorers": [{"name": "match", "options": {"model": ["lab/critic", "lab/m"]}}],
    }
    wh.ingest(write_log(tmp_path / "log.eval", samples, **spec))
    assert wh.query(AMOUNTS).rows == [
        (0.25, 130, 5, 3, None),
        (None, 1, 2, None, None),
        (None, 131, 7, None, None),
        (1, 100, 10, None, None),
        (None, None, None, None, None),
    ]
    as_logged = "select cost, input_tokens, cached_tokens from inspect_trials where episode = 1"
    assert wh.query(as_logged).rows == [(4.25, 910, 100)]


def test_a_table_s_amounts_are_found_by_their_names_and_are_no_parameters(wh, tmp_path):
    assert wh.ingest(write(tmp_path / "t.csv", TABLE)).problems == 0
    assert wh.query(AMOUNTS).rows == TABLE_AMOUNTS
    assert set(wh.table("trial_parameters").column("name")) == {"duration", "topic"}
    wh.ingest(tmp_path / "t.csv", columns={"seconds": "duration"})
    assert wh.table("trials").column("seconds") == [9, 9, 9]


def test_a_cell_that_is_no_amount_is_a_problem_and_its_row_counts(wh, tmp_path):
    cells = ["-1,1", "yes,1", "5%,1", "inf,1", "1,2.5", *["1,1"] * 4]
    rows = "".join(f"t{number},1,{each}\n" for number, each in enumerate(cells))
    wh.ingest(write(tmp_path / "t.csv", f"task,success,cost,input_tokens\n{rows}"))
    known = "select count(success), count(cost), count(input_tokens) from trials"
    assert wh.query(known).rows == [(9, 5, 8)]
    messages = sorted(wh.table("problems").column("message"))
    assert len(messages) == 5
    assert messages[0] == (
        'line 2: expected a number from 0 up as cost, found "-1". The row counts without it.'
    )


@pytest.mark.parametrize(
    ("role", "delimiter", "cells", "values"),
    [
        ("cost", ";", "1\N{NO-BREAK SPACE}200,5 900", [1200.5, 900]),
        ("cost", ",", "$2,500 $900 $1,200", [2500, 900, 1200]),
        ("cost", ",", "1.200 900", [1.2, 900]),
        ("cost", ",", "1,200 900", [None, 900]),
        ("cost", ",", "1,200 0.5 1,234.5", [1200, 0.5, 1234.5]),
        ("cost", ";", "1.200 900", [None, 900]),
        ("cost", ";", "1.200 1,200 0,5 1.234,5", [1200, 1.2, 0.5, 1234.5]),
        ("cost", ";", "1.200 0.125", [1.2, 0.125]),
        ("seconds", "\t", "12.345 1.200", [12.345, 1.2]),
        ("input_tokens", ";", "15.000 900 2.000", [15000, 900, 2000]),
        ("input_tokens", ";", "15.000 1.234.567", [15000, 1234567]),
        ("input_tokens", ";", "15.000 2.000", [None, None]),
        ("input_tokens", ",", "15.000 1200.000", [15, 1200]),
        ("input_tokens", ",", "1,200 1e3", [1200, 1000]),
    ],
)
def test_a_thousands_separator_is_read_only_where_it_is_certain(
    wh, tmp_path, role, delimiter, cells, values
):
    rows = [("task", "success", role)]
    rows += [(f"t{number}", "1", f'"{cell}"') for number, cell in enumerate(cells.split(" "))]
    wh.ingest(write(tmp_path / "t.csv", "".join(delimiter.join(row) + "\n" for row in rows)))
    assert wh.query(f"select {role} from trials order by task").column(role) == values
    problems = sorted(wh.table("problems").column("message"))
    lines = [f"line {number}" for number, value in enumerate(values, 2) if value is None]
    assert [text.partition(":")[0] for text in problems if "two ways" in text] == lines


def test_an_amount_is_never_a_setting_but_words_under_its_name_may_be(wh, tmp_path):
    rows = "".join(f"{task},1,{n},{n}\n" for task in "abc" for n in (1, 2))
    wh.ingest(write(tmp_path / "t.csv", f"task,success,cost,cost_usd\n{rows}"))
    assert len(wh.runs()) == 1
    rows = "".join(f"{task},1,{word}\n" for task in "abc" for word in ("low", "high"))
    wh.ingest(write(tmp_path / "u.csv", f"task,success,cost\n{rows}"))
    assert len(wh.runs()) == 3


def test_stored_rows_get_their_amounts_and_equal_those_that_are_read_again(wh, tmp_path):
    wh.ingest(table := write(tmp_path / "t.csv", TABLE))
    stored = "select table_rows.*, fingerprint from table_rows join runs using (run_id) order by 1"
    fresh = wh.query(stored).rows
    with duckdb.connect(wh.path) as database:
        views.drop(database)
        with migrate.alembic_config(database) as config:
            command.downgrade(config, "0017")
        database.execute("update runs set fingerprint = 1")
        for row_id, row in zip(
            (row[0] for row in fresh), csv.DictReader(TABLE.splitlines()), strict=True
        ):
            cells = {name: cell for name, cell in list(row.items())[2:] if cell}
            text = json.dumps(cells, separators=(",", ":"))
            database.execute(
                "update table_rows set parameters = ? where row_id = ?", [text, row_id]
            )
    assert wh.query(stored).rows == fresh
    assert counts(wh.ingest(write(table, TABLE + "d,1,1,1,1,1,9,y\n")))[:4] == (1, 0, 3, 0)
