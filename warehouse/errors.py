"""The errors that are meant for people to read."""


class WarehouseError(Exception):
    """Something could not be done. The message names the cause and, where there is one, the fix."""


class UsageError(WarehouseError, ValueError):
    """An argument makes no sense, whatever the warehouse holds."""


class InputError(WarehouseError):
    """A file could not be read. `file` is its name within the folder being read, where known."""

    def __init__(self, cause: str, file: str = "", *, may_pass: bool = False) -> None:
        super().__init__(f"{file}: {cause}" if file else cause)
        self.cause = cause
        self.file = file
        self.may_pass = may_pass  # a second try could work although the file has not changed
