"""A paper's manifest, which records what `--check` needs."""

import hashlib
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec

from warehouse.errors import UsageError, WarehouseError
from warehouse.reports.folder import files_in
from warehouse.reports.paper.evidence import Evidence
from warehouse.reports.paper.numbers import numbers
from warehouse.reports.paper.request import PaperRequest
from warehouse.trials.selection import Selection
from warehouse.version import __version__

MANIFEST_FILE = "manifest.json"


class PaperManifest(msgspec.Struct, kw_only=True):
    """How a paper was made and what it says. It has no time or absolute path, so it suits git.

    `options` are those of the selection, `choices` are the paper's other options, and `files` has
    the digest of every other file that was written.
    """

    command: str
    version: str
    data_digest: str
    layout: str
    compare: list[tuple[str, str]]
    choices: dict[str, Any] = {}
    options: dict[str, Any]
    files: dict[str, str] = {}
    numbers: dict[str, str]

    def text(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self)).decode() + "\n"


def manifest_of(evidence: Evidence) -> PaperManifest:
    """Return the manifest, as yet without its files."""
    request = evidence.request
    return PaperManifest(
        command=request.command(),
        version=__version__,
        data_digest=evidence.digest(),
        layout=request.layout,
        compare=list(request.compare),
        choices={k: v for k, v in request.choices.items() if k not in ("layout", "compare")},
        options=msgspec.to_builtins(request.options, order="sorted"),
        numbers=numbers(evidence),
    )


def read_manifest(path: Path) -> tuple[PaperManifest, PaperRequest]:
    try:
        found = msgspec.json.decode(path.read_text("utf-8-sig"), type=PaperManifest)
        for name in found.files:
            if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
                raise ValueError(f"the file {name} is outside its folder.")
        selection = Selection.of(**found.options)
        choices = {"layout": found.layout, "compare": found.compare, **found.choices}
        return found, PaperRequest.of(selection, **choices)
    except OSError as error:
        raise WarehouseError(
            f"{path} cannot be read: {error.strerror}. `paper` without --check writes it."
        ) from None
    except (msgspec.DecodeError, ValueError, TypeError, UsageError) as error:
        raise WarehouseError(f"{path} is not the manifest of a paper: {error}") from None


def file_digests(folder: Path) -> dict[str, str]:
    return {name: digest for name in files_in(folder) if (digest := file_digest(folder / name))}


def file_digest(path: Path) -> str | None:
    """Return a file's digest, or None if it cannot be read. Git may change a text's line ends."""
    try:
        data = path.read_bytes()
    except (OSError, ValueError):
        return None
    if path.suffix == ".tex":
        data = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    return f"sha256:{hashlib.sha256(data).hexdigest()}"
