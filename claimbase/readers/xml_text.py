"""XML, read as a stream. Damage costs only the record that it is in.

The parser never sees the DOCTYPE, so no entity is declared to it, and nothing is fetched.
"""

import re
from collections.abc import Iterable, Iterator
from html.entities import html5
from itertools import pairwise
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from claimbase.readers.fields import build_record
from claimbase.readers.limits import MAX_DEPTH, MAX_LINE_LENGTH
from claimbase.readers.record import FORMAT_CURE, Record, UnreadableError, malformed
from claimbase.readers.text import Text
from claimbase.readers.xml_dialects import DIALECTS, Dialect

_PROLOG = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*+(?:\[.*?\]\s*)?>)*+", re.DOTALL | re.IGNORECASE)
_ROOT = re.compile(r"<(?:[\w.-]+:)?([\w.-]+)[\s/>]")
_FORBIDDEN_CHARACTER = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#(?:x0*1?[0-8bcefBCEF]|0*(?:[0-8]|1[12]));"
)


class _FaultError(Exception):
    pass


def find_dialect(head: str, suffix: str) -> Dialect | None:
    """None if the text is no XML. Raises `UnreadableError` for XML that has no dialect."""
    prolog = head[: _prolog_length(head)]
    name = _root_name(head[len(prolog) :])
    if "<!ENTITY" in prolog:
        raise UnreadableError("it declares XML entities, which are never expanded. Export it without them.")
    if dialect := next((dialect for dialect in DIALECTS if name in dialect.roots), None):
        return dialect
    if name.lower() == "html" or "<!doctype html" in prolog.lower() or (name and suffix in (".html", ".htm")):
        raise UnreadableError(f"it is a web page, which claimbase does not read. {FORMAT_CURE}")
    is_closed = name not in ("p", "div", "details", "abstract") and head.rstrip().endswith(f"</{name}>")
    if prolog.lstrip().startswith("<?xml") or (name and (suffix == ".xml" or is_closed)):
        raise UnreadableError(f"it is XML of a kind that claimbase does not read (<{name[:40]}>). {FORMAT_CURE}")
    return None


def read(text: Text, dialect: Dialect) -> Iterator[Record]:
    reader, line = _Reader(dialect), 1 + text.head.count("\n", 0, start := _prolog_length(text.head))
    for piece in _pieces(text.chunks(), start, dialect):
        yield from reader.feed(piece, line)
        line += piece.count("\n")
    yield from reader.finish(line)


def _root_name(text: str) -> str:
    root = _ROOT.match(text)
    return root[1] if root else ""


def _prolog_length(head: str) -> int:
    prolog = _PROLOG.match(head)
    return prolog.end() if prolog else 0


def _pieces(chunks: Iterable[str], skipped: int, dialect: Dialect) -> Iterator[str]:
    """The text, cut before each record: those are the places where a parser can start afresh."""
    starts = re.compile(
        rf"(?<!<!--)(?<!<!--\s)<(?:\w+:)?(?:{'|'.join(filter(None, [*dialect.records, dialect.context]))})[\s>]"
    )
    rest = ""
    for chunk in chunks:
        searched = max(1, len(rest) - 100)
        rest, skipped = rest + chunk[skipped:], 0
        cuts = [0, *(start.start() for start in starts.finditer(rest, searched))]
        yield from (rest[start:end] for start, end in pairwise(cuts))
        if len(rest := rest[cuts[-1] :]) > MAX_LINE_LENGTH:
            raise UnreadableError(f"a record is over the limit of {MAX_LINE_LENGTH:,} characters. Remove it.")
    yield rest


class _Reader:
    """Builds the tree of one record at a time."""

    builder: TreeBuilder | None
    parser: expat.XMLParserType

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.context: Element | None = None
        self.done: list[Record] = []
        self.piece = self.record_piece = (1, "")
        self._start_afresh()

    def feed(self, piece: str, line: int) -> list[Record]:
        """The records that end in this piece."""
        self.done, self.piece = [], (line, piece)
        try:
            self.parser.Parse(_FORBIDDEN_CHARACTER.sub(" ", piece))
        except (expat.ExpatError, _FaultError) as error:
            cause = str(error) if isinstance(error, _FaultError) else f"invalid XML ({expat.ErrorString(error.code)})"
            is_fault_of_last_record = self.builder is not None and self.record_piece is not self.piece
            if (
                self.builder is None
                and self.record_piece is not self.piece
                and _root_name(piece) in self.dialect.records
            ):
                self.builder, self.record_piece = TreeBuilder(), self.piece  # the fault is in its start tag
            done = self.done + self._given_up(cause)
            return done + self.feed(piece, line) if is_fault_of_last_record else done
        return self.done

    def finish(self, line: int) -> list[Record]:
        if self.builder is not None:
            return self._given_up("the file ends within this record")
        try:
            self.parser.Parse("</file>", True)
        except expat.ExpatError:
            return [malformed(f"line {line}", "the file ends early")]
        return []

    def _given_up(self, cause: str) -> list[Record]:
        """Outside a record, a fault costs nothing: after a fresh start, even the closing of the root is one."""
        line, source = self.record_piece
        broken = [malformed(f"line {line}", cause, source.strip())] if self.builder is not None else []
        self._start_afresh()
        return broken

    def _start_afresh(self) -> None:
        self.builder = None
        self.depth = self.record_depth = 0
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.UseForeignDTD()  # makes it report unknown entities instead of failing
        self.parser.SkippedEntityHandler = self._entity
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._data
        self.parser.Parse("<file>")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        self.depth += 1
        if self.depth > MAX_DEPTH + 1:
            cause = f"the XML is nested more than {MAX_DEPTH} levels deep"
            if self.builder is None:
                raise UnreadableError(f"line {self.piece[0]}: {cause}. Export it again.")
            raise _FaultError(cause)
        if self.builder is not None and tag in self.dialect.records:
            raise _FaultError("the record is not closed")
        if self.builder is None and (tag in self.dialect.records or tag == self.dialect.context):
            self.builder, self.record_depth, self.record_piece = TreeBuilder(), self.depth, self.piece
            self.context = None if tag == self.dialect.context else self.context
        if self.builder is not None:
            self.builder.start(tag, attributes)

    def _end(self, name: str) -> None:
        self.depth -= 1
        if self.builder is None:
            return
        element = self.builder.end(name.rpartition(":")[2])
        if self.depth < self.record_depth:
            self.builder = None
            if element.tag == self.dialect.context:
                self.context = element
            else:
                element.extend([] if self.context is None else [self.context])
                self.done.append(build_record(f"line {self.record_piece[0]}", self.dialect.pick(element)))

    def _data(self, text: str) -> None:
        if self.builder is not None:
            self.builder.data(text)

    def _entity(self, name: str, _is_parameter: bool) -> None:
        self._data(html5.get(f"{name};", f"&{name};"))
