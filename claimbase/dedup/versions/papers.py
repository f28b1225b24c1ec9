"""From links to papers."""

from collections import defaultdict
from collections.abc import Sequence

import polars as pl

from claimbase.dedup.versions.identifiers import is_publishers_doi


def join_into_papers(
    count: int, links: pl.DataFrame, identifiers: pl.DataFrame, splits: Sequence[tuple[int, int]] = ()
) -> tuple[list[int], list[bool]]:
    """For each of `count` texts a number that stands for its paper, and for each link whether it holds.

    Links are taken in their order. One by resemblance does not hold if the two papers so far have different publishers'
    DOIs or different arXiv ids, so that a third text cannot tie "Part I" to "Part II". No link holds that would bring
    together two texts that a person has split.
    """
    linked = pl.concat([links["left"], links["right"]]).implode()
    exclusive = identifiers.filter(is_publishers_doi() | (pl.col("scheme") == "arxiv"), pl.col("text").is_in(linked))
    names: dict[tuple[int, str], set[str]] = defaultdict(set)
    for text, scheme, identifier in exclusive.select("text", "scheme", "identifier").iter_rows():
        names[text, scheme].add(identifier)
    parents = list(range(count))
    splits_of: dict[int, set[int]] = {}
    for number, pair in enumerate(splits):
        for text in pair:
            splits_of.setdefault(text, set()).add(number)

    def paper_of(text: int) -> int:
        while parents[text] != text:
            parents[text] = parents[parents[text]]
            text = parents[text]
        return text

    holds = []
    for left, right, evidence in links.select("left", "right", "evidence").iter_rows():
        one, other = paper_of(left), paper_of(right)
        sides = [(names[one, scheme], names[other, scheme]) for scheme in ("doi", "arxiv")]
        is_named_otherwise = any(ours and theirs and ours.isdisjoint(theirs) for ours, theirs in sides)
        is_split = one != other and not splits_of.get(one, set()).isdisjoint(splits_of.get(other, ()))
        holds.append(not (is_split or (is_named_otherwise and evidence in ("title", "text"))))
        if holds[-1] and one != other:
            parents[other] = one
            if other in splits_of:
                splits_of.setdefault(one, set()).update(splits_of.pop(other))
            for ours, theirs in sides:
                ours |= theirs
    return list(map(paper_of, range(count))), holds
