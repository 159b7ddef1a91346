"""Speed, memory and size against their targets. Times are ratios to a baseline in the same run."""

import compileall
import os
import platform
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click
from measure import Work, in_turn
from workloads import Workloads

import warehouse
from warehouse import Warehouse

COMMAND = Path(sys.executable).with_name("flysearch-wh")
IMPORT = Work([sys.executable, "-c", "import duckdb"])


class Figure(NamedTuple):
    what: str
    value: float
    target: float
    unit: str
    detail: str = ""


class Benchmarks:
    def __init__(self, data: Workloads, rounds: int) -> None:
        self.data, self.rounds = data, rounds
        self.db = data.scratch / "measured.duckdb"

    def _ratio(self, what: str, work: Work, baseline: Work, target: float, of: str) -> Figure:
        seconds, base = in_turn(work, baseline, self.rounds * (3 if baseline is IMPORT else 1))
        return Figure(what, seconds / base, target, f"x {of}", f"{seconds:.2f} s / {base:.2f} s")

    def _ingest(self, logs: Path, into: Path | None = None) -> Work:
        def prepare() -> None:
            self.db.unlink(missing_ok=True)
            if into:
                shutil.copy(into, self.db)

        return Work([COMMAND, "ingest", logs, "--db", self.db], prepare)

    def _floor(self, logs: Path) -> Work:
        return Work([sys.executable, Path(__file__).with_name("floor.py"), logs])

    def first(self) -> Iterator[Figure]:
        for size, logs, target in (
            ("4,600", self.data.base(), 2.5),
            ("46,000", self.data.tenfold(), 1.3),
        ):
            yield self._ratio(
                f"First ingest, {size}", self._ingest(logs), self._floor(logs), target, "floor"
            )

    def again(self) -> Iterator[Figure]:
        logs, run = self.data.tenfold(), self.data.one_run()
        self._ingest(logs).seconds()
        full = Path(shutil.copy(self.db, self.db.with_name("full.duckdb")))
        yield self._ratio(
            "Nothing changed, 46,000", self._ingest(logs, full), self._floor(logs), 0.4, "floor"
        )
        yield self._ratio(
            "One new run into 46,000", self._ingest(run, full), self._ingest(run), 1.5, "into none"
        )

    def runs(self) -> Iterator[Figure]:
        many, few = (self._ingest(self.data.small_runs(count)) for count in (10_000, 1000))
        yield self._ratio("First ingest, 10,000 runs of 4", many, few, 12, "1,000 runs")

    def moves(self) -> Iterator[Figure]:
        def moving(count: int, shared: int) -> Work:
            folder = self.data.namesakes(count, shared)
            full = self.db.with_name(f"sweep-{count}.duckdb")
            if (folder / "moved").exists():
                (folder / "moved").rename(folder / "sweep")
            self._ingest(folder).seconds()
            shutil.copy(self.db, full)
            (folder / "sweep").rename(folder / "moved")
            return self._ingest(folder, full)

        for shared, which in enumerate(("that are all called city", "that also share a flight")):
            many, few = moving(2000, shared), moving(200, shared)
            yield self._ratio(f"Moving 2,000 runs {which}", many, few, 12, "200")

    def payloads(self) -> Iterator[Figure]:
        small, large = (
            self._ingest(self.data.payloads(count)).peak_megabytes() for count in (20_000, 200_000)
        )
        yield Figure(
            "Peak memory, 200,000 payloads", large / small, 2, "x 20,000", f"{large:.0f} MB"
        )
        file = Path(shutil.copy(self.data.payloads(200_000), self.data.scratch))
        self._ingest(file).seconds()
        full = Path(shutil.copy(self.db, self.db.with_name("payloads.duckdb")))
        with file.open("a") as lines:
            lines.write('{"match_results": {}, "session_id": "one more"}\n')
        yield self._ratio(
            "One line appended to those",
            self._ingest(file, full),
            self._ingest(file),
            0.2,
            "first ingest",
        )

    def _questions(self, db: Path, size: str, targets: dict[str, float]) -> Iterator[Figure]:
        arguments = {"sql": ["from success_by_run"], "compare": self.data.models}
        for name, target in targets.items():
            work = Work([COMMAND, name, *arguments.get(name, ()), "--db", db])
            yield self._ratio(f"`{name}`, {size}", work, IMPORT, target, "import")

    def ask(self) -> Iterator[Figure]:
        targets = {"sql": 1.7, "success": 3.5, "compare": 3.5, "leaderboard": 3.5}
        yield from self._questions(self.data.warehouse(self.data.tenfold()), "46,000", targets)
        yield self._ratio("`--help`", Work([COMMAND, "--help"]), IMPORT, 0.5, "import")

    def explain(self) -> Iterator[Figure]:
        db = self.data.warehouse(self.data.tenfold())
        # Nearly every reply has this word, whether the logs are real or synthetic.
        for command in ("behaviour", "factors", "success --says action", "episodes --says action"):
            work = Work([COMMAND, *command.split(), "--db", db])
            yield self._ratio(f"`{command}`, 46,000", work, IMPORT, 8, "import")

    def million(self) -> Iterator[Figure]:
        yield from self._questions(self.data.million(), "1,000,000", {"success": 8, "compare": 8})

    def table(self) -> Iterator[Figure]:
        file = self.data.large_table()
        script = (
            "import duckdb, sys; duckdb.connect(sys.argv[1])"
            ".execute('create table t as from read_csv(?)', sys.argv[2:])"
        )
        load = Work(
            [sys.executable, "-c", script, self.db, file], lambda: self.db.unlink(missing_ok=True)
        )
        yield self._ratio("First ingest, 1,000,000 rows", self._ingest(file), load, 5, "loading")
        yield Figure("Peak memory of that", self._ingest(file).peak_megabytes(), 500, "MB")
        grown, stored = self.data.scratch / "grown.csv", self.data.scratch / "grown.duckdb"
        stored.unlink(missing_ok=True)
        Work([COMMAND, "ingest", shutil.copy(file, grown), "--db", stored]).seconds()
        with open(grown, "a") as table:
            table.write("model-0,one more,1\n")
        append = Work(self._ingest(grown).command, lambda: shutil.copy(stored, self.db))
        yield self._ratio("One row appended to 1,000,000", append, load, 5, "loading")
        yield Figure("Peak memory of that", append.peak_megabytes(), 500, "MB")
        work = Work([COMMAND, "leaderboard", "--db", self.data.warehouse(file)])
        yield self._ratio("`leaderboard`, 1,000,000 rows of 200 models", work, load, 3, "loading")

    def harbor(self) -> Iterator[Figure]:
        jobs = self.data.harbor_jobs()
        floor = Work([sys.executable, Path(__file__).with_name("harbor_floor.py"), jobs])
        title = "First ingest, 10,000 trials of Harbor"
        yield self._ratio(title, self._ingest(jobs), floor, 3, "parsing")

    def memory(self) -> Iterator[Figure]:
        large, huge = (
            self._ingest(logs).peak_megabytes() for logs in (self.data.tenfold(), self.data.huge())
        )
        yield Figure("Peak memory, 46,000", large, 700, "MB")
        yield Figure("Peak memory, 202,400", huge / large, 1.3, "x that", f"{huge:.0f} MB")

    def size(self) -> Iterator[Figure]:
        self._ingest(self.data.base()).seconds()
        wh, run = Warehouse(self.db), self.data.one_run()

        def kilobytes() -> float:
            return self.db.stat().st_size / 1000 / len(wh.table("episodes"))

        yield Figure("Size, 4,600", kilobytes(), 2, "KB an episode")
        sizes = []
        for turn in range(50):
            for file in run.glob("*/0_coords.txt"):
                file.write_text(f"({turn}, 0, 100)")
            wh.ingest(run)
            sizes.append(kilobytes())
        yield Figure(
            "Size, largest in 50 re-ingests of a changed run", max(sizes), 2, "KB an episode"
        )

    def images(self) -> Iterator[Figure]:
        heavy, light = (
            self._ingest(self.data.with_agent_state(images=has)) for has in (True, False)
        )
        yield self._ratio("1,000 episodes with images", heavy, light, 3, "without")
        heavy.seconds()
        if len(Warehouse(self.db).table("agent_state")) != 1000:
            raise SystemExit("Agent state was lost.")

    def report(self) -> Iterator[Figure]:
        logs, out = self.data.base(), self.data.scratch / "site"
        command = [COMMAND, "report", "--out", out, "--db", self.data.warehouse(logs)]
        work = Work(command, lambda: shutil.rmtree(out, ignore_errors=True))
        yield self._ratio("`report`, 4,600", work, self._floor(logs), 20, "floor")

    def sweep(self) -> Iterator[Figure]:
        def cost(models: int) -> tuple[float, float]:
            db, out = self.data.warehouse(self.data.sweep(models)), self.data.scratch / "site"
            command = [COMMAND, "report", "--out", out, "--db", db]
            return Work(command, lambda: shutil.rmtree(out, ignore_errors=True)).cost()

        for few, many in ((100, 1000), (200, 2000)):
            for what, unit, small, large in zip(
                ("CPU time", "Peak memory"), ("s", "MB"), cost(few), cost(many), strict=True
            ):
                detail = f"{large:.0f} {unit} / {small:.0f} {unit}"
                title = f"{what} of `report`, {many:,} models"
                yield Figure(title, large / small, 10, f"x {few} models", detail)

    def trials(self) -> Iterator[Figure]:
        db, out = self.data.warehouse(self.data.large_table(1000, 500)), self.data.scratch / "site"
        command = [COMMAND, "report", "--out", out, "--db", db]
        seconds, peak = Work(command, lambda: shutil.rmtree(out, ignore_errors=True)).cost()
        title = "Peak memory of `report`, 1,000 models of 500 tasks"
        yield Figure(title, peak, 700, "MB", f"{seconds:.0f} s of CPU time")


