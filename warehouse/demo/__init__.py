"""Synthetic logs, and the tour that `flysearch-wh demo` gives of them."""

from warehouse.demo.generator import generate_logs
from warehouse.demo.tour import run_demo

__all__ = ["generate_logs", "run_demo"]
