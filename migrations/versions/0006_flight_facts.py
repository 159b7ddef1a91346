"""Facts about flights that were misread or missing, worked out again from what is stored.

The rules are those of `warehouse/sources/flysearch` at this revision. What the stored rows cannot
tell is left to the next ingest, which reads every folder again.
"""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_NEW_COLUMNS: list[tuple[str, type[sa.types.TypeEngine], str]] = [  # type: ignore[type-arg]
    ("flown_glimpses", sa.Integer, "How many glimpses the dialogue accounts for."),
    ("stray_positions", sa.Integer, "How many positions lie beyond the dialogue."),
    ("missing_positions", sa.Integer, "How many answered glimpses lie beyond the last position."),
    ("is_y_negated", sa.Boolean, "Whether y is logged negated; NULL if the episode does not tell."),
]
_NOW_NULLABLE = {
    "collisions": "How many moves hit something; NULL if not logged.",
    "corrections": "How many moves were rejected; NULL if not logged.",
    "last_corrections": "How many were rejected at the last glimpse.",
    "last_move_has_decimals": "Whether the last reply's move has decimals.",
    "is_last_glimpse_answered": "Whether the dialogue ends with a reply.",
}

# Replies from action_archive beyond the last position were all given that position's glimpse.
_ARCHIVED_REPLIES = """
create temporary table archived_replies as
select episode_id, min(position) as first_position
from messages
semi join (from episodes where replies_file = 'agent_info.json') using (episode_id)
inner join (from agent_state where key = 'action_archive') using (episode_id)
where kind = 'reply'
group by episode_id
having count(*) = any_value(json_array_length(value))
    and count(*) = max(position) - min(position) + 1;

update messages set glimpse = position - first_position from archived_replies
where messages.episode_id = archived_replies.episode_id and kind = 'reply';
"""

_MOVES = r"""
create temporary table odd_moves as
select episode_id, position, words, list_transform(words, lambda w: try_cast(w as double)) as move
from (
    select episode_id, position, list_transform(
        string_split(
            translate(regexp_extract(lower(text), '(?s)<action>(.*?)</action>', 1), '()', ''), ','
        )[1:3],
        lambda w: regexp_extract(w, '^\s*([-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)\s*$', 1)
    ) as words
    from messages semi join (from episodes where layout != 'human') using (episode_id)
    where action = 'invalid'
)
where abs(move[1]) < 1e12 and abs(move[2]) < 1e12 and abs(move[3]) < 1e12;

update messages
set action = 'move', move_x_m = move[1] + 0, move_y_m = move[2] + 0, move_z_m = move[3] + 0
from odd_moves
where messages.episode_id = odd_moves.episode_id and messages.position = odd_moves.position;
"""

_DIALOGUES = """
create temporary table dialogues as
select
    episode_id,
    max(position) filter (kind = 'reply') as last_reply,
    max(glimpse) filter (kind = 'reply') + 1 as answered,
    max(glimpse) filter (
        kind in ('altitude', 'image') or episode_id in (select episode_id from archived_replies)
    ) + 1 as shown,
    bool_or(kind in ('prompt', 'altitude', 'collision', 'correction')) as has_counts
from messages group by episode_id;

update episodes
set last_action = 'move', last_move_has_decimals = contains(array_to_string(words, ''), '.')
from odd_moves inner join dialogues using (episode_id)
where episodes.episode_id = odd_moves.episode_id and position = last_reply;

update episodes set collisions = null, corrections = null, last_corrections = null
where episode_id not in (select episode_id from dialogues where has_counts);

update episodes set last_move_has_decimals = null where last_action is null;

update episodes set is_last_glimpse_answered = null
where episode_id not in (select episode_id from dialogues);
"""

# A human's claim logs the last position once more. The row that goes is a copy of the one before.
_HUMAN_CLAIMS = """
create temporary table repeated_positions as
select episode_id, max(glimpse) as glimpse
from glimpses
inner join episodes using (episode_id)
inner join dialogues using (episode_id)
where layout = 'human' and last_action = 'claim'
group by episode_id, answered
having max(glimpse) = answered
    and bool_or(glimpse = answered - 1 and (x_m, y_m, z_m) = (end_x_m, end_y_m, end_z_m));

delete from glimpses using repeated_positions as repeated
where glimpses.episode_id = repeated.episode_id and glimpses.glimpse = repeated.glimpse;

update episodes set glimpses = glimpses - 1
where episode_id in (select episode_id from repeated_positions);
"""

_POSITIONS = """
create temporary table paths as
select episode_id, max(glimpse) + 1 as logged, list(glimpse) as numbers,
    count(image_file) as frames, arg_max_null(image_file, glimpse) as last_frame
from glimpses group by episode_id;

update episodes
set flown_glimpses = shown + (logged > shown and coalesce(
        layout = 'human' or (layout = 'current' and termination is null)
        or (termination = 'parsing error' and is_last_glimpse_answered and last_action = 'move'),
        false
    ))::integer,
    missing_positions = case
        when layout = 'current' and termination is null then 0
        else greatest(answered - logged, 0)
    end
from dialogues inner join paths using (episode_id)
where episodes.episode_id = dialogues.episode_id and shown is not null;

update episodes set stray_positions = len(list_filter(numbers, lambda n: n >= flown_glimpses))
from paths where episodes.episode_id = paths.episode_id and flown_glimpses is not null;
"""

