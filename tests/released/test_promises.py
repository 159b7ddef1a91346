"""Programs written for a release keep working, and the data that it stored open whole."""

import shutil
import tarfile
from pathlib import Path

import duckdb
import pytest
from released.surface import public_surface
from support import counts, write_run

HERE = Path(__file__).parent
RECORDED_AT = "/lab"  # the folder that `record.py` was given
# What the upgrade changes on purpose, as statements for the release's own tables.
CORRECTIONS = {
    "0003": """
        -- The human interface logs no collisions and no corrections, so their counts are unknown.
        alter table episodes alter collisions drop not null;
        alter table episodes alter corrections drop not null;
        alter table episodes alter last_corrections drop not null;
        update episodes set collisions = null, corrections = null, last_corrections = null
        where layout = 'human';

        -- A dialogue that ends without a reply does not end in an unparsable one.
        create or replace macro inferred_ending(
            layout, suite, glimpses, last_action, is_answered, has_decimals, last_corrections
        ) as case
            when not is_answered then 'unknown'
            when last_action = 'claim' then 'claimed'
            when last_action = 'invalid' then 'unparsable_reply'
            when last_corrections >= 4 then 'out_of_corrections'
            when glimpses >= 10 then 'out_of_glimpses'
        end;
    """,
}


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


def test_every_table_and_view_keeps_its_rows_without_the_logs(old_wh, release, tmp_path):
    with duckdb.connect(shutil.copy(old_wh.path, tmp_path / "corrected.duckdb")) as database:
        database.execute(CORRECTIONS.get(release, ""))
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
