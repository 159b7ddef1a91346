"""Tuples of numbers, as Python and numpy print them."""

import re
from functools import lru_cache
from typing import Annotated, cast

import msgspec

from warehouse.errors import InputError
from warehouse.files.decoding import decode_text, excerpt

Box = tuple[float, float, float, float, float, float]  # the least x, y and z, then the greatest

_NUMPY = re.compile(r"\b(?:np|numpy)\.\w+|\barray|,\s*dtype=[\w.]+")
_NUMBER = re.compile(r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|inf(?:inity)?)", re.I)
_EXPECTED = {
    1: "a number",
    3: "three numbers like (4, -2, 9)",
    6: "six numbers, min x y z and max x y z",
}
_LARGEST = 1e12
_LONGEST = 1000

# The forms that the loggers write are JSON but for their brackets, and read fastest as that.
_Number = Annotated[float, msgspec.Meta(gt=-_LARGEST, lt=_LARGEST)]
_decode_numbers = msgspec.json.Decoder(tuple[_Number, ...]).decode
_decode_positions = msgspec.json.Decoder(list[tuple[_Number, _Number, _Number]]).decode


def parse_numbers(value: object, count: int) -> tuple[float, ...]:
    """Return `count` finite numbers from text or from a JSON list, or raise InputError."""
    if isinstance(value, str) and value.isascii() and (plain := _plain(value.encode(), count)):
        return plain
    text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    words: list[str] = []
    # An open bracket means a cut-off file, in which "9" may be the start of "95".
    if len(text) < _LONGEST and all(text.count(a) == text.count(b) for a, b in ("()", "[]")):
        bare = _NUMPY.sub(" ", text).replace("\N{MINUS SIGN}", "-")
        words = re.sub(r"[()\[\],;]", " ", bare).split()
    if len(words) != count or not all(map(_NUMBER.fullmatch, words)):
        raise InputError(f"expected {_EXPECTED[count]}, found {excerpt(text)}")
    numbers = tuple(float(word) + 0.0 for word in words)  # adding 0.0 turns -0.0 into 0.0
    if not all(abs(number) < _LARGEST for number in numbers):
        raise InputError(f"expected finite numbers of a sensible size, found {excerpt(text)}")
    return numbers


def _plain(data: bytes, count: int) -> tuple[float, ...] | None:
    """Read `(1, 2, 3)` or `1, 2, 3` quickly. This accepts nothing that `parse_numbers` refuses."""
    if len(data) >= _LONGEST:
        return None
    if data[:1] == b"(" and data[-1:] == b")":
        data = data[1:-1]
    try:
        numbers: tuple[float, ...] = _decode_numbers(b"[%s]" % data)
    except msgspec.DecodeError:
        return None
    if len(numbers) != count:
        return None
    return tuple([number + 0.0 for number in numbers]) if 0.0 in numbers else numbers


def parse_triple(value: object) -> tuple[float, ...]:
    return parse_numbers(value, 3)


def parse_position(data: bytes) -> tuple[float, ...]:
    return _plain(data, 3) or parse_numbers(decode_text(data), 3)


def plain_positions(files: list[bytes]) -> list[tuple[float, float, float]] | None:
    """Read an episode's position files in one go, if all are as the loggers write them."""
    data = b"\0".join(files)
    if data[:1] != b"(" or data[-1:] != b")" or b"-0" in data or max(map(len, files)) >= _LONGEST:
        return None
    try:
        positions: list[tuple[float, float, float]] = _decode_positions(
            b"[[%s]]" % data[1:-1].replace(b")\0(", b"],[")
        )
    except msgspec.DecodeError:
        return None
    return positions if len(positions) == len(files) else None


def parse_box(data: bytes) -> Box:
    return cast(Box, _plain(data.replace(b" ", b","), 6) or parse_numbers(decode_text(data), 6))


def parse_move(text: str) -> tuple[float, ...] | None:
    """Return the move in an action tag's text, as the simulator reads it.

    That is the first three comma-separated numbers, once all parentheses are dropped.
    """
    return _move_cached(text) if len(text) < 100 else _move(text)


def _move(text: str) -> tuple[float, ...] | None:
    if len(text) < 100 and text.isascii() and (plain := _plain(text.encode(), 3)):
        return plain
    words = [word.strip() for word in text.replace("(", "").replace(")", "").split(",", 3)[:3]]
    if len(words) != 3 or not all(len(word) < 100 and _NUMBER.fullmatch(word) for word in words):
        return None
    move = tuple([float(word) + 0.0 for word in words])
    return move if all(abs(number) < _LARGEST for number in move) else None


_move_cached = lru_cache(maxsize=4096)(_move)  # models ask for the same few moves
