"""The earlier home of `PathLike`."""

from warehouse.api import PathLike

__all__ = ["PathLike"]
