"""What the episode browser shows of a flight: its path, its dialogue and its frames."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from warehouse.episodes.description import verdict_reason
from warehouse.episodes.flights import cautions_by_episode
from warehouse.errors import InputError
from warehouse.reports.site.frames import FrameWriter
from warehouse.reports.site.trial_views import Row, ShownTrial, TrialViews
from warehouse.sources.flysearch.frames import FolderOpener, Frames, read_remains
from warehouse.store.snapshot import Snapshot

_BATCH_EPISODES = 5000  # how many flights are in memory at a time
_SHOWN_MESSAGES = ("reply", "correction", "collision", "text")

_BETWEEN = "episode_id between $1 and $2"
_DIALOGUE = f"""
select episode_id, glimpse, kind, text from messages
where {_BETWEEN} and kind in {(*_SHOWN_MESSAGES, "image")} order by episode_id, position
"""
_POSITIONS = f"""
select episode_id, glimpse, x_m, y_m, z_m, is_stray from episode_positions
where {_BETWEEN} order by all
"""
_TARGETS = f"""
select episode_id, object_name from episodes
inner join scenario_parameters using (parameters_id) where {_BETWEEN}
"""
_UNSCORED_FOLDERS = """
select episode_id, path, member, folder from episode_folders inner join sources using (source_id)
where state != 'read' order by member is null, path
"""


def prompt_texts(snapshot: Snapshot) -> dict[str, str]:
    """Return the prompts, by the keys with which the views of flights refer to them."""
    return dict(snapshot.fetch("select prompt_id::text, text from prompts"))


def flight_views(views: TrialViews, frames: FrameWriter) -> Iterator[ShownTrial]:
    """Yield the scored flights and then the unscored ones, and hand their pictures to `frames`."""
    yield from _scored_flights(views, frames)
    yield from _unscored_flights(views, frames)


def _scored_flights(views: TrialViews, frames: FrameWriter) -> Iterator[ShownTrial]:
    snapshot, selection = views.snapshot, views.selection
    cautions = cautions_by_episode(snapshot, selection)
    for span in snapshot.fetch(
        "select min(episode_id), max(episode_id) from (select episode_id, "
        f"(row_number() over (order by episode_id) - 1) // {_BATCH_EPISODES} as batch "
        f"from {selection.episodes()}) group by batch order by batch"
    ):
        steps, targets = (
            _stored_steps(snapshot, span),
            dict(snapshot.fetch(_TARGETS, span)),
        )
        in_span = f"success is not null and episode_id between {span[0]} and {span[1]}"
        for trial in views.trials(selection.trials_with("positions"), in_span):
            episode_id = trial["episode_id"]
            flight = {
                "reason": verdict_reason(trial, selection),
                "cautions": [note.statement for note in cautions.get(episode_id, [])],
                "target": targets[episode_id] or trial["object_type"],
                "low_enough": trial["object_top_m"] + selection.threshold,
                "is_y_up": trial["is_synthetic"],  # in real logs, up in a frame lowers y
                "prompt": None if trial["prompt_id"] is None else str(trial["prompt_id"]),
                "steps": steps[episode_id],
            }
            shown = views.shown(trial, flight)
            yield shown._replace(has_frames=frames.add(shown.address, episode_id, flight))


def _unscored_flights(views: TrialViews, frames: FrameWriter) -> Iterator[ShownTrial]:
    """The warehouse holds no path or dialogue of these, so they are read from the logs."""
    snapshot, selection = views.snapshot, views.selection
    folders = {row[0]: row[1:] for row in snapshot.private.fetch(_UNSCORED_FOLDERS)}
    mask = snapshot.masker.text
    with FolderOpener() as opener:
        for trial in views.trials(selection.trials_with("positions"), "success is null"):
            flight = {"reason": views.cause(trial), "target": trial["object_type"], "steps": []}
            pictures: dict[int, bytes] = {}
            with suppress(InputError):
                folder = opener.open(*folders[trial["episode_id"]])
                glimpses, messages, pictures = read_remains(folder)
                flight["steps"] = _steps(
                    ((each.glimpse, each.x_m, each.y_m, each.z_m, False) for each in glimpses),
                    ((each.glimpse, each.kind, each.text and mask(each.text)) for each in messages),
                )
            shown, found = views.shown(trial, flight), Frames(None, pictures)
            has_frames = frames.add(shown.address, trial["episode_id"], flight, found)
            yield shown._replace(has_frames=has_frames)


def _stored_steps(snapshot: Snapshot, span: tuple[int, ...]) -> dict[int, list[Row]]:
    """Return the steps of each episode in a range of ids."""
    positions, messages = defaultdict(list), defaultdict(list)
    for row in snapshot.fetch(_POSITIONS, span):
        positions[row[0]].append(row[1:])
    for row in snapshot.fetch(_DIALOGUE, span):
        messages[row[0]].append(row[1:])
    return {key: _steps(positions[key], messages[key]) for key in positions}


def _steps(positions: Iterable[tuple[Any, ...]], messages: Iterable[tuple[Any, ...]]) -> list[Row]:
    """Return a step for each glimpse that has a position, a picture or a message, in order."""
    steps: dict[int, Row] = {}

    def step(glimpse: int) -> Row:
        return steps.setdefault(glimpse, {"glimpse": glimpse, "position": None, "messages": []})

    for glimpse, x, y, z, is_stray in positions:
        step(glimpse).update({"position": (x, y, z), **({"is_stray": True} if is_stray else {})})
    for glimpse, kind, text in messages:
        if kind == "image" and glimpse is not None:
            step(glimpse)
        elif kind in _SHOWN_MESSAGES and text is not None:
            step(glimpse or 0)["messages"].append((kind, text))
    return [steps[glimpse] for glimpse in sorted(steps)]
