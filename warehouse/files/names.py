"""What a file or folder is, going by its name."""

_ARCHIVE_ENDINGS = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.xz", ".txz", ".tar.bz2")
REPORT_MARKER = ".flysearch-wh-facts.json"  # a folder with this file is a report of ours

_LITTER = {"__MACOSX", "__pycache__", "Thumbs.db", "lost+found", "node_modules", "@eaDir"}


def is_litter(name: str) -> bool:
    """Whether an operating system or a tool left this behind. All hidden names count."""
    return name.startswith(".") or name in _LITTER


def archive_stem(name: str) -> str | None:
    """The name less its archive ending, or None if it has none."""
    for ending in _ARCHIVE_ENDINGS:
        if name.lower().endswith(ending):
            return name[: -len(ending)]
    return None


def is_payload_name(name: str) -> bool:
    """Whether a file found under a log root could hold agent evaluation payloads."""
    return name.lower().endswith((".json", ".jsonl", ".ndjson", ".sqlite3", ".sqlite", ".db"))
