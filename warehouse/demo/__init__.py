"""Synthetic logs, and the tour that `flysearch-wh demo` gives of them."""

from warehouse.demo.generator import generate_logs

__all__ = ["generate_logs"]
