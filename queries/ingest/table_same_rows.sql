-- Pairs the rows of the snapshot $1 that may have notes with the same rows of the snapshots $2. Two
-- rows are the same if they agree in their task, their outcome and every column that both have. Of
-- several equal rows, the first goes to the first, and so on.
with noted_tasks as (
    select task from table_rows
    where
        snapshot_id = $1
        and row_id in (
            select notes.trial_id from notes_on_trials as notes
            where notes.source = 'table'
            union all
            select history.trial_id from note_history as history
            where history.source = 'table'
        )
),

comparable_rows as (
    select
        row_id,
        snapshot_id,
        task,
        success,
        json_merge_patch(
            parameters,
            json_object(
                chr(31),
                json_merge_patch(
                    '{}',
                    to_json(struct_pack(
                        model, agent, suite, environment, repeat, episode, score,
                        cost, input_tokens, output_tokens, seconds, glimpses
                    ))
                )
            )
        ) as facts,
        row_number() over (
            partition by snapshot_id, task, success, facts order by row_id
        ) as place
    from table_rows
    where
        (snapshot_id = $1 or list_contains(cast($2 as integer[]), snapshot_id))
        and task in (select noted_tasks.task from noted_tasks)
)

select
    earlier.row_id as old_id,
    later.row_id as new_id
from comparable_rows as earlier
inner join comparable_rows as later
    on earlier.task = later.task and earlier.success is not distinct from later.success
where
    earlier.snapshot_id = $1
    and later.snapshot_id != $1
    and json_contains(json_merge_patch(earlier.facts, later.facts), earlier.facts)
qualify row_number() over (partition by earlier.row_id order by later.row_id) = earlier.place
order by old_id
