"""datapackage.json: a release described in the Frictionless standard, for catalogues and other tools."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from claimbase.schema.columns import Column, Table
from claimbase.schema.tables import PUBLISHED, TABLES

DATAPACKAGE_NAME = "datapackage.json"
CAVEAT = "A claim is what an abstract states, as a model read it. It is not a verified result."
_TYPES = {"VARCHAR": "string", "INTEGER": "integer", "DOUBLE": "number", "BOOLEAN": "boolean", "DATE": "date"}


def describe(release_id: str, created: datetime, sha256: Mapping[str, str | None]) -> dict[str, Any]:
    """It names no licence: the abstracts are their authors', and the dataset is its user's."""
    return {
        "name": f"claimbase-{release_id}",
        "id": release_id,
        "title": "Numeric claims in research-paper abstracts",
        "description": f"{CAVEAT} manifest.json names the input files, the settings and the code.",
        "created": created.isoformat(timespec="seconds"),
        "resources": [_resource(table, sha256) for table in PUBLISHED],
    }


def _resource(table: Table, sha256: Mapping[str, str | None]) -> dict[str, Any]:
    path = f"{table.name}.parquet"
    references = [
        {"fields": [c.name], "reference": {"resource": c.references, "fields": [TABLES[c.references].key]}}
        for c in table.columns
        if c.references
    ]
    return {
        "name": table.name,
        "description": table.description,
        "path": path,
        "format": "parquet",
        "mediatype": "application/vnd.apache.parquet",
        "hash": f"sha256:{sha256[path]}",
        "schema": {"fields": list(map(_field, table.columns)), "primaryKey": [table.key], "foreignKeys": references},
    }


def _field(column: Column) -> dict[str, Any]:
    constraints = {"required": not column.nullable} | ({"enum": list(column.allowed)} if column.allowed else {})
    field = {"name": column.name, "description": column.description, "constraints": constraints}
    # Frictionless reads Parquet through pandas, whose lists it takes for no arrays, and whose null integers are NaN.
    if column.type.endswith("[]"):
        return field | {"type": "any", "description": f"A list of strings. {column.description}"}
    is_nan_when_null = column.type == "INTEGER" and column.nullable
    return field | {"type": _TYPES[column.type]} | ({"missingValues": ["", "nan"]} if is_nan_when_null else {})
