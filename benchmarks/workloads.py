"""The log trees and warehouses that are measured. Each is built when first asked for, and kept."""

import base64
import json
import os
import random
import shutil
import tarfile
from collections.abc import Callable
from itertools import islice, product
from pathlib import Path

import duckdb
from natsort import natsorted

from warehouse import Warehouse
from warehouse.demo import generate_logs


class Workloads:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.reference = os.environ.get("FLYSEARCH_WH_REFERENCE")
        self.models = (
            ("GPT4o", "Gemini") if self.reference else ("synthetic-eagle", "synthetic-heron")
        )

    def _built(self, name: str, build: Callable[[Path], object]) -> Path:
        path, draft = self.scratch / name, self.scratch / f"draft-{name}"
        if not path.exists():
            shutil.rmtree(draft, ignore_errors=True)
            build(draft)
            draft.rename(path)
        return path

    def base(self) -> Path:
        """The 4,600 reference episodes, or else about as many synthetic ones."""

        def build(folder: Path) -> None:
            if self.reference:
                with tarfile.open(Path(self.reference, "flysearch-logs.tar.xz")) as archive:
                    archive.extractall(folder, filter="data")
            else:
                generate_logs(folder / "all_logs", scenarios=214)
                shutil.rmtree(folder / "all_logs" / "templates")

        return self._built("base", build) / "all_logs"

    def tenfold(self) -> Path:
        """The same runs ten times under other names, as hard links."""

        def build(folder: Path) -> None:
            for run in self.base().iterdir():
                for copy in range(10):
                    shutil.copytree(run, folder / f"{run.name}-{copy}", copy_function=os.link)

        return self._built("tenfold", build)

    def huge(self) -> Path:
        """44 times the runs, with each episode a symbolic link."""

        def build(folder: Path) -> None:
            for run in self.base().iterdir():
                for copy in range(44):
                    (target := folder / f"{run.name}-{copy}").mkdir(parents=True)
                    for episode in run.iterdir():
                        (target / episode.name).symlink_to(episode)

        return self._built("huge", build)

    def small_runs(self, count: int) -> Path:
        """Runs of four linked episodes each, as the checkpoints of a fine-tuning leave."""

        def build(folder: Path) -> None:
            episodes, chance = sorted(self.base().glob("*/*")), random.Random(0)
            for run in range(count):
                (target := folder / f"step-{run}").mkdir(parents=True)
                for number, episode in enumerate(chance.sample(episodes, 4)):
                    (target / str(number)).symlink_to(episode)

        return self._built(f"runs-{count}", build)

    def sweep(self, models: int) -> Path:
        """Runs that are each a model of their own, and all fly the same ten scenarios."""

        def build(folder: Path) -> None:
            runs = sorted(self.base().glob("*[cC]ity*"))
            flights, chance = [natsorted(run.iterdir()) for run in runs], random.Random(0)
            usual = [its for its in flights if len(its) == len(flights[-1])]
            for model in range(models):
                (target := folder / f"model{model}").mkdir(parents=True)
                for number in range(10):
                    (target / str(number)).symlink_to(chance.choice(usual)[number])

        return self._built(f"models-{models}", build)

    def namesakes(self, count: int, shared: int) -> Path:
        """A folder with runs that are all called city. They share `shared` of their 4 flights."""

        def build(folder: Path) -> None:
            runs = sorted(self.base().glob("*[cC]ity*"))
            flights, chance = [sorted(run.iterdir()) for run in runs], random.Random(0)
            for step in range(count):
                (target := folder / "sweep" / f"step-{step}" / "city").mkdir(parents=True)
                for number in range(4):
                    episode = chance.choice(chance.choice(flights)[number:200:4])
                    (target / str(number)).symlink_to(
                        flights[0][number] if number < shared else episode
                    )

        return self._built(f"namesakes-{count}-{shared}", build)

    def payloads(self, count: int) -> Path:
        """A JSON Lines file of synthetic payloads, each of about 450 bytes."""

        def build(folder: Path) -> None:
            folder.mkdir()
            chance = random.Random(0)

            def action() -> str:
                arguments = {"query": f"item {chance.randrange(2000)}"}
                return json.dumps(
                    {"type": "OpenAIFunctionCallAction", "name": "search", "arguments": arguments}
                )

            with open(folder / "results.jsonl", "w") as file:
                for number in range(count):
                    matches = {action(): str(chance.random() < 0.7) for _ in range(2)}
                    payload = {"match_results": matches, "extra_actions": [action()]}
                    print(json.dumps({**payload, "session_id": f"session-{number}"}), file=file)

        return self._built(f"payloads-{count}", build) / "results.jsonl"

    def one_run(self) -> Path:
        """A copy of the last FS-2 run, under a new name."""
        original = max(self.base().glob("*FS2*"))
        return self._built("new-FS2", lambda folder: shutil.copytree(original, folder))

    def with_agent_state(self, *, images: bool) -> Path:
        """1,000 episodes whose conversation is in conversation.json and in agent_info.json, with
        no simple file to read instead. A picture is 250 KB of base64."""
        noise = base64.b64encode(random.Random(0).randbytes(187_500)).decode()
        picture = {"url": f"data:image/jpeg;base64,/9j/{noise}"} if images else "image"

        def build(folder: Path) -> None:
            files = sorted(self.base().glob("*/*/*conversation.json"))
            for number, file in enumerate(islice(files, 1000)):
                talk = [
                    [r, picture if c == "image" else c] for r, c in json.loads(file.read_text())
                ]
                episode = folder / f"run-{number // 200}" / str(number)
                shutil.copytree(file.parent, episode, ignore=shutil.ignore_patterns("*ation.json"))
                (episode / "conversation.json").write_text(json.dumps(talk))
                info = {"conversation_history": talk, "returns": [number]}
                (episode / "agent_info.json").write_text(json.dumps(info))

        return self._built(f"state-{images}", build)

    def warehouse(self, logs: Path) -> Path:
        return self._built(f"{logs.name}.duckdb", lambda file: Warehouse(file).ingest(logs))

    def large_table(self, models: int = 200, tasks: int = 5000) -> Path:
        """A synthetic CSV file in which all models attempt the same tasks."""

        def build(file: Path) -> None:
            duckdb.sql(
                "select 'model-' || model as model, 'task-' || task as task, "
                f"(hash(model, task) % 1000 < 200 + 400 * model / {models})::int as success "
                f"from range({models}) as models(model), range({tasks}) as tasks(task) order by all"
            ).write_csv(str(file))

        return self._built(f"table-{models}-{tasks}.csv", build)

    def harbor_jobs(self, jobs: int = 20, tasks: int = 100, attempts: int = 5) -> Path:
        """Synthetic jobs in Harbor's layout. A trial's file has about 4 KB, as a real one does."""

        def build(folder: Path) -> None:
            chance = random.Random(1)
            options = {f"option_{n}": {"value": None, "kwargs": {}} for n in range(30)}
            for job, number in product(range(jobs), range(tasks * attempts)):
                trial = folder / f"job-{job}" / f"task-{number % tasks}__{number:07}"
                for part in ("agent", "verifier"):
                    (trial / part).mkdir(parents=True)
                result = {
                    "id": f"{chance.getrandbits(128):032x}",
                    "task_name": f"task-{number % tasks}",
                    "source": "synthetic",
                    "config": {"agent": {"kwargs": {}}, "environment": options},
                    "agent_info": {"name": "agent", "model_info": {"name": f"model-{job}"}},
                    "agent_result": {"cost_usd": chance.random(), "n_input_tokens": number},
                    "verifier_result": {"rewards": {"reward": float(chance.random() < 0.4)}},
                    "started_at": "2026-03-01T10:00:00Z",
                    "finished_at": f"2026-03-01T11:00:00.{number:06}Z",
                }
                (trial / "result.json").write_text(json.dumps(result, indent=4))
            for job_folder in folder.iterdir():
                totals = {"n_total_trials": tasks * attempts, "stats": {}}
                (job_folder / "result.json").write_text(json.dumps(totals))

        return self._built(f"harbor-{jobs}", build)

    def million(self) -> Path:
        """The tenfold warehouse's episodes 22 times over, each time on other scenarios."""

        def build(file: Path) -> None:
            shutil.copy(self.warehouse(self.tenfold()), file)
            ids = "run_id + 1000 * n as run_id"
            scenario = "xor(scenario_id, n) as scenario_id"
            episode = f"{ids}, {scenario}, episode_id + n * 1000000000000000 as episode_id"
            replaced = {
                "runs": f"{ids}, name || '-' || n as name",
                "scenarios": scenario,
                "episodes": episode,
                "episode_folders": episode,
            }
            with duckdb.connect(file) as database:
                for table, columns in replaced.items():
                    database.execute(
                        f"insert into {table} select {table}.* replace ({columns}) "
                        f"from {table}, range(1, 22) as copies(n) order by n"
                    )

        return self._built("million.duckdb", build)