_Y_CONVENTIONS = """
update episodes set is_y_negated = y_m * start_y_m < 0
from glimpses, scenarios
where episodes.episode_id = glimpses.episode_id and glimpse = 0
    and episodes.scenario_id = scenarios.scenario_id and y_m != 0 and start_y_m != 0;

update episodes set is_y_negated = votes > 0
from (
    select episode_id, sum(sign(move_y_m * (there.y_m - here.y_m))) as votes
    from (
        select episode_id, glimpse, arg_max_null(move_y_m, position) as move_y_m
        from messages
        semi join (
            from episodes inner join scenario_parameters using (parameters_id)
            where is_y_negated is null and is_synthetic is not true
        ) using (episode_id)
        where kind = 'reply' group by episode_id, glimpse
    )
    inner join glimpses as here using (episode_id, glimpse)
    inner join (select episode_id, glimpse - 1 as glimpse, y_m from glimpses) as there
        using (episode_id, glimpse)
    group by episode_id
) as moves
where episodes.episode_id = moves.episode_id and votes != 0;
"""

_SUITES = """
update episodes
set inferred_suite = case
    when object_type = 'ANOMALY' then 'FS-Anomaly-1'
    when contains(text, 'cannot exceed 120 meters') or start_z_m between 30 and 100 then 'FS-1'
    else 'unknown'
end
from prompts, scenarios, scenario_parameters as parameters
where episodes.prompt_id = prompts.prompt_id and episodes.scenario_id = scenarios.scenario_id
    and episodes.parameters_id = parameters.parameters_id
    and inferred_suite = 'FS-2' and not ends_with(coalesce(difficulty, ''), 'FS2')
    and episode_id not in (select episode_id from messages where kind = 'example')
    and case
        when start_z_m = 100 then contains(text, ' 9 moves')
        else not contains(text, ' 19 moves') and coalesce(start_z_m, 0) not between 100 and 125
    end;
"""

_AGENTS = """
update episodes
set inferred_agent = case when has_outline then 'detection_cheater' else 'description_llm' end
from (
    select episode_id, bool_or(contains(text, 'Object is outlined in red')) as has_outline
    from messages
    where kind = 'text'
        and starts_with(text, 'Our specialised agent described the image as follows')
    group by episode_id
) as described
where episodes.episode_id = described.episode_id and inferred_agent is null;

update runs set inferred_agent = agent
from (select run_id, max(inferred_agent) as agent from episodes group by run_id) as agents
where runs.run_id = agents.run_id and inferred_agent is distinct from agent;
"""

# In FS-2, 0.png is the example picture. The last frame had no row, but its folder counted it.
_FRAMES = """
create temporary table shifted_frames as
select episode_id, case when images > frames then logged end as last_number
from episodes
inner join paths using (episode_id)
inner join (
    select episode_id, max(image_count) as images from episode_folders group by episode_id
) using (episode_id)
where inferred_suite = 'FS-2' and layout != 'human' and frames > 0
    and prompt_id is not null and last_action is not null and example_image_file is null
    and episode_id not in (select episode_id from messages where kind = 'example')
    and (images > frames or last_frame is null);

create temporary table frame_files as
select episode_id, glimpse as number, image_file from glimpses
semi join shifted_frames using (episode_id)
union all
select episode_id, last_number, last_number || '.png' from shifted_frames;

update episodes set example_image_file = image_file from frame_files
where episodes.episode_id = frame_files.episode_id and number = 0;

update glimpses set image_file = (
    select image_file from frame_files
    where frame_files.episode_id = glimpses.episode_id and number = glimpses.glimpse + 1
)
where episode_id in (select episode_id from shifted_frames);
"""

_CORRECTIONS = (
    *(_ARCHIVED_REPLIES, _MOVES, _DIALOGUES, _HUMAN_CLAIMS, _POSITIONS),
    *(_Y_CONVENTIONS, _SUITES, _AGENTS, _FRAMES),
)
_TEMPORARY_TABLES = (
    *("archived_replies", "odd_moves", "dialogues", "repeated_positions", "paths"),
    *("shifted_frames", "frame_files"),
)


def upgrade() -> None:
    for name, kind, comment in _NEW_COLUMNS:
        op.add_column("episodes", sa.Column(name, kind, comment=comment))
    for name, comment in _NOW_NULLABLE.items():
        op.alter_column("episodes", name, nullable=True, comment=comment)
    if op.get_context().as_sql:  # the script for a new warehouse, which has no rows to correct
        return
    for statements in (*_CORRECTIONS, *(f"drop table temp.{name}" for name in _TEMPORARY_TABLES)):
        op.get_bind().exec_driver_sql(statements)


def downgrade() -> None:
    for name, _, _ in reversed(_NEW_COLUMNS):
        op.drop_column("episodes", name)
