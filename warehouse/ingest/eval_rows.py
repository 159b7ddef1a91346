"""Agent evaluation results as rows, and the stored ones that new ones are compared with."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

from warehouse.files.decoding import clean
from warehouse.files.digest import digest
from warehouse.ingest.catalog import EVALUATIONS, Run, Source
from warehouse.ingest.session import Session
from warehouse.sources.automata.payloads import Action, AgentEvalResult

_OPENING = 3


@dataclass(slots=True)
class Stored:
    result_id: int
    run_id: int
    session_id: str | None
    payload_digest: int


class Incoming:
    """A result on its way in."""

    def __init__(self, result: AgentEvalResult) -> None:
        self.result = result
        self.session_id = None if result.session_id is None else clean(result.session_id)
        self.payload_digest = digest(
            sorted((action.canonical_json, hit) for action, hit in result.match_results.items()),
            [action.canonical_json for action in result.extra_actions],
        )


class EvalStore:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.series: dict[int | None, list[Stored]] = defaultdict(list)
        self.sessions: Counter[tuple[int, str | None, int]] = Counter()
        self._highest_id = 0
        self._openings: dict[int, set[int]] = defaultdict(set)  # series by their first payloads
        for series, *row in session.writer.fetch(
            "select series, result_id, run_id, session_id, payload_digest from eval_results "
            "order by result_id"
        ):
            self._remember(series, Stored(*row))

    def run_named(self, name: str) -> Run | None:
        runs = self._session.catalog.runs_called(name)
        return next((run for run in runs if run.kind == EVALUATIONS), None)

    def sources_opening_like(self, items: list[Incoming]) -> list[Source]:
        """Oldest first, those whose first few payloads include one of these first few."""
        series = {n for item in items[:_OPENING] for n in self._openings[item.payload_digest]}
        found = chain.from_iterable(map(self._session.catalog.sources_in, series))
        return sorted(found, key=lambda source: source.source_id)

    def run_for(self, name: str) -> Run:
        return self.run_named(name) or self._session.catalog.add_run(name, EVALUATIONS)

    def add(self, run_id: int, series: int | None, items: Iterable[Incoming]) -> None:
        rows: dict[str, list[dict[str, object]]] = defaultdict(list)
        actions: dict[Action, int] = {}
        for item in items:
            result = item.result
            stored = Stored(self._highest_id + 1, run_id, item.session_id, item.payload_digest)
            self._remember(series, stored)
            ids = {
                action: digest(action.canonical_json)
                for action in (*result.match_results, *result.extra_actions)
            }
            actions |= ids
            key = {"result_id": stored.result_id}
            rows["eval_results"].append(
                {
                    **key,
                    "run_id": run_id,
                    "series": series,
                    "session_id": item.session_id,
                    "has_run_id": bool(result.run_id),
                    "task_id": digest(sorted(ids[action] for action in result.match_results)),
                    "payload_digest": item.payload_digest,
                }
            )
            rows["eval_expected_actions"] += (
                {**key, "position": position, "action_id": ids[action], "is_matched": is_matched}
                for position, (action, is_matched) in enumerate(result.match_results.items())
            )
            rows["eval_extra_actions"] += (
                {**key, "position": position, "action_id": ids[action]}
                for position, action in enumerate(result.extra_actions)
            )
        rows["eval_actions"] += (
            {
                "action_id": action_id,
                "action_type": action.type,
                "action_name": action.name,
                "action": action.canonical_json,
            }
            for action, action_id in actions.items()
        )
        for table, table_rows in rows.items():
            self._session.writer.insert(table, table_rows)

    def remove(self, series: int | None, results: list[Stored]) -> None:
        ids = {stored.result_id for stored in results}
        self._session.remover.results(ids)
        self.series[series] = [each for each in self.series[series] if each.result_id not in ids]
        self._note_opening(series)
        self.sessions.subtract(map(_session_key, results))

    def name_sessions(self, named: list[tuple[Stored, Incoming]]) -> None:
        """Give results that came as bare payloads the ids that a fuller copy has."""
        for stored, item in named:
            stored.session_id = item.session_id
            self.sessions[_session_key(stored)] += 1
        if named:
            self._session.writer.execute(
                "update eval_results set session_id = named.session, has_run_id = named.has_run "
                "from (select unnest($1) as id, unnest($2) as session, unnest($3) as has_run) "
                "as named where result_id = named.id",
                [
                    [stored.result_id for stored, _ in named],
                    [item.session_id for _, item in named],
                    [bool(item.result.run_id) for _, item in named],
                ],
            )

    def move(self, series: int | None, old: Run, name: str) -> None:
        """Put a series in the run `name`. A run that is this series alone is renamed instead."""
        catalog = self._session.catalog
        others = (results for key, results in self.series.items() if key != series)
        is_alone = not any(each.run_id == old.run_id for results in others for each in results)
        if is_alone and not self.run_named(name):
            catalog.rename(old, name)
            return
        run_id = self.run_for(name).run_id
        self._session.writer.execute(
            "update eval_results set run_id = $1 where series = $2", [run_id, series]
        )
        for stored in self.series[series]:
            self.sessions[_session_key(stored)] -= 1
            stored.run_id = run_id
            self.sessions[_session_key(stored)] += 1
        for source in catalog.sources_in(series):
            catalog.change_source(source, run_id=run_id)
        if is_alone and not catalog.sources_of(old.run_id):
            catalog.drop_run(old.run_id)

    def _remember(self, series: int | None, stored: Stored) -> None:
        self.series[series].append(stored)
        self.sessions[_session_key(stored)] += 1
        self._highest_id = stored.result_id
        if len(self.series[series]) <= _OPENING:
            self._note_opening(series)

    def _note_opening(self, series: int | None) -> None:
        if series is not None:
            for stored in self.series[series][:_OPENING]:
                self._openings[stored.payload_digest].add(series)


def _session_key(stored: Stored) -> tuple[int, str | None, int]:
    return stored.run_id, stored.session_id, stored.payload_digest
