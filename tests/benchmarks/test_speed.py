from benchmarks.variations import write_variations
from tests.helpers import build_tables, write_jsonl


def test_variations_are_seeded_and_distinct_and_keep_their_claims(home, tmp_path):
    texts = [
        f"We study topic {n}a here. It matters in case {n}b too. We propose model {n}c now. It gains 1{n}.5% on Reef."
        for n in range(9)
    ]
    source = write_jsonl(tmp_path / "source.jsonl", *texts)
    made = write_variations([source], home.inbox / "made.jsonl", 40)
    assert made.read_bytes() == write_variations([source], tmp_path / "again.jsonl", 40).read_bytes()
    tables = build_tables(home)
    assert (tables["abstracts"].height, tables["claims"].height) == (40, 40)
    assert tables["claims"]["value"].n_unique() > len(texts)
