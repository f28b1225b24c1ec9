"""From a phrase to its keys."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from claimbase.extraction.names.aliases import NO_KEY, Aliases, Names, fold, slug
from claimbase.extraction.names.enumerations import item_spans
from claimbase.extraction.names.vocabulary import SCALES
from claimbase.extraction.numbers.lexicon import pattern

_BRACKETS = re.compile(r" ?\(([^()]*)\)?")
_EXAMPLES = pattern(r"^.*\b(?:such as|like|including|e\.g\.,?|i\.e\.,?|namely) ")
_BARE_VERSION = re.compile(r"-?['’]?[vV]?\d[\d.]*[BMKk]?")
_LAST_VERSION = re.compile(r"[vV]?\d[\d.]*[BMKk]?$")
_JOINED_SUFFIX = re.compile(r"-(?=(?:bench|eval|v?qa)(?:-|$))|(?<=qwen)-(?=\d)")
_VERSION = re.compile(r"\b([a-z]{3,}?)(?=v?\d[\d.]*(?:-|$))")

_METRIC_FILLER = pattern(r"^(?:{metric_filler} )+|(?<=\S)[- ](?:scores?|values?|metrics?)$")
_PLURAL = re.compile(r"(?<=[a-z]{2}[^siu])s$|(?<=[A-Z\d])s$")
_SEVERAL = re.compile(r",| (?:and|or|&) ")
_FASTER = pattern(r"^(?:faster|accelerat(?:es?|ed|ing)|speeds? up) .*")
_AMOUNT_OF = pattern(r"(?<=\w) (?:usage|use|consumption|footprint|requirement|count|budget|saving|reduction)$")

_ARM = pattern(r" (?:group|arm)$")
_PARAMETERS = re.compile(r"[\d.]+[BM](?=(?:[- ](?:param\w*|scale|model|LLM))*$)")
_QUALIFIER = pattern(
    r"(?:^| )(?:with|without|w/o?|on|in|for|at|using|under|across|that|which|trained|from|alone|aided)(?: .*|$)"
)
_BASELINE_FILLER = pattern(r"^(?:{baseline_filler}[ ,]+)+|['’]s\b.*")
_BASELINE_NOUN = pattern(r"(?: {baseline_noun})+$")
_TRAILING_NAME = re.compile(r"(?:(?:^| )(?:[^\sA-Z\d]*[A-Z\d]\S*|(?<=\S )(?:mini|nano|large|base|small)\b))+$")
_CLASS_OF_SYSTEMS = re.compile(r"[A-Z]{2}s$|[-–](?:[a-z]+ed|only|free|style|like|level|specific|scale|class|agnostic)$")
_SIZE_ONLY = re.compile(r"[\d.~]+ ?(?:[BMKTbx×%]|-?bit|-?shot|-?step)?(?:[- ]param\w*)?")

_BENCHMARK_FILLER = pattern(r"^(?:{benchmark_filler} )+|(?:[- ]{benchmark_noun})+$|[- ]?\(?\b\d+ ?[×x] ?\d+\)?$")


def metric_key(phrase: str | None, aliases: Aliases) -> str | None:
    if not phrase:
        return None
    bare = _METRIC_FILLER.sub("", _BRACKETS.sub("", phrase)).strip()
    singular = _PLURAL.sub("", re.sub("(?<=[a-z]{3})ies$", "y", re.sub("(?<=ss)es$", "", bare)))
    key = _listed(aliases.metrics, phrase, bare, singular, *_BRACKETS.findall(phrase))
    key = key or _broader_metric(singular, aliases.metrics) or slug(singular)
    return key if key and key != NO_KEY else None


def _broader_metric(phrase: str, names: Names) -> str | None:
    """Decoding latency is a latency. But BERTScore F1 is no F1, a heat map no mAP, and "time and memory" is neither."""
    if _SEVERAL.search(phrase):
        return None
    words = _AMOUNT_OF.sub("", _FASTER.sub("faster", phrase)).split()
    for start in range(len(words)):
        ending, dropped = " ".join(words[start:]), " ".join(words[:start])
        if (key := _listed(names, ending)) and (len(ending) > 3 or not ending.islower()):
            return key if SCALES.get(key) == "amount" or dropped[1:] == dropped[1:].lower() else None
    return None


def subject_key(phrase: str | None, aliases: Aliases) -> str | None:
    """Of a named system, or of plain words such as "placebo". None for several, and for "prior work"."""
    if not phrase or len(item_spans(phrase)) > 1:
        return None
    name = _ARM.sub("", phrase)
    # "Llama with Zip" is not Llama.
    if not _QUALIFIER.search(name) and len(keys := baseline_keys(name, aliases)) == 1:
        return keys[0]
    is_generic = not _BASELINE_FILLER.sub("", f"{name} ") or _BASELINE_NOUN.search(f" {name}")
    return None if is_generic or _listed(aliases.baselines, name) == NO_KEY else _unlisted_key(name) or None


def backbone_key(phrase: str | None, aliases: Aliases) -> str | None:
    keys = baseline_keys(phrase, aliases)
    size = _PARAMETERS.match(phrase or "")
    return keys[0] if len(keys) == 1 else slug(size[0]) if size and not keys else None


def baseline_keys(phrase: str | None, aliases: Aliases) -> tuple[str, ...]:
    """A key for each named system. "Prior methods" and "GAN-based models" name none."""
    return _keys(phrase, aliases.baselines, _baseline_key)


def benchmark_keys(phrase: str | None, aliases: Aliases) -> tuple[str, ...]:
    return _keys(phrase, aliases.benchmarks, _benchmark_key)


KEY_COLUMNS: dict[str, tuple[str, Callable[..., object]]] = {
    "metric_key": ("metric", metric_key),
    "baseline_keys": ("baseline", baseline_keys),
    "benchmark_keys": ("benchmark", benchmark_keys),
    "subject_key": ("subject", subject_key),
    "backbone_key": ("backbone", backbone_key),
    "context_benchmark_keys": ("context_benchmark", benchmark_keys),
}
"""The columns that depend on aliases, each with its phrase's column and the function that makes it."""


