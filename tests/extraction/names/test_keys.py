import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimbase.extraction.names.aliases import load_aliases
from claimbase.extraction.names.keys import backbone_key, baseline_keys, benchmark_keys, metric_key, subject_key
from claimbase.extraction.names.vocabulary import SCALES, USUAL_METRICS
from claimbase.plumbing.errors import ClaimbaseError

PACKAGED = load_aliases()
BENCHMARKS = {
    "AIME 2024": "aime24",
    "AIME'24": "aime24",
    "AIME’2024": "aime24",
    "AIME24": "aime24",
    "AIME-25": "aime25",
    "AIME 2024 and 2025": "aime24 aime25",
    "AIME24/25, AMC23": "aime24 aime25 amc23",
    "CIFAR-10/100": "cifar-10 cifar-100",
    "CIFAR10 and -100": "cifar-10 cifar-100",
    "ARC-Easy/Challenge": "arc-easy arc-challenge",
    "ImageNet-1K": "imagenet",
    "ImageNet 256×256": "imagenet",
    "ImageNet-256x256 benchmark": "imagenet",
    "Imagenette": "imagenette",
    "ImageNet-C and Tiny ImageNet": "imagenet-c tiny-imagenet",
    "GSM-8k, MATH500, and HumanEval+": "gsm8k math-500 humaneval+",
    "GSM8K-V": "gsm8k-v",
    "Humanity's Last Exam (HLE)": "hle",
    "Tanks and Temples and DTU": "tanks-and-temples dtu",
    "long-video benchmarks such as MLVU and VideoMME": "mlvu video-mme",
    "Pebble-Bench, Pebble Bench or PebbleBench": "pebblebench",
    "six reasoning datasets": "",
}
BASELINES = {
    "LoRA": "lora",
    "QLoRA": "qlora",
    "O-LoRA": "o-lora",
    "standard LoRA fine-tuning": "lora",
    "Low-Rank Adaptation (LoRA)": "lora",
    "LoRA/QLoRA": "lora qlora",
    "GPT4o": "gpt-4o",
    "GPT-4o mini": "gpt-4o-mini",
    "GPT-4o with tools": "gpt-4o",
    "closed-source models such as GPT-4o": "gpt-4o",
    "strong baselines (e.g., Heron, GPT-4o)": "heron gpt-4o",
    "Heron, Ibis and Stork-7B": "heron ibis stork-7b",
    "Heron (59%) and a monolithic agent": "heron",
    "Heron3.1-8B or Heron 3.1 8B": "heron-3.1-8b",
    "Ibisv2 and Ibis-V2": "ibis-v2",
    "Qwen-3 4B and Qwen3-4B": "qwen3-4b",
    "DiT-XL/2": "dit-xl-2",
    "EAGLE-2/3": "eagle-2 eagle-3",
    "full finetuning": "full-fine-tuning",
    "GRPO and other RL methods": "grpo",
    **dict.fromkeys(
        [
            "prior methods",
            "Existing approaches",
            "SOTA",
            "State-of-the-Art (SotA) methods",
            "state-of-the-art VLMs",
            "LoRA-based methods",
            "previous OOD detectors",
            "leading T2I models",
            "72B counterpart",
            "without RoPE",
        ],
        "",
    ),
}
METRICS = {
    "FID scores": "fid",
    "gFID": "fid",
    "Fréchet Inception Distance (FID)": "fid",
    "rFID": "rfid",
    "average accuracies": "accuracy",
    "Top-1 Accuracy": "top-1-accuracy",
    "F1-score": "f1",
    "Pass@1": "pass@1",
    "pass@10": "pass@10",
    "success rates": "success-rate",
    "losses": "loss",
    "robustness": "robustness",
    "faster": "speedup",
    "%": None,
}


@pytest.mark.parametrize("phrase", BENCHMARKS)
def test_benchmarks(phrase):
    assert " ".join(benchmark_keys(phrase, PACKAGED)) == BENCHMARKS[phrase]


@pytest.mark.parametrize("phrase", BASELINES)
def test_baselines(phrase):
    assert " ".join(baseline_keys(phrase, PACKAGED)) == BASELINES[phrase]


