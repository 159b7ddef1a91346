"""Incremental ingests, labels, and what a broken episode costs."""

import json
import os
import pty
import shutil
import subprocess
import sys

import pytest
from support import (
    COMMAND,
    MOVE,
    cli,
    cli_rows,
    counts,
    file_state,
    rates,
    verdicts,
    write_episode,
    write_run,
)

from warehouse import Warehouse, WarehouseError
from warehouse.sources.flysearch import entries


def test_summary_and_idempotence(wh, logs):
    write_run(logs / "m-City", [1, 0, 1])
    first = {"added": 3, "updated": 0, "unchanged": 0, "removed": 0, "problems": 0}
    assert cli_rows("ingest", logs) == [first]
    before = file_state(wh.path)
    assert cli_rows("ingest", logs) == [first | {"added": 0, "unchanged": 3}]
    assert file_state(wh.path) == before
    assert sorted(os.listdir()) == ["flysearch.duckdb", "logs"]


def test_only_changed_episodes_are_parsed(wh, logs, monkeypatch):
    run = write_run(logs / "run", [1, 1, 1])
    wh.ingest(logs)
    parsed, parse = [], entries.read_episode
    monkeypatch.setattr(
        entries, "read_episode", lambda f, n, ls: parsed.append(n) or parse(f, n, ls)
    )
    file = run / "1" / "1_coords.txt"
    status = file.stat()
    file.write_text("(9, 0, 8)")  # the same size, and then the same time too
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert counts(wh.ingest(logs)) == (0, 1, 2, 0, 0)
    assert set(parsed) == {"1"}
    assert rates(wh) == {"run": (2, 3, 0)}
    assert wh.query("select count(*) from glimpses").rows == [(8,)]  # two are archived


def test_a_rewrite_right_after_an_ingest_is_noticed(wh, logs):
    folder = write_episode(logs / "run" / "0")
    for height in (1, 2, 3, 4):
        (folder / "1_coords.txt").write_text(f"(0, 0, {height})")
        wh.ingest(logs)
        assert wh.table("episode_outcomes")[0]["end_z_m"] == height


def test_touched_files_are_unchanged(wh, logs):
    run = write_run(logs / "run", [1, 0])
    wh.ingest(logs)
    (run / "0" / "0_coords.txt").touch()
    assert counts(wh.ingest(logs)) == (0, 0, 2, 0, 0)


def test_root_run_and_episode_paths_overlap_without_doubling(wh, logs):
    run = write_run(logs / "deep" / "er" / "run", [1, 0, 1])
    write_run(logs / "2025", [0], first_seed=9)
    assert wh.ingest(run / "1").added == 1
    assert counts(wh.ingest(run / "0", f"{run}/", logs)) == (3, 0, 1, 0, 0)
    assert rates(wh) == {"2025": (0, 1, 0), "run": (2, 3, 0)}


def test_logs_are_only_read(wh, demo_logs, tmp_path):
    def state():
        return {path: path.lstat().st_ctime_ns for path in demo_logs.rglob("*")}

    before = state()
    assert wh.ingest(demo_logs, prune=True).added == 258
    assert state() == before


def test_labels_override_and_outlast_ingests(wh, logs):
    write_run(logs / "a-City", [1])
    write_run(logs / "b-City", [0])
    cli(
        "ingest",
        logs / "a-City",
        "--model",
        "A",
        "--agent",
        "mine",
        "--tag",
        "t=0.5",
        "--suite",
        "fs-2",
    )
    cli("ingest", logs)
    cli("label", "?-City", "--benchmark-version", "2.0")
    write_run(logs / "a-City", [0, 1])
    wh.ingest(logs)
    rows = wh.success("run,model,agent,version,suite,tag.t").rows
    assert [row[:7] for row in rows] == [
        ("a-City", "A", "mine", "2.0", "FS-2", "0.5", 2),
        ("b-City", "b", "unknown", "2.0", "FS-1", "", 1),
    ]
    assert wh.success(tags={"t": "0.*"}).column("run") == ["a-City"]
    before = file_state(wh.path)
    wh.label("a-City", model="A")
    assert file_state(wh.path) == before
    wh.label("a-*", model="", tags={"t": ""})
    assert (wh.runs()[0]["model"], wh.runs()[0]["tags"]) == ("a", None)
    assert "a-City, a-City@3, b-City" in cli("label", "c*", "--model", "C", code=1).stderr
    cli("label", "a-City", code=2)


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("1_coords.txt", "(4, -2", 'expected three numbers like (4, -2, 9), found "(4, -2"'),
        ("1_coords.txt", "(4, -2, 9", "expected three numbers"),
        ("1_coords.txt", "(nan, 0, 1)", "finite"),
        ("1_coords.txt", "(0, 0, -inf)", "finite"),
        ("object_bbox.txt", "1 2 3", "six numbers"),
        ("scenario_params.json", '{"seed": "1', "cut off"),
        ("scenario_params.json", "[]", "JSON object"),
        ("scenario_params.json", "", "found nothing"),
    ],
)
def test_a_broken_episode_costs_itself_alone(wh, logs, file, content, cause):
    run = write_run(logs / "run", [1, 1, 0])
    (run / "1" / file).write_text(content)
    summary = wh.ingest(logs)
    assert counts(summary) == (2, 0, 0, 0, 1)
    [problem] = wh.table("ingest_problems")
    assert problem["path"] == str(run / "1" / file)
    assert cause in problem["message"]
    [row] = wh.success()
    assert (row["suite"], row["successes"], row["n"], row["unscored"]) == ("FS-1", 1, 2, 1)


