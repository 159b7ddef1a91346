"""Entries and cells: what answered, and where. Also their order and their names."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from warehouse.output.notes import Note, listed
from warehouse.trials.keys import Group, natural_order, natural_sorted

UNKNOWN = "unknown"
SECTIONS = ("real", "synthetic", "ablation")
SECTION_SQL = "run_section(is_ablation, is_synthetic)"
ENTRY_SQL = ("model", "agent", "benchmark_version", SECTION_SQL, "settings")
SLOT_SQL = (*ENTRY_SQL, "suite", "environment")
SYNTHETIC_NOTE = Note("synthetic", "Synthetic runs are made-up data, not results of any model.")


class BoardEntry(NamedTuple):
    """One model with one agent on one benchmark version, in one of the `SECTIONS`.

    `settings` tells it from the model's other entries, as `step=800` does. The macro `run_settings`
    has the rule.
    """

    model: str
    agent: str
    version: str
    section: str
    settings: str = ""

    @property
    def is_reference(self) -> bool:
        """Whether it is people's results, which are shown for reference and are not ranked."""
        return self.agent == "human"

    @property
    def tags(self) -> dict[str, str]:
        """Its settings, by their keys."""
        pairs = (setting.partition("=") for setting in self.settings.split(", ") if setting)
        return {key: value for key, _, value in pairs}


class Cell(NamedTuple):
    """One suite in one environment. Trials of some sources have no environment."""

    suite: str
    environment: str | None

    def __str__(self) -> str:
        if self.environment is None:
            return "no suite" if self.suite == UNKNOWN else self.suite
        return f"{self.suite} {self.environment}"


def cell_names(cells: Iterable[Cell]) -> str:
    """Name some cells in a sentence."""
    return listed("the tasks without a suite" if its == (UNKNOWN, None) else its for its in cells)


def in_cells(cells: Iterable[Cell]) -> str:
    """Return " in " and the names of some cells, or "" if there is no suite to name."""
    cells = list(cells)
    return "" if cells == [(UNKNOWN, None)] else f" in {cell_names(cells)}"


class CellLabels:
    """What people call the cells of one result.

    A blank environment needs a label only beside named ones, where the suite's bare name would
    mean its total.
    """

    def __init__(self, cells: Iterable[tuple[str | None, str | None]] = ()) -> None:
        self._divided_suites = {suite for suite, environment in cells if environment}

    def environment(self, suite: str | None, environment: str | None) -> str | None:
        return environment or ("(no environment)" if suite in self._divided_suites else None)

    def name(self, suite: str, environment: str | None) -> str:
        return str(Cell(suite, self.environment(suite, environment)))


class Slot(NamedTuple):
    """The place of one rate on a leaderboard."""

    entry: BoardEntry
    cell: Cell


def slot_of(group: Group) -> Slot:
    """Return the slot of a group that starts with the values of `SLOT_SQL`."""
    return Slot(BoardEntry(*group[: len(ENTRY_SQL)]), Cell(*group[len(ENTRY_SQL) : len(SLOT_SQL)]))


def entry_order(entry: BoardEntry) -> list[Any]:
    return natural_order(entry, BoardEntry._fields)


def block_order(entry: BoardEntry) -> tuple[int, bool]:
    """Return a sort key that orders the sections, and puts people below each one's models."""
    return SECTIONS.index(entry.section), entry.is_reference


def cell_order(cell: Cell) -> list[Any]:
    """Return a sort key that puts FS-1 first, then its anomalies, then FS-2, as FlySearch does."""
    return natural_order((cell.suite.replace("-Anomaly-", "-"), *cell))


def left_out_section_note(section: str, models: Iterable[str]) -> Note:
    models = natural_sorted(models)
    statement = f"Left out: the {section} runs of {listed(models)}."
    advice = "--all shows them apart."
    return Note("section_left_out", statement, advice, sections=[section], models=models)


