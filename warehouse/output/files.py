"""Writing an output file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from warehouse.errors import WarehouseError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Provide a temporary path with the same ending. It becomes `path` if the block succeeds."""
    given = Path(path)
    if given.is_char_device() or given.is_fifo():  # such as /dev/stdout
        yield given
        return
    target = Path(os.path.realpath(given))
    draft = target.with_name(f".draft-{os.urandom(4).hex()}-{target.name}")
    try:
        if target.is_file():
            with target.open("rb") as file:
                if file.read(12)[8:] == b"DUCK":
                    raise WarehouseError(f"{given} is a database, and is not overwritten.")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise WarehouseError(f"{given} cannot be written: {error.strerror or error}.") from None
