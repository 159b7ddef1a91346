"""Words for a reader who has no terminal: notes, and what the outcomes mean."""

from collections.abc import Iterable
from typing import NamedTuple

from warehouse.output.notes import Note
from warehouse.output.rounding import Quantity
from warehouse.output.shown import BEST_MARKS
from warehouse.results.explain.failures import OUTCOME_LABELS

OUTCOME_NAMES = {
    name: label.capitalize() for name, label in {**OUTCOME_LABELS, "unscored": "unscored"}.items()
}
OUTCOME_MEANINGS = {
    "success": "The flight met the criterion, which the section on the method describes.",
    "claimed_out_of_view": "The model said that it had found the target, which was not in view.",
    "claimed_too_high": "The model claimed the target with it in view, but from too high up.",
    "in_position_unclaimed": "The drone ended where a claim would have won, but none was made.",
    "out_of_glimpses": "The model used up its pictures without claiming the target.",
    "unparsable_reply": "The benchmark could not read an action from the last reply.",
    "out_of_corrections": "The benchmark rejected too many moves in a row.",
    "error": "The flight broke off, as when the model's service failed or gave no reply.",
    "unfinished": "The log stops before the flight ended. It is judged as it stands.",
    "unknown": "The log does not say why the flight ended.",
    "unscored": "The log lacks what a verdict needs.",
}
CHECK_NAMES = {
    "unfinished": "Unfinished {trial}s",
    "unscored": "{trial}s that cannot be scored",
    "problems": "Files that were not read in full",
    "stated_figure": "Rates that differ from the harness's own",
    "stray_positions": "Episodes with stray positions",
    "missing_positions": "Episodes with missing positions",
    "mixed_prompts": "Wordings of a prompt within a run",
    "copy": "Runs that look like copies",
    "coverage": "Missing, extra or repeated {task}s",
    "relations": "Broken references in the warehouse",
}

# These notes speak of a terminal's marks, columns or options, so the page has its own words.
_REWORDED = {
    "differences": (
        "Differences are in {unit}, with {level:g}% intervals. A verdict needs both the interval "
        "and the p-value, which is adjusted for the number of tests by Holm's method."
    ),
    "flight_option": "The {option} fits only flights, and has no effect on other trials.",
    "source_left_out": "",
    "findings": "",
}


class PageNote(NamedTuple):
    """A note under a table."""

    text: str
    is_warning: bool = False


def page_notes(notes: Iterable[str]) -> list[PageNote]:
    """Word a result's notes without their advice, which names commands and options."""
    worded = (
        PageNote(statement(note), isinstance(note, Note) and note.severity == "warning")
        for note in notes
    )
    return list(dict.fromkeys(note for note in worded if note.text))


def statement(note: str) -> str:
    if not isinstance(note, Note):
        return note
    if note.kind in _REWORDED:
        level = 100 * note.values.get("confidence", 0)
        quantity = note.values.get("quantity", Quantity())
        return _REWORDED[note.kind].format(
            level=level,
            option=note.values.get("option"),
            unit=quantity.gap_name,
        )
    if note.kind == "marks":
        return note.statement.replace(BEST_MARKS, "bold")
    # Some statements are written to follow "Warning:". A name at the start keeps its case.
    first, space, rest = note.statement.partition(" ")
    is_word = note.severity == "warning" and first.isalpha() and first.islower()
    return (first.capitalize() if is_word else first) + space + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
