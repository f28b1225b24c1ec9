"""Labelled sentences drawn from the templates in templates/."""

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

_FILES = [
    tomllib.loads((files(__package__) / "templates" / f"{name}.toml").read_text("utf-8"))
    for name in ("computing", "medicine", "sciences")
]
# Kind, role, the range of values, and the ways to write the unit. Without any, the metric brings its own.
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
    "E": ("percent", "level", 2, 70, ["%"]),
    "Q": ("score", "level", 0.3, 2.6, [""]),
    "Z": ("score", "level", 0.1, 0.9, [""]),
    "U": ("measure", "level", 2, 60, []),
    "V": ("measure", "change", 1, 15, []),
}
_CUES = {"exact": ["", ""], "up_to": ["up to ", "as much as "], "at_least": ["over ", "more than "]}
_CUES |= {"approx": ["about ", "nearly ", "roughly "]}
_SYLLABLES = "Ada|Bri|Cor|Dex|Eco|Flo|Geo|Hex|Iso|Kin|Lum|Mira|Nova|Omni|Pix|Qua|Rex|Syn|Tri|Uni|Vex|Zen".split("|")  # noqa: SIM905
_DATA_ENDINGS = ["", "", "", "", "", "-10", "-Bench", "-100", "v2", "-test", " 2020"]
_SYSTEM_ENDINGS = ["", "", "", "", "-2", "++", "-Large", "-7B"]
_SENTENCE_START = re.compile(r"(?:^|(?<=[.:] )(?<!vs\. ))[a-z]")
_BRACKETS = str.maketrans("⟦⟧", "[]")


def invented_abstracts(count: int, usage: Usage, seed: int) -> Iterator[LabelledAbstract]:
    """Names are real ones from `usage`, or made up."""
    chance = random.Random(seed)
    data = [name for name, use in usage.items() if use // 4 == 3 and use % 4 < 2 and len(name) > 2]
    systems = [name for name, use in usage.items() if use // 4 == 0 and use % 4 > 1 and not name.istitle()]
    templates = [(file, template) for file in _FILES for template in file["sentences"]]
    chance.shuffle(templates)
    for file, template in islice(cycle(templates), count):
        yield _Abstract(file, chance, data, systems).written(template)


class _Abstract:
    def __init__(self, file: dict[str, Any], chance: random.Random, data: list[str], systems: list[str]) -> None:
        self.file, self.chance, self.data, self.systems = file, chance, data, systems
        self.slots: dict[str, str] = {}
        self.decimals = chance.choice([0, 1, 1, 1, 2])
        self.last_value = 0.0

    def written(self, template: str) -> LabelledAbstract:
        framed = self.file["frame"].replace("*", f"{template}.")
        chosen = re.sub(r"\[([^\]]*)\]", lambda options: self.chance.choice(options[1].split("|")), framed)
        text, labels = "", []
        for index, part in enumerate(re.split("[<>]", chosen)):
            if index % 2 == 0:
                text += self._filled(part)
                continue
            cue, number, fields = self._claim(*part.split())
            text += cue
            labels.append(Label(raw_start=len(text), raw_end=len(text) + len(number), **fields))
            text += number
        text = _SENTENCE_START.sub(lambda letter: letter[0].upper(), text).translate(_BRACKETS)
        return LabelledAbstract(abstract=text, claims=labels)

    def _filled(self, text: str) -> str:
        return re.sub(r"\{(\w+)\}", lambda slot: self._phrase(slot[1]), text)

    def _phrase(self, slot: str) -> str:
        if slot == "n":
            return str(self.chance.randint(3, 240))
        if slot == "ci":
            low, high = sorted(self.last_value * factor for factor in (0.7, 1.3))
            return f"{low:.2f}{self._phrase('to')}{high:.2f}"
        while slot not in self.slots:
            phrase = self._drawn(slot.rstrip("123"))
            if not phrase or phrase not in self.slots.values():
                self.slots[slot] = phrase
        return self.slots[slot].partition("@")[0]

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
        option = self.chance.choice(self.file["phrases"][kind].replace("\n", "").split("|"))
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
        fields |= dict.fromkeys(self.file["labelled"])
        fields["bound"] = self.chance.choice(["exact", *_CUES]) if "?" in tags else "exact"
        for tag in (tag for tag in tags if tag != "?"):
            fields |= self._meaning(tag)
            if not units and (unit := self.slots.get(tag, "").partition("@")[2]):
                units = [f" {unit}"]
        if "ref" in tags and "subject" in self.file["fields"]:
            fields["subject"] = fields.get("baseline")
        if ratio := next((tag for tag in tags if tag in self.file.get("statistics", ())), None):
            fields |= {"endpoint": fields.get("metric"), "metric": self._phrase(ratio), "family": "other"}
        self.last_value = float(digits) * (-1 if fields.get("direction") == "down" else 1)
        return self.chance.choice(_CUES[fields["bound"]]), digits + self.chance.choice(units), fields

    def _meaning(self, tag: str) -> dict[str, Any]:
        if tag == "ref":
            return {"is_reference": True, "owner": "other"}
        if tag.startswith("#"):
            return {"comparison": int(tag[1:]), "is_reference": False}
        if field := next((field for field, values in CHOICES.items() if tag in values), None):
            return {field: tag}
        phrase, kind = self._phrase(tag), tag.rstrip("123")
        if tag in self.file.get("statistics", ()):
            return {"statistic": self.slots[tag].partition("@")[2]}
        if field := next((field for field, slots in self.file["fields"].items() if kind in slots.split()), None):
            return {field: phrase}
        families = self.file["families"]
        return {"metric": phrase, "family": next(name for name in families if kind in families[name].split())}
