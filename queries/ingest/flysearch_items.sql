-- One row per episode of the runs in $1, scored or not: what ingest compares a folder with.
with chosen_episodes as (
    select * from episodes
    where run_id in (select unnest(cast($1 as bigint[])))
),

paths as (
    select
        glimpses.episode_id,
        list([glimpses.glimpse, glimpses.x_m, glimpses.y_m, glimpses.z_m]) as positions,
        count(glimpses.image_file) as frames
    from glimpses
    semi join chosen_episodes on glimpses.episode_id = chosen_episodes.episode_id
    group by glimpses.episode_id
),

dialogues as (
    select
        messages.episode_id,
        count(*) as messages
    from messages
    semi join chosen_episodes on messages.episode_id = chosen_episodes.episode_id
    group by messages.episode_id
),

state_sizes as (
    select
        agent_state.episode_id,
        count(*) as state_keys
    from agent_state
    semi join chosen_episodes on agent_state.episode_id = chosen_episodes.episode_id
    group by agent_state.episode_id
),

image_counts as (
    select
        extra_images.episode_id,
        count(*) as images
    from extra_images
    semi join chosen_episodes on extra_images.episode_id = chosen_episodes.episode_id
    group by extra_images.episode_id
)

select  -- noqa: AM07
    flights.run_id,
    flights.episode_id,
    flights.episode_id % 1000000000000 as episode_key,
    flights.flight_digest,
    flights.content_digest,
    flights.scenario_id,
    flights.parameters_id,
    [
        flights.box_min_x_cm, flights.box_min_y_cm, flights.box_min_z_cm,
        flights.box_max_x_cm, flights.box_max_y_cm, flights.box_max_z_cm
    ] as box_cm,
    flights.layout,
    flights.termination,
    flights.prompt_id is not null as has_prompt,
    list_sort(paths.positions) as positions,
    -- Positions beyond the dialogue are left over from an earlier flight, so a folder from which
    -- they have been deleted does not hold less.
    [
        least(flights.glimpses, flights.flown_glimpses),
        coalesce(dialogues.messages, 0),
        coalesce(state_sizes.state_keys, 0),
        least(paths.frames, flights.flown_glimpses),
        coalesce(image_counts.images, 0)
    ] as counts
from chosen_episodes as flights
inner join paths on flights.episode_id = paths.episode_id
left join dialogues on flights.episode_id = dialogues.episode_id
left join state_sizes on flights.episode_id = state_sizes.episode_id
left join image_counts on flights.episode_id = image_counts.episode_id
union all by name
select
    folders.run_id,
    folders.episode_id,
    folders.episode_id % 1000000000000 as episode_key,
    max(folders.flight_digest) as flight_digest,
    max(folders.scenario_id) filter (where folders.state = 'template') as scenario_id
from episode_folders as folders
anti join chosen_episodes on folders.episode_id = chosen_episodes.episode_id
where folders.run_id in (select unnest(cast($1 as bigint[])))
group by folders.run_id, folders.episode_id
order by episode_id
