"""corrections.csv, as claimbase writes it and as a spreadsheet saves it."""

import csv
import hashlib
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

from claimbase.corrections.readings import parse_reading
from claimbase.corrections.values import parse_value
from claimbase.plumbing.disk import edit_text
from claimbase.plumbing.errors import ClaimbaseError, listed
from claimbase.plumbing.spreadsheets import as_text_cell, from_text_cell
from claimbase.readers.record import UnreadableError
from claimbase.readers.table import HEADER_SEARCH_ROWS
from claimbase.readers.text import Text
from claimbase.schema.correction import CONFIRMED, HEADER, VERSION_ACTIONS, Action, Correction

MAX_BYTES = 2**25
_DELIMITERS = ",;\t|"
_ID_LETTERS = {"claim_id": "c", "abstract_id": "a", "other_abstract_id": "a"}


@dataclass(slots=True)
class CorrectionsFile:
    """It keeps each row's cells, so that writing loses none of the user's own columns."""

    path: Path
    sha256: str | None = None
    """None if there is no file."""
    is_blank: bool = True
    """Whether it lacks even the header, as after a failed save."""
    delimiter: str = ","
    above_header: list[list[str]] = field(default_factory=list)
    header: list[str] = field(default_factory=lambda: list(HEADER))
    rows: list[tuple[Correction | None, list[str]]] = field(default_factory=list)
    _open_edits: int = 0

    @classmethod
    def read(cls, path: Path, encoding: str = "") -> "CorrectionsFile":
        """Raises `ClaimbaseError` with each faulty line: going on without one would publish a row known to be wrong."""
        try:
            with path.open("rb") as stream:
                content = stream.read(MAX_BYTES + 1)
            if len(content) > MAX_BYTES:
                raise UnreadableError(f"it is over the limit of {MAX_BYTES // 2**20} MiB.")
            if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
                raise UnreadableError("it is a workbook. Save it as CSV.")
            text = Text(io.BytesIO(content), encoding).whole()
        except FileNotFoundError:
            return cls(path)
        except (OSError, UnreadableError) as error:
            raise ClaimbaseError(f"Cannot read {path}: {getattr(error, 'strerror', error)}") from error
        file = cls(path, hashlib.sha256(content).hexdigest(), is_blank=not text.strip())
        if not file.is_blank:
            file._parse(text)
        return file

    @property
    def corrections(self) -> list[Correction]:
        return [correction for correction, _ in self.rows if correction]

    def write(self, *, remove: Iterable[Correction] = (), add: Iterable[Correction] = ()) -> None:
        removed, known = set(remove), set(map(_name, self.header))
        with self.editing():
            self.header = [*self.header, *(name for name in HEADER if name not in known)]
            names = list(map(_name, self.header))
            self.rows = [row for row in self.rows if row[0] not in removed]
            self.rows += [(one, [_cell(getattr(one, n) if n in HEADER else None) for n in names]) for one in add]

    @contextmanager
    def editing(self) -> Iterator[None]:
        """What is written within is undone by an error, and saved when the outermost such block ends."""
        header, rows = self.header, self.rows
        self._open_edits += 1
        try:
            yield
        except BaseException:
            self.header, self.rows = header, rows
            raise
        finally:
            self._open_edits -= 1
        if not self._open_edits and self.rows is not rows:
            self._save()

    def _save(self) -> None:
        # Without the byte-order mark, Excel takes UTF-8 for the system's code page.
        text = io.StringIO("\ufeff")
        text.seek(1)
        rows = (cells + [""] * (len(self.header) - len(cells)) for _, cells in self.rows)
        csv.writer(text, delimiter=self.delimiter).writerows([*self.above_header, self.header, *rows])
        edit_text(self.path, text.getvalue())

    def _parse(self, text: str) -> None:
        self.delimiter = self._find_delimiter(text)
        rows, problems = list(self._numbered_rows(text)), []
        at = next((index for index, (_, cells) in enumerate(rows) if _is_header(cells)), 0)
        self.header = rows[at][1]
        names = list(map(_name, self.header))
        # Above the header stand titles, and whatever a spreadsheet has sorted there.
        strays = [(line, cells) for line, cells in rows[:at] if _action(names, cells) in get_args(Action)]
        self.above_header = [row[1] for row in rows[:at] if row not in strays]
        if repeated := [name for name in HEADER if names.count(name) > 1]:
            raise ClaimbaseError(f"{self.path} has two columns named {repeated[0]}.")
        for line, cells in [*strays, *rows[at + 1 :]]:
            try:
                self.rows.append((_correction(line, names, cells), cells))
            except ClaimbaseError as error:
                problems.append(f"{self.path}, line {line}: {error}.")
        if problems:
            raise ClaimbaseError(listed(problems))

    def _find_delimiter(self, text: str) -> str:
        for line in text.split("\n", HEADER_SEARCH_ROWS)[:HEADER_SEARCH_ROWS]:
            for delimiter in _DELIMITERS:
                if _is_header(line.replace('"', "").split(delimiter)):
                    return delimiter
        raise ClaimbaseError(f"{self.path} has no header row. It must start with: {','.join(HEADER)}")

    def _numbered_rows(self, text: str) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(io.StringIO(text), delimiter=self.delimiter, skipinitialspace=True, strict=True)
        line = 1
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise ClaimbaseError(
                f"{self.path}, line {line}: a quote is not closed, or stands inside a cell."
            ) from error


