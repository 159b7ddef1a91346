"""The trials that the lists of tasks rest on, and the columns that name a task."""

from collections.abc import Sequence
from dataclasses import replace

from warehouse.output.columns import Column, Row, program_columns
from warehouse.output.notes import Note
from warehouse.store.snapshot import Snapshot
from warehouse.trials.counting import CountedTrials, count_trials
from warehouse.trials.entries import SECTION_SQL, SECTIONS, UNKNOWN, Cell, left_out_section_note
from warehouse.trials.notes import data_notes
from warehouse.trials.outcomes import IS_SCORED
from warehouse.trials.selected import SelectedTrials

# Ties are listed by name, with t9 before t10. This is far quicker than `natural_order`.
TASK_ORDER = (
    r"regexp_replace(regexp_replace(lower(task), '\d+', '00000000000000000000\0', 'g'), "
    r"'0*(\d{20})', '\1', 'g'), task, task_id"
)


def _place(row: Row) -> str:
    cell = Cell(row["suite"], row["environment"])
    return "" if cell == (UNKNOWN, None) else str(cell)


TASK_COLUMNS = (
    Column("task", "key"),
    Column("suite", "key", text=_place),
    *program_columns("environment"),
)
SECTION_COLUMN = Column("section", "key", usual="real")


def task_trials(selected: SelectedTrials, keys: Sequence[str], everything: bool) -> CountedTrials:
    """Count the trials, and keep those of known tasks.

    As on the leaderboard, only the first section that has a scored trial is kept, unless
    `everything` is set.
    """
    trials = count_trials(selected, keys, columns=["task"])
    sections = _sections(trials.snapshot, trials.copied)
    scored = [section for section in SECTIONS if section in sections and sections[section][1]]
    if not scored:
        raise trials.nothing_matches()
    notes = list(trials.notes)
    if not everything and len(sections) > 1:
        trials = trials.where(f"{SECTION_SQL} = '{scored[0]}'")
        others = (section for section in SECTIONS if section in sections and section != scored[0])
        notes += [left_out_section_note(section, sections[section][0]) for section in others]
    notes += data_notes(trials, trials.copied, trials.has_value)
    [(count,)] = trials.snapshot.fetch(
        f"select count(*) from {trials.copied} where task_id is null"
    )
    if count:
        statement = f"Left out, since their {trials.task_word} is unknown: {count}."
        notes.append(Note("unknown_tasks", statement, count=count))
    return replace(trials.where("task_id is not null"), notes=tuple(notes))


def _sections(snapshot: Snapshot, relation: str) -> dict[str, tuple[list[str], bool]]:
    """Return each section's models, and whether it has a scored trial."""
    rows = snapshot.fetch(
        f"select {SECTION_SQL}, list(distinct model), bool_or({IS_SCORED}) "
        f"from {relation} group by all"
    )
    return {section: (models, is_scored) for section, models, is_scored in rows}