def join_unknown(slots: Iterable[Slot]) -> tuple[dict[BoardEntry, BoardEntry], list[Note]]:
    """Return the entry that each entry is shown as, and a note for each that joins another.

    An entry of unknown version or agent joins the model's only known one, provided that they
    share no cell. No rate therefore ever pools the two.
    """
    families: dict[tuple[str, ...], dict[BoardEntry, set[Cell]]] = defaultdict(dict)
    for entry, cell in slots:
        families[entry.model, entry.section, entry.settings].setdefault(entry, set()).add(cell)
    homes, notes = {}, []
    for _, cells in sorted(families.items(), key=lambda item: natural_order(item[0])):
        agent = _only_known({entry.agent for entry in cells})
        version = _only_known({entry.version for entry in cells})
        for entry in sorted(
            cells, key=lambda each: ((each.agent, each.version).count(UNKNOWN), each)
        ):
            versioned = entry._replace(version=version or entry.version)
            choices = (
                versioned,
                entry._replace(agent=agent or entry.agent),
                versioned._replace(agent=agent or entry.agent),
            )
            free = (c for c in choices if c in cells and cells[c].isdisjoint(cells[entry]))
            home = homes[entry] = next(free, entry)
            if home != entry:
                moved = cells.pop(entry)
                cells[home] |= moved
                homes |= {each: home for each in homes if homes[each] == entry}
                notes.append(_joined_note(entry, home, moved))
    return homes, notes


def _only_known(values: set[str]) -> str | None:
    known = values - {UNKNOWN}
    return known.pop() if len(known) == 1 else None


def _joined_note(entry: BoardEntry, home: BoardEntry, cells: set[Cell]) -> Note:
    taken = {"agent": (entry.agent, home.agent), "version": (entry.version, home.version)}
    changed = {name: new for name, (old, new) in taken.items() if old != new}
    moved = sorted(cells, key=cell_order)
    statement = (
        f"{entry.model}: {listed(moved)}, of unknown {listed(changed)}, is shown with "
        f"{listed(f'{name} {new}' for name, new in changed.items())}."
    )
    advice = "`label` can set it."
    return Note("joined_entry", statement, advice, model=entry.model, cells=moved, labels=changed)


def entry_names(
    entries: Collection[BoardEntry], slots: Collection[Slot] = ()
) -> dict[BoardEntry, str]:
    """Name each entry by its model, and by whatever else tells it from the others.

    If their `slots` are given, a version is not called unknown where its suites have none.
    """
    versioned = {cell.suite for entry, cell in slots if entry.version != UNKNOWN}
    versionless = {slot.entry for slot in slots} - {
        e for e, cell in slots if cell.suite in versioned
    }
    agents = {entry.agent for entry in entries}
    versions = {entry.version for entry in entries} - {UNKNOWN}
    sections = {entry.section for entry in entries}
    by_model = defaultdict(list)
    for entry in entries:
        by_model[entry.model].append(entry)
    names = {}
    for entry in entries:
        kin = by_model[entry.model]
        details = [entry.settings] if entry.settings else []
        if entry.agent != UNKNOWN and len(agents) > 1:
            details += [entry.agent] if entry.agent != entry.model else []
        elif any(other.agent != entry.agent for other in kin):
            details.append("agent unknown")
        has_versions = len(versions) > 1 and entry not in versionless
        if has_versions or any(other.version != entry.version for other in kin):
            details.append(version_name(entry.version))
        if entry.section == "ablation" or (entry.section != "real" and len(sections) > 1):
            details.append(entry.section)
        names[entry] = f"{entry.model} ({', '.join(details)})" if details else entry.model
    return names


def version_name(version: str) -> str:
    return f"v{version}" if version[:1].isdigit() else f"version {version}"


def unversioned_names(entries: Collection[BoardEntry]) -> dict[BoardEntry, str]:
    """Name each entry without its version, so that a model has one name on all versions."""
    names = entry_names({entry._replace(version=UNKNOWN) for entry in entries})
    return {entry: names[entry._replace(version=UNKNOWN)] for entry in entries}
