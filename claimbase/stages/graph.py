"""The list of stages. The assets, their lineage, the cache keys, the gate and the graph in the docs follow from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from claimbase.cache.provenance import code_digest
from claimbase.schema.columns import Column, Table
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
    PUBLISHED,
    RAW_FILES,
    RECORDS,
)

Columns = Mapping[Table, str]
"""Some columns of each table, with spaces between their names."""


@dataclass(frozen=True, slots=True)
class Output:
    """A table that a stage writes, with the columns that it is made from."""

    table: Table
    computed_from: Columns = field(default_factory=dict)
    """For every column that neither of the next two covers."""
    copied_from: Table | None = None
    """It gives the columns that have the same name in both."""
    exceptions: Mapping[str, Columns] = field(default_factory=dict)
    inputs: tuple[str, ...] = ()
    """What it takes from the user's own files, as sources/versions.py names them."""
    follows: tuple[str, ...] = ()
    """Other assets that come before it."""

    def sources_of(self, column: Column) -> list[tuple[Table, str]]:
        is_copied = self.copied_from and column.name in (other.name for other in self.copied_from.columns)
        usual = {self.copied_from: column.name} if self.copied_from and is_copied else self.computed_from
        found = next((sources for names, sources in self.exceptions.items() if column.name in names.split()), usual)
        found = {**found, PARSED_CORRECTIONS: "new_value"} if column.is_correctable else found
        return [(table, name) for table, names in found.items() for name in names.split()]

    @property
    def reads(self) -> list[Table]:
        return list(dict.fromkeys(table for column in self.table.columns for table, _ in self.sources_of(column)))


@dataclass(frozen=True, slots=True)
class Stage:
    name: str
    function: str
    """Its dotted name. It takes the home and, unless its tables are up to date, writes them."""
    outputs: tuple[Output, ...] = ()
    """In the order in which they depend on each other."""
    also_reads: tuple[Table, ...] = ()

    @property
    def writes(self) -> list[Table]:
        return [output.table for output in self.outputs]

    @property
    def reads(self) -> list[Table]:
        tables = [*(table for output in self.outputs for table in output.reads), *self.also_reads]
        return [table for table in dict.fromkeys(tables) if table not in self.writes]

    @property
    def code_version(self) -> str:
        return code_digest(self.function)


FETCHED = "fetched"
"""The asset of the feeds. It writes no table, and so is no stage."""
_OF_FILE: Columns = {RAW_FILES: "file"}
_SURVIVOR: Columns = {NORMALIZED_RECORDS: "fingerprint", PARSED_RECORDS: "record_id text_id year date status as_of"}
_ANCHOR: Columns = {PARSED_CORRECTIONS: "action claim_id abstract_id copy_keys", PARSED_RECORDS: "text_id raw_text"}

_STAGES = [
    Stage(
        "raw_files",
        "claimbase.stages.inputs.build_raw_files",
        (Output(RAW_FILES, inputs=("sources",), follows=(FETCHED,)),),
    ),
    Stage(
        "corrections",
        "claimbase.stages.read_corrections.build_parsed_corrections",
        (Output(PARSED_CORRECTIONS, inputs=("corrections_csv",)),),
    ),
    Stage(
        "records",
        "claimbase.stages.parse.build_records",
        tuple(Output(table, _OF_FILE, RAW_FILES, inputs=("settings",)) for table in (PARSED_RECORDS, FILES)),
    ),
    Stage(
        "normalized_records",
        "claimbase.stages.normalize.build_normalized_records",
        (
            Output(
                NORMALIZED_RECORDS,
                {PARSED_RECORDS: "raw_text"},
                PARSED_RECORDS,
                {"reason": {PARSED_RECORDS: "reason raw_text"}},
            ),
        ),
    ),
    Stage(
        "abstracts",
        "claimbase.stages.merge.build_abstracts",
        (
            Output(RECORDS, _SURVIVOR, PARSED_RECORDS, {"reason": {NORMALIZED_RECORDS: "reason"}}),
            Output(
                LINKS,
                {
                    RECORDS: "abstract_id source_id title doi url",
                    NORMALIZED_RECORDS: "text",
                    PARSED_CORRECTIONS: "action abstract_id other_abstract_id",
                },
            ),
            Output(
                ABSTRACTS,
                {LINKS: "abstract_id other_abstract_id", RECORDS: "file year date status"},
                RECORDS,
                {"text": {NORMALIZED_RECORDS: "text"}},
                inputs=("settings",),
            ),
        ),
    ),
    Stage(
        "claims",
        "claimbase.stages.extract.build_claims",
        (
            Output(
                CLAIMS,
                {RECORDS: "raw_text", NORMALIZED_RECORDS: "text offset_map"},
                ABSTRACTS,
                {"corrected checked": _ANCHOR},
                inputs=("aliases", "model"),
            ),
            Output(CLAIM_MATCHES, {CLAIMS: "claim_id paper_id is_primary sentence value metric_key"}),
            Output(CORRECTIONS, {**_ANCHOR, CLAIMS: "claim_id", ABSTRACTS: "paper_id"}, PARSED_CORRECTIONS),
        ),
    ),
    Stage("warehouse", "claimbase.stages.publish.publish", also_reads=PUBLISHED),
]
STAGES = {stage.name: stage for stage in _STAGES}
STAGE_OF = {table.name: stage for stage in _STAGES for table in stage.writes}
