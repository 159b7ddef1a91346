-- The ids of the runs that a pattern names. An exact name wins. Next comes the end of a path, such
-- as v1.0/gpt4o, if it fits just one run. Otherwise the pattern is a glob.
create macro runs_matching(pattern) as table
    with by_path as (
        select distinct sources.run_id
        from sources
        semi join run_labels on sources.run_id = run_labels.run_id
        where
            ends_with(
                concat_ws('/', sources.path, nullif(sources.member, '')),
                '/' || trim(pattern, '/')  -- noqa: RF02
            )
    ),

    candidates as (
        select
            run_id,
            case when name = pattern then 1 else 3 end as priority
        from runs
        where name = pattern or name glob pattern
        union all
        select
            run_id,
            2 as priority
        from by_path
        qualify count(*) over () = 1
    )

    select run_id
    from candidates
    qualify priority = min(priority) over ()
