"""What each table must satisfy beyond its declaration. These check our work, never an author's numbers."""

from itertools import starmap

import polars as pl

from claimbase.schema.claim import DISTANT_PHRASES, PHRASES
from claimbase.schema.constraints import KEY_CONSTRAINTS, RULES, null, null_just_if
from claimbase.schema.correction import ADDED_RULE, VERSION_ACTIONS
from claimbase.schema.tables import (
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
    each_row,
    has_text,
    holds,
    lookup,
    matches,
    not_empty,
    obeys,
    row_count,
    unique,
    where,
)

_SKIPPED = null("reason", False)
_WITHOUT_IDENTIFIER = ("correction", "title", "text")
_HASH = matches("sha256", "^[0-9a-f]{64}$", "sha256 is a SHA-256 hash")
_RECORDS_ADD_UP = [
    row_count("the record counts of the files add up", lambda frames: int(frames.column(FILES, "records").sum())),
    unique("no two records have the same position in a file", "file", "ordinal"),
    at_least("ordinal", 1, "ordinals count from 1"),
    each_row(
        "no ordinal exceeds its file's count of records", lambda f: pl.col("ordinal") <= lookup(f, FILES, "records")
    ),
]
_raw_file = pl.coalesce("archive", "file")


def _has_raw_files_hash(frames: Frames) -> pl.Expr:
    files, hashes = (frames.column(RAW_FILES, name) for name in ("file", "sha256"))
    return pl.col("sha256").eq_missing(_raw_file.replace_strict(files, hashes, default="unlisted"))


def _is_span(frames: Frames) -> pl.Expr:
    length = (pl.col("raw_end") - pl.col("raw_start")).clip(0)
    is_span = pl.col("raw_text") == pl.col("prose").str.slice(pl.col("raw_start"), length)
    is_span &= pl.col("raw_text").str.len_chars() == length
    return agrees_with_prose(frames, CLAIMS, RECORDS, "raw_text", is_span)


def _is_in_abstract(frames: Frames) -> pl.Expr:
    is_part = pl.col("prose").str.contains(pl.col("sentence"), literal=True)
    return agrees_with_prose(frames, CLAIMS, ABSTRACTS, "text", is_part)


