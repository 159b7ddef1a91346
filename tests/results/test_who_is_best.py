"""The leaderboard's totals, ranks, marks and sentences."""

import pytest
from support import cli, write_run

from warehouse.errors import UsageError
from warehouse.output.notes import of_kind

# The total with its interval in percent, its ranks (which are also the forest's), and the city's.
FS_1 = {
    "Gemini": (42.00, 37.11, 47.01, (1, 3), (1, 2)),
    "Sonnet": (41.25, 36.38, 46.25, (1, 3), (2, 3)),
    "GPT4o": (39.50, 34.68, 44.48, (1, 3), (1, 3)),
    "Qwen2-VL-72B": (17.25, 13.68, 21.32, (4, 4), (4, 4)),
    "InternVL": (2.00, 0.87, 3.90, (5, 7), (5, 7)),
    "llava-interleave-7b": (0.75, 0.15, 2.18, (5, 7), (5, 7)),
    "Phi": (0, 0, 0.92, (5, 7), (5, 7)),
}


def ranks(row):
    return row["rank_low"], row["rank_high"]


def marks(table):
    return {row["entry"]: (row["is_best"], row["is_tied_with_best"]) for row in table}


def test_totals_and_ranks_of_the_reference_logs(reference_wh):
    totals = reference_wh.leaderboard(by="suite", suite="FS-1")
    cells = {(r["model"], r["environment"]): r for r in reference_wh.leaderboard(suite="FS-1")}
    assert totals.column("model") == list(FS_1)
    for row, (*figures, of_total, of_city) in zip(totals, FS_1.values(), strict=True):
        assert [round(100 * row[name], 2) for name in ("rate", "ci_low", "ci_high")] == figures
        assert ranks(row) == ranks(cells[row["model"], "forest"]) == of_total
        city = cells[row["model"], "city"]
        assert (ranks(city), city["is_tied_with_best"]) == (of_city, of_city[0] == 1)
    row = reference_wh.pairwise(by="suite", suite="FS-1")[1]
    assert (row["a"], row["b"], round(row["p_value"], 3)) == ("Gemini", "GPT4o", 0.362)
    interval = [row[name] for name in ("difference", "ci_low", "ci_high")]
    assert interval == pytest.approx([0.025, -0.0287, 0.0784], abs=5e-5)


def test_people_see_totals_first_and_a_sentence_for_each_suite(reference_wh):
    lines = cli(
        "leaderboard", "--db", reference_wh.path, "--uncertainty", "sem"
    ).stdout.splitlines()
    assert lines[2].split() == ["Model", "Total", "Rank", "City", "Forest"]
    assert "Overall" not in lines
    assert [line.split()[0] for line in lines[4:11]] == list(FS_1)
    assert "42.0* ± 2.5" in lines[4] and "0.0  [0.0, 0.9]" in lines[10]
    assert lines[0] == (
        "FS-1: Gemini leads with 42.0% (37.1 to 47.0), but Sonnet and GPT4o cannot be told from it."
    )
    two_suites = reference_wh.leaderboard(suite=["FS-1", "FS-Anomaly-1"]).render().splitlines()
    assert "38.8* [" in two_suites[two_suites.index("Overall") + 4]
    assert "[" not in reference_wh.leaderboard(uncertainty="none").render()


def test_environments_weigh_equally_and_a_missing_one_leaves_no_total(wh, logs):
    write_run(logs / "m-City", [1] * 6)
    write_run(logs / "m-Forest", [0] * 2, regenerate_city="False", regenerate_forest="True")
    write_run(logs / "n-City", [1] * 6)
    wh.ingest(logs)
    table = wh.leaderboard(by="suite")
    assert [(row["model"], row["n"], row["rate"]) for row in table] == [("m", 8, 0.5)]
    assert of_kind(table.notes, "no_total")[0].values["entries"] == ["n in FS-1"]
    with pytest.raises(UsageError, match="by suite"):
        wh.leaderboard(by="class")


def test_humans_partial_entries_and_versions_take_no_false_marks(wh, logs):
    runs = {"a": [1, 1, 1, 0], "b": [1, 0, 0, 0], "few": [1], "person": [1] * 4, "new": [1] * 4}
    for run, outcomes in runs.items():
        write_run(logs / run, outcomes)
    wh.ingest(logs)
    wh.label("person", agent="human")
    table = wh.leaderboard(model=["a", "b", "few", "person"])
    assert marks(table) == {
        "few": (False, True),
        "a": (True, True),
        "b": (False, True),
        "person (human)": (False, False),
    }
    assert ranks(table[-1]) == (None, None) and table[-1]["is_reference"]
    assert "(n=1)" in table.render() and "Human reference" in table.render()

    wh.label("new", benchmark_version="1.1")
    table = wh.leaderboard(model=["a", "b", "new"])
    assert {row["model"]: (ranks(row), row["is_best"]) for row in table} == {
        "a": ((1, 2), True),
        "b": ((1, 2), False),
        "new": ((1, 1), False),
    }
    assert [note.values["version"] for note in of_kind(table.notes, "leader")] == ["1.0", "1.1"]
    assert wh.pairwise(model=["a", "b", "new"]).column("is_ranked") == [True, False, False]


@pytest.mark.parametrize(("solved", "best"), [(9, []), (7, ["a"])])
def test_overall_has_no_best_that_is_behind_a_model_that_it_leaves_out(wh, tmp_path, solved, best):
    counts = {"a,x": 8, "a,y": 8, "b,x": 6, "b,y": 6, "lacking,x": solved}
    rows = [f"{key},t{n},{int(n < count)}" for key, count in counts.items() for n in range(10)]
    (tmp_path / "results.csv").write_text("\n".join(["model,suite,task,success", *rows]))
    wh.ingest(tmp_path / "results.csv")
    table = wh.leaderboard()
    overall = table.shown().columns[-2]
    assert overall.heading == "Overall"
    names = [cell.text for cell in table.shown().columns[0].cells]
    assert [name for name, cell in zip(names, overall.cells, strict=True) if cell.is_bold] == best
    latex = table.render("latex")
    assert "Overall leaves out lacking, and ranks only the others." in latex
    assert ("it is behind lacking" in latex) == (not best)


def test_nothing_is_best_at_zero(wh, logs):
    for run in "ab":
        write_run(logs / run, [0, 0])
    wh.ingest(logs)
    table = wh.leaderboard()
    assert set(marks(table).values()) == {(False, False)}
    assert table.notes[0] == "FS-1: no model succeeded, so none leads."
