"""Reading the files of a harness, which may be compressed, within the limits."""

import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from warehouse.errors import InputError
from warehouse.files import limits
from warehouse.files.compression import decompressed, read_head
from warehouse.files.decoding import decode_text, open_text, parse_json
from warehouse.files.folders import unreadable
from warehouse.files.names import split_ending

_START_BYTES = 64 * 1024


def has_keys(path: Path, *keys: str) -> bool:
    """Return whether this is a JSON file that has all these keys in its first 64 KiB."""
    if split_ending(path.name)[1] not in (".json", ".jsonl") or not os.path.isfile(path):
        return False
    try:
        status = os.stat(path)
        start = _start_of(str(path), (status.st_ino, status.st_size, status.st_ctime_ns))
    except (InputError, OSError):
        return False
    return all(f'"{key}":' in start for key in keys)


@lru_cache(maxsize=2)
def _start_of(path: str, state: tuple[int, ...]) -> str:
    """The harnesses ask about a file one after another. It is read again if its `state` changes."""
    return decode_text(read_head(path, _START_BYTES))


def read_json(path: str | Path, kind: Any = Any) -> Any:
    """Return a file's value, as a `kind` that msgspec can check. An error names the file."""
    try:
        with open(path, "rb") as file, decompressed(file) as stream:
            data = b""
            while block := stream.read(_START_BYTES + len(data)):
                if len(data := data + block) > limits.LARGE_FILE_BYTES:
                    raise InputError(f"is over the limit of {limits.LARGE_FILE_BYTES >> 20} MiB")
        return _decode(data, kind)
    except (InputError, OSError) as error:
        raise _naming(path, error) from None


def read_json_lines(path: str | Path, kind: Any = Any) -> Iterator[tuple[int, Any]]:
    """Yield the number and the value of each line that is not blank."""
    place = ""
    try:
        with open_text(str(path)) as file:
            for number, line in enumerate(file, 1):
                place = f"line {number}: "
                if line.strip():
                    yield number, _decode(line, kind)
    except (InputError, OSError) as error:
        raise _naming(path, error, place) from None


def _decode(text: str | bytes, kind: Any) -> Any:
    try:
        return msgspec.json.decode(text, type=kind)  # which skips what `kind` does not ask for
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        try:
            return msgspec.convert(parse_json(text), kind)
        except msgspec.ValidationError as error:
            raise InputError(f"is not as its harness writes it: {error}") from None


def _naming(path: str | Path, error: InputError | OSError, place: str = "") -> InputError:
    cause = (unreadable(error) if isinstance(error, OSError) else error).cause
    return InputError(place + cause, str(path))
