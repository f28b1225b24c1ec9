"""What must hold before anything is published."""

from collections.abc import Mapping
from pathlib import Path

from claimbase.plumbing.disk import sha256_of
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.schema.columns import Table
from claimbase.schema.tables import TABLES
from claimbase.stages.graph import STAGES
from claimbase.stages.store import Lineage, Staging
from claimbase.warehouse.validation import UserValidation, Validation

_CURE = "Materialize all assets with their checks."


def demand_validations(
    staging: Staging, sha256: Mapping[str, str | None], user_suites: Mapping[str, Path] | None = None
) -> list[Validation]:
    """Each table, with the hash given here, must have passed its suites and stem from the others as they are now."""
    validations = []
    for table in (table for stage in STAGES.values() for table in stage.writes):
        validations.append(_demand_pass(table, staging.load(table, Validation), sha256))
        if not ((lineage := staging.load(table, Lineage)) and lineage.is_current(table, sha256)):
            raise ClaimbaseError(
                f"The table {table.asset} is older than its code or the tables it is built from. {_CURE}"
            )
    for name, file in (user_suites or {}).items():
        validation = staging.load(TABLES[name], UserValidation)
        if not (validation and validation.code == sha256_of(file)):
            raise ClaimbaseError(f"{file} has not been run in its present form. {_CURE}")
        validations.append(_demand_pass(TABLES[name], validation, sha256))
    return validations


def _demand_pass(table: Table, validation: Validation | None, sha256: Mapping[str, str | None]) -> Validation:
    if not (validation and table.name in validation.sha256 and validation.sha256.items() <= sha256.items()):
        raise ClaimbaseError(f"The table {table.asset} has not been validated in its present form. {_CURE}")
    if not validation.success:
        raise ClaimbaseError(validation.failure_message)
    return validation
