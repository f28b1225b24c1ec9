"""Labelled sentences drawn from the templates in invented.toml."""

import random
import re
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from itertools import cycle, islice
from typing import Any

from claimbase.extraction.model.outputs import CHOICES
from claimbase.extraction.model.usage import Usage
from claimbase.training.labels import Label, LabelledAbstract

_FILE = tomllib.loads(files(__package__).joinpath("invented.toml").read_text("utf-8"))
_FAMILIES = {"qz": "quality", "er": "error", "tvfFs": "speed", "m": "memory", "c": "cost", "pY": "size", "d": "data"}
# Kind, role, the range of values, and the ways to write the unit.
_FORMS = {
    "L": ("percent", "level", 20, 99, ["%"]),
    "H": ("percent", "level", 62, 99, ["%"]),
    "W": ("percent", "level", 22, 62, ["%"]),
    "R": ("percent", "level", 1, 20, ["%"]),
    "C": ("percent", "change", 1, 30, ["%"]),
    "K": ("percent", "change", 15, 95, ["%"]),
    "P": ("points", "change", 1, 25, [" points", " percentage points"]),
    "X": ("multiplier", "change", 2, 30, ["×", "x", " times"]),
    "S": ("score", "level", 0.3, 30, [""]),
    "D": ("score", "change", 0.2, 5, [""]),
    "T": ("measure", "level", 2, 200, [" ms"]),
    "M": ("measure", "level", 2, 80, [" GB"]),
}
_CUES = {"exact": ["", ""], "up_to": ["up to ", "as much as "], "at_least": ["over ", "more than "]}
_CUES |= {"approx": ["about ", "nearly ", "roughly "]}
_SYLLABLES = "Ada|Bri|Cor|Dex|Eco|Flo|Geo|Hex|Iso|Kin|Lum|Mira|Nova|Omni|Pix|Qua|Rex|Syn|Tri|Uni|Vex|Zen".split("|")  # noqa: SIM905
_DATA_ENDINGS = ["", "", "", "", "", "-10", "-Bench", "-100", "v2", "-test", " 2020"]
_SYSTEM_ENDINGS = ["", "", "", "", "-2", "++", "-Large", "-7B"]


def invented_abstracts(count: int, usage: Usage, seed: int) -> Iterator[LabelledAbstract]:
    """Names are real ones from `usage`, or made up."""
    chance = random.Random(seed)
    data = [name for name, use in usage.items() if use // 4 == 3 and use % 4 < 2 and len(name) > 2]
    systems = [name for name, use in usage.items() if use // 4 == 0 and use % 4 > 1 and not name.istitle()]
    for template in islice(cycle(_FILE["sentences"]), count):
        yield _Sentence(chance, data, systems).written(template)


class _Sentence:
    def __init__(self, chance: random.Random, data: list[str], systems: list[str]) -> None:
        self.chance, self.data, self.systems = chance, data, systems
        self.slots: dict[str, str] = {}
        self.decimals = chance.choice([0, 1, 1, 1, 2])

    def written(self, template: str) -> LabelledAbstract:
        chosen = re.sub(r"\[([^\]]*)\]", lambda options: self.chance.choice(options[1].split("|")), template)
        text, labels = "", []
        for index, part in enumerate(re.split("[<>]", chosen)):
            if index % 2 == 0:
                text += self._filled(part)
                continue
            cue, number, fields = self._claim(*part.split())
            text += cue
            labels.append(Label(raw_start=len(text), raw_end=len(text) + len(number), **fields))
            text += number
        return LabelledAbstract(abstract=text[0].upper() + text[1:] + ".", claims=labels)

    def _filled(self, text: str) -> str:
        return re.sub(r"\{(\w+)\}", lambda slot: self._phrase(slot[1]), text)

    def _phrase(self, slot: str) -> str:
        while slot not in self.slots:
            phrase = self._drawn(slot.rstrip("123"))
            if not phrase or phrase not in self.slots.values():
                self.slots[slot] = phrase
        return self.slots[slot]

    def _drawn(self, kind: str) -> str:
        if kind in ("AA", "BB"):
            *first, last = (self._drawn(kind[0]) for _ in range(self.chance.choice([2, 2, 3, 4])))
            return f"{', '.join(first)} and {last}"
        if kind == "own":
            return self._name([], [""])
        if kind == "B":
            return self._name(self.data, _DATA_ENDINGS)
        if kind in ("A", "N"):
            return self._name(self.systems, _SYSTEM_ENDINGS if kind == "A" else ["-7B", "-3-8B", "-2.5-32B-Instruct"])
        option = self.chance.choice(_FILE["phrases"][kind].split("|"))
        return self._filled(option) if option.strip() else ""

    def _name(self, known: list[str], endings: list[str]) -> str:
        made_up = "".join(self.chance.sample(_SYLLABLES, 2))
        name = self.chance.choice([made_up, made_up.upper()[:5]])
        return (self.chance.choice(known) if known and self.chance.random() < 0.7 else name) + self.chance.choice(
            endings
        )

    def _claim(self, form: str, *tags: str) -> tuple[str, str, dict[str, Any]]:
        """The bound's cue, the number with its unit, and its label's fields."""
        kind, role, low, high, units = _FORMS[form]
        digits = f"{self.chance.uniform(low, high):.{max(self.decimals, 2 * (kind == 'score'))}f}"
        fields: dict[str, Any] = {"kind": kind, "value": float(digits), "role": role, "family": "quality"}
        fields |= {"stance": "result", "owner": None if "setting" in tags else "own"}
        fields |= {"basis": {"points": "absolute", "multiplier": "relative"}.get(kind)}
        fields["bound"] = self.chance.choice(["exact", *_CUES]) if "?" in tags else "exact"
        for tag in (tag for tag in tags if tag != "?"):
            if field := next((field for field, values in CHOICES.items() if tag in values), None):
                fields[field] = tag
            elif tag[0] in "AGB":
                fields["benchmark" if tag[0] == "B" else "baseline"] = self._phrase(tag)
            else:
                fields["metric"] = self._phrase(tag)
                fields["family"] = next(family for slots, family in _FAMILIES.items() if tag[0] in slots)
        return self.chance.choice(_CUES[fields["bound"]]), digits + self.chance.choice(units), fields
