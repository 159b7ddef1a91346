"""Which price each stored model has, and the notes on prices that leave something out."""

from collections.abc import Iterator

from warehouse.output.notes import Note, listed
from warehouse.store.snapshot import Snapshot
from warehouse.store.sql import literal
from warehouse.trials.keys import natural_sorted
from warehouse.trials.options import Prices
from warehouse.trials.prices import by_model_sql
from warehouse.trials.selected import SelectedTrials


def price_names(snapshot: Snapshot, prices: Prices) -> dict[int, str]:
    """Return the name or glob that prices each run's model, for the runs that have one."""
    chosen = by_model_sql({name: literal(name) for name in prices})
    return dict(
        snapshot.fetch(f"select run_id, {chosen} as name from run_labels where name is not null")
    )


def unused_price_notes(snapshot: Snapshot, prices: Prices) -> Iterator[Note]:
    if prices and (
        unused := natural_sorted(prices.keys() - price_names(snapshot, prices).values())
    ):
        statement = f"no stored model takes the prices of {listed(unused)}."
        yield Note("unused_prices", statement, "`runs` lists the models.", "warning", names=unused)


def price_notes(trials: SelectedTrials) -> Iterator[Note]:
    """If there are prices, name those that no model takes, and the models that have no cost."""
    if not (prices := trials.selection.prices):
        return
    yield from unused_price_notes(trials.snapshot, prices)
    rows = trials.snapshot.fetch(
        f"select model from {trials.relation} group by model having count(cost) = 0"
    )
    if models := natural_sorted(model for (model,) in rows):
        statement = f"no cost is logged for {listed(models)}, and the prices give none."
        advice = "A flight needs the price of a glimpse, and other trials need logged tokens."
        yield Note("unpriced", statement, advice, "warning", models=models)
