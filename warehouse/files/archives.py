"""Zip and tar archives as folders. Nothing is unpacked by name, so no name can lead anywhere."""

import lzma
import os
import re
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import IO, NamedTuple, Self, cast

from warehouse.errors import InputError
from warehouse.files import limits
from warehouse.files.compression import decompressed
from warehouse.files.decoding import clean, excerpt
from warehouse.files.digest import digest
from warehouse.files.folders import READER_VERSION
from warehouse.files.names import is_litter

_DAMAGE = (
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
)


class _Member(NamedTuple):
    size: int
    checksum: int
    read: Callable[[], bytes] | None  # None: listed, but not kept


@contextmanager
def _reading(name: str = "") -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"archive cannot be read: {cause}", name) from None


class _SmallReads:
    """A stream that refuses the huge reads that a forged tar header asks for."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.seek, self.tell, self.seekable = stream.seek, stream.tell, stream.seekable
        self._stream = stream

    def read(self, size: int) -> bytes:
        if not 0 <= size <= limits.MIB:
            raise tarfile.ReadError("a member's header is larger than 1 MiB")
        return self._stream.read(size)


class ArchiveFolder:
    """One folder of an archive."""

    def __init__(self, members: dict[str, _Member]) -> None:
        self._members = members
        self.names = list(members)

    def read(self, name: str, limit: int) -> bytes:
        member = self._members[name]
        if member.size > limit or member.read is None:
            raise InputError(limits.too_large(member.size, limit), name)
        with _reading(name):
            return member.read()

    def stamp(
        self, files: Sequence[str], names: Sequence[str], *, reads_ahead: bool = False
    ) -> int | None:
        return digest(READER_VERSION, [(name, *self._members[name][:2]) for name in files], names)


class Archive:
    """An open archive. A tar cannot seek, so the files that `wanted` picks go to one spool file."""

    def __init__(self, path: str, wanted: Callable[[str], bool]) -> None:
        self.skipped: list[str] = []  # what was left out, and why
        self._files: dict[str, dict[str, _Member]] = {"": {}}
        self._children: dict[str, list[str]] = {"": []}
        self._members = self._bytes = 0
        with ExitStack() as stack, _reading():
            file = stack.enter_context(open(path, "rb"))
            size = os.fstat(file.fileno()).st_size
            self._most_bytes = limits.unpacked_bytes(size)
            magic = file.read(2)
            file.seek(0)
            if magic == b"PK" or path.lower().endswith(".zip"):
                self._index_zip(stack.enter_context(zipfile.ZipFile(file)))
            else:
                spool = stack.enter_context(tempfile.TemporaryFile())
                with decompressed(file) as stream:
                    self._index_tar(stream, spool, wanted)
            self._stack = stack.pop_all()

    def listing(self, path: str) -> tuple[list[str], list[str]]:
        """Return the folders and the files in the folder `path`. The top folder is ""."""
        return self._children.get(path, []), list(self._files.get(path, ()))

    def folder(self, path: str) -> ArchiveFolder:
        if path not in self._files:
            raise InputError("is no longer in the archive")
        return ArchiveFolder(self._files[path])

    def close(self) -> None:
        self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _index_zip(self, archive: zipfile.ZipFile) -> None:
        def read(info: zipfile.ZipInfo) -> bytes:
            with archive.open(info) as member:
                return member.read(info.file_size)

        for info in archive.infolist():
            name = _zip_name(info)
            place = self._admit(name, info.file_size, name.endswith(("/", "\\")))
            if place:
                member = _Member(info.file_size, info.CRC, partial(read, info))
                self._files[place[0]][place[1]] = member

    def _index_tar(
        self, stream: IO[bytes], spool: IO[bytes], wanted: Callable[[str], bool]
    ) -> None:
        guarded = cast("IO[bytes]", _SmallReads(stream))
        with tarfile.open(fileobj=guarded, mode="r:") as archive:
            while info := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]
                if not (place := self._admit(info.name, info.size, info.isdir())):
                    continue
                folder, name = place
                if info.islnk():
                    *parents, target = _parts(info.linkname) or [""]
                    if linked := self._files.get("/".join(parents), {}).get(target):
                        self._files[folder][name] = linked
                        continue
                if not info.isreg():
                    self.skipped.append(f"{excerpt(info.name)} is a link or device: not followed")
                elif wanted(name) and info.size <= limits.LARGE_FILE_BYTES:
                    content = cast("IO[bytes]", archive.extractfile(info))
                    self._files[folder][name] = _spool(content, info.size, spool)
                else:
                    self._files[folder][name] = _Member(info.size, 0, None)
            # tarfile takes a cut between members for the end, and leaves the checksum unread.
            stream.read(limits.MIB)
            if stream.tell() <= archive.offset + tarfile.BLOCKSIZE // 2:
                raise tarfile.ReadError("it is cut off")
        spool.flush()

    def _admit(self, name: str, size: int, is_folder: bool) -> tuple[str, str] | None:
        """Count a member against the limits. For a file to keep, return its folder and name."""
        self._members += 1
        self._bytes += size
        if self._members > limits.ARCHIVE_MEMBERS:
            raise InputError(f"archive has more members than the limit, {limits.ARCHIVE_MEMBERS:,}")
        if self._bytes > self._most_bytes:
            raise InputError(f"unpacked, it is {limits.too_large(self._bytes, self._most_bytes)}")
        parts = _parts(name)
        if ".." in parts:
            self.skipped.append(f"{excerpt(name)} leads outside the archive: not read")
            return None
        if not parts or any(map(is_litter, parts)):
            return None
        parent = ""
        for part in parts if is_folder else parts[:-1]:
            path = f"{parent}/{part}" if parent else part
            if path not in self._files:
                self._files[path], self._children[path] = {}, []
                self._children[parent].append(part)
            parent = path
        return None if is_folder else (parent, parts[-1])


def _parts(name: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", clean(name)) if part not in ("", ".")]


def _zip_name(info: zipfile.ZipInfo) -> str:
    """Return a member's name. Many tools write UTF-8 without setting the flag that says so."""
    try:
        return info.filename if info.flag_bits & 0x800 else info.filename.encode("cp437").decode()
    except UnicodeError:
        return info.filename


def _spool(content: IO[bytes], size: int, spool: IO[bytes]) -> _Member:
    start, checksum = spool.tell(), 0
    while block := content.read(limits.MIB // 2):
        spool.write(block)
        checksum = zlib.crc32(block, checksum)
    return _Member(size, checksum, partial(os.pread, spool.fileno(), size, start))
