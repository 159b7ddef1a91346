"""Tuples of numbers, as Python and numpy print them."""

import re
from functools import lru_cache

from warehouse.errors import InputError
from warehouse.sources.decoding import decode_text, excerpt

_NUMPY = re.compile(r"\b(?:np|numpy)\.\w+|\barray|,\s*dtype=[\w.]+")
_NUMBER = re.compile(r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|inf(?:inity)?)", re.I)
_EXPECTED = {
    1: "a number",
    3: "three numbers like (4, -2, 9)",
    6: "six numbers, min x y z and max x y z",
}
_LARGEST = 1e12
_LONGEST = 1000


def parse_numbers(value: object, count: int) -> tuple[float, ...]:
    """`count` finite numbers from text or from a JSON list."""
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


_PLAIN_POSITION = re.compile(rb"\((-?\d{1,9}), (-?\d{1,9}), (-?\d{1,9})\)").fullmatch
_PLAIN_BOX = re.compile(rb" ".join([rb"(-?\d{1,9}\.\d{1,20})"] * 6)).fullmatch


def parse_position(data: bytes) -> tuple[float, ...]:
    if match := _PLAIN_POSITION(data):
        return float(match[1]) + 0.0, float(match[2]) + 0.0, float(match[3]) + 0.0
    return parse_numbers(decode_text(data), 3)


def parse_box(data: bytes) -> tuple[float, ...]:
    if match := _PLAIN_BOX(data):
        return tuple([float(word) + 0.0 for word in match.groups()])
    return parse_numbers(decode_text(data), 6)


@lru_cache(maxsize=4096)
def parse_move(text: str) -> tuple[float, ...] | None:
    """The move in an action tag's text, if that is three comma-separated numbers."""
    words = [word.strip() for word in text.removeprefix("(").removesuffix(")").split(",")]
    if len(words) != 3 or not all(map(_NUMBER.fullmatch, words)):
        return None
    move = tuple(map(float, words))
    return move if all(abs(number) < _LARGEST for number in move) else None
