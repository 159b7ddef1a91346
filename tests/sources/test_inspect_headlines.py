"""With no option, an Inspect log gives its own headline, and one scorer judges a whole cell."""

import json
import tarfile

import pytest
from inspect_support import quiz, result, sample, scored_by, write_log
from support import cli, rates

from warehouse import Warehouse, WarehouseError
from warehouse.output.notes import of_kind

NAN = float("nan")


@pytest.fixture(scope="session")
def cases(reference, built_once):
    def unpack(folder):
        with tarfile.open(reference / "inspect-cases.tar.xz") as tar:
            tar.extractall(folder, filter="data")

    return built_once("inspect-cases", unpack) / "inspect-cases"


def board(wh, **options):
    return {row["entry"]: row["rate"] for row in wh.leaderboard(**options)}


def test_each_real_log_alone_gives_its_headline(cases, wh):
    expected = json.loads((cases / "expected.json").read_text())
    logs = [(case, each) for case, its in expected.items() for each in its]
    assert len(logs) == 26
    together = Warehouse(wh.path + ".shards")
    for number, (case, log) in enumerate(logs):
        # A shard would give way to the log that was merged from it.
        into = together if ".shards/" in log["log"] else wh
        into.ingest(cases / case / log["log"], suite=f"log {number}")
    rows = {row["suite"]: row for each in (wh, together) for row in each.leaderboard()}
    for number, (_, log) in enumerate(logs):
        row, (scorer, _, figure) = rows[f"log {number}"], log["headline"]
        if log["invalidated"]:  # Inspect's headline is from before that
            assert (row["rate"], row["n"], row["unscored"]) == (0, 5, 5)
            continue
        assert row["rate"] == pytest.approx(figure), log["log"]
        if (error := log["metrics"].get(f"{scorer}/stderr")) is not None:
            assert row["sem"] == pytest.approx(error, abs=1e-4), log["log"]


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("ratings", {"mockllm/good": 9, "mockllm/awful": 1}),
        ("different_scorers", {"mockllm/b": 0.8, "mockllm/a": 0.3}),
        ("rescored_beside", {"mockllm/a": 0.8}),
        ("smoke_then_full", {"mockllm/a": 0.2}),
        (
            "generate_config",
            {
                "mockllm/a (reasoning_effort=high)": 0.9,
                "mockllm/a (reasoning_effort=low, temperature=1.0)": 0.1,
            },
        ),
    ],
)
def test_real_logs_that_lie_together(cases, wh, case, expected):
    wh.ingest(cases / case)
    assert board(wh) == pytest.approx(expected)


def test_real_logs_are_paired_by_question_and_shards_count_once(cases, wh):
    wh.ingest(cases / "task_args")
    assert set(wh.leaderboard().column("suite")) == {"quiz (subject=easy)", "quiz (subject=hard)"}
    with pytest.raises(WarehouseError):
        wh.compare("mockllm/a", "mockllm/b")
    wh.ingest(cases / "shuffled_ids", suite="shuffled")
    [row] = wh.compare("mockllm/a", "mockllm/b", suite="shuffled")
    assert (row["n"], row["only_a"], row["only_b"]) == (10, 0, 0)
    wh.ingest(cases / "merged_shards", suite="merged")
    assert rates(wh, "suite", suite="merged") == {"merged": (6, 10, 0)}
    assert not wh.check()


def several(id):
    return sample(id, {"polite": 1, "right": int(id < 2)}, input=f"easy {id}")


TWO = [scored_by(id, form=1, judge=int(id < 2)) for id in range(1, 5)]
BOTH = [result("form", accuracy=1), result("judge", accuracy=0.25)]
HEADLINES = {
    "named": (TWO, {"results": {"scores": BOTH, "headline": {"scorer": "judge"}}}, {}),
    "first of the results": (TWO, {"results": {"scores": BOTH[::-1]}}, {}),
    "declared, without results": (TWO, {}, {"headline_metric": {"scorer": "judge"}}),
    "a member": (
        [several(id) for id in range(1, 5)],
        {"results": {"scores": [result("right", "match", mean=0.25)]}},
        {},
    ),
    "a member that a metric picks": (
        [several(id) for id in range(1, 5)],
        {"results": {"scores": [result(strict_accuracy=0.25)]}},
        {},
    ),
    "a declared member": (
        [several(id) for id in range(1, 5)],
        {},
        {"scorers": [{"name": "match", "metrics": {"right": [{"name": "mean"}]}}]},
    ),
    "text that Inspect took for 0": (
        quiz(["C", "wrong", "I", "wrong"]),
        {"results": {"scores": [result(accuracy=0.25)]}},
        {},
    ),
    "errors with scores": (quiz("CIII", error="timed out"), {}, {}),
    "epochs without scores after a success": (
        [*quiz("CIII"), *quiz([NAN, "I", "I", "I"], epoch=2)],
        {},
        {},
    ),
    "nearly 1": (quiz([1 - 1e-7, 0, 0, 0]), {}, {}),
}


