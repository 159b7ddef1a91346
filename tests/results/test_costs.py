"""`costs`, its plot, and its parts of a report and a paper."""

import json

import pytest
from support import cli
from table_support import write_rows

from warehouse import Warehouse, WarehouseError
from warehouse.errors import UsageError
from warehouse.output.notes import of_kind

PER_SUCCESS = ("per_success", "per_success_low", "per_success_high")


def trials(model, costs, successes, **more):
    return [
        {"model": model, "task": task, "success": success, "cost": cost, "seconds": 2, **more}
        for task, (cost, success) in enumerate(zip(costs, successes, strict=True))
    ]


def solving(count, unscored=0):
    return [1] * count + [0] * (40 - count - unscored) + [""] * unscored


@pytest.fixture(scope="module")
def costly_wh(tmp_path_factory):
    """Each suite is one case."""
    folder, costs = tmp_path_factory.mktemp("costs"), [1, 2, 2, 3, 3, 4, 5, 8, 12, 20]
    rows = [
        *trials("a", costs, [1, 1, 0, 1, 1, 0, 1, 0, 0, 0], suite="reference"),
        *trials("a", [1, 3, "", "", 50], [1, 0, 1, 1, ""], suite="gaps"),
        *trials("b", [""] * 5, [1] * 5, suite="gaps"),
        *trials("a", [1, 4], [1, 0], suite="repeats"),
        *trials("a", [3], [0], suite="repeats"),
        *trials("a", [1] * 40, solving(30), suite="front"),
        *trials("b", [5] * 40, solving(10), suite="front"),
        *trials("c", [90] * 40, solving(30), suite="front"),
        *trials("d", [0] * 40, solving(0), suite="front"),
        *trials("a", [1] * 40, solving(30), suite="doubts"),
        *trials("b", [5] * 40, solving(8, unscored=22), suite="doubts"),
        *trials("a", ["", ""], [1, 0], suite="unpriced"),
    ]
    wh = Warehouse(folder / "wh.duckdb")
    wh.ingest(write_rows(folder / "t.csv", rows))
    return wh


def figures(row, *names):
    return tuple(row[name] for name in names)


def test_the_reference_values_through_the_command(costly_wh):
    shown = cli("costs", "--suite", "reference", "--db", costly_wh.path, "--format", "json")
    [row] = json.loads(shown.stdout)
    assert figures(row, "metric", "n", "total", "may_be_on_front") == ("cost", 10, 60, True)
    assert figures(row, "mean", "mean_low", "mean_high", *PER_SUCCESS) == pytest.approx(
        (6, 2.68591, 16.09781, 12, 3.79231, 68.70932), abs=1e-5
    )


def test_amounts_rest_on_the_known_trials_and_the_rate_on_all(costly_wh):
    names = ("n", "unknown", "total", "mean", "rate", "per_success", "may_be_on_front")
    table = costly_wh.costs(suite=["gaps", "unpriced"])
    assert [figures(row, *names) for row in table] == [
        (2, 2, 4, 2, 0.75, 4, True),
        (0, 5, None, None, 1, None, None),
    ]
    assert of_kind(table.notes, "unknown_amounts")[0].values == {"count": 7, "owners": ["a", "b"]}
    assert of_kind(table.notes, "unscored_amounts")[0].values["total"] == 50
    assert "unpriced" in of_kind(table.notes, "cells_without_amounts")[0]
    failed = costly_wh.costs(suite="gaps", unscored="fail")[0]
    assert figures(failed, *names) == pytest.approx((3, 2, 54, 18, 0.6, 54, True))


def test_repeats_are_averaged_within_their_task(costly_wh):
    [row] = costly_wh.costs(suite="repeats")
    assert figures(row, "n", "total", "mean", "rate", "per_success") == (3, 8, 3, 0.25, 12)


def test_only_an_entry_that_is_both_worse_and_dearer_leaves_the_front(costly_wh):
    names = ("may_be_on_front", "is_on_observed_front", "dominated_by")
    assert {row["model"]: figures(row, *names) for row in costly_wh.costs(suite="front")} == {
        "a": (True, True, []),
        "b": (False, False, ["a"]),
        "c": (True, False, []),
        "d": (True, True, []),
    }


def test_a_domination_does_not_depend_on_unscored_trials(costly_wh):
    assert costly_wh.costs(suite="doubts").column("may_be_on_front") == [True, True]
    assert costly_wh.costs(suite="doubts", unscored="fail").column("may_be_on_front") == [
        True,
        False,
    ]


