"""What each table must satisfy beyond its declaration. These check our work, never an author's numbers."""

import polars as pl

from claimbase.tables import ABSTRACTS, CLAIMS, FILES, NORMALIZED_RECORDS, PARSED_RECORDS, RAW_FILES, RECORDS
from expectations.suite import Expect, Frames, Suite, at_least, holds, lookup, matches, not_empty, row_count

_is_skipped = pl.col("reason").is_not_null()
_HASH = matches("sha256", "^[0-9a-f]{64}$", "sha256 is a SHA-256 hash")
_RECORDS_ADD_UP = [
    row_count("the record counts of the files add up", lambda frames: int(frames[FILES.name]["records"].sum())),
    holds("each file has as many records as it says", lambda f: pl.len().over("file") == lookup(f, FILES, "records")),
    holds("ordinals count from 1 in each file", pl.col("ordinal") == pl.int_range(1, pl.len() + 1).over("file")),
]


def _span(frames: Frames) -> pl.Expr:
    length = (pl.col("raw_end") - pl.col("raw_start")).clip(0)
    return lookup(frames, RECORDS, "raw_text").str.slice(pl.col("raw_start"), length)


def _agrees_with_abstract(column: str) -> Expect:
    return holds(
        f"{column} is that of the abstract", lambda frames: pl.col(column) == lookup(frames, ABSTRACTS, column)
    )


_SUITES = [
    Suite(RAW_FILES, [not_empty(), _HASH]),
    Suite(
        FILES,
        [
            not_empty(),
            row_count("every raw file is listed", lambda frames: frames[RAW_FILES.name].height),
            holds(
                "sha256 is that of the raw file", lambda f: pl.col("sha256").eq_missing(lookup(f, RAW_FILES, "sha256"))
            ),
            at_least("records", 0, "records is not negative"),
            holds("a file has a format or an error", pl.col("format").is_null() != pl.col("error").is_null()),
            holds("a file with an error has no records", pl.col("error").is_null() | (pl.col("records") == 0)),
        ],
        also_reads=(RAW_FILES,),
    ),
    Suite(
        PARSED_RECORDS,
        [*_RECORDS_ADD_UP, holds("a record has a text or is skipped", _is_skipped | (pl.col("raw_text") != ""))],
    ),
    Suite(
        NORMALIZED_RECORDS,
        [
            not_empty(),
            row_count("every record is listed", lambda frames: frames[PARSED_RECORDS.name].height),
            *(
                holds(f"{column} is null just for skipped records", pl.col(column).is_null() == _is_skipped)
                for column in ("text", "offset_map", "fingerprint")
            ),
            holds("text is one line", _is_skipped | pl.col("text").str.contains(r"^[^\n\r]+$")),
        ],
    ),
    Suite(
        RECORDS,
        [
            not_empty(),
            *_RECORDS_ADD_UP,
            holds("just the skipped records have a reason", (pl.col("outcome") == "skipped") == _is_skipped),
            holds("just the skipped records lack an abstract", pl.col("abstract_id").is_null() == _is_skipped),
            holds(
                "a record is kept just if it is its abstract's survivor",
                lambda frames: (
                    (pl.col("outcome") == "kept")
                    == pl.col("record_id").eq_missing(lookup(frames, ABSTRACTS, "record_id"))
                ),
            ),
        ],
    ),
    Suite(
        ABSTRACTS,
        [
            not_empty(),
            row_count("one abstract per kept record", lambda f: int((f[RECORDS.name]["outcome"] == "kept").sum())),
            holds("the record points back", lambda f: pl.col("abstract_id") == lookup(f, RECORDS, "abstract_id")),
            holds("each paper has one primary text", pl.col("is_primary").sum().over("paper_id") == 1),
            holds("text is not empty", pl.col("text") != ""),
        ],
    ),
    Suite(
        CLAIMS,
        [
            *map(_agrees_with_abstract, ("record_id", "paper_id", "is_primary")),
            at_least("raw_start", 0, "raw_start is not negative"),
            holds("raw_text is its span of the record", lambda frames: pl.col("raw_text") == _span(frames)),
            holds(
                "the span is as long as raw_text, and not empty",
                (pl.col("raw_end") - pl.col("raw_start") == pl.col("raw_text").str.len_chars())
                & (pl.col("raw_text") != ""),
            ),
            holds(
                "sentence is part of the abstract",
                lambda frames: lookup(frames, ABSTRACTS, "text").str.contains(pl.col("sentence"), literal=True),
            ),
            Expect(
                "a range runs from low to high",
                "ExpectColumnPairValuesAToBeGreaterThanB",
                {"column_A": "value_high", "column_B": "value", "ignore_row_if": "either_value_is_missing"},
            ),
            at_least("uncertainty", 0, "uncertainty is not negative"),
            holds("just the measures have a unit", (pl.col("kind") == "measure") == pl.col("unit").is_not_null()),
        ],
    ),
]
SUITES = {suite.table.name: suite for suite in _SUITES}
