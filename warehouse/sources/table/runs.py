"""The runs in a table: one for each model, agent, version and choice of settings."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress

from warehouse.files.digest import digest
from warehouse.files.scratch import Scratch
from warehouse.sources.protocol import STATED_COLUMNS, FileRun, StagedRows
from warehouse.sources.table.columns import RUN_ROLES, Field
from warehouse.sources.table.fields import text_of

_LABELS = (*RUN_ROLES, "is_ablation", "is_synthetic")
_LONGEST_TAG = 80


def run_number(settings: Sequence[Field]) -> str:
    """Return the SQL for a number that the rows of one run share."""
    return f"(hash({', '.join((*_LABELS, *map(text_of, settings)))}) >> 1)::bigint"


def runs_of(
    scratch: Scratch, settings: Sequence[Field], others: Sequence[Field], stem: str, staged: str
) -> dict[str | None, FileRun]:
    """Return the runs of `trial_rows` by their parts, in the order of their first rows.

    Those of the `others` that are constant within a run are its tags, as its settings are. They
    can then tell it from a run in another file. `stem` is the file's name without its ending.
    """
    fields = list(dict.fromkeys([*settings, *others]))
    constants = (
        f"case when min(hash({text})) = max(hash({text})) then coalesce(any_value({text}), '') end"
        for text in map(text_of, fields)
    )
    rows = scratch.fetch(
        f"select {run_number(settings)} as number, count(*), count(suite) = count(*), "
        f"[{', '.join(constants)}]::text[], {', '.join(f'any_value({c})' for c in _LABELS)} "
        "from trial_rows group by number order by min(line)"
    )
    runs: dict[str | None, FileRun] = {}
    uses_of_name = Counter(row[4] for row in rows)
    for number, count, has_suites, values, name, *stated in rows:
        *labels, is_ablation, is_synthetic = stated
        words = (name, *labels, is_ablation and "ablation", is_synthetic and "synthetic")
        family = "/".join(filter(None, words))
        tags = {
            field.name: shortened(value) if count > 1 or field in settings else None
            for field, value in zip(fields, values, strict=True)
        }
        chosen = (f"{field.name}={tags[field.name]}" for field in settings if tags[field.name])
        part = "/".join(filter(None, (family, *chosen))) or None
        while part in runs:  # as when one row's agent is called like another's model
            part = f"{part}'"
        tags = {key: value for key, value in tags.items() if value != ""}
        columns = dict(zip(STATED_COLUMNS, stated, strict=True))
        runs[part] = run = FileRun(
            rows=StagedRows(staged, number, count, family, columns, tags),
            stated_labels=tuple(compress((*RUN_ROLES[1:], "suite"), (*labels, has_suites))),
        )
        if name:
            run.preferred_name = name if uses_of_name[name] == 1 else part
        elif part and len(rows) > 1:
            run.preferred_name = f"{stem}/{part}"
    return runs


def shortened(text: str | None) -> str | None:
    """Shorten a long value, such as a prompt, so that it can name an entry and stays unique."""
    if text is None or len(text) <= _LONGEST_TAG:
        return text
    return f"{text[: _LONGEST_TAG // 2]}... {digest(text) % 16**8:08x}"
