"""Whole episodes as objects, the same from a warehouse as from a folder."""

import json
import math
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from warehouse.episodes.scoring import judge
from warehouse.errors import UsageError, WarehouseError
from warehouse.files.decoding import clean
from warehouse.results.selection import Selection, matches
from warehouse.sources.flysearch.layout import episode_number
from warehouse.sources.flysearch.records import Episode, Facts, Glimpse, Message, Record, Scenario
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import identifier, literal

Position = tuple[float, float, float]


class Turn(NamedTuple):
    """What was said at one glimpse, or before the first, where `glimpse` is None."""

    glimpse: int | None
    position: Position | None
    messages: list[Message]


@dataclass
class Flight:
    """An episode with its path and dialogue. `selection` says how it is judged."""

    run: str
    episode: str  # as in RUN/EPISODE: 5, or 5_r1
    facts: Facts
    scenario: Scenario
    parameters: dict[str, Any]
    prompt: str | None
    glimpses: list[Glimpse]
    messages: list[Message]
    folders: list[str]  # where it was read; a path may lead into an archive
    selection: Selection = field(default_factory=Selection)
    is_synthetic: bool = False
    row: dict[str, Any] | None = None

    @property
    def name(self) -> str:
        return f"{self.run}/{self.episode}"

    @property
    def verdict(self) -> dict[str, Any]:
        """Its row of `episode_outcomes`."""
        if self.row is None:
            labels: dict[str, Any] = {"run": self.run, "is_synthetic": self.is_synthetic}
            self.row = judge(self.facts, self.scenario, self.selection, **labels)
        return self.row

    @property
    def positions(self) -> dict[int, Position]:
        return {each.glimpse: (each.x_m, each.y_m, each.z_m) for each in self.glimpses}

    @property
    def path(self) -> list[Position]:
        return list(self.positions.values())

    @property
    def distance_m(self) -> float:
        """From the last position to the target."""
        return math.hypot(self.facts.end_x_m, self.facts.end_y_m, self.facts.end_z_m)

    @property
    def replies(self) -> list[str]:
        return [each.text or "" for each in self.messages if each.kind == "reply"]

    @property
    def collisions(self) -> list[Position]:
        """Where the drone stopped after hitting something."""
        positions = self.positions
        hits = (each.glimpse for each in self.messages if each.kind == "collision")
        return [positions[hit] for hit in hits if hit is not None and hit in positions]

    def turns(self) -> list[Turn]:
        """Every glimpse that has a position or a message, in order."""
        said: dict[int | None, list[Message]] = defaultdict(list)
        for message in self.messages:
            said[message.glimpse].append(message)
        opening = [Turn(None, None, said.pop(None))] if None in said else []
        positions = self.positions
        numbers = sorted({*positions, *(number for number in said if number is not None)})
        return opening + [Turn(number, positions.get(number), said[number]) for number in numbers]


def _episode_name(episode: int, repeat: int) -> str:
    return f"{episode}_r{repeat}" if repeat else str(episode)


def flight_of(episode: Episode, folder: str) -> Flight:
    """The flight that was read from the folder with this absolute path."""
    parent, name = os.path.split(clean(folder))
    number = episode_number(name)
    return Flight(
        run=os.path.basename(parent),
        episode=_episode_name(*number) if number else name,
        facts=episode.facts,
        scenario=episode.scenario,
        parameters=episode.parameters.parameters,
        prompt=episode.prompt.text if episode.prompt else None,
        glimpses=episode.glimpses,
        messages=episode.messages,
        folders=[folder],
        is_synthetic=bool(episode.parameters.is_synthetic),
    )


