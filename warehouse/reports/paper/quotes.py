"""What an author's own TeX files take from a paper's folder."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from warehouse.errors import WarehouseError
from warehouse.files.decoding import decode_text

_COMMENT = re.compile(r"(\\.)|%.*\n?[ \t]*")  # an escaped sign, such as \%, starts none
_RESULT = re.compile(r"\\result\s*\{([^{}]*)\}")
_INPUT = re.compile(
    r"\\(?:(?:sub)?import\*?\s*\{([^{}]*)\}|input|include|subfile|includegraphics\*?)"
    r"\s*(?:\[[^]]*\])?\s*\{(?:\\resultsfolder\s*)?([^{}]*)\}"
)
_ARGUMENT = re.compile(r"#+\d")


@dataclass
class Quotes:
    """The `keys` that a text quotes, and the real paths of the `files` that make it up.

    Where a key has a macro's argument, as in `#1/rate`, it is one of the `patterns`.
    """

    keys: dict[str, None] = field(default_factory=dict)
    patterns: set[str] = field(default_factory=set)
    files: set[Path] = field(default_factory=set)

    def has_key(self, key: str) -> bool:
        return key in self.keys or any(fnmatchcase(key, pattern) for pattern in self.patterns)


def read_quotes(texts: Iterable[Path], folder: Path) -> Quotes:
    """Read these files and all that they input. `folder` is the paper's."""
    quotes = Quotes()
    waiting = [(path, path.parent) for path in texts]
    while waiting:
        path, root = waiting.pop(0)
        if (real := Path(os.path.realpath(path))) in quotes.files:
            continue
        quotes.files.add(real)
        text = _COMMENT.sub(lambda found: found[1] or "", _read(path))
        for key in _RESULT.findall(text):
            if _ARGUMENT.search(key):
                quotes.patterns.add(_ARGUMENT.sub("*", key))
            else:
                quotes.keys[key] = None
        for parent, name in _INPUT.findall(text):
            candidates = (
                base / parent / f"{name.strip()}{ending}"
                for base in (path.parent, root, folder)
                for ending in (".tex", "", ".pdf")
            )
            if (used := next(filter(os.path.isfile, candidates), None)) is None:
                continue  # TeX may find it in its own folders
            if used.suffix == ".tex":
                waiting.append((used, root))
            else:
                quotes.files.add(used.resolve())
    return quotes


def _read(path: Path) -> str:
    try:
        text = decode_text(path.read_bytes())
    except OSError as error:
        raise WarehouseError(f"{path} cannot be read: {error.strerror}.") from None
    if "\0" in text or text.startswith("%PDF-"):
        raise WarehouseError(f"{path} is not a TeX file. --used-in takes your paper's source.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
