"""From an abstract to its claims: rules find the numbers, and a model reads the words around them."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from claimbase.extraction.details.columns import details_of
from claimbase.extraction.model.abstracts import as_one_abstract
from claimbase.extraction.model.outputs import CHOICES, Outputs
from claimbase.extraction.model.passages import Passage, find_passages
from claimbase.extraction.model.polarity import is_favourable
from claimbase.extraction.model.runtime import Model, packaged_model
from claimbase.extraction.model.verdicts import Verdict, judge, may_be_claim
from claimbase.extraction.names.aliases import Aliases, load_aliases
from claimbase.extraction.names.keys import keys_of
from claimbase.extraction.numbers.base_units import in_base_units
from claimbase.extraction.numbers.values import stored_values
from claimbase.schema import ids
from claimbase.schema.claim import AT_THE_LIMIT, MAX_CLAIMS_PER_SENTENCE, Claim
from claimbase.text.mapped import MappedText
from claimbase.text.normalize import normalize

MODEL_RULE = "model"
"""The `rule` of a claim that no rule accepted."""

_LONGEST_USUAL_SENTENCE = 2000
_OPEN_EXPONENT = re.compile(r"\^\{[^{}]*$")

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Extractor:
    model: Model
    aliases: Aliases

    @classmethod
    def load(cls, *, model: str | Path | None = None, aliases: str | Path | None = None) -> "Extractor":
        """`model` is a folder that `claimbase train` wrote, and `aliases` a file that extends the packaged ones."""
        return cls(Model(Path(model)) if model else packaged_model(), load_aliases(Path(aliases) if aliases else None))

    def extract(self, text: str) -> list[Claim]:
        if not isinstance(text, str):
            raise TypeError(
                f"extract takes the text of one abstract, as a str, and not a {type(text).__name__}. "
                "For several, write [extract(text) for text in texts]. For files, run `claimbase extract PATH`."
            )
        return self.find_claims(text, normalize(text))

    def find_claims(self, raw_text: str, plain: MappedText) -> list[Claim]:
        claims = self.find_all_claims([(raw_text, plain)])[0]
        if max(Counter(claim.sentence for claim in claims).values(), default=0) >= MAX_CLAIMS_PER_SENTENCE:
            logger.warning("In this text, %s.", AT_THE_LIMIT)
        return claims

    def find_all_claims(self, texts: Sequence[tuple[str, MappedText]]) -> list[list[Claim]]:
        """The claims of each raw and plain text. They are the same as one by one, and come sooner."""
        judged = self._verdicts([plain.text for _, plain in texts])
        return [self._claims(*text, verdicts) for text, verdicts in zip(texts, judged, strict=True)]

    def _claims(self, raw_text: str, plain: MappedText, verdicts: list[Verdict]) -> list[Claim]:
        found: dict[str, Claim] = {}
        for _, of_sentence in groupby(verdicts, key=lambda verdict: verdict.passage.index):
            claims = (self.claim_of(raw_text, plain, verdict) for verdict in of_sentence)
            # Markup that yields several numbers at once cannot be traced to any one of them.
            found |= islice({claim.claim_id: claim for claim in claims if claim}.items(), MAX_CLAIMS_PER_SENTENCE)
        return list(found.values())

    def verdicts(self, plain_text: str) -> Iterator[Verdict]:
        return iter(self._verdicts([plain_text])[0])

    def _verdicts(self, plain_texts: Sequence[str]) -> list[list[Verdict]]:
        """Each step takes all texts before the next starts, since the network sweeps the processor's caches."""
        by_text = [[p for p in find_passages(text) if any(map(may_be_claim, p.candidates))] for text in plain_texts]
        outputs = iter(self.model.read_all([p for passages in by_text for p in passages if not _is_endless(p)]))
        judged = [as_one_abstract(list(self._judged(passages, outputs))) for passages in by_text]
        if self.model.is_of_format_1:  # it knows no comparisons and no statistics, which these rules go by
            return judged
        return [[replace(v, details=d) for v, d in zip(found, details_of(found), strict=True)] for found in judged]

    def _judged(self, passages: list[Passage], outputs: Iterator[Outputs]) -> Iterator[list[Verdict]]:
        """An endless sentence is read only until it has given the most claims that one may."""
        counts: Counter[int] = Counter()
        for passage in passages:
            if not _is_endless(passage):
                yield judge(passage, next(outputs))
            elif counts[passage.index] < 2 * MAX_CLAIMS_PER_SENTENCE:  # a few may yet prove to have no value
                yield (verdicts := judge(passage, self.model.read(passage)))
                counts[passage.index] += sum(bool(verdict.reading) for verdict in verdicts)

    def claim_of(self, raw_text: str, plain: MappedText, verdict: Verdict) -> Claim | None:
        passage, candidate, reading = verdict.passage, verdict.candidate, verdict.reading
        if not reading:
            return None
        quantity, choices = candidate.quantity, reading.choices
        if not (values := stored_values(quantity, is_change=choices.role == "change")):
            return None
        raw_start, raw_end = raw_span_of(raw_text, plain, passage.start + quantity.start, passage.start + quantity.end)
        around = quantity.before(passage.sentence), quantity.after(passage.sentence)
        confidence = self.model.calibration.confidence(verdict.certainty)
        read: dict[str, Any] = {name: getattr(choices, name) for name in CHOICES} | dict(reading.phrases)
        read["uncertainty"] = None if quantity.uncertainty is None else float(quantity.uncertainty)
        read["unit"] = quantity.unit.name if quantity.unit else None
        read |= verdict.details
        if not self.model.is_of_format_1:
            read |= in_base_units(values[0], read["unit"], is_change=choices.role == "change")
        if self.model.row_calibration:
            read["row_confidence"] = min(confidence, self.model.row_calibration.confidence(verdict.row_certainty))
        return Claim(
            **read,
            **keys_of(read, self.aliases),
            claim_id=ids.claim_id(ids.abstract_id(raw_text), raw_start, raw_end),
            raw_start=raw_start,
            raw_end=raw_end,
            raw_text=raw_text[raw_start:raw_end],
            sentence=passage.sentence,
            kind=candidate.kind,
            value=values[0],
            value_high=values[1] if len(values) > 1 else None,
            favourable=is_favourable(choices.family, choices.direction, reading.metric or "", *around),
            comparison=reading.comparison,
            confidence=confidence,
            rule=candidate.rule.name if candidate.rule and candidate.is_accepted else MODEL_RULE,
        )


def _is_endless(passage: Passage) -> bool:
    return len(passage.sentence) > _LONGEST_USUAL_SENTENCE


def raw_span_of(raw_text: str, plain: MappedText, start: int, end: int) -> tuple[int, int]:
    """Of the number at this span of the plain text, with the brace that closes its exponent."""
    raw_start, raw_end = plain.raw_span(start, end)
    is_open = raw_text.startswith("}", raw_end) and _OPEN_EXPONENT.search(raw_text, raw_start, raw_end)
    return raw_start, raw_end + bool(is_open)


def extract(text: str) -> list[Claim]:
    """The claims of one abstract, in order. `text` may hold markup; offsets point into it."""
    return _packaged_extractor().extract(text)


@cache
def _packaged_extractor() -> Extractor:
    return Extractor.load()
