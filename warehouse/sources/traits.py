"""What a source says about itself: its names, its nouns and what it can answer.

Every question reads these, so a source's `traits.py` imports nothing but this module.
"""

from dataclasses import dataclass
from typing import Literal

Ability = Literal[
    "scores",
    "criterion",
    "positions",
    "actions",
    "sessions",
    "headlines",
    "public_leaderboard",
    "stated_suites",
    "drawn_tasks",
    "texts",
    "prompts",
    "scorers",
    "digests",
    "replaced_trials",
    "task_names",
    "task_lists",
    "starts",
    "stated_figures",
]


@dataclass(frozen=True, eq=False, kw_only=True)
class Traits:
    """One source. The defaults fit one that records a verdict or a score for named tasks."""

    name: str  # its value of `trials.source`
    run_kind: str  # its value of `runs.kind`
    task_list_kind: str = ""  # the kind of its runs that only list tasks, if it has such runs
    reader: str  # MODULE:CLASS of what ingest reads it with
    worker_module: str = ""  # what workers import to read its folders, if its runs are folders
    describer: str = ""  # MODULE:FUNCTION of its `Describer`
    task_writer: str = (
        ""  # MODULE:FUNCTION of its `TaskWriter`, if its harness needs more than names
    )
    describes_unscored: bool = False  # whether that also says why a trial is unscored
    trials_macro: str = ""  # its part of `trials_at`, if questions can read that part alone

    # Its nouns.
    contents: str  # all that it holds, as in "--threshold fits only flights"
    item_noun: str  # one stored result
    qualifier: str = ""  # it goes before an `item_noun` that says too little on its own
    trial_noun: str = "trial"  # one attempt that a rate counts
    task_noun: str = "task"

    # Its abilities. Each `Ability` is a field, and is true or filled in if the source has it.
    scores: bool = True  # a trial can have a score besides its verdict
    criterion: bool = False  # the question decides success, by --criterion and --threshold
    positions: bool = False  # a trial is a row of `episode_outcomes`, with a path and frames
    actions: bool = False  # a trial has expected and taken actions, which `evals` counts
    sessions: bool = False  # repeats are recognised by a session id
    # Its logs say how they are judged, in the columns that `trials/headlines.py` lists.
    headlines: bool = False
    public_leaderboard: bool = False  # its results can be written as --published
    stated_suites: bool = False  # every task belongs to a suite and to a benchmark version
    # These abilities are the SQL that answers for them.
    drawn_tasks: str = ""  # tasks are drawn at random from a seed: the `scenario_id` of each
    texts: str = ""  # `trial_id`, `position` and `text` of all that a search reads
    prompts: str = ""  # `prompt_id` and `template_id`, which is equal for the same wording
    scorers: str = ""  # each `scorer` that --scorer can name
    digests: str = ""  # `trial_id` and a `digest`, which differs for another attempt at the task
    replaced_trials: str = ""  # a macro of threshold and criterion: the trials that were replaced
    # Each `trial_id` with the `name` that its run gives its task, by which it is addressed. With a
    # NULL name it goes by its number. A `repeat` takes the place of that in `trials`.
    task_names: str = ""
    # `run_id`, `run`, `episode`, `suite`, `environment` and `task_id` of its runs that list tasks.
    task_lists: str = ""
    # Each `trial_id` with its `run_id` and what a live answer goes by: its `start_number` if the
    # logs state the order of starts, its `task_name` and the `name_scope` in which that is unique,
    # whether it `is_running`, and `is_run_over` if the logs say that no more trials will come.
    starts: str = ""
    stated_figures: str = ""  # each `run` whose own figure is not ours, with both in its `detail`
    contained_runs: str = ""  # a view of each `run` that lies whole in a `containing_run`
    # Its tables that hold a run's name or model, each with a query for its rows without those that
    # `label` has replaced. {renamed} has each such `run_id`, with its `new_name` and `new_model`.
    without_former_names: tuple[tuple[str, str], ...] = ()

    # Its columns and keys.
    suites: tuple[str, ...] = ()  # those that it knows, in the spelling that a label gets
    numbers_tasks: bool = False  # `episode` is the task's number in every run
    names_repeats: bool = False  # repeats share their `episode`, so they are named as in 5_r1
    is_named_for_model: bool = False  # a run's name is its model, unless it has a label
    takes_success_rules: bool = False  # --success-when applies to it
    task_keys: tuple[str, ...] = ()  # the keys besides `task` that name a single task
    task_columns: tuple[str, ...] = ("task_id",)  # those that describe a task in a list of tasks
    listed_columns: tuple[str, ...] = ("task", "score", "outcome")  # what `episodes` lists
    breakdowns: tuple[str, ...] = ()  # the keys by which its results are usually broken down
    factor_terms: tuple[str, ...] = ("model", "suite")  # the default terms of `factors`
    idle_parameters: frozenset[str] = frozenset()  # those that change nothing about a task

    @property
    def run_kinds(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.run_kind, self.task_list_kind)))

    @property
    def full_noun(self) -> str:
        """What one stored result is called where those of other sources are named too."""
        return f"{self.qualifier} {self.item_noun}".strip()

    def can(self, ability: Ability) -> bool:
        return bool(getattr(self, ability))


# It stands for several sources at once, which have only the default nouns and columns in common.
SEVERAL_SOURCES = Traits(name="", run_kind="", reader="", contents="trials", item_noun="result")
