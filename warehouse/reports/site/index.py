"""The list of the episode browser: its columns, and a short row for every trial."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from warehouse.episodes.sheet_columns import OwnColumns
from warehouse.reports.site.overview import Overview
from warehouse.reports.site.packing import PackedRows
from warehouse.reports.site.trial_views import Row, ShownTrial
from warehouse.reports.site.wording import OUTCOME_NAMES
from warehouse.results.explain.behaviour import STAGE_NAMES, stages_reached
from warehouse.sources.registry import TRAITS
from warehouse.sources.traits import SEVERAL_SOURCES
from warehouse.trials.amounts import AMOUNTS
from warehouse.trials.entries import SLOT_SQL, UNKNOWN, slot_of
from warehouse.trials.keys import natural_sorted
from warehouse.trials.outcomes import outcome_of


class ListColumn(NamedTuple):
    """A column of the list. One with `digits` holds numbers, and any other holds labels.

    A column without a label serves only the scripts. One in a `group` is shown on request. The
    filter of a column that `is_filter` is always offered, provided that it tells episodes apart.
    `blank` is the label that stands for no value, in a column that always has a label.
    """

    key: str
    label: str | None = None
    group: str | None = None
    digits: int | None = None
    is_filter: bool = False
    meaning: str = ""
    blank: str | None = None


class BoardPlace(NamedTuple):
    """A trial's row of its leaderboard, whether that leaves it out, and whether it uses scores."""

    entry: str | None = None
    is_left_out: bool = False
    is_by_score: bool = False


_USUAL = (
    ListColumn("run", "Run", is_filter=True),
    ListColumn("episode", "Episode", digits=0),
    ListColumn("model", "Model", is_filter=True),
    ListColumn("suite", "Suite", is_filter=True, blank=UNKNOWN),
    ListColumn("environment", "Environment", is_filter=True),
    ListColumn("class", "Class", is_filter=True, blank=UNKNOWN),
    ListColumn("height", "Height (m)", is_filter=True, meaning="the start altitude."),
    ListColumn("outcome", "Outcome", is_filter=True),
    ListColumn("glimpses", "Glimpses", digits=0),
    ListColumn("distance", "Distance (m)", digits=1, meaning="from the end to the target."),
    ListColumn("task", "Task"),
    ListColumn("score", "Score", digits=2),
)
_LABELS = (
    ListColumn("source", "Source", "Labels", is_filter=True),
    ListColumn("agent", "Agent", "Labels", is_filter=True, blank=UNKNOWN),
    ListColumn("version", "Version", "Labels", is_filter=True, blank=UNKNOWN),
    ListColumn("kind", "Kind", "Labels", is_filter=True),
    ListColumn("entry", "Leaderboard row", "Labels"),
    ListColumn("frames", "Frames", "Log", is_filter=True),
    ListColumn("unfinished", "Unfinished", "Log"),
    ListColumn(
        "retried", "Left out", "Log", meaning="killed and tried again, or a retry of a failure."
    ),
    ListColumn("stray_positions", "Stray positions", "Log"),
    ListColumn("missing_positions", "Missing positions", "Log"),
)
_BEHAVIOUR = (
    ListColumn("start_offset_m", "Start offset (m)", "Behaviour", 1, meaning="to the side."),
    ListColumn("path_m", "Path (m)", "Behaviour", 1),
    ListColumn("closest_m", "Closest (m)", "Behaviour", 1),
    ListColumn("area_seen_m2", "Ground seen (m²)", "Behaviour", 0),
    ListColumn("area_ratio", "Ground seen (first frames)", "Behaviour", 2),
    ListColumn("descent_share", "Share of moves straight down", "Behaviour", 2),
    ListColumn("revisits", "Revisits", "Behaviour", 0),
    ListColumn("idle_moves", "Idle moves", "Behaviour", 0),
    ListColumn("was_in_view", "Had the target in view", "Behaviour"),
    ListColumn("was_approached", "Approached the target", "Behaviour"),
    ListColumn("was_lost", "Lost the target", "Behaviour"),
)
_STAGE = ListColumn("stage", "Furthest stage", "Behaviour")
_HIDDEN = (
    *(ListColumn(key, digits=0) for key in ("scenario", "chunk")),
    ListColumn("name_in_run"),
    ListColumn("separator"),  # what stands between the run and that name in the trial's address
    ListColumn("credit", digits=9),  # what the leaderboard goes by, if that is not success
)
_YES_NO = {True: "yes", False: "no", None: None}


