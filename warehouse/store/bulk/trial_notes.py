"""Keeping users' notes with their trials when those move, or come from another warehouse."""

from collections.abc import Iterator, Mapping

from warehouse.store.sql import integer_table, literal
from warehouse.store.writer import Writer


def move(writer: Writer, source: str, new_ids: Mapping[int, int]) -> None:
    """Move notes to other trials. Of two notes with the same key, the receiver's stays."""
    moves = integer_table(old_id=new_ids.keys(), new_id=new_ids.values())
    is_own = f"source = {literal(source)}"
    writer.execute(
        f"delete from notes_on_trials using {moves} where {is_own} and trial_id = old_id "
        f"and (new_id, key) in (select trial_id, key from notes_on_trials where {is_own} "
        f"and trial_id not in {integer_table(id=new_ids)})"
    )
    writer.execute(
        f"update notes_on_trials set trial_id = new_id from {moves} "
        f"where {is_own} and trial_id = old_id"
    )


def add(writer: Writer, source: str, notes: Mapping[int, Mapping[str, str]]) -> Iterator[str]:
    """Store the notes that are new, and describe those that conflict with the stored ones."""
    stored = {
        (id, key): (value, trial or "an archived trial")
        for id, key, value, trial in writer.fetch(
            "select trial_id, key, value, run || '/' || episode from notes_on_trials "
            f"left join trials using (source, trial_id) where source = {literal(source)} "
            f"and trial_id in {integer_table(id=notes)}"
        )
    }
    for id, key, value in ((id, *note) for id, each in notes.items() for note in each.items()):
        if (id, key) not in stored:
            row = {"source": source, "trial_id": id, "key": key, "value": value}
            writer.insert("notes_on_trials", [row])
        elif (ours := stored[id, key])[0] != value:
            yield f"{key} of {ours[1]} is {ours[0]!r} here and {value!r} there"
