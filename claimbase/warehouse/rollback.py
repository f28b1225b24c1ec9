"""Going back to an earlier release, and keeping runs from undoing that."""

from collections.abc import Sequence

from pydantic import BaseModel, ValidationError

from claimbase.home import Home
from claimbase.plumbing.disk import write_text
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.warehouse.manifest import RunSettings, content_digest, input_digest
from claimbase.warehouse.releases import Release, all_releases, is_current, line_of, make_current


class HeldRelease(BaseModel):
    id: str
    input_digest: str
    tables_digest: str
    content_digest: str | None = None


class Hold(BaseModel):
    """The releases that were rolled back. It outlasts their removal, and ends with the next new release."""

    releases: list[HeldRelease] = []

    @classmethod
    def of(cls, home: Home) -> "Hold":
        try:
            hold = cls.model_validate_json(home.hold_file.read_bytes())
        except FileNotFoundError:
            return cls()
        except ValidationError:
            current = [release for release in all_releases(home) if is_current(home, release.folder)]
            return cls(releases=_passed_over(home, current[0]) if current else [])
        present = {release.id: release for release in all_releases(home)}  # format 1 stored no content_digest
        return cls(releases=[_held(present[one.id]) if one.id in present else one for one in hold.releases])

    def repeated_by(self, input_digest: str, tables_digest: str | None = None) -> str | None:
        """The id of the release that a run with this input, or these tables, would bring back."""
        return next(
            (r.id for r in self.releases if r.input_digest == input_digest or r.tables_digest == tables_digest), None
        )

    def holding(self, files: Sequence[tuple[str, str | None]], settings: RunSettings) -> str | None:
        """The id of the release that had this input, whatever its files are called now."""
        content = content_digest(files, settings)
        same = (held.id for held in self.releases if held.content_digest == content)
        return next(same, self.repeated_by(input_digest(files, settings)))

    @property
    def ids(self) -> set[str]:
        return {release.id for release in self.releases}


def roll_back(home: Home, release: Release) -> None:
    """Makes any release the current one, a newer one too. The caller holds the home's lock."""
    if damaged := release.damaged_files():
        raise ClaimbaseError(f"{release.id} is not as it was published: {', '.join(damaged)} changed or went missing.")
    present = {other.id for other in all_releases(home)}
    removed = [held for held in Hold.of(home).releases if held.id not in present]
    # The hold first: were this to die between the two, the old release would merely stay current.
    if held := [*removed, *_passed_over(home, release)]:
        write_text(home.hold_file, Hold(releases=held).model_dump_json(indent=1))
    make_current(home, release)
    if not held:
        lift_hold(home)


def lift_hold(home: Home) -> None:
    home.hold_file.unlink(missing_ok=True)


def _passed_over(home: Home, release: Release) -> list[HeldRelease]:
    """The newer releases, and the current one, unless this one goes back to it."""
    releases = all_releases(home)
    line = {one.id for one in line_of(release, releases)}
    return [
        _held(other)
        for other in reversed(releases)
        if other.id not in line and (other.manifest.order > release.manifest.order or is_current(home, other.folder))
    ]


def _held(release: Release) -> HeldRelease:
    manifest = release.manifest
    return HeldRelease(
        id=manifest.id,
        input_digest=manifest.input_digest,
        tables_digest=manifest.tables_digest,
        content_digest=manifest.content_digest,
    )