class EpisodeIndex:
    """Collects the rows of the list."""

    def __init__(self, overview: Overview) -> None:
        self._overview = overview
        self._scenarios: dict[int, int] = {}  # their ids are too long for a JavaScript number
        self._notes = self._keyed("select source, trial_id, 'note.' || key, value from trial_notes")
        self._tags = self._keyed("select '', run_id, 'tag.' || key, value from all_run_tags")
        has_paths = overview.scope.scored_with("positions")
        self._behaviour = self._behaviour_by_episode() if has_paths else {}
        self._columns = [*_USUAL, *_LABELS, *_BEHAVIOUR, _STAGE, *_HIDDEN]
        for group, found in (("Notes", self._notes), ("Tags", self._tags)):
            for key in natural_sorted({key for values in found.values() for key in values}):
                label = f"{group[:-1]}: {key.partition('.')[2]}"
                self._columns.append(ListColumn(key, label, group))
        self._flips = overview.changes.flips if overview.changes else {}
        for key, flips in self._flips.items():
            meaning = "whether the task went worse or better."
            self._columns.append(ListColumn(key, flips.label, "What changed", meaning=meaning))
        self._number_keys = {each.key for each in self._columns if each.digits is not None}
        self._rows = PackedRows(self._number_keys)

    def _keyed(self, query: str) -> dict[tuple[str, int], Row]:
        found: dict[tuple[str, int], Row] = defaultdict(dict)
        for source, number, key, value in self._overview.snapshot.fetch(query):
            found[source, number][key] = value
        return found

    def _behaviour_by_episode(self) -> dict[int, tuple[Any, ...]]:
        selection = self._overview.selection
        rows = self._overview.snapshot.fetch(
            f"select episode_id, {stages_reached(selection)}, "
            f"{', '.join(f'measured.{column.key}' for column in _BEHAVIOUR)} "
            f"from {selection.episodes()} inner join episode_behaviour as measured "
            "using (episode_id)"
        )
        return {row[0]: row[1:] for row in rows}

    @cached_property  # made late, so that its memory does not add to that of judging the trials
    def _places(self) -> dict[str, dict[int, BoardPlace]]:
        """Return what the leaderboards make of each of their trials, by its source and id."""
        places: dict[str, dict[int, BoardPlace]] = defaultdict(dict)
        for board in reversed(self._overview.boards):
            standings, trials = board.standings, board.standings.trials
            for source, trial_ids, is_left_out, *group in trials.snapshot.fetch(
                f"select source, list(trial_id), is_left_out, {', '.join(SLOT_SQL)} "
                f"from {trials.with_left_out} group by all"
            ):
                slot = standings.slot(tuple(group))
                is_by_score = (
                    bool(slot) and trials.metrics.of(slot_of(tuple(group)).cell).name == "score"
                )
                name = board.names[slot.entry] if slot else None
                place = BoardPlace(name, is_left_out, is_by_score)
                places[source].update(dict.fromkeys(trial_ids, place))
        return places

    @cached_property
    def _credits(self) -> dict[tuple[str, int], float | None]:
        """Return each trial's SPL or amount times the metric's sign, if that is the metric."""
        if self._overview.selection.is_by_outcome or not self._overview.board:
            return {}
        trials = self._overview.board.standings.trials
        credit = f"{trials.metrics.usual.sign} * ({trials.metrics.outcome})"
        rows = trials.snapshot.fetch(f"select source, trial_id, {credit} from {trials.copied}")
        return {(source, trial_id): value for source, trial_id, value in rows}

    def add(self, trials: Sequence[ShownTrial], chunk: int) -> dict[str, Any]:
        """Add the trials of a chunk to the list, and return their rows for the chunk itself."""
        rows = [self._row(shown, chunk) for shown in trials]
        own = PackedRows(self._number_keys)
        own.add(rows)
        self._rows.add(rows)
        return own.as_data()

    def _row(self, shown: ShownTrial, chunk: int) -> Row:
        trial, name = shown.trial, shown.name_in_run
        identity, source = (trial["source"], trial["trial_id"]), TRAITS[trial["source"]]
        place = self._places[trial["source"]].get(trial["trial_id"], BoardPlace())
        row = {key: trial[key] for key in ("run", "episode", "model", "suite", "environment")}
        row |= {key: trial[key] for key in ("source", "agent", "kind", "task")}
        row |= {
            "version": trial["benchmark_version"],
            "outcome": outcome_of(trial),
            "entry": place.entry,
            "unfinished": _YES_NO[bool(trial["is_unfinished"])],
            "retried": _YES_NO[place.is_left_out],
            "name_in_run": name,
            "separator": shown.address[len(trial["run"]) : -len(name)],
            "chunk": chunk,
            **self._notes.get(identity, {}),
            **self._tags.get(("", trial["run_id"]), {}),
            **{key: flips.trials.get(identity) for key, flips in self._flips.items()},
        }
        if trial["task_id"] is not None:
            row["scenario"] = self._scenarios.setdefault(trial["task_id"], len(self._scenarios))
        if source.drawn_tasks or trial.get("scenario_id") is not None:
            row["class"] = trial["object_class"] or "unknown"
            row["height"] = trial["height_bin"] or "unknown"
        if source.positions:
            row["frames"] = _YES_NO[shown.has_frames]
            row |= {} if trial["success"] is None else self._of_scored_flight(trial)
        if source.scores:
            row["score"] = trial["score"]
            row["credit"] = trial["score"] if place.is_by_score else None
        if identity in self._credits:
            row["credit"] = self._credits[identity]
        return row

    def _of_scored_flight(self, flight: Row) -> Row:
        stage, *measures = self._behaviour[flight["episode_id"]]
        return {
            "outcome": flight["outcome"],
            "glimpses": flight["glimpses"],
            "distance": math.hypot(flight["end_x_m"], flight["end_y_m"], flight["end_z_m"]),
            "stray_positions": _YES_NO[flight["has_stray_positions"]],
            "missing_positions": _YES_NO[flight["has_missing_positions"]],
            "stage": STAGE_NAMES[stage],
            **{
                column.key: _YES_NO[value] if column.digits is None else value
                for column, value in zip(_BEHAVIOUR, measures, strict=True)
            },
        }

    def write(self, directory_files: int) -> None:
        """Write the rows, and apart from them what a single trial's view needs to know."""
        draft, scope, rows = self._overview.draft, self._overview.scope, self._rows
        own_columns = OwnColumns(self._overview.snapshot)
        # A note or a tag that no row has belongs to runs outside the report's filters.
        columns = [c for c in self._columns if c.key in rows or c.group not in ("Notes", "Tags")]
        draft.write_script(
            "data/contents",
            columns=[self._described(c) | {"heading": own_columns.heading(c.key)} for c in columns],
            outcomes={**OUTCOME_NAMES, "failure": "Failure", "rated": "Rated"},
            sources={
                name: {"trial": its.trial_noun, "task": its.task_noun, "has_paths": its.positions}
                for name, its in {**TRAITS, "": SEVERAL_SOURCES}.items()
            },
            main_sources=scope.trials.sources,
            is_amount=self._overview.selection.metric in AMOUNTS,
            do_unscored_fail=self._overview.selection.unscored == "fail",
            directory_files=directory_files,
        )
        orders = {key: self._order(key) for key in rows.labels}
        draft.write_script("data/index", rows=rows.as_data(), orders=orders)

    def _described(self, column: ListColumn) -> Row:
        described = {**column._asdict(), "is_shown": column in _USUAL}
        described["has_gaps"] = column.key in self._rows.keys_with_gaps
        described["is_present"] = column.key in self._rows
        if column.key not in self._rows:
            described |= {"group": None, "is_filter": False}
        elif len(self._rows.labels.get(column.key, ())) == 1 and column not in _USUAL:
            described["is_filter"] = False
        return described

    def _order(self, key: str) -> list[int]:
        """Return the places of a column's labels, in the order in which the list sorts them."""
        labels = self._rows.labels[key]
        if key == _STAGE.key:
            return [labels[name] for name in STAGE_NAMES if name in labels]
        return [labels[label] for label in natural_sorted(labels, key)]
