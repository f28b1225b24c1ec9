"""Each table's Great Expectations suite, as a blocking check on the asset that writes it, and the warnings."""

import time

import dagster as dg

from assets.resources import stage
from assets.tables import abstracts, claims, corrections, normalized_records, raw_files, records
from assets.warehouse import warehouse
from claimbase.home import Home
from claimbase.stages.corrections import stale_corrections
from claimbase.stages.parse import unreadable_files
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
    Table,
)
from claimbase.warehouse.releases import demand_current
from expectations.runner import validate_staged


def _suite_check(asset: dg.AssetsDefinition, table: Table) -> dg.AssetChecksDefinition:
    @dg.asset_check(
        asset=asset,
        name=f"{table.name}_suite",
        description=f"The Great Expectations suite of the `{table.name}` table.",
        blocking=True,
    )
    def check(home: dg.ResourceParam[Home]) -> dg.AssetCheckResult:
        started = time.monotonic()
        with stage(home) as staging:
            validation = validate_staged(staging, table)
        count = len(validation.results)
        return dg.AssetCheckResult(
            passed=validation.success,
            description=f"All {count} expectations hold." if validation.success else validation.failure_message,
            metadata={
                "expectations": count,
                "seconds": round(time.monotonic() - started, 2),
                "results": dg.MetadataValue.table([dg.TableRecord(r.model_dump()) for r in validation.results]),
                "sha256": validation.sha256[table.name],
            },
        )

    return check


@dg.asset_check(asset=records, description="Warns of files that cannot be read. The others are published.")
def files_readable(home: dg.ResourceParam[Home]) -> dg.AssetCheckResult:
    with stage(home) as staging:
        return _warning("Files that cannot be read", "unreadable", unreadable_files(staging.read(FILES)))


@dg.asset_check(asset=claims, description="Warns of corrections that no longer apply. The others are published.")
def corrections_apply(home: dg.ResourceParam[Home]) -> dg.AssetCheckResult:
    with stage(home) as staging:
        return _warning("Stale corrections", "stale", stale_corrections(staging.read(CORRECTIONS)))


@dg.asset_check(asset=warehouse, description="Warns of far fewer papers, or a very different rate of claims.")
def like_the_release_before(home: dg.ResourceParam[Home]) -> dg.AssetCheckResult:
    with stage(home):
        return _warning("Signs of drift", "drift", demand_current(home).manifest.warnings)


def _warning(heading: str, name: str, problems: list[str]) -> dg.AssetCheckResult:
    # The UI renders a description as Markdown, and a table as text.
    rows = [dg.TableRecord({"problem": problem}) for problem in problems[:100]]
    return dg.AssetCheckResult(
        passed=not problems,
        severity=dg.AssetCheckSeverity.WARN,
        description=f"{heading}: {len(problems):,}.",
        metadata={name: dg.MetadataValue.table(rows)} if rows else {},
    )


warning_checks = [files_readable, corrections_apply, like_the_release_before]
suite_checks = [
    _suite_check(raw_files, RAW_FILES),
    _suite_check(corrections, PARSED_CORRECTIONS),
    _suite_check(records, FILES),
    _suite_check(records, PARSED_RECORDS),
    _suite_check(normalized_records, NORMALIZED_RECORDS),
    _suite_check(abstracts, RECORDS),
    _suite_check(abstracts, ABSTRACTS),
    _suite_check(abstracts, LINKS),
    _suite_check(claims, CLAIMS),
    _suite_check(claims, CLAIM_MATCHES),
    _suite_check(claims, CORRECTIONS),
]
