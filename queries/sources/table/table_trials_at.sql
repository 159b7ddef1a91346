-- The part of trials that comes from tables, for any scorer. A scorer judges the rows that have
-- scores by several, as those of some harnesses do. The other rows stay as they were recorded.
create macro table_trials_at(scorer_name := null) as table
    select
        * exclude (scores, is_scored_anew, new_score) replace (  -- noqa
            case
                when not is_scored_anew then success
                when not is_rating(new_score) then new_score = 1
            end as success,
            case when is_scored_anew then new_score else score end as score,
            is_scored_anew or is_judged_by_score as is_judged_by_score
        )
    from (
        select
            *,
            scorer_name is not null and scores is not null as is_scored_anew,
            case when is_scored_anew then score_by(scores, scorer_name) end as new_score
        from table_trials
    ) as with_new_scores
