"""Programs written for a release keep working, and the data that it stored open whole."""

import tarfile
from pathlib import Path

import duckdb
import pytest
from released.surface import public_surface
from support import counts, write_run

HERE = Path(__file__).parent
RECORDED_AT = "/lab"  # the folder that `record.py` was given


@pytest.fixture(params=sorted(path.stem for path in HERE.glob("*.txt")))
def release(request):
    return request.param


@pytest.fixture
def old_wh(release, wh, tmp_path):
    """The release's warehouse, as it was written. Its logs are unpacked, but not where it knew."""
    with tarfile.open(HERE / f"{release}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    (tmp_path / "wh.duckdb").rename(wh.path)
    return wh


def test_all_that_a_release_offered_still_exists(release, wh, logs):
    wh.ingest(write_run(logs / "run", [1]))
    offered = set((HERE / f"{release}.txt").read_text().splitlines())
    assert len(offered) > 1000
    assert offered - public_surface(wh) == set()


def test_every_table_and_view_keeps_its_rows_without_the_logs(old_wh):
    with duckdb.connect(old_wh.path, read_only=True) as database:
        queries = [
            f"select columns({columns}) from {name} order by all"
            for name, columns in database.execute(
                "select name, column_names from (show all tables) "
                "where name not in ('alembic_version', 'installed_queries')"
            ).fetchall()
        ]
        before = {query: database.execute(query).fetchall() for query in queries}
    assert any("my_wins" in query and rows for query, rows in before.items())
    for query, rows in before.items():
        assert old_wh.query(query).rows == rows, query
    assert [row for row in old_wh.check() if row["check"] == "relations"] == []


@pytest.mark.parametrize("has_moved", [False, True])
def test_ingesting_its_logs_again_doubles_nothing(old_wh, tmp_path, has_moved):
    if not has_moved:
        with duckdb.connect(old_wh.path) as database:
            for table, column in (("sources", "path"), ("source_files", "path")):
                database.execute(
                    f"update {table} set {column} = replace({column}, ?, ?)",
                    [RECORDED_AT, str(tmp_path)],
                )
    columns = "run, model, agent, n, tags"
    before = [[row[key] for key in columns.split(", ")] for row in old_wh.runs()]
    added, _, _, removed, _ = counts(old_wh.ingest(tmp_path / "logs", prune=True))
    assert (added, removed) == (0, 0)
    assert [[row[key] for key in columns.split(", ")] for row in old_wh.runs()] == before
