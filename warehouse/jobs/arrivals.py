"""Recording when each trial arrived, which is when any job first saw it.

Every trial is recorded, whatever a job's filters are, so that other filters make nothing new.
"""

import os
from datetime import datetime

from warehouse.jobs.config import Job
from warehouse.store.permissions import may_upgrade
from warehouse.store.snapshot import open_snapshot
from warehouse.store.sql import Fetch, integer_table
from warehouse.store.writer import Writer
from warehouse.trials.abilities import rows_for
from warehouse.trials.keys import natural_order
from warehouse.trials.temporary_tables import statement

_TAGS_WITH_VERSIONS = """
select runs.run_id, key, value from runs inner join run_tags on archived_from = run_tags.run_id
union all
select run_id, key, value from run_tags as own where not exists (
    from runs inner join run_tags on archived_from = run_tags.run_id
    where runs.run_id = own.run_id and run_tags.key = own.key
)
"""
_PART = "(hash(run_id, suite, environment) >> 1)::bigint"
# A replaced version has the place of its run, and comes before that run's present results.
_NEW_PARTS = f"""
select distinct {_PART}, (
    select count(*) from ingests where started_at <= coalesce(origin.changed_at, own.changed_at)
), own.name, own.archived_from is null, run_id
from new_trials inner join runs as own using (run_id)
left join (select run_id as origin_id, changed_at from runs) as origin
    on own.archived_from = origin_id
"""


def can_record(job: Job) -> bool:
    return may_upgrade(os.path.realpath(job.warehouse))


def include_replaced(fetch: Fetch) -> None:
    """Let the views of one connection show the results that were replaced or pruned too."""
    fetch(f"create temp table run_tags as {_TAGS_WITH_VERSIONS}")
    fetch(f"create temp table runs as {statement('runs_with_versions', stored_runs='runs')}")


def with_keys(trials: str) -> str:
    """Add `trial_key`, `origin_id` and `is_replaced` to a relation of trials.

    The trials of a source with digests get other ids when they are archived.
    """
    identity = "coalesce(concat_ws('/', episode, repeat) || '/' || digest, trial_id::text)"
    return (
        f"(select * exclude (uid, digest), "
        f"(md5_number_lower(uid || '/' || {identity}) >> 1)::bigint as trial_key from {trials} "
        f"left join {rows_for('digests')} using (source, trial_id) inner join ("
        "select run_id, uid, coalesce(archived_from, run_id) as origin_id, "
        "archived_from is not null as is_replaced from runs) using (run_id))"
    )


def record_arrivals(job: Job, seen_at: datetime) -> None:
    """Store the arrival of the trials that no job has seen. Without any, nothing is written."""
    with open_snapshot(str(job.warehouse), job.wait) as snapshot:
        include_replaced(snapshot.fetch)
        if not snapshot.fetch(f"{_new_trials()} limit 1"):
            return
    with Writer(str(job.warehouse), job.wait) as writer:
        include_replaced(writer.execute)
        add_arrivals(writer.execute, seen_at)
        writer.publish()


def add_arrivals(execute: Fetch, seen_at: datetime) -> None:
    """Number the new trials' runs and cells, in the order of their ingests and then by name."""
    execute(f"create temp table new_trials as {_new_trials()}")
    parts = sorted(execute(_NEW_PARTS), key=lambda row: (row[1], natural_order([row[2]]), row[3:]))
    [(first,)] = execute("select coalesce(max(arrival_id), 0) + 1 from arrivals")
    numbered = integer_table(
        part_id=(row[0] for row in parts), arrival_id=range(first, first + len(parts))
    )
    execute(f"insert into arrivals select arrival_id, $1 from {numbered}", [seen_at])
    execute(
        "insert into arrived_trials select trial_key, min(arrival_id) from new_trials "
        f"inner join {numbered} on part_id = {_PART} group by trial_key"
    )


def _new_trials() -> str:
    return (
        f"select trial_key, run_id, suite, environment from {with_keys('trials')} "
        "anti join arrived_trials using (trial_key)"
    )
