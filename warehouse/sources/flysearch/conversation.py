"""A conversation as messages: what each one is, its glimpse, and the action in a reply."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from warehouse.errors import InputError
from warehouse.sources import limits
from warehouse.sources.base64_images import image_text_in, is_image_text, without_images
from warehouse.sources.decoding import excerpt, storable
from warehouse.sources.digest import digest
from warehouse.sources.flysearch import protocol
from warehouse.sources.flysearch.numbers import parse_move
from warehouse.sources.flysearch.records import Message, Prompt

_ROLES = {"user": "user", "system": "system", "assistant": "assistant", "model": "assistant"}
_IMAGE_KEYS = ("url", "image_url", "source", "data", "inline_data")
_CAPTION = re.compile(r"Image \d+:\s*")
_HUMAN = re.compile(r"\s*FOUND: (True|False)\b(?:, COORD_CHANGE: (.{0,200}))?")
_TASK = re.compile(r"tasked with finding .*")


class Conversation:
    """The messages of one episode, with the counts that its row keeps."""

    def __init__(self, *, is_human: bool = False) -> None:
        self.is_human = is_human
        self.messages: list[Message] = []
        self.prompt: Prompt | None = None
        self.last_reply: Message | None = None
        self.last_move_has_decimals = False
        self.has_example = False
        self.collisions = self.corrections = self.last_corrections = 0
        self.embedded: dict[int, str] = {}  # base64 text by the position of its message

    def add_reply(self, text: str, glimpse: int | None) -> None:
        text = without_images(text)
        lowered = text.lower()
        says_found = "found" in lowered
        if self.is_human:
            human = _HUMAN.match(text)
            says_found = is_claim = bool(human and human[1] == "True")
            inner = human[2] if human else None
        else:
            start = lowered.find("<action>")
            end = lowered.find("</action>", start) if start >= 0 else -1
            inner = lowered[start + 8 : end] if end >= 0 else None
            is_claim = says_found and (inner is None or "found" in inner)
        reply = Message(
            len(self.messages), glimpse, "assistant", "reply", text, "claim", says_found
        )
        self.last_move_has_decimals = False
        if not is_claim:
            inner = (inner or "").strip()
            if len(inner) < 200 and (move := parse_move(inner)):
                reply.action = "move"
                reply.move_x_m, reply.move_y_m, reply.move_z_m = move
                self.last_move_has_decimals = "." in inner
            else:
                reply.action = "invalid"
        self.messages.append(reply)
        self.last_reply = reply

    def add_replies(self, replies: Iterable[tuple[int, Any]]) -> None:
        """Replies that were logged outside the conversation, each with its glimpse."""
        for glimpse, reply in replies:
            self.add_reply(reply if isinstance(reply, str) else _as_text(reply), glimpse)


def parse_conversation(entries: Any, *, is_human: bool) -> Conversation:
    """Read a list of `[role, content]`."""
    if not isinstance(entries, list):
        raise InputError(f"expected a list of [role, content], found {excerpt(entries)}")
    if len(entries) > limits.MESSAGES:
        raise InputError(f"has more messages than the limit, {limits.MESSAGES:,}")
    talk = Conversation(is_human=is_human)
    messages = talk.messages
    glimpse = -1
    turn_start = 0  # where the benchmark's messages since the last reply begin
    has_altitudes = awaits_example = False
    for role, content in _parts(entries):
        if role == "assistant":
            text = content if isinstance(content, str) else _as_text(content)
            if not talk.prompt and not talk.last_reply and _HUMAN.match(text):
                talk.is_human = True
            talk.add_reply(text, max(glimpse, 0))
            turn_start = len(messages)
            continue
        position = len(messages)
        message = Message(position, glimpse if glimpse >= 0 else None, role, "image")
        messages.append(message)
        if content == "image" or not isinstance(content, str) or is_image_text(content):
            if content != "image" and (image := image_text_in(content)):
                talk.embedded[position] = image
            if awaits_example:
                message.kind, awaits_example, turn_start = "example_image", False, position + 1
                continue
            # Humans get no altitude line: for them the picture itself is the new glimpse.
            is_new_glimpse = not has_altitudes and (glimpse < 0 or position == turn_start)
        elif content.startswith(protocol.ALTITUDE):
            message.kind, message.text = "altitude", content
            is_new_glimpse = has_altitudes or glimpse < 0
            has_altitudes = True
        else:
            _classify_text(talk, message, content)
            if message.kind in ("prompt", "example"):
                awaits_example, turn_start = message.kind == "example", position + 1
            continue
        if is_new_glimpse:
            glimpse += 1
            talk.last_corrections = 0
            for earlier in messages[turn_start:]:
                if earlier.kind != "correction":
                    earlier.glimpse = glimpse
            turn_start = position + 1 if has_altitudes else turn_start
    return talk


def _classify_text(talk: Conversation, message: Message, text: str) -> None:
    message.text = text
    if text.startswith(protocol.COLLISION):
        message.kind = "collision"
        talk.collisions += 1
    elif text.startswith(protocol.EXAMPLE):
        message.kind = "example"
        talk.has_example = True
    elif _CAPTION.fullmatch(text):
        message.kind = "caption"
    else:
        for kind, start in protocol.CORRECTIONS.items():
            if text.startswith(start):
                message.kind, message.correction_kind = "correction", kind
                talk.corrections += 1
                talk.last_corrections += 1
                return
        if message.glimpse is None and _outranks(text, talk.prompt):
            if talk.prompt:  # what came first was a system message or a greeting
                first = next(each for each in talk.messages if each.kind == "prompt")
                first.kind, first.text = "text", talk.prompt.text
            message.kind, message.text = "prompt", None
            talk.prompt = _prompt_cached(text) if len(text) < 20_000 else _prompt(text)
        else:
            message.kind, message.text = "text", without_images(text)


def _outranks(text: str, prompt: Prompt | None) -> bool:
    return prompt is None or (not _TASK.search(prompt.text) and bool(_TASK.search(text)))


def _prompt(text: str) -> Prompt:
    text = without_images(text)
    return Prompt(digest(text), digest(_TASK.sub("", text).split()), text)


_prompt_cached = lru_cache(maxsize=256)(_prompt)


@lru_cache(maxsize=64)
def _role(name: str) -> str | None:
    return _ROLES.get(name.strip().lower().removeprefix("role."))


def _parts(entries: list[Any]) -> Iterator[tuple[str, Any]]:
    """Each role and content, where the content is text or an image."""
    for number, entry in enumerate(entries, start=1):
        if isinstance(entry, dict):
            entry = [entry.get("role"), entry.get("content")]
        is_pair = isinstance(entry, list) and len(entry) == 2 and isinstance(entry[0], str)
        if not is_pair or not (role := _role(entry[0])):
            raise InputError(
                f"message {number}: expected [role, content] with the role user or assistant, "
                f"found {excerpt(entry)}"
            )
        content = entry[1]
        if isinstance(content, str) or role == "assistant":
            yield role, content
            continue
        for part in content if isinstance(content, list) else [content]:
            is_image = isinstance(part, dict) and any(key in part for key in _IMAGE_KEYS)
            yield role, part if is_image else _as_text(part)


def _as_text(content: Any) -> str:
    """The text of content that a back end logged as parts, or as nothing."""
    content = storable(content, without_images)
    texts = []
    for part in content if isinstance(content, list) else [content]:
        if isinstance(part, dict) and isinstance(part.get("text"), str):
            part = part["text"]
        if part is not None:
            texts.append(part if isinstance(part, str) else json.dumps(part, ensure_ascii=False))
    return "\n".join(texts)
