"""A home: the folder that holds one dataset with its inbox, settings and releases."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from claimbase.plumbing.disk import write_text, write_unless_present
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.plumbing.names import path_of, spelled
from claimbase.schema.correction import HEADER

SETTINGS_NAME = "claimbase.toml"
ALIASES_NAME = "aliases.toml"
CORRECTIONS_NAME = "corrections.csv"
HOLD_NAME = "rollback.json"
PINS_NAME = "pinned-releases.txt"
OWN_NAMES = {SETTINGS_NAME, ALIASES_NAME, CORRECTIONS_NAME, HOLD_NAME, PINS_NAME}
OWN_NAMES |= {"releases", "current", "expectations", "cache", "dagster"}
_MARKER_NAME = ".claimbase-home"
_SIGNS_OF_A_HOME = (_MARKER_NAME, "releases/*/claimbase.duckdb", "current/claimbase.duckdb", "dagster/.setup-lock")
"""A home of format 1 has no marker."""
SAMPLE = "sample:invented-abstracts.jsonl"
"""The packaged sample's name in the `file` column, the same wherever claimbase is installed."""


def default_settings() -> str:
    return files(__package__).joinpath("default_settings.toml").read_text("utf-8")


@dataclass(frozen=True, slots=True)
class Home:
    root: Path

    @classmethod
    def at(cls, folder: str | Path | None = None) -> "Home":
        name = folder or os.environ.get("CLAIMBASE_HOME") or "claimbase-data"
        try:
            root = Path(name).expanduser().resolve()
        except RuntimeError as error:
            cause = "there is no such user" if str(name).startswith("~") else "its links form a loop"
            raise ClaimbaseError(f"Cannot use {name} as a home: {cause}.") from error
        if spelled(root) != str(root):
            raise ClaimbaseError(f"Cannot use {spelled(root)} as a home: its path is not valid UTF-8.")
        return cls(root)

    @property
    def settings_file(self) -> Path:
        return self.root / SETTINGS_NAME

    @property
    def aliases_file(self) -> Path:
        return self.root / ALIASES_NAME

    @property
    def corrections_file(self) -> Path:
        return self.root / CORRECTIONS_NAME

    @property
    def hold_file(self) -> Path:
        """Present from a rollback until the next new release."""
        return self.root / HOLD_NAME

    @property
    def pins_file(self) -> Path:
        return self.root / PINS_NAME

    @property
    def inbox(self) -> Path:
        return self.root / "inbox"

    @property
    def fetched(self) -> Path:
        """The feeds' replies. They are input, and no cache."""
        return self.root / "fetched"

    @property
    def expectations(self) -> Path:
        """For the user's own suites."""
        return self.root / "expectations"

    @property
    def releases(self) -> Path:
        return self.root / "releases"

    @property
    def current(self) -> Path:
        return self.root / "current"

    @property
    def cache(self) -> Path:
        return self.root / "cache"

    def verified_files(self) -> Iterator[Path]:
        """Those of its own that a run hashes before it builds on them, in that order."""
        for folder in (self.cache / "files", self.cache / "staging", self.current):
            yield from folder.rglob("*")

    @property
    def published_signature(self) -> Path:
        """The state of the sources at the last successful run, which spares the sensor a needless one."""
        return self.cache / "published-signature"

    @property
    def dagster(self) -> Path:
        return self.root / "dagster"

    def create(self) -> "Home":
        """Makes whatever part is missing."""
        try:
            self._claim()
            for folder in (self.inbox, self.fetched, self.expectations, self.releases, self.cache, self.dagster):
                folder.mkdir(parents=True, exist_ok=True)
            if not self.settings_file.exists():
                aliases = files(__package__).joinpath("default_aliases.toml").read_text("utf-8")
                write_unless_present(self.aliases_file, aliases)
                write_unless_present(self.corrections_file, f"\ufeff{','.join(HEADER)}\r\n")
                write_unless_present(self.settings_file, default_settings())
        except OSError as error:
            raise ClaimbaseError(f"Cannot use {self.root} as a home: {error.strerror}.") from error
        return self

    def _claim(self) -> None:
        """Runs delete in the home's folders, so nobody else's may become one."""
        if any(next(self.root.glob(sign), None) for sign in _SIGNS_OF_A_HOME):
            return
        written = (self.cache, self.releases, self.dagster, self.current, self.hold_file)
        if taken := [p.name for p in written if os.path.lexists(p) and not (p.is_dir() and not any(p.iterdir()))]:
            raise ClaimbaseError(
                f"Cannot use {self.root} as a home: claimbase would change its {' and '.join(taken)}. "
                f"Name a new folder, such as {self.root / 'claimbase-data'}."
            )
        self.root.mkdir(parents=True, exist_ok=True)
        self.note_places({})

    def last_places(self) -> dict[str, str | None]:
        """Where the home was at its last run, under "", and when it last saw each source that is away since a move."""
        try:
            return dict(json.loads((self.root / _MARKER_NAME).read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return {}

    def note_places(self, of_sources: dict[str, str | None]) -> None:
        write_text(self.root / _MARKER_NAME, json.dumps({"": str(self.root), **of_sources}))

    def demand_writable(self) -> None:
        for folder in (self.root, self.releases, self.cache, self.dagster):
            if folder.exists() and not os.access(folder, os.W_OK):
                raise ClaimbaseError(
                    f"Cannot write to {folder}: it is read-only. A read-only home can be queried, but not changed."
                )

    def label(self, path: Path) -> str:
        """How tables and settings name a path: relative inside the home, so that the home can be moved."""
        # A link keeps its own name: one placed in the inbox belongs to the inbox.
        absolute = Path(os.path.abspath(path))  # noqa: PTH100
        for spelling in (absolute, absolute.parent.resolve() / absolute.name):
            if spelling.is_relative_to(self.root):
                return spelled(spelling.relative_to(self.root))
        return spelled(absolute)

    def locate(self, label: str) -> Path:
        if label == SAMPLE:
            return Path(__file__).with_name("sample") / SAMPLE.removeprefix("sample:")
        return path_of(label, self.root)
