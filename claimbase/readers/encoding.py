"""Which encoding a file has, as charset-normalizer tells it from the file's start."""

import math
from dataclasses import dataclass
from itertools import chain
from typing import IO

from charset_normalizer import from_bytes

from claimbase.readers.record import UnreadableError

ENCODING_CURE = "Save it as UTF-8, or name its encoding in the setting `encoding`."
_SAMPLE_BYTES = 2**24
_MOST_CHAOS = 0.2  # the library's own default
_SURE = {"utf_8": "utf-8", "utf_16": "utf-16", "utf_32": "utf-32"}
_ALL = _SURE | {"utf_16_le": "utf-16-le", "utf_16_be": "utf-16-be", "gb18030": "gb18030", "cp1252": "windows-1252"}


@dataclass(frozen=True, slots=True)
class Encoding:
    name: str
    errors: str = "strict"
    warning: str | None = None


def detect_encoding(stream: IO[bytes], named: str = "") -> Encoding:
    """`named` is for a file that is not in Unicode. Raises `UnreadableError` if the bytes are no text."""
    stream.seek(0)
    if is_cut := len(sample := stream.read(_SAMPLE_BYTES)) == _SAMPLE_BYTES:  # half a character would pass for damage
        sample = sample[: next((end for end in range(_SAMPLE_BYTES, 0, -4) if sample[end - 1] < ord("0")), None)]
    found = from_bytes(sample, 1, 2**16, threshold=math.inf, cp_isolation=list(_SURE if named else _ALL))
    # Valid UTF-8 is no accident, but the library ranks it low if it mixes scripts. NULs betray UTF-16 or data.
    has_few_nuls = sample.count(0) <= len(sample) / 25
    sure = (match for match in found if match.bom or (match.encoding == "utf_8" and has_few_nuls))
    best = next(chain(sure, (match for match in found if match.chaos < _MOST_CHAOS)), None)
    if named and (not best or (is_cut and sample.isascii())):
        return Encoding(named, "replace")
    if not best:
        raise UnreadableError(f"it is not text, or not in an encoding that claimbase detects. {ENCODING_CURE}")
    name = _ALL[best.encoding] + "-sig" * (best.bom and best.encoding == "utf_8")
    guess = f"read as {name}, which is a guess; save it as UTF-8, or set `encoding`, to be sure"
    return Encoding(name, "replace" if named else "strict", None if name.startswith("utf") else guess)
