"""Writing a site in batches gives the same data as writing it at once."""

from warehouse.reports.site import episodes, trial_views
from warehouse.reports.site.draft import read_script
from warehouse.reports.site.packing import PackedRows


def test_a_column_may_begin_and_end_in_any_batch():
    rows = PackedRows({"x"})
    rows.add([{"x": 0.0, "name": None}, {"x": 0}])
    rows.add([{"x": 0.1 + 0.2, "name": "a,*"}, {"x": float("nan"), "name": "b"}])
    rows.add([{"other": ""}])
    assert rows.as_data() == {
        "length": 5,
        "cells": {"x": "0*2,0.30000000000000004,,", "name": "*2,0,1,"},
        "labels": {"name": ["a,*", "b"]},
    }


def test_small_batches_change_nothing(four_sources, tmp_path, monkeypatch, page):
    wh, site = four_sources
    everything = """async () => {
      const { episodes } = await Data.index();
      return Promise.all(episodes.map((each) => Data.details(each.id)));
    }"""
    page.goto(site)
    whole = page.evaluate(everything)
    monkeypatch.setattr(trial_views, "_BATCH_TRIALS", 2)
    monkeypatch.setattr(episodes, "_DIRECTORY_EPISODES", 2)
    index = wh.report(tmp_path / "site")
    assert read_script(index.parent / "data/contents.js")["directory_files"] == 6
    page.goto(index.as_uri())
    assert page.evaluate(everything) == whole
    assert len(whole) == 11 and all(each["reason"] for each in whole)
