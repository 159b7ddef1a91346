"""Who may replace a warehouse, and which permissions the replacement gets.

A write renames a new file over the old one, so the operating system asks only for permission to
write in the folder. The file's own mode has to be honoured here.
"""

import os
import stat
from contextlib import suppress

_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def why_not_replaceable(path: str) -> str | None:
    """Return the reason why the file must not or cannot be replaced, or None if there is none."""
    try:
        file, folder = os.stat(path), os.stat(os.path.dirname(path))
    except FileNotFoundError:
        return None
    if not file.st_mode & _WRITE_BITS:
        mode = stat.S_IMODE(file.st_mode)
        return f"it is read-only (mode {mode:03o}). `chmod u+w` makes it writable"
    if folder.st_mode & stat.S_ISVTX and os.geteuid() not in (0, file.st_uid, folder.st_uid):
        return (
            "it belongs to another user, and its folder has the sticky bit, so only that user can "
            "replace it. Share it in a folder without that bit"
        )
    return None


def may_upgrade(path: str) -> bool:
    """Return whether a mere read may rewrite the file to bring it up to date."""
    is_writable = os.access(path, os.W_OK) and os.access(os.path.dirname(path), os.W_OK)
    return is_writable and not why_not_replaceable(path)


def copy_permissions(original: os.stat_result, path: str) -> None:
    """Give `path` the mode of the original and, as far as we may, its owner and group."""
    for owner in (original.st_uid, -1):  # only root may give a file away; others can set the group
        with suppress(PermissionError):
            os.chown(path, owner, original.st_gid)
            break
    os.chmod(path, stat.S_IMODE(original.st_mode))
