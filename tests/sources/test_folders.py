"""A folder on disk gives the same stamp and the same bytes whether or not it reads ahead."""

import os
import time

import pytest

from warehouse.errors import InputError
from warehouse.files.folders import TICK_S, DiskFolder

FILES = {"small": b"(0, 0, 8)", "empty": b"", "large": b"x" * 1_000_000}


@pytest.fixture
def path(tmp_path):
    for name, data in FILES.items():
        (tmp_path / name).write_bytes(data)
    os.mkfifo(tmp_path / "pipe")
    time.sleep(2 * TICK_S)
    return tmp_path


def test_reading_ahead_changes_no_answer(path):
    folder, files = DiskFolder(str(path)), [*FILES, "pipe"]
    stamp = folder.stamp(files, [], reads_ahead=True)
    assert stamp is not None
    assert stamp == DiskFolder(str(path)).stamp(files, [])
    assert {name: folder.read(name, 2_000_000) for name in FILES} == FILES
    with pytest.raises(InputError, match="too large"):
        folder.read("small", 3)
    with pytest.raises(InputError, match="not a regular file"):
        folder.read("pipe", 3)


def test_only_small_files_are_kept_in_memory(path):
    folder = DiskFolder(str(path))
    folder.stamp(list(FILES), [], reads_ahead=True)
    for name in FILES:
        (path / name).unlink()
    assert folder.read("small", 100) == FILES["small"]
    with pytest.raises(InputError, match="cannot be read"):
        folder.read("large", 2_000_000)


@pytest.mark.parametrize("name", ["small", "large"])
def test_a_file_that_changes_while_its_folder_is_parsed_changes_the_stamp(path, name):
    stamp = DiskFolder(str(path)).stamp(list(FILES), [], reads_ahead=True)
    (path / name).write_bytes(FILES[name][::-1])
    time.sleep(2 * TICK_S)
    assert DiskFolder(str(path)).stamp(list(FILES), []) not in (stamp, None)