def load_flights(
    snapshot: Snapshot, selection: Selection, condition: str = "true", limit: int | None = None
) -> list[Flight]:
    """The selected episodes for which `condition` holds, by run and number."""
    rows = snapshot.table(
        f"from {selection.episodes()} where {condition} order by run, episode, repeat "
        f"limit {'all' if limit is None else min(limit, 2**60)}"
    )
    if not rows:
        return []
    ids = rows.column("episode_id")
    chosen = (
        f"episode_id between {min(ids)} and {max(ids)} and episode_id in "
        f"(select unnest(string_split('{','.join(map(str, ids))}', ','))::bigint)"
    )

    def grouped(columns: str, source: str, order: str = "1") -> dict[int, list[Any]]:
        groups = defaultdict(list)
        query = f"select episode_id, {columns} from {source} where {chosen} order by {order}"
        for episode_id, *values in snapshot.fetch(query):
            groups[episode_id].append(values)
        return groups

    def records(kind: type[Record], source: str, order: str = "1") -> dict[int, list[Any]]:
        names = kind.__struct_fields__
        groups = grouped(", ".join(map(identifier, names)), source, order)
        return {
            key: [kind(**dict(zip(names, values, strict=True))) for values in group]
            for key, group in groups.items()
        }

    facts = records(Facts, "episodes")
    scenarios = records(Scenario, "episodes inner join scenarios using (scenario_id)")
    glimpses = records(Glimpse, "glimpses", "glimpse")
    messages = records(Message, "messages", "position")
    texts = grouped(
        "parameters, text",
        "episodes inner join scenario_parameters using (parameters_id) "
        "left join prompts using (prompt_id)",
    )
    folders = grouped(
        "concat_ws('/', path, nullif(member, ''), folder)",
        "episode_locations",
        "image_count desc, member is not null, path",
    )
    flights = []
    for key, row in zip(ids, rows, strict=True):
        [(parameters, prompt)] = texts[key]
        flight = Flight(
            run=row["run"],
            episode=_episode_name(row["episode"], row["repeat"]),
            facts=facts[key][0],
            scenario=scenarios[key][0],
            parameters=json.loads(parameters),
            prompt=prompt,
            glimpses=glimpses[key],
            messages=messages.get(key, []),
            folders=[folder for (folder,) in folders[key]],
            selection=selection,
            is_synthetic=row["is_synthetic"],
            row=row,
        )
        flights.append(flight)
    return flights


def find_flight(snapshot: Snapshot, selection: Selection, name: str) -> Flight:
    """The episode called RUN/EPISODE. The run's name may have slashes of its own."""
    run, _, folder = name.rstrip("/").rpartition("/")
    if not run or not (number := episode_number(folder)):
        raise UsageError(f"Name an episode as RUN/EPISODE, such as gpt-5/17, not {name!r}.")
    run_id, run = _find_run(snapshot, run)
    this = f"run_id = {run_id} and episode = {number[0]} and repeat = {number[1]}"
    if flights := load_flights(snapshot, selection, this):
        return flights[0]
    if snapshot.fetch(f"select 1 from unscored_episodes where {this}"):
        causes = snapshot.fetch(
            "select path || ': ' || message from problems where episode_id in "
            f"(select episode_id from unscored_episodes where {this}) order by all"
        )
        raise WarehouseError("\n".join([f"{name} cannot be scored.", *(row[0] for row in causes)]))
    stored = snapshot.fetch(
        f"select episode, repeat from episodes where run_id = {run_id} order by all"
    )
    names = [_episode_name(*row) for row in stored]
    have = f"Its episodes are: {_some(names)}." if names else "It has no scored flights."
    raise WarehouseError(f"The run {run} has no episode {folder.strip()}. {have}")


def _find_run(snapshot: Snapshot, wanted: str) -> tuple[int, str]:
    """The run of this name, or else with this end to its name, or else read from this folder."""
    folder = literal(clean(os.path.realpath(wanted)))
    runs = snapshot.fetch(
        "select run_id, name, run_id in (select run_id from sources "
        f"where concat_ws('/', path, nullif(member, '')) = {folder}"
        ") from runs where kind != 'evaluations' order by name"
    )
    wanted = clean(wanted)
    found = (
        [run for run in runs if run[1] == wanted]
        or [run for run in runs if run[1].endswith(f"/{wanted}")]
        or [run for run in runs if run[2]]
    )
    if len(found) == 1:
        return found[0][0], found[0][1]
    names = _some([run[1] for run in found or runs]) or "none"
    if found:
        raise WarehouseError(f"Several runs are called {wanted}. Name one of: {names}.")
    raise WarehouseError(f"There is no run {wanted}. The runs are: {names}.")


def _some(names: Sequence[str]) -> str:
    return ", ".join(names if len(names) <= 30 else [*names[:25], "...", names[-1]])


def flights_of_scenario(
    snapshot: Snapshot, selection: Selection, names: Sequence[str], models: Sequence[str] = ()
) -> list[Flight]:
    """The named episodes, which must share a scenario, and its flights by these models or runs."""
    if not names:
        raise UsageError("Name an episode as RUN/EPISODE, such as gpt-5/17.")
    first, *others = flights = [find_flight(snapshot, selection, name) for name in names]
    same = f"scenario_id = {first.scenario.scenario_id}"
    for other in others:
        if other.scenario.scenario_id != first.scenario.scenario_id:
            raise WarehouseError(
                f"{first.name} and {other.name} are different scenarios, so their paths cannot be "
                f"overlaid. --overlay RUN finds a run's flight of the scenario of {first.name}."
            )
    for pattern in models:
        either = f"({matches('model', [pattern])} or {matches('run', [pattern])})"
        if not (more := load_flights(snapshot, selection, f"{same} and {either}")):
            raise WarehouseError(f"No model or run {pattern} flew the scenario of {first.name}.")
        flights += more
    return list({flight.name: flight for flight in flights}.values())
