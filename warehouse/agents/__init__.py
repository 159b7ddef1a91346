"""FlySearch's agent interface, and a dry-run flight to try an agent on. See docs/agents.md."""

from warehouse.agents.base import BaseAgent, BaseAgentFactory, ParsingError
from warehouse.agents.dry_run import dry_run

__all__ = ["BaseAgent", "BaseAgentFactory", "ParsingError", "dry_run"]
