"""Synthetic logs of every kind that the release with schema 0003 misread.

`misread-0003.duckdb.xz` is the warehouse that this release made of them. It is recorded with
that release installed, by `python -m released.misread FOLDER` in `tests/`.
"""

import json
import lzma
import sys
import uuid
from pathlib import Path

import duckdb
from support import CLAIM, MOVE, PROMPT, payload, write_episode, write_lines

from warehouse import Warehouse

WAREHOUSE = Path(__file__).with_name("misread-0003.duckdb.xz")
RECORDED_AT = "/lab"
DESCRIBED = "Our specialised agent described the image as follows: "
WINNING = ((10, 10, 50), (0, 0, 8))
FAR = (90, 90, 40)
ODD_MOVES = ["(0,0,-1,0)", "((0,0,-1))", "(0, 0, -1),", "(0), (0), (-1)", "(0, 0)", "(0,0,a,-1)"]
_PATH_COLUMNS = [("sources", "path"), ("source_files", "path"), ("ingests", "paths")]


def action(text):
    return f"<Action>{text}</Action>"


def write_dialogue(folder, messages):
    (folder / "simple_conversation.json").write_text(json.dumps(messages))
    return folder


def add_positions(folder, *positions):
    first = len(list(folder.glob("*_coords.txt")))
    for number, position in enumerate(positions, start=first):
        (folder / f"{number}_coords.txt").write_text(str(position))


def write_described(folder, description, **options):
    """The description agents log one more message at each glimpse, and no example picture."""
    write_episode(folder, **options)
    messages = []
    for message in json.loads((folder / "simple_conversation.json").read_text()):
        messages += [["user", DESCRIBED + description]] * (message[0] == "assistant") + [message]
    return write_dialogue(folder, messages)


def write_human(folder, path, claims):
    write_episode(folder, path=path, termination=None)
    (folder / "user.txt").write_text("synthetic-pilot")
    replies = [f"FOUND: {claim}, COORD_CHANGE: (0, 0, 0)" for claim in claims]
    write_dialogue(folder, [m for r in replies for m in (["user", "image"], ["assistant", r])])


def write_generalist(folder, replies, **options):
    write_dialogue(write_episode(folder, **options), [])
    state = {"action_archive": replies, "summary_archive": ["A road."]}
    (folder / "agent_info.json").write_text(json.dumps(state))


def write_agents(logs):
    write_episode(logs / "m-city-plain" / "0")
    write_described(logs / "m-city-described" / "0", "A road.", seed=2)
    write_described(logs / "m-city-cheating" / "0", "Object is outlined in red.", seed=3)
    for number, frames in enumerate([range(3), range(2), (0, 2)]):
        folder = write_described(logs / "frames" / str(number), "A road.", difficulty="FS2")
        for frame in frames:
            (folder / f"{frame}.png").write_text(f"picture {frame}")
    write_human(logs / "human" / "0_r0", (*WINNING, WINNING[-1]), [False, True])
    write_human(logs / "human" / "1_r0", (*WINNING, WINNING[-1]), [False, False])
    write_generalist(logs / "generalist" / "0", [MOVE, CLAIM])
    write_generalist(logs / "generalist" / "1", [MOVE, MOVE, CLAIM])
    write_generalist(logs / "generalist" / "2", [CLAIM])
    write_dialogue(write_episode(logs / "silent" / "0"), [])


def write_suites(run):
    ceiling = "Your altitude cannot exceed 300 meters."
    cases = [(50, 9), (100, 9), (100, 19), (50, 19), (110, None), (50, None), (200, None)]
    for number, (altitude, moves) in enumerate(cases):
        prompt = f"You can make at most {moves} moves. {ceiling}" if moves else ceiling
        write_episode(run / str(number), path=((1, 1, altitude), (0, 0, 8)), prompt=prompt)


