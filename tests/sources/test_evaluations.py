"""AgentEvalResult payloads: objects, files and rates."""

import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import cli, cli_rows, counts, file_state, payload, sizes, write_lines, write_run

from warehouse import Action, AgentEvalResult
from warehouse.stats import clopper_pearson


@pytest.mark.parametrize(
    ("name", "runs"),
    [
        ("eval_db.sqlite3", ["baseline", "tuned"]),
        ("baseline.jsonl", ["baseline"]),
        ("", ["baseline", "tuned"]),
    ],
)
def test_automatas_own_metrics(wh, reference, name, runs):
    expected = json.loads((reference / "automata" / "expected.json").read_text())
    assert wh.ingest(reference / "automata" / name).problems == 0
    names = {"total_successful_actions": "matched_actions"}
    for table in (wh.table("agent_eval_summary"), wh.evals()):
        assert table.column("run") == runs
        for row in table:
            metrics = expected[row["run"]]
            stored = {key: row[names.get(key, key.removeprefix("total_"))] for key in metrics}
            assert stored == pytest.approx(metrics)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text() | st.floats(allow_nan=False),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)
ACTIONS = st.builds(
    lambda rest, kind: Action.from_payload(rest | {"type": kind}),
    st.dictionaries(st.text(), VALUES, max_size=3),
    st.text(min_size=1),
)
RESULTS = st.builds(
    AgentEvalResult,
    st.dictionaries(ACTIONS, st.booleans(), max_size=3),
    st.lists(ACTIONS, max_size=3),
    st.none() | st.text(),
    st.none() | st.text(),
)


@given(RESULTS)
def test_payloads_round_trip(result):
    written = json.loads(json.dumps(result.to_payload()))
    assert AgentEvalResult.from_payload(written) == result
    assert AgentEvalResult.from_payload(written).to_payload() == written


def test_objects():
    one = Action.from_payload({"type": "read", "payload": {"a": 1, "b": 2}})
    assert {one} == {Action.from_payload({"payload": {"b": 2, "a": 1}, "type": "read"})}
    empty, missed = AgentEvalResult({}, [], None), AgentEvalResult({one: False}, [one], "s")
    assert (empty.is_full_match, empty.is_partial_match) == (True, False)
    assert (missed.is_full_match, missed.is_partial_match) == (False, False)
    text = '{"type": "read", "payload": {"a": 1, "b": 2}}'
    assert missed.to_payload() == {
        "match_results": {text: "False"},
        "extra_actions": [text],
        "session_id": "s",
    }


@pytest.mark.parametrize(
    "change",
    [
        {"match_results": []},
        {"match_results": "words"},
        {"match_results": {'{"type": "a"}': "maybe"}},
        {"match_results": {'{"type": "a"}': 1}},
        {"match_results": {'{"name": "a"}': "True"}},
        {"match_results": {'{"type": "a"}': "True", '{"type":"a"}': "False"}},
        {"extra_actions": [3]},
        {"session_id": 7},
    ],
)
def test_bad_payloads_raise_value_error(change):
    with pytest.raises(ValueError, match=r"found|both|JSON"):
        AgentEvalResult.from_payload(payload(1) | change)


def test_objects_are_stored_and_read_back(wh):
    code = Action.from_payload({"type": "CodeWritingAction", "py_object": '{"py/reduce": ["x"]}'})
    odd = Action.from_payload({"type": "größe", "name": "\ud800", "n": 2**70})
    results = [
        AgentEvalResult({code: True, odd: False}, [odd, odd], "s1"),
        AgentEvalResult({}, [], "s1", run_id="other"),
        AgentEvalResult({code: False}, [], None),
    ]
    assert wh.store_eval_results(results, run="mine") == 3
    assert wh.eval_results(session_id="s1") == results[:2]
    assert wh.eval_results(run="mine") == [results[0], results[2]]
    assert wh.remove("mine").rows == [("mine", 2)]
    assert (sizes(wh), len(wh.table("eval_actions"))) == ({"other": 1}, 0)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_form_is_found_under_a_log_root(wh, logs, encoding):
    two = [payload(1, 0), payload(1, 0)]
    texts = {
        "one.json": json.dumps(payload(1), indent=2),
        "list.json": json.dumps(two, indent=2),
        "lines.jsonl": "\r\n\r\n".join(map(json.dumps, two)),
        "pretty.json": "\n".join(json.dumps(each, indent=2) for each in two),
        "named.json": json.dumps(payload(0, run_id="own")),
        "config.json": '{"lr": 0.1}',
        "football.json": '{"match_results": [3, 1]}',
        "broken.json": "{",
    }
    for name, text in texts.items():
        (logs / name).write_bytes(text.encode(encoding))
    assert wh.ingest(logs, model="M").problems == 0
    assert sizes(wh) == {"one": 1, "list": 2, "lines": 2, "pretty": 2, "own": 1}
    assert wh.evals("model").column("model") == ["M"]


