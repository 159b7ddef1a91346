-- One row per trial and parameter of its task, which `param.NAME` reads. Each source that has
-- parameters has a part here. A flight's are those in its scenario_params.json.
with scenario_values as (
    select
        parameters_id,
        unnest(json_keys(parameters)) as parameter_name,
        unnest(json_extract_string(parameters, '$.*')) as parameter_value
    from scenario_parameters
)

select
    'flysearch' as source,  -- noqa: RF04
    episodes.episode_id as trial_id,
    scenario_values.parameter_name as name,  -- noqa: RF04
    scenario_values.parameter_value as value  -- noqa: RF04
from episodes
semi join run_labels on episodes.run_id = run_labels.run_id
inner join scenario_values on episodes.parameters_id = scenario_values.parameters_id
