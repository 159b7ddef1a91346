"""Telling whether two folders hold the same flight.

Published logs can lack the conversation that the original has. So a digest has two parts: the
high bits for the scenario, path and ending, and the low bits for the dialogue, 0 without one.
"""

from warehouse.files.digest import digest
from warehouse.sources.flysearch.records import Episode

DIALOGUE_BITS = 24
_DIALOGUE = (1 << DIALOGUE_BITS) - 1


def flight_digest(episode: Episode) -> int:
    facts = episode.facts
    path = [(each.x_m, each.y_m, each.z_m) for each in episode.glimpses]
    route = digest(facts.scenario_id, path, facts.termination) & ~_DIALOGUE
    if not episode.messages:
        return route
    replies = [each.text for each in episode.messages if each.action]
    return route | digest(facts.prompt_id, replies) % _DIALOGUE + 1


def adds_dialogue(flight: int, other: int | None) -> bool:
    """Whether `flight` is the `other` flight with the dialogue that that one lacks."""
    return flight != other and flight & ~_DIALOGUE == other


def is_same_flight(one: int, other: int) -> bool:
    return one == other or adds_dialogue(one, other) or adds_dialogue(other, one)
