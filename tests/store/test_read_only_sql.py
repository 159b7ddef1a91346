"""A user's SQL changes no database and overwrites no file, and no output lands on an input."""

import shutil
from pathlib import Path

import pytest
from sqlalchemy import text
from support import cli, write_run

from warehouse import Warehouse
from warehouse.errors import WarehouseError

TABLE = "model,task,success\nm,a,1\nm,b,0\n"


@pytest.fixture(scope="module")
def lab(built_once):
    """A folder with logs, a table, their warehouse and a copy of it."""

    def build(folder):
        (folder / "results.csv").write_text(TABLE)
        write_run(folder / "logs" / "run", [1, 0])
        Warehouse(folder / "wh.duckdb").ingest(folder / "logs", folder / "results.csv")
        shutil.copy(folder / "wh.duckdb", folder / "other.duckdb")
        (folder / "link.csv").symlink_to("results.csv")
        (folder / "dump").mkdir()
        (folder / "dump" / "schema.sql").write_text("copy (select 1) to 'results.csv';")
        (folder / "dump" / "load.sql").write_text("")

    return built_once("read-only-sql", build)


@pytest.fixture
def wh(lab, monkeypatch):
    """The lab's warehouse. Whatever a test does, no file of the lab may change."""

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in lab.rglob("*")}

    monkeypatch.chdir(lab)
    before = contents()
    yield Warehouse("wh.duckdb")
    assert [path for path, data in (before | contents()).items() if before.get(path) != data] == []
    assert contents().keys() == before.keys()


@pytest.mark.parametrize(
    "sql",
    [
        "delete from runs",
        "attach 'other.duckdb' as o; delete from o.runs",
        "use memory; detach wh; attach 'wh.duckdb' as o -- mine\n; delete from o.runs",
        "attach 'other.duckdb' as o (type duckdb); drop table o.messages",
        "attach 'other.duckdb' as o (read_only false); delete from o.runs",
        "attach 'other.duckdb' as o (read_only, read_write); delete from o.runs",
        "attach 'new.duckdb'",
        "attach 'other.duckdb' as o; copy from database wh to o",
        "explain analyze attach 'other.duckdb' as o; delete from o.runs",
        "copy runs to 'results.csv'",
        "select 'é'; /* ; */ COPY(select 1)TO'link.csv'",
        "copy runs to '~/results.csv'",
        "copy runs to ('results' || '.csv')",
        "copy runs to 'dump' (partition_by kind, overwrite)",
        "copy runs to 'new.csv' (use_tmp_file true)",
        "copy runs to 'wh.duckdb.wal'",
        "copy runs to 'logs/run/0/new.csv'",
        "copy runs to 'new.csv'; copy runs to 'results.csv'",
        "with a as (copy runs to 'results.csv') select 1",
        "with a as materialized (/**/copy(select(1))to 'results.csv') select 1",
        "with a as (select 1) copy a to 'results.csv'",
        "copy (with a as (copy runs to 'results.csv') select 1) to 'new.csv'",
        "explain analyze copy runs to 'results.csv'",
        "explain (analyze, format json) copy runs to 'results.csv'",
        "prepare p as copy runs to 'results.csv'; execute p",
        "from query('with a as (copy runs to ''results.csv'') select 1')",
        "from json_execute_serialized_sql(json_serialize_sql("
        "'with a as (copy (select 1) to ''results.csv'') select 1'))",
        "export database 'dump'",
        "explain analyze export database 'dump'",
        "import database 'dump'",
        "pragma import_database('dump')",
        "set enable_profiling = 'json'; set profiling_output = 'results.csv'; select 1",
        "pragma enable_profiling; pragma profile_output = 'results.csv'; select 1",
        "set log_query_path = 'results.csv'; select 1",
        "set temp_directory = 'logs/run'",
        "reset lock_configuration",
        "call enable_logging(storage = 'file', storage_path = 'results.csv'); select 1",
        "from query('from enable_profiling(save_location = ''results.csv'')'); select 1",
        "create persistent secret mine (type http)",
    ],
)
def test_what_would_write_is_refused(wh, lab, monkeypatch, sql):
    monkeypatch.setenv("HOME", str(lab))
    with pytest.raises(WarehouseError):
        wh.query(sql)


