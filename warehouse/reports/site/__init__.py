"""A static site that works from file://: an overview, a view of each model, and the episodes."""

import os
from collections.abc import Callable
from datetime import UTC, datetime
from importlib import resources
from pathlib import Path

from warehouse.reports.changes import Changes
from warehouse.reports.folder import output_folder
from warehouse.reports.sharing import shareable
from warehouse.reports.site.draft import SiteDraft
from warehouse.reports.site.episodes import write_episodes
from warehouse.reports.site.frames import FrameWriter
from warehouse.reports.site.overview import Overview
from warehouse.reports.site.scope import scope_of
from warehouse.store.snapshot import Snapshot
from warehouse.trials.selection import Selection
from warehouse.version import __version__

__all__ = ["write_site"]


def write_site(
    snapshot: Snapshot,
    selection: Selection,
    out: str | os.PathLike[str],
    *,
    episodes: bool = True,
    images: bool = True,
    changes: Changes | None = None,
    earlier: Path | None = None,
    on_note: Callable[[str], object] = lambda text: None,
) -> Path:
    """Write the site into `out`, whole or not at all, and return the path of index.html.

    Frames that the logs no longer have are taken from the site in `earlier`, by default `out`.
    """
    target = Path(out).expanduser().absolute()
    with shareable(snapshot, selection, on_note) as shared, output_folder(out, "site") as folder:
        scope = scope_of(shared, shared.selection)
        draft = SiteDraft(folder, episodes and bool(scope.runs.names))
        changes = changes and shared.masker.changes(changes)
        overview = Overview(shared, shared.selection, scope, draft, changes)
        frames = FrameWriter(shared.private, folder, earlier or target, is_wanted=images)
        with frames:
            if draft.has_episodes:
                write_episodes(overview, frames)
        sections = overview.sections()
        page = draft.templates.get_template("index.html").render(
            sections=sections,
            changes=changes,
            findings=overview.findings(),
            cares=overview.cares(frames.notes()),
            intervals=overview.intervals(),
            test_methods=sorted(overview.test_methods),
            scope=scope,
            selection=shared.selection,
            version=__version__,
            written=datetime.now(UTC),
        )
        (folder / "index.html").write_text(page, encoding="utf-8", errors="backslashreplace")
        (folder / "static").mkdir()
        for file in (resources.files(__name__) / "static").iterdir():
            (folder / "static" / file.name).write_bytes(file.read_bytes())
    for note in frames.notes():
        on_note(note)
    return target / "index.html"
