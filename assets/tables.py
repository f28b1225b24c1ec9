"""The assets that compute tables, in the order in which they run."""

import logging

import dagster as dg
from pydantic import Field

from assets.metadata import column_schema, materialize
from assets.resources import stage
from claimbase.claims.extraction import Extractor
from claimbase.dedup.copies import merge_copies
from claimbase.dedup.versions import link_versions
from claimbase.dedup.versions.matches import match_claims
from claimbase.home import Home
from claimbase.settings import extractor_paths, load_settings
from claimbase.stages.extract import extract_claims
from claimbase.stages.inputs import choose_inputs, load_plan
from claimbase.stages.normalize import normalize_records
from claimbase.stages.parse import parse_files
from claimbase.tables import (
    ABSTRACTS,
    CLAIM_MATCHES,
    CLAIMS,
    FILES,
    LINKS,
    NORMALIZED_RECORDS,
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
    strict: bool = Field(False, description="Fail if any file cannot be read.")


@dg.asset(kinds=_KINDS, metadata=column_schema(RAW_FILES))
def raw_files(config: InputConfig, home: dg.ResourceParam[Home]) -> dg.MaterializeResult[None]:
    """One row per file in the inbox and the sources, with the hash of its content."""
    with stage(home) as staging:
        files, plan = choose_inputs(
            home, config.paths, replace=config.replace, allow_removed=config.allow_removed, strict=config.strict
        )
        if plan.is_sample:
            logger.info("This home has had no input yet, so it gets the packaged sample of invented abstracts")
        staging.save(RAW_FILES, plan)
        return materialize(staging, {RAW_FILES: files})


@dg.asset(deps=[raw_files], kinds=_KINDS, metadata=column_schema(PARSED_RECORDS))
def records(home: dg.ResourceParam[Home]) -> dg.MaterializeResult[None]:
    """One row per entry or paragraph of the input, as read. Also writes the `files` table."""
    with stage(home) as staging:
        logger.info("Reading files")
        files, parsed = parse_files(home, staging.read(RAW_FILES), load_plan(staging))
        return materialize(staging, {PARSED_RECORDS: parsed, FILES: files}, [RAW_FILES])


@dg.asset(deps=[records], kinds=_KINDS, metadata=column_schema(NORMALIZED_RECORDS))
def normalized_records(home: dg.ResourceParam[Home]) -> dg.MaterializeResult[None]:
    """One row per record: its text without markup, and the map from that back to the raw characters."""
    with stage(home) as staging:
        logger.info("Normalizing records")
        normalized = normalize_records(staging.read(PARSED_RECORDS))
        return materialize(staging, {NORMALIZED_RECORDS: normalized}, [PARSED_RECORDS])


@dg.asset(deps=[normalized_records], kinds=_KINDS, metadata=column_schema(ABSTRACTS))
def abstracts(home: dg.ResourceParam[Home]) -> dg.MaterializeResult[None]:
    """One row per distinct text, with its paper. Also writes `records`, with each one's outcome, and `links`."""
    with stage(home) as staging:
        logger.info("Merging copies and linking versions")
        sources = [PARSED_RECORDS, NORMALIZED_RECORDS]
        outcomes, distinct = merge_copies(*map(staging.read, sources))
        versions, links = link_versions(outcomes, distinct, load_settings(home).prefer)
        return materialize(staging, {ABSTRACTS: versions, RECORDS: outcomes, LINKS: links}, sources)


@dg.asset(deps=[abstracts], kinds=_KINDS, metadata=column_schema(CLAIMS))
def claims(home: dg.ResourceParam[Home]) -> dg.MaterializeResult[None]:
    """One row per percentage, point gain, multiplier, score or measure: what it says, and where it stands.

    Also writes `claim_matches`, which pairs the claims of a paper's versions.
    """
    with stage(home) as staging:
        logger.info("Extracting claims")
        sources = [ABSTRACTS, RECORDS, NORMALIZED_RECORDS]
        distinct, outcomes, normalized = map(staging.read, sources)
        found = extract_claims(distinct, outcomes, normalized, Extractor.load(**extractor_paths(home)))
        return materialize(staging, {CLAIMS: found, CLAIM_MATCHES: match_claims(found)}, sources)
