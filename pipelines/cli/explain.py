"""`claimbase explain`."""

import re
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from claimbase.extraction.explanation import ExplainedNumber, explain
from claimbase.extraction.extractor import Extractor
from claimbase.home import Home
from claimbase.home.settings import extractor_paths
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.schema.claim import PHRASES
from pipelines.cli.terminal import printable, standard_input, well_formed

_CLAIM_ID = re.compile(r"c[0-9a-f]{20}")
_STORED = """
    SELECT c.*, r.raw_text AS abstract, r.file, r.ordinal, r.title
    FROM claims c JOIN records r USING (record_id) WHERE claim_id = ?
"""
_ALWAYS_SHOWN = ("metric", "baseline", "benchmark")
_REASONS = "SELECT reason FROM corrections WHERE applied_to = ? GROUP BY ALL ORDER BY min(line)"


def print_explanation(text: str, home: Home) -> None:
    extractor = Extractor.load(**extractor_paths(home))
    if text == "-":
        text = standard_input().decode("utf-8-sig", "replace")
    if _CLAIM_ID.fullmatch(text.strip()):
        blocks = _of_stored_claim(text.strip(), home, extractor)
    else:
        blocks = [_of_sentence(*found) for found in explain(well_formed(text), extractor)]
    print(printable("\n\n".join(blocks) or "There is no number in this text."))


def _of_stored_claim(claim_id: str, home: Home, extractor: Extractor) -> list[str]:
    from claimbase.warehouse.query import connect

    with connect(home) as connection:
        result = connection.execute(_STORED, [claim_id])
        if not (values := result.fetchone()):
            raise ClaimbaseError(f"The current release of {home.root} has no claim {claim_id}.")
        row = dict(zip((column[0] for column in result.description), values, strict=True))
        reasons = connection.execute(_REASONS, [claim_id]).fetchall() if row["corrected"] or row["checked"] else []
    origin = (
        f"{claim_id} is {row['raw_text']!r}, at characters {row['raw_start']} to {row['raw_end']} of "
        f"record {row['ordinal']} in {row['file']}" + (f"\nTitle: {row['title']}" if row["title"] else "")
    )
    origin += "".join(
        f"\nA person has {'corrected' if row['corrected'] else 'checked'} it: {reason}" for (reason,) in reasons
    )
    blocks, reading_now = [origin], None
    for sentence, numbers in explain(row["abstract"], extractor):
        for number in numbers:
            if number.claim and number.claim.claim_id == claim_id:
                reading_now = _reading(asdict(number.claim))
                blocks.append(_of_sentence(sentence, [number]))
    if reading_now != _reading(row):
        today = "reads it as above" if reading_now else f"finds no such claim in: {row['sentence']}"
        blocks.append("\n".join([f"Today's extractor {today}", "The release holds:", *_reading(row)]))
    return blocks


def _of_sentence(sentence: str, numbers: list[ExplainedNumber]) -> str:
    lines = [sentence]
    for number in numbers:
        lines += ["", f"  {sentence[number.start : number.end]}: {'a claim' if number.claim else 'no claim'}"]
        lines += [f"    {reason}" for reason in number.reasons]
        lines += _reading(asdict(number.claim)) if number.claim else []
    return "\n".join(lines)


def _reading(claim: Mapping[str, Any]) -> list[str]:
    value = " to ".join(f"{claim[end]:.12g}" for end in ("value", "value_high") if claim[end] is not None)
    uncertainty = None if claim["uncertainty"] is None else f"±{claim['uncertainty']:.12g}"
    verdict = {True: "favourable", False: "unfavourable", None: None}[claim["favourable"]]
    fields = {
        "number": " ".join(filter(None, [claim["kind"], value, uncertainty, claim["unit"]])),
        "role": ", ".join(filter(None, [claim["role"], claim["direction"], claim["basis"], verdict])),
        "bound": claim["bound"] + ", a best case" * bool(claim["best_case"] and claim["bound"] != "up_to"),
        "stance": ", ".join(filter(None, [claim["stance"], claim["owner"]])),
        "family": claim["family"],
        **{p: _phrase(claim, p) for p in PHRASES if claim[p] or p in _ALWAYS_SHOWN},
        "comparison": claim["comparison"] and f"{claim['comparison']}{', the reference' * claim['is_reference']}",
        "statistic": claim["statistic"],
        "interval": _filled(claim, "{ci_low:.12g} to {ci_high:.12g} at {ci_level:g}%"),
        "p": _filled(claim, "{p_bound} {p_value:.12g}"),
        "count": _filled(claim, "{count} of {total}"),
        "base units": _filled(claim, "{si_value:.12g} {si_unit}"),
        "confidence": f"{claim['confidence']:.3f}{_filled(claim, ', and {row_confidence:.3f} for the whole row')}",
    }
    return [f"    {name:<10} {shown}" for name, shown in fields.items() if shown]


def _filled(claim: Mapping[str, Any], form: str) -> str:
    """Empty if the first column that `form` names is null."""
    return "" if claim[re.findall(r"\{(\w+)", form)[0]] is None else form.format_map(claim)


def _phrase(claim: Mapping[str, Any], name: str) -> str:
    keys = claim.get(f"{name}_keys") or [claim.get(f"{name}_key")]
    if not claim[name] or not (f"{name}_keys" in claim or f"{name}_key" in claim):
        return claim[name] or "-"
    return f"{claim[name]}  [{', '.join(filter(None, keys)) or 'no key'}]"
