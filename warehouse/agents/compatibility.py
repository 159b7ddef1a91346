"""Finding what the dry run accepts from an agent, but FlySearch's real harness does not."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from PIL import Image

from warehouse.agents.flight import SimulatedFlight, is_parsing_error, move_of
from warehouse.agents.logbook import is_picture
from warehouse.sources.flysearch.agent_info import HISTORY
from warehouse.sources.flysearch.layout import AGENT_INFO

# The top-level package of FlySearch that defines its ParsingError.
_FLYSEARCH_PARSERS = "response_parsers"


def harness_warnings(flight: SimulatedFlight) -> Iterator[str]:
    """Yield what would have gone wrong with this flight in FlySearch, each with its fix.

    The texts do not name the episode, so that a fault in every episode can be reported once.
    """
    yield from _history_warnings(flight.info[HISTORY])
    for key, value in flight.info.items():
        if key != HISTORY:
            yield from _state_warnings(key, value)
    if flight.claim is not None and move_of(flight.claim) is None:
        yield (
            "FlySearch would crash on a claim without three numbers in coordinate_change. "
            'Return {"found": 1, "coordinate_change": (0, 0, 0)}.'
        )
    if flight.error is not None:
        yield from _error_warnings(flight.error)


def _history_warnings(history: Any) -> Iterator[str]:
    if any(isinstance(message, Mapping) for message in history):
        yield (
            f"FlySearch would crash on a message in {HISTORY} that is a dict. "
            "Log each message as a pair (role, content)."
        )
    contents = [each["content"] if isinstance(each, Mapping) else each[1] for each in history]
    for value in _values_outside_json(contents):
        if is_picture(value):
            yield (
                f"FlySearch would crash on an image array or PIL image in {HISTORY}. Log the "
                'text "image" in its place, or {"url": "data:image/jpeg;base64,..."}.'
            )
        else:
            yield (f"FlySearch would crash on a numpy value in {HISTORY}. Convert it with str().")


def _state_warnings(key: str, state: Any) -> Iterator[str]:
    if isinstance(state, list) and all(isinstance(item, Image.Image) for item in state):
        return  # FlySearch saves such a list as KEY_N.png.
    for value in _values_outside_json(state):
        what = "a PIL image" if isinstance(value, Image.Image) else "a numpy value"
        fix = (
            "Keep pictures in a list of PIL images, under a key of their own."
            if is_picture(value)
            else "Convert it with int(), float() or .tolist()."
        )
        yield f"FlySearch would cut {AGENT_INFO} short at {what} in the state {key!r}. {fix}"


def _error_warnings(error: Exception) -> Iterator[str]:
    kind = type(error)
    if not is_parsing_error(error):
        yield (
            f"FlySearch would abort the whole benchmark on the agent's {kind.__name__}. "
            "Catch it in the agent."
        )
    elif not any(base.__module__.partition(".")[0] == _FLYSEARCH_PARSERS for base in kind.__mro__):
        yield (
            f"FlySearch would abort the whole benchmark on {kind.__module__}.{kind.__name__}, "
            "because it catches only its own ParsingError. Import that class from FlySearch and "
            "raise it instead."
        )


def _values_outside_json(value: Any) -> list[Any]:
    """Return the objects within a value that Python's JSON encoder cannot write."""
    found: list[Any] = []
    json.dumps(value, default=found.append)
    return found
