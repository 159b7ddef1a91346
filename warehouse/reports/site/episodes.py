"""The data files of the episode browser: an index of all episodes, and flights in chunks."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from warehouse.episodes.description import verdict_reason
from warehouse.episodes.frames import FrameSource
from warehouse.reports.site.frames import write_frames
from warehouse.reports.site.privacy import PathHider
from warehouse.results.entries import SECTION_SQL
from warehouse.results.failures import OUTCOME_LABELS
from warehouse.results.grouping import natural_sorted
from warehouse.results.selection import Selection
from warehouse.store.snapshot import Snapshot

Row = dict[str, Any]

CHUNK_EPISODES = 40
_BATCH_EPISODES = 2000  # how many flights are in memory at a time

# The browser's filters, and the columns that they are.
_LABELS = {
    "run": "run",
    "model": "model",
    "agent": "agent",
    "version": "benchmark_version",
    "suite": "suite",
    "environment": "environment",
    "class": "object_class",
    "height": "height_bin",
    "outcome": "outcome",
    "kind": "kind",
}
_CODED = (*_LABELS, "frames")
_PLAIN = ("episode", "repeat", "scenario", "glimpses", "distance", "chunk")
_OUTCOMES = {**OUTCOME_LABELS, "unscored": "unscored"}
_UNFLOWN: Row = {"prompt": None, "steps": ()}

_BETWEEN = "episode_id between $1 and $2"
_DIALOGUE = f"""
select episode_id, coalesce(glimpse, -1), kind, text from messages
where {_BETWEEN} and kind in ('reply', 'correction', 'collision', 'text') and text is not null
order by episode_id, position
"""
_POSITIONS = (
    f"select episode_id, glimpse, x_m, y_m, z_m from glimpses where {_BETWEEN} order by all"
)
_TARGETS = (
    "select episode_id, object_name from episodes "
    f"inner join scenario_parameters using (parameters_id) where {_BETWEEN}"
)
# A move's y points up in the frame. Whether the logged y does too depends on the release.
_RUNS_WITH_Y_UP = """
select run_id from messages
inner join episodes using (episode_id)
inner join glimpses as here using (episode_id, glimpse)
inner join glimpses as there
    on here.episode_id = there.episode_id and here.glimpse + 1 = there.glimpse
