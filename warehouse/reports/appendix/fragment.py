"""Rendering episodes as TeX with the templates in `templates/`."""

from functools import cache
from itertools import groupby
from typing import NamedTuple

import jinja2

from warehouse.episodes.description import fact_list, turn_title
from warehouse.episodes.flights import Flight, Turn
from warehouse.reports.appendix.pictures import EpisodePictures
from warehouse.reports.appendix.prose import Tex, inline, paragraphs

_LONGEST_SPEAKER = 32  # TeX cannot break a speaker's name across lines.


class DialogueLine(NamedTuple):
    """One item of a printed dialogue.

    Its `kind` is "text", "prompt", "picture" (the content is then a path), or "remark" for a note
    that was not part of the dialogue.
    """

    role: str
    kind: str
    content: str


@cache
def _templates() -> jinja2.Environment:
    """Return the Jinja environment. It escapes every printed value that is not already `Tex`."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: value if isinstance(value, Tex) else inline(str(value)),
    )
    environment.filters["paragraphs"] = paragraphs
    return environment


def render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values)


class TexFragment:
    """Renders a series of episodes. A prompt is printed once, and later episodes refer to it."""

    def __init__(self) -> None:
        self._prompts: dict[str, str] = {}

    def episode(self, flight: Flight, pictures: EpisodePictures, model: str | None = None) -> str:
        model = model or flight.verdict["model"]
        facts = dict(fact_list(flight, model))
        has_frames = bool(pictures.frames or pictures.damaged)
        speaker = model if len(model) <= _LONGEST_SPEAKER else f"{model[:_LONGEST_SPEAKER]}..."
        turns = []
        for turn in flight.turns():
            lines = self._lines(flight, turn, pictures, has_frames)
            speeches = [(role, list(spoken)) for role, spoken in groupby(lines, lambda x: x.role)]
            turns.append((None if turn.glimpse is None else turn_title(turn), speeches))
        return render(
            "episode.tex",
            model=model,
            name=flight.name,
            facts=facts,
            pictures=pictures,
            has_frames=has_frames,
            has_replies=bool(flight.replies),
            speakers={"assistant": speaker, "user": "Benchmark", "system": "System"},
            turns=turns,
        )

    def _lines(
        self, flight: Flight, turn: Turn, pictures: EpisodePictures, has_frames: bool
    ) -> list[DialogueLine]:
        """Return what to print for one turn, with each picture where the agent was shown it."""

        def picture(key: int | None) -> list[DialogueLine]:
            what = "example picture" if key is None else "frame"
            if key in pictures.frames:
                return [DialogueLine("user", "picture", pictures.frames[key])]
            why = "is damaged" if key in pictures.damaged else "is not in the logs"
            return [
                DialogueLine("user", "remark", f"The {what} {why}, and is left out.")
            ] * has_frames

        lines: list[DialogueLine] = []
        needs_frame = turn.glimpse is not None
        for message in turn.messages:
            if message.kind == "example_image":
                lines += picture(None)
            elif message.kind == "image":
                lines += picture(turn.glimpse) if needs_frame else []
                needs_frame = False
            elif message.kind == "prompt":
                lines.append(self._prompt(flight, message.role))
            elif message.kind == "caption":
                # Some back ends add lines such as "Image 3:", which are not glimpse numbers.
                continue
            elif text := (message.text or "").strip():
                lines.append(DialogueLine(message.role, "text", text))
            else:
                lines.append(DialogueLine(message.role, "remark", "An empty message."))
        if needs_frame:  # The logged dialogue does not mention the frame, so it goes first.
            lines[:0] = picture(turn.glimpse)
        if turn.glimpse == flight.glimpses[0].glimpse and None in pictures.frames:
            is_example_in_dialogue = any(
                message.kind == "example_image" for message in flight.messages
            )
            example = [DialogueLine("user", "remark", "The example picture:"), *picture(None)]
            lines[:0] = [] if is_example_in_dialogue else example
        return lines

    def _prompt(self, flight: Flight, role: str) -> DialogueLine:
        text = flight.prompt or ""
        if text in self._prompts:
            return DialogueLine(role, "remark", f"The same prompt as in {self._prompts[text]}.")
        self._prompts[text] = flight.name
        return DialogueLine(role, "prompt", text)