def test_problems_stand_until_mended(wh, logs):
    run = write_run(logs / "run", [1])
    (run / "1").mkdir()
    (run / "1" / "termination.txt").write_text("unknown error during agent action sampling")
    (run / "2").mkdir()
    done = cli("ingest", logs)
    assert f"{run / '1'}: has no scenario_params.json" in done.stderr
    assert "unknown error during" in done.stderr
    before = file_state(wh.path)
    assert cli_rows("ingest", logs, "--strict", code=1)[0]["problems"] == 2
    assert file_state(wh.path) == before
    assert wh.ingest(run / "0").problems == 0
    assert rates(wh, where="glimpses > 1") == {"run": (1, 1, 2)}
    write_run(run, [1, 1, 1])
    assert cli_rows("ingest", logs, "--strict")[0]["added"] == 2
    assert rates(wh) == {"run": (3, 3, 0)}


def test_a_run_with_nothing_to_score_is_still_shown(wh, logs):
    (logs / "prototype" / "0").mkdir(parents=True)
    (logs / "prototype" / "0" / "conversation.json").write_text("[]")
    wh.ingest(logs)
    [row] = wh.success()
    assert (row["n"], row["rate"], row["unscored"]) == (0, None, 1)


def test_damage_that_scoring_survives_is_a_warning(wh, logs):
    run = logs / "run"
    folders = [
        write_episode(run / str(n), path=[(0, 0, 50), (0, 0, 20), (0, 0, 5)]) for n in range(5)
    ]
    simple = folders[0] / "simple_conversation.json"
    shutil.copy(simple, folders[0] / "conversation.json")
    simple.write_text(simple.read_text()[:-9])
    (folders[1] / "1_coords.txt").unlink()
    (folders[2] / "0_coords.txt").write_text("(nan, 0, 0)")
    (folders[3] / "agent_info.json").write_text('{"notes": [1, 2], "more": [')
    (folders[4] / "simple_conversation.json").write_text('[["user"')
    summary = wh.ingest(logs)
    assert rates(wh) == {"run": (5, 5, 0)}
    assert [(os.path.relpath(each.path, run), each.severity) for each in summary.problem_list] == [
        ("0/simple_conversation.json", "warning"),
        ("1/1_coords.txt", "warning"),
        ("2/0_coords.txt", "warning"),
        ("3/agent_info.json", "warning"),
        ("4/simple_conversation.json", "warning"),
    ]
    assert wh.query("select key, value from agent_state").rows == [("notes", "[1,2]")]


@pytest.mark.parametrize("file", ["1_coords.txt", "simple_conversation.json"])
def test_an_episode_that_became_unreadable_keeps_its_rows(wh, logs, file):
    run = write_run(logs / "run", [1, 0])
    wh.ingest(logs)
    before = verdicts(wh)
    (run / "0" / file).write_text("[")
    summary = wh.ingest(logs, prune=True)
    assert verdicts(wh) == before
    assert "keeps the rows" in summary.problem_list[0].message


def test_an_unreadable_file_is_named(wh, logs):
    run = write_run(logs / "run", [1, 1, 1])
    for number, make in enumerate((os.mkfifo, lambda path: path.symlink_to("nowhere"))):
        (run / str(number) / "object_bbox.txt").unlink()
        make(run / str(number) / "object_bbox.txt")
    messages = [problem.message for problem in wh.ingest(logs).problem_list]
    assert "not a regular file" in messages[0]
    assert "cannot be read" in messages[1]
    before = file_state(wh.path)
    wh.ingest(logs)
    assert file_state(wh.path) == before


def test_folders_that_cannot_be_numbered_are_reported(wh, logs):
    run = write_run(logs / "run", [1])
    write_episode(run / "0_old", replies=[MOVE, MOVE])
    write_episode(run / "00", replies=[MOVE, MOVE])
    assert [os.path.basename(p.path) for p in wh.ingest(logs).problem_list] == ["00", "0_old"]
    assert rates(wh) == {"run": (1, 1, 0)}
    shutil.rmtree(run / "0_old")
    shutil.rmtree(run / "00")
    assert wh.ingest(logs).problems == 0


