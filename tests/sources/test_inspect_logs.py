"""The logs of Inspect AI: real ones against Inspect's figures, and synthetic ones for the rest."""

import json
import shutil
import tarfile

import pytest
from inspect_support import sample, write_log
from support import cli, counts, file_state, rates

from warehouse import Warehouse, WarehouseError
from warehouse.sources.inspect.records import score_of


@pytest.fixture(scope="session")
def real_logs(reference, built_once):
    def unpack(folder):
        with tarfile.open(reference / "inspect-logs.tar.xz") as tar:
            tar.extractall(folder, filter="data")

    return built_once("inspect-logs", unpack) / "inspect"


@pytest.fixture(scope="session")
def real_wh(real_logs, built_once):
    folder = built_once("inspect-wh", lambda to: Warehouse(to / "wh.duckdb").ingest(real_logs))
    return Warehouse(folder / "wh.duckdb")


def assert_as_inspect_says(wh, expected):
    of_run = f"where ends_with(run, '_{expected['task_id']}')"
    trials = wh.query(f"from inspect_trials {of_run}")
    assert len(trials) == expected["samples"]
    assert sum(row["error"] is not None for row in trials) == expected["errored"]
    assert sum(row["total_tokens"] or 0 for row in trials) == expected["tokens"]
    for row in trials:
        labels = (expected["task"], str(expected["task_version"]), expected["model"])
        assert (row["suite"], row["benchmark_version"], row["model"]) == labels
        assert row["is_unfinished"] == (expected["status"] != "success")
    if trials:
        assert set(trials.column("repeat")) == set(range(expected["epochs"] or 1))
    if not expected["scorers"]:
        assert all(row["success"] is None for row in trials)
    for scorer, figures in expected["scorers"].items():
        [(scored, correct, mean)] = wh.query(
            "select count(success), count(*) filter (success), avg(score) "
            f"from inspect_trials_at(scorer_name := '{scorer}') {of_run}"
        ).rows
        assert (scored, correct) == (figures["scored"], figures["correct"])
        assert mean == pytest.approx(figures["mean"], abs=1e-6)
        if metrics := expected["inspect_metrics"].get(scorer):
            assert mean == pytest.approx(metrics["accuracy"], abs=1e-6)


def test_every_real_log_gives_inspects_own_figures(real_wh, real_logs, wh):
    logs = json.loads((real_logs / "expected.json").read_text())
    assert len(logs) == 19
    errors = {row["run"].rpartition("_")[2]: row["sem"] for row in real_wh.success("run")}
    for name, expected in logs.items():
        if expected["status"] == "error":  # its retry stands, so it is read on its own
            wh.ingest(real_logs / name)
            assert_as_inspect_says(wh, expected)
            continue
        assert_as_inspect_says(real_wh, expected)
        if expected["samples"] > 1 and expected["inspect_metrics"]:
            first = next(iter(expected["inspect_metrics"].values()))
            assert errors[expected["task_id"]] == pytest.approx(first["stderr"], abs=1e-6)
    assert not real_wh.table("ingest_problems")


def test_real_logs_are_not_read_again(real_wh, real_logs):
    before = file_state(real_wh.path)
    assert counts(real_wh.ingest(real_logs)) == (0, 0, 1001, 0, 0)
    assert file_state(real_wh.path) == before


def test_metadata_become_parameters_even_where_an_old_summary_lacks_them(real_wh):
    by_topic = rates(real_wh, "param.topic", suite="sums_errors")
    assert "small" in by_topic and None not in by_topic
    assert [sum(column) for column in zip(*by_topic.values(), strict=True)] == [18, 36, 4]
    assert None not in rates(real_wh, "param.label_confidence", run="*_mj7khq*")


def test_models_and_versions_are_compared_by_sample(real_wh):
    [row] = real_wh.compare("mockllm/strong", "mockllm/weak", benchmark_version="1")
    assert row["difference"] == pytest.approx((109 - 75) / 180)
    assert len(real_wh.leaderboard(suite="sums")) == 4
    assert real_wh.versions(suite="sums")


def test_no_real_log_states_another_figure_than_ours(real_wh):
    assert "stated_figure" not in real_wh.check().column("check")


def test_show_gives_the_sample_and_its_log(real_wh, real_logs):
    text = cli("show", "sums_scorers_*/q3", "--db", real_wh.path).stdout
    for part in (
        "Input\n  What is 3 + 3?",
        "Target\n  6",
        "Answer (match)\n",
        "(decides)",
        "graded",
    ):
        assert part in text
    assert str(next((real_logs / "scripted" / "scorers").iterdir())) in text
    assert "provider timed out" in real_wh.show("sums_errors_*/q11")


