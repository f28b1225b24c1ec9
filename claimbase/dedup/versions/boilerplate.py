"""Text that different papers share: licences, funding notes and notices."""

import numpy as np
import polars as pl

from claimbase.dedup.versions.words import cosines, words_of

_COPYRIGHT = r"(?s)(.{40})(?:©|(?:Copyright|COPYRIGHT) (?:\([cC]\) )?\d{4}|\([cC]\) \d{4}).*"
_STOCK_SENTENCE = (
    r"(?i)all rights reserved|creative commons|open.access article|summary form only|the publisher"
    r"|conflicts? of interest|(?:code|data|models?) (?:.* )?(?:available|released) (?:at|on|upon) "
    r"|this (?:\w+ )?(?:article|paper|work|research|study|abstract) (?:is|was|has been) (?:\w+ )?"
    r"(?:part of|funded|supported|retracted|withdrawn|removed|protected|published|presented at)"
)
_FEWEST_OWN_WORDS = 10
_LEAST_OWN_SHARE = 0.1
_UNRELATED = 0.05


def without_known_boilerplate(text: pl.Expr) -> pl.Expr:
    sentences = text.str.replace(_COPYRIGHT, "$1").str.split(". ")
    return sentences.list.filter(~pl.element().str.contains(_STOCK_SENTENCE)).list.join(". ")


def share_only_boilerplate(left: pl.Series, right: pl.Series) -> pl.Series:
    """For each two texts: is what they share one passage, beside which each says something unrelated to the other?

    A revision that rewords a passage still names the same things. One that replaces its last sentence does not, so a
    shared opening must be outweighed by what follows.
    """
    count = len(left)
    words = words_of(pl.concat([left, right])).group_by("text").agg("word")
    by_text: dict[int, list[str]] = dict(words.iter_rows())
    own = [_own_words(by_text.get(pair, []), by_text.get(count + pair, [])) for pair in range(count)]
    texts = pl.concat([pl.Series([one for one, _ in own] + [other for _, other in own], dtype=pl.String), right, left])
    related = cosines(texts, np.arange(2 * count), np.arange(2 * count, 4 * count)).reshape(2, count).max(axis=0)
    return pl.Series([bool(one) for one, _ in own], dtype=pl.Boolean) & pl.Series(related < _UNRELATED)


def _own_words(one: list[str], other: list[str]) -> tuple[str, str]:
    """What each has besides a common opening and ending; nothing if that is too little to judge by."""
    opening, ending = _common_length(one, other), _common_length(one[::-1], other[::-1])
    rests = [words[opening : len(words) - ending] for words in (one, other)]
    least = max(_FEWEST_OWN_WORDS, _LEAST_OWN_SHARE * ending, 0.4 * opening)
    return (" ".join(rests[0]), " ".join(rests[1])) if min(map(len, rests)) >= least else ("", "")


def _common_length(one: list[str], other: list[str]) -> int:
    return next(
        (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other))
    )