def test_wrong_paths_create_nothing(wh, logs):
    assert "nowhere: No such file" in cli("ingest", "nowhere", code=1).stderr
    assert "no episodes" in cli("ingest", logs, code=1).stderr
    assert "no warehouse" in cli("success", code=1).stderr
    assert os.listdir() == ["logs"]


def test_a_terminal_gets_a_progress_bar(logs):
    write_run(logs / "run", [1, 0])
    reader, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm"}
    subprocess.run([*COMMAND, "ingest", logs], stderr=terminal, env=environment, check=True)
    assert b"Reading episodes" in os.read(reader, 65536)
    assert cli("ingest", logs).stderr == ""


def test_an_idle_handle_sees_later_ingests(wh, logs):
    write_run(logs / "run", [1])
    with pytest.raises(WarehouseError):
        wh.runs()
    cli("ingest", logs)
    assert len(wh.table("episodes")) == 1
    write_run(logs / "run", [1, 1])
    cli("ingest", logs)
    assert list(wh.table("episode_outcomes").to_pandas()["success"]) == [True, True]


def test_workers_give_the_same_tables(wh, reference_logs, tmp_path):
    runs = [reference_logs / name for name in ("Phi-CityNew", "GPT4o-FS2-City-Reckless1")]
    alone = Warehouse(tmp_path / "alone.duckdb")
    assert wh.ingest(*runs, jobs=2).added == alone.ingest(*runs, jobs=1).added == 500
    assert verdicts(wh) == verdicts(alone)


def test_no_base64_is_stored(wh, logs):
    picture = "iVBORw0KGgo" + "QUJD" * 20_000
    url = f"data:image/png;base64,{picture}"
    folder = write_episode(logs / "run" / "0")
    images = [
        picture,
        {"url": url},
        {"source": {"data": picture}},
        {"data": picture},
        [{"image_url": {"url": url}}],
    ]
    long_word = "A" * 50_000
    talk = [["user", "Find it."], *(["user", each] for each in images)]
    talk += [["assistant", f'I saw "{url}" there'], ["assistant", long_word]]
    (folder / "simple_conversation.json").write_text(json.dumps(talk))
    info = {"conversation_history": talk, "crops": [{"a": url, "b": picture}], "n": 3}
    (folder / "agent_info.json").write_text(json.dumps(info))
    assert wh.ingest(logs).problems == 0
    assert wh.query(
        "select kind, text from messages where position > 0 order by position"
    ).rows == [
        *[("image", None)] * 5,
        ("reply", 'I saw "<image>" there'),
        ("reply", long_word),
    ]
    assert wh.query("select key, value from agent_state order by key").rows == [
        ("crops", '[{"a":"<image>","b":"<image>"}]'),
        ("n", "3"),
    ]


def test_logs_without_any_prompt_pass_the_check(wh, logs):
    (write_episode(logs / "run" / "0") / "simple_conversation.json").unlink()
    wh.ingest(logs)
    assert not wh.check()


def test_a_legacy_episode_that_lost_its_replies_is_named(wh, logs):
    folder = write_episode(logs / "run" / "1_r0", termination=None)
    wh.ingest(logs)
    (folder / "simple_conversation.json").unlink()
    [problem] = wh.ingest(logs).problem_list
    assert "no replies" in problem.message
    assert rates(wh) == {"run": (1, 1, 0)}


def test_agent_state_holds_no_picture_in_any_form_and_no_second_conversation(wh, logs):
    history = [["assistant", "FOUND"]]
    pictures = [f"b'iVBORw0KGgo{'A' * 99}='", f"Qk02{'A' * 99}", f"SUkqAAgA{'A' * 99}"]
    info = {"conversation_history": history, "messages": history, "seen": pictures}
    (write_episode(logs / "run" / "0") / "agent_info.json").write_text(json.dumps(info))
    wh.ingest(logs)
    [(key, value)] = wh.query("select key, value from agent_state").rows
    assert (key, json.loads(value)) == ("seen", ["<image>"] * 3)


@pytest.mark.parametrize(("is_large", "expected"), [(True, "False False"), (False, "")])
def test_only_a_large_ingest_starts_workers_and_before_duckdb(
    reference_logs, logs, is_large, expected
):
    program = """
import sys, warehouse
def tell(event, arguments):
    if event == "subprocess.Popen":
        print("duckdb" in sys.modules)
sys.addaudithook(tell)
warehouse.Warehouse().ingest(sys.argv[1], jobs=2)
"""
    path = reference_logs if is_large else write_run(logs / "run", [1, 0])
    output = subprocess.check_output([sys.executable, "-c", program, path], text=True)
    assert output.split() == expected.split()
