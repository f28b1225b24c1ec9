"""Records to plain text."""

import polars as pl

from claimbase.dedup.fingerprint import fingerprint
from claimbase.dedup.placeholders import is_placeholder
from claimbase.errors import ClaimbaseError
from claimbase.stages.batches import map_batches
from claimbase.tables import NORMALIZED_RECORDS
from claimbase.text.normalize import normalize


def normalize_records(parsed: pl.DataFrame) -> pl.DataFrame:
    """The `normalized_records` table. Input without a single abstract is refused."""
    normalized = map_batches(_normalize_batch, parsed.select("record_id", "raw_text", "reason"))
    if normalized["text"].is_null().all():
        reasons = ", ".join(
            f"{n:,} {reason}" for reason, n in normalized["reason"].value_counts().sort("reason").rows()
        )
        files = parsed["file"].unique().sort()
        where = f"{files[0]} holds" if len(files) == 1 else "The input holds"
        raise ClaimbaseError(
            f"{where} no abstract{f' (skipped: {reasons})' if reasons else ''}. "
            "Export the papers again with their abstracts."
        )
    return normalized


def _normalize_batch(records: pl.DataFrame) -> pl.DataFrame:
    rows = [(record_id, *_normalized(raw_text, reason)) for record_id, raw_text, reason in records.iter_rows()]
    return pl.DataFrame(rows, NORMALIZED_RECORDS.schema, orient="row")


def _normalized(raw_text: str, reason: str | None) -> tuple[object, ...]:
    if reason:
        return None, None, None, reason
    plain = normalize(raw_text)
    if is_placeholder(plain.text):
        return None, None, None, "placeholder"
    return plain.text, list(plain.offset_map), fingerprint(plain.text), None
