"""`paper`: the tables, figures, numbers and sentences of a results section."""

import os
from collections.abc import Callable
from pathlib import Path

from warehouse.errors import WarehouseError
from warehouse.output.notes import Note
from warehouse.reports.folder import output_folder
from warehouse.reports.paper.evidence import Evidence
from warehouse.reports.paper.manifest import MANIFEST_FILE, file_digests, manifest_of
from warehouse.reports.paper.numbers import numbers_tex
from warehouse.reports.paper.request import PRICES_FILE, PaperRequest
from warehouse.reports.pdflatex import compile_pdf
from warehouse.reports.sharing import shareable
from warehouse.store.snapshot import Snapshot
from warehouse.trials.prices import prices_toml


def write_paper(
    snapshot: Snapshot,
    request: PaperRequest,
    out: str | os.PathLike[str],
    *,
    on_note: Callable[[str], object] = lambda text: None,
) -> Path:
    """Write the folder, and return the path of main.tex or main.pdf.

    The same data give the same bytes. If the PDF cannot be made, the other files are still written
    before the error is raised.
    """
    from warehouse.reports.paper.document import PaperWriter  # loads matplotlib

    with (
        shareable(snapshot, request.selection, on_note) as shared,
        output_folder(out, "paper") as folder,
    ):
        evidence = Evidence(shared, request.masked(shared))
        manifest = manifest_of(evidence)
        (folder / "numbers.tex").write_bytes(numbers_tex(manifest.numbers).encode())
        if prices := evidence.selection.prices:
            (folder / PRICES_FILE).write_bytes(prices_toml(prices).encode())
        documents = PaperWriter(folder, evidence).write(on_note)
        failures = (compile_pdf(folder, passes=2, name=name) for name in documents if request.pdf)
        failure = next(filter(None, failures), None)
        manifest.files = file_digests(folder)
        (folder / MANIFEST_FILE).write_bytes(manifest.text().encode())
        costs = evidence.ledger and evidence.costs
    results = (evidence.leaderboard, *evidence.comparisons.values(), evidence.curve, costs)
    for note in dict.fromkeys(note for table in results if table for note in table.notes):
        if isinstance(note, Note) and note.severity != "method" and note.kind != "leader":
            on_note(note)
    main = Path(out).expanduser() / "main.tex"
    if failure:
        raise WarehouseError(f"{main} is written, but {failure}")
    return main.with_suffix(".pdf") if request.pdf else main
