"""Setting a paper's tables and figures, with their captions, as LaTeX."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from warehouse.output.latex.text import prose, with_minus_signs
from warehouse.output.latex.typesetting import table_size, typeset
from warehouse.output.notes import listed
from warehouse.output.shown import ShownTable
from warehouse.reports.paper.figures import PaperFigure
from warehouse.reports.paper.request import PaperLayout

NO_FLOAT_ABOVE = r"\suppressfloats[t]"  # on the page where it stands
_SMALL_EM_PER_INCH = 72.27 / 9.25  # tables are set in \small
_MOST_LINES_IN_A_FLOAT = 44
# Anything larger would take most of a page, and so is not for the results section.
_MOST_LINES_IN_SECTION, _TALLEST_IN_SECTION_IN = 34, 5.2


class Exhibit(NamedTuple):
    """A table or a figure. `reference` is what the text calls it, as LaTeX."""

    code: str
    reference: str
    topic: str
    is_compact: bool
    is_float: bool = True


def table_file(table: ShownTable, layout: PaperLayout) -> str:
    return typeset(table, layout.text_in * _SMALL_EM_PER_INCH)


def table_exhibit(name: str, topic: str, table: ShownTable, layout: PaperLayout) -> Exhibit:
    width, lines = table_size(table, layout.text_in * _SMALL_EM_PER_INCH)
    label, content = f"tab:{name}", rf"\small\input{{\resultsfolder tables/{name}}}"
    reference = rf"Table~\ref{{{label}}}"
    if lines > _MOST_LINES_IN_A_FLOAT:
        code = (
            rf"{{\centering\refstepcounter{{table}}\label{{{label}}}%",
            rf"Table~\thetable: {prose(_title(topic))}\par\nobreak\smallskip",
            rf"{content}\par}}\bigskip",
        )
        return Exhibit("\n".join(code), reference, topic, is_compact=False, is_float=False)
    is_wide = width > layout.column_in * _SMALL_EM_PER_INCH
    floating = _float("table", is_wide, [_caption(_title(topic), label), content])
    return Exhibit(floating, reference, topic, lines <= _MOST_LINES_IN_SECTION)


def figure_exhibit(topic: str, figure: PaperFigure) -> Exhibit:
    label = f"fig:{figure.name}"
    body = [
        rf"\includegraphics{{\resultsfolder figures/{figure.name}.pdf}}",
        _caption(f"{_title(topic)} {figure.caption}", label),
    ]
    return Exhibit(
        _float("figure", figure.is_wide, body),
        rf"Figure~\ref{{{label}}}",
        topic,
        figure.figure.get_figheight() <= _TALLEST_IN_SECTION_IN,
    )


def mentions(exhibits: Sequence[Exhibit]) -> Iterator[str]:
    """Yield a sentence for each topic, which refers to its table and its figure."""
    for topic, group in groupby(exhibits, attrgetter("topic")):
        references = [each.reference for each in group]
        yield f"{listed(references)} {'show' if references[1:] else 'shows'} {prose(topic)}."


def arranged(text: Sequence[str], exhibits: Sequence[Exhibit], layout: PaperLayout) -> list[str]:
    """Return the text and the exhibits, in order.

    A table that is too long to float stands in the text, and so that must be a single column.
    """
    blocks, has_waiting_floats = list(text), False
    for each in exhibits:
        if each.is_float:
            blocks.append(each.code)
        else:
            blocks += [*[r"\clearpage"] * has_waiting_floats, each.code + NO_FLOAT_ABOVE]
        has_waiting_floats = each.is_float
    if layout.has_columns and not all(each.is_float for each in exhibits):
        return [r"\onecolumn", *blocks, r"\twocolumn"]
    return blocks


def _title(topic: str) -> str:
    words = topic.removeprefix("the ")
    return f"{words[0].upper()}{words[1:]}."


def _caption(text: str, label: str) -> str:
    return rf"\caption{{{prose(with_minus_signs(text))}}}\label{{{label}}}"


def _float(kind: str, is_wide: bool, body: Sequence[str]) -> str:
    name = f"{kind}*" if is_wide else kind
    return "\n".join([rf"\begin{{{name}}}[htbp]", r"\centering", *body, rf"\end{{{name}}}"])
