"""Sentence boundaries in plain text.

Not blingfire, which splits as well but ships x86-64 binaries only.
"""

import re
from collections.abc import Iterator

_BOUNDARY = re.compile(
    r"""
      [.!?](?!(?<=\d\.)(?<!\d{3}\.)\ \d\d?%|(?<=\ 0\.)\ \d)  # not a broken decimal: "15. 2%"
        ["')\]]{0,2}(?=\ (?:["'(\[•%]\ ?)?(?:[^\W_a-z]|[a-z]{1,3}-?[A-Z]|[ivx]{1,3}\)|[a-h]\)))
    | [.!?](?<=[a-z%)]{2}.)(?=[A-Z][a-z]*,?\ [a-z])  # a lost space: "of the gain.Moreover, we"
    """,
    re.VERBOSE,
)
_ABBREVIATION = re.compile(
    r"""(?<![\w-])(?:
        (?i:e\.\ ?g|i\.\ ?e|eg|ie|vs|v\.s|cf|viz|approx|ca|resp|w\.r\.t|a\.k\.a|i\.i\.d|incl|avg|std|acc)
      | al|Figs?|Eqs?|Sec|Tab|Refs?|No|Dr|Prof|St|Inc|Proc|Vol|U\.S|U\.K|C\.I|S\.D|Ph\.D|v
    )\.$
    | (?:^|[.:;]\ )\d\.$  # an item's number
    """,
    re.VERBOSE,
)
_FINAL_STOP = re.compile(r"[.!?。][\"'”’)\]}*_$]*$")
_SENTENCE_OPENER = re.compile(r" (?:We|Our|The|This|These|In|It|However|Moreover|Furthermore)\b")


def is_finished(text: str) -> bool:
    """Whether raw text ends as a sentence does."""
    return bool(_FINAL_STOP.search(text.rstrip()[-10:]))


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for boundary in _BOUNDARY.finditer(text):
        end = boundary.end()
        abbreviation = _ABBREVIATION.search(text, max(0, end - 10), end)
        if abbreviation and not (abbreviation[0] in ("al.", "resp.", "U.S.") and _SENTENCE_OPENER.match(text, end)):
            continue
        yield start, end
        start = end + (text[end] == " ")
    if start < len(text):
        yield start, len(text)
