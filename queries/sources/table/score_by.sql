-- The score that a scorer gave, from an object of scores. A scorer such as exact_match,strict-match
-- can also be named by either part, and then the first that fits is meant.
create macro score_by(scores, scorer_name) as
settled_score(cast([
    json_extract_string(scores, '$.*')[place]  -- noqa
    for name, place in json_keys(scores)  -- noqa
    if list_contains([name] || string_split(name, ','), scorer_name)  -- noqa
][1] as double))
