"""What a sample asked, as digests that are the same in both forms of a log and in its summaries."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain, count
from string import ascii_uppercase
from typing import Any

from warehouse.files.digest import digest
from warehouse.sources.inspect.records import SampleRecord
from warehouse.sources.protocol import encode_json

REMOVED = "removed"  # the form of pictures that a summary or a log leaves out

_MOST_TEXT_CHARACTERS = 4000
# How Inspect shortens a sample for its summary.
_CUT_MARK = "...\n(content truncated)"
_MEDIA = ("image", "audio", "video", "document")
_PLACEHOLDER = re.compile(rf"\((?:{'|'.join(map(str.capitalize, _MEDIA))})\)")
_MEDIA_FORMS = {"attachment://": "attachment", "data:": "data", "<base64-data-removed>": REMOVED}
_MOST_METADATA_SIZE = 1024
_LEFT_OUT_MARK = "Key removed from summary (> 1k)"


def whole_text(value: Any) -> str:
    """Return an input, target or answer as text. It may be a list of messages or of strings."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return "\n".join(filter(None, map(whole_text, value)))
    if isinstance(value, dict):
        fields = (value[key] for key in ("content", "text", "message") if key in value)
        return whole_text(next(fields, _placeholder(value.get("type", "other content"))))
    return "" if value is None else str(value)


def text_of(value: Any) -> str:
    """Return as much of `whole_text` as is stored."""
    text = whole_text(value)
    return text if len(text) <= _MOST_TEXT_CHARACTERS else text[:_MOST_TEXT_CHARACTERS] + "..."


def choices_text(sample: SampleRecord) -> str | None:
    """Return a sample's choices, each after the letter by which a target or an answer names it."""
    choices = sample.choices if isinstance(sample.choices, list) else ()
    letters = chain(ascii_uppercase, map(str, count(1)))  # as Inspect goes on after Z
    lines = (f"{letter}) {text_of(each)}" for letter, each in zip(letters, choices, strict=False))
    return "\n".join(lines) or None


def take_input(sample: SampleRecord, logged: Any, *, is_whole: bool) -> None:
    """Give a sample this input, as text and as digests. Its target must be text already.

    Shuffled choices leave the question the same, so a target's letter stands for its choice. An
    input that a summary has cut short gets the digest 0.
    """
    text, targets, choices = whole_text(logged), [sample.target], []
    if isinstance(sample.choices, list):
        choices = [whole_text(each) for each in sample.choices]
        by_letter = dict(zip(ascii_uppercase, choices, strict=False))
        targets = sorted(by_letter.get(each.upper(), each) for each in sample.target.split("\n"))
    sample.input = text_of(text)
    is_cut = not is_whole and _CUT_MARK in text
    sample.question_digest = 0 if is_cut else digest(text, sorted(choices), targets)
    media = [] if isinstance(logged, str) else _media_of(logged)
    sample.media_form, sample.media_digest = None, 0
    if forms := set(map(_form_of, media)) - {REMOVED}:
        sample.media_form, sample.media_digest = "+".join(sorted(forms)), digest(encode_json(media))
    elif _PLACEHOLDER.search(text):
        sample.media_form = REMOVED


def shared_questions(samples: Iterable[SampleRecord]) -> set[int]:
    """Return the digests of the questions that several samples of one epoch ask."""
    counts = Counter((sample.question_digest, sample.epoch) for sample in samples)
    return {question for (question, _), count in counts.items() if count > 1}


def written_keys(sample: SampleRecord | None) -> set[str]:
    """Return the keys of the metadata that solvers added, if the sample's events tell."""
    if not sample or sample.given_keys is None:
        return set()
    return set(sample.metadata or ()).difference(sample.given_keys)


def summarised(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """Shorten the texts in a whole sample's metadata, as Inspect does for a summary."""
    return {
        key: _shortened(value) if isinstance(value, str) else value
        for key, value in metadata.items()
    }


def parameters_of(sample: SampleRecord) -> dict[str, Any]:
    """Return a sample's metadata, less the lists and mappings that a summary has no room for."""
    return {
        key: value
        for key, value in (sample.metadata or {}).items()
        if value != _LEFT_OUT_MARK
        and not (isinstance(value, list | dict) and len(encode_json(value)) > _MOST_METADATA_SIZE)
    }


def _shortened(text: str) -> str:
    text = " ".join(text[: 8 * _MOST_METADATA_SIZE].split())
    is_short = len(text) <= _MOST_METADATA_SIZE
    return text if is_short else textwrap.shorten(text, _MOST_METADATA_SIZE, placeholder="...")


def _placeholder(kind: object) -> str:
    return f"({str(kind).capitalize()})"


def _form_of(medium: Any) -> str:
    """Say how a log holds a picture, sound or file. Only those of one form can be compared."""
    forms = (form for start, form in _MEDIA_FORMS.items() if str(medium).startswith(start))
    return next(forms, "link")


def _media_of(value: Any) -> list[Any]:
    """List the pictures, sounds and files of an input. Each is an address or a hash."""
    if isinstance(value, list):
        return [each for item in value for each in _media_of(item)]
    if not isinstance(value, dict):
        return []
    return [value[kind] for kind in _MEDIA if kind in value] + _media_of(value.get("content"))
