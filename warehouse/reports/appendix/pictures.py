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

# Names that \includegraphics accepts without escaping.
_PLAIN_NAME = re.compile(r"(?!\.\.$)[\w.+=,@()-]+(?: [\w.+=,@()-]+)*")


class EpisodePictures(NamedTuple):
    """The paths of an episode's pictures, as TeX includes them.

    Frames are keyed by glimpse number, and the key None stands for the example picture of the
    target.
    """

    trajectory: Tex
    awareness: Tex
    frames: dict[int | None, Tex]
    damaged: set[int | None]


def image_folder(subdir: str) -> PurePosixPath:
    """Return `images/<subdir>`, renaming `..` and any part of the path that TeX would misread."""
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
) -> EpisodePictures:
    """Write an episode's charts and frames under `root / folder`.

    The file names include a digest of the flight, so the pictures of an earlier flight in the same
    episode folder are never reused by mistake.
    """
    flight_digest = digest(
        flight.scenario.scenario_id, flight.path, flight.replies, flight.collisions
    )
    flight_digest = digest(flight_digest, flight.verdict["outcome"])
    stem = f"{file_name(flight.episode.replace('_', '-'))}-{flight_digest % 16**6:06x}"

    def write(name: str, save: Callable[[Path], object]) -> Tex:
        path = folder / f"{stem}-{name}"
        if overwrite or not (root / path).is_file():
            save(root / path)
        return Tex(path)

    def write_frame(name: str, data: bytes) -> Tex | None:
        if not (image := decode_frame(data)):
            return None

        def save(path: Path) -> None:
            # The image is encoded again, because pdflatex rejects some valid PNG and JPEG files.
            with replacing(path) as draft:
                image.convert("RGB").save(draft, quality=95, icc_profile=None)

        return write(f"{name}.{'jpg' if image.format == 'JPEG' else 'png'}", save)

    written: dict[int | None, Tex | None] = {
        number: write_frame(f"glimpse-{number}", data) for number, data in frames.glimpses.items()
    }
    if frames.example:
        written[None] = write_frame("example", frames.example)
    trajectory_chart = partial(trajectory.chart, [flight], models=models, small=True)
    return EpisodePictures(
        write("trajectory.png", lambda p: style.save(trajectory_chart(), p)),
        write("awareness.png", lambda p: style.save(awareness.chart(flight, small=True), p)),
        {number: path for number, path in written.items() if path},
        {number for number, path in written.items() if not path},
    )
