"""Bytes to text and JSON, however an editor saved them."""

import codecs
import json
import math
from collections.abc import Callable
from typing import Any

import msgspec

from warehouse.errors import InputError
from warehouse.files import limits

TOO_DEEP = f"JSON is nested more than {limits.JSON_DEPTH} levels deep"
_decode_fast = msgspec.json.Decoder().decode


def encoding_of(head: bytes) -> str:
    """The encoding of a file that starts with `head`, by its byte order mark or zero bytes."""
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if len(head) > 1 and (head[0] == 0) != (head[1] == 0):
        return "utf-16-le" if head[0] else "utf-16-be"
    return "utf-8-sig"


def decode_text(data: bytes) -> str:
    if data.isascii() and 0 not in data:
        return data.decode()
    encoding = encoding_of(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        if encoding == "utf-8-sig" and error.reason != "unexpected end of data":
            return data.decode("cp1252", "replace")  # what Windows editors call ANSI
        raise InputError(f"text is cut off or damaged at byte {error.start}") from None


def decode_json(data: bytes) -> Any:
    """JSON as Python writes it. Strings come back storable, and NaN and Infinity as None."""
    try:
        return _decode_fast(data)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return storable(loads(decode_text(data)))
    except RecursionError:
        raise InputError(TOO_DEEP) from None


def loads(text: str) -> Any:
    """`json.loads`, with errors for people."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        if not text.strip():
            raise InputError("expected JSON, found nothing") from None
        is_cut = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        state = "cut off" if is_cut else "not valid"
        where = f"line {error.lineno}, " if "\n" in text.strip() else ""
        cause = error.msg.removesuffix(" at").removesuffix(" starting").lower()
        raise InputError(f"JSON is {state}: {cause} at {where}column {error.colno}") from None
    except ValueError:
        raise InputError("JSON holds a number with thousands of digits") from None
    except RecursionError:
        raise InputError(TOO_DEEP) from None


def clean(text: str) -> str:
    """`text` with lone surrogates, which no database can hold, spelled out as escapes."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def storable(value: Any, on_text: Callable[[str], str] = clean, depth: int = 0) -> Any:
    """A copy of a JSON value that is within the depth limit, with `on_text` done to its text."""
    if isinstance(value, str):
        return on_text(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if not isinstance(value, list | dict):
        return value
    if depth >= limits.JSON_DEPTH:
        raise InputError(TOO_DEEP)
    if isinstance(value, list):
        return [storable(item, on_text, depth + 1) for item in value]
    return {clean(key): storable(item, on_text, depth + 1) for key, item in value.items()}


def excerpt(value: object) -> str:
    """The start of a value, quoted for a message."""
    text = clean(value.strip() if isinstance(value, str) else str(value))
    return json.dumps(text if len(text) <= 60 else text[:57] + "...", ensure_ascii=False)
