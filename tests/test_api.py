"""How the methods of `Warehouse` can be called."""

import pytest
from support import write_run

from warehouse import Warehouse, WarehouseError

METHODS = [name for name in dir(Warehouse) if not name.startswith("_")]
JOB = 'logs = "logs"\n[tables]\nnames = "runs"\n'


@pytest.mark.parametrize("method", METHODS)
def test_every_method_refuses_an_unknown_keyword_before_it_does_anything(wh, tmp_path, method):
    with pytest.raises(WarehouseError, match=rf"{method}\(\) has no keyword colour"):
        getattr(wh, method)(colour="red")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("method", "wrong", "right"),
    [
        ("ingest", "modle", "Did you mean model?"),
        ("ingest", "path", "Give its paths as plain arguments"),
        ("watch", "intervall", "Did you mean interval?"),
        ("label", "tag", "Did you mean tags?"),
        ("success", "group_by", "Its keywords are: by, "),
        ("leaderboard", "benchmark_versions", "Did you mean benchmark_version?"),
        ("report", "no_images", "Did you mean images?"),
        ("run_job", "on_notes", "Did you mean on_note?"),
    ],
)
def test_the_error_names_the_right_keyword(wh, method, wrong, right):
    with pytest.raises(WarehouseError) as error:
        getattr(wh, method)(**{wrong: 1})
    assert right in str(error.value)


def test_the_constructor_names_its_keywords():
    with pytest.raises(WarehouseError, match="Its keywords are: path, wait"):
        Warehouse(db="x.duckdb")


def test_a_job_that_names_no_warehouse_runs_on_the_handles(tmp_path, logs):
    write_run(logs / "run", [1])
    (tmp_path / "job.toml").write_text(JOB)
    wh = Warehouse("mine.duckdb")
    assert wh.run_job("job.toml").is_new
    assert wh.runs().column("run") == ["run"]
    assert not (tmp_path / "flysearch.duckdb").exists()
    with pytest.raises(WarehouseError, match="Set `warehouse` in the job file"):
        wh.schedule_job("job.toml")


def test_a_job_for_another_warehouse_runs_only_on_a_handle_without_a_path(tmp_path, logs):
    write_run(logs / "run", [1])
    (tmp_path / "job.toml").write_text(f'warehouse = "other.duckdb"\n{JOB}')
    with pytest.raises(WarehouseError, match=r"other\.duckdb, but this handle is for .*mine"):
        Warehouse("mine.duckdb").run_job("job.toml")
    assert list(tmp_path.glob("*.duckdb")) == []
    assert Warehouse.run_job("job.toml").is_new
    assert not Warehouse().run_job("job.toml").is_new
    assert not Warehouse("other.duckdb").run_job("job.toml").is_new


def test_a_new_job_file_names_the_handles_warehouse(logs):
    wh = Warehouse('data/my "own".duckdb')
    assert 'warehouse = "data/my \\"own\\".duckdb"' in wh.init_job().read_text()
    assert "report --config" in wh.schedule_job("job.toml")
