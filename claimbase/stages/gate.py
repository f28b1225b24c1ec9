"""What must hold before anything is published."""

from collections.abc import Mapping

from claimbase.errors import ClaimbaseError
from claimbase.staging import Lineage, Staging, Validation
from claimbase.tables import TABLES

_CURE = "Materialize all assets with their checks, or use `claimbase run`."


def demand_validations(staging: Staging, sha256: Mapping[str, str | None]) -> list[Validation]:
    """Each table, with the hash given here, must have passed its suite and stem from the others as they are now."""
    validations = []
    for name, table in TABLES.items():
        validation, lineage = staging.load(table, Validation), staging.load(table, Lineage)
        if not (validation and name in validation.sha256 and validation.sha256.items() <= sha256.items()):
            raise ClaimbaseError(f"The table {name} has not been validated in its present form. {_CURE}")
        if not validation.success:
            raise ClaimbaseError(validation.failure_message)
        if not (lineage and lineage.built_from.items() <= sha256.items()):
            raise ClaimbaseError(f"The table {name} is older than the tables that it is built from. {_CURE}")
        validations.append(validation)
    return validations
