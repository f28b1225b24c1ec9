"""Which dollar signs delimit a formula, and which are money or strays."""

import re
from itertools import pairwise

_PROSE_WORD = re.compile(r"(?<!\S)[A-Za-z]{2,}[,.;]?(?!\S)")
_FORMULA_MARK = re.compile(r"\\[A-Za-z]|[\^_{=]")
_AMOUNT = re.compile(r" ?\.?\d")
_GROUP = re.compile(r"\{[^{}]*\}")
_SIGN = re.compile(r"\$")


def formula_delimiters(text: str) -> set[int]:
    """The positions of the dollar signs that open or close a formula."""
    signs = [sign.start() for sign in _SIGN.finditer(text)]
    delimiters: set[int] = set()
    escaped = {sign for sign in signs if text[sign - 1 : sign] == "\\"}
    # Escaped signs are money, unless an export escaped a whole formula: \$2\times\$.
    for candidates, is_formula in ([s for s in signs if s not in escaped], _is_formula), (signs, _is_plainly_formula):
        free = [sign for sign in candidates if sign not in delimiters]
        for opening, closing in pairwise(free):
            if opening not in delimiters and is_formula(text[opening + 1 : closing], text[closing + 1 : closing + 2]):
                delimiters |= {opening, closing}
    return delimiters


def _is_formula(content: str, next_character: str) -> bool:
    looks_like_next_opening = content[-1:] in " \n(" or next_character.isdigit() or next_character == "\\"
    prose_words = _prose_words(content)
    if _AMOUNT.match(content) and not _FORMULA_MARK.search(content):
        if next_character.isdigit():  # $5 to $10
            return False
        return not prose_words or (prose_words < 3 and not looks_like_next_opening)
    return prose_words < 4 or not looks_like_next_opening


def _is_plainly_formula(content: str, next_character: str) -> bool:
    if _prose_words(content) or next_character.isdigit():
        return False
    return bool(_FORMULA_MARK.search(content)) or content.rstrip("\\").replace(".", "").isdigit()


def _prose_words(content: str) -> int:
    return len(_PROSE_WORD.findall(_GROUP.sub("{}", content)))
