"""Turns what a person asks for into rows of corrections.csv, and tries them before they are written."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property

from filelock import FileLock

from claimbase.corrections.anchors import Located, claim_id_of, copy_key
from claimbase.corrections.claims import Corrector, Row
from claimbase.corrections.file import CorrectionsFile
from claimbase.corrections.lookup import Abstract, Lookup
from claimbase.corrections.numbers import find_written
from claimbase.corrections.readings import format_reading, reading_changes
from claimbase.corrections.values import SETTABLE, format_value
from claimbase.extraction.extractor import Extractor
from claimbase.extraction.names.keys import KEY_COLUMNS
from claimbase.home import Home
from claimbase.home.settings import extractor_paths, load_settings
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.schema import ids
from claimbase.schema.claim import Claim
from claimbase.schema.correction import VERSION_ACTIONS, Action, Correction
from claimbase.text.places import Span
from claimbase.warehouse.query import connect
from claimbase.warehouse.releases import demand_known_format

_DERIVED = ("favourable", *KEY_COLUMNS)


@dataclass(frozen=True, slots=True)
class Change:
    """A claim as it was and as it will be; None where there is none."""

    before: Row | None
    after: Row | None


@contextmanager
def recording(home: Home) -> Iterator["Recorder"]:
    """It has a lock of its own, so that correcting need not wait for a run."""
    demand_known_format(home)
    home.demand_writable()
    with connect(home) as connection, FileLock(home.root / ".corrections-lock"):
        file = CorrectionsFile.read(home.corrections_file, load_settings(home).encoding)
        yield Recorder(home, file, Lookup(home, connection, file.corrections))


@dataclass(frozen=True)
class Recorder:
    """Ids are those of the current release. Each method writes the file, or raises `ClaimbaseError` and does not."""

    home: Home
    file: CorrectionsFile
    lookup: Lookup

    def set(self, claim_id: str, values: Mapping[str, object], reason: str) -> Change:
        abstract, span = self.lookup.claim(claim_id)
        earlier = self._rows_at(abstract, span)
        confirmations = [row for row in earlier if row.action == "confirm"]
        replaced = [*confirmations, *(row for row in earlier if row.column_name in values)]
        if any(row.action == "add" for row in earlier):
            rows = _rows("add", abstract, span, reason, values)
        elif drops := [row for row in earlier if row.action == "drop"]:
            raise ClaimbaseError(f"Line {drops[0].line} of {self.file.path} drops {claim_id}. Use --undo first.")
        else:
            claim = self._extracted_at(abstract, span)
            rows = _rows("set", abstract, (claim["raw_start"], claim["raw_end"]), reason, values, claim)
        with self.file.editing():
            change = self._write(abstract, span, replaced, rows)
            if confirmations and change.before and change.before["checked"] and change.after:
                self._confirm(abstract, span, change.after, confirmations[-1].reason)
        return change

    def confirm(self, claim_id: str, reason: str, seen: Row | None = None, mended: Row | None = None) -> Change:
        """Refused unless the claim will read as the person has `seen` it, apart from what they have `mended`.

        By default they have seen it in the release, with what the file has set since.
        """
        abstract, span = self.lookup.claim(claim_id)
        if len(claims := self._claims_at(abstract, span, self.file.corrections)) != 1:
            raise ClaimbaseError(
                f"{claim_id} is dropped (--undo takes that back), or the extractor no longer finds it."
            )
        wanted = claims[0] | (seen or ({} if claims[0]["corrected"] else self.lookup.reading(claim_id)))
        with self.file.editing():
            if mended:
                claims[0] = self.set(claim_id, mended, reason).after or claims[0]
                wanted = Corrector(abstract.text, self._extractor.aliases).settled(wanted, mended)
            if changes := reading_changes(wanted, claims[0]):
                raise ClaimbaseError(f"{claim_id} now reads otherwise: {changes}. Run claimbase, and look at it again.")
            return self._confirm(abstract, span, claims[0], reason)

    def drop(self, claim_id: str, reason: str) -> Change:
        abstract, span = self.lookup.claim(claim_id)
        earlier = self._rows_at(abstract, span)
        if any(row.action == "add" for row in earlier) and not self._claims_at(abstract, span, []):
            return self._write(abstract, span, earlier, [])
        claim = self._extracted_at(abstract, span)
        row = _anchored("drop", abstract, (claim["raw_start"], claim["raw_end"]), reason)
        return self._write(abstract, span, earlier, [replace(row, old_value=claim["raw_text"])])

    def add(self, any_id: str, written: str, occurrence: int | None, values: Row, reason: str) -> Change:
        abstract = self.lookup.abstract(any_id)
        span = _chosen(abstract, written, occurrence)
        if there := self._claims_at(abstract, span, self.file.corrections):
            raise ClaimbaseError(f"{there[0]['raw_text']!r} is the claim {there[0]['claim_id']} already. Use --set.")
        try:
            claim = Corrector(abstract.text, self._extractor.aliases).new_claim(span, values)
        except ClaimbaseError as error:
            raise ClaimbaseError(f"Cannot add {written!r}: {error}. Give values with --set COLUMN=VALUE.") from error
        # All is spelled out, so that a later parser cannot change it.
        stated = {n: claim[n] for n in SETTABLE if n in values or (claim[n] is not None and n not in _DERIVED)}
        earlier = [row for row in self._rows_at(abstract, span) if row.action != "drop"]
        return self._write(abstract, span, earlier, _rows("add", abstract, span, reason, stated))

    def join(self, any_id: str, other_id: str, reason: str) -> None:
        one, other = self.lookup.abstract(any_id), self.lookup.abstract(other_id)
        if one.id == other.id:
            raise ClaimbaseError(f"{any_id} and {other_id} are the same text, {one.id}.")
        self._write_versions("join", one, [other], reason)

    def split(self, any_id: str, reason: str) -> int:
        """From how many other versions."""
        one = self.lookup.abstract(any_id)
        if not (others := self.lookup.other_versions(one)):
            raise ClaimbaseError(f"{one.id} is the only version of its paper.")
        self._write_versions("split", one, others, reason)
        return len(others)

    def undo(self, any_id: str) -> int:
        """Removes the rows of a claim, or the joins and splits of an abstract. Gives their number."""
        rows = {row for row in self.file.corrections if claim_id_of(row) == any_id}
        rows |= {row for row in self._version_rows if any_id in (row.abstract_id, row.other_abstract_id)}
        if self.lookup.abstract_id(any_id):
            if any_id.startswith("c"):
                rows.update(self._rows_at(*self.lookup.claim(any_id)))
            else:
                abstract = self.lookup.abstract(any_id)
                rows |= {row for row in self._version_rows if abstract.id in abstract.copies.versions(row)}
        if not rows:
            raise ClaimbaseError(f"{self.file.path} has no correction of {any_id}.")
        self.file.write(remove=rows)
        return len(rows)

    @cached_property
    def _extractor(self) -> Extractor:
        return Extractor.load(**extractor_paths(self.home))

    @cached_property
    def _extract(self) -> Callable[[str], list[Claim]]:
        return cache(self._extractor.extract)

    def _confirm(self, abstract: Abstract, span: Span, claim: Row, reason: str) -> Change:
        row = _anchored("confirm", abstract, (claim["raw_start"], claim["raw_end"]), reason)
        earlier = [row for row in self._rows_at(abstract, span) if row.action == "confirm"]
        return self._write(abstract, span, earlier, [replace(row, old_value=format_reading(claim))])

    @property
    def _version_rows(self) -> list[Correction]:
        return [row for row in self.file.corrections if row.action in VERSION_ACTIONS]

    def _rows_at(self, abstract: Abstract, span: Span) -> list[Correction]:
        first, last = abstract.text.place_of(*span)
        located = _located(abstract, self.file.corrections)
        return [one.correction for one in located if one.place[0] < last and first < one.place[1]]

    def _claims_at(
        self, abstract: Abstract, span: Span, rows: Sequence[Correction], corrector: Corrector | None = None
    ) -> list[Row]:
        """As a run would leave them after these rows."""
        corrector = corrector or Corrector(abstract.text, self._extractor.aliases)
        extracted = [asdict(c) | {"corrected": False} for c in self._extract(abstract.text.raw_text)]
        claims = corrector.correct(extracted, _located(abstract, rows))
        return corrector.overlapping(abstract.text.place_of(*span), claims)

    def _extracted_at(self, abstract: Abstract, span: Span) -> Row:
        if len(claims := self._claims_at(abstract, span, [])) != 1:
            raise ClaimbaseError("Today's extractor reads this number otherwise than the release. Run claimbase first.")
        return claims[0]

    def _write(self, abstract: Abstract, span: Span, remove: list[Correction], add: list[Correction]) -> Change:
        before = self._claims_at(abstract, span, self.file.corrections)
        corrector = Corrector(abstract.text, self._extractor.aliases)
        rows = [*(row for row in self.file.corrections if row not in remove), *add]
        after = self._claims_at(abstract, span, rows, corrector)
        for row in add:
            if (outcome := corrector.outcomes[row]).status == "stale":
                raise ClaimbaseError(f"The correction cannot apply: {outcome.detail}.")
        self.file.write(remove=remove, add=add)
        return Change(before[0] if before else None, after[0] if after else None)

    def _write_versions(self, action: Action, one: Abstract, others: list[Abstract], reason: str) -> None:
        """The newest word on two texts replaces the earlier ones."""
        earlier = [
            row
            for row in self._version_rows
            if one.id in one.copies.versions(row) and any(other.id in other.copies.versions(row) for other in others)
        ]
        rows = [
            Correction(
                action=action,
                reason=reason,
                sentence=one.text.sentence_around(0, 1)[0],
                abstract_id=one.id,
                other_abstract_id=other.id,
                copy_keys=f"{copy_key(one.text)} {copy_key(other.text)}",
            )
            for other in others
        ]
        self.file.write(remove=earlier, add=rows)


def _located(abstract: Abstract, rows: Sequence[Correction]) -> list[Located]:
    copies = abstract.copies
    # Most rows are plainly of other abstracts, and locating takes longer.
    near = (
        r for r in rows if not r.claim_id or r.claim_id in copies.spans or copies.survivor(r.abstract_id, r.claim_id)
    )
    found = (copies.locate(row) for row in near if row.action not in VERSION_ACTIONS)
    return [located for located in found if isinstance(located, Located)]


def _anchored(action: Action, abstract: Abstract, span: Span, reason: str) -> Correction:
    return Correction(
        action=action,
        claim_id=ids.claim_id(abstract.id, *span),
        reason=reason,
        raw_text=abstract.text.raw_text[slice(*span)],
        sentence=abstract.text.sentence_around(*span)[0],
        abstract_id=abstract.id,
        raw_start=span[0],
        raw_end=span[1],
        copy_keys=copy_key(abstract.text, span),
    )


def _rows(
    action: Action, abstract: Abstract, span: Span, reason: str, values: Mapping[str, object], old: Row | None = None
) -> list[Correction]:
    row = _anchored(action, abstract, span, reason)
    return [
        replace(row, column_name=name, old_value=format_value(old[name] if old else None), new_value=format_value(new))
        for name, new in values.items()
    ]


def _chosen(abstract: Abstract, written: str, occurrence: int | None) -> Span:
    if not (spans := find_written(abstract.text, written)):
        raise ClaimbaseError(
            f"The abstract {abstract.id} does not have {written!r}. Give the number as it stands there."
        )
    if (occurrence or 1) > len(spans) or (len(spans) > 1 and not occurrence):
        lines = [f"The abstract has {written!r} here. Choose with --occurrence N."]
        for number, span in enumerate(spans, 1):
            sentence, (start, end) = abstract.text.sentence_around(*span)
            lines.append(f"  {number}: {sentence[:start][-50:]}[{sentence[start:end]}]{sentence[end:][:50]}")
        raise ClaimbaseError("\n".join(lines))
    return spans[(occurrence or 1) - 1]
