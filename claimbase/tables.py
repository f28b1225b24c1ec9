"""Every table and column, declared once. Schemas, DuckDB comments, UI metadata and expectations derive from here."""

from dataclasses import dataclass, replace
from typing import get_args

import polars as pl

from claimbase.claims.units import Kind
from claimbase.corrections.correction import Action, Status
from claimbase.readers.record import SkipReason
from claimbase.reading.fields import Basis, Bound, Direction, Family, Owner, Role, Stance

_POLARS_TYPES: dict[str, pl.DataType] = {
    "VARCHAR": pl.String(),
    "INTEGER": pl.Int32(),
    "BIGINT": pl.Int64(),
    "DOUBLE": pl.Float64(),
    "BOOLEAN": pl.Boolean(),
    "DATE": pl.Date(),
    "VARCHAR[]": pl.List(pl.String),
    "INTEGER[][]": pl.List(pl.List(pl.Int32)),
}


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    type: str
    description: str
    nullable: bool = False
    allowed: tuple[str, ...] = ()
    references: str | None = None
    """The table whose key this column holds."""
    is_prose: bool = False
    """Text of any length, which validation and previews shorten."""


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    description: str
    columns: tuple[Column, ...]
    """The first is the key."""
    preview: tuple[str, ...]
    """The columns that say most about a row."""

    @property
    def key(self) -> str:
        return self.columns[0].name

    @property
    def schema(self) -> pl.Schema:
        return pl.Schema({column.name: _POLARS_TYPES[column.type] for column in self.columns})

    def conform(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The declared columns of `frame`, in their order and types."""
        return frame.select(self.schema.names()).cast(self.schema)


_FILE = Column("file", "VARCHAR", "The input file: relative to the home if it lies inside it, else absolute.")
_SHA256 = Column("sha256", "VARCHAR", "SHA-256 of the file's bytes; null if they could not be read.", nullable=True)
_RECORD_ID = Column("record_id", "VARCHAR", "From the record's raw text and metadata. Exact repeats end in -2, -3, ...")
_ABSTRACT_ID = Column("abstract_id", "VARCHAR", "From the raw text of the record that survived among the copies.")
_PAPER = (
    Column("paper_id", "VARCHAR", "Shared by the versions of one paper, and made from the oldest of them."),
    Column("is_primary", "BOOLEAN", "True for one version per paper. Filter on it to count each paper once."),
)
_TEXT = Column("text", "VARCHAR", "The abstract as plain text, without markup.", is_prose=True)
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

RAW_FILES = Table(
    "raw_files", "One row per file in the inbox and the sources.", (_FILE, _SHA256), preview=("file", "sha256")
)

FILES = Table(
    "files",
    "One row per input file. A zip gives one for each file in it.",
    (
        _FILE,
        _SHA256,
        Column("format", "VARCHAR", "The format that the content was read as.", nullable=True),
        Column("encoding", "VARCHAR", "The text encoding that the bytes were read in.", nullable=True),
        Column("records", "INTEGER", "How many records the file gave, skipped ones included."),
        Column("error", "VARCHAR", "Why the file could not be read; null if it was.", nullable=True),
        Column("archive", "VARCHAR", "For a member of a zip, the zip, whose hash sha256 then is.", nullable=True),
    ),
    preview=("file", "format", "encoding", "records", "error"),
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
    ),
    preview=("source_id", "title", "venue", "raw_text"),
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
    ),
    preview=("source_id", "outcome", "reason", "raw_text"),
)

ABSTRACTS = Table(
    "abstracts",
    "One row per distinct text. Copies that differ only in markup, case, spacing or punctuation are one.",
    (
        _ABSTRACT_ID,
        *_PAPER,
        Column("record_id", "VARCHAR", "The copy with the latest date, then the most metadata.", references="records"),
        _TEXT,
        *METADATA,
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


def _choice(name: str, values: object, description: str, *, nullable: bool = False) -> Column:
    return Column(name, "VARCHAR", description, nullable, allowed=get_args(values))


def _phrase(name: str, description: str) -> Column:
    return Column(name, "VARCHAR", f"{description}, in the sentence's words; null if it has none.", nullable=True)


CLAIMS = Table(
    "claims",
    "One row per number or range that an abstract states as a percentage, points, multiplier, score or measure.",
    (
        Column("claim_id", "VARCHAR", "From the abstract's raw text and the claim's span."),
        Column("abstract_id", "VARCHAR", "The abstract that states the claim.", references="abstracts"),
        *_PAPER,
        Column("record_id", "VARCHAR", "The record whose raw_text the span points into.", references="records"),
        Column("raw_start", "INTEGER", "Where the claim starts in records.raw_text, in code points from 0."),
        Column("raw_end", "INTEGER", "Where the claim ends in records.raw_text, exclusive."),
        Column("raw_text", "VARCHAR", "The number and its unit as written: records.raw_text[raw_start:raw_end]."),
        Column("sentence", "VARCHAR", "The sentence that holds the claim, as plain text.", is_prose=True),
        Column("kind", "VARCHAR", "What sort of number it is.", allowed=get_args(Kind)),
        Column("value", "DOUBLE", "The number, or a range's low end. Changes are unsigned; levels keep their sign."),
        Column("value_high", "DOUBLE", "A range's high end; null for a single number.", nullable=True),
        Column("uncertainty", "DOUBLE", "The number after ±.", nullable=True),
        Column("unit", "VARCHAR", "A measure's unit, as written; null for the other kinds.", nullable=True),
        _choice("role", Role, "A change (a difference or a factor), or a level."),
        _choice(
            "direction",
            Direction,
            "How the metric itself moves; null for a level and for an unsigned gap.",
            nullable=True,
        ),
        _choice("bound", Bound, "How the number is hedged; up_to marks a best case."),
        _choice("basis", Basis, "Absolute or relative; null where the sentence does not say.", nullable=True),
        _choice("stance", Stance, "A result of the paper, a setting that it chose, or background."),
        _choice("owner", Owner, "For a result: own if it is about what the paper proposes, else other.", nullable=True),
        _choice("family", Family, "The sort of metric."),
        Column("favourable", "BOOLEAN", "For a change: is it for the better? Null where unknown.", nullable=True),
        _phrase("metric", "What was measured"),
        _phrase("baseline", "What the number is compared with, or the other system that scored it"),
        _phrase("benchmark", "The named data that it was measured on"),
        Column("metric_key", "VARCHAR", "The metric's canonical name, in lower case.", nullable=True),
        Column("baseline_keys", "VARCHAR[]", "The canonical name of each named baseline; none for a generic one."),
        Column("benchmark_keys", "VARCHAR[]", "The canonical name of each benchmark."),
        Column("confidence", "DOUBLE", "The chance that number, role, direction, bound, stance and family are right."),
        Column("rule", "VARCHAR", "The rule that accepted the claim; else model, or correction if a person added it."),
        Column("corrected", "BOOLEAN", "Whether a person has changed or added the row. See the table corrections."),
    ),
    preview=("raw_text", "role", "metric", "baseline", "benchmark", "sentence"),
)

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
    _choice("action", Action, "Set a column of a claim, drop or add a claim, or join or split two versions."),
    Column("claim_id", "VARCHAR", "The claim, as it was named when the correction was made.", nullable=True),
    Column("column_name", "VARCHAR", "For set and add, the column of claims.", nullable=True),
    Column("old_value", "VARCHAR", "The extractor's value, which the correction replaces.", nullable=True),
    Column("new_value", "VARCHAR", "The right value.", nullable=True),
    Column("reason", "VARCHAR", "Why, in the corrector's words.", is_prose=True),
    Column("raw_text", "VARCHAR", "The claim's number as written.", nullable=True),
    Column("sentence", "VARCHAR", "Its sentence, for readers of the file.", nullable=True, is_prose=True),
    Column("abstract_id", "VARCHAR", "The raw text that the correction was made on.", nullable=True),
    Column("raw_start", "INTEGER", "Where the claim starts in that text.", nullable=True),
    Column("raw_end", "INTEGER", "Where it ends.", nullable=True),
    Column("other_abstract_id", "VARCHAR", "For join and split, the other text.", nullable=True),
    Column("copy_keys", "VARCHAR", "They find a copy of the text once the input no longer has it.", nullable=True),
)

PARSED_CORRECTIONS = Table(
    "parsed_corrections",
    "One row per row of corrections.csv, as read.",
    _AS_WRITTEN,
    preview=("action", "raw_text", "column_name", "old_value", "new_value", "reason"),
)

CORRECTIONS = Table(
    "corrections",
    "One row per row of corrections.csv, whatever became of it.",
    (
        *_AS_WRITTEN,
        _choice("status", Status, "Applied; unneeded, if the dataset is so without it; or stale, if it cannot apply."),
        Column("detail", "VARCHAR", "Why it is unneeded or stale.", nullable=True, is_prose=True),
        Column("applied_to", "VARCHAR", "The claim_id, or for versions the paper_id, in this release.", nullable=True),
    ),
    preview=("line", "action", "raw_text", "status", "detail"),
)

PUBLISHED = (FILES, RECORDS, ABSTRACTS, LINKS, CLAIMS, CLAIM_MATCHES, CORRECTIONS)
TABLES = {t.name: t for t in (RAW_FILES, PARSED_CORRECTIONS, PARSED_RECORDS, NORMALIZED_RECORDS, *PUBLISHED)}
