"""Running the real command, and writing synthetic episodes with chosen values."""

import json
import subprocess
import sys
import time
from pathlib import Path

COMMAND = [sys.executable, "-m", "warehouse"]
PROJECT = Path(__file__).resolve().parent.parent

PROMPT = "You are tasked with finding a crowd.\nYour altitude cannot exceed 120 meters."
CLAIM = "<Action>FOUND</Action>"
MOVE = "<Action>(0, 0, -5)</Action>"


def cli(*arguments, code=0, **options):
    """Run the command in its own process. It must exit with `code`, and without a traceback."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == code, done.stdout + done.stderr
    return done


def cli_rows(*arguments, **options):
    return json.loads(cli(*arguments, "--format", "json", **options).stdout)


def write_episode(
    folder,
    *,
    seed=1,
    path=((10, 10, 50), (0, 0, 8)),
    replies=None,
    termination="found claimed",
    prompt=PROMPT,
    top_cm=150,
    **parameters,
):
    """A current-layout episode, by default an FS-1 city success.

    `replies` has one for each glimpse (by default moves, then a claim); a list in place of one is
    the dialogue at that glimpse, starting with a reply. Other keywords are scenario parameters.
    """
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for old in folder.iterdir():
        old.unlink()
    parameters = {
        "seed": str(seed),
        "object_type": "ObjectType.CROWD",
        "object_coords": "(100.0, 200.0, 0.0)",
        "drone_rel_coords": str(tuple(path[0])),
        "regenerate_city": "True",
        **parameters,
    }
    (folder / "scenario_params.json").write_text(json.dumps(parameters))
    (folder / "object_bbox.txt").write_text(f"0.00 100.00 0.00 200.00 300.00 {top_cm:.2f}")
    conversation = [["user", prompt]]
    replies = [MOVE] * (len(path) - 1) + [CLAIM] if replies is None else replies
    for number, position in enumerate(path):
        (folder / f"{number}_coords.txt").write_text(str(tuple(position)))
        conversation += [["user", "image"], ["user", f"Your current altitude is {position[2]} m."]]
        if number < len(replies):
            turn = [replies[number]] if isinstance(replies[number], str) else replies[number]
            conversation += [[("assistant", "user")[n % 2], text] for n, text in enumerate(turn)]
    (folder / "simple_conversation.json").write_text(json.dumps(conversation))
    if termination:
        (folder / "termination.txt").write_text(termination)
    return folder


def write_run(folder, outcomes, *, first_seed=0, **options):
    """A run whose episode N flies scenario N, and succeeds where `outcomes[N]` is true."""
    for number, is_success in enumerate(outcomes):
        path = ((10, 10, 50), (0, 0, 8 if is_success else 40))
        write_episode(Path(folder, str(number)), seed=first_seed + number, path=path, **options)
    return Path(folder)


def verdicts(wh):
    """All that a warehouse says about its episodes, less the ids that it gave out."""
    columns = "* exclude (run_id, episode_id)"
    parts = [
        wh.query(
            f"select run, episode, repeat, {table}.* exclude (episode_id) from {table} "
            "inner join episode_facts using (episode_id) order by all"
        ).rows
        for table in ("glimpses", "messages", "agent_state")
    ]
    return (
        wh.query(f"select {columns} from episode_outcomes order by all").rows,
        wh.query(f"select {columns} from unscored_episodes order by all").rows,
        *parts,
    )


def counts(summary):
    return summary.added, summary.updated, summary.unchanged, summary.removed, summary.problems


def rates(wh, by="run", **options):
    """{group: (successes, n, unscored)}."""
    return {
        row[by]: (row["successes"], row["n"], row["unscored"]) for row in wh.success(by, **options)
    }


def file_state(path):
    status = Path(path).stat()
    return status.st_ino, status.st_mtime_ns, Path(path).read_bytes()


def wait_until(condition):
    """The first true value of `condition`. The limit only ends a test that would hang."""
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


def payload(*matches, extra=(), **ids):
    actions = [json.dumps({"type": "call", "name": f"f{n}"}) for n in range(len(matches))]
    results = {action: str(bool(match)) for action, match in zip(actions, matches, strict=True)}
    return {"match_results": results, "extra_actions": [{"type": kind} for kind in extra], **ids}


def write_lines(path, *payloads):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{p if isinstance(p, str) else json.dumps(p)}\n" for p in payloads))
    return path


def sizes(wh):
    return {row["run"]: row["results"] for row in wh.table("agent_eval_summary")}


def run_sizes(wh, *, archived=False):
    """{run: n}, as `runs` lists them."""
    return {row["run"]: row["n"] for row in wh.runs(archived=archived)}
