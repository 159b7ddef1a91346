"""What a file or folder is, going by its name."""

import re

REPORT_MARKER = ".flysearch-wh-facts.json"  # a folder with this file is a report of ours

_ARCHIVE_ENDING = re.compile(r"\.(zip|t[gx]z|tzst|tbz2?|tar(\.(gz|xz|bz2|zst|zstd))?)\Z", re.I)
_OTHER_ARCHIVE_ENDINGS = (".7z", ".rar", ".tar.lz4", ".tar.lz")
# Rotation adds a number or a date to a name, and compression adds an ending of its own.
_ENDINGS = re.compile(r"(.+?)(\.[a-z]\w*?)?([.-]\d[\d_-]*)?(\.(gz|xz|bz2|zst|zstd))?", re.I | re.S)
_LITTER = {"__MACOSX", "__pycache__", "Thumbs.db", "lost+found", "node_modules", "@eaDir"}
_TEXT_ENDINGS = {
    "",
    ".txt",
    ".log",
    ".out",
    ".bak",
    ".old",
    ".jsonlines",
    ".yaml",
    ".yml",
    ".csv",
    ".tsv",
    ".pkl",
    ".pickle",
}


def is_litter(name: str) -> bool:
    """Return whether an operating system or a tool left this behind. All hidden names count."""
    return name.startswith(".") or name in _LITTER


def archive_stem(name: str) -> str | None:
    """Return the name without its archive ending, or None if it has none."""
    ending = _ARCHIVE_ENDING.search(name)
    return name[: ending.start()] if ending else None


def is_unsupported_archive(name: str) -> bool:
    return name.lower().endswith(_OTHER_ARCHIVE_ENDINGS)


def split_ending(name: str) -> tuple[str, str]:
    """Split a file's name into its stem and the ending that tells its format, in lower case.

    For instance, `results.jsonl.2.gz` gives `results` and `.jsonl`.
    """
    parts = _ENDINGS.fullmatch(name)
    if parts is None:
        return name, ""
    if parts[2] is None or parts[2].lower() in (".gz", ".xz", ".bz2", ".zst", ".zstd"):
        return parts[1] + (parts[3] or ""), ""
    return parts[1], parts[2].lower()


def may_hide_results(name: str) -> bool:
    """Return whether people might keep results under this name, though no source expects it."""
    return split_ending(name)[1] in _TEXT_ENDINGS
