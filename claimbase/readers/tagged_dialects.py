"""The formats that give one tag to a line, each as a mapping to the standard fields."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from claimbase.readers.columns import WEB_OF_SCIENCE_TAGS

Entry = Mapping[str, list[str]]


@dataclass(frozen=True, slots=True)
class Dialect:
    format: str
    suffixes: tuple[str, ...]
    signature: re.Pattern[str]
    line: re.Pattern[str]
    """Gives the tag and the value."""
    fields: Mapping[str, str | Callable[[Entry], str | None]]
    """For each field its tags, best first."""
    other_tags: str
    """The common ones. A line of an abstract may look like a tag, and those that are not listed here are doubted."""
    once: tuple[str, ...]
    """Tags whose second use starts the next record."""
    end: str | None = None
    indents: bool = False
    """Whether a line that continues a value is indented."""

    @property
    def known_tags(self) -> set[str]:
        tags = " ".join(rule for rule in self.fields.values() if isinstance(rule, str))
        return {*tags.split(), *self.other_tags.split(), *self.once}


def _first_match(pattern: str, tags: str, template: str = "{}") -> Callable[[Entry], str | None]:
    def find(entry: Entry) -> str | None:
        matches = (re.search(pattern, value) for tag in tags.split() for value in entry.get(tag, ()))
        return next((template.format(match[1]) for match in matches if match), None)

    return find


DIALECTS = (
    Dialect(
        "ris",
        suffixes=(".ris",),
        signature=re.compile(r"^[ \t]*(?:TY\s\s?[-–]\s{0,2}[A-Za-z]{2,8}|ER\s\s[-–])[^\S\n]*$", re.MULTILINE),
        line=re.compile(r"([A-Z][A-Z0-9]) {1,2}[-–](?:\s(.*)|$)"),
        fields={
            "abstract": "AB N2",
            "id": "AN ID U2",
            "title": "TI T1 CT",
            "venue": "T2 JF JO JA J2 BT",
            "year": "PY Y1",
            "date": "DA Y1 PY",
            "doi": _first_match(r"(10\.\d{4}.*)", "DO DI M3"),
            "url": _first_match(r"(https?://\S+)", "UR L2"),
        },
        other_tags="A1 A2 A3 A4 AD AU C1 C2 C3 C5 C6 C7 CN CY DB DI DO DP EP ET IS KW L1 L2 L4 LA LK M1 M3 N1 PB SN SP"
        " ST T3 U1 U3 U4 UR VL Y2",
        once=("TY",),
        end="ER",
    ),
    Dialect(
        "medline",
        suffixes=(".nbib",),
        signature=re.compile(r"^PMID- ?\d", re.MULTILINE),
        line=re.compile(r"(?=.{4}[-–])([A-Z]{2,4}) *[-–](?:\s?(.*))"),
        fields={
            "abstract": "AB",
            "id": "PMID",
            "title": "TI BTI TT",
            "venue": "JT TA BTI",
            "year": "DP",
            "date": "DP DEP",
            "doi": _first_match(r"^(10\.\S+)\s+\[doi\]", "LID AID"),
            "url": _first_match(r"(\d+)", "PMID", "https://pubmed.ncbi.nlm.nih.gov/{}/"),
        },
        other_tags="AD AID AU CI CN EDAT FAU LA LID MH OT PT SO",
        once=("PMID",),
        indents=True,
    ),
    Dialect(
        "endnote",
        suffixes=(".enw",),
        signature=re.compile(r"^%[0TX] \S.*\n+%[A-Z0-9] ", re.MULTILINE),
        line=re.compile(r"%([A-Z0-9@!#$&(*+<=>?\[^~])(?: (.*)|$)"),
        fields={
            "abstract": "X",
            "id": "M F",
            "title": "T",
            "venue": "J B",
            "year": "D",
            "date": "8 D",
            "doi": _first_match(r"(10\.\d{4}.*)", "R"),
            "url": _first_match(r"(https?://\S+)", "U"),
        },
        other_tags="1 2 3 4 6 7 9 @ ! + < > ~ A C E G I K L N P R S U V W Z",
        once=("0", "T"),
    ),
    Dialect(
        "wos",
        suffixes=(".ciw", ".isi"),
        signature=re.compile(r"^(?:FN .*\nVR 1|PT [A-Z][ \t]*\n+[A-Z][A-Z0-9] )", re.MULTILINE),
        line=re.compile(r"([A-Z][A-Z0-9])(?: (.*)|$)"),
        fields=WEB_OF_SCIENCE_TAGS,
        other_tags="AF AU BP C1 C3 CR DA DE DT EF EM EP FN FU FX ID IS LA NR OI PU RI RP SN TC VL VR Z8 Z9 ZA ZB ZR ZS",
        once=("PT",),
        end="ER",
        indents=True,
    ),
)
