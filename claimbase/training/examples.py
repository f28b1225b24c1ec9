"""Examples: a passage's features, with the outputs that the model should give for it."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from claimbase.extraction.model.features import Features, featurize
from claimbase.extraction.model.outputs import CHOICE_COLUMNS, CHOICE_COUNT, CHOICES, END, INSIDE, START, Outputs
from claimbase.extraction.model.passages import Passage, Surroundings, find_passages
from claimbase.extraction.model.vocabulary import Vocabulary
from claimbase.extraction.numbers.candidates import Candidate
from claimbase.extraction.numbers.values import stored_values
from claimbase.schema.claim import DISTANT_PHRASES, PHRASES
from claimbase.text.mapped import MappedText
from claimbase.text.normalize import normalize
from claimbase.training.labels import Label, LabelledAbstract

LabelledPassage = tuple[Passage, list[Label | None]]
"""A passage with the label of each of its candidates; None where that is no claim."""
UNKNOWN = -1
"""In place of the probability that a number is a claim."""


@dataclass(frozen=True, slots=True)
class Example:
    features: Features
    targets: Outputs
    """Probabilities. A field whose values are all zero teaches nothing."""


def labelled_passages(abstract: LabelledAbstract) -> Iterator[LabelledPassage]:
    plain = normalize(abstract.abstract)
    for passage in find_passages(plain.text):
        yield passage, [_label_of(plain, passage, candidate, abstract.claims) for candidate in passage.candidates]


def partial_examples(abstract: LabelledAbstract, vocabulary: Vocabulary) -> Iterator[Example]:
    """Of an abstract that is labelled only in part."""
    plain = normalize(abstract.abstract)
    for passage, labels in labelled_passages(abstract):
        spans = [_raw_span(plain, passage, candidate) for candidate in passage.candidates]
        is_refuted = [any(a < end and start < b for a, b in abstract.not_claims or ()) for start, end in spans]
        if any(labels) or any(is_refuted):
            example = make_example(passage, labels, vocabulary)
            example.targets.is_claim[(example.targets.is_claim == 0) & ~np.array(is_refuted)] = UNKNOWN
            yield example


def _raw_span(plain: MappedText, passage: Passage, candidate: Candidate) -> tuple[int, int]:
    return plain.raw_span(passage.start + candidate.quantity.start, passage.start + candidate.quantity.end)


def _label_of(plain: MappedText, passage: Passage, candidate: Candidate, labels: list[Label]) -> Label | None:
    start, end = _raw_span(plain, passage, candidate)
    for label in labels:
        if label.raw_start < end and start < label.raw_end and label.kind == candidate.kind:
            values = stored_values(candidate.quantity, is_change=label.role == "change")
            wanted = [label.value] if label.value_high is None else [label.value, label.value_high]
            if len(values) == len(wanted) and all(map(_same_value, values, wanted)):
                return label
    return None


def _same_value(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=2e-3)  # a third may be labelled 33.3 or 33.33


def make_example(passage: Passage, labels: list[Label | None], vocabulary: Vocabulary) -> Example:
    targets = Outputs(
        is_claim=np.array([label is not None for label in labels], np.float32),
        choices=np.zeros((len(labels), CHOICE_COUNT), np.float32),
        pointers=np.zeros((len(labels), len(passage.words) + len(passage.context) + 2, len(PHRASES), 3), np.float16),
        links=np.array([[_link(label, other) for other in labels] for label in labels], np.float32),
    )
    for row, (candidate, label) in enumerate(zip(passage.candidates, labels, strict=True)):
        if label is None:
            continue
        for field, values in CHOICES.items():
            if label.has(field):
                targets.choices[row, CHOICE_COLUMNS[field]] = [value == getattr(label, field) for value in values]
        for column, field in enumerate(PHRASES):
            if not label.has(field):
                continue
            pointers = targets.pointers[row, :, column]
            phrase = getattr(label, field)
            words = phrase and _locate(passage, candidate, phrase)
            if phrase and not words and field in DISTANT_PHRASES:
                words = _locate_in_context(passage, phrase)
            if words:
                first, last = words[0] + 1, words[1] + 1
                pointers[first, START] = pointers[last, END] = pointers[first : last + 1, INSIDE] = 1
            elif not phrase or not passage.context:
                pointers[0, [START, END]] = 1
    return Example(featurize(passage, vocabulary), targets)


def _link(label: Label | None, other: Label | None) -> tuple[bool, bool]:
    if not label or not other or label is other or not label.has("comparison"):
        return False, False
    numbers = {getattr(one, "comparison", None) for one in (label, other)}
    is_compared = len(numbers) == 1 and None not in numbers
    return not is_compared, is_compared


def by_itself(passage: Passage) -> Passage:
    """As if its sentence were the whole abstract."""
    surroundings = Surroundings(passage.sentence)
    surroundings.spans = [(0, len(passage.sentence))]
    return replace(passage, surroundings=surroundings, index=0, context=[])


def unlabelled_fields(examples: Sequence[Example]) -> list[str]:
    """Those that no example teaches, and of which a model trained on them knows nothing."""
    taught = {f for f, columns in CHOICE_COLUMNS.items() if any(e.targets.choices[:, columns].any() for e in examples)}
    taught |= {f for at, f in enumerate(PHRASES) if any(e.targets.pointers[:, :, at].any() for e in examples)}
    taught |= {"comparison"} if any(example.targets.links.any() for example in examples) else set()
    return [field for field in (*CHOICES, *PHRASES, "comparison") if field not in taught]


def _locate(passage: Passage, candidate: Candidate, phrase: str) -> tuple[int, int] | None:
    """The words of the phrase's occurrence nearest to the number."""
    quantity = candidate.quantity
    found = _occurrences(phrase, passage.sentence, passage.words[0][0], passage.words[-1][1])
    nearest = min(found, key=lambda span: max(span[0] - quantity.end, quantity.start - span[1]), default=None)
    return nearest and passage.word_range(*nearest)


def _locate_in_context(passage: Passage, phrase: str) -> tuple[int, int] | None:
    """The words of its first occurrence, counted on from those of the passage."""
    text = passage.surroundings.text
    words = [passage.surroundings.words[number] for number in passage.context]
    for start, end in _occurrences(phrase, text, 0, len(text)):
        inside = [at for at, word in enumerate(words, len(passage.words) + 1) if start < word[1] and word[0] < end]
        if inside:
            return inside[0], inside[-1]
    return None


def _occurrences(phrase: str, text: str, start: int, end: int) -> list[tuple[int, int]]:
    """Markup and punctuation may differ, and so may letter case if nothing else matches."""
    parts = re.findall(r"[^\W_]+|[+%)]", normalize(phrase).text)
    source = r"[\W_]{0,4}?".join(map(re.escape, parts))
    for pattern in (rf"(?<![^\W_]){source}(?![^\W_])", rf"(?i)(?<![^\W\d_]){source}") if parts else ():
        if found := [match.span() for match in re.compile(pattern).finditer(text, start, end)]:
            return found
    return []
