"""A static site that works from file://: an overview, and a browser for the episodes."""

import os
from datetime import UTC, datetime
from importlib import resources
from pathlib import Path

import jinja2

from warehouse.output.rounding import percent
from warehouse.reports.changes import Changes
from warehouse.reports.folder import output_folder
from warehouse.reports.site.episodes import write_episodes
from warehouse.reports.site.overview import Overview
from warehouse.reports.site.privacy import PathHider
from warehouse.reports.site.scope import scope_of
from warehouse.results.selection import Selection
from warehouse.store.snapshot import Snapshot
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
) -> Path:
    """Write the site into `out`, whole or not at all, and return the path of index.html."""
    scope = scope_of(snapshot, selection)
    hider = PathHider(snapshot)
    has_browser = episodes and scope.has_flights
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["hide_paths"] = hider.text
    templates.globals["percent"] = percent
    with output_folder(out, "site") as site:
        page = templates.get_template("index.html").render(
            sections=Overview(snapshot, selection, scope, site, hider).sections(changes),
            scope=scope,
            selection=selection,
            has_browser=has_browser,
            version=__version__,
            written=datetime.now(UTC),
        )
        (site / "index.html").write_text(page, encoding="utf-8", errors="backslashreplace")
        (site / "static").mkdir()
        for file in (resources.files(__name__) / "static").iterdir():
            (site / "static" / file.name).write_bytes(file.read_bytes())
        if has_browser:
            write_episodes(snapshot, selection, site, hider, images=images)
    return Path(out).expanduser().absolute() / "index.html"
