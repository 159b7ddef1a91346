"""A first ingest of Inspect logs beside Inspect's own `samples_df`, in CPU seconds.

Inspect is no dependency of this project, so it is given as the Python of another environment:

    python -m venv /tmp/inspect && /tmp/inspect/bin/pip install inspect-ai pandas pyarrow
    python benchmarks/inspect_speed.py /tmp/inspect/bin/python
"""

import compileall
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import click
from inspect_logs import write_inspect_logs

import warehouse

LOGS, SAMPLES, TARGET = 10, 1000, 6

_SAMPLES_DF = """
import sys, time
from inspect_ai.analysis import samples_df
started = time.process_time()
print(len(samples_df(sys.argv[1], quiet=True)), time.process_time() - started)
"""


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _output(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, check=True)
    return done.stdout


def _ingest_seconds(logs: Path, database: Path) -> float:
    before = _children_seconds()
    _output(sys.executable, "-m", "warehouse", "ingest", logs, "--db", database)
    seconds = _children_seconds() - before
    if len(warehouse.Warehouse(database).table("trials")) != LOGS * SAMPLES:
        raise SystemExit("The ingest lost samples.")
    return seconds


def _samples_df_seconds(python: str, logs: Path) -> tuple[float, float]:
    """Return the time of the call alone, and that of its whole process."""
    before = _children_seconds()
    rows, seconds = _output(python, "-c", _SAMPLES_DF, logs).split()[-2:]
    if int(rows) != LOGS * SAMPLES:
        raise SystemExit("samples_df lost samples.")
    return float(seconds), _children_seconds() - before


@click.command()
@click.argument("python", type=click.Path(exists=True))
@click.option("--rounds", default=3, show_default=True, help="Runs to take the median of.")
def main(python: str, rounds: int) -> None:
    """Compare with the Inspect that PYTHON has. Exits 1 if the target is missed."""
    compileall.compile_dir(Path(warehouse.__file__).parent, quiet=1)  # as an installation has it
    with tempfile.TemporaryDirectory() as folder:
        logs = Path(folder, "logs")
        write_inspect_logs(logs, LOGS, SAMPLES)
        times = [
            (_ingest_seconds(logs, Path(folder, f"{n}.duckdb")), *_samples_df_seconds(python, logs))
            for n in range(rounds)
        ]
    ours, call, process = map(statistics.median, zip(*times, strict=True))
    print(f"{LOGS} synthetic logs of {SAMPLES:,} samples. The ingest's process: {ours:.2f} s")
    print(f"samples_df, the call: {call:.2f} s, or {call / ours:.1f} times that (target {TARGET})")
    print(f"samples_df, its process: {process:.2f} s, or {process / ours:.1f} times that")
    sys.exit(call / ours < TARGET)


if __name__ == "__main__":
    main()
