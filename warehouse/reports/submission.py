"""`submit`: the files of a submission to FlySearch's leaderboard. Nothing is sent anywhere."""

import datetime
import json
import os
import re
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count, groupby
from pathlib import Path
from typing import Any

from warehouse.errors import InputError, UsageError, WarehouseError
from warehouse.files import limits
from warehouse.files.decoding import clean, decode_text
from warehouse.ingest.start import ingest
from warehouse.output import escape
from warehouse.output.notes import listed
from warehouse.output.rounding import percent
from warehouse.reports.folder import output_folder
from warehouse.reports.sharing import SharedSnapshot, shareable
from warehouse.reports.sharing.files import masked_file
from warehouse.reports.sharing.masking import Masker
from warehouse.results.leaderboard.layout import published_row
from warehouse.results.leaderboard.logs_on_disk import LogsOnDisk
from warehouse.results.leaderboard.published import (
    EnteredFlight,
    entered_flights,
    gaps,
    scenario_sets,
)
from warehouse.results.rates.success import success
from warehouse.sources.flysearch.inference import infer_model
from warehouse.sources.flysearch.layout import is_logged_file
from warehouse.store.snapshot import Snapshot, open_snapshot
from warehouse.trials.counting import count_trials
from warehouse.trials.entries import Cell, Slot, cell_order
from warehouse.trials.selected import select_trials
from warehouse.trials.selection import Selection
from warehouse.version import __version__

ZIP_FILE, ISSUE_FILE, ROW_FILE = "runs.zip", "issue.md", "leaderboard.json"

Rates = dict[Cell, dict[str, Any]]

# What the text says in place of each option that FlySearch needs and that was not given.
_TODOS = {
    "date": "TODO: the day of the experiment, as YYYY-MM-DD",
    "logs": f"TODO: a link to {ZIP_FILE}",
    "reproduce": "TODO: say how to reproduce these results.",
}


@dataclass(frozen=True)
class Submitter:
    """What FlySearch asks for: five fields, and the text on how to `reproduce` the results."""

    name: str
    oss: bool
    site: str | None = None
    date: str | datetime.date | None = None
    logs: str | None = None
    reproduce: str | None = None

    def lines(self) -> list[str]:
        """Return the fields as the issue gives them. A field that makes no sense is an error."""
        if not self.name.strip() or not self.name.isprintable():
            raise UsageError("--name is the entry's name on the leaderboard, in one line of text.")
        for option, link in (("site", self.site), ("logs", self.logs)):
            if link and not re.fullmatch(r"https?://\S+", link):
                raise UsageError(
                    f"--{option} is an address that starts with https://, not {link!r}."
                )
        try:
            date = self.date and datetime.date.fromisoformat(str(self.date))
        except ValueError:
            raise UsageError(f"--date is a day such as 2026-01-31, not {self.date!r}.") from None
        if date and date > datetime.datetime.now().astimezone().date():
            raise UsageError(f"--date is the day of the experiment, and {date} is in the future.")
        fields = {"name": self.name, "oss": str(self.oss).lower(), "site": self.site}
        return [
            escape.one_line(f"{key}: {value or _TODOS.get(key, '')}".rstrip())
            for key, value in (fields | {"date": date, "logs": self.logs}).items()
        ]


def read_instructions(file: str | os.PathLike[str] | None) -> str | None:
    """Return the text of the file that --reproduce names, if it names one."""
    if file is None:
        return None
    try:
        with Path(file).expanduser().open("rb") as opened:
            data = opened.read(limits.SMALL_FILE_BYTES + 1)
    except OSError as error:
        raise WarehouseError(f"{file} cannot be read: {error.strerror}.") from None
    text = decode_text(data)
    if len(data) > limits.SMALL_FILE_BYTES or "\0" in text or not text.strip():
        raise WarehouseError(
            f"{file} is empty, too large or not text. --reproduce takes a page of Markdown."
        )
    return "\n".join(text.splitlines()).strip("\n")


def write_submission(
    snapshot: Snapshot,
    selection: Selection,
    model: str,
    out: str | os.PathLike[str],
    submitter: Submitter,
    *,
    force: bool = False,
    on_note: Callable[[str], object] = lambda text: None,
) -> Path:
    """Write the zip, the issue's text and the row, and return the path of the text.

    Any gap is an error and nothing is written, unless `force` is set.
    """
    submitter.lines()  # a mistake in these is reported before any in the runs
    selection.require_outcomes("A submission")
    with shareable(snapshot, replace(selection, model=(model,)), on_note) as shared:
        texts = {name: text for name, text in vars(submitter).items() if isinstance(text, str)}
        masked: dict[str, Any] = {name: shared.masker.text(text) for name, text in texts.items()}
        submitter = replace(submitter, **masked)
        found = _write_files(shared, model, out, submitter, force=force)
    for gap in found:
        on_note(f"Warning: {gap}")
    if missing := [f"--{option}" for option in _TODOS if not getattr(submitter, option)]:
        on_note(f"Fill in each TODO in {ISSUE_FILE} before you send it, or give {listed(missing)}.")
    return Path(out).expanduser() / ISSUE_FILE


