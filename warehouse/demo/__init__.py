"""Synthetic logs, and the demonstration that `flysearch-wh demo` builds from them."""

from warehouse.demo.generator import generate_logs
from warehouse.demo.tour import run_demo

__all__ = ["generate_logs", "run_demo"]