def _name(heading: str) -> str:
    name = re.sub(r"[\s_-]+", "_", heading.strip().lower())
    return "column_name" if name == "column" else name


def _is_header(cells: list[str]) -> bool:
    return {"action", "reason"} <= set(map(_name, cells))


def _action(names: list[str], cells: list[str]) -> str:
    return dict(zip(names, cells, strict=False)).get("action", "").strip().lower()


def _cell(value: object) -> str:
    text = "" if value is None else str(value)
    return text if re.fullmatch(r"-[\d.]+(?:e[-+]\d+)?", text) else as_text_cell(text)


def _correction(line: int, names: list[str], cells: list[str]) -> Correction | None:
    """None for an empty row, a comment or the header once more."""
    if any(cell.strip() for cell in cells[len(names) :]):
        raise ClaimbaseError(f"{len(cells)} cells stand under {len(names)} column names; quote a cell with a comma")
    row: dict[str, Any] = {
        name: value
        for name, cell in zip(names, cells, strict=False)
        if name in HEADER and (value := from_text_cell(cell.strip()))
    }
    is_comment = "".join(cells[:1]).startswith("#") and _action(names, cells) not in get_args(Action)
    if not row or is_comment or _is_header(cells):
        return None
    row |= {name: row[name].lower() for name in ("action", "column_name", *_ID_LETTERS) if name in row}
    if row.get("action") not in get_args(Action):
        raise ClaimbaseError(f"action is {row.get('action', '')!r}; write one of {', '.join(get_args(Action))}")
    for name, letter in _ID_LETTERS.items():
        if name in row and not re.fullmatch(letter + "[0-9a-f]{20}", row[name]):
            raise ClaimbaseError(f"{name} {row[name]!r} is no such id, which is {letter} and 20 letters and digits")
    for name in {"raw_start", "raw_end"}.intersection(row):
        if not (digits := re.fullmatch(r"([0-9]{1,9})(?:[.,]0{1,2})?", re.sub(r"[\s.,'](?=\d{3}\b)", "", row[name]))):
            raise ClaimbaseError(f"{name} {row[name]!r} is no position")
        row[name] = int(digits[1])
    if row["action"] == "confirm":
        row.setdefault("reason", CONFIRMED)
    _demand_complete(row)
    return Correction(line=line, **row)


def _demand_complete(row: dict[str, Any]) -> None:
    action = row["action"]
    needed = {"set": ["claim_id", "column_name"], "drop": ["claim_id"], "add": ["abstract_id", "column_name"]}
    needed["confirm"] = ["claim_id"]
    for name in ["reason", *needed.get(action, ["abstract_id", "other_abstract_id"])]:
        if name not in row:
            raise ClaimbaseError(f"{action} needs a value in {name}")
    if action == "add" and not ("raw_text" in row or {"raw_start", "raw_end"} <= set(row)):
        raise ClaimbaseError("add needs the number as the abstract has it, in raw_text")
    if action in VERSION_ACTIONS and row["abstract_id"] == row["other_abstract_id"]:
        raise ClaimbaseError(f"{action} needs two different abstracts")
    if action == "confirm":
        parse_reading(row.get("old_value"))
    if action in ("set", "add"):
        parse_value(row["column_name"], row.get("new_value"))
        parse_value(row["column_name"], row.get("old_value"), may_be_empty=True)
