"""`agent_info.json`: an agent's own state, and what that says about the agent."""

import json
import re
from collections.abc import Collection
from typing import Any

from warehouse.errors import InputError
from warehouse.files.decoding import decode_json, decode_text, excerpt, storable
from warehouse.sources.flysearch.base64_images import skip_images, without_images
from warehouse.sources.flysearch.records import StateEntry

HISTORY = "conversation_history"
ACTIONS = "action_archive"

_GENERALIST_KEYS = {"summary_archive", "decision_archive", "prompt_summary_archive"}
_CHEAT_KEYS = {"cheats", "real_position", "object_bbox"}
_BEFORE_KEY = re.compile(r"\s*[{,]\s*")
_BEFORE_VALUE = re.compile(r"\s*:\s*")


def parse_agent_info(data: bytes) -> tuple[dict[str, Any], str | None]:
    """Return the file's content and what is wrong with it. Of a cut-off file, the start is read."""
    data = skip_images(data)
    try:
        info = decode_json(data)
    except InputError as error:
        info = _whole_entries(decode_text(data))
        return info, f"{error.cause}; the {len(info)} keys before that are read"
    if not isinstance(info, dict):
        raise InputError(f"expected a JSON object, found {excerpt(info)}")
    return info, None


def _whole_entries(text: str) -> dict[str, Any]:
    decode = json.JSONDecoder().raw_decode
    entries: dict[str, Any] = {}
    position = 0
    try:
        while before := _BEFORE_KEY.match(text, position):
            key, position = decode(text, before.end())
            if not isinstance(key, str) or not (colon := _BEFORE_VALUE.match(text, position)):
                break
            value, position = decode(text, colon.end())
            if position < len(text) or not isinstance(value, int | float):  # else maybe cut short
                entries |= storable({key: value})
    except (ValueError, RecursionError, InputError):
        pass  # the damage starts here, and the caller reports it
    return entries


def state_entries(info: dict[str, Any]) -> list[StateEntry]:
    """Return the state to store, which leaves out images and any copy of the conversation."""
    history = info.get(HISTORY)
    return [
        StateEntry(key, storable(value, without_images, depth=1))
        for key, value in info.items()
        if key != HISTORY and not (history and value == history)
    ]


def agent_by_state(keys: Collection[str], image_keys: Collection[str]) -> str | None:
    """Return the agent of FlySearch's that leaves this state and these images, if any does."""
    if ACTIONS in keys and not _GENERALIST_KEYS.isdisjoint(keys):
        return "generalist_one"
    own = set(keys) - {HISTORY, "annotations"}
    if own == {"returns"}:
        return "detection_driven_description_llm"
    if "annotations" in image_keys and HISTORY in keys and not own:
        return "detection_cheater"
    return None


def saw_cheats(info: dict[str, Any]) -> bool:
    return any(info.get(key) for key in _CHEAT_KEYS)