@pytest.mark.parametrize(
    "sql",
    [
        "select count(*) from 'results.csv'",
        "create temp table t as from runs; create temp macro m(x) as x; select m(count(*)) from t",
        "create temp table t (m text, t text, s int); copy t from 'results.csv' (header); "
        "select count(*) from t",
        "attach 'other.duckdb' as o (read_only); select count(*) from o.runs",
        "attach 'other.duckdb' as o; -- a comment\n select count(*) from o.runs;",
        "attach ':memory:' as m; create table m.t as select 2; from m.t",
        "set threads = 1; set timezone = 'UTC'; set variable n = 2; select getvariable('n')",
        "prepare p as select $1; execute p(2)",
        "explain analyze select 1; pragma version; describe runs; select 2",
        "select count(*) from (pivot runs on kind using count(*) group by name)",
        "select max(copy) from (select 2 as copy, 'copy a to b; attach' as export)",
    ],
)
def test_what_only_reads_works(wh, sql):
    assert wh.query(sql).rows == [(2,)]


def test_copy_writes_a_new_file_once(wh, tmp_path):
    sql = f"copy (select 2 as n) to '{tmp_path}/new.parquet'; from '{tmp_path}/new.parquet'"
    assert wh.query(sql).rows == [(2,)]
    assert "--output" in cli("sql", sql, "--db", wh.path, code=1).stderr


def test_every_way_to_give_sql_has_the_rule(wh, tmp_path):
    sql = "copy (select 1) to 'results.csv'; select 1"
    (tmp_path / "query.sql").write_text(sql)
    (tmp_path / "job.toml").write_text('[sql]\nfiles = ["query.sql"]')
    shutil.copy(wh.path, tmp_path / "flysearch.duckdb")  # a job records what it has seen
    shutil.copy("results.csv", tmp_path)
    with wh.session() as session:
        for call in (
            lambda: session.execute(text(sql)),
            lambda: wh.query_to_file(sql, tmp_path / "out.parquet"),
            lambda: Warehouse.run_job(tmp_path / "job.toml"),
        ):
            with pytest.raises(WarehouseError, match="overwrites no file"):
                call()
    with pytest.raises(WarehouseError, match="semicolon"):
        wh.episodes(where=f"true); {sql}")
    assert len(wh.episodes(where="run != ';'")) == 2


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda wh: wh.query_to_file("select 1", "results.csv"), "was ingested"),
        (lambda wh: wh.query_to_file("select 1", "link.csv"), "was ingested"),
        (lambda wh: wh.query_to_file("select 1", "wh.duckdb.wal", "csv"), "database"),
        (lambda wh: wh.query_to_file("select 1", "other.duckdb", "csv"), "database"),
        (lambda wh: wh.query_to_file("select 1", "logs/run/0/new.txt"), "log folder"),
        (lambda wh: wh.plot("success", "logs/run/rates.png"), "log folder"),
        (lambda wh: wh.plot_trajectory("run/0", out="logs/run/0/0.png"), "log folder"),
        (lambda wh: wh.plot_awareness("run/0", out="logs/run/0/0.png"), "log folder"),
        (lambda wh: wh.report("logs/run"), "log folder"),
        (lambda wh: wh.paper("logs/run/paper"), "log folder"),
        (lambda wh: wh.appendix("logs/run/0"), "log folder"),
        (lambda wh: wh.submit("run", "logs/run/entry", name="A", oss=True), "log folder"),
        (lambda wh: wh.export("logs/run/backup"), "log folder"),
    ],
)
def test_no_output_lands_on_an_input(wh, write, cause):
    with pytest.raises(WarehouseError, match=cause):
        write(wh)


def test_a_published_leaderboard_replaces_no_ingested_file(wh):
    done = cli("leaderboard", "--published", "results.csv", "--db", wh.path, code=1)
    assert "was ingested" in done.stderr


def test_a_run_folder_that_holds_the_warehouse_takes_outputs_but_not_in_its_episodes():
    write_run(Path("run"), [1])
    wh = Warehouse("run/wh.duckdb")
    wh.ingest("run")
    wh.query_to_file("select 1 as n", "run/answer.csv")
    assert Path("run/answer.csv").read_text() == "n\n1\n"
    with pytest.raises(WarehouseError, match="log folder"):
        wh.query_to_file("select 1", "run/0/answer.csv")
