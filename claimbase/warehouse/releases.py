"""Published releases, and the `current` link."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from claimbase.home import Home
from claimbase.home.advice import command
from claimbase.plumbing.disk import replacing, sha256_once, sync
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.warehouse.manifest import FORMAT_VERSION, MANIFEST_NAME, Manifest

DATABASE_NAME = "claimbase.duckdb"
REPORT_NAME = "report.html"
_SHORTEST_NAME = 6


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

    def file_of(self, relation: str) -> Path:
        """The Parquet file of a published table or a view."""
        return self.folder / f"{relation}.parquet"

    def damaged_files(self) -> list[str]:
        changed = [name for name, sha256 in self.manifest.sha256.items() if sha256_once(self.folder / name) != sha256]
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
            f"{home.current} does not lead to a release: {error} `{command(home, 'run')}` mends that."
        ) from error


def demand_current(home: Home) -> Release:
    if release := current_release(home):
        return release
    if all_releases(home):
        raise ClaimbaseError(f"The link {home.current} is missing. `{command(home, 'run')}` mends that.")
    raise ClaimbaseError(
        f"{home.root} has no release yet. Publish one with `{command(home, 'run')}`, or name a --home."
    )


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
    return sorted(releases, key=lambda release: release.manifest.order)


def demand_known_format(home: Home) -> None:
    """A newer claimbase may keep things in a home that this one would spoil."""
    all_releases(home)
    with suppress(DamagedReleaseError):
        current_release(home)


def find_folder(home: Home, name: str) -> Path:
    """By a release's id, its path, or at least six characters of the id's start or end."""
    if (name := Path(name).name) == "current":
        return demand_current(home).folder
    cure = f"`{command(home, 'releases')}` lists them."
    if len(name) < _SHORTEST_NAME:
        raise ClaimbaseError(f"{name!r} is too short for a release. Give its id, or the last six characters. {cure}")
    found = [folder for folder in release_folders(home) if folder.name.startswith(name) or folder.name.endswith(name)]
    if len(found) != 1:
        problem = f"{len(found)} releases that match" if found else "no release"
        raise ClaimbaseError(f"{home.root} has {problem} {name!r}. {cure}")
    return found[0]


def find_release(home: Home, name: str) -> Release:
    return Release.load(find_folder(home, name))


def named_release(home: Home, name: str) -> Release:
    """For reading only, since it may be the folder of any release, or another home."""
    path = Path(os.path.expanduser(name))  # noqa: PTH111, which would raise for an unknown user
    if name in ("current", "") or not path.exists():
        if len(path.parts) > 1 and not (home.releases / path.name).exists():
            raise ClaimbaseError(f"There is no folder {path}.")
        return find_release(home, name)
    folder = path.resolve().parent if path.name in (DATABASE_NAME, MANIFEST_NAME) else path.resolve()
    if not folder.is_dir():
        raise ClaimbaseError(f"{path} is a file. Name a release's folder, and unpack it first if it is an archive.")
    if (folder / home.releases.name).is_dir():
        return demand_current(Home(folder))
    # Unpacking often puts a folder around it.
    inside = [manifest.parent for manifest in folder.glob(f"*/{MANIFEST_NAME}")]
    return Release.load(inside[0] if len(inside) == 1 and not (folder / MANIFEST_NAME).exists() else folder)


def line_of(release: Release, releases: Sequence[Release]) -> list[Release]:
    """The release, the one that it replaced, and so on. The rest of `releases` were rolled back, or came later."""
    by_id, line = {other.id: other for other in releases}, [release]
    while (last := line[-1].manifest).ancestors is None:
        # Format 1 names only the one before. If that was removed, the next older one stands in.
        older = [other for other in releases if other.manifest.order < last.order]
        if not (last.previous and older):
            return line
        line.append(next((other for other in older if other.id == last.previous), older[-1]))
    return [*line, *(by_id[name] for name in last.ancestors if name in by_id)]


def release_before(home: Home, release: Release) -> Release:
    """The one that it replaced or, if that was removed, the one before that."""
    if before := line_of(release, all_releases(home))[1:]:
        return before[0]
    raise ClaimbaseError(f"{home.root} has no release before {release.id}.")


def make_current(home: Home, release: Release) -> None:
    """Readers keep the release that they have open, so the switch neither waits for them nor disturbs them."""
    with replacing(home.current) as link:
        link.symlink_to(Path(home.releases.name, release.folder.name), target_is_directory=True)
    sync(home.root)
