"""What the benchmark asks of an agent. Any object with these methods will do."""

from abc import ABC, abstractmethod
from typing import Any


class ParsingError(Exception):
    """Raised by an agent that cannot make an action of its model's reply. It ends the episode."""


class BaseAgent(ABC):
    @abstractmethod
    def sample_action(self, observation: dict[str, Any]) -> dict[str, Any]:
        """Answer a glimpse with `{"found": 0 or 1, "coordinate_change": (x, y, z)}`.

        The observation has `image` (500 by 500, BGR), `altitude` (an array of one integer),
        `collision` (0 or 1), `class_image` in FS-2, and `cheats`, which is for ablations only.
        """

    @abstractmethod
    def correct_previous_action(self, fail_reason: dict[str, Any]) -> dict[str, Any]:
        """Replace an action that was rejected as `too_high`, `out_of_bounds` or `reckless`."""

    @abstractmethod
    def get_agent_info(self) -> dict[str, Any]:
        """All that should be logged. It must hold `conversation_history`, even if that is []."""


class BaseAgentFactory(ABC):
    @abstractmethod
    def create_agent(self, prompt: str, **kwargs: Any) -> BaseAgent:
        """A new agent for one episode.

        The keywords include `max_glimpses`, `object_desc` and `search_area_rectangle_length`.
        """
