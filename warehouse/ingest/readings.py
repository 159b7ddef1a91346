"""How a file was read. A run keeps this, so that the options outlast moves and merges."""

import os
from collections.abc import Iterable, Iterator, Sequence

import msgspec
from xxhash import xxh3_64

from warehouse.files.datasets import files_of_dataset
from warehouse.files.limits import MIB
from warehouse.store.layout import RunRow


class Reading(msgspec.Struct):
    """The options that a file was read with, and what its bytes were. `runs.reading` has it."""

    settings: dict[str, str]
    name: str
    size: int = 0  # 0 for a harness's folder, or if an earlier release did not record the bytes
    checksum: str = ""


def reading_of(path: str, name: str, settings: dict[str, str]) -> str:
    size = sum(map(os.path.getsize, _files(path)))
    [checksum] = _checksums_of_first(path, [size]) if size else [""]
    return msgspec.json.encode(Reading(settings, name, size, checksum)).decode()


def runs_read_from(reading: str | None, runs: Iterable[RunRow]) -> set[int]:
    """Return the runs that were last read from just the bytes of this reading."""
    checksum = (reading and _decode(reading).checksum) or None
    return {run.run_id for run in runs if run.reading and _decode(run.reading).checksum == checksum}


def with_settings(runs: Iterable[RunRow]) -> list[Reading]:
    """Return the readings of these runs that had options."""
    texts = dict.fromkeys(run.reading for run in runs if run.reading)
    return [each for each in map(_decode, texts) if each.settings]


def earlier_settings(path: str, name: str, earlier: Sequence[Reading]) -> dict[str, str]:
    """Return the options of the file that this one is, or that it begins with."""
    sizes = sorted({each.size for each in earlier})
    checksums = dict(zip(sizes, _checksums_of_first(path, sizes), strict=True))
    fitting = [
        each
        for each in earlier
        if (each.checksum == checksums[each.size] if each.size else each.name == name)
    ]
    best = max(fitting, key=lambda each: (each.size, each.name == name), default=None)
    return {key: value for key, value in best.settings.items() if key != "run"} if best else {}


def _decode(text: str) -> Reading:
    return msgspec.json.decode(text, type=Reading)


def _checksums_of_first(path: str, sizes: Sequence[int]) -> Iterator[str]:
    """Yield the checksum of the first bytes of a file for each size, which must be ascending."""
    checksum, position, rest, blocks = xxh3_64(), 0, b"", _blocks(path)
    for size in sizes:
        while position < size and (rest := rest or next(blocks, b"")):
            taken, rest = rest[: size - position], rest[size - position :]
            checksum.update(taken)
            position += len(taken)
        yield checksum.hexdigest() if position == size else ""


def _files(path: str) -> list[str]:
    return files_of_dataset(path) if os.path.isdir(path) else [path]


def _blocks(path: str) -> Iterator[bytes]:
    for each in _files(path):
        with open(each, "rb") as file:
            while block := file.read(MIB):
                yield block
