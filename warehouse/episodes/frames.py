"""The pictures of stored episodes, fetched from the logs if those are still there."""

import io
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Self

from warehouse.errors import InputError
from warehouse.files.folders import Folder
from warehouse.sources.flysearch.episode import read_episode
from warehouse.sources.flysearch.frames import FolderOpener, Frames, read_frames
from warehouse.store.snapshot import Snapshot

if TYPE_CHECKING:
    from PIL import Image

_MOST_PIXELS = 50_000_000


class FrameSource:
    """Finds frames. `frames` may query the snapshot, which ends a stream that is open on it."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._opener = FolderOpener()
        rows = snapshot.fetch("select episode_id from episode_locations where image_count > 0")
        self._with_images = {episode_id for (episode_id,) in rows}

    def frames(self, episode_id: int) -> Frames:
        """What the copies of the episode's folder hold together. Empty where the logs are gone."""
        found = Frames()
        if episode_id not in self._with_images:
            return found
        fetch, this = self._snapshot.fetch, f"episode_id = {episode_id:d}"
        [(scenario_id,)] = fetch(f"select scenario_id from episodes where {this}")
        rows = fetch(f"select glimpse, x_m, y_m, z_m from glimpses where {this}")
        positions = {row[0]: row[1:] for row in rows}
        for path, member, name in fetch(
            f"select path, member, folder from episode_locations where {this} and image_count > 0 "
            "order by member is not null, image_count desc, path"
        ):
            with suppress(InputError), self._opener.open(path, member, name) as folder:
                copy = matching_frames(folder, scenario_id, positions)
                found = Frames(found.example or copy.example, copy.glimpses | found.glimpses)
            if found.glimpses.keys() >= positions.keys():
                break
        return Frames(found.example, dict(sorted(found.glimpses.items())))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opener.close()


def matching_frames(
    folder: Folder, scenario_id: int, positions: Mapping[int, Sequence[float]]
) -> Frames:
    """A folder's frames, less those of another flight: it may have been flown again since."""
    episode = read_episode(folder, "")
    if episode.scenario.scenario_id != scenario_id:
        return Frames()
    now = {each.glimpse: (each.x_m, each.y_m, each.z_m) for each in episode.glimpses}
    frames = read_frames(folder)
    same = {n: data for n, data in frames.glimpses.items() if now.get(n) == positions.get(n)}
    return Frames(frames.example, same)


def decode_frame(data: bytes) -> "Image.Image | None":
    """A frame's pixels, or None if it is damaged."""
    from PIL import Image

    try:
        image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "GIF", "WEBP"))
        if image.width * image.height > _MOST_PIXELS:
            return None
        image.load()
    except (OSError, SyntaxError, ValueError, EOFError, Image.DecompressionBombError):
        return None
    return image
