"""Passages: the sentences that the model reads, as words, with what the rest of the abstract says of them."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from claimbase.extraction.model.sections import heading_end, section_numbers
from claimbase.extraction.numbers.candidates import Candidate, find_candidates, may_hold_number
from claimbase.extraction.numbers.rulebook import closed_regions
from claimbase.text.sentences import sentence_spans

MAX_WORDS = 120
"""A longer sentence is read in overlapping windows."""
_OPENING_WORDS, _NEAR_WORDS = 200, 120
"""Of a long abstract, the context of a passage is its opening and what stands nearest to the passage."""


def _at_word_start(*patterns: str) -> str:
    """A search skips ahead to a pattern's first letters, but cannot if a word boundary stands before them."""
    return "(?:" + "|".join(rf"{pattern[:2]}(?<!\w..){pattern[2:]}" for pattern in patterns) + ")"


_WE, _OUR = ("We", "we", "paper", "work"), ("Our", "our")
_WORD = re.compile(r"\d+(?:[.,]\d+)+|[^\W_]+|\S")
_CAPITALIZED = re.compile(r"\b[^\W_A-Z]{0,20}+[A-Z][^\W_]*")
_INTRODUCED = re.compile(
    _at_word_start(
        *(rf"{who} (?:\w+ )?(?:propose|introduce|present|develop|design)s?" for who in _WE),
        *(rf"{our}(?: \w+){{1,2}}," for our in _OUR),
        *("called", "named", "dubbed", "termed", "coined", "call(?: it)?", "namely"),
    )
    + r"((?:,? [^\s,:.]+){1,9})"
)
_AUTHORS = re.compile(r"\b(?:[Ww]e|[Oo]urs?|[Tt]his (?:paper|work|study|article)|METHODS?|RESULTS)\b")
_PROPOSES = re.compile(
    _at_word_start(
        *(rf"{who} (?:\w+ ){{0,2}}(?:propos|introduc|present|develop|design)\w*\b([^.;]{{0,110}})" for who in _WE),
        *(rf"{our} (?:proposed|method|approach)" for our in _OUR),
    )
)
_RESOURCE = re.compile(r"benchmark|data ?set|corpus|suite|testbed|study|analysis|evaluation|survey", re.IGNORECASE)
_OBSERVES = re.compile(
    _at_word_start(
        *("find(?:ings?)?", "found", "observe", r"reveal\w*", r"uncover\w*", "investigate", "examine", "struggle"),
        *("analy[sz]e", "study", "still", "even"),
    )
    + r"\b"
)


class Surroundings:
    """What an abstract tells of its sentences: who speaks in them, and which names are the paper's own."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.spans = list(sentence_spans(text))

    @cached_property
    def words(self) -> list[tuple[int, int]]:
        """Those of all sentences, without their headings."""
        starts = ((heading_end(self.text, start), end) for start, end in self.spans)
        return [word.span() for start, end in starts for word in _WORD.finditer(self.text, start, end)]

    @cached_property
    def sections(self) -> list[int]:
        return section_numbers(self.text, self.spans)

    def context_of(self, index: int) -> list[int]:
        """The numbers of the words that are read beside a sentence."""
        first, last = _word_range(self.words, *self.spans[index])
        opening = [n for n in range(min(_OPENING_WORDS, len(self.words))) if not first <= n <= last]
        before = range(max(_OPENING_WORDS, first - _NEAR_WORDS), first)
        after = range(max(_OPENING_WORDS, last + 1), len(self.words))
        return [*opening, *before, *after[: _NEAR_WORDS - len(before)]]

    @cached_property
    def mentions(self) -> Counter[str]:
        return Counter(_CAPITALIZED.findall(self.text))

    @cached_property
    def introduced_names(self) -> frozenset[str]:
        return frozenset(name for words in _INTRODUCED.findall(self.text) for name in _CAPITALIZED.findall(words))

    @cached_property
    def authors_enter(self) -> int:
        """Where the abstract turns from prior work to its own."""
        found = _AUTHORS.search(self.text)
        return found.start() if found else len(self.text)

    @cached_property
    def proposals(self) -> list[tuple[int, bool]]:
        """Where the authors offer something, and whether that is a method rather than data or a study."""
        offers = _PROPOSES.finditer(self.text)
        return [(found.start(), not _RESOURCE.search("".join(found.groups("")))) for found in offers]

    @cached_property
    def observations(self) -> int:
        """How often it speaks as a study does."""
        return len(_OBSERVES.findall(self.text))


@dataclass(frozen=True, slots=True)
class Passage:
    surroundings: Surroundings
    index: int
    """Of its sentence in the abstract."""
    sentence: str
    words: list[tuple[int, int]]
    candidates: list[Candidate]
    stand_ins: Mapping[int, str] = field(default_factory=dict)
    """An interval or a p-value is one word to the model. These are those words, by where they start."""
    context: list[int] = field(default_factory=list)
    """Which of `surroundings.words` the model skims, for phrases that the sentence lacks."""

    @property
    def texts(self) -> list[str]:
        return [self.stand_ins.get(start) or self.sentence[start:end] for start, end in self.words]

    def text_at(self, span: tuple[int, int]) -> str:
        """A span counts from the sentence's start, and may lie outside it."""
        return self.surroundings.text[self.start + span[0] : self.start + span[1]]

    @property
    def start(self) -> int:
        return self.surroundings.spans[self.index][0]

    def word_range(self, start: int, end: int) -> tuple[int, int]:
        """The first and last word that `sentence[start:end]` touches."""
        return _word_range(self.words, start, end)


def find_passages(text: str) -> Iterator[Passage]:
    """The passages of a plain abstract that may hold a claim."""
    surroundings = Surroundings(text)
    for index, (start, end) in enumerate(surroundings.spans):
        sentence = text[start:end]
        candidates = find_candidates(sentence) if may_hold_number(sentence) else []
        if not any(candidate.is_worth_reading for candidate in candidates):
            continue
        (words, stand_ins), context = _words_of(sentence), surroundings.context_of(index)
        placed = [(_window_start(words, candidate), candidate) for candidate in candidates if candidate.is_open]
        for first, members in groupby(placed, key=lambda pair: pair[0]):
            window = words[first : first + MAX_WORDS]
            yield Passage(surroundings, index, sentence, window, [c for _, c in members], stand_ins, context)


def _words_of(sentence: str) -> tuple[list[tuple[int, int]], dict[int, str]]:
    words: list[tuple[int, int]] = []
    stand_ins, position = {}, heading_end(sentence, 0)
    for start, end, rule in sorted(closed_regions(sentence), key=lambda region: (region[0], -region[1])):
        if rule.read_as and start >= position:
            is_open = sentence.count("(", start, end) > sentence.count(")", start, end)
            words += [word.span() for word in _WORD.finditer(sentence, position, start)]
            stand_ins[start], position = rule.read_as, end + (is_open and sentence.startswith(")", end))
            words.append((start, position))
    return words + [word.span() for word in _WORD.finditer(sentence, position)], stand_ins


def _window_start(words: list[tuple[int, int]], candidate: Candidate) -> int:
    """The first word of the window that has the candidate nearest its middle."""
    stride = MAX_WORDS // 3
    word, _ = _word_range(words, candidate.quantity.start, candidate.quantity.end)
    return max(0, min((word // stride - 1) * stride, len(words) - MAX_WORDS))


def _word_range(words: list[tuple[int, int]], start: int, end: int) -> tuple[int, int]:
    first = bisect_right(words, start, key=lambda word: word[1])
    return first, bisect_left(words, end, key=lambda word: word[0]) - 1