def test_the_scorer_is_chosen_at_ingest_and_remembered(wh, real_logs, logs):
    [original] = (real_logs / "scripted" / "scorers").iterdir()
    logs.mkdir(exist_ok=True)
    log = shutil.copy(original, logs / "log.eval")
    with pytest.raises(WarehouseError, match="one of: match, includes, graded"):
        wh.ingest(log, scorer="best")
    cli("ingest", log, "--scorer", "includes", "--db", wh.path)
    log.touch()
    wh.ingest(logs)
    assert rates(wh, "suite") == {"sums_scorers": (31, 40, 0)}
    assert counts(wh.ingest(log, scorer="")) == (0, 40, 0, 0, 0)
    assert rates(wh, "suite") == {"sums_scorers": (23, 40, 0)}
    assert not wh.runs(archived=True)


def test_a_question_can_pick_another_scorer(real_wh):
    assert rates(real_wh, "suite", suite="sums_scorers", scorer="includes") == {
        "sums_scorers": (31, 40, 0)
    }
    with pytest.raises(WarehouseError, match=r"no scorer 'best'.*includes"):
        real_wh.success(scorer="best")


@pytest.mark.parametrize("order", [("first", "retry"), ("retry", "first")])
def test_the_later_log_stands_in_whichever_order_they_come(wh, logs, order):
    first = [sample(1, "C"), sample(2, "C"), sample(3, None, error={"message": "timeout"})]
    write_log(logs / "first.eval", first, status="error")
    write_log(logs / "retry.json", [sample(n, "CICC"[n - 1]) for n in (1, 2, 3, 4)], minute=1)
    for name in order:
        wh.ingest(next(logs.glob(f"{name}.*")))
    (logs / "first.eval").touch()
    wh.ingest(logs)
    assert rates(wh) == {"sums_m_T1": (3, 4, 0)}
    assert not any(wh.table("trials").column("is_unfinished"))


def test_a_running_log_is_flagged_until_it_ends_and_counts_once_after_a_move(wh, logs):
    write_log(logs / "log.eval", [sample(1), sample(2, "I")], status="started")
    assert "still running" in wh.ingest(logs).notes[0]
    assert wh.table("trials").column("is_unfinished") == [True, True]
    (logs / "log.eval").unlink()
    write_log(logs / "moved.eval", [sample(1), sample(2, "I"), sample(3, "P")])
    assert counts(wh.ingest(logs, prune=True)) == (1, 2, 0, 0, 0)
    assert wh.query("select success, score, is_unfinished from trials order by task").rows == [
        (True, 1, False),
        (False, 0, False),
        (False, 0.5, False),
    ]
    assert len(wh.table("inspect_logs")) == 1


def test_damage_is_named_and_costs_only_what_it_touches(wh, logs):
    cut = write_log(logs / "cut.json", [sample(1), sample(2)], task_id="cut")
    cut.write_text(cut.read_text()[:-40])
    odd = [sample(1, "excellent"), sample(2, epoch="one"), sample(3, float("nan")), sample(4)]
    write_log(logs / "odd.json", odd, task_id="odd")
    whole = write_log(logs / "half.eval", [sample(1)], task_id="half")
    whole.write_bytes(whole.read_bytes()[:300])
    (logs / "settings.json").write_text('{"eval": {"batch": 4}}')
    messages = "\n".join(f"{path}: {text}" for path, text, _ in wh.ingest(logs).problem_list)
    assert rates(wh) == {"sums_m_cut": (1, 1, 0), "sums_m_odd": (1, 1, 2)}
    for part in ("cut.json: line 28", "half.eval: is not a whole", '"excellent"', "$.epoch"):
        assert part in messages
    assert "settings.json" not in messages


def test_a_scorer_with_several_values_goes_by_its_first_unless_another_is_picked(wh, logs):
    log = write_log(logs / "log.eval", [sample(1, {"a": "C", "b": 0}), sample(2, {"a": 1, "b": 1})])
    wh.ingest(log)
    assert rates(wh) == {"sums_m_T1": (2, 2, 0)}
    wh.ingest(log, scorer="match.b")
    assert rates(wh) == {"sums_m_T1": (1, 2, 0)}


@pytest.mark.parametrize(
    ("values", "score"),
    [
        (["C", True, 1, "1.0", "yes", "True"], 1),
        (["I", "N", False, 0, "0", "No", "false"], 0),
        (["P", 0.5, "0.5"], 0.5),
        (["good", None, "nan", [1], {"a": 1}, 10**400], None),
    ],
)
def test_values_are_numbers_as_in_inspect(values, score):
    assert {score_of(value) for value in values} == {score}
