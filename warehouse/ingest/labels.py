"""What the user says about a run, over what is inferred."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from warehouse.errors import UsageError
from warehouse.files.decoding import clean
from warehouse.sources.flysearch.protocol import SUITES


@dataclass(frozen=True)
class Labels:
    """None leaves a label as it is; an empty text removes it, or the tag."""

    model: str | None = None
    agent: str | None = None
    benchmark_version: str | None = None
    suite: str | None = None
    ablation: bool | None = None
    tags: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not all(self.tags):
            raise UsageError("A tag needs a name, as in --tag temperature=0.")

    def columns(self) -> dict[str, str | bool | None]:
        """The values to set, by column of `runs`."""
        suites = {name.lower(): name for name in SUITES}
        texts = {
            "model": self.model,
            "agent": self.agent,
            "benchmark_version": self.benchmark_version,
            "suite": self.suite and suites.get(self.suite.lower(), self.suite),
        }
        columns: dict[str, str | bool | None] = {
            f"{name}_label": clean(str(text)) or None
            for name, text in texts.items()
            if text is not None
        }
        if self.ablation is not None:
            columns["ablation_label"] = self.ablation
        return columns