def write_mirrored(logs):
    """The same three flights as an older and as a newer release logs them."""
    flights = [((10, 20, 50), "(0, 15, -5)", 5), ((10, 0, 50), "(0, 15, -5)", -15)]
    flights.append(((10, 0, 60), "(0, 0, -5)", 2))  # neither its start nor its move tells
    for run, sign in (("older", 1), ("newer", -1)):
        for number, ((x, y, z), move, end_y) in enumerate(flights):
            write_episode(
                logs / run / str(number),
                path=((x, sign * y, z), (x, sign * end_y, z - 5)),
                replies=[action(move), CLAIM],
                drone_rel_coords=str((x, y, z)),
            )


def write_endings(run):
    legacy = {"termination": None}
    write_episode(run / "1_r0", replies=[MOVE], **legacy, path=((10, 10, 50), FAR))
    (run / "1_r0" / "1_coords.txt").unlink()
    write_episode(run / "2_r0", replies=[action("((1.5, 0, 0))")], path=[FAR], **legacy)
    write_episode(run / "3_r0", replies=["I cannot help."], path=[FAR], **legacy)
    write_episode(run / "4_r0", replies=[], path=[FAR], **legacy)
    write_episode(run / "5_r0", replies=[*map(action, ODD_MOVES)], path=[FAR] * 6, **legacy)


def write_mismatches(run):
    add_positions(write_episode(run / "0"), (1, 1, 30), FAR)
    add_positions(write_episode(run / "1", path=(FAR, FAR)), (0, 0, 8))
    add_positions(write_episode(run / "2"), (0, 0, 5))
    write_episode(run / "3", path=(FAR, FAR, (0, 0, 8)))
    (run / "3" / "2_coords.txt").unlink()
    # The logger can write one position before its messages, or lose those to a parsing error.
    for number, termination in ((4, None), (5, "parsing error"), (6, "environment error")):
        options = {"path": [FAR], "replies": [MOVE], "termination": termination}
        add_positions(write_episode(run / str(number), **options), FAR)
    replies_alone = [["user", PROMPT], ["assistant", MOVE], ["assistant", CLAIM]]
    write_dialogue(write_episode(run / "7"), replies_alone)


def one_off(number, *matches, **ids):
    return payload(*matches, run_id=str(uuid.UUID(int=number)), **ids)


def write_payloads(logs):
    alone = [one_off(n, n % 2, 1, session_id=f"s{n}") for n in range(4)]
    write_lines(logs / "alone.jsonl", *alone)
    write_lines(logs / "copy" / "alone.jsonl", *alone)
    harness = [one_off(10, 1, 1), one_off(10, 0, 0)]
    write_lines(logs / "mixed.jsonl", one_off(11, 1), payload(0), *harness, one_off(12, 1, 0))
    write_lines(logs / "single.jsonl", one_off(20, 1, 1, 1))


def write_logs(logs):
    write_agents(logs)
    write_suites(logs / "suites")
    write_mirrored(logs)
    write_endings(logs / "endings")
    write_mismatches(logs / "mismatched")
    write_payloads(logs)
    return logs


def move_logs(warehouse, old, new):
    """Make a warehouse expect its logs in another folder."""
    with duckdb.connect(warehouse) as database:
        for table, column in _PATH_COLUMNS:
            statement = f"update {table} set {column} = replace({column}, ?, ?)"
            database.execute(statement, [str(old), str(new)])


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    wh = Warehouse(folder / "wh.duckdb")
    wh.ingest(write_logs(folder / "logs"))
    move_logs(wh.path, folder, RECORDED_AT)
    with duckdb.connect() as copier:  # a copy has no free blocks that still hold the old paths
        copier.execute(
            f"attach '{wh.path}' as old; "
            f"attach '{folder}/copy.duckdb' as new (storage_version 'v1.4.0'); "
            "copy from database old to new"
        )
    WAREHOUSE.write_bytes(lzma.compress((folder / "copy.duckdb").read_bytes()))