def _write_files(
    snapshot: SharedSnapshot,
    model: str,
    out: str | os.PathLike[str],
    submitter: Submitter,
    *,
    force: bool,
) -> list[str]:
    """Write the three files, and return the gaps."""
    selection, masker = snapshot.selection, snapshot.masker
    trials = select_trials(snapshot, selection)
    trials.require("positions", "A submission")
    rates = _rates(snapshot, selection)
    flights = entered_flights(count_trials(trials))
    if len(models := {flight.slot.entry.model for flight in flights}) > 1:
        raise UsageError(f"{model} matches several models: {', '.join(sorted(models))}. Name one.")
    row = published_row(submitter.name, rates)

    def require(found: Sequence[str]) -> None:
        if found and not force:
            reasons = "".join(f"- {_capitalised(gap)}\n" for gap in found)
            raise WarehouseError(
                f"{model} is not ready to submit, and nothing was written:\n{reasons}"
                "Mend and ingest the logs, choose other runs with --run, or state the gaps with "
                "--force."
            )

    with LogsOnDisk(snapshot.private, {flight.run_id for flight in flights}) as logs:
        found = list(map(masker.text, gaps(flights, scenario_sets(snapshot), logs)))
        require(found)
        with output_folder(out, "submission") as folder:
            runs = _write_zip(folder / ZIP_FILE, flights, logs, masker)
            if _row_from_zip(folder / ZIP_FILE, submitter.name) != row:
                found.append(
                    f"ingesting {ZIP_FILE} does not give this row. The row rests on a label or on "
                    "stored episodes that the logs do not bear out."
                )
                require(found)
            text = "\n".join(_issue(submitter, rates, row, runs, found)) + "\n"
            (folder / ISSUE_FILE).write_text(text, encoding="utf-8")
            (folder / ROW_FILE).write_text(json.dumps(row, indent=2) + "\n", encoding="utf-8")
    return found


def _rates(snapshot: Snapshot, selection: Selection) -> Rates:
    table = success(snapshot, selection, ("suite", "environment"))
    return {Cell(row["suite"], row["environment"]): row for row in table if row["n"]}


def _row_from_zip(path: Path, name: str) -> dict[str, Any] | None:
    """Return the row that FlySearch's maintainers would get from the zip alone."""
    with tempfile.TemporaryDirectory() as scratch, suppress(WarehouseError):
        database = os.path.join(scratch, "check.duckdb")
        ingest(database, 0, [str(path)], {})
        with open_snapshot(database, 0) as snapshot:
            return published_row(name, _rates(snapshot, Selection()))
    return None


def _write_zip(
    path: Path, flights: Sequence[EnteredFlight], logs: LogsOnDisk, masker: Masker
) -> list[str]:
    """Write the episodes' folders, and return the runs' folders. Equal logs give equal bytes."""
    runs: list[str] = []
    with zipfile.ZipFile(path, "w") as archive:
        for run, its in groupby(flights, lambda flight: flight.run):
            episodes = list(its)
            runs.append(_run_folder(run, episodes[0].slot, runs))
            for flight in episodes:
                for name, data in _files(logs, flight.episode_id):
                    member = zipfile.ZipInfo(f"{runs[-1]}/{masker.text(name)}")  # dated 1980
                    member.external_attr = 0o100644 << 16
                    archive.writestr(member, masked_file(name, data, masker), zipfile.ZIP_DEFLATED)
    return runs


def _run_folder(run: str, slot: Slot, taken: Sequence[str]) -> str:
    """Name a run's folder so that an ingest without labels still takes it for this model's."""
    model, name = (re.sub(r"[/\\\x00-\x1f]|^\.", "_", text) for text in (slot.entry.model, run))
    if infer_model(name) != infer_model(model):
        name = f"{model}-{slot.cell.environment}-{name}"
    return next(each for n in count(1) if (each := f"{name}-{n}" if n > 1 else name) not in taken)


def _files(logs: LogsOnDisk, episode_id: int) -> Iterator[tuple[str, bytes]]:
    """Yield the readable files that FlySearch wrote for an episode. The zip is checked later."""
    if copy := logs.matching_copy(episode_id) or logs.any_copy(episode_id):
        with suppress(InputError):
            folder = logs.open(copy)
            for name in sorted(filter(is_logged_file, folder.names)):
                with suppress(InputError):
                    yield f"{copy.name}/{clean(name)}", folder.read(name, limits.LARGE_FILE_BYTES)


def _issue(
    submitter: Submitter,
    rates: Rates,
    row: dict[str, Any],
    runs: Sequence[str],
    found: Sequence[str],
) -> Iterator[str]:
    yield from (f"# Leaderboard submission: {escape.markdown(row['model'])}", "")
    yield from ("```", *submitter.lines(), "```", "")
    yield "| Suite and environment | Episodes | Successes | Success, % | 95% interval |"
    yield "| --- | --: | --: | --: | --: |"
    for cell in sorted(rates, key=cell_order):
        rate = rates[cell]
        interval = f"{percent(rate['ci_low'])} to {percent(rate['ci_high'])}"
        texts = (escape.markdown(str(cell)), rate["n"], rate["successes"], percent(rate["rate"]))
        yield f"| {' | '.join(map(str, texts))} | {interval} |"
    yield from ("", f"The logs are {ZIP_FILE}, which holds {escape.markdown(', '.join(runs))}.", "")
    if found:
        yield from (
            "## Gaps",
            "",
            "This submission is incomplete or departs from the benchmark:",
            "",
        )
        yield from (f"- {escape.markdown(_capitalised(gap))}" for gap in found)
    else:
        yield (
            f"flysearch-wh {__version__} found no missing, repeated, unscored or unfinished "
            "episode, and got this row again from the zip."
        )
    yield from ("", "## Leaderboard row", "", "```json", json.dumps(row, indent=2), "```")
    yield from (
        "",
        "## How to reproduce the results",
        "",
        submitter.reproduce or _TODOS["reproduce"],
    )


def _capitalised(gap: str) -> str:
    return gap[0].upper() + gap[1:]
