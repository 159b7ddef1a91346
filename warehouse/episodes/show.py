"""The text that `show` prints. For a trial, it is its row of `trials` and what its source adds."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from warehouse.episodes.description import dialogue_lines, fact_list, heading_lines, wrapped_lines
from warehouse.episodes.lookup import TrialFinder, note_facts, unscored_error
from warehouse.episodes.scenarios import show_task
from warehouse.episodes.task_names import NamedTask, find_task
from warehouse.errors import WarehouseError
from warehouse.output.escape import one_line
from warehouse.output.screen import Screen
from warehouse.sources.description import describe_trials
from warehouse.sources.registry import TRAITS
from warehouse.store.addresses import NamedTrial, splits
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import integer_table, literal
from warehouse.trials.abilities import fits_only
from warehouse.trials.outcomes import outcome_of
from warehouse.trials.selection import Selection
from warehouse.trials.temporary_tables import temporary_table

Trial = Mapping[str, Any]


class _Account(NamedTuple):
    """A trial's labelled facts, and the lines that follow them and its notes."""

    facts: list[tuple[str, str]]
    lines: list[str]


def show(
    snapshot: Snapshot,
    selection: Selection,
    names: Sequence[str],
    screen: Screen | None = None,
    *,
    are_tasks: bool = False,
    prompt: bool = False,
) -> str:
    """Describe the trials and tasks with these names, in text that is safe to print on a terminal.

    A line parts one from the next. With a `screen`, the text is fitted to it.
    """
    finder = TrialFinder(snapshot)
    found = [_named(snapshot, finder, name, are_tasks) for name in names]
    trials = [each for each in found if isinstance(each, NamedTrial)]
    texts: dict[tuple[str, int], str] = {}
    for source in dict.fromkeys(trial.source for trial in trials):
        ids = integer_table(id=(trial.trial_id for trial in trials if trial.source == source))
        rows = list(
            snapshot.table(f"from trials where source = {literal(source)} and trial_id in {ids}")
        )
        for trial in rows:
            if outcome_of(trial) == "unscored" and not TRAITS[source].describes_unscored:
                raise unscored_error(snapshot, finder.addresses.of(trial), trial)
        describe = _flights if TRAITS[source].positions else _other_trials
        noted = _noted(snapshot, source)
        for trial, account in zip(
            rows, describe(snapshot, selection, rows, screen, prompt), strict=True
        ):
            lines = heading_lines(finder.addresses.of(trial), account.facts, screen)
            if trial["trial_id"] in noted:
                lines.append("")
                for label, text in note_facts(snapshot, trial):
                    lines += wrapped_lines("", one_line(f"{label}: {text}"), screen)
            texts[source, trial["trial_id"]] = "\n".join([*lines, *account.lines]) + "\n"
    return f"\n{'-' * min(screen.width if screen else 80, 80)}\n\n".join(
        show_task(snapshot, selection, each, screen)
        if isinstance(each, NamedTask)
        else texts[each.source, each.trial_id]
        for each in found
    )


def _named(
    snapshot: Snapshot, finder: TrialFinder, name: str, is_task: bool
) -> NamedTrial | NamedTask:
    """A trial's exact address comes first, then a task's name, and then the looser addresses."""
    if not is_task and (found := finder.exactly(name)):
        return finder.only(name, found).trial
    if task := find_task(snapshot, name):
        return task
    if is_task or not splits(name):
        raise WarehouseError(
            f"There is no task {name!r}. `tasks` lists the tasks, and `episodes` the trials, which "
            "are named as RUN/EPISODE, such as gpt-5/17."
        )
    return finder.only(name, finder.fitting(name, or_by_place=True)).trial


def _noted(snapshot: Snapshot, source: str) -> set[int]:
    """Return the trials that have a note or once had one, since few do."""
    rows = snapshot.fetch(
        "select trial_id from (select source, trial_id from notes_on_trials union "
        f"select source, trial_id from trial_note_history) where source = {literal(source)}"
    )
    return {trial_id for (trial_id,) in rows}


def _flights(
    snapshot: Snapshot,
    selection: Selection,
    trials: Sequence[Trial],
    screen: Screen | None,
    prompt: bool,
) -> Iterator[_Account]:
    from warehouse.episodes.flights import load_flights

    ids = integer_table(id=(trial["trial_id"] for trial in trials))
    loaded = load_flights(snapshot, selection, f"episode_id in {ids}")
    flights = {flight.verdict["episode_id"]: flight for flight in loaded}
    for flight in (flights[trial["trial_id"]] for trial in trials):
        yield _Account(fact_list(flight), dialogue_lines(flight, screen, prompt=prompt))


def _other_trials(
    snapshot: Snapshot,
    selection: Selection,
    trials: Sequence[Trial],
    screen: Screen | None,
    prompt: bool,
) -> Iterator[_Account]:
    unfit = [fits_only(f"--{option}", "criterion") for option in selection.criterion_options]
    unfit += [fits_only("--prompt", "prompts")] * prompt
    note = " ".join(f"{words}, and has no effect here." for words in unfit)
    source, ids = TRAITS[trials[0]["source"]], [trial["trial_id"] for trial in trials]
    chosen = f"source = {literal(source.name)} and trial_id in {integer_table(id=ids)}"
    relation = temporary_table(snapshot, f"from trials_at() where {chosen}")
    descriptions = describe_trials(source, snapshot.table, relation)
    for trial in trials:
        own = descriptions[trial["trial_id"]]
        facts = {
            **_common_facts(trial),
            "Reason": own.reason,
            **own.facts,
            **own.files,
            "Note": note,
        }
        lines = []
        for heading, text in own.passages.items():
            lines += ["", *wrapped_lines("", heading, screen), *wrapped_lines("  ", text, screen)]
        yield _Account([(label, text) for label, text in facts.items() if text], lines)


def _common_facts(trial: Mapping[str, Any]) -> dict[str, str]:
    known = {column: value for column, value in trial.items() if value not in (None, "unknown")}
    model = [trial["model"], "agent" in known and f"agent {trial['agent']}"]
    model.append(trial["is_ablation"] and "an ablation")
    source = [trial["source"], known.get("suite"), known.get("environment")]
    source.append("benchmark_version" in known and f"benchmark {trial['benchmark_version']}")
    source.append(trial["is_synthetic"] and "synthetic data")
    parts = {
        "Model": model,
        "Source": source,
        "Task": [trial["task"], trial["repeat"] and f"repeat {trial['repeat']}"],
        "Score": ["score" in known and f"{trial['score']:.3g}"],
        "Verdict": [outcome_of(trial).capitalize()],
    }
    return {label: ", ".join(filter(None, texts)) for label, texts in parts.items() if any(texts)}
