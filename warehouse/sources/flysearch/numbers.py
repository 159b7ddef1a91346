"""Tuples of numbers, as Python and numpy print them."""

import re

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

# Shortcuts for the forms that the loggers write. They accept nothing that parse_numbers refuses.
_PLAIN = r"(-?\d{1,9}(?:\.\d{1,20})?)"
_PLAIN_TRIPLE = rf"\({_PLAIN}, {_PLAIN}, {_PLAIN}\)"
_plain_number = re.compile(_PLAIN, re.ASCII).fullmatch
_plain_text = re.compile(_PLAIN_TRIPLE, re.ASCII).fullmatch
_plain_position = re.compile(_PLAIN_TRIPLE.encode()).fullmatch
_plain_box = re.compile(" ".join([_PLAIN] * 6).encode()).fullmatch


def parse_numbers(value: object, count: int) -> tuple[float, ...]:
    """`count` finite numbers from text or from a JSON list."""
    if count == 1 and isinstance(value, str) and _plain_number(value):
        return (float(value) + 0.0,)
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


def _floats(match: re.Match[str] | re.Match[bytes]) -> tuple[float, ...]:
    x, y, z = match.groups()
    return float(x) + 0.0, float(y) + 0.0, float(z) + 0.0


def parse_triple(value: object) -> tuple[float, ...]:
    match = _plain_text(value) if isinstance(value, str) else None
    return _floats(match) if match else parse_numbers(value, 3)


def parse_position(data: bytes) -> tuple[float, ...]:
    match = _plain_position(data)
    return _floats(match) if match else parse_numbers(decode_text(data), 3)


def parse_box(data: bytes) -> tuple[float, ...]:
    if match := _plain_box(data):
        return tuple([float(word) + 0.0 for word in match.groups()])
    return parse_numbers(decode_text(data), 6)


def parse_move(text: str) -> tuple[float, ...] | None:
    """The move in an action tag's text, if that is three comma-separated numbers."""
    if match := _plain_text(text):
        return _floats(match)
    words = [
        word.strip() for word in text.strip().removeprefix("(").removesuffix(")").split(",", 3)
    ]
    if len(words) != 3 or not all(len(word) < 100 and _NUMBER.fullmatch(word) for word in words):
        return None
    move = tuple(map(float, words))
    return move if all(abs(number) < _LARGEST for number in move) else None
