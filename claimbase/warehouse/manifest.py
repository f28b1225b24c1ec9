"""manifest.json: what a release was made from, and what it holds."""

import hashlib
from collections.abc import Iterable, Iterator
from datetime import datetime

from pydantic import BaseModel, ConfigDict

from claimbase.schema import ids
from claimbase.schema.tables import PUBLISHED

FORMAT_VERSION = 1
MANIFEST_NAME = "manifest.json"
_OF_NOTHING = hashlib.sha256().hexdigest()


class InputFile(BaseModel):
    file: str
    sha256: str | None
    records: int
    error: str | None
    archive: str | None = None
    damage: str | None = None


class RunSettings(BaseModel):
    """All besides the input files and the code that shapes the rows.

    A new field goes last, and its default must leave the rows as they were. Only then does a rollback outlast it.
    """

    model_config = ConfigDict(extra="allow")

    prefer: list[str]
    columns: dict[str, list[str]]
    model: str
    model_digest: str | None
    """None for the packaged model, which is part of the code."""
    aliases_sha256: str | None
    corrections_sha256: str | None
    encoding: str = ""


class Code(BaseModel):
    digest: str
    """Of claimbase's source files, rules and model."""
    versions: dict[str, str]


class Manifest(BaseModel):
    """The fields with defaults may be absent from a manifest of format 1."""

    format_version: int
    id: str
    created: datetime
    previous: str | None
    """The release that was current when this one was published."""
    claimbase_version: str
    code: Code | None = None
    settings: RunSettings | None = None
    is_sample: bool
    inputs: list[InputFile]
    counts: dict[str, int]
    """Rows per table."""
    papers: int | None = None
    warnings: list[str] = []
    """How it differs strikingly from the release before."""
    sha256: dict[str, str | None]
    """Of each other file of the release, by name."""
    form: str | None = None
    """Stands for all that it holds besides the rows: the views, the descriptions, the report's code and the suites."""
    number: int = 0
    """Higher than that of every release that the home had then. A clock may be wrong."""
    ancestors: list[str] | None = None
    """`previous`, the one that this replaced, and so on, as far as the home still had them."""
    follows_feeds: bool = False
    """Whether the home had feeds then. Only such a release falls under `keep_feed_releases`."""

    @property
    def order(self) -> tuple[int, datetime]:
        return self.number, self.created

    @property
    def input_hashes(self) -> dict[str, str | None]:
        """By file on disk, so a zip stands for its members."""
        return {file.archive or file.file: file.sha256 for file in self.inputs}

    @property
    def input_digest(self) -> str:
        return input_digest(self.input_hashes.items(), self.settings)

    @property
    def content_digest(self) -> str:
        return content_digest(self.input_hashes.items(), self.settings)

    @property
    def tables_digest(self) -> str:
        return tables_digest(self.sha256)

    def input_differences(self, older: "Manifest") -> Iterator[str]:
        now, then = self.input_hashes, older.input_hashes
        for file in sorted(now | then):
            if now.get(file, "") != then.get(file, ""):
                yield f"{file} is {'new' if file not in then else 'changed' if file in now else 'missing'}"
        if self.settings and older.settings:
            names = (
                name.partition("_")[0] for name, value in self.settings if value != getattr(older.settings, name, None)
            )
            yield from (f"{name} changed" for name in dict.fromkeys(names))


def input_digest(files: Iterable[tuple[str, str | None]], settings: RunSettings | None) -> str:
    return ids.digest(repr((sorted(files), settings and settings.model_dump_json(exclude_defaults=True))))


def content_digest(files: Iterable[tuple[str, str | None]], settings: RunSettings | None) -> str:
    """Unlike `input_digest`, it stays the same when a file is renamed or copied, or an empty one comes or goes."""
    return input_digest({("", sha256) for _, sha256 in files if sha256 not in (None, _OF_NOTHING)}, settings)


def tables_digest(sha256: dict[str, str | None]) -> str:
    tables = {f"{table.name}.parquet" for table in PUBLISHED}
    return ids.digest(repr(sorted(item for item in sha256.items() if item[0] in tables)))
