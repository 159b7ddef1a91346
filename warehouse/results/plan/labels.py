"""The labels under which new results join a side."""

from collections.abc import Collection
from typing import NamedTuple

from warehouse.errors import WarehouseError
from warehouse.output.notes import listed
from warehouse.results.compare.sides import Side, side_runs
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import integer_table
from warehouse.trials.entries import UNKNOWN


class SideLabels(NamedTuple):
    """`version` is set only if the user gave it. One that the logs told must be told again."""

    model: str
    agent: str | None
    version: str | None
    is_ablation: bool
    tags: dict[str, str]

    def options(self) -> list[str]:
        """Return the options of `ingest` that give them."""
        values = {"--model": self.model, "--agent": self.agent, "--benchmark-version": self.version}
        pairs = [(option, value) for option, value in values.items() if value]
        pairs += [("--tag", f"{key}={value}") for key, value in sorted(self.tags.items())]
        return [word for pair in pairs for word in pair] + ["--ablation"] * self.is_ablation


def labels_of(snapshot: Snapshot, side: Side, run_ids: Collection[int]) -> SideLabels:
    """Return the labels that all these runs share. Without runs, take those of the side, or else
    those of its model with what its selector says."""
    said = {} if side.runs else {key: values[0] for key, values in side.terms.items()}
    of_model = [id for id, run in side_runs(snapshot).items() if run.model == said.get("model")]
    run_ids = run_ids or side.runs or of_model
    chosen = f"run_id in {integer_table(run_id=run_ids)}" if run_ids else "false"
    runs = snapshot.table(f"from run_labels where {chosen}")
    if len(models := sorted(set(runs.column("model")))) > 1:
        raise WarehouseError(f"{side.name} holds several models: {listed(models)}. Name one.")

    def shared(column: str) -> str | None:
        values = set(runs.column(column))
        return values.pop() if len(values) == 1 and UNKNOWN not in values else None

    tags = snapshot.fetch(
        f"select key, value from run_tags where {chosen} "
        f"group by key, value having count(*) = {len(runs)}"
    )
    return SideLabels(
        said.get("model") or models[0],
        said.get("agent") or shared("agent"),
        said.get("benchmark_version") or shared("benchmark_version_label"),
        bool(shared("is_ablation")),
        dict(tags) | {key[4:]: value for key, value in said.items() if key.startswith("tag.")},
    )
