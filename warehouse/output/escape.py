"""Escaping text from logs, so that no terminal, spreadsheet or typesetter runs it as code."""

import os
import re
import shlex
import unicodedata
from functools import cache

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PLAIN_NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?")
_MARKDOWN = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
_TEX_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=')(?=')|(?<=,)(?=,)")
_TEX_ASCII = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    **{sign: "{" + sign + "}" for sign in "[]*"},  # else a preceding \\ takes them as options
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\`{}",
    '"': r"\texttt{\char34}",
}
# About half of pylatexenc's commands need a package. These are the characters for which it needs
# none: Latin, Greek, punctuation, superscripts and subscripts, arrows and common mathematics.
_TEX_WITHOUT_PACKAGES = (  # compiled on first use, since that is slow
    "[\xa0-\u0148\u014a-\u017f\u02bc\u0386-\u038f\u0391-\u03ce\u03d1\u03d5\u03f5"
    "\u2002-\u2010\u2012-\u2034\u2039-\u209c\u20ac\u2103\u2113\u2116\u2122\u2126"
    "\u2190-\u2199\u21d0-\u21d5\u27e8\u27e9\u27f5-\u27fa\ufb00-\ufb04"
    "\u2200\u2202\u2203\u2206-\u2209\u220f-\u2213\u2217-\u221a\u221d\u221e\u2220\u2225"
    "\u2227-\u222b\u223c\u2243\u2245\u2248\u2260\u2261\u2264\u2265\u226a\u226b\u2282-\u2287"
    "\u2295\u2297\u22a5\u22c5\u2308-\u230b]"
)
# LaTeX has these commands only in the font encoding T1, which is not its default.
_TEX_NEEDS_T1 = re.compile(r"\\(k|dh|dj|ng|th|DH|DJ|NG|TH|guil\w+|quote\w+base)\b")
# The accent commands, by combining mark, for letters that pylatexenc does not know.
_TEX_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0307\u0308\u030a\u030c\u0323\u0326\u0327",
        [*"`'^~=.\"rvd", "textcommabelow", "c"],
        strict=True,
    )
)


def terminal(text: str) -> str:
    """Spell out control characters, so that none moves the cursor. Line breaks and tabs stay."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return text if text.isprintable() else terminal(text).replace("\n", "\\n").replace("\t", "\\t")


def shell(*words: str) -> str:
    """Quote the words of a command. Control characters are spelt out, as Bash and Zsh read them."""

    def quoted(word: str) -> str:
        if word.isprintable():
            return shlex.quote(word)
        data = os.fsencode(word)
        plain = {byte for byte in data if 32 <= byte < 127} - set(b"'\\")
        return "$'" + "".join(chr(b) if b in plain else f"\\x{b:02x}" for b in data) + "'"

    return " ".join(map(quoted, words))


def spreadsheet(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return "'" + text if is_formula and not _PLAIN_NUMBER.fullmatch(text) else text


def markdown(text: str) -> str:
    text = _MARKDOWN.sub(lambda match: "\\" + match[0], one_line(text))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def tex(text: str) -> str:
    """Return ASCII that pdflatex typesets without any package.

    A character that it has no glyph for is written as its code point, such as [U+4E2D].
    """
    parts = _TEX_LIGATURE.split(unicodedata.normalize("NFC", text))
    return "{}".join("".join(map(_tex_character, part)) for part in parts)


@cache
def _tex_character(character: str) -> str:
    if character in _TEX_ASCII:
        return _TEX_ASCII[character]
    if " " <= character <= "~":
        return character
    if character in "\n\r\t":
        return " "
    if re.match(_TEX_WITHOUT_PACKAGES, character):
        from pylatexenc.latexencode import get_builtin_uni2latex_dict

        if command := get_builtin_uni2latex_dict().get(ord(character)):
            encoding = r"\fontencoding{T1}\selectfont" if _TEX_NEEDS_T1.search(command) else ""
            return f"{{{encoding}{command}}}"
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _TEX_ACCENTS:
        return f"\\{_TEX_ACCENTS[marks[0]]}{{{base}}}"
    return f"{{[U+{ord(character):04X}]}}"


def file_name(text: str) -> str:
    """Return a short, portable name for a file. Different texts get different names."""
    name = re.sub(r"[^A-Za-z0-9-]+", "-", text).strip("-")[:60]
    if name and name == text:
        return name
    from hashlib import blake2b

    mark = blake2b(text.encode("utf-8", "backslashreplace"), digest_size=4).hexdigest()
    return f"{name}-{mark}" if name else mark
