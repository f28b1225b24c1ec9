"""Examples: a passage's features, with the outputs that the model should give for it."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from claimbase.extraction.model.features import Features, featurize
from claimbase.extraction.model.outputs import CHOICE_COLUMNS, CHOICE_COUNT, CHOICES, END, INSIDE, START, Outputs
from claimbase.extraction.model.passages import Passage, find_passages
from claimbase.extraction.model.vocabulary import Vocabulary
from claimbase.extraction.numbers.candidates import Candidate
from claimbase.extraction.numbers.values import stored_values
from claimbase.schema.claim import PHRASES
from claimbase.text.mapped import MappedText
from claimbase.text.normalize import normalize
from claimbase.training.labels import Label, LabelledAbstract

LabelledPassage = tuple[Passage, list[Label | None]]
"""A passage with the label of each of its candidates; None where that is no claim."""


@dataclass(frozen=True, slots=True)
class Example:
    features: Features
    targets: Outputs
    """Probabilities. A field whose values are all zero teaches nothing."""


def labelled_passages(abstract: LabelledAbstract) -> Iterator[LabelledPassage]:
    plain = normalize(abstract.abstract)
    for passage in find_passages(plain.text):
        yield passage, [_label_of(plain, passage, candidate, abstract.claims) for candidate in passage.candidates]


def _label_of(plain: MappedText, passage: Passage, candidate: Candidate, labels: list[Label]) -> Label | None:
    start, end = plain.raw_span(passage.start + candidate.quantity.start, passage.start + candidate.quantity.end)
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
        pointers=np.zeros((len(labels), len(passage.words) + 1, len(PHRASES), 3), np.float32),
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
            if not (phrase := getattr(label, field)):
                pointers[0, [START, END]] = 1
            elif words := _locate(passage, candidate, phrase):
                first, last = words[0] + 1, words[1] + 1
                pointers[first, START] = pointers[last, END] = pointers[first : last + 1, INSIDE] = 1
    return Example(featurize(passage, vocabulary), targets)


def unlabelled_fields(examples: Sequence[Example]) -> list[str]:
    """Those that no example teaches, and of which a model trained on them knows nothing."""
    taught = {f for f, columns in CHOICE_COLUMNS.items() if any(e.targets.choices[:, columns].any() for e in examples)}
    taught |= {f for at, f in enumerate(PHRASES) if any(e.targets.pointers[:, :, at].any() for e in examples)}
    return [field for field in (*CHOICES, *PHRASES) if field not in taught]


def _locate(passage: Passage, candidate: Candidate, phrase: str) -> tuple[int, int] | None:
    """The words of the phrase's occurrence nearest to the number. Markup and punctuation may differ."""
    parts = re.findall(r"[^\W_]+|[+%)]", normalize(phrase).text)
    source = r"\W{0,4}?".join(map(re.escape, parts))
    for pattern in (rf"(?<![^\W_]){source}(?![^\W_])", f"(?i){source}") if parts else ():
        found = re.compile(pattern).finditer(passage.sentence, passage.words[0][0], passage.words[-1][1])
        quantity = candidate.quantity
        if nearest := min(found, key=lambda m: max(m.start() - quantity.end, quantity.start - m.end()), default=None):
            return passage.word_range(*nearest.span())
    return None
