"""Finds what the corrections name among the staged tables, for the stages that apply them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field

import polars as pl

from claimbase.cache.batches import batch_spans
from claimbase.corrections.anchors import GONE, Copies, Located, claim_spans, copy_keys_of, lacks_span, span_of
from claimbase.corrections.claims import Corrector
from claimbase.extraction.names.aliases import Aliases
from claimbase.schema.correction import VERSION_ACTIONS, Correction, Outcome, stale
from claimbase.schema.tables import CLAIMS, CORRECTIONS, NORMALIZED_RECORDS, PARSED_RECORDS, RECORDS
from claimbase.stages.read_corrections import staged_corrections
from claimbase.stages.store import Staging
from claimbase.text.places import PlacedText, Span

Pairs = list[tuple[str, str]]


def version_pairs(staging: Staging, corrections: Sequence[Correction], survivors: pl.Series) -> tuple[Pairs, Pairs]:
    """The abstracts to join, and those to split. `survivors` has the `abstract_id` of each parsed record."""
    pairs: dict[str, Pairs] = {action: [] for action in VERSION_ACTIONS}
    if corrections:
        copies = Copies(copy_keys_of(corrections), _survivors(staging, corrections, survivors))
        for correction in corrections:
            one, other = copies.versions(correction)
            pairs[correction.action] += [(one, other)] if one and other else []
    return pairs["join"], pairs["split"]


@dataclass(slots=True)
class ClaimCorrections:
    """Corrects claims as they stream by, and then tells what became of each correction."""

    corrections: list[Correction]
    abstracts: pl.DataFrame
    """The columns that claims take from their abstract."""
    aliases: Aliases
    copies: Copies
    located: dict[str, list[Located]] = field(default_factory=dict)
    outcomes: dict[Correction, Outcome] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        staging: Staging,
        abstracts: pl.DataFrame,
        aliases: Aliases,
        extracted: Callable[[], Iterable[pl.DataFrame]],
    ) -> "ClaimCorrections":
        corrections = staged_corrections(staging)
        copies = _copies(staging, corrections, extracted) if corrections else Copies({}, {})
        self = cls(corrections, abstracts, aliases, copies)
        for correction in corrections:
            if correction.action not in VERSION_ACTIONS:
                if isinstance(found := copies.locate(correction), Located):
                    self.located.setdefault(found.abstract_id, []).append(found)
                else:
                    self.outcomes[correction] = found
        return self

    def touch(self, abstracts: pl.DataFrame) -> bool:
        return abstracts["abstract_id"].is_in(list(self.located)).any()

    def apply(self, abstracts: pl.DataFrame, claims: pl.DataFrame) -> pl.DataFrame:
        """`claims` are those of this batch of abstracts."""
        is_touched = pl.col("abstract_id").is_in(list(self.located))
        if (touched := abstracts.filter(is_touched)).is_empty():
            return claims
        extracted, rows = claims.filter(is_touched).rows_by_key("abstract_id", named=True), []
        for abstract in touched.iter_rows(named=True):
            key = abstract["abstract_id"]
            corrector = Corrector(PlacedText(self.copies.raw_texts[key]), self.aliases, self.outcomes)
            rows += [claim | abstract for claim in corrector.correct(extracted.get(key, []), self.located[key])]
        whole = pl.concat([CLAIMS.conform(claims.filter(~is_touched)), pl.DataFrame(rows, CLAIMS.schema)])
        return abstracts.select("abstract_id").join(whole, on="abstract_id", maintain_order="left_right")

    def table(self) -> pl.DataFrame:
        """`corrections`, once all claims have gone by."""
        versions = {c: self.copies.versions(c) for c in self.corrections if c.action in VERSION_ACTIONS}
        named = self.abstracts.filter(pl.col("abstract_id").is_in([a for pair in versions.values() for a in pair if a]))
        papers = dict(named.select("abstract_id", "paper_id").iter_rows())
        outcomes = self.outcomes | {c: _version_outcome(c, *pair, papers) for c, pair in versions.items()}
        return pl.DataFrame([asdict(c) | asdict(outcomes[c]) for c in self.corrections], CORRECTIONS.schema)


def _version_outcome(correction: Correction, one: str | None, other: str | None, papers: dict[str, str]) -> Outcome:
    is_join = correction.action == "join"
    if not (one and other):
        return stale(GONE)
    if one == other:
        return Outcome("unneeded" if is_join else "stale", "the two are copies of one text")
    if (papers[one] == papers[other]) == is_join:
        return Outcome("applied", applied_to=papers[one])
    return stale("a split keeps the two apart" if is_join else "the abstracts were linked before it was made")


def _survivors(
    staging: Staging, corrections: Sequence[Correction], survivors: pl.Series, more: Iterable[str] = ()
) -> dict[str, str]:
    """For the texts and fingerprints that the corrections name, and for `more`."""
    wanted = {*more, *(key.fingerprint for key in copy_keys_of(corrections).values())}
    wanted |= {text_id for c in corrections for text_id in (c.abstract_id, c.other_abstract_id) if text_id}
    found: dict[str, str] = {}
    records = staging.read(PARSED_RECORDS, ["record_id", "text_id"]).with_columns(survivors)
    in_normalized = staging.positions(NORMALIZED_RECORDS, records["record_id"])
    records = records.hstack(staging.read(NORMALIZED_RECORDS, ["fingerprint"])[in_normalized])
    for column in ("text_id", "fingerprint"):
        pairs = records.select(column, survivors.name)
        found |= dict(pairs.filter(pl.col(column).is_in(list(wanted))).drop_nulls().iter_rows())
    return found


def _copies(
    staging: Staging, corrections: Sequence[Correction], extracted: Callable[[], Iterable[pl.DataFrame]]
) -> Copies:
    in_records = staging.positions(RECORDS, staging.read(PARSED_RECORDS, ["record_id"]).to_series())
    by_record = staging.read(RECORDS, ["abstract_id"]).to_series().gather(in_records)
    spans = _spans(staging, corrections, by_record, extracted)
    survivors = _survivors(staging, corrections, by_record, [text_id for text_id, _ in spans.values()])
    is_wanted = staging.read(PARSED_RECORDS, ["text_id"]).to_series().is_in([*survivors, *survivors.values()])
    return Copies(copy_keys_of(corrections), survivors, dict(_raw_texts(staging, is_wanted)), spans)


def _spans(
    staging: Staging,
    corrections: Sequence[Correction],
    by_record: pl.Series,
    extracted: Callable[[], Iterable[pl.DataFrame]],
) -> dict[str, tuple[str, Span]]:
    """For claims that are named by id alone: from another row, from the claims, or from the copies that lost."""
    spans = {c.claim_id: (str(c.abstract_id), span) for c in corrections if c.claim_id and (span := span_of(c))}
    missing = {str(c.claim_id) for c in corrections if lacks_span(c)}.difference(spans)
    with_claims = [by_record.clear()]
    for claims in extracted() if missing else ():
        with_claims.append(claims["abstract_id"])
        found = claims.filter(pl.col("claim_id").is_in(list(missing)))
        rows = found.select("claim_id", "abstract_id", "raw_start", "raw_end").iter_rows()
        spans |= {claim_id: (text_id, (start, end)) for claim_id, text_id, start, end in rows}
    if missing := missing.difference(spans):
        text_ids = staging.read(PARSED_RECORDS, ["text_id"]).to_series()
        has_lost = (text_ids != by_record) & by_record.is_in(pl.concat(with_claims).implode())
        for _, raw_text in _raw_texts(staging, has_lost):
            spans |= {claim_id: span for claim_id, span in claim_spans(raw_text).items() if claim_id in missing}
    return spans


def _raw_texts(staging: Staging, is_wanted: pl.Series) -> Iterator[tuple[str, str]]:
    """The id and raw text of each wanted record."""
    for span in batch_spans(len(is_wanted)):
        if (wanted := is_wanted.slice(*span)).any():
            yield from staging.read(PARSED_RECORDS, ["text_id", "raw_text"], *span).filter(wanted).iter_rows()
