"""Repairs to single characters: mojibake, look-alikes and invisible marks."""

import re
import unicodedata
from collections.abc import Iterator

from ftfy import fix_encoding
from ftfy.chardata import UTF8_DETECTOR_RE
from ftfy.fixes import fix_c1_controls

from claimbase.text.mapped import Edit, substitutions

_LOOK_ALIKES = {
    character: plain
    for characters, plain in [
        ("‐‑‒−﹣˗", "-"),
        ("―─", "—"),
        ("‘’‚‛ʼ", "'"),
        ("“”„‟", '"'),
        ("✕✖⨉⨯╳", "×"),
        ("∼～˜⁓", "~"),
        ("⩽≦", "≤"),
        ("⩾≧", "≥"),
        ("⟶➔➜➝➞", "→"),
        ("⁄∕", "/"),
        ("⋅∙", "·"),
        ("˚", "°"),
        ("∆", "Δ"),
        ("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0f\ufeff\u202a\u202b\u202c\u202d\u202e", ""),
        ("\u2066\u2067\u2068\u2069\x7f\x81\x8d\x8f\x90\x9d", ""),
        (map(chr, [*range(9), *range(14, 28)]), ""),
    ]
    for character in characters
}
# NFKC is right for ligatures, full-width forms and mathematical letters. Elsewhere it turns 10² into 102.
_COMPATIBILITY_FORMS = "\u00b5\u2103\u2126\u212a\u212b\ufb00-\ufb06\ufe6a\uff01-\uff5d\U0001d400-\U0001d7ff"
_SUSPECT = re.compile(f"[{''.join(_LOOK_ALIKES)}\x80-\x9f{_COMPATIBILITY_FORMS}]")
# The second byte of a no-break space has often become a plain one.
_MAY_BE_MOJIBAKE = re.compile(r"[^\x00-\x7f]{2}|Â ")
_DECOMPOSED_LETTER = re.compile("[A-Za-z][\u0300-\u036f]")
_COMBINING_MARK = re.compile("[\u0300-\u036f]")


def mojibake_edits(text: str) -> Iterator[Edit]:
    """Repairs each damaged run by itself, since the rest of the text is often sound."""
    if not text.isascii() and _MAY_BE_MOJIBAKE.search(text):
        yield from substitutions(UTF8_DETECTOR_RE, lambda match: fix_encoding(match[0]), text)


def look_alike_edits(text: str) -> Iterator[Edit]:
    if not (text.isascii() and text.isprintable()):
        yield from substitutions(_SUSPECT, _plain_character, text)


def accent_edits(text: str) -> Iterator[Edit]:
    if not text.isascii() and _COMBINING_MARK.search(text):
        yield from substitutions(_DECOMPOSED_LETTER, lambda match: unicodedata.normalize("NFC", match[0]), text)


def _plain_character(match: re.Match[str]) -> str:
    character = fix_c1_controls(match[0]) if "\x80" <= match[0] <= "\x9f" else match[0]
    return _LOOK_ALIKES.get(character, unicodedata.normalize("NFKC", character))