def test_the_headline_decides_in_both_forms(wh, logs):
    for name, (samples, header, spec) in HEADLINES.items():
        for form in ("eval", "json"):
            task = f"{name} {form}"
            write_log(logs / f"{task}.{form}", samples, header=header, task=task, **spec)
    wh.ingest(logs)
    found = {row["suite"]: (row["rate"], row["metric"]) for row in wh.leaderboard()}
    assert len(found) == 2 * len(HEADLINES)
    assert found == dict.fromkeys(found, (0.25, "success"))


def test_epochs_are_no_retries(wh, logs):
    write_log(logs / "log.eval", [*quiz("CI"), *quiz([NAN, "C"], epoch=2)])
    wh.ingest(logs)
    assert board(wh) == {"lab/m": 0.75}
    assert len(wh.table("counted_trials")) == 4


def test_one_scorer_judges_a_cell_unless_the_selected_runs_lack_it(wh, logs):
    write_log(logs / "a.eval", TWO, model="a", minute=1)
    write_log(logs / "b.eval", [scored_by(id, judge=1) for id in range(1, 5)], model="b")
    write_log(logs / "c.eval", [scored_by(id, other=0) for id in range(1, 5)], model="c")
    wh.ingest(logs)
    assert rates(wh, "model") == {"a": (1, 4, 0), "b": (4, 4, 0), "c": (0, 0, 4)}
    assert set(wh.table("inspect_trials").column("scorer")) == {"judge"}
    notes = wh.leaderboard().notes
    assert "judged by judge, though sums_a_T1" in of_kind(notes, "one_scorer")[0]
    assert "4 not scored by judge" in of_kind(notes, "unscored_reasons")[0]
    assert board(wh, model="a") == {"a": 0.25}
    assert board(wh, model="c") == {"c": 0}
    wh.ingest(logs / "a.eval", scorer="form")
    assert rates(wh, "model")["a"] == (4, 4, 0)


def test_another_reducer_is_named_beside_the_rate(wh, logs):
    samples = [*quiz("CI"), *quiz("II", epoch=2)]
    scores = [result(reducer="max", accuracy=0.5), result(reducer="mean", accuracy=0.25)]
    write_log(logs / "a.eval", samples, model="a", header={"results": {"scores": scores}})
    write_log(logs / "b.eval", samples, model="b", header={"results": {"scores": scores[::-1]}})
    wh.ingest(logs)
    for table in (wh.success(), wh.leaderboard()):
        assert [(row["rate"], row["reducer"]) for row in table] == [(0.25, "max"), (0.25, None)]
    for table in (wh.leaderboard(), wh.compare("a", "b")):
        assert "sums_a_T1, which reduces epochs by max" in of_kind(table.notes, "reducer")[0]
    [finding] = (row for row in wh.check() if row["check"] == "stated_figure")
    assert finding["detail"] == "its accuracy is 0.5, while the scorer match has the mean 0.25"


def test_the_logs_cluster_key_is_the_default(wh, logs):
    samples = [each | {"metadata": {"text/id": each["id"] > 5}} for each in quiz("CCCCCIIIII")]
    scores = [result(params={"cluster": "text/id"}, stderr=0.5)]
    write_log(logs / "a.eval", samples, model="a", header={"results": {"scores": scores}})
    write_log(logs / "b.json", samples, model="b")
    write_log(logs / "other.eval", samples, task="other")
    wh.ingest(logs)
    errors = {(row["suite"], row["model"]): row["sem"] for row in wh.leaderboard()}
    assert errors == pytest.approx(
        {("sums", "a"): 0.5, ("sums", "b"): 0.5, ("other", "lab/m"): 1 / 6}
    )
    assert wh.success(cluster="none").column("sem") == pytest.approx([1 / 6] * 3)
    assert "param.text/id" in of_kind(wh.success().notes, "clusters")[0]


