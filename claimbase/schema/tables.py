"""Every table and column, declared once. Schemas, DuckDB comments, UI metadata and expectations derive from here."""

from dataclasses import replace
from typing import get_args

from claimbase.schema.claim import Claim
from claimbase.schema.columns import Column, Table, columns_of
from claimbase.schema.correction import Action, Status
from claimbase.schema.values import SkipReason

_FILE = Column("file", "VARCHAR", "The input file: relative to the home if it lies inside it, else absolute.")
_SHA256 = Column("sha256", "VARCHAR", "SHA-256 of the file's bytes; null if they could not be read.", nullable=True)
_RECORD_ID = Column("record_id", "VARCHAR", "From the record's raw text and metadata. Exact repeats end in -2, -3, ...")
_ABSTRACT_ID = Column("abstract_id", "VARCHAR", "From the raw text of the record that survived among the copies.")
_PAPER = (
    Column("paper_id", "VARCHAR", "Shared by the versions of one paper, and made from the oldest of them."),
    Column("is_primary", "BOOLEAN", "True for one version per paper. Filter on it to count each paper once."),
)
_TEXT = Column("text", "VARCHAR", "The abstract as plain text, without markup or notices.", is_prose=True)
_REASON = Column("reason", "VARCHAR", "Why the record was skipped.", nullable=True, allowed=get_args(SkipReason))
METADATA = (
    Column("title", "VARCHAR", "The paper's title.", nullable=True, is_prose=True),
    Column("venue", "VARCHAR", "The conference or journal.", nullable=True),
    Column("year", "INTEGER", "The year of the venue or of publication.", nullable=True),
    Column("date", "DATE", "The date, where the input gives a whole one.", nullable=True),
    Column("status", "VARCHAR", "The decision or state, in the input's words.", nullable=True),
    Column("area", "VARCHAR", "The field of research, in the input's words.", nullable=True),
    Column("doi", "VARCHAR", "The DOI, without a resolver in front of it.", nullable=True),
    Column("url", "VARCHAR", "A link to the paper, as given.", nullable=True),
)
"""A record's id is made from these, so a new column does not go here."""
AUTHORS = Column("authors", "VARCHAR[]", "The authors' names, in the input's order and spelling.", nullable=True)
_SAYS_RETRACTED = Column(
    "retracted", "BOOLEAN", "Retracted, or withdrawn from a preprint server; null where unknown.", nullable=True
)
RETRACTED = replace(_SAYS_RETRACTED, description=f"{_SAYS_RETRACTED.description} Any record of the paper can say so.")

RAW_FILES = Table(
    "raw_files",
    "One row per file in the inbox, the sources and `fetched/`.",
    (_FILE, _SHA256),
    preview=("file", "sha256"),
    is_published=False,
)

FILES = Table(
    "files",
    "One row per input file. A zip or tar gives one for each file in it.",
    (
        _FILE,
        _SHA256,
        Column("format", "VARCHAR", "The format that the content was read as.", nullable=True),
        Column("encoding", "VARCHAR", "The text encoding that the bytes were read in.", nullable=True),
        Column("records", "INTEGER", "How many records the file gave, skipped ones included."),
        Column("error", "VARCHAR", "Why the file could not be read; null if it was.", nullable=True),
        Column("archive", "VARCHAR", "For a member of an archive, the archive, whose hash sha256 is.", nullable=True),
        Column("damage", "VARCHAR", "Why only a part of the file could be read; null if it is whole.", nullable=True),
    ),
    preview=("file", "format", "encoding", "records", "error", "damage"),
)

_AS_READ = (
    _RECORD_ID,
    replace(_FILE, references="files"),
    Column("ordinal", "INTEGER", "The record's position in its file, from 1."),
    Column("source_id", "VARCHAR", "The input's own id, else <file name>#<ordinal>."),
    *METADATA,
    Column("raw_text", "VARCHAR", "The abstract as given, markup and all.", nullable=True, is_prose=True),
)
_DETAIL = Column("detail", "VARCHAR", "For a broken or doubtful record, its place and the cause.", nullable=True)

