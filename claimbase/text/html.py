"""HTML tags and entities."""

import html
import re
from collections.abc import Iterator
from html.entities import html5

from claimbase.text.mapped import Edit, substitutions

_BLOCK_TAGS = {"p", "br", "div", "li", "ul", "ol", "h1", "h2", "h3", "h4", "h5", "h6", "sec", "title"}
_INLINE_TAGS = {"a", "b", "i", "u", "em", "strong", "span", "font", "sub", "sup", "inf", "tt", "small", "mark"}
_INLINE_TAGS |= {"italic", "bold", "underline", "sc", "monospace", "inline-formula", "tex-math", "scp", "fixed-case"}
_INLINE_TAGS |= {"math", "mrow", "mi", "mn", "mo", "mtext", "msup", "msub", "mfrac"}
_TAG = re.compile(
    r"""<(?P<closing>/?)(?P<namespace>jats:|mml:)?(?P<name>[a-z][a-z0-9-]{0,20})"""
    r"""(?:\s+[\w:-]{1,30}=(?:"[^"<>]{0,500}"|'[^'<>]{0,500}'|[^\s"'<>]{1,500})){0,8}\s?/?>""",
    re.IGNORECASE,
)
# What JATS, the XML of publishers and Crossref, needs beyond the removal of its tags.
_JATS = re.compile(
    r"""
      (?P<label><(?:jats:)?title>\s*(?i:abstract|summary)[.:]?\s*</(?:jats:)?title>)
    | (?P<section>(?<=[\w)])</(?:jats:)?title>)
    | (?P<indent>\n[ \t]{0,80}(?=<(?:jats:)?su[bp]>)|(?<=su[bp]>)\n[ \t]{0,80}(?=[),.;%]))
    | (?P<preamble>\\documentclass[^<]{0,600}?\\begin\{document\})
    | (?P<repeat>(?<=tex-math>)\s{0,80}<mml:math[ >].{0,5000}?</mml:math>
        |<mml:annotation[ >][^<]{0,1000}</mml:annotation>)
    | (?P<power><(?:mml:)?m(?:sup|(?P<fraction>frac))>\s{0,80}
        (?P<base><(?P<kind>(?:mml:)?m(?:[ino]|row))[ >].{0,300}?</(?P=kind)>)\s{0,80})
    """,
    re.VERBOSE | re.DOTALL,
)
_ENTITY = re.compile(r"&(?:amp;){0,3}(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")


def jats_edits(text: str) -> Iterator[Edit]:
    for match in _JATS.finditer(text) if "</" in text else ():
        if match["power"]:
            yield match.end("base"), match.end(), "/" if match["fraction"] else "^"
        else:
            yield *match.span(), ": " if match["section"] else ""


def tag_edits(text: str) -> Iterator[Edit]:
    if "<" in text:
        yield from substitutions(_TAG, _plain_tag, text)


def entity_edits(text: str) -> Iterator[Edit]:
    if "&" in text:
        yield from substitutions(_ENTITY, _plain_entity, text)


def _plain_tag(tag: re.Match[str]) -> str:
    name = tag["name"].lower()
    if name in _BLOCK_TAGS:
        return " "
    if name == "sup" and not tag["closing"]:
        return "^"
    # Papers write about tokens such as <think>: those are text.
    return "" if name in _INLINE_TAGS or tag["namespace"] else tag[0]


def _plain_entity(entity: re.Match[str]) -> str:
    name = entity[1]
    return html.unescape(f"&{name};") if name.startswith("#") else html5.get(f"{name};", entity[0])