@pytest.mark.parametrize("form", ["eval", "json"])
def test_an_invalid_sample_is_unscored_until_that_is_undone(wh, logs, form):
    samples = quiz("CCI")
    samples[0]["invalidation"] = {"author": "someone", "reason": "the answer leaked"}
    log = write_log(logs / f"log.{form}", samples, header={"invalidated": True})
    wh.ingest(logs)
    assert rates(wh) == {"sums_m_T1": (1, 2, 1)}
    for text in (wh.show("sums_m_T1/1"), wh.check()[0]["detail"], *wh.success().notes[:1]):
        assert "invalidated (the answer leaked)" in text
    write_log(log, quiz("CCI"))
    wh.ingest(logs)
    assert rates(wh) == {"sums_m_T1": (2, 3, 0)}


RATED = [
    scored_by(1, rating=5, judge="C", parts={"right": True, "tone": "kind"}),
    scored_by(2, rating=4, judge="I", parts={"right": True, "tone": "rude"}),
    scored_by(3, rating=1, judge="I", parts={"right": False, "tone": "kind"}),
    sample(4, None, input="easy 4", error="timed out"),
]


@pytest.mark.parametrize(
    ("rule", "successes"),
    [
        ("rating >= 4", 2),
        ("score < 4", 1),
        ("judge = 1 or rating = 1", 2),
        ("judge = 'C' and rating > 1", 1),
        ("parts.right and tone = 'kind'", 1),
        ("coalesce(rating, 0) < 9", 3),
    ],
)
def test_success_when_names_scorers_and_their_members(wh, logs, rule, successes):
    wh.ingest(write_log(logs / "log.eval", RATED), success_when=rule)
    assert rates(wh) == {"sums_m_T1": (successes, 3, 1)}


def test_success_when_is_remembered_and_can_be_forgotten(wh, logs):
    log = write_log(logs / "log.eval", RATED)
    error = cli("ingest", log, "--success-when", "stars > 1", "--db", wh.path, code=1).stderr
    assert "log.eval" in error and "It can name: rating, judge, parts, right, tone, score" in error
    write_log(logs / "other.eval", quiz("CI"), task="other")
    assert "So match decides" in wh.ingest(logs, success_when="rating >= 4").notes[0]
    log.touch()
    wh.ingest(logs)
    assert board(wh, suite="sums") == pytest.approx({"lab/m": 2 / 3})
    assert board(wh, suite="sums", metric="score") == pytest.approx({"lab/m": 10 / 3})
    wh.ingest(log, success_when="")
    assert rates(wh, "suite") == {"other": (1, 2, 0), "sums": (None, 3, 1)}
    assert not wh.runs(archived=True)


def test_a_headline_that_is_not_the_mean_is_given_beside_it(wh, logs):
    unreduced = [*quiz([1, 0]), sample(2, 0, epoch=2, input="easy 2")]
    cases = {
        "pooled": (unreduced, 1 / 3, "is 0.333333, while the scorer match has the mean 0.5"),
        "scaled": (quiz([1, 5]), 0.5, "is 0.5, while the scorer match has the mean 3"),
        "usual": (quiz([1, 0, NAN]), 0.5, None),
    }
    for task, (samples, figure, words) in cases.items():
        header = {"results": {"scores": [result(accuracy=figure)]}}
        summary = wh.ingest(write_log(logs / f"{task}.json", samples, task=task, header=header))
        for notes in (summary.notes, wh.leaderboard(suite=task).notes):
            found = [note for note in notes if "headline" in note]
            assert [f"its accuracy {words}" in note for note in found] == [True] * bool(words)


def test_a_question_about_unscored_trials_says_that_they_are_there(wh, logs):
    wh.ingest(write_log(logs / "a.eval", quiz(["good", "bad"])))
    with pytest.raises(WarehouseError, match=r"2 are unscored.*--success-when"):
        wh.leaderboard()
    wh.ingest(write_log(logs / "b.eval", quiz("CI"), model="b"))
    with pytest.raises(WarehouseError, match="2 are unscored"):
        wh.leaderboard(model="lab/m")
    wh.ingest(logs / "a.eval", success_when="score = 'good'")
    assert rates(wh, model="lab/m") == {"sums_m_T1": (1, 2, 0)}


def test_a_headline_that_is_not_our_mean_is_a_finding(wh, cases):
    wh.ingest(cases)
    findings = [row["detail"] for row in wh.check() if row["check"] == "stated_figure"]
    assert findings == ["its accuracy is 0.5, while the scorer judge has the mean 0"]
