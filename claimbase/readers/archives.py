"""gzip and zip. Nothing is written to disk: a member's path is only ever its label."""

import gzip
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, cast

from claimbase.plumbing.disk import is_ignored
from claimbase.readers.limits import Budget, check_unpacked, check_whole
from claimbase.readers.record import UnreadableError

GZIP_SIGNATURE = b"\x1f\x8b"
ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_CHUNK_BYTES = 2**20
_DAMAGE = (OSError, EOFError, ValueError, NotImplementedError, zlib.error, zipfile.BadZipFile)


def peek(stream: IO[bytes], size: int) -> bytes:
    stream.seek(0)
    head = stream.read(size)
    stream.seek(0)
    return head


def in_memory(stream: IO[bytes]) -> IO[bytes]:
    """For formats that jump about, which packed data can do only by unpacking itself again."""
    if not isinstance(stream, gzip.GzipFile | zipfile.ZipExtFile):
        return stream
    check_whole(stream.seek(0, io.SEEK_END))
    return io.BytesIO(peek(stream, -1))


def gunzipped(packed: IO[bytes], budget: Budget) -> IO[bytes]:
    """The data is gone through once, so that a refusal takes no memory and no reader meets damage halfway."""
    stream = gzip.GzipFile(fileobj=packed, mode="rb")
    with _damage_reported("gzip"):
        while chunk := stream.read(_CHUNK_BYTES):
            check_unpacked(stream.tell(), packed.tell())
            budget.spend(len(chunk))
    stream.seek(0)
    return cast(IO[bytes], stream)


def open_zip(stream: IO[bytes], budget: Budget) -> zipfile.ZipFile:
    with _damage_reported("zip"):
        archive = zipfile.ZipFile(stream)
    budget.spend(sum(member.file_size for member in archive.infolist()))
    return archive


def members(archive: zipfile.ZipFile) -> Iterator[tuple[str, zipfile.ZipInfo]]:
    """The files that a folder with the same content would give, each under a name of its own."""
    seen: Counter[str] = Counter()
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        parts = [part for part in re.split(r"[/\\]", member.filename) if part not in ("", ".", "..")]
        if parts and not (member.filename.endswith(("/", "\\")) or any(map(is_ignored, parts))):
            name = "/".join(parts)
            seen[name] += 1
            yield name if seen[name] == 1 else f"{name}//{seen[name]}", member


def open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & 1:
        raise UnreadableError("it is protected by a password. Unpack it first.")
    # Python unpacks the other methods without a bound, whatever size the member declares.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableError("it is packed by a method other than Deflate. Unpack it first.")
    with _damage_reported("zip"):
        stream = archive.open(member)
        while stream.read(_CHUNK_BYTES):
            pass
        stream.seek(0)
    return stream


@contextmanager
def _damage_reported(kind: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise UnreadableError(f"the {kind} data is damaged or cut short ({error}). Copy the file again.") from error
