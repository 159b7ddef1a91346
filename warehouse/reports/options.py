"""The keywords of a paper. They are apart from `reports.paper`, which is slow to import."""

from collections.abc import Sequence

from warehouse.trials.options import Options


class PaperOptions(Options, total=False):
    """The keywords of every question, and those that choose what a paper shows."""

    layout: str
    parts: str | Sequence[str]
    uncertainty: str
    by: str | None
    everything: bool
    compare: Sequence[tuple[str, str]]
    margin: float | None
    curve: str | None
    baseline: str | None
    pdf: bool
