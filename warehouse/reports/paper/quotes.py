"""What an author's own TeX files take from a paper's folder."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import filterfalse
from pathlib import Path

from warehouse.errors import WarehouseError
from warehouse.files.decoding import decode_text
from warehouse.output.notes import listed
from warehouse.reports.pdflatex import is_installed_with_tex

_COMMENT_LINE = re.compile(r"^[ \t]*%.*", re.MULTILINE)
# What TeX may not run. The first group keeps an escaped sign, such as \%, which starts no comment.
_MAY_BE_SKIPPED = re.compile(
    r"(\\[\\%])|%.*\n?[ \t]*|\\IfFileExists.*|\\verb\*?([^\sa-zA-Z]).*?\2"
    r"|(?s:\\iffalse\b.*?\\(?:else|fi)\b"
    r"|\\begin\{([vV]erbatim\*?|lstlisting|minted|comment)\}.*?\\end\{\3\})"
)
_RESULT = re.compile(r"\\result\s*\{([^{}]*)\}")
_INPUT = re.compile(
    r"\\(?:(?:sub)?import\*?\s*\{([^{}]*)\}|input|include|subfile|(includegraphics)\*?)"
    r"\s*(?:\[[^]]*\])?\s*\{(?:\\resultsfolder\s*)?([^{}]*)\}"
)
_ARGUMENT = re.compile(r"#+\d")


@dataclass
class Quotes:
    """The `keys` that a text may quote, and the real paths of the `files` that may make it up.

    Where a key has a macro's argument, as in `#1/rate`, it is one of the `patterns`. The
    `needed_keys` are those that TeX is sure to look up. `unfollowed` are inputs named by a macro.
    """

    keys: set[str] = field(default_factory=set)
    needed_keys: dict[str, None] = field(default_factory=dict)
    patterns: set[str] = field(default_factory=set)
    files: set[Path] = field(default_factory=set)
    unfollowed: list[str] = field(default_factory=list)

    def has_key(self, key: str) -> bool:
        return key in self.keys or any(fnmatchcase(key, pattern) for pattern in self.patterns)


def read_quotes(texts: Sequence[Path], folder: Path, written: Iterable[str]) -> Quotes:
    """Read these files and all that they input. `folder` is the paper's, and `written` names its
    files that hold results. Texts that use no result at all are an error.

    Only TeX can tell what it runs, so doubt goes to the safe side. All but whole lines of comment
    counts as used, and a key or a file must exist only where nothing suggests that it is skipped.
    """
    quotes = Quotes()
    waiting = [(path, path.parent, True) for path in texts]
    while waiting:
        waiting.sort(key=lambda each: not each[2])  # a file is read once, so as run if it ever is
        path, root, is_run = waiting.pop(0)
        if (real := Path(os.path.realpath(path))) in quotes.files:
            continue
        quotes.files.add(real)
        text = _read(path)
        certain = _MAY_BE_SKIPPED.sub(lambda found: found[1] or "", text)
        possible = f"{certain}\n{_COMMENT_LINE.sub('', text)}"
        needed_keys, needed_inputs = (its.findall(certain * is_run) for its in (_RESULT, _INPUT))
        quotes.needed_keys |= dict.fromkeys(filterfalse(_ARGUMENT.search, needed_keys))
        quotes.keys.update(keys := _RESULT.findall(possible))
        quotes.patterns.update(_ARGUMENT.sub("*", key) for key in filter(_ARGUMENT.search, keys))
        for found in dict.fromkeys(_INPUT.findall(possible)):
            (parent, is_picture, name), is_needed = found, found in needed_inputs
            candidates = (
                base / parent / f"{name.strip()}{ending}"
                for base in (path.parent, root, folder)
                for ending in (".tex", "", ".pdf")
            )
            used = next(filter(os.path.isfile, candidates), None)
            if used and used.suffix == ".tex":
                waiting.append((used, root, is_needed))
            elif used:
                quotes.files.add(used.resolve())
            elif is_picture or not is_needed:
                continue
            elif re.search(r"[\\#]", parent + name):
                quotes.unfollowed.append(parent + name)
            elif not is_installed_with_tex(name.strip()):
                raise WarehouseError(f"{path} inputs {parent}{name}, which does not exist.")
    uses_files = not quotes.files.isdisjoint((folder / name).resolve() for name in written)
    if not (quotes.keys or uses_files or quotes.unfollowed):
        raise WarehouseError(
            f"{listed(map(str, texts))} quotes no \\result and inputs no file of {folder}, "
            "so there is nothing to check. Give --used-in your paper's main file, or leave it out."
        )
    return quotes


def _read(path: Path) -> str:
    try:
        text = decode_text(path.read_bytes())
    except OSError as error:
        raise WarehouseError(f"{path} cannot be read: {error.strerror}.") from None
    if "\0" in text or text.startswith("%PDF-"):
        raise WarehouseError(f"{path} is not a TeX file. --used-in takes your paper's source.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
