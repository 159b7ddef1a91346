"""A flight as ingest compares it with others."""

from collections.abc import Iterable, Sequence

from warehouse.files import limits
from warehouse.files.digest import digest
from warehouse.sources.flysearch.records import EpisodeRecord
from warehouse.sources.protocol import Item

# A flight digest has two parts. The high bits stand for the route (scenario, path and ending),
# and the low bits for the dialogue. They are 0 without one, as in many published logs.
DIALOGUE_BITS = 24
_DIALOGUE_MASK = (1 << DIALOGUE_BITS) - 1

Position = Sequence[float]  # the glimpse's number, then x, y and z


def episode_key(episode: int, repeat: int) -> int:
    return episode * 1000 + repeat


def episode_id(run_id: int, key: int) -> int:
    """Return the id of a run's episode. The view `unscored_episodes` takes it apart again."""
    return run_id * 10**12 + key


def flight_digest(episode: EpisodeRecord) -> int:
    facts = episode.facts
    path = [(each.x_m, each.y_m, each.z_m) for each in episode.glimpses]
    if episode.repeats_last_position:  # stored digests are of the path as it was logged
        path.append(path[-1])
    route = digest(facts.scenario_id, path, facts.termination) & ~_DIALOGUE_MASK
    if not episode.messages:
        return route
    replies = [each.text for each in episode.messages if each.action]
    return route | digest(facts.prompt_id, replies) % _DIALOGUE_MASK + 1


def unscored_item(key: int, flight: int, template_scenario_id: int | None) -> Item:
    """Return the item of a folder that has no flight. A template is all that it is meant to be."""
    if template_scenario_id is None:
        return Item(key, flight >> DIALOGUE_BITS)
    return Item(key, flight >> DIALOGUE_BITS, (template_scenario_id,), is_finished=True)


def flight_item(
    key: int,
    flight: int,
    content: int,
    *,
    setup: Iterable[float],
    layout: str,
    termination: str | None,
    has_prompt: bool,
    positions: Iterable[Position],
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
    facts = [*setup, termination, *((dialogue, None) if has_prompt else (None, dialogue))]
    expected = 0.0
    for number, x, y, z in positions:
        if number != expected:
            facts += [None] * 3 * int(min(number, limits.GLIMPSES) - min(expected, limits.GLIMPSES))
        facts += (x, y, z)
        expected = number + 1
    extent = (int(is_finished), *counts)
    return Item(key, flight >> DIALOGUE_BITS, tuple(facts), extent, is_finished, True, content)
