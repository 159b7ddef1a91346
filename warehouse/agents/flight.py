"""Flying one episode of the dry run within the limits of its suite."""

import math
import traceback
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from warehouse.agents.base import BaseAgent, BaseAgentFactory
from warehouse.agents.world import Picture, Position, SyntheticScenario
from warehouse.errors import WarehouseError
from warehouse.sources.flysearch import protocol
from warehouse.sources.flysearch.agent_info import HISTORY

ATTEMPTS_PER_GLIMPSE = 5
_METHODS = ("sample_action", "correct_previous_action", "get_agent_info")


@dataclass
class SimulatedFlight:
    """What happened in one episode of the dry run, ready to be logged."""

    scenario: SyntheticScenario
    positions: list[Position] = field(default_factory=list)
    termination: str = protocol.OUT_OF_GLIMPSES
    info: Mapping[str, Any] = field(default_factory=dict)
    error: str | None = None  # what the agent raised, if that ended the flight

    @property
    def example(self) -> Picture | None:
        return self.scenario.view_from((0, 0, 20)) if self.scenario.suite == protocol.FS_2 else None


def fly(factory: BaseAgentFactory, scenario: SyntheticScenario, version: str) -> SimulatedFlight:
    """Fly one scenario with a new agent. Raises WarehouseError if it breaks the interface."""
    try:
        agent = factory.create_agent(
            scenario.prompt(version),
            max_glimpses=scenario.suite.glimpses,
            object_desc=scenario.object_name,
            search_area_rectangle_length=2 * scenario.bound_m,
        )
    except Exception as error:
        raise WarehouseError(f"create_agent raised {describe_error(error)}") from error
    name = type(agent).__name__
    if missing := [method for method in _METHODS if not callable(getattr(agent, method, None))]:
        raise WarehouseError(f"{name} is not an agent: it has no {' and no '.join(missing)}.")
    flight = SimulatedFlight(scenario)
    try:
        _search(agent, flight)
    except WarehouseError:
        raise
    except Exception as error:
        is_parsing = "Parsing" in type(error).__name__  # FlySearch's own class counts too
        flight.termination = "parsing error" if is_parsing else protocol.AGENT_ERROR
        flight.error = None if is_parsing else describe_error(error)
    try:
        flight.info = agent.get_agent_info()
    except Exception as error:
        raise WarehouseError(f"{name}.get_agent_info raised {describe_error(error)}") from error
    if not isinstance(flight.info, Mapping) or not isinstance(
        flight.info.get(HISTORY), list | tuple
    ):
        raise WarehouseError(
            f"{name}.get_agent_info() must return a dict with the key {HISTORY}: a list of "
            "(role, content), or [] for an agent without a conversation."
        )
    return flight


def describe_error(error: BaseException) -> str:
    """Describe an error in the user's code, with the file and line that raised it."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({place.filename}, line {place.lineno})"


def _search(agent: BaseAgent, flight: SimulatedFlight) -> None:
    """Show the agent glimpses and make its moves until the episode ends."""
    scenario, example = flight.scenario, flight.example
    position, has_collided = scenario.start, False
    for _ in range(scenario.suite.glimpses):
        flight.positions.append(position)
        observation = {
            "image": scenario.view_from(position),
            "altitude": np.array([position[2]]),
            "collision": int(has_collided),
            "cheats": {"real_position": np.array(position), "object_bbox": scenario.box_cm},
            **({} if example is None else {"class_image": example}),
        }
        action = agent.sample_action(observation)
        for attempt in range(1, ATTEMPTS_PER_GLIMPSE + 1):
            if (move := _requested_move(action)) is None:
                flight.termination = protocol.FOUND
                return
            if (fail_reason := _rejection_reason(scenario, position, move)) is None:
                break
            if attempt == ATTEMPTS_PER_GLIMPSE:
                flight.termination = protocol.OUT_OF_CORRECTIONS
                return
            action = agent.correct_previous_action(fail_reason)
        assert move is not None
        altitude = position[2] + move[2]
        has_collided = altitude < 1
        position = (position[0] + move[0], position[1] + move[1], max(altitude, 1))


def _requested_move(action: Any) -> Position | None:
    """Return the action's move in whole metres, or None if the action is a claim."""
    try:
        if action["found"]:
            return None
        x, y, z = (round(float(step)) for step in action["coordinate_change"])
    except (LookupError, TypeError, ValueError, OverflowError):
        raise WarehouseError(
            'An action is {"found": 0 or 1, "coordinate_change": (x, y, z)}, '
            f"but the agent returned {action!r:.200}."
        ) from None
    return x, y, z


def _rejection_reason(
    scenario: SyntheticScenario, position: Position, move: Position
) -> dict[str, Any] | None:
    """Return the `fail_reason` that the benchmark would give, or None if the move is allowed."""
    altitude, ceiling = position[2], scenario.suite.ceiling_m
    if altitude + move[2] > ceiling:
        heights = {"alt_before": altitude, "alt_after": altitude + move[2], "alt_max": ceiling}
        return {"reason": "too_high", **heights}
    from_start = (position[axis] + move[axis] - scenario.start[axis] for axis in (0, 1))
    if max(map(math.fabs, from_start)) > scenario.bound_m:
        return {"reason": "out_of_bounds", "xy_bound": scenario.bound_m}
    if scenario.suite != protocol.FS_2 and max(abs(move[0]), abs(move[1])) > altitude:
        return {"reason": "reckless"}
    return None
