"""What a source tells of single trials. `show` prints it, and the site draws it."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name

from warehouse.output.table import Table
from warehouse.sources.traits import Traits


@dataclass(frozen=True)
class TrialDescription:
    """What there is to say about a trial beyond its row of `trials`. All of it is plain text."""

    reason: str = ""  # why it got its verdict
    facts: Mapping[str, str | None] = field(default_factory=dict)  # by label; None is not shown
    files: Mapping[str, str | None] = field(default_factory=dict)  # likewise: where it was read
    passages: Mapping[str, str] = field(default_factory=dict)  # longer texts, by their headings


Query = Callable[[str], Table]

Describer = Callable[[Query, str], Mapping[int, TrialDescription]]
"""Describes many trials with a few queries, and returns the descriptions by trial id.

Its second argument is a relation of those trials, with the columns of `trials_at`. They are judged
as the question asks, and are quick to read several times.
"""


def describe_trials(source: Traits, query: Query, trials: str) -> dict[int, TrialDescription]:
    """Return the description of each trial in a relation of one source's trials, by its id."""
    descriptions: dict[int, TrialDescription] = defaultdict(TrialDescription)
    if source.describer:
        describer: Describer = resolve_name(source.describer)
        descriptions.update(describer(query, trials))
    return descriptions