def keys_of(claim: Mapping[str, Any], aliases: Aliases) -> dict[str, Any]:
    """The key columns of those phrases that `claim` has."""
    return {key: make(claim[phrase], aliases) for key, (phrase, make) in KEY_COLUMNS.items() if phrase in claim}


def _keys(phrase: str | None, names: Names, key_of: Callable[[str, Names], str | None]) -> tuple[str, ...]:
    if not phrase:
        return ()
    keys = [key_of(item, names) for item in _items(phrase, names)]
    return tuple(dict.fromkeys(key for key in keys if key and key != NO_KEY))


def _items(phrase: str, names: Names) -> Iterator[str]:
    """The names of a list, spelled out: "CIFAR-10/100" is CIFAR-10 and CIFAR-100."""
    opened = re.sub(r"\((?=e\.g|i\.e|such as|including|[^()]*(?:,| and ))([^()]*)\)?", r", \1", phrase)
    previous = ""
    for start, end in _with_names_whole(opened, names):
        item = _EXAMPLES.sub("", opened[start:end].strip())
        is_one_name = "/" not in item or _listed(names, item) or re.search(r"-[A-Z]{1,2}/\d|\bw/", item)
        for part in [item] if is_one_name else item.split("/"):
            if _BARE_VERSION.fullmatch(part) and _LAST_VERSION.search(previous):
                part = _LAST_VERSION.sub("", previous) + part.lstrip("-'’")
            elif not is_one_name and "-" in previous and previous in item:
                joined = f"{previous.rpartition('-')[0]}-{part}"
                part = joined if _listed(names, joined) or re.fullmatch("[IVX]+|[SBMLH]", part) else part
            yield part
            previous = part


def _with_names_whole(text: str, names: Names) -> list[tuple[int, int]]:
    """The items' spans, with listed names such as "Tanks and Temples" in one piece."""
    spans: list[tuple[int, int]] = []
    for start, end in item_spans(text):
        if spans and text[spans[-1][1] : start] in (" and ", " & ") and _listed(names, text[spans[-1][0] : end]):
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _baseline_key(item: str, names: Names) -> str | None:
    unbracketed = _BRACKETS.sub("", item).strip()
    head = _QUALIFIER.sub("", unbracketed)
    described = _BASELINE_FILLER.sub("", head)
    bare = _BASELINE_NOUN.sub("", described)
    abbreviations = [name for name in _BRACKETS.findall(item) if item.endswith(f"({name})") and " " not in name]
    if key := _listed(names, item, unbracketed, head, described, bare):
        return key
    for name in [*abbreviations, bare]:
        found = _TRAILING_NAME.search(name)
        name = found[0].strip() if found else ""
        if (key := _listed(names, name)) and key != NO_KEY:
            return key
        # Before a noun, an unknown acronym more often names a field ("OOD detectors") than a system.
        is_field = bare != described and name not in abbreviations and name.isupper() and not name[-1:].isdigit()
        if _is_name(name) and not (key or is_field):
            return _unlisted_key(name)
    return None


def _is_name(text: str) -> bool:
    is_ordinary_word = re.fullmatch(r"[A-Z]?[a-z]+(?:-[a-z]{2,})+|[A-Z]?[a-z]+(?:ing|ized|ated)|\W*\w?\W*", text)
    return not (is_ordinary_word or _CLASS_OF_SYSTEMS.search(text) or _SIZE_ONLY.fullmatch(text))


def _benchmark_key(item: str, names: Names) -> str | None:
    unbracketed = _BRACKETS.sub("", item).strip()
    bare = _BENCHMARK_FILLER.sub("", _BENCHMARK_FILLER.sub("", unbracketed))
    if key := _listed(names, item, unbracketed, bare):
        return key
    is_description = bare.islower() and " " in bare and not re.search(r"\d", bare)
    return (
        None if is_description or not re.search(r"[^\W\d]", bare) or _SIZE_ONLY.fullmatch(bare) else _unlisted_key(bare)
    )


def _listed(names: Names, *spellings: str) -> str | None:
    return next((names[folded] for folded in map(fold, spellings) if folded in names), None)


def _unlisted_key(name: str) -> str:
    """One spelling for the commonest variants: Pebble-Bench and PebbleBench, Grok4 and Grok-4."""
    return _JOINED_SUFFIX.sub("", _VERSION.sub(r"\1-", slug(name)))
