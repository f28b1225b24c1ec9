"""Published releases, and the `current` link."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from claimbase.home import Home
from claimbase.plumbing.disk import replacing, sha256_of, sync
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.warehouse.manifest import FORMAT_VERSION, MANIFEST_NAME, Manifest

DATABASE_NAME = "claimbase.duckdb"
REPORT_NAME = "report.html"


class DamagedReleaseError(ClaimbaseError):
    pass


@dataclass(frozen=True, slots=True)
class Release:
    folder: Path
    manifest: Manifest

    @classmethod
    def load(cls, folder: Path) -> "Release":
        try:
            fields = json.loads((folder / MANIFEST_NAME).read_bytes())
            if fields["format_version"] > FORMAT_VERSION:
                raise ClaimbaseError(
                    f"{folder} has format version {fields['format_version']}, and this claimbase reads up to "
                    f"{FORMAT_VERSION}. Upgrade claimbase."
                )
            return cls(folder, Manifest.model_validate(fields))
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError, KeyError, TypeError) as error:
            raise DamagedReleaseError(f"{folder / MANIFEST_NAME} is missing or damaged.") from error

    @property
    def id(self) -> str:
        return self.manifest.id

    @property
    def database(self) -> Path:
        return self.folder / DATABASE_NAME

    def damaged_files(self) -> list[str]:
        changed = [name for name, sha256 in self.manifest.sha256.items() if sha256_of(self.folder / name) != sha256]
        # A client's changes wait in this log, which every reader replays.
        log = self.folder / f"{DATABASE_NAME}.wal"
        return [*changed, log.name] if log.exists() and log.stat().st_size else changed

    def is_intact(self) -> bool:
        return not self.damaged_files()


def current_release(home: Home) -> Release | None:
    if not (home.current.is_symlink() or home.current.exists()):
        return None
    try:
        return Release.load(home.current.resolve())
    except DamagedReleaseError as error:
        raise DamagedReleaseError(
            f"{home.current} does not lead to a release: {error} `claimbase run` mends that."
        ) from error


def demand_current(home: Home) -> Release:
    if release := current_release(home):
        return release
    if all_releases(home):
        raise ClaimbaseError(f"The link {home.current} is missing. `claimbase run` mends that.")
    raise ClaimbaseError(f"{home.root} has no release yet. Publish one with `claimbase run`, or name a --home.")


def is_current(home: Home, folder: Path) -> bool:
    return folder.resolve() == home.current.resolve()


def release_folders(home: Home) -> list[Path]:
    return sorted(folder for folder in home.releases.glob("r[0-9]*-*") if folder.is_dir())


def all_releases(home: Home) -> list[Release]:
    """The oldest first, without those whose manifest is damaged."""
    releases = []
    for folder in release_folders(home):
        with suppress(DamagedReleaseError):
            releases.append(Release.load(folder))
    return sorted(releases, key=lambda release: release.manifest.created)


def demand_known_format(home: Home) -> None:
    """A newer claimbase may keep things in a home that this one would spoil."""
    all_releases(home)
    with suppress(DamagedReleaseError):
        current_release(home)


def find_folder(home: Home, name: str) -> Path:
    """By a release's id, its path, or as much of the id's start or end as tells it from the others."""
    if (name := Path(name).name) == "current":
        return demand_current(home).folder
    found = [f for f in release_folders(home) if name and (f.name.startswith(name) or f.name.endswith(name))]
    if len(found) != 1:
        problem = f"{len(found)} releases that match" if found else "no release"
        raise ClaimbaseError(f"{home.root} has {problem} {name!r}. `claimbase releases` lists them.")
    return found[0]


def find_release(home: Home, name: str) -> Release:
    return Release.load(find_folder(home, name))


def release_before(home: Home, release: Release) -> Release:
    """The one that it replaced or, if that was removed, the next older one."""
    older = [other for other in all_releases(home) if other.manifest.created < release.manifest.created]
    if not older:
        raise ClaimbaseError(f"{home.root} has no release before {release.id}.")
    return next((other for other in older if other.id == release.manifest.previous), older[-1])


def make_current(home: Home, release: Release) -> None:
    """Readers keep the release that they have open, so the switch neither waits for them nor disturbs them."""
    with replacing(home.current) as link:
        link.symlink_to(Path(home.releases.name, release.folder.name), target_is_directory=True)
    sync(home.root)
