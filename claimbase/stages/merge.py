"""Records to abstracts and papers. Only ids and metadata are in memory all at once."""

from collections.abc import Iterator

import polars as pl

from claimbase import ids
from claimbase.batches import batch_spans
from claimbase.corrections.correction import VERSION_ACTIONS
from claimbase.dedup.copies import merge_copies
from claimbase.dedup.versions import link_versions
from claimbase.home import Home
from claimbase.settings import load_settings
from claimbase.shelf import Texts, open_shelf
from claimbase.stages.correcting import version_pairs
from claimbase.stages.corrections import staged_corrections
from claimbase.stages.effort import Effort
from claimbase.staging import Staging
from claimbase.tables import ABSTRACTS, LINKS, NORMALIZED_RECORDS, PARSED_RECORDS, RECORDS

_SOURCES = [PARSED_RECORDS, NORMALIZED_RECORDS]


def build_abstracts(home: Home) -> Effort:
    """Stages `abstracts`, `records` and `links`."""
    staging, prefer = Staging.of(home), load_settings(home).prefer
    corrections = [row for row in staged_corrections(staging) if row.action in VERSION_ACTIONS]
    # Not the whole table, so that correcting a claim costs no linking.
    pairs = sorted((c.action, str(c.abstract_id), str(c.other_abstract_id), str(c.copy_keys)) for c in corrections)
    settings = ids.digest(repr((prefer, pairs)))
    if staging.is_fresh([ABSTRACTS, RECORDS, LINKS], _SOURCES, settings):
        return Effort("records", reused=staging.height(RECORDS), is_rebuilt=False)
    records, abstracts = merge_copies(
        staging.read(PARSED_RECORDS, [name for name in PARSED_RECORDS.schema if name != "raw_text"]),
        staging.read(NORMALIZED_RECORDS, ["fingerprint", "reason"]),
    )
    joins, splits = version_pairs(staging, corrections, records["abstract_id"])
    spans, is_kept = list(batch_spans(records.height)), records["outcome"] == "kept"
    with open_shelf(home.cache) as shelf:
        texts = shelf.put_texts(
            staging.read(NORMALIZED_RECORDS, ["text"], *span)["text"].filter(is_kept.slice(*span)) for span in spans
        )
        abstracts, links = link_versions(
            records, abstracts, prefer, texts=texts, folder=home.cache, joins=joins, splits=splits
        )
        staging.write(ABSTRACTS, _with_texts(abstracts, texts), _SOURCES, settings)
    whole = (records.slice(*span).hstack(staging.read(PARSED_RECORDS, ["raw_text"], *span)) for span in spans)
    staging.write(RECORDS, whole, _SOURCES, settings)
    staging.write(LINKS, [links], _SOURCES, settings)
    return Effort("records", reused=0, computed=records.height)


def _with_texts(abstracts: pl.DataFrame, texts: Texts) -> Iterator[pl.DataFrame]:
    positions = pl.int_range(abstracts.height, eager=True)
    for span in batch_spans(abstracts.height):
        yield abstracts.slice(*span).with_columns(text=texts.gather(positions.slice(*span).to_numpy()))
