"""Scripted agents that stand in for models: they see the picture, and err by seeded chance."""

import random
from typing import Any

import numpy as np

from warehouse.agents import BaseAgent, BaseAgentFactory, ParsingError
from warehouse.agents.world import SIDE, TARGET_BGR, Picture, Position
from warehouse.sources.flysearch import protocol
from warehouse.sources.flysearch.agent_info import HISTORY

_STRIDE = 4


class ScriptedFactory(BaseAgentFactory):
    """`skill` runs from 0 to 1. A `pilot` talks as the human interface logs it."""

    def __init__(self, skill: float = 0.7, seed: object = 0, *, pilot: bool = False) -> None:
        self._skill, self._pilot = skill, pilot
        self._chance = random.Random(str(seed))

    def create_agent(self, prompt: str, **kwargs: Any) -> BaseAgent:
        return ScriptedAgent(prompt, self._skill, self._chance, self._pilot)


class ScriptedAgent(BaseAgent):
    def __init__(self, prompt: str, skill: float, chance: random.Random, pilot: bool) -> None:
        self._skill, self._chance, self._pilot = skill, chance, pilot
        self._history: list[tuple[str, Any]] = [] if pilot else [("user", prompt)]
        self._sightings: list[bool] = []
        self._move: Position = (0, 0, 0)
        self._is_stubborn = chance.random() > 0.5 + skill / 2

    def sample_action(self, observation: dict[str, Any]) -> dict[str, Any]:
        altitude = int(observation["altitude"][0])
        if "class_image" in observation and not self._sightings:
            self._hear(f"{protocol.EXAMPLE}.")
            self._history.append(("user", observation["class_image"]))
        if observation["collision"]:
            self._hear(f"{protocol.COLLISION} the drone was about to hit the ground.")
        self._history.append(("user", observation["image"]))
        self._hear(f"{protocol.ALTITUDE} {altitude} meters.")
        return self._decide(observation["image"], altitude)

    def correct_previous_action(self, fail_reason: dict[str, Any]) -> dict[str, Any]:
        self._hear(f"{protocol.CORRECTIONS[fail_reason['reason']]}.")
        if self._is_stubborn:
            return self._say("That move was right. Once more.", self._move)
        return self._say("Then a shorter step.", (self._move[0] // -4, self._move[1] // -4, -2))

    def get_agent_info(self) -> dict[str, Any]:
        return {HISTORY: self._history, "sightings": self._sightings}

    def _decide(self, picture: Picture, altitude: int) -> dict[str, Any]:
        chance, clumsiness = self._chance, 1 - self._skill
        rows, columns = np.nonzero(picture[::_STRIDE, ::_STRIDE, 2] == TARGET_BGR[2])
        is_seen = chance.random() < self._skill**2 * min(1.0, len(rows) ** 0.5 / 14)
        self._sightings.append(is_seen)
        if chance.random() < 0.05 * clumsiness and not self._pilot:
            self._history.append(("assistant", "I am unable to continue this search."))
            raise ParsingError
        if chance.random() < 0.12 * clumsiness:
            return self._say("That shadow must be the target.", None)
        if is_seen and altitude <= 11 + 14 * clumsiness * chance.random():
            return self._say("The target is right below.", None)
        if is_seen:
            metres = 2 * altitude / SIDE
            x = (columns.mean() * _STRIDE - SIDE / 2) * metres + chance.gauss(0, 6 * clumsiness)
            y = (SIDE / 2 - rows.mean() * _STRIDE) * metres + chance.gauss(0, 6 * clumsiness)
            descent = max(round(altitude * chance.uniform(0.4, 0.7)), 9)
            return self._say("A red shape is in view. Closing in.", (round(x), round(y), -descent))
        reach = round(altitude * (0.3 + 1.1 * clumsiness))
        x, y = chance.randint(-reach, reach), chance.randint(-reach, reach)
        return self._say("Nothing yet. Searching on.", (x, y, chance.choice((-15, -10, 0, 0, 20))))

    def _hear(self, text: str) -> None:
        if not self._pilot:
            self._history.append(("user", text))

    def _say(self, reasoning: str, move: Position | None) -> dict[str, Any]:
        self._move = move or (0, 0, 0)
        if self._pilot:
            reply = f"FOUND: {move is None}, COORD_CHANGE: {self._move}"
        else:
            reply = f"<Reasoning>{reasoning}</Reasoning>\n<Action>{move or 'FOUND'}</Action>"
        self._history.append(("assistant", reply))
        return {"found": int(move is None), "coordinate_change": self._move}
