"""A key that is equal for copies of a text, and never for texts whose numbers differ."""

import re

from claimbase.schema import ids

_SUPERSCRIPT_RUN = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
_FROM_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_SPELLINGS = {"×": "x", "+/-": "±", "<=": "≤", ">=": "≥", "->": "→", "≈": "~", "–": "-", "—": " "}
# Numbers stay whole, with every mark that changes their meaning: 1.5 and 15, -3 and 3, 5-9 and 5/9, 5% and <5%.
_NUMERIC = re.compile(
    r"""(?=[-\d.^/:%‰±<>≤≥~+→↑↓$£€])(
        (?:(?<![\w%)\]])-)?(?:\d+|(?<![\w.)\]])\.\d+)(?:[.,·]\d+)*
      | (?<=[\d%])[-/:](?=\ ?\d) | (?<=[\d%]\ )[-/](?=\ ?\d) | \^(?<=\d\^)
      | [%‰±<>≤≥~+→↑↓] | [$£€](?=\ ?\d)
    )""",
    re.VERBOSE,
)
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_NOT_LETTER = re.compile(r"[\W_]+")
_ASCII_NOT_LETTER = str.maketrans("", "", "".join(c for c in map(chr, range(128)) if not c.isalnum()))


def fingerprint(text: str) -> str:
    """Ignores case, spacing and punctuation in plain text."""
    text = text.casefold()
    if not text.isascii():
        text = _SUPERSCRIPT_RUN.sub(lambda run: "^" + run[0].translate(_FROM_SUPERSCRIPTS), text)
    for spelling, usual in _SPELLINGS.items():
        text = text.replace(spelling, usual)
    parts = _NUMERIC.split(text)
    parts[::2] = map(_letters, parts[::2])
    parts[1::2] = (number.replace(",", "") if _GROUPED.fullmatch(number) else number for number in parts[1::2])
    return ids.digest(" ".join(parts))


def _letters(text: str) -> str:
    return text.translate(_ASCII_NOT_LETTER) if text.isascii() else _NOT_LETTER.sub("", text)
