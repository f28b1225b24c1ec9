"""The packaged model, on sentences that it has not seen."""

import json
import os
import random
import shutil
import subprocess
import sys
from dataclasses import asdict

import polars as pl
import pytest

import claimbase
from claimbase.plumbing.errors import ClaimbaseError
from tests.helpers import FIXTURES, ROOT, build_tables, write_jsonl

WEIGHTS = ROOT / "claimbase/extraction/model/weights"
READINGS = {
    "Our kernel is up to 3.1x faster than FlashAttention-2 and needs 40% less memory.": [
        {
            "bound": "up_to",
            "direction": "up",
            "family": "speed",
            "baseline_keys": ("flashattention-2",),
            "owner": "own",
        },
        {"bound": "exact", "direction": "down", "family": "memory", "metric": "memory", "favourable": True},
    ],
    "Our training recipe raises accuracy on GSM8K from 61.0% to 72.4%.": [
        {"role": "level", "owner": "other", "benchmark_keys": ("gsm8k",), "metric_key": "accuracy"},
        {"role": "level", "owner": "own", "benchmark_keys": ("gsm8k",), "direction": None, "favourable": None},
    ],
    "On MMLU, GSM8K, and HumanEval, our ensemble reaches 71.1%, 94.1%, and 87.8% accuracy, respectively.": [
        {"benchmark": name} for name in ("MMLU", "GSM8K", "HumanEval")
    ],
    "We outperform GPT-4o and LoRA by 3.2 and 1.5 points, respectively.": [
        {"baseline_keys": (key,), "basis": "absolute"} for key in ("gpt-4o", "lora")
    ],
    "Our sampler improves FID by 8% over prior methods.": [
        {"direction": "down", "family": "error", "favourable": True, "baseline": "prior methods", "baseline_keys": ()}
    ],
    "On ImageNet-256 we obtain a gFID of 1.44 and an IS of 319.5.": [
        {"metric_key": "fid", "benchmark_keys": ("imagenet",)},
        {"metric_key": "inception-score", "family": "quality"},
    ],
    "At 50% sparsity, our model retains 97% of the accuracy of the dense model.": [
        {"stance": "setting", "owner": None, "family": "size"},
        {"role": "level", "basis": "relative", "stance": "result"},
    ],
    "Our verifier is about 2x slower than the unverified code.": [
        {"direction": "down", "favourable": False, "bound": "approx"}
    ],
    "We get up to two orders of magnitude (100×) speedup.": [{"bound": "up_to"}, {"bound": "up_to"}],
    r"We cut the parameters by $\\sim\\!46\\%$ on average.": [{"bound": "approx"}],
    "Our scheduler brings a 20% energy improvement.": [{"direction": "down", "family": "cost", "favourable": True}],
    "The change in recall ranges from -2% to 4%.": [{"value": -2, "direction": None, "favourable": None}],
    "Dropping the router moves accuracy by -3.5%.": [{"value": 3.5, "direction": "down", "favourable": False}],
}


@pytest.mark.parametrize("text", READINGS)
def test_readings(text):
    pairs = zip(claimbase.extract(text), READINGS[text], strict=True)
    assert [{field: getattr(claim, field) for field in wanted} for claim, wanted in pairs] == READINGS[text]


def test_a_reading_does_not_depend_on_the_other_abstracts(home):
    texts = [*READINGS, "It gains 1%. " * 50 + "It is 9999x faster, " * 30]
    alone = {claim.claim_id: claim for text in texts for claim in claimbase.extract(text)}
    random.Random(0).shuffle(texts)
    write_jsonl(home.inbox / "a.jsonl", *texts)
    together = build_tables(home)["claims"].select("claim_id", "confidence", "family", pl.col("metric"))
    assert set(together.rows()) == {(c.claim_id, c.confidence, c.family, c.metric) for c in alone.values()}


def test_the_weights_stay_under_30_mb():
    assert sum(file.stat().st_size for file in WEIGHTS.iterdir()) <= 30_000_000