PARSED_RECORDS = Table(
    "parsed_records",
    "One row per entry or paragraph of the input, as read.",
    (
        *_AS_READ,
        _REASON,
        _DETAIL,
        Column("text_id", "VARCHAR", "From the raw text alone; null if the record is skipped.", nullable=True),
        AUTHORS,
        _SAYS_RETRACTED,
        Column("as_of", "VARCHAR", "When a feed fetched it; else when its service last changed it.", nullable=True),
    ),
    preview=("source_id", "title", "venue", "raw_text"),
    is_published=False,
    shown_as="records",
)

NORMALIZED_RECORDS = Table(
    "normalized_records",
    "One row per record: its plain text, and the map from that back to the raw text.",
    (
        replace(_RECORD_ID, references="parsed_records"),
        replace(_TEXT, nullable=True),
        Column("offset_map", "INTEGER[][]", "The edits that turned the raw text into plain text.", nullable=True),
        Column("fingerprint", "VARCHAR", "Equal for copies, different where numbers differ.", nullable=True),
        _REASON,
    ),
    preview=("record_id", "text", "reason"),
    is_published=False,
)

RECORDS = Table(
    "records",
    "One row per entry or paragraph of the input, whatever became of it.",
    (
        *_AS_READ,
        Column("outcome", "VARCHAR", "Kept, a copy of a kept one, or skipped.", allowed=("kept", "copy", "skipped")),
        _REASON,
        _DETAIL,
        Column(
            "abstract_id",
            "VARCHAR",
            "The abstract that the record is, or is a copy of; null if skipped.",
            nullable=True,
            references="abstracts",
        ),
        AUTHORS,
        _SAYS_RETRACTED,
    ),
    preview=("source_id", "outcome", "reason", "raw_text"),
    shown_as="published/records",
)

ABSTRACTS = Table(
    "abstracts",
    "One row per distinct text. Copies that differ only in markup, case, spacing or punctuation are one.",
    (
        _ABSTRACT_ID,
        *_PAPER,
        Column("record_id", "VARCHAR", "The copy that survived: as a rule, the newest.", references="records"),
        _TEXT,
        *METADATA,
        AUTHORS,
        RETRACTED,
    ),
    preview=("title", "venue", "year", "text"),
)


LINKS = Table(
    "links",
    "One row per two texts that were found to be versions of one paper.",
    (
        Column("link_id", "VARCHAR", "From the two abstracts' ids."),
        _PAPER[0],
        Column("abstract_id", "VARCHAR", "The version with the lower id.", references="abstracts"),
        Column("other_abstract_id", "VARCHAR", "The version with the higher id.", references="abstracts"),
        Column(
            "evidence",
            "VARCHAR",
            "A person's correction; else the kind of identifier that they share; else their title; else their text.",
            allowed=("correction", "openreview", "arxiv", "doi", "pmid", "title", "text"),
        ),
        Column("identifier", "VARCHAR", "The identifier that they share, if that is the evidence.", nullable=True),
        Column("similarity", "DOUBLE", "The cosine of the texts' words, weighted by rarity: from 0 to 1."),
        Column("title_similarity", "DOUBLE", "The same for the titles; null unless both have one.", nullable=True),
    ),
    preview=("paper_id", "evidence", "identifier", "similarity", "title_similarity"),
)

_OF_CLAIM = tuple(columns_of(Claim))
_AFTER_RULE = 1 + [column.name for column in _OF_CLAIM].index("rule")

CLAIMS = Table(
    "claims",
    "One row per number or range that an abstract states as a percentage, points, multiplier, score or measure.",
    (
        _OF_CLAIM[0],
        Column("abstract_id", "VARCHAR", "The abstract that states it.", references="abstracts", is_incidental=True),
        replace(_PAPER[0], is_incidental=True),
        _PAPER[1],
        Column("record_id", "VARCHAR", "The record that the span is in.", references="records", is_incidental=True),
        *_OF_CLAIM[1:_AFTER_RULE],
        Column("corrected", "BOOLEAN", "Whether a person has changed or added the row. See the table corrections."),
        *_OF_CLAIM[_AFTER_RULE:],
    ),
    preview=("raw_text", "kind", "value", "role", "metric", "baseline", "benchmark", "sentence"),
)

