"""Applies corrections to the claims of one abstract."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from claimbase.corrections.anchors import Located
from claimbase.corrections.numbers import numbers_of
from claimbase.corrections.readings import parse_reading, reading_changes
from claimbase.corrections.values import SETTABLE, format_value, is_same, parse_value
from claimbase.extraction.model.polarity import is_favourable
from claimbase.extraction.names.aliases import Aliases
from claimbase.extraction.names.keys import keys_of
from claimbase.extraction.numbers.base_units import in_base_units
from claimbase.extraction.numbers.values import stored_values
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.schema import ids
from claimbase.schema.claim import DISTANT_PHRASES, PHRASES
from claimbase.schema.constraints import broken_constraints
from claimbase.schema.correction import ADDED_RULE, Correction, Outcome, Status, stale
from claimbase.schema.tables import CLAIMS
from claimbase.text.places import Place, PlacedText, Span

Row = dict[str, Any]
_BASIS_OF_KIND = {"multiplier": "relative", "points": "absolute"}
_FOLLOWERS: dict[str, Row] = {
    "comparison": {"is_reference": False},
    "ci_low": {"ci_high": None, "ci_level": 95.0},
    "p_value": {"p_bound": "="},
    "count": {"total": None},
}
"""Columns that are null without the first, and what they are beside it unless a correction says more."""
_AROUND = 70


@dataclass(slots=True)
class Corrector:
    text: PlacedText
    aliases: Aliases
    outcomes: dict[Correction, Outcome] = field(default_factory=dict)

    def correct(self, extracted: Sequence[Row], corrections: Sequence[Located]) -> list[Row]:
        """The claims afterwards, in the order of the text. Each correction gets an outcome."""
        claims = {claim["claim_id"]: claim for claim in extracted}
        by_claim: dict[str, list[Correction]] = {}
        additions: dict[Place, list[Located]] = {}
        confirmations: list[Located] = []
        for located in corrections:
            if located.correction.action == "confirm":
                confirmations.append(located)
            elif located.correction.action == "add":
                additions.setdefault(located.place, []).append(located)
            elif claim_id := self._target(located, claims):
                by_claim.setdefault(claim_id, []).append(located.correction)
        for claim_id, rows in by_claim.items():
            if changed := self._changed(claims.pop(claim_id), rows):
                claims[claim_id] = changed
        for place, added in additions.items():
            self._add(place, added, claims)
        self._confirm(confirmations, claims)
        return sorted(claims.values(), key=lambda claim: claim["raw_start"])

    def overlapping(self, place: Place, claims: Sequence[Row]) -> list[Row]:
        return [claim for claim in claims if (at := self._place(claim))[0] < place[1] and place[0] < at[1]]

    def _place(self, claim: Row) -> Place:
        return self.text.place_of(claim["raw_start"], claim["raw_end"])

    def _target(self, located: Located, claims: dict[str, Row]) -> str | None:
        """A newer extractor may end a claim elsewhere. One that starts elsewhere may be another number."""
        there = self.overlapping(located.place, list(claims.values()))
        if len(there) == 1 and self._place(there[0])[0] == located.place[0]:
            return str(there[0]["claim_id"])
        if there:
            outcome = stale(f"the extractor now reads {' and '.join(repr(c['raw_text']) for c in there)} there")
        else:
            status: Status = "unneeded" if located.correction.action == "drop" else "stale"
            outcome = Outcome(status, "the extractor no longer finds a claim there")
        self.outcomes[located.correction] = outcome
        return None

    def _changed(self, claim: Row, corrections: list[Correction]) -> Row | None:
        """None if it is dropped."""
        if drop := next((correction for correction in corrections if correction.action == "drop"), None):
            self._note(corrections, Outcome("unneeded", f"line {drop.line} drops the claim"))
            self._note([drop], Outcome("applied", applied_to=claim["claim_id"]))
            return None
        given, taken = {}, []
        for name, correction in self._last_by_column(corrections).items():
            old, new = (
                parse_value(name, correction.old_value, may_be_empty=True),
                parse_value(name, correction.new_value),
            )
            if is_same(claim[name], old):
                outcome = Outcome("applied", applied_to=claim["claim_id"])
            elif is_same(claim[name], new):
                outcome = Outcome("unneeded", f"the extractor now gives this {name} by itself", claim["claim_id"])
            else:
                replaced, found = (repr(format_value(value) or "") for value in (old, claim[name]))
                self._note([correction], stale(f"it replaces the {name} {replaced}, but the extractor gives {found}"))
                continue
            self._note([correction], outcome)
            given[name] = new
            taken.append(correction)
        try:
            return self.settled(claim, given) if given else claim
        except ClaimbaseError as error:
            self._note(taken, stale(str(error)))
            return claim

    def _add(self, place: Place, added: list[Located], claims: dict[str, Row]) -> None:
        """A claim that the extractor has come to find there gives way."""
        rows = self._last_by_column([located.correction for located in added])
        given = {name: parse_value(name, row.new_value) for name, row in rows.items()}
        there = self.overlapping(place, list(claims.values()))
        try:
            if not (span := next(filter(None, (one.raw_span for one in added)), self.text.raw_span_at(place))):
                raise ClaimbaseError("the abstract has no such place")
            if any(claim["corrected"] for claim in there):
                raise ClaimbaseError("another correction changes or adds a claim there")
            claim = self.new_claim(span, given)
        except ClaimbaseError as error:
            self._note(list(rows.values()), stale(str(error)))
            return
        for found in there:
            del claims[found["claim_id"]]
        claims[claim["claim_id"]] = claim
        detail = "it takes the place of a claim that the extractor now finds" if there else None
        self._note(list(rows.values()), Outcome("applied", detail, claim["claim_id"]))

    def _confirm(self, confirmations: list[Located], claims: dict[str, Row]) -> None:
        """A corrected claim is checked too, unless it has a confirmation that has lapsed."""
        last: dict[str, Correction] = {}
        for located in reversed(confirmations):
            if not (claim_id := self._target(located, claims)):
                continue
            if (winner := last.setdefault(claim_id, located.correction)) is not located.correction:
                outcome = Outcome("unneeded", f"line {winner.line} confirms the same claim")
            elif changes := reading_changes(parse_reading(winner.old_value), claims[claim_id]):
                outcome = stale(f"the reading has changed since it was confirmed: {changes}")
                claims[claim_id] = claims[claim_id] | {"checked": False}
            else:
                outcome = Outcome("applied", applied_to=claim_id)
                claims[claim_id] = claims[claim_id] | {"checked": True}
            self._note([located.correction], outcome)

    def new_claim(self, span: Span, given: Row) -> Row:
        """The number is parsed where it can be. Raises `ClaimbaseError` if `given` says too little, or cannot hold."""
        claim: Row = {column.name: column.default for column in CLAIMS.columns}
        claim |= {
            "bound": "exact",
            "stance": "result",
            "claim_id": ids.claim_id(ids.abstract_id(self.text.raw_text), *span),
            "raw_start": span[0],
            "raw_end": span[1],
            "raw_text": self.text.raw_text[slice(*span)],
            "sentence": self.text.sentence_around(*span)[0],
            "baseline_keys": [],
            "benchmark_keys": [],
            "context_benchmark_keys": [],
            "confidence": 1.0,
            "row_confidence": 1.0,
            "rule": ADDED_RULE,
        }
        place = self.text.place_of(*span)
        for found, candidate in numbers_of(self.text):
            quantity, kind = candidate.quantity, given.get("kind", candidate.kind)
            is_change = given.get("role") == "change" or kind in _BASIS_OF_KIND
            if self.text.place_of(*found) == place and (values := stored_values(quantity, is_change=is_change)):
                claim["kind"], claim["unit"] = candidate.kind, quantity.unit and quantity.unit.name
                claim["value"], claim["value_high"] = [*values, None][:2]
                claim["uncertainty"] = None if quantity.uncertainty is None else float(quantity.uncertainty)
        return self.settled(claim, given)

    def settled(self, claim: Row, given: Row) -> Row:
        """The claim with the given values, and with the other columns as they follow from those."""
        sentence, (start, end) = self.text.sentence_around(claim["raw_start"], claim["raw_end"])
        texts = dict.fromkeys(PHRASES, sentence) | dict.fromkeys(DISTANT_PHRASES, self.text.plain.text)
        given = given | {name: _as_in(text, given[name]) for name, text in texts.items() if given.get(name)}
        row = claim | given

        def imply(**values: object) -> None:
            row.update({name: value for name, value in values.items() if name not in given})

        if row["kind"] in _BASIS_OF_KIND:
            imply(role="change", basis=_BASIS_OF_KIND[row["kind"]])
        if row["kind"] != "measure":
            imply(unit=None)
        if row["role"] == "level":
            imply(direction=None)
        if row["stance"] != "result":
            imply(owner=None, subject=None)
        elif not row["owner"]:
            imply(owner="own")
        if row["kind"] != "percent":
            imply(count=None, total=None)
        if row["benchmark"]:
            imply(context_benchmark=None)
        if "bound" in given:
            imply(best_case=row["bound"] == "up_to")
        for lead, followers in _FOLLOWERS.items():
            imply(**{k: None if row[lead] is None else v if row[k] is None else row[k] for k, v in followers.items()})
        if missing := [name for name, column in SETTABLE.items() if row[name] is None and not column.nullable]:
            raise ClaimbaseError(f"the claim needs a value for {' and '.join(missing)}")
        if any(row[name] != claim[name] for name in ("family", "direction", "metric")):
            around = sentence[:start][-_AROUND:], sentence[end:][:_AROUND]
            imply(favourable=is_favourable(row["family"], row["direction"], row["metric"] or "", *around))
        if any(row[name] != claim[name] for name in ("value", "unit", "role")) or claim["rule"] == ADDED_RULE:
            imply(**in_base_units(row["value"], row["unit"], is_change=row["role"] == "change"))
        imply(
            **keys_of({name: row[name] for name in PHRASES if name in given or row[name] != claim[name]}, self.aliases)
        )
        if broken := broken_constraints(row):
            raise ClaimbaseError(f"the claim would break the rule that {' and that '.join(broken)}")
        return row | {"corrected": True, "checked": True}

    def _last_by_column(self, corrections: list[Correction]) -> dict[str, Correction]:
        last = {str(correction.column_name): correction for correction in corrections}
        for correction in corrections:
            if (winner := last[str(correction.column_name)]) is not correction:
                self._note([correction], Outcome("unneeded", f"line {winner.line} sets the same column"))
        return last

    def _note(self, corrections: list[Correction], outcome: Outcome) -> None:
        self.outcomes |= dict.fromkeys(corrections, outcome)


def _as_in(sentence: str, phrase: str) -> str:
    """As the sentence spells it, if it has it."""
    found = re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", sentence, re.IGNORECASE)
    return found[0] if found and phrase not in sentence else phrase
