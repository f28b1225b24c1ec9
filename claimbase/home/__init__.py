"""A home: the folder that holds one dataset with its inbox, settings and releases."""

import os
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from claimbase.plumbing.disk import write_unless_present
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.schema.correction import HEADER

SETTINGS_NAME = "claimbase.toml"
ALIASES_NAME = "aliases.toml"
CORRECTIONS_NAME = "corrections.csv"
HOLD_NAME = "rollback.json"
OWN_NAMES = {SETTINGS_NAME, ALIASES_NAME, CORRECTIONS_NAME, HOLD_NAME}
OWN_NAMES |= {"releases", "current", "expectations", "cache", "dagster"}
SAMPLE = "sample:invented-abstracts.jsonl"
"""The packaged sample's name in the `file` column, the same wherever claimbase is installed."""


def default_settings() -> str:
    return files(__package__).joinpath("default_settings.toml").read_text("utf-8")


@dataclass(frozen=True, slots=True)
class Home:
    root: Path

    @classmethod
    def at(cls, folder: str | Path | None = None) -> "Home":
        return cls(Path(folder or os.environ.get("CLAIMBASE_HOME") or "claimbase-data").expanduser().resolve())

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
    def inbox(self) -> Path:
        return self.root / "inbox"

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
            for folder in (self.inbox, self.expectations, self.releases, self.cache, self.dagster):
                folder.mkdir(parents=True, exist_ok=True)
            if not self.settings_file.exists():
                aliases = files(__package__).joinpath("default_aliases.toml").read_text("utf-8")
                write_unless_present(self.aliases_file, aliases)
                write_unless_present(self.corrections_file, f"\ufeff{','.join(HEADER)}\r\n")
                write_unless_present(self.settings_file, default_settings())
        except OSError as error:
            raise ClaimbaseError(f"Cannot use {self.root} as a home: {error.strerror}.") from error
        return self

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
                return str(spelling.relative_to(self.root))
        return str(absolute)

    def locate(self, label: str) -> Path:
        if label == SAMPLE:
            return Path(__file__).with_name("sample") / SAMPLE.removeprefix("sample:")
        return self.root / Path(label).expanduser()
