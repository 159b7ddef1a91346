"""What is ranked: a model with one agent on one benchmark version, real or set apart."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from warehouse.results.grouping import natural_order

UNKNOWN = "unknown"
SECTIONS = ("real", "synthetic", "ablation")
SECTION_SQL = (
    "case when is_ablation then 'ablation' when is_synthetic then 'synthetic' else 'real' end"
)
SYNTHETIC_NOTE = "Synthetic runs are made-up data, not results of any model."
ENTRY_SQL = ("model", "agent", "benchmark_version", SECTION_SQL)


class Entry(NamedTuple):
    model: str
    agent: str
    version: str
    section: str


class Cell(NamedTuple):
    suite: str
    environment: str

    def __str__(self) -> str:
        return f"{self.suite} {self.environment}"


def cell_order(cell: Cell) -> list[object]:
    """FS-1, then its anomalies, then FS-2, as FlySearch lists them."""
    return natural_order((cell.suite.replace("-Anomaly-", "-"), *cell))


def listed(values: Iterable[object], most: int = 8) -> str:
    """`a, b and c`, cut short if there are many."""
    words = [str(value) for value in values]
    if len(words) > most:
        words[most:] = [f"{len(words) - most} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def join_unknown(flown: Iterable[tuple[Entry, Cell]]) -> tuple[dict[Entry, Entry], list[str]]:
    """The entry that each is shown under, and a note for each that is not its own.

    An unknown version or agent joins the model's only known one if they share no cell, so no
    rate ever pools the two.
    """
    families: dict[tuple[str, str], dict[Entry, set[Cell]]] = defaultdict(dict)
    for entry, cell in flown:
        families[entry.model, entry.section].setdefault(entry, set()).add(cell)
    homes, notes = {}, []
    for _, cells in sorted(families.items()):
        agent = _only_known({entry.agent for entry in cells})
        version = _only_known({entry.version for entry in cells})
        for entry in sorted(cells, key=lambda each: (each[1:3].count(UNKNOWN), each)):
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


def _joined_note(entry: Entry, home: Entry, cells: set[Cell]) -> str:
    taken = {"agent": (entry.agent, home.agent), "version": (entry.version, home.version)}
    changed = {name: new for name, (old, new) in taken.items() if old != new}
    return (
        f"{entry.model}: {listed(sorted(cells, key=cell_order))}, of unknown {listed(changed)}, "
        f"is shown with {listed(f'{name} {new}' for name, new in changed.items())}. "
        "`label` can set it."
    )


def entry_names(entries: Collection[Entry]) -> dict[Entry, str]:
    """The model's name, with whatever else tells the entry from the others."""
    agents = {entry.agent for entry in entries}
    versions = {entry.version for entry in entries} - {UNKNOWN}
    sections = {entry.section for entry in entries}
    names = {}
    for entry in entries:
        kin = [other for other in entries if other.model == entry.model]
        details = []
        if entry.agent != UNKNOWN and len(agents) > 1:
            details.append(entry.agent)
        elif any(other.agent != entry.agent for other in kin):
            details.append("agent unknown")
        if len(versions) > 1 or any(other.version != entry.version for other in kin):
            details.append(version_name(entry.version))
        if entry.section == "ablation" or (entry.section != "real" and len(sections) > 1):
            details.append(entry.section)
        names[entry] = f"{entry.model} ({', '.join(details)})" if details else entry.model
    return names


def version_name(version: str) -> str:
    return f"v{version}" if version[:1].isdigit() else f"version {version}"
