"""Setting a paper's tables and figures, with their captions, as LaTeX."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Literal, NamedTuple

from warehouse.output.latex.text import prose, with_minus_signs
from warehouse.output.latex.typesetting import table_size, typeset
from warehouse.output.notes import listed
from warehouse.output.shown import ShownTable
from warehouse.reports.paper.figures import PaperFigure
from warehouse.reports.paper.request import PaperLayout

_SMALL_EM_PER_INCH = 72.27 / 9.25  # tables are set in \small
_MOST_LINES_IN_A_FLOAT = 44
# Anything larger would take most of a page, and so is not for the results section.
_MOST_LINES_IN_SECTION, _TALLEST_IN_SECTION_IN = 34, 5.2


class Exhibit(NamedTuple):
    """A table or a figure. `reference` is what the text calls it, as LaTeX."""

    kind: Literal["table", "figure"]
    body: Sequence[str]
    reference: str
    topic: str
    is_compact: bool
    is_wide: bool  # whether it spans both columns
    can_float: bool = True

    def as_float(self) -> str:
        name = self.kind + "*" * self.is_wide
        lines = [rf"\begin{{{name}}}[htbp]", r"\centering", *self.body, rf"\end{{{name}}}"]
        return "\n".join(lines)

    def in_place(self) -> str:
        if not self.can_float:
            return "\n".join(self.body)
        opening = r"\par\bigskip\noindent\begin{minipage}{\linewidth}\centering"
        kind = rf"\expandafter\def\csname @captype\endcsname{{{self.kind}}}%"
        return "\n".join([opening, kind, *self.body, r"\end{minipage}\par"])


def table_file(table: ShownTable, layout: PaperLayout) -> str:
    return typeset(table, layout.text_in * _SMALL_EM_PER_INCH)


def table_exhibit(name: str, topic: str, table: ShownTable, layout: PaperLayout) -> Exhibit:
    width, lines = table_size(table, layout.text_in * _SMALL_EM_PER_INCH)
    label, content = f"tab:{name}", rf"\small\input{{\resultsfolder tables/{name}}}"
    reference = rf"Table~\ref{{{label}}}"
    if lines > _MOST_LINES_IN_A_FLOAT:
        code = (
            rf"\par\bigskip{{\centering\refstepcounter{{table}}\label{{{label}}}%",
            rf"Table~\thetable: {prose(_title(topic))}\par\nobreak\smallskip",
            rf"{content}\par}}",
        )
        return Exhibit(
            "table", code, reference, topic, is_compact=False, is_wide=True, can_float=False
        )
    is_wide = width > layout.column_in * _SMALL_EM_PER_INCH
    body = [_caption(_title(topic), label), content]
    return Exhibit("table", body, reference, topic, lines <= _MOST_LINES_IN_SECTION, is_wide)


def figure_exhibit(topic: str, figure: PaperFigure) -> Exhibit:
    label = f"fig:{figure.name}"
    body = [
        rf"\includegraphics{{\resultsfolder figures/{figure.name}.pdf}}",
        _caption(f"{_title(topic)} {figure.caption}", label),
    ]
    return Exhibit(
        "figure",
        body,
        rf"Figure~\ref{{{label}}}",
        topic,
        figure.figure.get_figheight() <= _TALLEST_IN_SECTION_IN,
        figure.is_wide,
    )


def mentions(exhibits: Sequence[Exhibit]) -> Iterator[str]:
    """Yield a sentence for each topic, which refers to its table and its figure."""
    for topic, group in groupby(exhibits, attrgetter("topic")):
        references = [each.reference for each in group]
        yield f"{listed(references)} {'show' if references[1:] else 'shows'} {prose(topic)}."


def arranged(
    text: Sequence[str], exhibits: Sequence[Exhibit], layout: PaperLayout, *, may_float: bool
) -> list[str]:
    """Return the text and the exhibits. Those that do not float need a page of a single column.

    LaTeX keeps floats in order, and one that spans both columns must wait for the next page. The
    others come first, so that they need not wait with it.
    """
    if may_float and all(each.can_float for each in exhibits):
        return [*text, *(each.as_float() for each in sorted(exhibits, key=attrgetter("is_wide")))]
    blocks = [*text, *(each.in_place() for each in exhibits)]
    return [r"\onecolumn", *blocks, r"\twocolumn"] if layout.has_columns else blocks


def _title(topic: str) -> str:
    words = topic.removeprefix("the ")
    return f"{words[0].upper()}{words[1:]}."


def _caption(text: str, label: str) -> str:
    return rf"\caption{{{prose(with_minus_signs(text))}}}\label{{{label}}}"
