"""The empty warehouse from which a new one is copied.

Creating the tables and views takes a third of a small ingest, so `make generate` does it once and
saves the result. The file's name holds a checksum of what it was made from. After a change of
`head.sql` or of a query there is no such file until the next `make generate`, and a new warehouse
is built from those instead.
"""

import gzip
import os
import zlib

from warehouse.store import resources, views

PATTERN = "empty-*.duckdb.gz"


def template_path() -> str:
    with open(resources.HEAD_SCRIPT, "rb") as script:
        checksum = zlib.crc32(script.read(), views.checksum())
    return os.path.join(resources.MIGRATIONS, PATTERN.replace("*", f"{checksum:08x}"))


def copy_template(path: str) -> bool:
    """Write an empty warehouse to `path`, and return whether there was a current one to copy."""
    if not os.path.exists(template := template_path()):
        return False
    with gzip.open(template) as empty, open(path, "wb") as new:
        new.write(empty.read())
    return True
