"""Scores rows against labels. docs/accuracy.md defines the figures."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from benchmarks.peers import Row
from claimbase.extraction.model.confidence import CALIBRATED_FIELDS, CALIBRATED_PHRASES
from claimbase.schema.claim import PHRASES
from claimbase.training.labels import Label

CORE_KINDS = ("percent", "points", "multiplier")
WHOLE = (*CALIBRATED_FIELDS, *CALIBRATED_PHRASES)
_DETAILS = {
    "statistic": ["statistic"],
    "interval": ["ci_low", "ci_high", "ci_level"],
    "p_value": ["p_value", "p_bound"],
    "count": ["count", "total"],
}
_SLACK_CHARACTERS = 40


class Pair(NamedTuple):
    """Without a label the row is an extra; without a row the label was missed."""

    label: Row | None
    row: Row | None
    abstract: int = 0
    """Pairs of one abstract share this number."""

    @property
    def kind(self) -> str:
        return str((self.label or self.row or {})["kind"])

    def agrees(self, *fields: str) -> bool:
        """A later field that the label lacks was not labelled."""
        label, row = self.label, self.row
        return bool(label and row and all(_same(f, label.get(f), row.get(f)) for f in fields if _has(label, f)))


class Score(NamedTuple):
    right: int
    given: int
    wanted: int

    @property
    def precision(self) -> float:
        return self.right / max(self.given, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.wanted, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.given + self.wanted, 1)


def pair_up(labels: Sequence[Row], rows: Sequence[Row], abstract: int = 0) -> list[Pair]:
    """The labels and rows of one abstract."""
    unpaired, pairs = dict(enumerate(rows)), []
    for label in labels:
        index = next((index for index, row in unpaired.items() if _is_found(label, row)), None)
        pairs.append(Pair(label, None if index is None else unpaired.pop(index), abstract))
    return pairs + [Pair(None, row, abstract) for row in unpaired.values()]


def detection(pairs: Iterable[Pair], kinds: Sequence[str] = (), fields: Sequence[str] = ()) -> Score:
    chosen = [pair for pair in pairs if not kinds or pair.kind in kinds]
    return _score(chosen, lambda row: True, fields)


def of_field(pairs: Iterable[Pair], field: str) -> Score:
    """Over the claims that were found. A phrase or a statistic counts where there is one; else F1 is accuracy."""
    columns = _DETAILS.get(field, [field])
    found = [pair for pair in pairs if pair.label and pair.row and _has(pair.label, columns[0])]
    if field == "method":
        found = list({pair.abstract: pair for pair in found}.values())
    return _score(found, lambda row: field not in (*PHRASES, *_DETAILS) or row.get(columns[0]) is not None, columns)


def of_comparisons(pairs: Iterable[Pair]) -> Score:
    """Over each two found claims that share a comparison, with their sides."""
    found = [(p.abstract, p.label, p.row) for p in pairs if p.label and p.row and "comparison" in p.label]
    wanted, given = _compared([(at, label) for at, label, _ in found]), _compared([(at, row) for at, _, row in found])
    return Score(len(wanted & given), len(given), len(wanted))


def _compared(claims: list[tuple[int, Row]]) -> set[tuple[object, ...]]:
    members = defaultdict(list)
    for index, (abstract, claim) in enumerate(claims):
        if claim.get("comparison"):
            members[abstract, claim["comparison"]].append((index, bool(claim.get("is_reference"))))
    return {two for group in members.values() for two in combinations(group, 2)}


def figures(pairs: Sequence[Pair]) -> dict[str, Score]:
    fields = [*CALIBRATED_FIELDS, "basis", "owner", *PHRASES, *_DETAILS]
    return {
        "found": detection(pairs),
        "core": detection(pairs, CORE_KINDS),
        "reading": detection(pairs, fields=CALIBRATED_FIELDS),
        "whole": detection(pairs, fields=WHOLE),
        **{field: of_field(pairs, field) for field in fields},
        "comparison": of_comparisons(pairs),
    }


def _has(label: Row, field: str) -> bool:
    return field in label or field in Label.model_fields


def _score(pairs: Sequence[Pair], counts: Callable[[Row], bool], fields: Sequence[str]) -> Score:
    wanted = [pair for pair in pairs if pair.label and counts(pair.label)]
    given = sum(bool(pair.row and counts(pair.row)) for pair in pairs)
    return Score(sum(pair.agrees(*fields) for pair in wanted), given, len(wanted))


def _is_found(label: Row, row: Row) -> bool:
    if max(label["raw_start"], row["raw_start"]) >= min(label["raw_end"], row["raw_end"]):
        return False
    excess = (row["raw_end"] - row["raw_start"]) - (label["raw_end"] - label["raw_start"])
    # A fraction or a number in words has no exact decimal.
    tolerance = 2e-3 if re.search(r"/|frac|order|^\D*$", label.get("raw_text", "")) else 1e-6
    values = [(label.get(end), row[end]) for end in ("value", "value_high")]
    same_values = all(a == b or (a and b and math.isclose(a, b, rel_tol=tolerance)) for a, b in values)
    return bool(excess <= _SLACK_CHARACTERS and label["kind"] == row["kind"] and same_values)


def _same(field: str, wanted: object, given: object) -> bool:
    if isinstance(wanted, float) and isinstance(given, float):
        return math.isclose(wanted, given, rel_tol=1e-6)
    if field not in PHRASES or not (wanted and given):
        return wanted == given
    first, second = _words(str(wanted)), _words(str(given))
    return len(first & second) >= (len(first) + len(second)) / 4


def _words(phrase: str) -> set[str]:
    return {word.lower() for word in re.findall(r"\\[A-Za-z]+|[^\W_]+", phrase) if not word.startswith("\\")}
