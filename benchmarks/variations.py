"""Any number of distinct abstracts, made from real ones."""

import json
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count, islice
from pathlib import Path

from claimbase.readers import read_path
from claimbase.readers.record import Record

_SENTENCE_END = re.compile(r"(?<=[a-z%)]\.) (?=[A-Z])")
_LAST_DIGIT = re.compile(r"\d(?=\\?%)|(?<=\d\.)\d")
_FEWEST_SENTENCES = 4


def write_variations(sources: Iterable[Path], path: Path, size: int, seed: int = 0) -> Path:
    records = [r for source in sources for parsed in read_path(source) for r in parsed.records if not r.reason]
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in islice(_variations(records, seed), size))
    return path


def _variations(records: list[Record], seed: int) -> Iterator[dict[str, object]]:
    """Each sentence comes from the same place in another abstract of the same length, with other numbers.

    So length, markup and the rate of claims are those of the sources, and copies and versions are rare.
    """
    chance = random.Random(seed)
    split = [(record, _SENTENCE_END.split(record.raw_text or "")) for record in records]
    split = [(record, sentences) for record, sentences in split if len(sentences) >= _FEWEST_SENTENCES]
    by_length = defaultdict(list)
    for _, sentences in split:
        by_length[len(sentences)].append(sentences)
    for number in count():
        record, own = chance.choice(split)
        text = " ".join(chance.choice(by_length[len(own)])[place] for place in range(len(own)))
        first, second = ((one.title or "").split() for one in (record, chance.choice(records)))
        yield {
            "id": f"variation-{seed}-{number}",
            "title": " ".join(first[: len(first) // 2] + second[len(second) // 2 :]),
            "abstract": _LAST_DIGIT.sub(lambda _: str(chance.randint(1, 9)), text),
            "url": f"https://example.org/papers/{seed}/{number}",
            **{name: getattr(record, name) for name in ("venue", "year", "status", "area")},
        }
