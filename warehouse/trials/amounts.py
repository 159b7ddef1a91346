"""What a trial used up. Each amount is a column of `trials`, which is NULL where it is unknown."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

AmountName = Literal["cost", "output_tokens", "input_tokens", "glimpses", "seconds"]


class Amount(NamedTuple):
    """An amount. `words` name it in a sentence, as in "the mean number of glimpses"."""

    name: AmountName
    heading: str
    words: str
    is_count: bool = False


# The best stand-in for money comes first. Seconds come last, since they depend on the machine.
AMOUNTS: dict[str, Amount] = {
    each.name: each
    for each in (
        Amount("cost", "Cost", "cost"),
        Amount("output_tokens", "Output tokens", "number of output tokens", is_count=True),
        Amount("input_tokens", "Input tokens", "number of input tokens", is_count=True),
        Amount("glimpses", "Glimpses", "number of glimpses", is_count=True),
        Amount("seconds", "Seconds", "time in seconds"),
    )
}


def best_amount(known: Mapping[str, int]) -> Amount | None:
    """Return the first amount that some trial has, given how many trials have each."""
    return next((amount for name, amount in AMOUNTS.items() if known.get(name)), None)
