"""The prices that an output may state: those of its own models, under their masked names."""

from warehouse.reports.sharing.rows import SELECTED
from warehouse.store.snapshot import Snapshot
from warehouse.trials.options import Prices
from warehouse.trials.price_notes import price_names


def shared_prices(private: Snapshot, shared: Snapshot, prices: Prices) -> Prices:
    """Give each model its price by its exact name. A name may be masked already, in a manifest."""
    if not prices:
        return prices
    names = price_names(shared, prices) | price_names(private, prices)
    runs = shared.fetch("select run_id, model from run_labels order by model")
    return {model: prices[names[run_id]] for run_id, model in runs if run_id in names}


def of_selected_models(shared: Snapshot, prices: Prices) -> Prices:
    """Drop the prices that would name a model which the filters leave out."""
    rows = shared.fetch(f"select model from run_labels semi join {SELECTED} using (run_id)")
    return {model: its for model, its in prices.items() if (model,) in rows}