def test_reading_loads_no_pytorch_and_leaves_no_telemetry(tmp_path):
    """With telemetry on, ONNX Runtime writes a device id under the user's cache folder."""
    program = "import claimbase, sys; assert claimbase.extract('It gains 5%.') and 'torch' not in sys.modules"
    environment = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "PATH": os.defpath}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("model.json", json.dumps({"features_version": 0}), "another version of claimbase"),
        ("network.onnx", "cut short", "(?i)protobuf"),
    ],
)
def test_a_bad_model_is_named(tmp_path, name, content, cause):
    folder = shutil.copytree(WEIGHTS, tmp_path / "mine")
    (folder / name).write_text(content)
    with pytest.raises(ClaimbaseError, match=cause) as refusal:
        claimbase.Extractor.load(model=folder)
    assert str(folder) in str(refusal.value)


def test_a_model_of_format_1_leaves_the_later_columns_null():
    extractor = claimbase.Extractor.load(model=FIXTURES / "model-format-1")
    claims = extractor.extract(
        "We propose Zip. It healed 31 of 46 (67%; 95% CI 52-80; p=0.01), up to 3x faster, in 9 ms."
    )
    later = list(asdict(claims[0]))[list(asdict(claims[0])).index("method") :]
    assert {getattr(claim, name) for claim in claims for name in later} == {None, (), False}


WHOLE = {
    "We propose Zephyr, a sparse attention kernel. "
    "On an A100 GPU, it decodes 2.4x faster than FlashInfer with Llama-3-8B.": [
        {"method": "Zephyr", "subject": "Zephyr", "baseline": "FlashInfer", "backbone": "Llama-3-8B"}
    ],
    "We introduce Plover. Plover lifts the accuracy of Qwen2.5-7B on MATH from 54.0% to 61.3%.": [
        {"subject": "Qwen2.5-7B", "comparison": 1, "is_reference": True},
        {"subject": "Plover", "comparison": 1, "is_reference": False},
    ],
    "RESULTS: Infection occurred in 12 of 150 patients (8%) given cefazolin and 27 of 150 (18%) given placebo "
    "(relative risk 0.44; 95% CI 0.23 to 0.84; P=0.01).": [
        {"subject": "cefazolin", "owner": "own", "count": 12, "total": 150, "family": "error"},
        {"subject": "placebo", "owner": "other", "is_reference": True},
        {"statistic": "risk_ratio", "endpoint": "Infection", "baseline": "placebo", "ci_low": 0.23, "p_value": 0.01},
    ],
    "The doped film has a band gap of 1.62 eV at 300 K.": [{"metric": "band gap", "family": "other", "unit": "eV"}],
}


@pytest.mark.parametrize("text", WHOLE)
def test_whole_claims(text):
    pairs = zip(claimbase.extract(text), WHOLE[text], strict=True)
    assert [{field: getattr(claim, field) for field in wanted} for claim, wanted in pairs] == WHOLE[text]


def test_a_phrase_never_ends_or_starts_inside_a_species():
    claims = claimbase.extract("The mortality of S. aureus bacteremia was 20% versus 10% for E. coli.")
    phrases = [phrase for claim in claims for phrase in (claim.metric, claim.subject, claim.baseline) if phrase]
    assert any("S. aureus" in phrase for phrase in phrases)
    assert [p for p in phrases if p.endswith((" S", " E")) or p.startswith(("aureus", "coli"))] == []


def test_percentiles_are_no_interval():
    claims = claimbase.extract("The median change in weight was -3.0 kg (p5-p95, -27.0 to 16.0; P < .001).")
    assert [(claim.value, claim.ci_low) for claim in claims] == [(3, None)]


def test_the_name_of_a_statistic_is_no_outcome():
    claims = claimbase.extract(
        "The training group improved in balance (p<0.001, ES=1.24), grip strength (p<0.01, ES=0.61), gait speed "
        "(p<0.01, ES=0.52) and mood (p<0.05, ES=0.33), compared to the control group."
    )
    assert [claim.statistic for claim in claims] == ["standardized_difference"] * 4
    assert "ES" not in [claim.metric for claim in claims]
    assert claims[1].metric == "grip strength"
