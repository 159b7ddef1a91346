"""The calls that write a site."""

from pathlib import Path
from typing import Unpack

from warehouse.api.handle import Handle, PathLike
from warehouse.results.selection import Options, Selection


class Reporting(Handle):
    def report(
        self,
        out: PathLike,
        *,
        episodes: bool = True,
        images: bool = True,
        **options: Unpack[Options],
    ) -> Path:
        """Write a static site into the folder `out`, and give the path of its index.html.

        `episodes=False` leaves out the episode browser, and `images=False` its frames. Files in
        `out` that no earlier report wrote are left alone.
        """
        from warehouse.reports.site import write_site

        selection = Selection.of(**options)
        with self._snapshot() as snapshot:
            return write_site(snapshot, selection, out, episodes=episodes, images=images)
