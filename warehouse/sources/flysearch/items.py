"""A flight as ingest compares it with others."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from warehouse.files import limits
from warehouse.files.digest import digest
from warehouse.sources.flysearch.records import EpisodeRecord
from warehouse.sources.protocol import Item

# A flight digest has two parts. The high bits stand for the route (scenario, path and ending),
# and the low bits for the dialogue. They are 0 without one, as in many published logs.
DIALOGUE_BITS = 24
_DIALOGUE_MASK = (1 << DIALOGUE_BITS) - 1


def episode_key(episode: int, repeat: int) -> int:
    return episode * 1000 + repeat


def episode_id(run_id: int, key: int) -> int:
    """Return the id of a run's episode. The view `unscored_episodes` takes it apart again."""
    return run_id * 10**12 + key


def identify(episode: EpisodeRecord, key: int, content: int) -> tuple[int, Item]:
    """Return the flight digest and the item of an episode that was just read."""
    facts, glimpses = episode.facts, episode.glimpses
    path = [(each.x_m, each.y_m, each.z_m) for each in glimpses]
    # Stored digests are of the path as it was logged.
    logged = [*path, path[-1]] if episode.repeats_last_position else path
    flight = digest(facts.scenario_id, logged, facts.termination) & ~_DIALOGUE_MASK
    if episode.messages:
        replies = [each.text for each in episode.messages if each.action]
        flight |= digest(facts.prompt_id, replies) % _DIALOGUE_MASK + 1
    frames = sum([bool(each.image_file) for each in glimpses]) if episode.image_count else 0
    setup = (
        facts.scenario_id, facts.parameters_id,
        facts.box_min_x_cm, facts.box_min_y_cm, facts.box_min_z_cm,
        facts.box_max_x_cm, facts.box_max_y_cm, facts.box_max_z_cm,
    )  # fmt: skip
    if glimpses[-1].glimpse >= len(path):
        path = with_gaps([(each.glimpse, each.x_m, each.y_m, each.z_m) for each in glimpses])
    counts = (
        len(glimpses),
        len(episode.messages),
        len(episode.state),
        frames,
        len(episode.extra_images),
    )
    has_prompt = episode.prompt is not None
    return flight, flight_item(
        key, flight, content, setup, facts.layout, facts.termination, has_prompt, path, counts
    )


def with_gaps(positions: Iterable[Sequence[float]]) -> list[Any]:
    """Return the path through positions that are numbered. A missing one is three times None."""
    path: list[Any] = []
    expected = 0.0
    for number, x, y, z in positions:
        path += [(None, None, None)] * int(
            min(number, limits.GLIMPSES) - min(expected, limits.GLIMPSES)
        )
        path.append((x, y, z))
        expected = number + 1
    return path


def unscored_item(key: int, flight: int, template_scenario_id: int | None) -> Item:
    """Return the item of a folder that has no flight. A template is all that it is meant to be."""
    if template_scenario_id is None:
        return Item(key, flight >> DIALOGUE_BITS)
    return Item(key, flight >> DIALOGUE_BITS, (template_scenario_id,), is_finished=True)


def flight_item(
    key: int,
    flight: int,
    content: int,
    setup: Iterable[float],
    layout: str,
    termination: str | None,
    has_prompt: bool,
    path: Iterable[Iterable[float | None]],
    counts: Iterable[int],
) -> Item:
    """Return the item of a flight that was just read, or of a stored one.

    `setup` is the scenario, the parameters and the box. `counts` is how many positions, messages,
    keys of the agent's state, frames and other images there are.
    """
    # The older layouts have no termination, and without a dialogue may be half written.
    has_dialogue = bool(flight & _DIALOGUE_MASK)
    is_finished = termination is not None or (layout != "current" and has_dialogue)
    # A dialogue that is still going on proves nothing. Replies that were logged without the
    # prompt, such as the legacy N.txt, can be fewer, so they are compared only with their like.
    dialogue = (flight & _DIALOGUE_MASK or None) if is_finished else None
    dialogues = (dialogue, None) if has_prompt else (None, dialogue)
    facts = (*setup, termination, *dialogues, *chain.from_iterable(path))
    extent = (int(is_finished), *counts)
    return Item(key, flight >> DIALOGUE_BITS, facts, extent, is_finished, True, content)
