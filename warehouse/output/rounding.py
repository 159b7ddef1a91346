"""Fractions as people read them."""

from decimal import Decimal


def percent(fraction: float, sign: str = "") -> str:
    """In percent to one decimal, without the unit. An exact half, such as 115 of 400, goes to the
    even digit, whichever side of it the float lies. `sign` is "+" to show that."""
    return format(Decimal(f"{fraction * 100:.9f}"), f"{sign}.1f")
