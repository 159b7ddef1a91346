"""The SQLAlchemy models, the session, and DataFrames going in and out."""

import json
import re
import shutil

import duckdb
import pandas
import polars
import pyarrow
import pytest
import sqlalchemy as sa
from support import PROJECT, cli, file_state, payload, write_episode, write_lines, write_run

from warehouse import Table, WarehouseError, models
from warehouse.models import Base, Episode, EpisodeOutcome, EvalResult, Glimpse, Run, Trial
from warehouse.output.dataframes import to_dataframe


@pytest.fixture
def filled(wh, logs):
    """Three flights, of which one has no prompt, and two evaluations."""
    write_run(logs / "flights", [1, 0])
    (write_episode(logs / "flights" / "2", seed=2) / "simple_conversation.json").unlink()
    results = [payload(1, 0, extra=["x"], run_id="evals"), payload(1, run_id="evals")]
    write_lines(logs / "results.jsonl", *results)
    wh.ingest(logs)
    return wh


def test_relationships_lead_from_a_run_to_its_parts_and_back(filled):
    with filled.session() as session:
        run = session.scalars(sa.select(Run).filter_by(name="flights")).one()
        assert [episode.episode for episode in run.episodes] == [0, 1, 2]
        episode = run.episodes[1]
        assert [glimpse.z_m for glimpse in episode.glimpses] == [50, 40]
        assert episode.glimpse_count == 2
        assert episode.glimpses[0].episode.run is run
        assert (episode.scenario.seed, episode.parameters.parameters["seed"]) == (1, "1")
        assert "crowd" in episode.prompt.text
        assert run.episodes[2].prompt is None
        assert episode.messages[-1].action == "claim"
        result = session.scalars(sa.select(EvalResult).order_by(EvalResult.result_id)).first()
        expected = {each.action.action_name: each.is_matched for each in result.expected_actions}
        assert expected == {"f0": True, "f1": False}
        assert [each.action.action_type for each in result.extra_actions] == ["x"]
        assert repr(run) == f"Run(run_id={run.run_id})"


def test_every_model_and_relationship_can_be_queried(filled):
    with filled.session() as session:
        for name in set(models.__all__) - {"Base"}:
            model = getattr(models, name)
            rows = session.scalars(sa.select(model)).unique().all()
            assert len(rows) == len(filled.table(model.__tablename__)), name
            for relationship in sa.inspect(model).relationships:
                session.execute(sa.select(model).join(relationship.class_attribute)).all()


def test_joins_need_no_condition(filled):
    lowest = sa.select(sa.func.min(Glimpse.z_m)).join(Episode).join(EpisodeOutcome)
    rates = sa.select(Run.kind, sa.func.avg(Trial.success.cast(sa.Integer))).join(Trial)
    with filled.session() as session:
        assert session.scalar(lowest.where(~EpisodeOutcome.success)) == 40
        assert dict(session.execute(rates.group_by(Run.kind)).all()) == {
            "flights": pytest.approx(2 / 3),
            "evaluations": 0.5,
        }


@pytest.mark.parametrize("model", [Trial, EpisodeOutcome])
def test_the_model_of_a_view_has_its_columns_and_is_no_table(filled, model):
    with filled.session() as session:
        view = sa.Table(model.__tablename__, sa.MetaData(), autoload_with=session.connection())
    assert {c.name: str(c.type) for c in model.__table__.c} == {c.name: str(c.type) for c in view.c}
    assert model.__tablename__ not in Base.metadata.tables


def test_a_session_cannot_write(filled):
    before = file_state(filled.path)
    with filled.session() as session:
        session.scalars(sa.select(Run)).first().name = "other"
        with pytest.raises(WarehouseError, match="read-only"):
            session.commit()
    with filled.session() as session, pytest.raises(sa.exc.DBAPIError, match="read-only"):
        session.execute(sa.delete(Episode))
    assert file_state(filled.path) == before


def test_a_session_keeps_its_data_during_an_ingest_and_the_next_sees_the_latest(filled, logs):
    count = sa.select(sa.func.count()).select_from(Trial)
    with filled.session() as first:
        filled.ingest(write_run(logs / "later", [1], first_seed=9))
        with filled.session() as second:
            assert (first.scalar(count), second.scalar(count)) == (5, 6)
    duckdb.connect(filled.path).close()  # this would fail if a session still held the file


def test_a_query_inside_a_loop_does_not_end_the_outer_result(filled):
    with filled.session() as session:
        outer = session.execute(sa.text("from range(3)"))
        assert [session.scalar(sa.select(sa.literal(n))) for (n,) in outer] == [0, 1, 2]


