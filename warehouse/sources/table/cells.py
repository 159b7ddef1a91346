"""What the text of a cell means."""

import math
import re
from functools import lru_cache

_EMPTY = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n", "-"}
_WORDS = {
    **dict.fromkeys(("true", "t", "yes", "y", "pass", "passed", "success"), 1.0),
    **dict.fromkeys(("false", "f", "no", "n", "fail", "failed", "failure"), 0.0),
}
_NUMBER = re.compile(r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?)\s*(%?)")
_WHOLE_NUMBER = re.compile(r"([-+]?\d{1,19})(?:[.,]0*)?")


@lru_cache(maxsize=1024)
def number_of(cell: str) -> float | None:
    """Return a cell as a number, or None if it is empty. Raises ValueError for anything else.

    Words such as yes and fail are 1 and 0, and a comma is a decimal point.
    """
    text = cell.lower().replace("\N{MINUS SIGN}", "-")
    if text in _EMPTY or text in _WORDS:
        return _WORDS.get(text)
    if parts := _NUMBER.fullmatch(text):
        number = float(parts[1].replace(",", ".")) / (100 if parts[2] else 1)
        if math.isfinite(number):
            return number
    raise ValueError(cell)


def whole_number_of(cell: str, bits: int) -> int | None:
    """Return a cell as an integer of so many bits, or None if it is not one."""
    parts = _WHOLE_NUMBER.fullmatch(cell)
    return int(parts[1]) if parts and abs(int(parts[1])) < 1 << (bits - 1) else None
