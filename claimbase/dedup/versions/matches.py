"""Which claim of one version stands where a claim of another does. In doubt, none."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby
from typing import Any

import polars as pl

from claimbase.schema import ids
from claimbase.schema.tables import CLAIM_MATCHES

_TOKEN = re.compile(r"(?<![\w-])\d+(?:[.,]\d+)*|[^\W_]+(?:[-.][^\W_]+)*|[%×]")
_WINDOW = 6
_LONGEST_SENTENCE = 150
_MOST_CLAIMS = 100
_LEAST_SIMILARITY = 0.5
_LEAST_LEAD = 0.02
_SAME_NUMBER_BONUS = 0.3


@dataclass(frozen=True, slots=True)
class _Placed:
    """A claim among the words of its sentence, in which every number looks alike."""

    row: dict[str, Any]
    before: list[str]
    after: list[str]

    @property
    def numbers(self) -> tuple[object, ...]:
        return self.row["value"], self.row["value_high"], self.row["uncertainty"]


def match_claims(claims: pl.DataFrame) -> pl.DataFrame:
    """The `claim_matches` table."""
    compared = claims.filter(pl.col("is_primary").any().over("paper_id"), ~pl.col("is_primary").all().over("paper_id"))
    ordered = compared.sort("paper_id", ~pl.col("is_primary"), "abstract_id", "raw_start").iter_rows(named=True)
    rows = []
    for _, paper in groupby(ordered, key=lambda row: row["paper_id"]):
        primary, *others = (_placed(list(version)) for _, version in groupby(paper, key=lambda row: row["abstract_id"]))
        for ours, theirs, similarity in (match for other in others for match in _matches(primary, other)):
            rows.append((ids.match_id(ours, theirs), ours, theirs, round(similarity, 3)))
    return pl.DataFrame(rows, CLAIM_MATCHES.schema, orient="row")


def _placed(rows: Sequence[dict[str, Any]]) -> list[_Placed]:
    placed = []
    for sentence, group in groupby(rows[:_MOST_CLAIMS], key=lambda row: str(row["sentence"])):
        tokens = _TOKEN.findall(sentence.lower())
        masked = ["#" if token[0].isdecimal() else token for token in tokens]
        start = 0
        for row in group:
            position = _position(row, tokens, start)
            start = position + 1
            placed.append(_Placed(row, masked[:position][-_LONGEST_SENTENCE:], masked[start:][:_LONGEST_SENTENCE]))
    return placed


def _position(row: dict[str, Any], tokens: list[str], start: int) -> int:
    """Of the claim's first number or word. Claims come in the order of the text."""
    written = _TOKEN.findall(re.sub(r"\\[a-zA-Z]+|[{}]", "", row["raw_text"]).lower())
    first = next((token for token in written if token[0].isdigit()), written[0] if written else "")
    return next((index for index in range(start, len(tokens)) if tokens[index] == first), start)


def _matches(primary: Sequence[_Placed], other: Sequence[_Placed]) -> Iterator[tuple[str, str, float]]:
    """The best pairs first. A number that both versions have has stayed, unless its place says otherwise."""
    pairs = [
        (similarity + _SAME_NUMBER_BONUS * (ours.numbers == theirs.numbers), similarity, i, j)
        for i, ours in enumerate(primary)
        for j, theirs in enumerate(other)
        if (similarity := _similarity(ours, theirs)) is not None
    ]
    pairs.sort(reverse=True)
    while pairs:
        (strength, similarity, i, j), *rest = pairs
        rivals = [pair[0] for pair in rest if pair[2] == i or pair[3] == j]
        pairs = [pair for pair in rest if pair[2] != i and pair[3] != j]
        is_clear = similarity >= _LEAST_SIMILARITY and strength - max(rivals, default=0) >= _LEAST_LEAD
        if is_clear or primary[i].numbers == other[j].numbers:
            yield primary[i].row["claim_id"], other[j].row["claim_id"], similarity


def _similarity(ours: _Placed, theirs: _Placed) -> float | None:
    """From 0 to 1, of their words and readings; None if they cannot be the same claim."""
    one, other = ours.row, theirs.row
    if ours.numbers != theirs.numbers and _contradict(one, other):
        return None
    near = (
        _ratio(ours.before[-_WINDOW:], theirs.before[-_WINDOW:]) + _ratio(ours.after[:_WINDOW], theirs.after[:_WINDOW])
    ) / 2
    whole = _ratio([*ours.before, "*", *ours.after], [*theirs.before, "*", *theirs.after])
    named = [name for name in ("metric_key", "benchmark_keys", "baseline_keys") if one[name] or other[name]]
    agreement = sum(one[name] == other[name] for name in named) / len(named) if named else near
    return 0.45 * near + 0.25 * whole + 0.3 * agreement


def _contradict(one: dict[str, Any], other: dict[str, Any]) -> bool:
    if (
        any(one[name] != other[name] for name in ("kind", "role"))
        or (one["unit"] or "").lower() != (other["unit"] or "").lower()
    ):
        return True
    keys = [(set(one[name]), set(other[name])) for name in ("benchmark_keys", "baseline_keys")]
    keys.append((set((one["metric_key"] or "").split()), set((other["metric_key"] or "").split())))
    return any(ours and theirs and ours.isdisjoint(theirs) for ours, theirs in keys)


def _ratio(one: Sequence[str], other: Sequence[str]) -> float:
    return 1.0 if one == other else SequenceMatcher(None, one, other, autojunk=False).ratio()
