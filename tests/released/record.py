"""Records a release: a small warehouse of synthetic results, its logs, and its public surface.

Run it with the release installed, as `python -m released.record FOLDER` in `tests/`. FOLDER must
not exist yet, and its path is stored in the warehouse. The results are named after the schema.
"""

import shutil
import sys
import tarfile
from pathlib import Path

import duckdb
from released.surface import public_surface
from support import MOVE, payload, write_episode, write_lines, write_run

from warehouse import AgentEvalResult, Warehouse
from warehouse.demo import generate_logs

HERE = Path(__file__).parent


def write_logs(logs):
    generate_logs(logs / "demo", scenarios=2, with_frames=0)
    write_run(logs / "v1.0" / "gpt", [1, 0, 0])
    run = write_run(logs / "v1.1" / "gpt", [0, 1, 1, 1])
    (run / "3" / "object_bbox.txt").write_text("damaged")
    write_episode(run / "4", seed=4, replies=[MOVE], termination=None)
    shutil.make_archive(logs / "backup", "zip", logs / "v1.0", "gpt")
    write_lines(logs / "bare.jsonl", payload(1), payload(1), payload(1, 0, extra=["shell"]))
    write_lines(logs / "broken.jsonl", payload(0, 1), {"match_results": {'{"type": "a"}': "None"}})
    for shard in (0, 1):
        results = [payload(n % 2, 1, run_id="tuned", session_id=f"s{shard}{n}") for n in range(3)]
        write_lines(logs / f"shard-{shard}.jsonl", *results)


def write_warehouse(path, logs):
    wh = Warehouse(path)
    wh.ingest(logs)
    wh.label("v1.0/gpt", model="GPT", benchmark_version="1.0", tags={"temperature": "0.5"})
    wh.label("tuned", model="Tuned", agent="coder", ablation=True)
    wh.store_eval_results([AgentEvalResult.from_payload(payload(1, session_id="s"))], run="direct")
    with duckdb.connect(path) as database:
        database.execute(
            "create table my_notes as select episode_id, 'seen' as note from episodes; "
            "create view my_wins as from episode_outcomes join my_notes using (episode_id) "
            "where success"
        )
    return wh


def _without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    write_logs(folder / "logs")
    wh = write_warehouse(folder / "wh.duckdb", folder / "logs")
    [(revision,)] = wh.table("alembic_version").rows
    lines = sorted(line for line in public_surface(wh) if not line.startswith("sql my_"))
    (HERE / f"{revision}.txt").write_text("\n".join([*lines, ""]))
    with tarfile.open(HERE / f"{revision}.tar.xz", "w:xz") as archive:
        for name in ("logs", "wh.duckdb"):
            archive.add(folder / name, name, filter=_without_owner)
