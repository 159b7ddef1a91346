"""`compare`: reference values, sides, repeats, warnings and the gate."""

import shutil

import pytest
from support import PROMPT, cli, cli_rows, write_episode, write_run

from warehouse import Action, AgentEvalResult, Warehouse, WarehouseError
from warehouse.stats import compare_paired, compare_unpaired

CONTRACT = "suite environment paired n only_a only_b rate_a rate_b difference ci_low ci_high"
NEW_PROMPT = f"{PROMPT}\nYou must return only one action per response."


def notes(table):
    return "\n".join(table.notes)


@pytest.mark.parametrize(
    ("a", "b", "cell", "counts", "figures"),
    [
        ("Gemini", "Sonnet", ("FS-1", "city"), (42, 20), (0.11, 0.0328, 0.1851, 0.00515)),
        ("Gemini", "Sonnet", ("FS-1", "forest"), (29, 48), (-0.095, -0.1793, -0.0088, 0.03079)),
        ("Claude35", "GPT4o", ("FS-2", "city"), (12, 6), (0.03, -0.0135, 0.0729, 0.16707)),
    ],
)
def test_reference_values(reference_wh, a, b, cell, counts, figures):
    [row] = [r for r in reference_wh.compare(a, b) if (r["suite"], r["environment"]) == cell]
    assert list(row)[:13] == [*CONTRACT.split(), "p_value", "p_adjusted"]
    assert (row["paired"], row["n"], row["only_a"], row["only_b"]) == (True, 200, *counts)
    found = [row[name] for name in ("difference", "ci_low", "ci_high", "p_value")]
    assert found == pytest.approx(figures, abs=5e-5)


def test_a_row_lost_to_holm_needs_more_scenarios_than_it_has(reference_wh):
    table = reference_wh.compare("Gemini", "Sonnet")
    city, forest = table[0], table[1]
    assert (city["verdict"], city["needed"]) == ("a_better", None)
    assert forest["p_value"] < 0.05 < forest["p_adjusted"] == pytest.approx(3 * forest["p_value"])
    assert forest["verdict"] == "inconclusive"
    assert forest["needed"] > forest["n"]
    assert forest["detectable"] > abs(forest["difference"])
    assert table.verdict.startswith("Gemini is significantly better than Sonnet on FS-1 city;")


def test_a_model_a_run_a_glob_and_a_selector_name_the_same_side(reference_wh):
    sides = ["GPT4o", "GPT4o-CityNew", "GPT4o-City*", "model=GPT4o, version=1.0,environment=city"]
    tables = [reference_wh.compare(side, "Gemini-CityNew").rows for side in sides]
    assert len(tables[0]) == 2
    assert all(rows == tables[0] for rows in tables)


def test_by_replaces_the_rows_and_keeps_to_shared_cells(reference_wh):
    table = reference_wh.compare("GPT4o", "Gemini", by="height")
    assert table.column("height")[::7] == ["30 - 40", "100 - 110"]
    assert sum(table.column("n")) == 600
    assert not any(table.column("unshared_a"))
    assert "only GPT4o has FS-2 city" in notes(table)
    assert reference_wh.compare("GPT4o", "Gemini", by="").column("n") == [600]


def test_discordant_scenarios_point_at_episodes(reference_wh):
    table = reference_wh.discordant("Claude35", "GPT4o")
    assert table.column("solved_by") == ["Claude35"] * 12 + ["GPT4o"] * 6
    sql = "select run, episode from episode_outcomes where success"
    won = set(reference_wh.query(sql).rows)
    for row in table:
        assert ((row["run_a"], row["episode_a"]) in won) == (row["solved_by"] == "Claude35")
        assert ((row["run_b"], row["episode_b"]) in won) == (row["solved_by"] == "GPT4o")


@pytest.mark.parametrize(
    ("a", "b", "options", "message"),
    [
        ("gpt4o", "Gemini", {}, "Did you mean GPT4o\\?\nModels: Claude35, Gemini, GPT4o"),
        ("model=GPT4o,version=9", "Gemini", {}, "Values of benchmark_version: 1.0, unknown"),
        ("model=Nobody", "Gemini", {}, "Values of model: Claude35"),
        ("colour=red", "Gemini", {}, "a selector's keys are run, model"),
        ("GPT4o", "GPT4o-CityNew", {}, "overlap: 300 results"),
        ("GPT4o", "suite=FS-2", {}, "overlap: 200 results"),
        ("GPT4o", "Gemini", {"model": "GPT4o"}, "--model applies to both sides"),
        ("GPT4o", "Gemini", {"by": "model"}, "no model in common"),
    ],
)
def test_bad_sides_say_what_to_do(reference_wh, a, b, options, message):
    with pytest.raises(WarehouseError, match=message):
        reference_wh.compare(a, b, **options)


def test_unshared_and_unscored_are_counted(wh, logs):
    write_run(logs / "a", [1, 1, 0, 1, 1, 1])
    write_run(logs / "b", [0, 1, 1, 0], first_seed=2)
    write_episode(logs / "b" / "4", seed=40)
    (write_episode(logs / "a" / "6", seed=6) / "object_bbox.txt").unlink()
    wh.ingest(logs)
    [row] = table = wh.compare("a", "b")
    assert (row["n"], row["only_a"], row["only_b"], row["rate_a"]) == (4, 1, 0, 0.75)
    assert [row[f"{x}_{side}"] for x in ("unshared", "unscored") for side in "ab"] == [2, 1, 1, 0]
    assert "only a has, left out of paired rows: 2" in notes(table)
    assert "Unscored episodes of a" in notes(table)


