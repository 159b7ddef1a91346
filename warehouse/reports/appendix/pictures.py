"""An episode's charts and frames, as files that pdflatex can include."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from warehouse.episodes.flights import Flight
from warehouse.episodes.frames import decode_frame
from warehouse.files.digest import digest
from warehouse.output.escape import file_name
from warehouse.output.files import replacing
from warehouse.plots import style
from warehouse.plots.flights import awareness, trajectory
from warehouse.reports.appendix.prose import Tex
from warehouse.sources.flysearch.frames import Frames

# What \includegraphics reads as it is written.
_PLAIN_NAME = re.compile(r"(?!\.\.$)[\w.+=,@()-]+(?: [\w.+=,@()-]+)*")


class Pictures(NamedTuple):
    """Paths for TeX. A frame's key is its glimpse, or None for the example picture."""

    trajectory: Tex
    awareness: Tex
    frames: dict[int | None, Tex]
    damaged: set[int | None]


def image_folder(subdir: str) -> PurePosixPath:
    """`images/<subdir>`, with another name for any part that TeX would misread or that leads up."""
    parts = [part for part in subdir.split("/") if part not in ("", ".")]
    return PurePosixPath(
        "images", *(part if _PLAIN_NAME.fullmatch(part) else file_name(part) for part in parts)
    )


def write_pictures(
    flight: Flight,
    frames: Frames,
    root: Path,
    folder: PurePosixPath,
    *,
    overwrite: bool = True,
    models: Sequence[str] = (),
) -> Pictures:
    """Write under `root / folder`. Names hold a digest, so another flight's files never match."""
    mark = digest(flight.scenario.scenario_id, flight.path, flight.replies, flight.collisions)
    mark = digest(mark, flight.verdict["outcome"])
    stem = f"{file_name(flight.episode.replace('_', '-'))}-{mark % 16**6:06x}"

    def write(name: str, save: Callable[[Path], object]) -> Tex:
        path = folder / f"{stem}-{name}"
        if overwrite or not (root / path).is_file():
            save(root / path)
        return Tex(path)

    def write_frame(name: str, data: bytes) -> Tex | None:
        if not (image := decode_frame(data)):
            return None

        def save(path: Path) -> None:
            with replacing(path) as draft:  # encoded anew: pdflatex stops at some valid files
                image.convert("RGB").save(draft, quality=95, icc_profile=None)

        return write(f"{name}.{'jpg' if image.format == 'JPEG' else 'png'}", save)

    written: dict[int | None, Tex | None] = {
        number: write_frame(f"glimpse-{number}", data) for number, data in frames.glimpses.items()
    }
    if frames.example:
        written[None] = write_frame("example", frames.example)
    flown = partial(trajectory.chart, [flight], models=models, small=True)
    return Pictures(
        write("trajectory.png", lambda p: style.save(flown(), p)),
        write("awareness.png", lambda p: style.save(awareness.chart(flight, small=True), p)),
        {number: path for number, path in written.items() if path},
        {number for number, path in written.items() if not path},
    )
