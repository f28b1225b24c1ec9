"""What each table must satisfy beyond its declaration. These check our work, never an author's numbers."""

from functools import partial
from itertools import starmap

import polars as pl

from claimbase.claims.constraints import CONSTRAINTS
from claimbase.corrections.correction import ADDED_RULE, VERSION_ACTIONS
from claimbase.reading.fields import PHRASES
from claimbase.tables import (
    ABSTRACTS,
    CLAIM_MATCHES,
    CLAIMS,
    CORRECTIONS,
    FILES,
    LINKS,
    NORMALIZED_RECORDS,
    PARSED_CORRECTIONS,
    PARSED_RECORDS,
    RAW_FILES,
    RECORDS,
)
from expectations.suite import (
    Expect,
    Frames,
    Suite,
    agrees_with_prose,
    at_least,
    holds,
    lookup,
    matches,
    not_empty,
    row_count,
)

_is_skipped = pl.col("reason").is_not_null()
_HASH = matches("sha256", "^[0-9a-f]{64}$", "sha256 is a SHA-256 hash")
_RECORDS_ADD_UP = [
    row_count("the record counts of the files add up", lambda frames: int(frames.column(FILES, "records").sum())),
    holds("each file has as many records as it says", lambda f: pl.len().over("file") == lookup(f, FILES, "records")),
    holds("ordinals count from 1 in each file", pl.col("ordinal") == pl.int_range(1, pl.len() + 1).over("file")),
]


_raw_file = pl.coalesce("archive", "file")


def _has_raw_files_hash(frames: Frames) -> pl.Expr:
    files, hashes = (frames.column(RAW_FILES, name) for name in ("file", "sha256"))
    return pl.col("sha256").eq_missing(_raw_file.replace_strict(files, hashes, default="unlisted"))


def _is_span(frames: Frames) -> pl.Expr:
    length = (pl.col("raw_end") - pl.col("raw_start")).clip(0)
    is_span = pl.col("raw_text") == pl.col("prose").str.slice(pl.col("raw_start"), length)
    return agrees_with_prose(frames, CLAIMS, RECORDS, "raw_text", is_span)


def _is_in_abstract(frames: Frames) -> pl.Expr:
    is_part = pl.col("prose").str.contains(pl.col("sentence"), literal=True)
    return agrees_with_prose(frames, CLAIMS, ABSTRACTS, "text", is_part)


def _agrees_with_abstract(column: str) -> Expect:
    return holds(
        f"{column} is that of the abstract", lambda frames: pl.col(column) == lookup(frames, ABSTRACTS, column)
    )


def _is_share(column: str) -> Expect:
    arguments = {"column": column, "min_value": 0, "max_value": 1}
    return Expect(f"{column} lies between 0 and 1", "ExpectColumnValuesToBeBetween", arguments)


def _is_paper_of(side: str, frames: Frames) -> pl.Expr:
    return pl.col("paper_id") == lookup(frames, ABSTRACTS, "paper_id", side)


def _is_linked_unless_alone(frames: Frames) -> pl.Expr:
    linked = pl.concat([frames.column(LINKS, side) for side in ("abstract_id", "other_abstract_id")])
    return pl.col("paper_id").is_duplicated() == pl.col("abstract_id").is_in(linked.implode())


def _is_verbatim(phrase: str) -> Expect:
    is_part = (pl.col(phrase) != "") & pl.col("sentence").str.contains(pl.col(phrase), literal=True)
    return holds(
        f"{phrase} is verbatim from the sentence unless corrected",
        pl.col(phrase).is_null() | is_part | pl.col("corrected"),
    )


def _is_in_effect(frames: Frames) -> pl.Expr:
    action = pl.col("action")
    is_corrected, rule = (lookup(frames, CLAIMS, column, "applied_to") for column in ("corrected", "rule"))
    is_paper = pl.col("applied_to").is_in(frames.column(ABSTRACTS, "paper_id").implode())
    return (pl.col("status") != "applied") | (
        pl.when(action.is_in(VERSION_ACTIONS))
        .then(is_paper)
        .when(action == "drop")
        .then(rule.is_null() | (rule == ADDED_RULE))
        .otherwise(is_corrected)
    )


def _is_accounted_for(frames: Frames) -> pl.Expr:
    return ~pl.col("corrected") | pl.col("claim_id").is_in(frames.column(CORRECTIONS, "applied_to").implode())


