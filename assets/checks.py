"""Each table's Great Expectations suite, as a blocking check on the asset that writes it, and one warning."""

import time

import dagster as dg

from assets.resources import stage
from assets.tables import abstracts, claims, normalized_records, raw_files, records
from claimbase.home import Home
from claimbase.stages.parse import unreadable_files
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
    Table,
)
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
        errors = unreadable_files(staging.read(FILES))
    # The UI renders a description as Markdown, and a table as text.
    return dg.AssetCheckResult(
        passed=not errors,
        severity=dg.AssetCheckSeverity.WARN,
        description=f"Files that cannot be read: {len(errors):,}.",
        metadata={"unreadable": dg.MetadataValue.table([dg.TableRecord({"error": error}) for error in errors[:100]])}
        if errors
        else {},
    )


suite_checks = [
    _suite_check(raw_files, RAW_FILES),
    _suite_check(records, FILES),
    _suite_check(records, PARSED_RECORDS),
    _suite_check(normalized_records, NORMALIZED_RECORDS),
    _suite_check(abstracts, RECORDS),
    _suite_check(abstracts, ABSTRACTS),
    _suite_check(abstracts, LINKS),
    _suite_check(claims, CLAIMS),
    _suite_check(claims, CLAIM_MATCHES),
]
