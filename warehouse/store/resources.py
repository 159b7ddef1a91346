"""Where the migrations and queries are: inside an installed package, or beside a checkout's."""

import os

_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_INSTALLED = os.path.join(_PACKAGE, "_data")
_HOME = _INSTALLED if os.path.isdir(_INSTALLED) else os.path.dirname(_PACKAGE)

MIGRATIONS = os.path.join(_HOME, "migrations")
# An empty warehouse is built from this, which is much quicker than running Alembic.
HEAD_SCRIPT = os.path.join(MIGRATIONS, "head.sql")
QUERIES = os.path.join(_HOME, "queries")


def revisions() -> list[str]:
    """List the schema revisions, oldest first. They come from file names, as Alembic is slow."""
    names = os.listdir(os.path.join(MIGRATIONS, "versions"))
    return sorted(name.partition("_")[0] for name in names if name[0].isdigit())
