"""What FlySearch is called, and what its flights can answer."""

from warehouse.sources.traits import Traits

FLYSEARCH = Traits(
    name="flysearch",
    run_kind="flights",
    task_list_kind="scenario_set",
    reader="warehouse.sources.flysearch.source:FlySearchSource",
    worker_module="warehouse.sources.flysearch.runs",
    task_writer="warehouse.sources.flysearch.scenario_folders:scenario_folders",
    trials_macro="flysearch_trials_at",
    contents="flights",
    item_noun="episode",
    trial_noun="episode",
    task_noun="scenario",
    scores=False,
    criterion=True,
    positions=True,
    public_leaderboard=True,
    stated_suites=True,
    drawn_tasks="select scenario_id from scenarios",
    # The prompt and the benchmark's messages are left out, since all flights have much the same.
    texts="select episode_id as trial_id, position, text from messages where kind = 'reply'",
    prompts="select prompt_id, template_id from prompts",
    digests="select episode_id as trial_id, flight_digest as digest from episodes",
    starts="from flysearch_starts",
    replaced_trials="replaced_episodes_at",
    task_lists=(
        "select run_id, run, episode_id as episode, environment, scenario_id as task_id, "
        "coalesce(suite_label, inferred_suite, 'unknown') as suite from episode_folders "
        "inner join run_labels using (run_id) inner join scenarios using (scenario_id) "
        "where kind = 'scenario_set'"
    ),
    suites=("FS-1", "FS-Anomaly-1", "FS-2"),
    numbers_tasks=True,
    names_repeats=True,
    task_keys=("scenario_id", "seed", "episode"),
    task_columns=("environment", "scenario_id", "seed", "object_type", "start_altitude_m"),
    listed_columns=("environment", "object_class", "outcome", "glimpses", "scenario_id"),
    breakdowns=("class", "height"),
    factor_terms=("model", "environment", "class", "height", "start_offset_m"),
    # The generator of scenarios keeps its own accounts in these.
    idle_parameters=frozenset({"i", "throws", "cansee_restarts", "drop"}),
)
