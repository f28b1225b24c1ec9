"""Whether two texts are versions of one paper, by their words and titles alone."""

import polars as pl

from claimbase.dedup.versions.boilerplate import share_only_boilerplate, without_known_boilerplate
from claimbase.dedup.versions.words import cosines, cosines_by_block, rarity
from claimbase.plumbing.progress import Progress
from claimbase.plumbing.shelf import Shelf, Texts

# These and the weights in `_score` were chosen on labelled pairs: see docs/versions.md.
_LEAST_SCORE = 0.555
_LEAST_WITH_OTHER_TITLE = 0.7
_LEAST_SIMILARITY_WITH_SAME_TITLE = 0.2
_HOPELESS = 0.3
_FEWEST_WORDS = 12
_NOTICE_WORDS = 40
_COINED = 5.5
"""The rarity from which a name is taken for a method's own."""
_BATCH_PAIRS = 20_000
_PROPOSAL = (
    r"(?:propose|introduce|present|develop|call|called|named|termed|dubbed)s?,? (?:the |an? )?"
    r"(?:[A-Z][\w-]*(?: [\w-]+){0,7} \()?[A-Z]\w+"
)
_SERIES = (
    r"(?i)our (?:previous|earlier|prior|recent|submission|participation)|we (?:have )?previously|we participat"
    r"|shared task|semeval"
)
_YEAR = r"(?-u:\b(?:19[5-9]\d|20[0-3]\d)\b)"
_INSTALMENT = (
    rf"(?i){_YEAR}|\b(?:part|paper|volume|task|chapter)[ -](?:\d+|[ivx]+|[a-d]|one|two|three)\b|\b\d+(?:st|nd|rd|th)\b"
    r"|\b(?-i:I{1,3}|IV)(?:[.:]|$)"
)
_NOTICE = (
    r"(?i)^\W*(?:(?:author |publisher )?correction(?::| to)|errat(?:um|a)|corrigendum|(?:comments? on|reply to)\b)"
)


def title_key(title: pl.Expr) -> pl.Expr:
    """Null for a title such as "Preface", which is too short to tell a paper by."""
    plain = title.str.to_lowercase().str.replace(r"\W*\(?extended abstract\)?$", "")
    return pl.when(plain.str.count_matches(r"\p{Han}{2}|\w+") >= 3).then(plain.str.replace_all(r"[^\w+]|_", ""))


def without_hopeless(texts: Texts, pairs: pl.DataFrame, shelf: Shelf) -> pl.DataFrame:
    """`pairs` has `left` and `right`, which are positions in `texts`."""
    similarity = cosines_by_block(texts, pairs["left"].to_numpy(), pairs["right"].to_numpy(), shelf)
    return pairs.filter(similarity >= _HOPELESS)


def compare(texts: Texts, titles: pl.Series, pairs: pl.DataFrame) -> pl.DataFrame:
    """Adds `similarity`, `title_similarity` and `resemblance`: "title", "text" or null."""
    judged, progress = [], Progress("pairs compared", pairs.height)
    for start in range(0, pairs.height or 1, _BATCH_PAIRS):
        judged.append(_judged(texts, titles, pairs.slice(start, _BATCH_PAIRS)))
        progress.advance(judged[-1].height)
    return pl.concat(judged)


def _judged(texts: Texts, titles: pl.Series, pairs: pl.DataFrame) -> pl.DataFrame:
    needed = pl.concat([pairs["left"], pairs["right"]]).unique().sort()
    traits = _traits(pl.DataFrame({"text": texts.gather(needed.to_numpy()), "title": titles.gather(needed)}))
    local = pl.DataFrame({side: needed.search_sorted(pairs[side]).cast(pl.Int64) for side in ("left", "right")})
    both = pairs.hstack(traits[local["left"]]).hstack(traits[local["right"]].select(pl.all().name.prefix("other_")))
    both = both.with_columns(
        similarity=_cosines(traits["text"], local),
        title_similarity=pl.when(pl.all_horizontal(title.is_not_null() for title in _sides("title"))).then(
            _cosines(traits["title"], local)
        ),
    ).with_columns(resemblance=_resemblance())
    both = both.with_row_index()
    by_text = both.filter(resemblance="text")
    in_vain = by_text["index"].filter(share_only_boilerplate(by_text["text"], by_text["other_text"]))
    resemblance = pl.when(~pl.col("index").is_in(in_vain.implode())).then("resemblance")
    return both.select(*pairs.columns, "similarity", "title_similarity", resemblance=resemblance)


def _cosines(texts: pl.Series, pairs: pl.DataFrame) -> pl.Series:
    return pl.Series(cosines(texts, pairs["left"].to_numpy(), pairs["right"].to_numpy()))


def _traits(texts: pl.DataFrame) -> pl.DataFrame:
    text, title = pl.col("text"), pl.col("title")
    name = pl.element().str.extract(r"(\w+)$").str.to_lowercase()
    return texts.with_columns(without_known_boilerplate(text)).with_columns(
        words=text.str.count_matches(" ", literal=True) + 1 + text.str.count_matches(r"\p{Han}") // 2,
        names=text.str.extract_all(_PROPOSAL).list.eval(name.filter(rarity(name) > _COINED)),
        years=text.str.extract_all(_YEAR),
        is_in_series=text.str.contains(_SERIES),
        title_key=title_key(title),
        instalment=title.fill_null("").str.extract_all(_INSTALMENT).list.eval(pl.element().str.to_lowercase()),
        is_notice=title.str.contains(_NOTICE),
    )


def _resemblance() -> pl.Expr:
    words, titles = pl.min_horizontal(_sides("words")), pl.col("title_similarity")
    has_same_title = pl.col("title_key") == pl.col("other_title_key")
    # Under another title, a sequel shares the method's name as well, and a short text is a notice.
    is_retitled = (pl.min_horizontal(_score(), "similarity") >= _LEAST_WITH_OTHER_TITLE) & (
        (titles >= 0.6) | (words >= _NOTICE_WORDS)
    )
    is_alike = pl.when(titles < 1).then(is_retitled).otherwise(_score() >= _LEAST_SCORE)
    return (
        pl.when(_is_another_instalment())
        .then(None)
        .when(has_same_title & (pl.col("similarity") >= _LEAST_SIMILARITY_WITH_SAME_TITLE))
        .then(pl.lit("title"))
        .when((words >= _FEWEST_WORDS) & is_alike)
        .then(pl.lit("text"))
    )


def _sides(name: str) -> tuple[pl.Expr, pl.Expr]:
    return pl.col(name), pl.col(f"other_{name}")


def _each_has_its_own(name: str) -> pl.Expr:
    one, other = _sides(name)
    return (one.list.set_difference(other).list.len() > 0) & (other.list.set_difference(one).list.len() > 0)


def _is_another_instalment() -> pl.Expr:
    one_is_notice = (pl.col("is_notice") != pl.col("other_is_notice")).fill_null(False)
    return _each_has_its_own("years") | _each_has_its_own("instalment") | one_is_notice


def _score() -> pl.Expr:
    """Sibling papers share many words too. They are told by other names, talk of earlier work, years, and brevity."""
    names, other_names = _sides("names")
    return (
        pl.col("similarity")
        + 0.14 * (names.list.set_intersection(other_names).list.len() > 0)
        - 0.25 * pl.any_horizontal(_sides("is_in_series"))
        - 0.07 * pl.any_horizontal(years.list.len() > 0 for years in _sides("years"))
        + 0.1 * (pl.min_horizontal(_sides("words")).clip(1, 200) / 150).log()
    )
