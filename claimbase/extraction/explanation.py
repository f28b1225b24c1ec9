"""Why each number of a text is or is not a claim."""

from collections.abc import Iterator
from dataclasses import dataclass

from claimbase.extraction.extractor import Extractor
from claimbase.extraction.model.verdicts import Verdict, needed_probability
from claimbase.extraction.numbers.candidates import Candidate, find_candidates
from claimbase.extraction.numbers.numerals import find_numbers
from claimbase.schema.claim import Claim
from claimbase.text.normalize import normalize
from claimbase.text.sentences import sentence_spans


@dataclass(frozen=True, slots=True)
class ExplainedNumber:
    start: int
    end: int
    """In the sentence."""
    reasons: list[str]
    claim: Claim | None = None


def explain(text: str, extractor: Extractor) -> Iterator[tuple[str, list[ExplainedNumber]]]:
    """Each plain sentence that has a number, with its numbers in order."""
    plain = normalize(text)
    verdicts = {v.passage.start + v.candidate.quantity.start: v for v in extractor.verdicts(plain.text)}
    for start, end in sentence_spans(plain.text):
        sentence, numbers = plain.text[start:end], []
        for candidate in find_candidates(sentence):
            verdict = verdicts.get(start + candidate.quantity.start)
            claim = extractor.claim_of(text, plain, verdict) if verdict else None
            reasons = [_by_rule(candidate), *_by_model(verdict)]
            if verdict and verdict.reading and not claim:
                reasons.append("The power of ten is too large to be meant.")
            numbers.append(ExplainedNumber(candidate.quantity.start, candidate.quantity.end, reasons, claim))
        numbers += _in_names(sentence, numbers)
        if numbers:
            yield sentence, sorted(numbers, key=lambda number: number.start)


def _by_rule(candidate: Candidate) -> str:
    if not candidate.rule:
        return "No rule accepts it."
    return f"Rule {candidate.rule.name} {'accepts' if candidate.is_accepted else 'rejects'} it: {candidate.rule.why}"


def _by_model(verdict: Verdict | None) -> list[str]:
    if not verdict or (needed := needed_probability(verdict.candidate)) is None:
        return []
    stand = "accepts" if verdict.reading else "rejects"
    return [
        f"The model {stand} it: it gives a claim a chance of {verdict.probability:.1%}, and {needed:.0%} is needed."
    ]


def _in_names(sentence: str, explained: list[ExplainedNumber]) -> list[ExplainedNumber]:
    """The numbers that never became a quantity, each widened to its word."""
    taken = {position for number in explained for position in range(number.start, number.end)}
    names = []
    for number in find_numbers(sentence):
        if number.start in taken:
            continue
        start, end = number.start, number.end
        while start > 0 and start - 1 not in taken and sentence[start - 1] not in " (":
            start -= 1
        while end < len(sentence) and end not in taken and sentence[end] not in " ),;":
            end += 1
        end = start + len(sentence[start:end].rstrip(".:"))
        taken.update(range(start, end))
        names.append(ExplainedNumber(start, end, ["It is part of a name or a size, such as GPT-4 or 7B."]))
    return names
