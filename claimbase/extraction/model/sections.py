"""The headings of a structured abstract, which tell settings from results."""

import re
from collections.abc import Sequence

_PARTS = (
    "background|introduction|importance|context|rationale|purpose|objective|aim|goal|hypothesis|question",
    "method|design|setting|participant|patient|subject|intervention|exposure|material|measure|outcome|procedure|data",
    "result|finding",
    "conclusion|interpretation|discussion|significance|implication|limitation|relevance|registration|funding",
)
SECTION_COUNT = 1 + len(_PARTS)
_PART = re.compile("|".join(f"({names})" for names in _PARTS), re.IGNORECASE)
_JOINERS = "main|key|principal|primary|secondary|study|research|trial|clinical|and|&|methodology|measurement"
_WORD = rf"(?:{'|'.join(_PARTS)}|{_JOINERS})s?"
# Without a colon, it is a heading only if a new sentence starts after it: "Results The mean ...".
_HEADING = re.compile(
    rf"(?=[A-Z])(?i:{_WORD}(?:(?:,? | ?/ ?){_WORD}){{0,4}})(?: ?: ?|(?<=[A-Z]{{3}}) | (?=[A-Z][a-z]* [a-z\d]))"
)


def heading_end(text: str, start: int) -> int:
    """Where the sentence that starts here goes on after its heading, if it has one."""
    heading = _HEADING.match(text, start)
    return heading.end() if heading and (":" in heading[0] or _stands_alone(heading[0])) else start


def _stands_alone(heading: str) -> bool:
    return bool(re.match(r"(?i)(?:results|methods|conclusions?|background|findings|objectives?) $", heading))


def section_numbers(text: str, sentences: Sequence[tuple[int, int]]) -> list[int]:
    """For each sentence: background, methods, results or conclusions, from 1, or 0 before the first heading."""
    sections = [0]
    for start, _ in sentences:
        parts = [part.lastindex or 0 for part in _PART.finditer(text, start, heading_end(text, start))]
        sections.append(max(parts, default=sections[-1]))
    return sections[1:]
