"""An episode's pictures as files of the site."""

from pathlib import Path

from warehouse.episodes.frames import FrameSource, decode_frame

_LONGEST_SIDE = 1000


def write_frames(
    source: FrameSource, episode_id: int, site: Path
) -> tuple[str | None, dict[int, str]]:
    """Write an episode's pictures. Return the link to its example, and those to its frames."""
    frames = source.frames(episode_id)
    example = _write_jpeg(frames.example, site, f"frames/{episode_id}/example.jpg")
    links = {
        glimpse: _write_jpeg(data, site, f"frames/{episode_id}/{glimpse}.jpg")
        for glimpse, data in frames.glimpses.items()
    }
    return example, {glimpse: link for glimpse, link in links.items() if link}


def _write_jpeg(data: bytes | None, site: Path, link: str) -> str | None:
    """Write a picture as JPEG, which is far smaller than PNG. Return None if it is damaged."""
    if data is None or (logged := decode_frame(data)) is None:
        return None
    picture = logged.convert("RGB")
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    (site / link).parent.mkdir(parents=True, exist_ok=True)
    picture.save(site / link, quality=85)
    return link
