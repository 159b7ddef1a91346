"""Programs that follow a release's manual keep working, and the data that it stored open whole."""

import re
import shutil
import tarfile
from pathlib import Path

import duckdb
import pytest
from released.surface import offered
from support import PROJECT, counts, run_sizes, write_run

from warehouse import Warehouse

HERE = Path(__file__).parent
RECORDED_AT = "/lab"  # the folder that `record.py` was given
# The macros, views and columns that were promised, and then removed on purpose.
REMOVED = (
    "eval_results.has_run_id",
    "eval_results.series",
    "sources.is_default_run",
    "sources.series",
    "table_entries",
    "table_rows.row_digest",
    "table_rows.row_key",
)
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
    "0009": """
        -- With another digest, a sample gets its choices when its log is read again.
        update inspect_samples set content_digest = xor(content_digest, 1);

        -- All epochs of a sample share its episode.
        set variable samples = (
            select list(corrected) from (
                select * replace (
                    (dense_rank() over (partition by run_id order by task) - 1)::integer as episode
                )
                from inspect_trials_at()
            ) as corrected
        );
        create or replace macro inspect_trials_at(scorer_name := null) as table
            select unnest(getvariable('samples'), recursive := true);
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


def promises(release):
    return set((HERE / f"{release}.txt").read_text().splitlines())


def is_removed(line):
    return any(re.match(rf"sql {re.escape(name)}\b", line) for name in REMOVED)


def test_all_that_a_release_promised_still_exists(release, wh, logs):
    wh.ingest(write_run(logs / "run", [1]))
    assert len(promises(release)) > 1000
    assert [line for line in promises(release) - offered(wh) if not is_removed(line)] == []


@pytest.mark.parametrize("name", REMOVED)
def test_the_changelog_names_what_was_removed(name):
    assert f"`{name}`" in (PROJECT / "CHANGELOG.md").read_text()


def test_no_promised_view_or_macro_is_called_internal(release):
    hidden = {*PROJECT.glob("queries/internal/*.sql"), *PROJECT.glob("queries/sources/*/*.sql")}
    assert hidden
    assert {f"sql {file.stem}" for file in hidden} & promises(release) == set()


def lasting_relations(database, release):
    """Return the columns of each table, public view and view of the user's own."""
    installed = database.execute("select name from installed_queries").fetchall()
    promised = promises(release)
    internal = {name for (name,) in installed if f"sql {name}" not in promised}
    relations = database.execute("select name, column_names from (show all tables)").fetchall()
    return {
        name: [column for column in columns if f"{name}.{column}" not in REMOVED]
        for name, columns in relations
        if name not in (*internal, *REMOVED, "alembic_version", "installed_queries")
    }


def test_tables_and_public_views_keep_their_rows_without_the_logs(old_wh, release, tmp_path):
    with duckdb.connect(shutil.copy(old_wh.path, tmp_path / "corrected.duckdb")) as database:
        database.execute(CORRECTIONS.get(release, ""))
        queries = [
            f"select columns({columns}) from {name} order by all"
            for name, columns in lasting_relations(database, release).items()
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
    tables = tmp_path.glob("logs/*.csv")  # a table in a new place is read only if it is named
    added, _, _, removed, _ = counts(old_wh.ingest(tmp_path / "logs", *tables, prune=True))
    assert (added, removed) == (0, 0)
    assert [[row[key] for key in columns.split(", ")] for row in old_wh.runs()] == before


def test_its_warehouse_can_be_merged_into_a_new_one(old_wh, tmp_path):
    new = Warehouse(tmp_path / "new.duckdb")
    new.ingest(old_wh.path)
    for archived in (False, True):
        assert run_sizes(new, archived=archived) == run_sizes(old_wh, archived=archived)
    assert len(new.table("trial_notes")) == len(old_wh.table("trial_notes"))


def test_a_user_s_indexes_do_not_block_the_upgrade(old_wh):
    with duckdb.connect(old_wh.path) as database:
        database.execute(
            "create index by_task on eval_results (task_id); "
            "create index by_series on eval_results (series)"
        )
    assert old_wh.query("select index_name from duckdb_indexes()").rows == [("by_task",)]
