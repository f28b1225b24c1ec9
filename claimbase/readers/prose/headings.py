"""What a short line is: a venue's heading, a paper's title, or its authors."""

import re

from claimbase.dedup.placeholders import is_stock_phrase

LONGEST_TITLE = 300
_LONGEST_HEADING = 120
_LONGEST_BYLINE = 600
_LIST_WORDS = (
    r"(?:(?:accepted|submitted|rejected|main|conference|workshop|track|oral|poster|spotlight|paper|abstract|submission"
    r"|proceeding|list|of|from|at|the|and|all)s?\b|[^\x00-\x7f]|[ :,()\[\]-])"
)
_OPENS_SENTENCE = r"(?:In|Since|By|Until|Before|After|During|Between|Around|For|On|We|This)\b"
_HEADING = re.compile(
    rf"(?i:{_LIST_WORDS})*+(?!{_OPENS_SENTENCE})"
    r"(?P<venue>[A-Z][\w&+/-]*?(?: (?:[A-Z(][\w&+/()-]*?|on|of|for|and|in|&)){0,9}?)"
    rf"[ '_-]?(?P<year>(?:19|20)\d\d)(?!\d)(?i:{_LIST_WORDS})*+",
    re.ASCII,
)
_BARE_HEADING = re.compile(
    r"(?:(?:accepted|oral|poster|spotlight) )?(?:papers?|abstracts|orals|posters)(?: list)?|论文列表", re.I
)
_ACRONYM_AND_YEAR = re.compile(r"\b(?P<venue>[A-Z][A-Za-z]{0,8}[A-Z]|arXiv)[ '-]?(?P<year>(?:19|20)\d\d)\b")
_SENTENCE = re.compile(r"^(?:We|Our|This|These|In this|It|Here)\b|\b(?:we|our)\b|[a-z]{3}\. [A-Z]|^https?:|^\\begin")
_LEFT_OPEN = re.compile(r"(?:[,;:(-]|\b(?:an?|the|of|to|for|in|on|and|or|with|by|that|is|are|as|from|via))$")
_NAME = r"(?:(?:[^\W\d_a-z][\w.'’-]*|van|von|de|der)[\d*†‡]* ?){1,5}+"
_AUTHORS = re.compile(rf"(?:[Bb]y )?{_NAME}(?:(?:[,;·] ?(?:and |& )?|and |& ){_NAME})*+(?P<others>,? ?et al\.?)?")
_AFFILIATION = re.compile(r"\b(?:University|Institute|Laborator(?:y|ies)|Department)\b|\w@\w")
_LINK = re.compile(r"!?\[(?P<text>(?:[^\[\]]|\[[^\[\]]*+\])*+)\]\((?P<url>[^()\s]*+)\)")
_LINK_WORD = re.compile(r"\W*(?:paper|pdf|code|link|arxiv|abs|project|openreview|github|website|page)?\W*", re.I)


def is_list_heading(line: str) -> bool:
    """Such as "ICLR 2026 papers"."""
    words = _undecorated(line)
    return len(words) <= _LONGEST_HEADING and bool(_HEADING.fullmatch(words) or _BARE_HEADING.fullmatch(words))


def venue_and_year(heading: str) -> dict[str, str]:
    words = _undecorated(heading)[:_LONGEST_HEADING]
    named = _HEADING.fullmatch(words) or _ACRONYM_AND_YEAR.search(words)
    return named.groupdict() if named else {}


def is_title_case(line: str) -> bool:
    words = [word for word in line.strip("*_[] ").split() if len(word) > 3 and word[0].isalpha()]
    return len(words) > 1 and sum(not word.islower() for word in words) >= 0.7 * len(words)


def may_be_title(line: str) -> bool:
    if len(line) > 3 * LONGEST_TITLE or len(line := title_fields(line)["title"]) > LONGEST_TITLE:
        return False
    if not re.search(r"[^\W\d_]", line) or is_stock_phrase(line) or _LEFT_OPEN.search(line[-6:]):
        return False
    if re.match(r"(?:We|Our|This|In this) [a-z]", line):
        return False
    return (is_title_case(line) and not re.search(r"\d.*\.$", line)) or not (
        line.endswith((".", "。")) or _SENTENCE.search(line)
    )


def are_authors(line: str) -> bool:
    authors = _AUTHORS.fullmatch(line.strip("*_ ")) if len(line) <= _LONGEST_BYLINE else None
    return bool(authors and (authors["others"] or re.search(r"[,;·&]|\b[A-Z]\.|\band\b|^[Bb]y ", authors[0])))


def is_byline(line: str) -> bool:
    """Authors, their institutions or a link, as they stand between a title and its abstract."""
    if len(words := line.strip("*_ ")) > _LONGEST_BYLINE:
        return False
    is_link = not _LINK.sub("", re.sub(r"^https?://\S+$", "", words)).strip("|[]·,/ ")
    is_affiliation = _AFFILIATION.search(words) and not _SENTENCE.search(words) and words[-1] != "."
    return are_authors(words) or is_link or bool(is_affiliation)


def title_fields(line: str) -> dict[str, str]:
    """The title without its Markdown, and the link and the "(ICLR 2024)" that may come with it."""
    fields = {"url": link["url"]} if (link := _LINK.search(line)) else {}
    title = _LINK.sub(
        lambda link: "" if link[0][0] == "!" or _LINK_WORD.fullmatch(link["text"]) else link["text"], line
    )
    title = re.sub(r"\*\*|</?(?:b|strong|summary)>|\[\]", "", title).strip()
    if (aside := re.search(r"[(\[]([^()\[\]]+)[)\]]$", title)) and (named := venue_and_year(aside[1])):
        title, fields = title[: aside.start()].rstrip(), fields | named
    return fields | {"title": title.strip("*_ ") if title[:1] == title[-1:] else title}


def _undecorated(line: str) -> str:
    return line.strip().strip("#*=:： ")