def test_unknown_amounts_neither_raise_a_rate_nor_make_an_entry_cheap(wh):
    rows = [
        *trials("costs_only_successes", [1] * 10 + [""] * 30, solving(10)),
        *trials("dear", [2] * 40, solving(25)),
        *trials("one_unknown", [1] * 39 + [""], solving(40)),
    ]
    wh.ingest(write_rows("t.csv", rows))
    assert {row["model"]: figures(row, "rate", "mean", "dominated_by") for row in wh.costs()} == {
        "costs_only_successes": (0.25, 1, []),
        "dear": (0.625, 2, []),
        "one_unknown": (1, 1, []),
    }
    *points, _ = wh.plot("pareto").axes[0].lines
    assert {tuple(its.get_xydata()[0]) for its in points} == {(1, 0.25), (2, 0.625), (1, 1)}
    assert "unknown for 1 trial of" in " ".join(wh.costs(model="one_unknown").notes)


def test_each_panel_has_its_own_axis_which_can_hold_a_free_model(costly_wh):
    wide, single = costly_wh.plot("pareto", suite=["front", "reference"]).axes
    assert (wide.get_xscale(), wide.get_xlim()[0], single.get_xscale()) == ("symlog", 0, "linear")


def test_a_total_of_tokens_is_whole_and_prices_would_give_a_cost(wh):
    wh.ingest(write_rows("t.csv", trials("a", ["", ""], [1, 0], output_tokens=3)))
    assert " 6 " in wh.costs().render()
    with pytest.raises(WarehouseError, match="--prices"):
        wh.costs(metric="cost")


def test_the_best_amount_stands_in_for_cost_and_only_amounts_are_metrics(costly_wh):
    assert figures(costly_wh.costs(suite="unpriced")[0], "metric", "per_success") == ("seconds", 4)
    assert costly_wh.costs(suite="reference", metric="seconds")[0]["total"] == 20
    with pytest.raises(UsageError, match="take an amount"):
        costly_wh.costs(metric="score")
    with pytest.raises(WarehouseError, match="has a value for glimpses"):
        costly_wh.costs(metric="glimpses")


def test_ratings_have_a_mean_and_nothing_per_success(wh, tmp_path):
    rows = [{"task": task, "score": 3 + task, "suite": "rated", "cost": 2} for task in range(3)]
    rows += [{"task": 0, "score": 1, "suite": "bare", "cost": ""}]
    wh.ingest(write_rows(tmp_path / "t.csv", rows))
    assert figures(wh.costs()[0], "total", "rate", *PER_SUCCESS) == (6, None, None, None, None)
    with pytest.raises(WarehouseError, match="no success rate"):
        wh.plot("pareto")
    with pytest.raises(WarehouseError, match="--column cost=NAME"):
        wh.costs(suite="bare")


def test_the_seven_models_of_the_paper_by_glimpses(reference_wh, wh, tmp_path):
    """The reference values take both environments for one cell."""
    columns = "model, task, success, glimpses"
    flights = reference_wh.query(f"select {columns} from counted_trials where suite = 'FS-1'")
    wh.ingest(write_rows(tmp_path / "flights.csv", list(flights)))
    rows = {row["model"]: row for row in wh.costs()}
    assert figures(rows["GPT4o"], "mean", "mean_low", "mean_high", *PER_SUCCESS) == pytest.approx(
        (4.3275, 4.0857, 4.6135, 10.956, 9.435, 12.915), abs=1e-3
    )
    dominated = {model for model, row in rows.items() if not row["may_be_on_front"]}
    assert (len(rows), dominated) == (7, {"Qwen2-VL-72B", "InternVL", "Phi"})
    assert not rows["Sonnet"]["is_on_observed_front"]


def test_the_plot_has_the_table_s_points_and_marks_the_dominated(costly_wh):
    [axes] = costly_wh.plot("pareto", suite="front", model=["a", "b", "c"]).axes
    *points, front = axes.lines
    drawn = {tuple(its.get_xydata()[0]): its.get_mfc() == "white" for its in points}
    assert drawn == {(1, 0.75): False, (5, 0.25): True, (90, 0.75): False}
    assert (front.get_xydata().tolist(), axes.get_xscale()) == ([[1, 0.75]], "log")


def test_a_report_and_a_paper_have_the_costs(costly_wh, tmp_path):
    index = costly_wh.report(tmp_path / "site", suite="front", episodes=False)
    assert 'data-chart="pareto"' in index.read_text()
    [download] = (tmp_path / "site").rglob("costs.csv")
    assert download.read_text() == costly_wh.costs(suite="front").render("csv")
    costly_wh.paper(tmp_path / "paper", suite="front", parts="costs")
    assert "1.33" in (tmp_path / "paper" / "tables" / "costs.tex").read_text()
    assert (tmp_path / "paper" / "figures" / "costs.pdf").exists()
