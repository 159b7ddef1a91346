"""The empty warehouse that new ones are copied from."""

from pathlib import Path

from support import verdicts, write_run

from warehouse import Warehouse
from warehouse.store import template


def test_a_copied_warehouse_is_like_one_that_is_built(wh, logs, tmp_path, monkeypatch):
    assert Path(template.template_path()).exists(), "run `make generate`"
    wh.ingest(write_run(logs / "run", [1, 0]))
    monkeypatch.setattr(template, "PATTERN", "missing-*")
    built = Warehouse(tmp_path / "built.duckdb")
    built.ingest(logs / "run")
    assert wh.schema().rows == built.schema().rows
    assert verdicts(wh) == verdicts(built)
