-- The rows of stored_runs, in which the results that were replaced or pruned count again. A RUN@N
-- has the name and the labels that its run has now. What the user has archived stays archived.
select
    own.* replace (  -- noqa
        coalesce(origin.name, own.name) as name,  -- noqa: RF04
        coalesce(origin.model_label, own.model_label) as model_label,
        coalesce(origin.agent_label, own.agent_label) as agent_label,
        coalesce(origin.suite_label, own.suite_label) as suite_label,
        coalesce(origin.ablation_label, own.ablation_label) as ablation_label,
        coalesce(origin.benchmark_version_label, own.benchmark_version_label)
            as benchmark_version_label,
        case
            when own.archived_from is null then own.is_archived and own.is_pruned is not true
            else origin.is_archived and origin.is_pruned is not true
        end as is_archived
    )
from stored_runs as own
left join stored_runs as origin on own.archived_from = origin.run_id