def _agrees_with_abstract(column: str) -> Expect:
    return each_row(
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
    def stands_in(column: str) -> pl.Expr:
        is_part = (pl.col(phrase) != "") & pl.col(column).str.contains(pl.col(phrase), literal=True)
        return pl.col(phrase).is_null() | is_part | pl.col("corrected")

    if phrase in DISTANT_PHRASES:
        return each_row(
            f"{phrase} is verbatim from the abstract unless corrected",
            lambda frames: agrees_with_prose(frames, CLAIMS, ABSTRACTS, "text", stands_in("prose")),
        )
    return each_row(f"{phrase} is verbatim from the sentence unless corrected", stands_in("sentence"))


def _is_in_effect(frames: Frames) -> pl.Expr:
    action = pl.col("action")
    is_corrected, is_checked, rule = (lookup(frames, CLAIMS, c, "applied_to") for c in ("corrected", "checked", "rule"))
    is_paper = pl.col("applied_to").is_in(frames.column(ABSTRACTS, "paper_id").implode())
    return (pl.col("status") != "applied") | (
        pl.when(action.is_in(VERSION_ACTIONS))
        .then(is_paper)
        .when(action == "drop")
        .then(rule.is_null() | (rule == ADDED_RULE))
        .when(action == "confirm")
        .then(is_checked)
        .otherwise(is_corrected)
    )


def _is_accounted_for(mark: str) -> Expect:
    return holds(
        f"a {mark} claim has a correction",
        lambda frames: ~pl.col(mark) | pl.col("claim_id").is_in(frames.column(CORRECTIONS, "applied_to").implode()),
    )


_SUITES = [
    Suite(RAW_FILES, [not_empty(), _HASH]),
    Suite(
        FILES,
        [
            not_empty(),
            holds("every raw file is listed", lambda frames: _raw_file.n_unique() == frames.height(RAW_FILES)),
            holds("sha256 is that of the raw file", _has_raw_files_hash),
            at_least("records", 0, "records is not negative"),
            *obeys("a file has either a format or an error", null_just_if("format", null("error", False))),
            *obeys("a file with an error has no records", [(("records", "==", 0), null("error", False))]),
        ],
        also_reads=(RAW_FILES,),
    ),
    Suite(
        PARSED_RECORDS,
        [
            *_RECORDS_ADD_UP,
            *obeys("a record that is not skipped has a text", [(null("raw_text", False), null("reason"))]),
            where(has_text("raw_text", "a record that is not skipped has a text"), null("reason")),
            *obeys("skipped records lack a text_id, and no others", null_just_if("text_id", _SKIPPED)),
        ],
    ),
    Suite(
        NORMALIZED_RECORDS,
        [
            not_empty(),
            row_count("every record is listed", lambda frames: frames.height(PARSED_RECORDS)),
            *(
                expect
                for column in ("text", "offset_map", "fingerprint")
                for expect in obeys(f"skipped records lack {column}, and no others", null_just_if(column, _SKIPPED))
            ),
            has_text("text", "text is not empty"),
            Expect("text is one line", "ExpectColumnValuesToNotMatchRegex", {"column": "text", "regex": r"[\n\r]"}),
        ],
    ),
    Suite(
        RECORDS,
        [
            not_empty(),
            *_RECORDS_ADD_UP,
            *obeys(
                "skipped records have a reason, and no others", null_just_if("reason", ("outcome", "!=", "skipped"))
            ),
            *obeys("skipped records lack an abstract, and no others", null_just_if("abstract_id", _SKIPPED)),
            each_row(
                "the kept records are those that their abstracts name",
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
            row_count(
                "there is one abstract for each kept record",
                lambda frames: int((frames.column(RECORDS, "outcome") == "kept").sum()),
            ),
            each_row(
                "an abstract's record names that abstract",
                lambda frames: pl.col("abstract_id") == lookup(frames, RECORDS, "abstract_id"),
            ),
            where(unique("no paper has two primary versions", "paper_id"), ("is_primary", "==", True)),
            holds("each paper has a primary version", pl.col("is_primary").any().over("paper_id")),
            holds("the versions of a paper agree on retracted", pl.col("retracted").n_unique().over("paper_id") == 1),
            has_text("text", "text is not empty"),
            holds("a text has a link if its paper has other versions, and only then", _is_linked_unless_alone),
        ],
        also_reads=(LINKS,),
    ),
    Suite(
        LINKS,
        [
            each_row(
                "each link joins two versions of the same paper",
                lambda frames: _is_paper_of("abstract_id", frames) & _is_paper_of("other_abstract_id", frames),
            ),
            unique("two versions have one link at most", "abstract_id", "other_abstract_id"),
            *obeys("the lower id comes first", [(("other_abstract_id", "above", "abstract_id"),)]),
            *obeys(
                "links by an identifier name it, and no others name one",
                [
                    *((null("identifier"), ("evidence", "==", evidence)) for evidence in _WITHOUT_IDENTIFIER),
                    (null("identifier", False), *(("evidence", "!=", evidence) for evidence in _WITHOUT_IDENTIFIER)),
                ],
            ),
            *obeys("a link by title has titles", [(null("title_similarity", False), ("evidence", "==", "title"))]),
            _is_share("similarity"),
            _is_share("title_similarity"),
        ],
    ),
    Suite(
        CLAIM_MATCHES,
        [
            each_row("claim_id is in a primary version", lambda f: lookup(f, CLAIMS, "is_primary")),
            each_row(
                "other_claim_id is in another version", lambda f: ~lookup(f, CLAIMS, "is_primary", "other_claim_id")
            ),
            each_row(
                "each match joins two claims of the same paper",
                lambda f: lookup(f, CLAIMS, "paper_id") == lookup(f, CLAIMS, "paper_id", "other_claim_id"),
            ),
            unique("a claim has one match at most in the primary version", "other_claim_id"),
            _is_share("similarity"),
        ],
    ),
    Suite(
        CLAIMS,
        [
            *map(_agrees_with_abstract, ("record_id", "paper_id", "is_primary")),
            unique("no two claims have the same span of an abstract", "abstract_id", "raw_start", "raw_end"),
            at_least("raw_start", 0, "raw_start is not negative"),
            *obeys("a span ends after it starts", [(("raw_end", "above", "raw_start"),)]),
            each_row("raw_text is its span of the record", _is_span),
            each_row("sentence is part of the abstract", _is_in_abstract),
            _is_share("confidence"),
            _is_share("row_confidence"),
            *(expect for description, rules in RULES.items() for expect in obeys(description, rules)),
            *starmap(each_row, KEY_CONSTRAINTS.items()),
            *map(_is_verbatim, PHRASES),
            *map(_is_accounted_for, ("corrected", "checked")),
        ],
        also_reads=(CORRECTIONS,),
    ),
    Suite(
        PARSED_CORRECTIONS,
        [*obeys("a correction names a claim or an abstract", [(null("abstract_id", False), null("claim_id"))])],
    ),
    Suite(
        CORRECTIONS,
        [
            row_count("every correction is listed", lambda frames: frames.height(PARSED_CORRECTIONS)),
            holds("an applied correction shows in the dataset", _is_in_effect),
            *obeys("a correction that is not applied says why", [(null("detail", False), ("status", "!=", "applied"))]),
        ],
        also_reads=(PARSED_CORRECTIONS, ABSTRACTS, CLAIMS),
    ),
]
SUITES = {suite.table.name: suite for suite in _SUITES}
