"""Episodes as the JSON Lines that their tables are loaded from."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec

from warehouse.sources.flysearch.records import Episode, Part, Record

_encode = msgspec.json.Encoder().encode_lines

# Shared rows are named by their content, and most recur in every run, so they are encoded once.
_encoded: dict[tuple[str, int], bytes] = {}
_MOST_ENCODED = 8192
_LONGEST_KEPT = 8192


class FolderRow(Record):
    source_id: int
    folder: str
    run_id: int
    episode_id: int
    state: str
    is_whole: bool
    scenario_id: int | None
    inferred_suite: str | None
    image_count: int
    stamp: int | None
    flight_digest: int
    content_digest: int


class ProblemRow(Record):
    origin: str
    source_id: int
    episode_id: int
    path: str
    severity: str
    message: str


def encode_parts(episode: Episode, episode_id: int) -> dict[str, bytes]:
    """An episode's own rows by table. That of `episodes` has only its facts so far."""
    lines = {"episodes": _encode([episode.facts])}
    parts: tuple[tuple[str, Sequence[Part]], ...] = (
        ("glimpses", episode.glimpses),
        ("messages", episode.messages),
        ("agent_state", episode.state),
        ("extra_images", episode.extra_images),
    )
    for table, rows in parts:
        if rows:
            for row in rows:
                row.episode_id = episode_id
            lines[table] = _encode(rows)
    return lines


class FlightRows:
    """The rows that some folders add, and the episode ids whose rows they replace."""

    def __init__(self) -> None:
        self.folders: list[FolderRow] = []
        self.problems: list[ProblemRow] = []
        self.shared: dict[str, dict[int, bytes]] = defaultdict(dict)
        self.stale_folders: list[int] = []
        self.stale_episodes: list[int] = []
        self._pieces: dict[str, list[bytes]] = defaultdict(list)

    def share(self, table: str, key: int, row: Record) -> None:
        line = _encoded.get((table, key))
        if line is None:
            line = _encode([row])
            if len(_encoded) >= _MOST_ENCODED:
                _encoded.clear()
            if len(line) <= _LONGEST_KEPT:
                _encoded[table, key] = line
        self.shared[table][key] = line

    def add_episode(
        self, episode: Episode, number: tuple[int, int], folder: FolderRow, parts: dict[str, bytes]
    ) -> None:
        """Add an episode with this number and repeat, whose `parts` are encoded."""
        self.share("scenario_parameters", episode.parameters.parameters_id, episode.parameters)
        if episode.prompt:
            self.share("prompts", episode.prompt.prompt_id, episode.prompt)
        place = {
            "episode_id": folder.episode_id,
            "run_id": folder.run_id,
            "episode": number[0],
            "repeat": number[1],
            "is_whole": folder.is_whole,
            "flight_digest": folder.flight_digest,
            "content_digest": folder.content_digest,
        }
        for table, lines in parts.items():
            if table == "episodes":  # two objects as one
                lines = b"%s,%s" % (_encode([place])[:-2], lines[1:])
            self._pieces[table].append(lines)

    def lines(self) -> dict[str, bytes]:
        lines = {"episode_folders": _encode(self.folders), "problems": _encode(self.problems)}
        lines |= {table: b"".join(pieces) for table, pieces in self._pieces.items()}
        return {table: text for table, text in lines.items() if text}
