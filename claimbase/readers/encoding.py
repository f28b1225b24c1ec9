"""Which of the supported encodings a file has.

General detectors weigh the whole text, and so take English in GB18030 for Windows-1252. This looks at the shape of the
other characters alone.
"""

import codecs
import re
from dataclasses import dataclass
from typing import IO

from claimbase.readers.record import FORMAT_CURE, UnreadableError

_CHUNK_BYTES = 2**20
_BY_MARK = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_GB18030_CHARACTER = re.compile(rb"[\x81-\xfe](?:\d[\x81-\xfe]\d|.)", re.DOTALL)
# Common Chinese characters and symbols. The "’s" and "é" of Windows-1252 also decode, but as rare ones.
_COMMON_IN_GB18030 = re.compile(rb"[\xa1-\xf7][\xa1-\xfe]|[\xa8\xa9]\D|[\x81-\x84\x94]\d")
_STRAY_BYTES = "claimbase-windows-1252"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    stray = error.object[error.start : error.start + 1]
    return stray.decode("cp1252", "ignore") or stray.decode("latin-1"), error.start + 1


codecs.register_error(_STRAY_BYTES, _as_windows_1252)


@dataclass(frozen=True, slots=True)
class Encoding:
    name: str
    errors: str = "replace"
    warning: str | None = None


def detect_encoding(stream: IO[bytes]) -> Encoding:
    """Raises `UnreadableError` if the bytes are no text."""
    stream.seek(0)
    head = stream.read(2**16)
    wide = next((name for mark, name in _BY_MARK.items() if head.startswith(mark)), None) or _unmarked_utf16(head)
    text = head.decode(wide or "latin-1", "replace")
    if len(_CONTROL.findall(text)) + text.count("\ufffd") > max(1, len(text) // 25):
        raise UnreadableError(f"it is not text. {FORMAT_CURE}")
    if wide:
        return Encoding(wide)
    stream.seek(0)
    utf8, before = codecs.getincrementaldecoder("utf-8")(), b""
    while chunk := stream.read(_CHUNK_BYTES) + stream.readline(_CHUNK_BYTES):
        try:
            utf8.decode(chunk)
        except UnicodeDecodeError:
            return _other_than_utf8(before + chunk)
        before = before if chunk.isascii() else chunk
    return Encoding("utf-8-sig" if head.startswith(codecs.BOM_UTF8) else "utf-8")


def _unmarked_utf16(head: bytes) -> str | None:
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 8 + 10 * min(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _other_than_utf8(sample: bytes) -> Encoding:
    as_utf8 = sample.decode("utf-8", "replace")
    faults = as_utf8.count("\ufffd")
    sound = len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) - faults
    characters = _GB18030_CHARACTER.findall(sample)
    common = sum(bool(_COMMON_IN_GB18030.match(character)) for character in characters)
    is_gb18030 = 2 * common > len(characters) and "\ufffd" not in sample.decode("gb18030", "replace")[:-1]
    if sound > faults and not is_gb18030:
        return Encoding("utf-8", _STRAY_BYTES, "some bytes are not UTF-8, and were read as Windows-1252")
    name = "gb18030" if is_gb18030 else "windows-1252"
    return Encoding(name, _STRAY_BYTES, f"read as {name}, which is a guess; save it as UTF-8 to be sure")