def test_reflection_finds_tables_views_relations_and_the_users_own(filled):
    with duckdb.connect(filled.path) as database:
        database.execute(
            "create schema lab; "
            "create table lab.runs as select 1.5 as cost, [1, 2] as seeds, date '2025-01-02' as day"
        )
    with filled.session() as session:
        inspector = sa.inspect(session.connection())
        assert set(inspector.get_table_names()) == {*Base.metadata.tables, "alembic_version"}
        assert "trials" in inspector.get_view_names()
        assert inspector.get_schema_names() == ["lab", "main"]
        assert not inspector.has_table("nothing")
        with pytest.raises(sa.exc.NoSuchTableError):
            inspector.get_columns("nothing")
        reflected = sa.MetaData()
        reflected.reflect(session.get_bind(), views=True)
        assert reflected.tables["glimpses"].c.episode_id.references(
            reflected.tables["episodes"].c.episode_id
        )
        own = pandas.read_sql_table("runs", session.connection(), schema="lab")
    assert own.values.tolist() == [[1.5, [1, 2], pandas.Timestamp("2025-01-02")]]


def test_pandas_reads_every_table_and_view(filled):
    with filled.session() as session:
        inspector = sa.inspect(session.connection())
        for name in inspector.get_table_names() + inspector.get_view_names():
            frame, table = pandas.read_sql_table(name, session.connection()), filled.table(name)
            assert (tuple(frame.columns), len(frame)) == (table.columns, len(table)), name
        exact = pandas.read_sql_table("episodes", session.bind, dtype_backend="numpy_nullable")
    assert set(exact.prompt_id.dropna()) == set(filled.table("prompts").column("prompt_id"))


def test_the_models_create_no_foreign_key_in_a_database():
    from warehouse.store.dialect import engine_on

    with duckdb.connect() as database:
        Base.metadata.create_all(engine_on(database))
        kinds = database.execute("select constraint_type from duckdb_constraints()").fetchall()
    assert set(kinds) == {("PRIMARY KEY",), ("NOT NULL",)}


@pytest.mark.parametrize("make", [pandas.DataFrame, polars.DataFrame, pyarrow.table])
def test_a_query_joins_a_dataframe_by_name(filled, make):
    costs = make({"run": ["flights", "evals"], "usd": [2, 10]})
    sql = "select sum(usd) from trials join costs using (run) where usd > $least"
    assert filled.query(sql, {"least": 0}, costs=costs).rows == [(26,)]
    assert filled.query(sql, {"least": 5, "costs": costs}).rows == [(20,)]
    with pytest.raises(WarehouseError, match="costs does not exist"):
        filled.query("from costs")
    with pytest.raises(WarehouseError, match="another name"):
        filled.query("from trials", Runs=costs)
    with pytest.raises(WarehouseError, match="Did you mean parameters"):
        filled.query("select ?", params=[1])


def test_integers_reach_pandas_exactly():
    rows = [(2**62 + 1, 2**70 + 1, 1, 0.5), (None, None, 2, None)]
    frame = to_dataframe(("id", "id", "n", "rate"), rows)
    assert list(map(str, frame.dtypes)) == ["Int64", "object", "int64", "float64"]
    assert (frame.iat[0, 0], frame.iat[0, 1]) == (2**62 + 1, 2**70 + 1)
    assert list(to_dataframe(("id",), []).columns) == ["id"]


def test_safe_json_survives_a_reader_that_uses_doubles(filled):
    row = (7, 3, 2**53 - 1, -(2**53) - 1, [{"task_id": 1}], True, None)
    table = Table(("run_id", "n", "small", "large", "nested", "has_run_id", "prompt_id"), [row])
    [safe] = json.loads(table.render("json-safe"), parse_int=float)
    assert list(safe.values()) == [
        *("7", 3, 2**53 - 1, "-9007199254740993", [{"task_id": "1"}], True, None)
    ]
    assert tuple(json.loads(table.render("json"))[0].values()) == row
    cli("export", "scenarios", "--out", "data", "--format", "jsonl-safe")
    with open("data/scenarios.jsonl") as lines:
        ids = {int(json.loads(line, parse_int=float)["scenario_id"]) for line in lines}
    assert ids == set(filled.table("scenarios").column("scenario_id"))


def test_the_manuals_examples_run(demo_wh):
    shutil.copy(demo_wh.path, "flysearch.duckdb")
    blocks = re.findall(r"```python\n(.*?)```", (PROJECT / "docs/library.md").read_text(), re.S)
    names = {}
    exec("\n".join(blocks), names)
    assert sum(names["costs"].column("usd")) == pytest.approx(0.02 * len(names["frame"]))
