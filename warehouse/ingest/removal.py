"""Deleting rows: of replaced episodes, of vanished folders, of whole runs."""

from collections.abc import Collection

from warehouse.ingest.catalog import Catalog, Source
from warehouse.store.writer import Writer

_EPISODE_TABLES = ("episodes", "glimpses", "messages", "agent_state", "extra_images")
_RESULT_TABLES = ("eval_results", "eval_expected_actions", "eval_extra_actions")
_ORPHANS = (
    "delete from prompts where prompt_id not in "
    "(select prompt_id from episodes where prompt_id is not null)",
    "delete from scenario_parameters where parameters_id not in "
    "(select parameters_id from episodes)",
    "delete from scenarios where scenario_id not in (select scenario_id from episodes union all "
    "select scenario_id from episode_folders where scenario_id is not null)",
    "delete from eval_actions where action_id not in (select action_id from eval_expected_actions "
    "union all select action_id from eval_extra_actions)",
)


class Remover:
    def __init__(self, writer: Writer, catalog: Catalog) -> None:
        self._writer = writer
        self._catalog = catalog
        self._may_have_orphans = False

    def episodes(self, ids: Collection[int]) -> None:
        self._delete(_EPISODE_TABLES, "episode_id", ids)

    def folders(self, source_id: int, ids: Collection[int]) -> None:
        self._delete(("episode_folders", "problems"), "episode_id", ids, f"source_id = {source_id}")

    def results(self, ids: Collection[int]) -> None:
        self._writer.flush()
        self._delete(_RESULT_TABLES, "result_id", ids)

    def source(self, source: Source) -> None:
        self._writer.flush()
        self._delete(("episode_folders", "problems"), "source_id", [source.source_id])
        self._catalog.drop_source(source)

    def run(self, run_id: int) -> int:
        """Remove a run with its labels, and count the episodes or results that it had."""
        for source in self._catalog.sources_of(run_id):
            self.source(source)
        self._catalog.drop_run(run_id)
        return self.what_no_source_holds([run_id])

    def what_no_source_holds(self, run_ids: Collection[int]) -> int:
        """Remove and count such episodes and results of these runs, then runs that are empty."""
        catalog, fetch, runs = self._catalog, self._writer.fetch, list(run_ids)
        episodes = fetch(
            "select episode_id from episodes anti join episode_folders using (episode_id) "
            "where run_id in (select unnest($1))",
            [runs],
        )
        self.episodes([row[0] for row in episodes])
        series = {source.series for source in catalog.sources.values()} | {None}
        results = fetch(
            "select result_id, series, run_id from eval_results "
            "where run_id in (select unnest($1))",
            [runs],
        )
        lost = {row[0] for row in results if row[1] not in series or row[2] not in catalog.runs}
        self.results(lost)
        in_use = {source.run_id for source in catalog.sources.values()}
        in_use |= {row[2] for row in results if row[0] not in lost}
        for run_id in {*runs} & catalog.runs.keys() - in_use:
            catalog.drop_run(run_id)
        catalog.changed_runs.update(runs)
        return len(episodes) + len(lost)

    def orphans(self) -> None:
        """Remove the shared rows that nothing refers to any more."""
        if self._may_have_orphans:
            for statement in _ORPHANS:
                self._writer.execute(statement)

    def _delete(
        self, tables: Collection[str], column: str, ids: Collection[int], condition: str = "true"
    ) -> None:
        if not ids:
            return
        self._may_have_orphans = True
        for table in tables:  # the bounds let DuckDB skip most of a large table
            self._writer.execute_loaded(
                f"delete from {table} where {column} between {min(ids)} and {max(ids)} "
                f"and {column} in (select unnest($1)) and {condition}",
                [list(ids)],
            )
