"""The columns that several questions share."""

from dataclasses import replace
from typing import Any

from warehouse.output.columns import Column, Visibility, interval
from warehouse.output.rounding import Quantity

_PAIRINGS = {True: "paired", False: "unpaired"}

UNSCORED = Column("unscored", "count", usual=0)
METRIC = Column("metric", usual="success")
P_ADJUSTED = Column("p_adjusted", "p")
PAIRED = Column("paired", "text", "Test", usual="paired", text=lambda row: _PAIRINGS[row["paired"]])
# A standard error of 0 is left blank, since people would read it as certainty.
SEM = Column("sem", "rate", "Standard error", "working", text=lambda row: row["sem"] or None)


def change_verdict(verdict: str, change: float) -> str:
    """Word a verdict by the direction of the change, whether or not that is for the better."""
    return verdict if verdict == "inconclusive" else "higher" if change > 0 else "lower"


def rate_columns(quantity: Quantity) -> list[Column]:
    """Return the fields of a `Rate`, and the count of unscored trials."""
    return [
        Column("n", "count"),
        Column("successes", "count", visibility="working"),
        Column("rate", "rate", quantity.title),
        *interval("rate"),
        SEM,
        replace(UNSCORED, heading=quantity.lack.capitalize()),
    ]


def contrast_columns(*, has_rates: bool = True) -> list[Column]:
    """Return the figures of a `Contrast`. Without `has_rates`, the sides' rates are working."""
    rates: Visibility = "default" if has_rates else "working"
    return [
        PAIRED,
        Column("n", "count"),
        Column("only_a", "count", visibility="working"),
        Column("only_b", "count", visibility="working"),
        Column("rate_a", "rate", "A", rates),
        Column("rate_b", "rate", "B", rates),
        Column("difference", "difference"),
        *interval("difference"),
        Column("p_value", "p", visibility="working"),
        P_ADJUSTED,
        Column("verdict", "outcome", text=_verdict_text),
    ]


def _verdict_text(row: dict[str, Any]) -> str:
    return {"a_better": "A better", "b_better": "B better"}.get(row["verdict"], "inconclusive")


def replicates_column(name: str, heading: str, quantity: Quantity) -> Column:
    """Return the column of each replicate's rate."""

    def text(row: dict[str, Any]) -> str:
        rates = (row[name] or {}).items()
        own = quantity.in_suite(row.get("suite"))
        return ", ".join(f"{k or 'none'}: {own.figure(x)}{own.unit}" for k, x in rates)

    return Column(name, heading=heading, text=text)
