"""The assets that compute tables, in the order in which they run."""

import logging

import dagster as dg
from pydantic import Field

from assets.metadata import column_schema, materialize
from assets.resources import stage
from claimbase.home import Home
from claimbase.shards import Workers
from claimbase.stages.corrections import build_parsed_corrections
from claimbase.stages.extract import build_claims
from claimbase.stages.inputs import build_raw_files
from claimbase.stages.merge import build_abstracts
from claimbase.stages.normalize import build_normalized_records
from claimbase.stages.parse import build_records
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

logger = logging.getLogger("claimbase.assets")
_KINDS = {"polars", "parquet"}


class InputConfig(dg.Config):
    paths: list[str] = Field([], description="Files and folders to read. They join the saved sources on success.")
    replace: bool = Field(False, description="Drop the saved sources first.")
    allow_removed: bool = Field(False, description="Accept that a file of the current release is gone or unreadable.")
    strict: bool = Field(False, description="Fail if any file cannot be read or any correction is stale.")
    force: bool = Field(False, description="Publish even the input of a release that was rolled back.")


class CorrectionsConfig(dg.Config):
    allow_removed: bool = Field(False, description="Accept that corrections.csv is gone or blank.")


@dg.asset(kinds=_KINDS, metadata=column_schema(RAW_FILES))
def raw_files(
    config: InputConfig, home: dg.ResourceParam[Home], workers: dg.ResourceParam[Workers]
) -> dg.MaterializeResult[None]:
    """One row per file in the inbox and the sources, with the hash of its content."""
    with stage(home) as staging:
        return materialize(staging, [RAW_FILES], lambda: build_raw_files(home, workers, **config.model_dump()))


@dg.asset(kinds={"csv", "parquet"}, metadata=column_schema(PARSED_CORRECTIONS))
def corrections(config: CorrectionsConfig, home: dg.ResourceParam[Home]) -> dg.MaterializeResult[None]:
    """One row per row of corrections.csv, as read. `abstracts` applies the joins and splits, and `claims` the rest."""
    with stage(home) as staging:
        return materialize(staging, [PARSED_CORRECTIONS], lambda: build_parsed_corrections(home, **config.model_dump()))


@dg.asset(deps=[raw_files], kinds=_KINDS, metadata=column_schema(PARSED_RECORDS))
def records(home: dg.ResourceParam[Home]) -> dg.MaterializeResult[None]:
    """One row per entry or paragraph of the input, as read. Also writes the `files` table."""
    with stage(home) as staging:
        logger.info("Reading files")
        return materialize(staging, [PARSED_RECORDS, FILES], lambda: build_records(home))


@dg.asset(deps=[records], kinds=_KINDS, metadata=column_schema(NORMALIZED_RECORDS))
def normalized_records(home: dg.ResourceParam[Home], workers: dg.ResourceParam[Workers]) -> dg.MaterializeResult[None]:
    """One row per record: its text without markup, and the map from that back to the raw characters."""
    with stage(home) as staging:
        logger.info("Normalizing records")
        return materialize(staging, [NORMALIZED_RECORDS], lambda: build_normalized_records(home, workers))


@dg.asset(deps=[normalized_records, corrections], kinds=_KINDS, metadata=column_schema(ABSTRACTS))
def abstracts(home: dg.ResourceParam[Home]) -> dg.MaterializeResult[None]:
    """One row per distinct text, with its paper. Also writes `records`, with each one's outcome, and `links`."""
    with stage(home) as staging:
        logger.info("Merging copies and linking versions")
        return materialize(staging, [ABSTRACTS, RECORDS, LINKS], lambda: build_abstracts(home))


@dg.asset(deps=[abstracts, corrections], kinds=_KINDS, metadata=column_schema(CLAIMS))
def claims(home: dg.ResourceParam[Home], workers: dg.ResourceParam[Workers]) -> dg.MaterializeResult[None]:
    """One row per percentage, point gain, multiplier, score or measure: what it says, and where it stands.

    Also writes `claim_matches`, which pairs the claims of versions, and `corrections`, with each one's status.
    """
    with stage(home) as staging:
        logger.info("Extracting claims")
        return materialize(staging, [CLAIMS, CLAIM_MATCHES, CORRECTIONS], lambda: build_claims(home, workers))
