"""`paper --check`: whether a paper's numbers and files still agree with the warehouse."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from warehouse.errors import UsageError
from warehouse.files.masks import may_stand_for
from warehouse.output.notes import Note, listed
from warehouse.output.table import Table
from warehouse.reports.paper.evidence import Evidence
from warehouse.reports.paper.manifest import (
    MANIFEST_FILE,
    PaperManifest,
    file_digest,
    file_digests,
    manifest_of,
    read_manifest,
)
from warehouse.reports.paper.quotes import Quotes, read_quotes
from warehouse.reports.paper.request import PaperRequest
from warehouse.reports.sharing import SharedSnapshot, shareable
from warehouse.reports.sharing.selections import masked_selection
from warehouse.store.snapshot import Snapshot

Change = tuple[str, str | None, str | None]  # a key or a file, what was written, and what is now


def check_paper(
    snapshot: Snapshot, folder: Path, given: PaperRequest, used_in: Sequence[Path] = ()
) -> Table:
    """Return a row for each number that differs, and for each file that is not as it should be.

    The options are those of the manifest. Any that are `given` as well must be the same. With
    `used_in`, a change in the data counts only where those texts quote the number or use the file.
    """
    old, request = read_manifest(folder / MANIFEST_FILE)
    results = old.files.keys() - {"numbers.tex"}  # it only defines them
    quotes = read_quotes(used_in, folder, results) if used_in else None
    # A filter that looks at a masked part works only as the user gives it.
    with shareable(snapshot, given.selection if given.options else request.selection) as shared:
        if _contradicts(given, request, shared):
            raise UsageError(
                f"--check uses the options in {folder / MANIFEST_FILE}, and these differ. Leave "
                f"them out. The paper was written by: {old.command}"
            )
        evidence = Evidence(shared, request.masked(shared))
        new = manifest_of(evidence)
        has_new_data = (new.data_digest, new.numbers) != (old.data_digest, old.numbers)
        outdated = _outdated_files(old, evidence) if has_new_data and old.files else []
    files = {
        name: "out of date"
        for name in outdated
        if not quotes or (folder / name).resolve() in quotes.files
    }
    files |= _damaged_files(old, folder)
    numbers = list(_changed_numbers(old, new, quotes))
    if numbers or files:
        statement = (
            f"The paper in {folder} is stale. Numbers that differ: {len(numbers):,}. "
            f"Files that differ: {len(files):,}."
        )
        advice = f"To update it, run: {request.command(str(folder), str(snapshot.path))}"
        note = Note("stale", statement, advice, count=len(numbers) + len(files))
    else:
        what = "Nothing that the text uses" if quotes else "No number or file"
        data = ", though the data have changed" * has_new_data
        note = Note("current", f"The paper in {folder} is up to date. {what} differs{data}.")
    rows = [*numbers, *((name, None, state) for name, state in sorted(files.items()))]
    notes = [note]
    if quotes and quotes.unfollowed:
        statement = (
            f"these inputs depend on a macro, and were not read: {listed(quotes.unfollowed)}."
        )
        notes.append(Note("unfollowed", statement, "Give their files to --used-in too.", "warning"))
    return Table(("number", "written", "now"), rows, tuple(notes))


def _contradicts(given: PaperRequest, written: PaperRequest, shared: SharedSnapshot) -> bool:
    masked = masked_selection(shared.private_selection, shared.masker)
    asked = PaperRequest(replace(masked, prices=shared.selection.prices))
    if given.options and not may_stand_for(_options_text(written), _options_text(asked)):
        return True
    return not given.choices.keys() <= written.choices.keys() or any(
        value != getattr(written.masked(shared), name)
        for name, value in given.masked(shared).choices.items()
    )


def _options_text(request: PaperRequest) -> str:
    return msgspec.json.encode(request.options, order="sorted").decode()


def _changed_numbers(
    old: PaperManifest, new: PaperManifest, quotes: Quotes | None
) -> Iterator[Change]:
    for key in old.numbers | new.numbers:
        if old.numbers.get(key) != new.numbers.get(key) and (not quotes or quotes.has_key(key)):
            yield key, old.numbers.get(key), new.numbers.get(key)
    for key in quotes.needed_keys if quotes else ():
        if key not in old.numbers and key not in new.numbers:
            yield key, None, "no such result"


def _damaged_files(old: PaperManifest, folder: Path) -> dict[str, str]:
    """Return the files that are no longer as they were written, each with a word for its state."""
    if not old.files:
        return {MANIFEST_FILE: "lists no files"}
    digests = {name: file_digest(folder / name) for name in old.files}
    return {
        name: "edited" if digest else "missing"
        for name, digest in digests.items()
        if digest != old.files[name]
    }


def _outdated_files(old: PaperManifest, evidence: Evidence) -> list[str]:
    """Return the tables, figures and texts that would be written differently now."""
    from warehouse.reports.paper.document import PaperWriter  # loads matplotlib

    with tempfile.TemporaryDirectory() as scratch:
        PaperWriter(Path(scratch), evidence).write(lambda text: None)
        digests = file_digests(Path(scratch))
    return [name for name, digest in digests.items() if digest != old.files.get(name)]
