"""Bytes to text: unpacking, encodings and line ends."""

import gzip
import io
import zlib

import chardet

from claimbase.readers.record import FORMAT_CURE, UnreadableError

MAX_FILE_BYTES = 2**31
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252"]
_CHUNK_BYTES = 2**24


def unpack(content: bytes) -> bytes:
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        # The size is measured first, so that a refusal takes no memory.
        with gzip.GzipFile(fileobj=io.BytesIO(content)) as stream:
            while stream.read(_CHUNK_BYTES):
                check_size(stream.tell())
        return gzip.decompress(content)
    except (OSError, EOFError, zlib.error) as error:
        raise UnreadableError(f"the gzip data is damaged or cut short ({error}). Copy the file again.") from error


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise UnreadableError(f"it holds more than {MAX_FILE_BYTES / 2**30:g} GiB. Split it into smaller files.")


def decode(content: bytes) -> tuple[str, str]:
    """The text, with every line end as `\\n`, and the name of its encoding."""
    encoding = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content) or 1)["encoding"]
    if encoding is None:
        raise UnreadableError(f"it is not text. {FORMAT_CURE}")
    try:
        text = content.decode(encoding)
    except UnicodeError as error:
        raise UnreadableError(f"it is not valid text ({error}). Save it as UTF-8.") from error
    name = "utf-8" if encoding == "ascii" else encoding.lower()
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), name
