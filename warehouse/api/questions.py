"""The calls that read rates and take stock."""

from typing import TYPE_CHECKING, Unpack

from warehouse.api.handle import Handle
from warehouse.output.table import Table
from warehouse.results.grouping import Keys
from warehouse.results.selection import Options, Selection

if TYPE_CHECKING:
    from warehouse.sources.automata.payloads import AgentEvalResult


class Questions(Handle):
    def success(self, by: Keys | None = None, **options: Unpack[Options]) -> Table:
        """Success rates with intervals, by default by run, suite and environment."""
        from warehouse.results.success import DEFAULT_KEYS, success

        selection = Selection.of(**options)
        with self._snapshot() as snapshot:
            return success(snapshot, selection, DEFAULT_KEYS if by is None else by)

    def runs(self, *, archived: bool = False) -> Table:
        """One row per run, with its labels. `archived=True` lists the archived runs instead."""
        from warehouse.results.inventory import runs

        with self._snapshot() as snapshot:
            return runs(snapshot, archived=archived)

    def schema(self, name: str | None = None) -> Table:
        """Tables, views and macros, or the one named, with their columns and comments."""
        from warehouse.results.inventory import schema

        with self._snapshot() as snapshot:
            return schema(snapshot, name)

    def check(self) -> Table:
        """What could make a number wrong. All is well if no row has `is_finding`."""
        from warehouse.results.health import check

        with self._snapshot() as snapshot:
            return check(snapshot)

    def evals(self, by: Keys = "run", **options: Unpack[Options]) -> Table:
        """Match rates of agent evaluations with intervals, by run, model or action_type."""
        from warehouse.results.evaluations import evals

        with self._snapshot() as snapshot:
            return evals(snapshot, Selection.of(**options), by)

    def eval_actions(self, status: str, limit: int = 10, **options: Unpack[Options]) -> Table:
        """The actions most often "missed", "extra" or "matched"."""
        from warehouse.results.evaluations import frequent_actions

        with self._snapshot() as snapshot:
            return frequent_actions(snapshot, Selection.of(**options), status, limit)

    def eval_results(
        self, *, session_id: str | None = None, run: str | None = None
    ) -> list["AgentEvalResult"]:
        """Stored evaluation results as objects, in the order stored."""
        from warehouse.results.evaluations import read_results

        with self._snapshot() as snapshot:
            return read_results(snapshot, session_id, run)
