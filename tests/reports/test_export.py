"""`export`, and output folders that hold other people's files."""

import csv
import json
import os
import shutil
from decimal import Decimal

import duckdb
import pandas
import polars
import pyarrow.parquet
import pytest
from support import cli, write_run

from warehouse import Warehouse, WarehouseError
from warehouse.reports.folder import output_folder

ODD_TYPES = """
create table odd as select
    '6ccd780c-baba-1026-9564-5b8c656024db'::uuid as id, 5::hugeint as total, 200::utinyint as tiny,
    18446744073709551615::ubigint as big, '{"a": 1}'::json as doc, time '01:02:03' as at_time,
    interval 3 day as span, 'b'::enum('a', 'b') as choice, [7::uinteger] as items,
    {'a b': ['{}'::json], 'n': 1::uhugeint} as nested, map {'k': 1::usmallint} as pairs,
    [1, 2]::int[2] as fixed, timestamptz '2020-01-02 03:04:05+00' as at_zone,
    timestamp_ns '2020-01-02 03:04:05.123456789' as at_ns, 'ab'::blob as raw, null as nothing;
create table vast as select 170141183460469231731687303715884105727::hugeint as n;
"""


@pytest.fixture
def own(demo_wh, tmp_path):
    """own(sql) changes a copy of the demo warehouse, at the default path."""
    path = shutil.copy(demo_wh.path, tmp_path / "flysearch.duckdb")

    def change(sql):
        with duckdb.connect(path) as connection:
            connection.execute(sql)
        return Warehouse(path)

    return change


def contents(folder):
    return {
        str(path.relative_to(folder)): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }


def test_parquet_holds_every_row_for_polars_and_pandas(demo_wh, tmp_path):
    out = tmp_path / "it's [data] 100%"
    cli("export", "--db", demo_wh.path, "--out", out)
    manifest = json.loads((out / "manifest.json").read_text())
    assert manifest["schema_version"] == demo_wh.table("alembic_version")[0]["version_num"]
    listed = {row["name"] for row in demo_wh.schema() if row["kind"] in ("table", "view")}
    assert {each["name"] for each in manifest["files"]} == listed
    for each in manifest["files"]:
        [(count,)] = demo_wh.query(f"select count(*) from {each['name']}").rows
        file = out / each["file"]
        shape = (count, len(each["columns"]))
        assert each["rows"] == count
        assert polars.read_parquet(file, glob=False).shape == shape
        assert pandas.read_parquet(file).shape == shape
    successes = pandas.read_parquet(out / "episode_outcomes.parquet")["success"].sum()
    assert successes == demo_wh.success(by="")[0]["successes"]


def test_parquet_has_no_type_that_spark_refuses(own, tmp_path):
    out = tmp_path / "data"
    own(ODD_TYPES).export(out)
    for file in out.glob("*.parquet"):
        for column in pyarrow.parquet.ParquetFile(file).schema:
            kind = json.loads(column.logical_type.to_json())
            assert kind["Type"] not in ("UUID", "JSON", "Time", "Interval", "Enum"), file
            assert kind.get("isSigned", True), file
            assert kind.get("timeUnit") != "nanoseconds", file
    [row] = polars.read_parquet(out / "odd.parquet").to_dicts()
    assert row["id"] == "6ccd780c-baba-1026-9564-5b8c656024db"
    assert (row["total"], row["tiny"], row["big"]) == (5, 200, Decimal(2**64 - 1))
    assert row["nested"] == {"a b": ["{}"], "n": 1}
    assert row["at_ns"].endswith(".123456789")
    assert pandas.read_parquet(out / "odd.parquet")["doc"][0] == '{"a": 1}'
    assert polars.read_parquet(out / "vast.parquet")["n"][0] == str(2**127 - 1)


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_text_formats_take_every_type(own, tmp_path, format):
    written = own(ODD_TYPES).export(tmp_path / "data", "odd", "vast", format=format)
    assert written.column("rows") == [1, 1]
    assert "2020-01-02T" in (tmp_path / "data" / f"odd.{format}").read_text()
    assert str(2**127 - 1) in (tmp_path / "data" / f"vast.{format}").read_text()


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers(wh, logs, tmp_path):
    write_run(logs / "=cmd()", [True], replies=["@SUM(1)\nmore", "<Action>FOUND</Action>"])
    wh.ingest(logs)
    cli("export", "runs", "MESSAGES", "episodes", "--out", "data", "--format", "csv")
    cli("export", "runs", "--out", "lines", "--format", "jsonl")

    def rows(name):
        with open(tmp_path / "data" / f"{name}.csv", newline="") as file:
            return list(csv.DictReader(file))

    assert rows("runs")[0]["name"] == "'=cmd()"
    assert "'@SUM(1)\nmore" in [row["text"] for row in rows("messages")]
    assert float(rows("episodes")[0]["end_z_m"]) == 8
    assert json.loads((tmp_path / "lines" / "runs.jsonl").read_text())["name"] == "=cmd()"
    manifest = json.loads((tmp_path / "data" / "manifest.json").read_text())
    counts = {each["name"]: each["rows"] for each in manifest["files"]}
    assert counts == {name: len(rows(name)) for name in ("runs", "messages", "episodes")}


