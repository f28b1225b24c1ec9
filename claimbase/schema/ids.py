"""Ids, made from raw content alone so that they outlast changes to the normalizer and the extractor."""

import hashlib
import json

_as_json = json.JSONEncoder(default=str).encode


def digest(text: str) -> str:
    """80 bits: a collision among 100 million texts has odds below one in 100 million."""
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=10).hexdigest()


def record_id(raw_text: str | None, *metadata: object) -> str:
    return "r" + digest(_as_json(metadata) + (raw_text or ""))


def abstract_id(raw_text: str) -> str:
    return "a" + digest(raw_text)


def claim_id(abstract_id: str, raw_start: int, raw_end: int) -> str:
    return "c" + digest(f"{abstract_id}:{raw_start}:{raw_end}")


def link_id(abstract_id: str, other_abstract_id: str) -> str:
    return "l" + digest(f"{abstract_id}:{other_abstract_id}")


def match_id(claim_id: str, other_claim_id: str) -> str:
    return "m" + digest(f"{claim_id}:{other_claim_id}")
