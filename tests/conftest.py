"""Fixtures. Those of session scope are shared: read them, and copy before changing anything."""

import fcntl
import os
import shutil
import signal
import tarfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from warehouse import Warehouse
from warehouse.demo import generate_logs

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

# A shell's background job ignores Ctrl-C, and so would every process that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _no_user_warehouse(monkeypatch, tmp_path):
    monkeypatch.delenv("FLYSEARCH_WH_DB", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    """built_once(name, build) gives a folder that `build(folder)` filled, once for all workers."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base

    def get(name, build):
        folder = base / f"shared-{name}"
        with open(base / f"shared-{name}.lock", "a+") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not os.fstat(lock.fileno()).st_size:
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                build(folder)
                lock.write("done")
        return folder

    return get


@pytest.fixture(scope="session")
def reference():
    """The folder of real logs and right answers."""
    if not (folder := os.environ.get("FLYSEARCH_WH_REFERENCE")):
        pytest.skip("FLYSEARCH_WH_REFERENCE does not name the reference data")
    return Path(folder)


def _unpacked(built_once, archive):
    def unpack(folder):
        with tarfile.open(archive) as tar:
            tar.extractall(folder, filter="data")

    return built_once(archive.name.partition(".")[0], unpack)


def _ingested(built_once, name, *paths):
    folder = built_once(name, lambda folder: Warehouse(folder / "wh.duckdb").ingest(*paths))
    return Warehouse(folder / "wh.duckdb")


@pytest.fixture(scope="session")
def reference_logs(reference, built_once):
    """The 16 runs of the FlySearch paper."""
    return _unpacked(built_once, reference / "flysearch-logs.tar.xz") / "all_logs"


@pytest.fixture(scope="session")
def reference_extras(reference, built_once):
    """with-images/, human/ and templates/."""
    return _unpacked(built_once, reference / "flysearch-extras.tar.xz")


@pytest.fixture(scope="session")
def own_logger(reference, built_once):
    """logs/, written by FlySearch's own runner with each of its agents, and expected.json."""
    return _unpacked(built_once, reference / "own-logger.tar.xz") / "own-logger"


@pytest.fixture(scope="session")
def reference_wh(reference_logs, built_once):
    return _ingested(built_once, "reference-wh", reference_logs)


@pytest.fixture(scope="session")
def extras_wh(reference_extras, built_once):
    return _ingested(built_once, "extras-wh", reference_extras)


@pytest.fixture(scope="session")
def demo_logs(built_once):
    """Synthetic logs of four models in every layout. Episode 0 (or 1_r0) of a run has frames."""
    return built_once(
        "demo-logs", lambda folder: generate_logs(folder, scenarios=12, with_frames=1)
    )


@pytest.fixture(scope="session")
def demo_wh(demo_logs, built_once):
    return _ingested(built_once, "demo-wh", demo_logs)


@pytest.fixture
def wh(tmp_path):
    """A warehouse that does not exist yet, at the command's default path."""
    return Warehouse(tmp_path / "flysearch.duckdb")


@pytest.fixture
def logs(tmp_path):
    """An empty log root."""
    (tmp_path / "logs").mkdir()
    return tmp_path / "logs"
