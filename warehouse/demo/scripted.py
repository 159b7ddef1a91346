"""Scripted agents that stand in for models. They look at the picture and make random errors."""

import random
from typing import Any

import numpy as np

from warehouse.agents import BaseAgent, BaseAgentFactory, ParsingError
from warehouse.agents.world import PICTURE_PIXELS, TARGET_BGR, Picture, Position
from warehouse.sources.flysearch import protocol
from warehouse.sources.flysearch.agent_info import HISTORY

_PIXEL_STEP = 4


class ScriptedFactory(BaseAgentFactory):
    """Makes agents whose `skill` lies between 0 and 1.

    A `pilot` imitates a human, and its replies have the format of FlySearch's human interface.
    """

    def __init__(self, skill: float = 0.7, seed: object = 0, *, pilot: bool = False) -> None:
        self._skill, self._pilot = skill, pilot
        self._rng = random.Random(str(seed))

    def create_agent(self, prompt: str, **kwargs: Any) -> BaseAgent:
        return ScriptedAgent(prompt, self._skill, self._rng, self._pilot)


class ScriptedAgent(BaseAgent):
    def __init__(self, prompt: str, skill: float, rng: random.Random, pilot: bool) -> None:
        self._skill, self._rng, self._pilot = skill, rng, pilot
        self._history: list[tuple[str, Any]] = [] if pilot else [("user", prompt)]
        self._sightings: list[bool] = []
        self._move: Position = (0, 0, 0)
        self._repeats_rejected_moves = rng.random() > 0.5 + skill / 2

    def sample_action(self, observation: dict[str, Any]) -> dict[str, Any]:
        altitude = int(observation["altitude"][0])
        if "class_image" in observation and not self._sightings:
            self._log_message(f"{protocol.EXAMPLE}.")
            self._history.append(("user", observation["class_image"]))
        if observation["collision"]:
            self._log_message(f"{protocol.COLLISION} the drone was about to hit the ground.")
        self._history.append(("user", observation["image"]))
        self._log_message(f"{protocol.ALTITUDE} {altitude} meters.")
        return self._decide(observation["image"], altitude)

    def correct_previous_action(self, fail_reason: dict[str, Any]) -> dict[str, Any]:
        self._log_message(f"{protocol.CORRECTIONS[fail_reason['reason']]}.")
        if self._repeats_rejected_moves:
            return self._reply("That move was right. Once more.", self._move)
        return self._reply("Then a shorter step.", (self._move[0] // -4, self._move[1] // -4, -2))

    def get_agent_info(self) -> dict[str, Any]:
        return {HISTORY: self._history, "sightings": self._sightings}

    def _decide(self, picture: Picture, altitude: int) -> dict[str, Any]:
        rng, clumsiness = self._rng, 1 - self._skill
        rows, columns = np.nonzero(picture[::_PIXEL_STEP, ::_PIXEL_STEP, 2] == TARGET_BGR[2])
        is_seen = rng.random() < self._skill**2 * min(1.0, len(rows) ** 0.5 / 14)
        self._sightings.append(is_seen)
        if rng.random() < 0.05 * clumsiness and not self._pilot:
            self._history.append(("assistant", "I am unable to continue this search."))
            raise ParsingError
        if rng.random() < 0.12 * clumsiness:
            return self._reply("That shadow must be the target.", None)
        if is_seen and altitude <= 11 + 14 * clumsiness * rng.random():
            return self._reply("The target is right below.", None)
        if is_seen:
            metres_per_pixel = 2 * altitude / PICTURE_PIXELS
            x = (columns.mean() * _PIXEL_STEP - PICTURE_PIXELS / 2) * metres_per_pixel + rng.gauss(
                0, 6 * clumsiness
            )
            y = (PICTURE_PIXELS / 2 - rows.mean() * _PIXEL_STEP) * metres_per_pixel + rng.gauss(
                0, 6 * clumsiness
            )
            descent = max(round(altitude * rng.uniform(0.4, 0.7)), 9)
            return self._reply(
                "A red shape is in view. Closing in.", (round(x), round(y), -descent)
            )
        reach = round(altitude * (0.3 + 1.1 * clumsiness))
        x, y = rng.randint(-reach, reach), rng.randint(-reach, reach)
        return self._reply("Nothing yet. Searching on.", (x, y, rng.choice((-15, -10, 0, 0, 20))))

    def _log_message(self, text: str) -> None:
        if not self._pilot:
            self._history.append(("user", text))

    def _reply(self, reasoning: str, move: Position | None) -> dict[str, Any]:
        self._move = move or (0, 0, 0)
        if self._pilot:
            reply = f"FOUND: {move is None}, COORD_CHANGE: {self._move}"
        else:
            reply = f"<Reasoning>{reasoning}</Reasoning>\n<Action>{move or 'FOUND'}</Action>"
        self._history.append(("assistant", reply))
        return {"found": int(move is None), "coordinate_change": self._move}
