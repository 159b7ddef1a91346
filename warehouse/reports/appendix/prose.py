"""Converting text of any length to TeX that fits the margins and TeX's memory limits."""

import re
import textwrap
import unicodedata

from warehouse.output.escape import tex

_PARAGRAPH_CHARACTERS = 3000  # TeX holds a whole paragraph in memory
_SOURCE_COLUMNS = 100
_LONGEST_WORD = 24
_DEEPEST_INDENT = 16
_UNBREAKABLE_PIECE = re.compile(r"[ -~]{1,4}|.", re.DOTALL)


class Tex(str):
    """A string that is already TeX, and must not be escaped again."""


def inline(text: str) -> Tex:
    """Escape text as part of a paragraph, keeping the lines of the TeX source short.

    A long word is allowed to break across lines, without a hyphen.
    """
    lines = [""]
    for word in re.findall(r"[^ \t\r\n]+", unicodedata.normalize("NFC", text)):
        is_short = (
            len(word) + 8 * sum(not character.isascii() for character in word) <= _LONGEST_WORD
        )
        for number, piece in enumerate(
            map(tex, [word] if is_short else _UNBREAKABLE_PIECE.findall(word))
        ):
            if number:
                lines[-1] += r"\allowbreak{}"
            if lines[-1] and len(lines[-1]) + len(piece) >= _SOURCE_COLUMNS:
                lines[-1] += "%" if number else ""
                lines.append("")
            lines[-1] += f" {piece}" if lines[-1] and not number else piece
    return Tex("\n".join(lines))


def paragraphs(text: str) -> Tex:
    """Escape text and keep its line breaks and indents. Blank lines become one small gap."""
    blocks = []
    for block in re.split(r"\n\s*\n", textwrap.dedent("\n".join(text.splitlines())).strip()):
        lines = []
        for line in block.expandtabs(4).split("\n"):
            indent = min(len(line) - len(line.lstrip(" ")), _DEEPEST_INDENT)
            first, *rest = map(inline, _split_long_line(line.strip(" ")))
            lines += [rf"\hspace*{{{indent / 4:g}em}}{first}" if indent else first, *rest]
        blocks.append("\\par\n".join(lines))
    return Tex("\\par\\smallskip\n".join(blocks))


def _split_long_line(line: str) -> list[str]:
    """Split a very long line into paragraphs that TeX can hold, at a space if there is one."""
    parts, start = [], 0
    while len(line) - start > _PARAGRAPH_CHARACTERS:
        end = start + _PARAGRAPH_CHARACTERS
        end = line.rfind(" ", end - 200, end) + 1 or end
        parts.append(line[start:end])
        start = end
    return [*parts, line[start:]]
