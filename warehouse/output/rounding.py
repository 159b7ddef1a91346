"""Rounding figures for people. Every table, plot and page rounds through these functions."""

from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from warehouse.output.notes import listed


def percent(fraction: float, sign: str = "") -> str:
    """Return a fraction in percent, to one decimal and without the unit.

    An exact half, such as 115 of 400, goes to the even digit, whichever side of it the float
    happens to lie on. Pass "+" as `sign` to mark positive numbers too.
    """
    return format(Decimal(f"{fraction * 100:.9f}"), f"{sign}.1f")


def amount_text(value: float, sign: str = "") -> str:
    """Return an amount with at least three significant digits, as in 0.00420, 4.33 and 1250."""
    exponent = int(f"{value:.2e}".partition("e")[2])
    return f"{value + 0.0:{sign}.{max(0, 2 - exponent) if value else 0}f}"


def p_text(p: float) -> str:
    """Return a p-value to three decimals."""
    return "<0.001" if p < 0.001 else f"{p:.3f}"


class Quantity(NamedTuple):
    """What a result's figures measure. Fractions are shown in percent, and ratings and amounts as
    they are.

    Where ratings stand beside fractions, `suites` has each suite's own quantity.
    """

    name: str = "success rate"
    is_fraction: bool = True
    is_amount: bool = False
    suites: tuple[tuple[str | None, "Quantity"], ...] = ()

    def with_suites(self, suites: Mapping[str | None, "Quantity"]) -> "Quantity":
        """Let each suite keep its own unit, if they have different ones."""
        if len({its.is_fraction for its in suites.values()}) < 2:
            return self
        return self._replace(is_fraction=False, suites=tuple(suites.items()))

    def in_suite(self, suite: str | None) -> "Quantity":
        return dict(self.suites).get(suite, self)

    @property
    def _but_for_ratings(self) -> str:
        rated = sorted(suite for suite, its in self.suites if suite and not its.is_fraction)
        return f" (except for the ratings of {listed(rated)})"

    @property
    def sign(self) -> int:
        """A value times its sign is higher where it is better. Of an amount, less is better."""
        return -1 if self.is_amount else 1

    @property
    def best(self) -> str:
        return "highest" if self.sign > 0 else "lowest"

    @property
    def direction(self) -> str:
        """A sentence to add to a legend, with a space before it, if readers need to be told."""
        return " Less is better." * (self.sign < 0)

    @property
    def lack(self) -> str:
        """What a trial is called that has no value."""
        return "unknown" if self.is_amount else "unscored"

    @property
    def label(self) -> str:
        return self.name[:1].upper() + self.name[1:]

    @property
    def unit(self) -> str:
        return "%" * self.is_fraction

    @property
    def gap_unit(self) -> str:
        """What follows a difference in a sentence."""
        return " points" * self.is_fraction

    @property
    def gap_name(self) -> str:
        """What differences are in."""
        if self.suites:
            return f"percentage points{self._but_for_ratings}"
        if not self.is_fraction:
            return self.name
        return "percentage points" + (f" of the {self.name}" if "mean" in self.name else "")

    @property
    def title(self) -> str:
        """How a title names it, as in "Success by class"."""
        return self.label.replace("Success rate", "Success")

    @property
    def heading(self) -> str:
        """How a legend names it, as in "Success in percent"."""
        if self.suites:
            return f"{self.title} in percent{self._but_for_ratings}"
        return f"{self.title} in percent" if self.is_fraction else self.title

    def figure(self, value: float, sign: str = "") -> str:
        """Return a value without its unit. Pass "+" as `sign` to mark positive numbers too."""
        if self.is_amount:
            return amount_text(value, sign)
        return percent(value, sign) if self.is_fraction else f"{value:{sign}.2f}"

    def margin(self, share: float) -> str:
        """Word a margin, which is a share of the values' range, or of the other side's amount."""
        if self.is_amount:
            return f"{share * 100:g}% of the {self.name}"
        return f"{share * 100:g}{' points' if self.is_fraction else '% of the range'}"

    def with_interval(self, value: float, low: float | None, high: float | None) -> str:
        if low is None or high is None:  # amounts that are all 0 have no interval
            return f"{self.figure(value)}{self.unit}"
        return f"{self.figure(value)}{self.unit} ({self.figure(low)} to {self.figure(high)})"

    def gap(self, difference: float, low: float, high: float) -> str:
        """Return a difference and its interval, which for fractions are in percentage points."""
        return "{} ({} to {})".format(*(self.figure(x, "+") for x in (difference, low, high)))
