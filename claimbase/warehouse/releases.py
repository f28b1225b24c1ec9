"""Published releases, and the `current` link."""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from claimbase.disk import replacing, sha256_of, sync
from claimbase.errors import ClaimbaseError
from claimbase.home import Home

FORMAT_VERSION = 1
DATABASE_NAME = "claimbase.duckdb"
MANIFEST_NAME = "manifest.json"


class InputFile(BaseModel):
    file: str
    sha256: str | None
    records: int
    error: str | None
    archive: str | None = None


class Manifest(BaseModel):
    format_version: int
    id: str
    created: datetime
    previous: str | None
    claimbase_version: str
    is_sample: bool
    inputs: list[InputFile]
    counts: dict[str, int]
    """Rows per table."""
    sha256: dict[str, str | None]
    """Of each other file of the release, by name."""


@dataclass(frozen=True, slots=True)
class Release:
    folder: Path
    manifest: Manifest

    @property
    def database(self) -> Path:
        return self.folder / DATABASE_NAME

    def is_intact(self) -> bool:
        return all(sha256_of(self.folder / name) == sha256 for name, sha256 in self.manifest.sha256.items())


def current_release(home: Home) -> Release | None:
    if not (home.current.is_symlink() or home.current.exists()):
        return None
    folder = home.current.resolve()
    try:
        fields = json.loads((folder / MANIFEST_NAME).read_bytes())
        if fields["format_version"] > FORMAT_VERSION:
            raise ClaimbaseError(
                f"{folder} has format version {fields['format_version']}, and this claimbase reads up to "
                f"{FORMAT_VERSION}. Upgrade claimbase."
            )
        return Release(folder, Manifest.model_validate(fields))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ClaimbaseError(
            f"{home.current} does not lead to a release: {folder / MANIFEST_NAME} is missing or damaged. "
            f"Delete {home.current} and run again to publish anew."
        ) from error


def make_current(home: Home, release: Release) -> None:
    """Readers keep the release that they have open, so the switch neither waits for them nor disturbs them."""
    with replacing(home.current) as link:
        link.symlink_to(release.folder.relative_to(home.root), target_is_directory=True)
    sync(home.root)
