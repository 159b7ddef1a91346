"""Files of payloads: one object, a list, JSON Lines, or Automata's SQLite database."""

import codecs
import io
import json
import os
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from warehouse.errors import InputError
from warehouse.files import limits
from warehouse.files.decoding import decode_text, encoding_of, loads
from warehouse.files.folders import unreadable
from warehouse.sources.automata.payloads import AgentEvalResult

_SQLITE = b"SQLite format 3\0"
_HEAD_BYTES = 256 * 1024
_KEYS = re.compile(r'"match_results"\s*:')
_COMPRESSED = (b"\x1f\x8b", b"\xfd7zXZ", b"BZh", b"\x28\xb5\x2f\xfd")  # gzip, xz, bzip2, zstd
_LOG_TAG = re.compile(r'\[[^\[\]{}"\n]+\]')  # such as [INFO], which opens no list of payloads
_SEPARATOR = re.compile(r"[\s,]*")
_UNDECODABLE = re.compile("[\udc80-\udcff]")


class Entry(NamedTuple):
    """A payload, or why it is none."""

    where: str
    result: AgentEvalResult | None
    cause: str = ""
    is_attempt: bool = True  # False for JSON that was never meant as a payload


def mentions_payloads(head: bytes) -> bool:
    """Whether a file that starts like this is worth reading, when nobody named it."""
    if head.startswith(_SQLITE):
        return b"eval_results" in head
    return bool(_KEYS.search(head.decode(encoding_of(head), "replace")))


def may_hold_payloads(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError as error:
        raise unreadable(error) from None
    # A database's table of contents can be anywhere, even in its write-ahead log.
    return head.startswith(_SQLITE) or mentions_payloads(head)


def read_file(path: str) -> Iterator[Entry]:
    try:
        with open(path, "rb") as file:
            header = file.read(20)
            if not header.startswith(_SQLITE):
                file.seek(0)
                yield from _read_json(file)
                return
        yield from _read_sqlite(path, has_log=header[18:19] == b"\2")
    except OSError as error:
        raise unreadable(error) from None


def read_stream(stream: IO[bytes]) -> Iterator[Entry]:
    with tempfile.NamedTemporaryFile() as spool:
        shutil.copyfileobj(stream, spool)
        spool.flush()
        yield from read_file(spool.name)


def _entry(where: str, payload: Any) -> Entry:
    try:
        return Entry(where, AgentEvalResult.from_payload(payload))
    except ValueError as error:
        is_attempt = isinstance(payload, dict) and {"match_results", "extra_actions"} <= {*payload}
        return Entry(where, None, str(error), is_attempt)


def _entry_from_text(where: str, text: Any, **ids: Any) -> Entry:
    if not isinstance(text, str):
        return Entry(where, None, "expected JSON text, found none")
    if len(text) > limits.TEXT_BYTES:
        return Entry(where, None, limits.too_large(len(text), limits.TEXT_BYTES))
    if _UNDECODABLE.search(text):
        text = decode_text(text.encode("utf-8", "surrogateescape") + b"\n")
    try:
        payload = loads(text.lstrip("\ufeff"))
    except InputError as error:
        return Entry(where, None, str(error), bool(_KEYS.search(text)))
    if isinstance(payload, dict):
        payload |= {key: value for key, value in ids.items() if value is not None}
    return _entry(where, payload)


def _read_json(file: io.BufferedReader) -> Iterator[Entry]:
    head = file.read(_HEAD_BYTES)
    file.seek(0)
    if head.startswith(_COMPRESSED):
        raise InputError("is compressed: unpack it, or pipe it to `ingest -`")
    encoding = encoding_of(head)
    if _is_one_a_line(codecs.decode(head, encoding, "replace").strip()):
        errors = "surrogateescape" if encoding == "utf-8-sig" else "replace"
        yield from _read_lines(io.TextIOWrapper(file, encoding, errors))
        return
    size = os.fstat(file.fileno()).st_size
    if size > limits.LARGE_FILE_BYTES:
        raise InputError(f"{limits.too_large(size, limits.LARGE_FILE_BYTES)}; JSON Lines has none")
    yield from _read_document(decode_text(file.read()))


def _is_one_a_line(start: str) -> bool:
    """Whether a file that starts like this is JSON Lines, whose first lines may be broken."""
    first_line = start.partition("\n")[0].strip()
    if start.startswith("[") and not _LOG_TAG.match(start):
        return False
    with suppress(ValueError, RecursionError):
        if "\n" in start[: json.JSONDecoder().raw_decode(start)[1]]:
            return False
    return first_line.endswith("}") or '\n{"' in start or len(first_line) > _HEAD_BYTES / 8


def _read_lines(lines: IO[str]) -> Iterator[Entry]:
    number = 0
    while line := lines.readline(limits.TEXT_BYTES + 1):
        number += 1
        if line.strip():
            yield _entry_from_text(f"line {number}", line)
        while line and not line.endswith("\n"):  # the rest of a line that was too long
            line = lines.readline(limits.MIB)


def _read_document(text: str) -> Iterator[Entry]:
    """Payload after payload, so that a list that is cut off gives all before the cut."""
    decode = json.JSONDecoder().raw_decode
    is_list = False
    position, line, counted_to, item = 0, 1, 0, 0
    while True:
        position = _SEPARATOR.match(text, position).end()  # type: ignore[union-attr]
        if not is_list and text.startswith("[", position):
            is_list, position, item = True, position + 1, 0
            continue
        line += text.count("\n", counted_to, position)
        counted_to, item = position, item + 1
        where = f"line {line}, item {item}" if is_list else f"line {line}"
        if is_list and text.startswith("]", position):
            is_list, position = False, position + 1
            continue
        if position == len(text) and not is_list:
            return
        try:
            payload, position = decode(text, position)
        except (ValueError, RecursionError):
            cause = "JSON is not valid"
            try:
                loads(text)
            except InputError as error:
                cause = str(error)
            yield Entry(where, None, f"{cause}; nothing after it can be read")
            return
        yield _entry(where, payload)


def _read_sqlite(path: str, *, has_log: bool) -> Iterator[Entry]:
    with ExitStack() as stack:
        if has_log:  # even a reader of such a database makes files beside it, so read a copy
            copy = os.path.join(stack.enter_context(tempfile.TemporaryDirectory()), "copy")
            shutil.copyfile(path, copy)
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{path}-wal", f"{copy}-wal")
            path = copy
        try:
            uri = f"{Path(path).absolute().as_uri()}?mode=ro"
            database = stack.enter_context(closing(sqlite3.connect(uri, uri=True)))
            database.text_factory = lambda data: data.decode("utf-8", "surrogateescape")
            if not database.execute("pragma table_info(eval_results)").fetchall():
                yield Entry("database", None, "has no table eval_results", is_attempt=False)
                return
            rows = database.execute(
                "select rowid, session_id, run_id, cast(eval_result as text) from eval_results "
                "order by rowid"
            )
            for row, session, run, text in rows:
                yield _entry_from_text(f"row {row}", text, session_id=session, run_id=run)
        except sqlite3.Error as error:
            raise InputError(f"SQLite cannot read it: {error}", may_pass=True) from None