_SUITES = [
    Suite(RAW_FILES, [not_empty(), _HASH]),
    Suite(
        FILES,
        [
            not_empty(),
            holds("every raw file is listed", lambda frames: _raw_file.n_unique() == frames.height(RAW_FILES)),
            holds("sha256 is that of the raw file", _has_raw_files_hash),
            at_least("records", 0, "records is not negative"),
            holds("a file has a format or an error", pl.col("format").is_null() != pl.col("error").is_null()),
            holds("a file with an error has no records", pl.col("error").is_null() | (pl.col("records") == 0)),
        ],
        also_reads=(RAW_FILES,),
    ),
    Suite(
        PARSED_RECORDS,
        [
            *_RECORDS_ADD_UP,
            holds("a record has a text or is skipped", _is_skipped | (pl.col("raw_text") != "")),
            holds("just the skipped records lack a text_id", pl.col("text_id").is_null() == _is_skipped),
        ],
    ),
    Suite(
        NORMALIZED_RECORDS,
        [
            not_empty(),
            row_count("every record is listed", lambda frames: frames.height(PARSED_RECORDS)),
            *(
                holds(f"{column} is null just for skipped records", pl.col(column).is_null() == _is_skipped)
                for column in ("text", "offset_map", "fingerprint")
            ),
            holds("text is one line", _is_skipped | ((pl.col("text") != "") & ~pl.col("text").str.contains(r"[\n\r]"))),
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
            row_count("one abstract per kept record", lambda f: int((f.column(RECORDS, "outcome") == "kept").sum())),
            holds("the record points back", lambda f: pl.col("abstract_id") == lookup(f, RECORDS, "abstract_id")),
            holds("each paper has one primary text", pl.col("is_primary").sum().over("paper_id") == 1),
            holds("text is not empty", pl.col("text") != ""),
            holds("just the texts of papers with several have a link", _is_linked_unless_alone),
        ],
        also_reads=(LINKS,),
    ),
    Suite(
        LINKS,
        [
            *(
                holds(f"paper_id is that of {side}", partial(_is_paper_of, side))
                for side in ("abstract_id", "other_abstract_id")
            ),
            holds("the lower id comes first", pl.col("abstract_id") < pl.col("other_abstract_id")),
            holds(
                "just the links by identifier name one",
                pl.col("evidence").is_in(["correction", "title", "text"]) == pl.col("identifier").is_null(),
            ),
            holds(
                "a link by title has titles", (pl.col("evidence") != "title") | pl.col("title_similarity").is_not_null()
            ),
            _is_share("similarity"),
            _is_share("title_similarity"),
        ],
    ),
    Suite(
        CLAIM_MATCHES,
        [
            holds("claim_id is in a primary version", lambda f: lookup(f, CLAIMS, "is_primary")),
            holds("other_claim_id is not", lambda f: ~lookup(f, CLAIMS, "is_primary", "other_claim_id")),
            holds(
                "both are claims of one paper",
                lambda f: lookup(f, CLAIMS, "paper_id") == lookup(f, CLAIMS, "paper_id", "other_claim_id"),
            ),
            holds("a claim has one match in the primary version", pl.col("other_claim_id").is_unique()),
            _is_share("similarity"),
        ],
    ),
    Suite(
        CLAIMS,
        [
            *map(_agrees_with_abstract, ("record_id", "paper_id", "is_primary")),
            at_least("raw_start", 0, "raw_start is not negative"),
            holds("raw_text is its span of the record", _is_span),
            holds(
                "the span is as long as raw_text, and not empty",
                (pl.col("raw_end") - pl.col("raw_start") == pl.col("raw_text").str.len_chars())
                & (pl.col("raw_text") != ""),
            ),
            holds("sentence is part of the abstract", _is_in_abstract),
            _is_share("confidence"),
            *starmap(holds, CONSTRAINTS.items()),
            *map(_is_verbatim, PHRASES),
            holds("a corrected claim has a correction", _is_accounted_for),
        ],
        also_reads=(CORRECTIONS,),
    ),
    Suite(
        PARSED_CORRECTIONS,
        [holds("a correction names a claim or an abstract", pl.coalesce("claim_id", "abstract_id").is_not_null())],
    ),
    Suite(
        CORRECTIONS,
        [
            row_count("every correction is listed", lambda frames: frames.height(PARSED_CORRECTIONS)),
            holds("an applied correction shows in the dataset", _is_in_effect),
            holds("any other says why", (pl.col("status") == "applied") | pl.col("detail").is_not_null()),
        ],
        also_reads=(PARSED_CORRECTIONS, ABSTRACTS, CLAIMS),
    ),
]
SUITES = {suite.table.name: suite for suite in _SUITES}
