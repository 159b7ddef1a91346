"""Stores what trials used up: the amounts of a table's rows, and Inspect's usage without graders.

A stored row's amounts move out of its parameters, so that it equals the row that is read today.
A cell that is no amount, or whose comma may mean two things, stays a parameter.
"""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"

# Each amount's type, its comment, and the other names of its column, the best first.
_AMOUNTS = {
    "cost": (
        sa.Double,
        "What the trial cost, in the currency of its source.",
        ("cost_usd", "total_cost", "total_cost_usd"),
    ),
    "input_tokens": (
        sa.BigInteger,
        "The tokens that the model read.",
        ("prompt_tokens", "n_input_tokens", "tokens_in"),
    ),
    "output_tokens": (
        sa.BigInteger,
        "The tokens that the model wrote.",
        ("completion_tokens", "n_output_tokens", "tokens_out"),
    ),
    "seconds": (
        sa.Double,
        "How long the trial took.",
        tuple(
            f"{what}_{unit}"
            for what in ("duration", "total_time", "time", "elapsed", "latency")
            for unit in ("s", "sec", "seconds")
        ),
    ),
    "glimpses": (sa.Integer, "The pictures that the agent was shown.", ()),
}
_EMPTY = "lower(cell) in ('na', 'n/a', '#n/a', '<na>', 'nan', 'null', 'none', '\\n', '-')"
_GROUPED = r"regexp_full_match(digits, '[1-9]\d{0,2}(,\d{3})+(\.\d+)?')"

_MOVE = r"""
update table_rows
set {amount} = moved.amount, parameters = json_merge_patch(parameters, json_object(moved.key, null))
from (
    with names as (
        select snapshot_id, key, list_position(
            {names}, regexp_replace(lower(key), '[\s_-]+', '_', 'g')
        ) as preference
        from (select distinct snapshot_id, unnest(json_keys(parameters)) as key from table_rows)
        where preference is not null
    ),
    cells as (
        select row_id, snapshot_id, key, preference, parameters ->> ('$."' || key || '"') as cell,
            {empty} as is_empty, trim(cell, '$ ') as digits,
            try_cast(case
                when not {grouped} then replace(digits, ',', '.')
                when {is_count} or contains(digits, '.') then replace(digits, ',', '')
            end as double) as number,
            case when number between 0 and {most} and (not {is_count} or number = floor(number))
                then abs(number) end as amount
        from table_rows inner join names using (snapshot_id)
    ),
    chosen as (
        select snapshot_id, key from cells group by snapshot_id, key, preference
        having 2 * count(amount) >= count(*) filter (not is_empty)
        qualify row_number() over (partition by snapshot_id order by preference, key) = 1
    )
    from cells semi join chosen using (snapshot_id, key) where is_empty or amount is not null
) as moved
where table_rows.row_id = moved.row_id
"""
_FINGERPRINTS = """
update runs set fingerprint = digests.fingerprint
from (
    select run_id, cast(mod(sum(hash(
        model, agent, benchmark_version, suite, environment, task, repeat, success, score,
        concat(parameters, {amounts})
    )), 9223372036854775807) as bigint) as fingerprint
    from table_rows group by run_id having bool_or(coalesce({amounts}) is not null)
) as digests
where runs.run_id = digests.run_id and runs.fingerprint is not null
"""


def upgrade() -> None:
    comment = "The tokens and cost without those of graders; NULL if it is the same."
    op.add_column("inspect_samples", sa.Column("own_usage", sa.JSON, comment=comment))
    for name, (kind, comment, _) in _AMOUNTS.items():
        op.add_column("table_rows", sa.Column(name, kind, comment=comment))
    for name, (kind, _, other_names) in _AMOUNTS.items():
        op.execute(
            _MOVE.format(
                amount=name,
                names=[name, *other_names],
                empty=_EMPTY,
                grouped=_GROUPED,
                is_count=kind is not sa.Double,
                most="1e9" if kind is sa.Integer else "1e15",
            )
        )
    op.execute(_FINGERPRINTS.format(amounts=", ".join(_AMOUNTS)))


def downgrade() -> None:
    cells = ", ".join(f"'{name}', {name}::varchar" for name in _AMOUNTS)
    op.execute(
        "create temp table restored as select row_id, json_merge_patch(parameters, "
        f"json_merge_patch('{{}}', json_object({cells}))) as parameters from table_rows"
    )
    for name in _AMOUNTS:
        op.drop_column("table_rows", name)
    op.drop_column("inspect_samples", "own_usage")
    op.execute(
        "update table_rows set parameters = restored.parameters from restored "
        "where table_rows.row_id = restored.row_id"
    )
    op.execute("drop table restored")
