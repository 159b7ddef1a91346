"""Notes: what a reader should know before quoting a result."""

from collections.abc import Iterable
from typing import Any, Literal, Self

# A "method" note explains how to read the result. A "caution" is a fact about the data behind it.
# A "warning" says that the obvious reading of the result may be wrong.
Severity = Literal["method", "caution", "warning"]


class Note(str):
    """A note is the sentence that a terminal prints, and it also carries its content as data.

    Code picks notes by `kind` and reads their figures from `values`; it never parses the sentence.
    `statement` is the sentence without the `advice`, which names commands and options and so is
    of no use under a plot or in a paper.
    """

    kind: str
    statement: str
    advice: str
    severity: Severity
    values: dict[str, Any]

    def __new__(
        cls,
        kind: str,
        statement: str,
        advice: str = "",
        severity: Severity = "caution",
        **values: Any,
    ) -> Self:
        prefix = "Warning: " if severity == "warning" else ""
        note = super().__new__(cls, f"{prefix}{statement} {advice}".rstrip())
        note.kind, note.statement, note.advice = kind, statement, advice
        note.severity, note.values = severity, values
        return note

    def __getnewargs__(self) -> tuple[Any, ...]:
        """Let a note be copied and pickled."""
        return self.kind, self.statement, self.advice, self.severity


def of_kind(notes: Iterable[str], *kinds: str) -> list[Note]:
    """Return the notes that have one of these kinds."""
    return [note for note in notes if isinstance(note, Note) and note.kind in kinds]


def without_kind(notes: Iterable[str], *kinds: str) -> list[str]:
    """Return the notes that have none of these kinds."""
    return [note for note in notes if not (isinstance(note, Note) and note.kind in kinds)]


def listed(values: Iterable[object], most: int = 8) -> str:
    """Join values as `a, b and c`. If several follow the first `most`, they are only counted."""
    words = [str(value) for value in values]
    if len(words) > most + 1:
        words[most:] = [f"{len(words) - most} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
