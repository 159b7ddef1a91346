-- Inspect's part of trials, for any scorer: one row per sample and epoch, scored or not. If no
-- scorer is named, inspect_judges chooses what judges each cell. Only a score of 1 is a success,
-- and a cell of ratings has none. The episode is the sample's id if that is a number. Other samples
-- are numbered after those, in the order stored. The amounts leave out what graders used, and the
-- input tokens include those of a cache.
create macro inspect_trials_at(scorer_name := null, judging_runs := null) as table
    -- noqa: disable=RF01,RF02,RF03
    select
        'inspect' as source,  -- noqa: RF04
        run,
        coalesce(id_number, cast(
            coalesce(max(id_number) over one_run, -1)
            + dense_rank() over (one_run order by id_number is not null, first_trial_id) as integer
        )) as episode,
        repeat,
        model,
        agent,
        benchmark_version,
        suite,
        task,
        case
            when cell_rule is not null then cell_verdict
            when not bool_or(is_rating(score)) over one_cell then score = 1
        end as success,
        score,
        is_unfinished,
        is_ablation,
        is_synthetic,
        run_id,
        trial_id,
        task_id,
        cell_scorer as scorer,
        error,
        own.input_tokens
        + coalesce(own.cached_tokens, 0)
        + coalesce(own.cache_write_tokens, 0) as input_tokens,
        own.output_tokens,
        total_tokens,
        total_time_s,
        working_time_s,
        sample,
        own.cached_tokens,
        own.cache_write_tokens,
        reasoning_tokens,
        case when own.cost >= 0 then own.cost end as cost,  -- noqa: RF04
        reducer,
        case
            when score is not null or cell_verdict is not null then null
            when invalidation is not null
                then concat('invalidated', ' (' || nullif(left(invalidation, 200), '') || ')')
            when error is not null then 'ended with an error'
            else concat('not scored', ' by ' || coalesce(cell_rule, cell_scorer))
        end as unscored_reason,
        coalesce(cell_rule, cell_scorer) as judge,
        own_judge,
        case when cell_rule is null and cell_scorer = own_judge then logged_headline end
            as other_headline,
        'param.' || cluster_key as cluster_key,
        json_extract_string(parameters, '/' || replace(replace(cluster_key, '~', '~0'), '/', '~1'))
            as logged_cluster,
        repeat as logged_repeat,
        true as are_repeats_planned,
        cell_rule is null as is_judged_by_score,
        case when total_time_s >= 0 then total_time_s end as seconds
    from (
        select
            samples.* exclude (sample_id, name),  -- noqa: AM04
            samples.sample_id as trial_id,
            samples.name as sample,  -- noqa: RF04
            case
                when
                    regexp_full_match(samples.name, '[0-9]{1,9}')
                    and samples.name = max(samples.name)
                        over (partition by samples.run_id, ltrim(samples.name, '0'))
                    then try_cast(samples.name as integer)
            end as id_number,
            min(samples.sample_id) over (partition by samples.run_id, samples.name)
                as first_trial_id,
            samples.epoch - 1 as repeat,
            coalesce(
                json_transform(
                    samples.own_usage,
                    '{"input_tokens": "bigint", "cached_tokens": "bigint",
                    "cache_write_tokens": "bigint", "output_tokens": "bigint", "cost": "double"}'
                ),
                struct_pack(
                    samples.input_tokens, samples.cached_tokens, samples.cache_write_tokens,
                    samples.output_tokens, samples.cost
                )
            ) as own,
            run_labels.* exclude (run_id),
            inspect_tasks.* exclude (sample_id),
            headers.status != 'success' as is_unfinished,
            headers.reducer,
            headers.other_headline as logged_headline,
            judges.cluster_key,
            coalesce(scorer_name, judges.scorer, headers.scorer) as cell_scorer,
            coalesce(scorer_name, headers.success_rule, headers.scorer) as own_judge,
            case when scorer_name is null then judges.success_rule end as cell_rule,
            case
                when samples.invalidation is null and headers.success_rule = cell_rule
                    then samples.verdict
            end as cell_verdict,
            case
                when samples.invalidation is not null then null
                when cell_rule is null or cell_verdict is not null then settled_score(scores.score)
            end as score
        from inspect_samples as samples
        inner join inspect_logs as headers on samples.log_id = headers.log_id
        inner join run_labels on samples.run_id = run_labels.run_id
        inner join inspect_tasks on samples.sample_id = inspect_tasks.sample_id
        left join inspect_judges(judging_runs) as judges  -- noqa
            on
                inspect_tasks.suite = judges.suite
                and run_labels.benchmark_version = judges.benchmark_version
        left join inspect_scores as scores
            on
                samples.sample_id = scores.sample_id
                and scores.scorer = coalesce(scorer_name, judges.scorer, headers.scorer)
    ) as judged_samples
    window
        one_run as (partition by run_id),
        one_cell as (partition by suite, benchmark_version)
