"""Payload files as people handle them: reused, mended, joined, copied and written by hand."""

import gzip
import json
import shutil

import pytest
from support import cli, counts, payload, sizes, write_lines

from warehouse import Action, AgentEvalResult


def distinct(first, count):
    return [payload(1, extra=[f"step-{n}"]) for n in range(first, first + count)]


@pytest.mark.parametrize("first", ["monday", None])
def test_a_file_written_anew_for_another_run_leaves_the_first(wh, logs, first):
    file = logs / "out.jsonl"
    wh.ingest(write_lines(file, *distinct(0, 3)), run=first)
    wh.ingest(write_lines(file, *distinct(1, 4)), run="tuesday")
    assert sizes(wh) == {first or "out": 3, "tuesday": 4}
    assert counts(wh.ingest(file)) == (0, 0, 4, 0, 0)


def test_one_new_payload_replaces_one(wh, logs):
    wh.ingest(write_lines(logs / "run.jsonl", *distinct(0, 6)))
    assert counts(wh.ingest(write_lines(logs / "run.jsonl", payload(0)))) == (0, 1, 0, 0, 0)
    assert wh.ingest(logs, prune=True).removed == 5


def test_a_file_that_was_mended_and_moved_doubles_nothing(wh, logs):
    file = write_lines(logs / "run.jsonl", *distinct(0, 1), "{oops}", *distinct(2, 4))
    wh.ingest(logs)
    file.unlink()
    write_lines(logs / "moved" / "run.jsonl", *distinct(0, 6))
    assert counts(wh.ingest(logs)) == (1, 0, 5, 0, 0)


@pytest.mark.parametrize("joined", ["all.jsonl", "whole.jsonl"])  # read before the shards, or after
def test_joined_shards_are_warned_of_and_pruned(wh, logs, joined):
    shards = [write_lines(logs / f"shard-{n}.jsonl", *distinct(n, 5)) for n in (0, 5)]
    write_lines(logs / joined, *distinct(0, 10))
    [warning] = [note for note in wh.ingest(logs, run="run").notes if "both count" in note]
    assert "shard-5.jsonl" in warning
    for shard in shards:
        shard.unlink()
    wh.ingest(logs, prune=True)
    assert sizes(wh) == {"run": 10}


def test_a_copy_is_counted_once_or_warned_of(wh, logs, tmp_path):
    wh.ingest(write_lines(tmp_path / "out.jsonl", *distinct(0, 5)), run="chosen")
    shutil.copy(tmp_path / "out.jsonl", logs)
    assert wh.ingest(logs).added == 0
    copy = shutil.copy(tmp_path / "out.jsonl", logs / "out (1).jsonl")
    assert "out (1) looks like a copy of chosen" in wh.ingest(copy).notes[0]
    edited = write_lines(logs / "out.jsonl", *distinct(0, 4), payload(0))
    assert "differs from its copy" in wh.ingest(edited).notes[0]


def test_an_edit_counts_once_while_the_last_line_is_being_written(wh, logs):
    wh.ingest(write_lines(logs / "run.jsonl", *distinct(0, 3)))
    wh.ingest(write_lines(logs / "run.jsonl", payload(0), *distinct(1, 2), '{"match_res'))
    assert sizes(wh) == {"run": 3}


def test_files_with_one_name_do_not_mix_two_models(wh, logs):
    first, second, third = (
        write_lines(logs / str(n) / "results.jsonl", *distinct(10 * n, 2)) for n in range(3)
    )
    wh.ingest(first, model="A")
    assert "--run" in cli("ingest", second, "--model", "B", code=1).stderr
    assert "--run" in cli("ingest", write_lines(first, payload(0)), "--model", "B", code=1).stderr
    assert wh.evals("model").column("model") == ["A"]
    assert "joins the run results" in wh.ingest(third).notes[0]
    wh.ingest(second, run="second", model="B")
    assert sizes(wh) == {"results": 4, "second": 2}


@pytest.mark.parametrize(
    ("text", "results", "problems"),
    [
        ('{"match_results": {},\n"extra_actions": [\n{"type": "x"}\n]}', 1, 0),
        ('{"match_results": {}\n, "extra_actions": []}', 1, 0),
        (f"[INFO] starting\n{json.dumps(payload(1))}\n{json.dumps(payload(0))}", 2, 1),
        (f"{json.dumps([payload(1)] * 2)}\n{json.dumps([payload(0)])}", 3, 0),
        pytest.param(json.dumps([None] + [payload(1)] * 500), 500, 1, id="long list"),
    ],
)
def test_the_form_of_a_file_is_told_from_its_content(wh, logs, text, results, problems):
    (logs / "run.json").write_text(text)
    assert counts(wh.ingest(logs)) == (results, 0, 0, 0, problems)


def test_a_compressed_file_is_named_as_such(logs):
    (file := logs / "run.jsonl.gz").write_bytes(gzip.compress(json.dumps(payload(1)).encode()))
    assert "is compressed" in cli("ingest", file, code=1).stderr


def test_false_as_text_is_a_miss(wh):
    result = AgentEvalResult({Action.from_payload({"type": "read"}): "False"}, [])
    assert not result.is_partial_match
    assert wh.store_eval_results(result, run="one") == 1
