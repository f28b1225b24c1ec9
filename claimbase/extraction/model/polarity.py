"""Whether a change is for the better."""

from claimbase.extraction.numbers.lexicon import pattern
from claimbase.schema.values import Direction, Family

# These words judge a change by themselves, whichever way its metric is said to move.
_GOOD = pattern(r"\b{good_change}\b")
_GOOD_METRIC = pattern(r"\b{good_change}\b(?!.*\b{burden_metric}$)")
_SPED_UP = pattern(r"\b(?:speed(?:s|ing)?|sped|accelerat\w+)\b[^,;%×]*$")
_SLOWER = pattern(r"\b{slower}\b")
_NEXT_WORDS = pattern(r"\W{0,3}(?:(?!(?:and|or|but|with|while|at|to|for|on|in|of|over|than)\b)[\w-]+ ?){0,3}")
_MORE_IS_BETTER = pattern(r"\b{yield_metric}\b")
_LESS_IS_BETTER = pattern(r"\b{burden_metric}\b")
_GAP = pattern(r"\bgaps?\b")
_TWO_SIDED = pattern(r"\b{two_sided_metric}\b")


def is_favourable(family: Family, direction: Direction | None, metric: str, before: str, after: str) -> bool | None:
    """`before` and `after` are the text around the number. None where the polarity is unknown."""
    if direction is None or family in ("share", "other"):
        return None
    is_up = direction == "up"
    if family == "error":
        return not is_up
    if family == "quality":
        if _GAP.search(metric):  # "improves the gap" and "widens the gap" are both up
            return None if is_up else True
        return None if _TWO_SIDED.search(metric) and not is_up else is_up
    next_words = match[0] if (match := _NEXT_WORDS.match(after)) else ""
    if _SLOWER.search(next_words):
        return False
    if _GOOD.search(next_words) or _GOOD_METRIC.search(metric):
        return True
    if _MORE_IS_BETTER.search(metric):
        return is_up
    if family == "speed" and is_up:
        # A bare activity, such as "training", goes up when it is sped up. A time does only after such a verb.
        return not _LESS_IS_BETTER.search(metric) or bool(_SPED_UP.search(before))
    return not is_up
