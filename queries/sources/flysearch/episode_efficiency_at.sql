-- One row per scored episode: the shortest way from its first position to a winning one, as a share
-- of the way that it flew. That is at most 1, and it is 1 if both are 0. SPL is success times this.
create macro episode_efficiency_at(threshold := 10) as table
    select
        episode_id,
        coalesce(shortest_m / nullif(greatest(shortest_m, path_m), 0), 1) as path_efficiency
    from (  -- noqa: ST05
        select
            flights.episode_id,
            behaviour.path_m,
            shortest_path_m(
                firsts.x_m, firsts.y_m, firsts.z_m, flights.object_top_m + threshold  -- noqa
            ) as shortest_m
        from episode_starts as flights
        inner join episode_behaviour as behaviour on flights.episode_id = behaviour.episode_id
        left join (
            select
                episode_id,
                arg_min(x_m, glimpse) as x_m,
                arg_min(y_m, glimpse) as y_m,
                arg_min(z_m, glimpse) as z_m
            from episode_positions
            where not is_stray
            group by episode_id
        ) as firsts on flights.episode_id = firsts.episode_id
    ) as lengths
