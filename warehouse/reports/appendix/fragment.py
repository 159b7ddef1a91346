"""Episodes as TeX, from the files in `templates/`."""

from functools import cache
from itertools import groupby
from typing import NamedTuple

import jinja2

from warehouse.episodes.description import fact_list, turn_title
from warehouse.episodes.flights import Flight, Turn
from warehouse.reports.appendix.pictures import Pictures
from warehouse.reports.appendix.prose import Tex, inline, paragraphs

_LONGEST_SPEAKER = 32  # a speaker's name cannot break across lines


class Line(NamedTuple):
    """A text, a prompt, the path of a picture, or a remark of ours."""

    role: str
    kind: str
    content: str


@cache
def _templates() -> jinja2.Environment:
    """Whatever a template prints is escaped, unless it is `Tex`."""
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


class Fragment:
    """Sets one episode after another. A prompt is printed once, and then referred to."""

    def __init__(self) -> None:
        self._prompts: dict[str, str] = {}

    def episode(self, flight: Flight, pictures: Pictures, model: str | None = None) -> str:
        model = model or flight.verdict["model"]
        facts = dict(fact_list(flight, model))
        has_frames = bool(pictures.frames or pictures.damaged)
        speaker = model if len(model) <= _LONGEST_SPEAKER else f"{model[:_LONGEST_SPEAKER]}..."
        turns = []
        for turn in flight.turns():
            lines = self._lines(flight, turn, pictures, has_frames)
            speeches = [(role, list(said)) for role, said in groupby(lines, lambda x: x.role)]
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
        self, flight: Flight, turn: Turn, pictures: Pictures, has_frames: bool
    ) -> list[Line]:
        def picture(key: int | None) -> list[Line]:
            what = "example picture" if key is None else "frame"
            if key in pictures.frames:
                return [Line("user", "picture", pictures.frames[key])]
            why = "is damaged" if key in pictures.damaged else "is not in the logs"
            return [Line("user", "remark", f"The {what} {why}, and is left out.")] * has_frames

        lines: list[Line] = []
        is_frame_due = turn.glimpse is not None
        for message in turn.messages:
            if message.kind == "example_image":
                lines += picture(None)
            elif message.kind == "image":
                lines += picture(turn.glimpse) if is_frame_due else []
                is_frame_due = False
            elif message.kind == "prompt":
                lines.append(self._prompt(flight, message.role))
            elif message.kind == "caption":  # a back end's own count of images, not the glimpse
                continue
            elif text := (message.text or "").strip():
                lines.append(Line(message.role, "text", text))
            else:
                lines.append(Line(message.role, "remark", "An empty message."))
        if is_frame_due:  # the dialogue, as logged, has no place for it
            lines[:0] = picture(turn.glimpse)
        if turn.glimpse == flight.glimpses[0].glimpse and None in pictures.frames:
            has_place = any(message.kind == "example_image" for message in flight.messages)
            example = [Line("user", "remark", "The example picture:"), *picture(None)]
            lines[:0] = [] if has_place else example
        return lines

    def _prompt(self, flight: Flight, role: str) -> Line:
        text = flight.prompt or ""
        if text in self._prompts:
            return Line(role, "remark", f"The same prompt as in {self._prompts[text]}.")
        self._prompts[text] = flight.name
        return Line(role, "prompt", text)
