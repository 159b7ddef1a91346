"""Writing a paper's files: the results section, the appendix, and all that they input."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from warehouse.output.latex.columns import tex_table
from warehouse.output.latex.text import prose, with_minus_signs
from warehouse.output.notes import Note
from warehouse.output.shown import ShownTable
from warehouse.plots.style import save
from warehouse.reports.paper.evidence import Evidence
from warehouse.reports.paper.figures import chart_request, fitting_figure
from warehouse.reports.paper.findings import (
    comparison_paragraphs,
    curve_sentences,
    leader_sentences,
)
from warehouse.reports.paper.floats import (
    Exhibit,
    arranged,
    figure_exhibit,
    mentions,
    table_exhibit,
    table_file,
)
from warehouse.reports.paper.methods import methods
from warehouse.reports.paper.parts import MAIN, chosen_parts
from warehouse.reports.paper.request import LAYOUTS
from warehouse.reports.paper.tables import shortened_tables

_FRAGMENT_HEAD = r"""% Written by flysearch-wh, whose next run replaces it.
% Load booktabs and graphicx, and input this file from any folder. It finds its tables and figures.
\edef\resultsfolder{\ifdefined\CurrentFilePath\ifx\CurrentFilePath\empty\else\CurrentFilePath/\fi\fi}%"""

_DOCUMENT = r"""% Written by flysearch-wh, whose next run replaces it.
\documentclass[OPTIONS]{article}
\usepackage{booktabs}
\usepackage{graphicx}
\usepackage[letterpaper,textwidth=WIDTH,textheight=9in,columnsep=0.25in]{geometry}
\IfFileExists{lmodern.sty}{\usepackage[T1]{fontenc}\usepackage{lmodern}}{}
\input{numbers}

\sloppy
\raggedbottom
\setlength{\belowcaptionskip}{4pt}
\renewcommand{\topfraction}{0.9}
\renewcommand{\bottomfraction}{0.9}
\renewcommand{\dbltopfraction}{0.9}
\renewcommand{\floatpagefraction}{0.8}
\renewcommand{\dblfloatpagefraction}{0.8}
\renewcommand{\textfraction}{0.1}
\makeatletter % a page of floats starts at its top
\setlength{\@fptop}{0pt}\setlength{\@fpsep}{20pt}
\setlength{\@dblfptop}{0pt}\setlength{\@dblfpsep}{20pt}
\makeatother
\ifdefined\pdftrailerid\pdftrailerid{}\fi % so that the same data give the same PDF

\begin{document}
BODY
\end{document}
"""
_SUPPLEMENT = r"""\appendix
\renewcommand{\thetable}{A\arabic{table}}
\renewcommand{\thefigure}{A\arabic{figure}}
\input{appendix}"""


class PaperWriter:
    """Writes the tables and figures, sorts them into the section and the appendix, and writes
    those two. Without the main part, the others are the section and there is no appendix."""

    def __init__(self, folder: Path, evidence: Evidence) -> None:
        self.folder, self.evidence = folder, evidence
        self.layout, self.parts = LAYOUTS[evidence.request.layout], chosen_parts(evidence)
        self.section: list[Exhibit] = []
        self.appendix: list[Exhibit] = [] if MAIN in self.parts else self.section

    def write(self, on_note: Callable[[str], object]) -> list[str]:
        """Write the files, and return the names of the documents among them, without endings."""
        evidence = self.evidence
        (self.folder / "tables").mkdir()
        request = chart_request(evidence)
        for part in self.parts:
            topic = part.topic(evidence)
            table = self._table(part.name, topic, part.table(evidence))
            self._place(table, part.is_table_in_section)
            if part is MAIN and not table.is_compact:
                self._add_shortened_table(topic)
            if figure := fitting_figure(evidence, part.name, part.charts(evidence, request)):
                save(figure.figure, self.folder / "figures" / f"{figure.name}.pdf")
                self._place(figure_exhibit(topic, figure), part.is_figure_in_section)
            else:
                statement = f"Left out: the {part.name} figure, which is too large for a page."
                on_note(Note("figure_left_out", statement, "--model or --suite selects less."))
        for number, ((a, b), comparison) in enumerate(evidence.comparisons.items(), 1):
            topic = f"the differences between {a} and {b}"
            self.appendix.append(self._table(f"compare-{number}", topic, tex_table(comparison)))
        self._write_section()
        self._write_document("main", r"\input{section}")
        if self.appendix is self.section or not self.appendix:
            return ["main"]
        self._write_fragment("appendix", "Detailed results", self.appendix, [])
        self._write_document("supplement", _SUPPLEMENT)
        return ["main", "supplement"]

    def _table(self, name: str, topic: str, table: ShownTable) -> Exhibit:
        self._write(f"tables/{name}", table_file(table, self.layout))
        return table_exhibit(name, topic, table, self.layout)

    def _place(self, exhibit: Exhibit, is_for_section: bool) -> None:
        (self.section if is_for_section and exhibit.is_compact else self.appendix).append(exhibit)

    def _add_shortened_table(self, topic: str) -> None:
        """Give the section as much of a long main table as fits on part of a page."""
        for table in shortened_tables(self.evidence):
            if table_exhibit("top", topic, table, self.layout).is_compact:
                self.section.append(self._table("top", topic, table))
                return

    def _write_section(self) -> None:
        evidence = self.evidence
        texts = {
            "leaders": [leader_sentences(evidence)],
            "comparisons": comparison_paragraphs(evidence),
            **({"curve": [curve_sentences(evidence)]} if evidence.curve else {}),
            "methods": [methods(evidence)],
        }
        blocks = []
        for name, paragraphs in texts.items():
            self._write(name, "\n".join(map(_paragraph, paragraphs)) or "%\n")
            heading = "\\paragraph{Methods.}\n" * (name == "methods")
            blocks += [rf"{heading}\input{{\resultsfolder {name}}}"] * bool(paragraphs)
        self._write_fragment("section", "Results", self.section, blocks)

    def _write_fragment(
        self, name: str, heading: str, exhibits: Sequence[Exhibit], text: Sequence[str]
    ) -> None:
        """Without text to float in, each table is followed by its figure."""
        opening = "\n".join([rf"\section{{{heading}}}", *mentions(exhibits), *text[:1]])
        blocks = arranged([opening, *text[1:]], exhibits, self.layout, may_float=bool(text))
        self._write(name, "\n\n".join([_FRAGMENT_HEAD, *blocks]) + "\n")

    def _write_document(self, name: str, body: str) -> None:
        text = _DOCUMENT.replace("OPTIONS", "twocolumn" if self.layout.has_columns else "onecolumn")
        self._write(name, text.replace("WIDTH", f"{self.layout.text_in:g}in").replace("BODY", body))

    def _write(self, name: str, text: str) -> None:
        (self.folder / f"{name}.tex").write_text(text, encoding="utf-8", newline="\n")


def _paragraph(sentences: Iterable[str]) -> str:
    return "".join(f"{prose(with_minus_signs(sentence))}\n" for sentence in sentences)
