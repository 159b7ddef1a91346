"""Measuring and breaking text as TeX will set it.

Widths are in em, so they hold at any font size. They are those of Computer Modern, which is wider
than Times and about as wide as the other fonts of papers.
"""

import re
from functools import cache, lru_cache

from warehouse.output import escape

MINUS = "\N{MINUS SIGN}"

_SPARE = 1.02
_CHARACTERS_BY_WIDTH = {
    0.28: "!',.:;[]il",
    0.34: " -fj",
    0.39: "()Irst",
    0.45: "cez",
    0.50: "$*/0123456789?\\^`ago{|}~\N{EN DASH}\N{DAGGER}",
    0.56: '"JSbdhknpquvxy',
    0.68: "EFLPZ",
    0.78: "&+<=>@ABCDGHKNOQRTUVXY_w\N{PLUS-MINUS SIGN}" + MINUS,
    0.92: "#%Mm",
}
_WIDTHS = {sign: width for width, signs in _CHARACTERS_BY_WIDTH.items() for sign in signs}
_PIECE = re.compile(r"[^ /_-]*(?:[/_-]+ *| +|$)")  # text up to a place where a line may end
_LONGEST_WORD_IN_PROSE = 12
_NEGATIVE = re.compile(r"(?<![^\s(\[])-(?=\d)")


@lru_cache(maxsize=65536)
def width(text: str) -> float:
    return _SPARE * max(sum(map(_character_width, line)) for line in text.split("\n"))


@cache
def _character_width(character: str) -> float:
    if character in _WIDTHS:
        return _WIDTHS[character]
    if "[U+" in (code := escape.tex(character)):  # it is printed as its code point
        return sum(map(_character_width, code.strip("{}")))
    return 1.05 if character.isascii() or character > "\u036f" or character.isupper() else 0.8


def pieces(text: str) -> list[str]:
    """Cut text after each space, hyphen, slash and underscore."""
    return [piece for piece in _PIECE.findall(text) if piece]


def lines(text: str, most: float) -> list[str]:
    """Break text into lines of at most this width. A word is cut only if no line can hold it."""
    if "\n" in text:
        return [line for each in text.split("\n") for line in lines(each, most)]
    if width(text) <= most + 1e-6:
        return [text]
    found = [""]
    for piece in pieces(text):
        for part in piece if width(piece.rstrip()) > most + 1e-6 else [piece]:
            if found[-1] and width((found[-1] + part).rstrip()) > most + 1e-6:
                found.append("")
            found[-1] += part
    return [line.rstrip() for line in found]


def with_minus_signs(text: str) -> str:
    """Turn the hyphens of negative numbers into minus signs."""
    return _NEGATIVE.sub(MINUS, text)


def tex(text: str) -> str:
    """Escape one line of text. Spaces after full stops stay ordinary spaces."""
    escaped = "$-$".join(map(escape.tex, escape.one_line(text).split(MINUS)))
    return escaped.replace(". ", ".\\ ")


def prose(text: str) -> str:
    """Escape running text, and let lines break inside words that are too long for a column."""
    words = escape.one_line(text).split(" ")
    return " ".join(
        r"\allowbreak{}".join(map(tex, lines(word, _LONGEST_WORD_IN_PROSE))) for word in words
    )
