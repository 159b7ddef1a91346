"""Rounding figures for people. Every table, plot and page rounds through these functions."""

from decimal import Decimal


def percent(fraction: float, sign: str = "") -> str:
    """Return a fraction in percent, to one decimal and without the unit.

    An exact half, such as 115 of 400, goes to the even digit, whichever side of it the float
    happens to lie on. Pass "+" as `sign` to mark positive numbers too.
    """
    return format(Decimal(f"{fraction * 100:.9f}"), f"{sign}.1f")


def points(difference: float, low: float, high: float) -> str:
    """Return a difference and its interval in percentage points."""
    return f"{percent(difference, '+')} ({percent(low, '+')} to {percent(high, '+')})"


def p_text(p: float) -> str:
    """Return a p-value to three decimals."""
    return "<0.001" if p < 0.001 else f"{p:.3f}"