def test_repeats_are_averaged_within_the_scenario(wh, logs):
    write_run(logs / "a-City-1", [1, 1, 0])
    write_run(logs / "a-City-2", [1, 0, 0])
    write_run(logs / "b-City", [0, 1, 0])
    wh.ingest(logs)
    [row] = wh.compare("a", "b", replicate="none")
    expected = compare_paired({(2, 2, 0, 1): 1, (1, 2, 1, 1): 1, (0, 2, 0, 1): 1})
    assert (row["n"], row["only_a"], row["only_b"], row["episodes_a"]) == (3, 1, 1, 6)
    assert (row["ci_low"], row["p_value"]) == pytest.approx((expected.ci_low, expected.p_value))


def test_sides_without_shared_scenarios_are_unpaired(wh, logs):
    write_run(logs / "a", [1, 1, 1, 0])
    write_run(logs / "b", [1, 0, 0], first_seed=50)
    wh.ingest(logs)
    [row] = table = wh.compare("a", "b")
    expected = compare_unpaired({(1, 1): 3, (0, 1): 1}, {(1, 1): 1, (0, 1): 2})
    assert (row["paired"], row["n"], row["only_a"]) == (False, 7, None)
    assert (row["ci_low"], row["p_value"]) == pytest.approx((expected.ci_low, expected.p_value))
    assert "Unpaired, since the sides share no scenario" in notes(table)
    assert not wh.discordant("a", "b")


def test_warnings_of_version_prompt_and_suite(wh, logs):
    write_run(logs / "m-City-old", [1, 0])
    write_run(logs / "m-City-new", [1, 1], prompt=NEW_PROMPT)
    write_run(logs / "twin", [0, 0])
    write_run(logs / "hard", [0, 1], difficulty="FS2")
    wh.ingest(logs)
    across = notes(wh.compare("model=m,benchmark_version=1.1", "model=m,benchmark_version=1.0"))
    assert "differ in benchmark version (1.1 against 1.0)" in across
    assert "differ in prompt" in across
    assert wh.compare("m", "twin").column("benchmark_version") == ["1.0", "1.1 vs 1.0"]
    assert "Warning" not in notes(wh.compare("m-City-old", "twin"))
    suites = wh.compare("twin", "hard")
    assert (suites[0]["suite"], suites[0]["paired"]) == ("FS-1 vs FS-2", True)
    assert "share no suite" in notes(suites)


def test_a_model_leaves_its_ablations_out(wh, logs):
    write_run(logs / "m-City", [0, 0])
    write_run(logs / "m-City-cheat", [1, 1])
    write_run(logs / "other", [0, 1])
    wh.ingest(logs)
    wh.label("m-City-cheat", ablation=True)
    table = wh.compare("m", "other")
    assert table.column("rate_a") == [0]
    assert "Left out of m: its ablation runs (m-City-cheat)" in notes(table)
    assert wh.compare("m-City-cheat", "m").column("difference") == [1]


def test_the_gate_fails_only_on_a_significant_regression(wh, logs):
    write_run(logs / "good", [1] * 9)
    write_run(logs / "close", [1] * 8 + [0])
    write_run(logs / "bad", [0] * 9)
    wh.ingest(logs)
    done = cli("compare", "bad", "good", "--fail-if-worse", code=1)
    assert "bad is significantly worse than good on FS-1 city, by 100.0 points." in done.stdout
    assert (
        "cannot tell close from good" in cli("compare", "close", "good", "--fail-if-worse").stdout
    )
    assert len(cli_rows("compare", "good", "bad", "--fail-if-worse", "--discordant")) == 9


def test_evaluations_pair_on_their_expected_actions(reference, demo_wh, tmp_path):
    wh = Warehouse(shutil.copy(demo_wh.path, tmp_path / "both.duckdb"))
    wh.ingest(reference / "automata" / "eval_db.sqlite3")
    [(tasks, difference)] = wh.query(
        "select count(*), avg(gap) from (select avg(is_full_match::int) filter (run = 'tuned') "
        "- avg(is_full_match::int) filter (run = 'baseline') as gap "
        "from agent_eval_results where actions > 0 group by task_id)"
    ).rows
    [row] = wh.compare("tuned", "baseline")
    assert (row["paired"], row["n"], row["unshared_a"]) == (True, tasks, 1)
    assert row["difference"] == pytest.approx(difference)
    assert len(wh.discordant("tuned", "baseline")) == row["only_a"] + row["only_b"]
    with pytest.raises(WarehouseError, match="one is flights and the other agent evaluations"):
        wh.compare("tuned", "synthetic-eagle")


def test_evaluations_that_all_expect_the_same_are_unpaired(wh):
    action = Action.from_payload({"type": "read", "payload": {"text": "x"}})
    for run, matches in (("a", [True, True, False]), ("b", [False, True])):
        wh.store_eval_results([AgentEvalResult({action: m}, []) for m in matches], run=run)
    [row] = wh.compare("a", "b")
    assert (row["paired"], row["n"], row["rate_b"]) == (False, 5, 0.5)


def test_one_shared_scenario_does_not_discard_the_others(wh, logs):
    write_run(logs / "weak", [0] * 20)
    write_run(logs / "strong", [0] + [1] * 19, first_seed=19)
    wh.ingest(logs)
    [row] = wh.compare("weak", "strong")
    assert (row["paired"], row["n"], row["rate_b"], row["episodes_b"]) == (False, 39, 0.95, 20)
    cli("compare", "weak", "strong", "--fail-if-worse", code=1)


def test_the_verdict_names_a_small_overlap_and_another_level(wh, logs):
    write_run(logs / "a", [0] * 10)
    write_run(logs / "b", [0] * 10, first_seed=7)
    wh.ingest(logs)
    assert wh.compare("a", "b", confidence=0.8).verdict.endswith(
        "(at the 20% level, going by the 3 of 17 scenarios that both have)."
    )