def test_standard_input(wh):
    lines = "\n".join(map(json.dumps, [payload(1), payload(1)]))
    for added in (2, 0):
        assert cli_rows("ingest", "-", "--run", "piped", input=lines)[0]["added"] == added
    cli("ingest", "-", "--run", "piped", input=json.dumps(payload(0)))
    cli("ingest", "-", "--run", "second", input=lines)
    assert sizes(wh) == {"piped": 3, "second": 2}


def test_a_file_that_grows_moves_or_is_renamed_doubles_nothing(wh, logs):
    file = write_lines(logs / "run.jsonl", payload(1), payload(1))
    wh.ingest(file, model="M")
    before = file_state(wh.path)
    assert counts(wh.ingest(logs)) == (0, 0, 2, 0, 0)
    assert file_state(wh.path) == before
    file.unlink()
    file = write_lines(logs / "moved" / "run.jsonl", payload(1), payload(1), payload(1))
    assert counts(wh.ingest(logs)) == (1, 0, 2, 0, 0)
    file = file.rename(logs / "final.jsonl")
    assert counts(wh.ingest(logs, prune=True)) == (0, 0, 3, 0, 0)
    assert [(row["run"], row["model"], row["n"]) for row in wh.runs()] == [("run", "M", 3)]
    wh.ingest(file, run="chosen")
    write_lines(file, payload(1), payload(1), payload(0), payload(0))
    assert counts(wh.ingest(logs)) == (1, 1, 2, 0, 0)
    assert sizes(wh) == {"chosen": 4}


def test_shards_of_one_run_add_up_and_only_prune_removes_one(wh, logs):
    for name in "ab":
        write_lines(logs / f"{name}.json", payload(1, run_id="run"))
    write_lines(logs / "c.jsonl", payload(0, run_id="run", session_id="s"))
    write_lines(
        logs / "d.jsonl", payload(1, 1, run_id="run"), payload(0, run_id="run", session_id="s")
    )
    assert wh.ingest(logs).added == 4
    (logs / "a.json").unlink()
    assert wh.ingest(logs).removed == 0
    assert wh.ingest(logs, prune=True).removed == 1
    (logs / "c.jsonl").unlink()
    wh.ingest(logs, prune=True)
    assert sizes(wh) == {"run": 3}


def test_bad_payloads_are_named_and_the_rest_stored(wh, logs):
    maybe = {"match_results": {'{"type": "a"}': "maybe"}, "extra_actions": []}
    write_lines(
        logs / "run.jsonl", '{"match_results": {', payload(1), maybe, "[" * 5000, payload(0)
    )
    (logs / "cut.json").write_text(json.dumps([payload(1), payload(1)])[:-5])
    errors = cli("ingest", logs, "--strict", code=1).stderr
    for expected in (
        "line 1: JSON is cut off",
        "line 3: a match value",
        "line 4: JSON is nested",
        "cut.json: line 1: JSON is cut off; nothing after it",
    ):
        assert expected in errors
    assert sizes(wh) == {"run": 2, "cut": 1}
    assert wh.ingest(logs).problems == 4


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_a_live_sqlite_file_is_only_read(wh, logs, journal):
    with closing(sqlite3.connect(logs / "eval_db.sqlite3", isolation_level=None)) as database:
        database.execute(f"pragma journal_mode = {journal}")
        database.execute("create table eval_results (session_id, run_id, eval_result)")
        nested = json.dumps(payload(1) | {"match_results": json.dumps(payload(1)["match_results"])})
        for stored, text in enumerate((nested, nested, None), start=1):
            database.execute("insert into eval_results values ('s', 'run', ?)", [text])
            before = {file: file.read_bytes() for file in logs.iterdir()}
            summary = wh.ingest(logs)
            assert sizes(wh) == {"run": min(stored, 2)}
            assert {file: file.read_bytes() for file in logs.iterdir()} == before
    assert "row 3" in summary.problem_list[0].message


def test_rates_are_clustered_by_result(wh, logs):
    results = [payload(*[n % 2] * 6, extra=["shell"] * (n < 3)) for n in range(20)]
    wh.ingest(write_lines(logs / "run.jsonl", *results))
    [row] = cli_rows("evals")
    assert (row["actions"], row["action_success_rate"]) == (120, 0.5)
    assert (row["action_ci_low"], row["action_ci_high"]) == pytest.approx(
        clopper_pearson(10, 20, 0.95)
    )
    by_type = {
        row["action_type"]: (row["results"], row["extra_actions"])
        for row in wh.evals("action_type")
    }
    assert by_type == {"call": (20, 0), "shell": (0, 3)}
    assert cli_rows("evals", "--actions", "extra")[0]["extra"] == 3
    assert "Most often missed" in cli("evals").stdout
    assert wh.query(
        "select matched, missed, extra from agent_eval_actions where action_name = 'f0'"
    ).rows == [(10, 10, 0)]


def test_run_without_payloads_says_that_it_names_nothing(wh, logs):
    write_run(logs / "flown", [True])
    assert any("--run" in note for note in wh.ingest(logs, run="other").notes)
    write_lines(logs / "results.jsonl", payload(True))
    assert wh.ingest(logs, run="other").notes == ()
