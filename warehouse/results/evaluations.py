"""Agent evaluations: rates with intervals, frequent actions, and the results themselves."""

import json
from collections import Counter, defaultdict
from typing import Any

from warehouse.errors import UsageError
from warehouse.output.rounding import percent
from warehouse.output.table import Table
from warehouse.results.grouping import Keys, natural_order, split_keys
from warehouse.results.selection import Selection, tag_value
from warehouse.sources.automata.payloads import Action, AgentEvalResult
from warehouse.stats import Rate, estimate_rate
from warehouse.store.snapshot import Snapshot

_RESULT_KEYS = ("run", "model", "agent", "benchmark_version", "suite")
_ACTION_KEYS = ("action_type", "action_name")
_RATES = {"full_match": "full", "partial_match": "partial", "action_success": "action"}


def selected_results(selection: Selection) -> str:
    """A subquery with the selected rows of `agent_eval_results`."""
    if selection.environment:
        raise UsageError("Agent evaluations have no environment to filter by.")
    return f"(from agent_eval_results where {selection.condition()})"


def _nothing(snapshot: Snapshot, selection: Selection) -> Exception:
    return selection.nothing_matches(snapshot, "agent_eval_results", "agent evaluation")


def evals(snapshot: Snapshot, selection: Selection, by: Keys = "run") -> Table:
    """By action type or name, a result counts where it expects such an action, on those alone."""
    keys = [
        {"type": "action_type", "version": "benchmark_version"}.get(k, k) for k in split_keys(by)
    ]
    for key in keys:
        if key not in (*_RESULT_KEYS, *_ACTION_KEYS) and not key.startswith("tag."):
            known = ", ".join((*_RESULT_KEYS, *_ACTION_KEYS, "tag.NAME"))
            raise UsageError(f"Cannot group evaluations by {key!r}. The keys are: {known}.")
    results = selected_results(selection)
    if is_by_action := not set(keys).isdisjoint(_ACTION_KEYS):
        results = (
            f"(select {', '.join((*_RESULT_KEYS, *(k for k in keys if k in _ACTION_KEYS)))}, "
            "run_id, result_id, count(*) filter (status = 'matched') as matched_actions, "
            "count(*) filter (status != 'extra') as actions, "
            "count(*) filter (status = 'extra') as extra_actions, "
            "bool_and(status != 'missed') as is_full_match, "
            "bool_or(status = 'matched') as is_partial_match "
            f"from {results} inner join agent_eval_occurrences using (result_id, run, model) "
            "group by all)"
        )
    columns = "".join(f"{tag_value(k[4:]) if k.startswith('tag.') else k}, " for k in keys)
    groups: dict[tuple[Any, ...], list[Counter[tuple[int, int]]]] = defaultdict(
        lambda: [Counter() for _ in _RATES]
    )
    extras: Counter[tuple[Any, ...]] = Counter()
    for *group, is_full, is_partial, matched, actions, count, extra in snapshot.fetch(
        f"select {columns}is_full_match, is_partial_match, matched_actions, actions, count(*), "
        f"sum(extra_actions) from {results} group by all"
    ):
        full, partial, by_action = groups[tuple(group)]
        extras[tuple(group)] += extra
        if actions or not is_by_action:
            full[int(is_full), 1] += count
            partial[int(is_partial), 1] += count
        if actions:
            by_action[matched, actions] += count
    if not groups:
        raise _nothing(snapshot, selection)

    rows, readable = [], []
    for key_values in sorted(groups, key=natural_order):
        rates = [estimate_rate(c, selection.confidence, selection.ci) for c in groups[key_values]]
        counts = (rates[0].n, rates[2].n, extras[key_values])
        figures = [each for rate in rates for each in (rate.rate, rate.ci_low, rate.ci_high)]
        rows.append((*key_values, *counts, *(rate.successes for rate in rates), *figures))
        readable.append((*key_values, *counts, *map(_with_interval, rates)))
    head = (*keys, "results", "actions", "extra_actions")
    fractions = [
        column
        for name, short in _RATES.items()
        for column in (f"{name}_rate", f"{short}_ci_low", f"{short}_ci_high")
    ]
    return Table(
        (*head, "full_matches", "partial_matches", "matched_actions", *fractions),
        rows,
        (f"{selection.confidence * 100:g}% intervals; that of actions is clustered by result.",),
        frozenset(fractions),
        Table((*head, *_RATES), readable),
    )


def _with_interval(rate: Rate) -> str | None:
    if rate.rate is None or rate.ci_low is None or rate.ci_high is None:
        return None
    return f"{percent(rate.rate)}% ({percent(rate.ci_low)} to {percent(rate.ci_high)})"


def frequent_actions(
    snapshot: Snapshot, selection: Selection, status: str, limit: int = 10
) -> Table:
    """The actions most often matched, missed or extra."""
    if status not in ("matched", "missed", "extra"):
        raise UsageError(f"An action is matched, missed or extra, not {status}.")
    results = selected_results(selection)
    if not snapshot.fetch(f"select 1 from {results} limit 1"):
        raise _nothing(snapshot, selection)
    return snapshot.table(
        f"select count(*) filter (status = '{status}') as {status}, "
        "count(*) filter (status != 'extra') as expected, action_type, action_name, action "
        f"from agent_eval_occurrences semi join {results} using (result_id) "
        f"group by all having {status} > 0 order by {status} desc, action limit $1",
        [limit],
    )


def read_results(
    snapshot: Snapshot, session_id: str | None, run: str | None
) -> list[AgentEvalResult]:
    """Stored results as objects, in the order stored."""
    chosen = (
        "(from eval_results inner join runs using (run_id) "
        "where ($1::text is null or session_id = $1) and ($2::text is null or name = $2))"
    )
    results = {
        result_id: AgentEvalResult({}, [], session, run_id)
        for result_id, session, run_id in snapshot.fetch(
            f"select result_id, session_id, if(has_run_id, name, null) from {chosen} order by 1",
            [session_id, run],
        )
    }
    for result_id, text, is_matched in snapshot.fetch(
        "select result_id, action, is_matched "
        "from (from eval_expected_actions union all by name from eval_extra_actions) "
        f"inner join eval_actions using (action_id) semi join {chosen} using (result_id) "
        "order by result_id, position",
        [session_id, run],
    ):
        action = Action.from_payload(json.loads(text))
        if is_matched is None:
            results[result_id].extra_actions.append(action)
        else:
            results[result_id].match_results[action] = is_matched
    return list(results.values())