@pytest.mark.parametrize("format", ["parquet", "csv"])
def test_own_tables_are_exported_and_a_broken_view_costs_only_itself(own, tmp_path, format):
    own(
        """
        create table "../up ""1"" " as select 1 as n; create table _hidden as select 2 as n;
        create schema mine; create table mine.runs as select 3 as n;
        create table gone (n int); create view a_broken as from gone; drop table gone;
        create view fails_late as select if(range < 9000, range, error('no')) from range(9999);
        """
    )
    done = cli("export", "--out", "data", "--format", format)
    manifest = json.loads((tmp_path / "data" / "manifest.json").read_text())
    files = {each["name"]: each["file"] for each in manifest["files"]}
    assert {'../up "1" ', "_hidden", "mine.runs", "runs", "success_by_run"} <= files.keys()
    assert sorted(files.values()) == sorted(p.name for p in tmp_path.glob(f"data/*.{format}"))
    assert all(name[0].isalnum() for name in files.values())
    assert [each["name"] for each in manifest["skipped"]] == ["a_broken", "fails_late"]
    assert "a_broken was left out" in done.stderr
    assert "a_broken cannot be" in cli("export", "a_broken", "--out", "other", code=1).stderr
    assert "episode_outcomes" in cli("export", "nope", "--out", "other", code=1).stderr
    assert not (tmp_path / "other").exists()


def test_a_second_export_replaces_only_the_first(demo_wh, tmp_path):
    out = tmp_path / "data"
    demo_wh.export(out, "runs", "episodes")
    (out / "runs.csv").write_text("mine")
    before = contents(out)
    with pytest.raises(WarehouseError, match=r"runs\.csv is in the way"):
        demo_wh.export(out, "runs", format="csv")
    assert contents(out) == before
    demo_wh.export(out, "runs", format="jsonl")
    assert {path.name for path in out.glob("[!.]*")} == {"runs.csv", "runs.jsonl", "manifest.json"}
    assert (out / "runs.csv").read_text() == "mine"


def fill(out, *names, kind="site", text="ours"):
    with output_folder(out, kind) as folder:
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)


def test_kinds_of_output_share_a_folder(tmp_path):
    out = tmp_path / "out"
    fill(out, "a/b/old", "index")
    fill(out, "a/data", kind="export")
    fill(out, "index")
    assert {name for name in contents(out) if name[0] != "."} == {"a", "a/data", "index"}
    with pytest.raises(WarehouseError, match="in the way"):
        fill(out, "index", kind="export")


def test_a_failure_while_moving_files_in_puts_the_old_ones_back(tmp_path, monkeypatch):
    out = tmp_path / "out"
    fill(out, "a", "z")
    before, real = contents(out), os.replace

    def replace(source, target):
        if str(source).endswith("new/z"):
            raise OSError(28, "No space left on device")
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)
    with pytest.raises(WarehouseError, match="No space left"):
        fill(out, "a", "b/c", "z", text="newer")
    assert contents(out) == before


def test_nothing_outside_the_folder_is_touched(tmp_path):
    out, elsewhere = tmp_path / "out", tmp_path / "elsewhere"
    fill(out, "sub/file")
    (out / "sub").rename(elsewhere)
    (out / "sub").symlink_to(elsewhere)
    with pytest.raises(WarehouseError, match="in the way"):
        fill(out, "sub/other")
    listed = ["sub/file", "../elsewhere/file", str(elsewhere / "file")]
    (out / ".flysearch-wh-site.json").write_text(json.dumps({"files": listed}))
    fill(out, "index")
    assert contents(elsewhere) == {"file": b"ours"}