where move_y_m != 0
group by run_id having sum(sign(move_y_m) * sign(there.y_m - here.y_m)) > 0
"""


def write_episodes(
    snapshot: Snapshot, selection: Selection, site: Path, hider: PathHider, *, images: bool
) -> None:
    (site / "data").mkdir()
    index = _EpisodeIndex()
    prompts = dict(snapshot.fetch("select prompt_id::text, text from prompts"))
    with FrameSource(snapshot) as source:
        for batch in _batches(snapshot, selection, hider):
            for start in range(0, len(batch), CHUNK_EPISODES):
                flights = {}
                for row, flight in batch[start : start + CHUNK_EPISODES]:
                    has_frames = images and _add_frames(flight, source, row["episode_id"], site)
                    index.add(row, has_frames=has_frames)
                    flights[_key(row)] = flight
                used = {f["prompt"]: prompts[f["prompt"]] for f in flights.values() if f["prompt"]}
                _write_script(site, f"episodes-{index.chunk}", episodes=flights, prompts=used)
                index.chunk += 1
    _write_script(
        site,
        "index",
        columns=(*_CODED, *_PLAIN),
        values={name: list(codes) for name, codes in index.codes.items()},
        order={name: natural_sorted(codes, name) for name, codes in index.codes.items()},
        outcomes={name: label.capitalize() for name, label in _OUTCOMES.items()},
        rows=index.rows,
    )


class _EpisodeIndex:
    """The browser's list, with a short row for each episode.

    Labels are stored once and referred to by number. So are scenarios, whose ids are too long for
    a JavaScript number.
    """

    def __init__(self) -> None:
        self.rows: list[tuple[Any, ...]] = []
        self.codes: dict[str, dict[str, int]] = {name: {} for name in _CODED}
        self.chunk = 0
        self._scenarios: dict[int, int] = {}

    def add(self, row: Row, *, has_frames: bool) -> None:
        labels = [row[column] or "unknown" for column in _LABELS.values()]
        labels.append("yes" if has_frames else "no")
        coded = [
            codes.setdefault(label, len(codes))
            for codes, label in zip(self.codes.values(), labels, strict=True)
        ]
        scenario = distance = None
        if row["scenario_id"] is not None:
            scenario = self._scenarios.setdefault(row["scenario_id"], len(self._scenarios))
        if row["glimpses"] is not None:
            distance = round(math.hypot(row["end_x_m"], row["end_y_m"], row["end_z_m"]), 1)
        self.rows.append(
            (*coded, row["episode"], row["repeat"], scenario, row["glimpses"], distance, self.chunk)
        )


def _key(row: Row) -> str:
    """Return the name by which links refer to an episode. It is the same in every report."""
    return f"{row['run']}/{row['episode']}" + (f"_r{row['repeat']}" if row["repeat"] else "")


def _batches(
    snapshot: Snapshot, selection: Selection, hider: PathHider
) -> Iterator[list[tuple[Row, Row]]]:
    """Yield batches of (an episode's row, its flight). Unscored episodes come last."""
    runs_with_y_up = {run_id for (run_id,) in snapshot.fetch(_RUNS_WITH_Y_UP)}
    for span in snapshot.fetch(
        "select min(episode_id), max(episode_id) from (select episode_id, "
        f"(row_number() over (order by episode_id) - 1) // {_BATCH_EPISODES} as batch "
        f"from {selection.episodes()}) group by batch order by batch"
    ):
        rows = snapshot.table(
            f"select *, {SECTION_SQL} as kind from {selection.episodes()} "
            f"where episode_id between {span[0]} and {span[1]} order by episode_id"
        )
        steps, targets = _steps(snapshot, span), dict(snapshot.fetch(_TARGETS, span))
        yield [
            (
                row,
                {
                    "reason": verdict_reason(row, selection),
                    "target": targets[row["episode_id"]] or row["object_type"],
                    "low_enough": row["object_top_m"] + selection.threshold,
                    "is_y_up": row["run_id"] in runs_with_y_up,
                    "prompt": None if row["prompt_id"] is None else str(row["prompt_id"]),
                    "steps": steps[row["episode_id"]],
                },
            )
            for row in rows
        ]
    unscored = snapshot.table(
        f"select * replace ('unscored' as outcome), {SECTION_SQL} as kind "
        f"from {selection.unscored_episodes()} left join ("
        "select episode_id, string_agg(path || ': ' || message, ' ' order by path, message) as why "
        "from problems group by episode_id) using (episode_id) order by episode_id"
    )
    yield [
        (row, {"reason": hider.text(row["why"] or "It cannot be scored."), **_UNFLOWN})
        for row in unscored
    ]


def _steps(snapshot: Snapshot, span: tuple[int, ...]) -> dict[int, list[Row]]:
    """Return the glimpses of each episode in a range of ids, with their messages.

    A position can be missing, so a message goes with the last glimpse at or before its own.
    """
    steps: dict[int, list[Row]] = defaultdict(list)
    for episode_id, glimpse, *position in snapshot.fetch(_POSITIONS, span):
        steps[episode_id].append({"glimpse": glimpse, "position": position, "messages": []})
    for episode_id, glimpse, kind, text in snapshot.fetch(_DIALOGUE, span):
        flown = steps[episode_id]
        step = next((each for each in reversed(flown) if each["glimpse"] <= glimpse), flown[0])
        step["messages"].append((kind, text))
    return steps


def _add_frames(flight: Row, source: FrameSource, episode_id: int, site: Path) -> bool:
    if not flight["steps"]:
        return False
    flight["example"], links = write_frames(source, episode_id, site)
    for step in flight["steps"]:
        if step["glimpse"] in links:
            step["frame"] = links[step["glimpse"]]
    return bool(links)


def _write_script(site: Path, name: str, **data: object) -> None:
    """Write data as a script in ASCII, which reads the same whatever a server declares."""
    text = json.dumps(data, separators=(",", ":"))
    (site / "data" / f"{name}.js").write_text(f'Data.receive("{name}",{text});\n', "ascii")