@pytest.mark.parametrize("phrase", METRICS)
def test_metrics(phrase):
    assert metric_key(phrase, PACKAGED) == METRICS[phrase]


@given(st.lists(st.sampled_from([*"(),/-' .İẞ²ℌ", "and ", "LoRA", "24", "e.g., "])).map("".join) | st.text())
def test_keys_are_distinct_and_in_lower_case(phrase):
    for keys in (
        baseline_keys(phrase, PACKAGED),
        benchmark_keys(phrase, PACKAGED),
        [metric_key(phrase, PACKAGED) or "x"],
    ):
        assert len(set(keys)) == len(keys)
        assert all(key and key == key.lower().strip() for key in keys)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_own_aliases_extend_and_override(tmp_path, encoding):
    own = '[benchmarks]\r\nPebble = ["Kiesel Größe"]\r\naime = ["aime24"]\r\n[baselines]\r\nnone = "Heron"\r\n'
    (tmp_path / "a.toml").write_text(own, encoding, newline="")
    aliases = load_aliases(tmp_path / "a.toml")
    assert benchmark_keys("kiesel-größe, AIME'24 and AIME25", aliases) == ("pebble", "aime", "aime25")
    assert baseline_keys("Heron and LoRA", aliases) == ("lora",)


def test_renaming_a_key_moves_its_spellings(tmp_path):
    (tmp_path / "a.toml").write_text('[benchmarks]\nilsvrc = ["imagenet"]')
    assert benchmark_keys("ImageNet-1K", load_aliases(tmp_path / "a.toml")) == ("ilsvrc",)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[metrics", "line 1|end of document"),
        ('[metric]\na = ["b"]', r"metric: put entries under \[metrics\]"),
        ("[metrics]\na = 3", "a: write key = "),
        ('[baselines]\ngpt-4.1 = ["b"]', "quote a key that has a dot"),
        ('[metrics]\na = ["--"]', "has no letter or digit"),
        ('[metrics]\na = ["c"]\nb = ["C"]', "'C' is also listed under a"),
    ],
)
def test_bad_aliases_name_the_file_and_the_cause(tmp_path, text, cause):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(ClaimbaseError, match=rf"a\.toml.*(?:{cause})"):
        load_aliases(tmp_path / "a.toml")


@pytest.mark.parametrize(
    ("phrase", "key"),
    [
        ("end-to-end decoding latency", "latency"),
        ("LLM serving throughput", "throughput"),
        ("peak GPU memory consumption", "peak-memory"),
        ("KV-cache memory footprint", "kv-cache"),
        ("faster inference", "speedup"),
        ("wall-clock training time", "training-time"),
        ("linear probing accuracy", "accuracy"),
        ("backdoor attack success rate", "attack-success-rate"),
        ("accuracy drop", "accuracy-loss"),
        ("BERTScore F1", "bertscore-f1"),
        ("quality of the heat map", "quality-of-the-heat-map"),
        ("time and memory", "time-and-memory"),
    ],
)
def test_metrics_fold_into_the_vocabulary(phrase, key):
    assert metric_key(phrase, PACKAGED) == key


def test_each_metric_of_the_vocabulary_is_its_own_key():
    assert {key for key in SCALES if metric_key(key, PACKAGED) != key} == set()
    assert set(USUAL_METRICS.values()) <= set(SCALES)


@pytest.mark.parametrize(
    ("phrase", "of_subject", "of_backbone"),
    [
        ("GPT4o", "gpt-4o", "gpt-4o"),
        ("Qwen-3 4B", "qwen3-4b", "qwen3-4b"),
        ("placebo group", "placebo", None),
        ("7B model", None, "7b"),
        ("Heron with Zip", "heron-with-zip", "heron"),
        ("Heron and Ibis", None, None),
        ("prior methods", None, None),
        ("previous SOTA", None, None),
    ],
)
def test_subjects_and_backbones(phrase, of_subject, of_backbone):
    assert (subject_key(phrase, PACKAGED), backbone_key(phrase, PACKAGED)) == (of_subject, of_backbone)