READING = tuple(
    column
    for column in CLAIMS.columns
    if column.is_correctable and not column.name.endswith(("_key", "_keys")) and column.name != "comparison"
)
"""What a person confirms. Keys follow the aliases, and a comparison's number follows the other claims."""

CLAIM_MATCHES = Table(
    "claim_matches",
    "One row per claim of a primary version and the claim that stands in its place in another version.",
    (
        Column("match_id", "VARCHAR", "From the two claims' ids."),
        Column("claim_id", "VARCHAR", "The claim in the primary version.", references="claims"),
        Column("other_claim_id", "VARCHAR", "The claim in the other version.", references="claims"),
        Column("similarity", "DOUBLE", "How alike the words around them and their readings are: from 0 to 1."),
    ),
    preview=("claim_id", "other_claim_id", "similarity"),
)

_AS_WRITTEN = (
    Column("line", "INTEGER", "The row's line in corrections.csv."),
    Column(
        "action",
        "VARCHAR",
        "Change, drop, add or confirm a claim, or join or split versions.",
        allowed=get_args(Action),
    ),
    Column("claim_id", "VARCHAR", "The claim, as it was named when the correction was made.", nullable=True),
    Column("column_name", "VARCHAR", "For set and add, the column of claims.", nullable=True),
    Column("old_value", "VARCHAR", "The extractor's value that is replaced; for confirm, the reading.", nullable=True),
    Column("new_value", "VARCHAR", "The right value.", nullable=True),
    Column("reason", "VARCHAR", "Why, in the corrector's words.", is_prose=True),
    Column("raw_text", "VARCHAR", "The claim's number as written.", nullable=True),
    Column("sentence", "VARCHAR", "Its sentence, for readers of the file.", nullable=True, is_prose=True),
    Column("abstract_id", "VARCHAR", "The raw text that the correction was made on.", nullable=True),
    Column("raw_start", "INTEGER", "Where the claim starts in that text.", nullable=True),
    Column("raw_end", "INTEGER", "Where it ends.", nullable=True),
    Column("other_abstract_id", "VARCHAR", "For join and split, the other text.", nullable=True),
    Column("copy_keys", "VARCHAR", "Keys that identify the text if its file is later removed.", nullable=True),
)

PARSED_CORRECTIONS = Table(
    "parsed_corrections",
    "One row per row of corrections.csv, as read.",
    _AS_WRITTEN,
    preview=("action", "raw_text", "column_name", "old_value", "new_value", "reason"),
    is_published=False,
    shown_as="corrections",
)

CORRECTIONS = Table(
    "corrections",
    "One row per row of corrections.csv, whatever became of it.",
    (
        *_AS_WRITTEN,
        Column(
            "status", "VARCHAR", "Unneeded if it changes nothing, stale if it cannot apply.", allowed=get_args(Status)
        ),
        Column("detail", "VARCHAR", "Why it is unneeded or stale.", nullable=True, is_prose=True),
        Column("applied_to", "VARCHAR", "The claim_id, or for versions the paper_id, in this release.", nullable=True),
    ),
    preview=("line", "action", "raw_text", "status", "detail"),
    shown_as="published/corrections",
)

FIRST_SEEN = Column(
    "first_seen", "DATE", "The day on which this home first published the paper; null in older releases.", nullable=True
)
HISTORY = Table(
    "history",
    "One row per text and release in which it first appeared or changed. It is the home's, and no part of the data.",
    (
        Column("abstract_id", "VARCHAR", "The text, which may be gone by now."),
        Column("step", "INTEGER", "Counts the releases that have brought a change."),
        Column("release", "VARCHAR", "The release's id."),
        Column("day", "DATE", "The release's day, in the home's time zone."),
        _PAPER[1],
        METADATA[4],
        RETRACTED,
        FIRST_SEEN,
    ),
    preview=("abstract_id", "release", "day"),
)
HISTORY_FILE = "history/abstracts.parquet"
"""Apart from the tables, which the same input always makes the same."""

PUBLISHED = (FILES, RECORDS, ABSTRACTS, LINKS, CLAIMS, CLAIM_MATCHES, CORRECTIONS)
TABLES = {t.name: t for t in (RAW_FILES, PARSED_CORRECTIONS, PARSED_RECORDS, NORMALIZED_RECORDS, *PUBLISHED)}
