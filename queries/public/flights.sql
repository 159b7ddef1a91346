-- One row per FlySearch episode, with its model, labels, scenario, verdict and behaviour. Success
-- is NULL if the episode cannot be scored, or is one that rates leave out, such as the retry of a
-- failure. So avg(success::int) and count(success) use the same episodes as the command success.
with tag_maps as (
    select
        run_id,
        map(list(key order by key), list(value order by key)) as tag  -- noqa: RF04
    from all_run_tags
    group by run_id
),

-- Grouping by the key changes no row. It lets DuckDB skip a join if none of its columns is used.
efficiency as (
    select
        episode_id,
        any_value(path_efficiency) as path_efficiency
    from episode_efficiency_at()
    group by episode_id
),

behaviour as (
    select
        episode_id,
        any_value(columns(* exclude (episode_id)))  -- noqa
    from episode_behaviour
    left join efficiency using (episode_id)  -- noqa
    group by episode_id
)

select
    attempts.run,
    attempts.episode,
    attempts.repeat,
    attempts.model,
    attempts.agent,
    attempts.benchmark_version,
    attempts.settings,
    tag_maps.tag,
    attempts.suite,
    attempts.environment,
    attempts.scenario_id,
    attempts.seed,
    attempts.object_type,
    attempts.object_class,
    attempts.start_altitude_m,
    attempts.height_bin,
    case when attempts.is_counted then attempts.success end as success,
    case when attempts.is_counted then attempts.success_strict end as success_strict,
    case when attempts.is_counted then attempts.success_unclaimed end as success_unclaimed,
    attempts.outcome,
    attempts.is_counted,
    attempts.ending,
    attempts.is_unfinished,
    attempts.is_in_view,
    attempts.is_low_enough,
    attempts.is_claimed,
    attempts.glimpses,
    attempts.collisions,
    attempts.corrections,
    attempts.end_x_m,
    attempts.end_y_m,
    attempts.end_z_m,
    behaviour.start_offset_m,
    behaviour.path_m,
    behaviour.closest_m,
    behaviour.area_seen_m2,
    behaviour.area_ratio,
    behaviour.descent_share,
    behaviour.revisits,
    behaviour.idle_moves,
    behaviour.lowest_view_m,
    behaviour.was_in_view,
    behaviour.was_approached,
    behaviour.was_lost,
    case when attempts.is_counted then attempts.success::int * behaviour.path_efficiency end
        as spl,
    attempts.is_ablation,
    attempts.is_synthetic,
    attempts.run_id,
    attempts.episode_id
from episode_attempts as attempts
left join tag_maps on attempts.run_id = tag_maps.run_id
left join behaviour on attempts.episode_id = behaviour.episode_id
