"""The sentences that state a paper's findings, as plain text."""

from collections.abc import Iterable

from warehouse.output.notes import Note, of_kind, without_kind
from warehouse.reports.paper.evidence import Evidence
from warehouse.results.compare.wording import Comparison

_MOST_ROWS_IN_A_SENTENCE = 4  # the figures of more are left to the comparison's table


def leader_sentences(evidence: Evidence) -> list[str]:
    return [note.statement for note in of_kind(evidence.leaderboard.notes, "leader")]


def comparison_sentences(comparison: Comparison) -> list[str]:
    """Return the verdict, and the figures of the suites' totals, or else those of the rows."""
    is_short = len(comparison.totals or comparison) <= _MOST_ROWS_IN_A_SENTENCE
    figures = [comparison.totals_sentence or comparison.sentence] * is_short
    # The verdict names the suites that were compared, so the others need no warning.
    warnings = warning_sentences(without_kind(comparison.notes, "unshared_cells"))
    return [*comparison.findings, *figures, *warnings]


def curve_sentences(evidence: Evidence) -> list[str]:
    if (curve := evidence.curve) is None:
        return []
    scope = (note.statement for note in of_kind(curve.notes, "pooled_cells"))
    sentences = [curve.verdict, *scope, *warning_sentences(curve.notes)]
    return list(map(evidence.with_step_name, sentences))


def warning_sentences(notes: Iterable[str]) -> list[str]:
    """Return the warnings as sentences of their own, without their advice."""
    warnings = (n.statement for n in notes if isinstance(n, Note) and n.severity == "warning")
    return [text[:1].upper() + text[1:] for text in warnings]
