"""Turning bytes into text and JSON values that a database can hold."""

import json
import math
from collections.abc import Callable
from typing import Any

import msgspec

from warehouse.errors import InputError
from warehouse.files import limits

TOO_DEEP = f"JSON is nested more than {limits.JSON_DEPTH} levels deep"
_decode_standard_json = msgspec.json.Decoder().decode


def decode_text(data: bytes) -> str:
    """Decode a file that an editor saved as UTF-8, UTF-16, UTF-32 or Windows' "ANSI"."""
    from bs4.dammit import UnicodeDammit

    encodings = [json.detect_encoding(data), "cp1252"]
    return (data and UnicodeDammit(data, encodings).unicode_markup) or ""


def decode_json(data: bytes, *, is_verbatim: bool = False) -> Any:
    """Decode JSON as Python writes it, which may hold NaN, Infinity and lone surrogates.

    These are made `storable`, unless the value is wanted verbatim.
    """
    try:
        return _decode_standard_json(data)
    except (msgspec.DecodeError, UnicodeDecodeError):
        value = loads(decode_text(data))
        return value if is_verbatim else storable(value)
    except RecursionError:
        raise InputError(TOO_DEEP) from None


def is_cut_off(error: json.JSONDecodeError) -> bool:
    """Return whether the text was valid JSON as far as it went."""
    rest = error.doc[error.pos :].strip()
    is_in_word = any(word.startswith(rest) for word in ("true", "false", "null", "-", ".", "e"))
    return (
        is_in_word
        or error.msg.startswith("Unterminated")
        or ("escape" in error.msg and len(rest) < 6)
    )


def loads(text: str) -> Any:
    """Call `json.loads`, and word its errors for people."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        if not text.strip():
            raise InputError("expected JSON, found nothing") from None
        state = "cut off" if is_cut_off(error) else "not valid"
        where = f"line {error.lineno}, " if "\n" in text.strip() else ""
        cause = error.msg.removesuffix(" at").removesuffix(" starting").lower()
        raise InputError(f"JSON is {state}: {cause} at {where}column {error.colno}") from None
    except ValueError:
        raise InputError("JSON holds a number with thousands of digits") from None
    except RecursionError:
        raise InputError(TOO_DEEP) from None


def clean(text: str) -> str:
    """Spell out lone surrogates as escapes, since no database can hold them."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def storable(value: Any, on_text: Callable[[str], str] = clean, depth: int = 0) -> Any:
    """Copy a JSON value, with `on_text` applied to its strings and None for NaN and Infinity."""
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
    """Return the start of a value, quoted for a message."""
    text = clean(value.strip() if isinstance(value, str) else str(value))
    return json.dumps(text if len(text) <= 60 else text[:57] + "...", ensure_ascii=False)