GROUPS = (
    "first",
    "again",
    "runs",
    "moves",
    "payloads",
    "ask",
    "explain",
    "million",
    "table",
    "harbor",
    "memory",
    "size",
    "images",
    "report",
    "sweep",
    "trials",
)


@click.command()
@click.argument("groups", nargs=-1, type=click.Choice(GROUPS))
@click.option("--rounds", default=3, show_default=True, help="Runs to take the median of.")
@click.option("--scratch", type=click.Path(path_type=Path), help="Keep the 5 GB of inputs here.")
def main(groups: tuple[str, ...], rounds: int, scratch: Path | None) -> None:
    """Measure the named groups, or all. Exits 1 if a target is missed."""
    compileall.compile_dir(Path(warehouse.__file__).parent, quiet=1)  # as an installation has it
    with tempfile.TemporaryDirectory() as temporary:
        data = Workloads((scratch or Path(temporary)).resolve())
        data.scratch.mkdir(parents=True, exist_ok=True)
        logs = "the reference logs" if data.reference else "synthetic logs"
        machine = f"{os.cpu_count()} cores, {platform.machine()}"
        print(f"{machine}, Python {platform.python_version()}, {logs}\n")
        print("| Work | Measured | Target | Met | Detail |\n|---|---|---|---|---|")
        is_met = []
        for group in groups or GROUPS:
            for what, value, target, unit, detail in getattr(Benchmarks(data, rounds), group)():
                is_met.append(value <= target)
                met = "yes" if is_met[-1] else "**no**"
                print(
                    f"| {what} | {value:.3g} {unit} | {target:g} | {met} | {detail} |", flush=True
                )
    sys.exit(not all(is_met))


if __name__ == "__main__":
    main()
