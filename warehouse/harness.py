"""What the module of a harness of your own is written with. See `docs/sources.md`."""

from warehouse.errors import InputError
from warehouse.sources.harnesses.files import has_keys, read_json, read_json_lines
from warehouse.sources.harnesses.protocol import HarnessRow, HarnessRun

__all__ = ["HarnessRow", "HarnessRun", "InputError", "has_keys", "read_json", "read_json_lines"]
