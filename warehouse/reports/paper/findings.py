"""The sentences that state a paper's findings, as plain text."""

from collections.abc import Iterable

from warehouse.output.notes import Note, listed, of_kind, without_kind
from warehouse.reports.paper.evidence import Evidence
from warehouse.results.compare.wording import Comparison

_MOST_ROWS_IN_A_SENTENCE = 4  # the figures of more are left to the comparison's table
_MOST_LONE_RESULTS = 2  # more suites with a single model share a sentence, beside ranked ones
_OWN_CORRECTION = (
    "Holm's correction here covers only this pair's comparisons, whereas in the ranking above it "
    "covers all pairs of models, so a difference can be significant here and not there."
)


def leader_sentences(evidence: Evidence) -> list[str]:
    notes = of_kind(evidence.leaderboard.notes, "leader")
    ranked = [note for note in notes if not note.values.get("is_lone")]
    ranked_suites = {note.values["suite"] for note in ranked}
    lone = dict.fromkeys(n.values["suite"] for n in notes if n.values["suite"] not in ranked_suites)
    if not ranked or len(lone) <= _MOST_LONE_RESULTS:
        return [note.statement for note in notes]
    sentences = [note.statement for note in notes if note.values["suite"] not in lone]
    return [*sentences, f"No two models can be ranked against each other on {listed(lone)}."]


def comparison_paragraphs(evidence: Evidence) -> list[list[str]]:
    """Return a paragraph for each comparison. The first with a finding says how it is corrected."""
    paragraphs, needs_saying = [], len(evidence.standings.entries) > 2
    for comparison in evidence.comparisons.values():
        paragraphs.append(_comparison_sentences(comparison))
        if needs_saying and comparison.significant_sentence:
            paragraphs[-1].append(_OWN_CORRECTION)
            needs_saying = False
    return paragraphs


def _comparison_sentences(comparison: Comparison) -> list[str]:
    """Return the verdict, and the figures of the suites' totals, or else those of the rows.

    Of many, only the significant ones are given.
    """
    figures = comparison.totals_sentence or comparison.sentence
    if len(comparison.totals or comparison) > _MOST_ROWS_IN_A_SENTENCE:
        figures = comparison.significant_sentence
    # The verdict names the suites that were compared, so the others need no warning.
    warnings = warning_sentences(without_kind(comparison.notes, "unshared_cells"))
    return [*comparison.findings, *filter(None, [figures]), *warnings]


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
