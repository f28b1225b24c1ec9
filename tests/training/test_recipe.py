"""Trains a tiny network from end to end, with no download."""

import json
import string

import pytest

from claimbase import Extractor
from claimbase.extraction.model.confidence import Calibration
from claimbase.extraction.model.features import featurize
from claimbase.extraction.model.passages import find_passages
from claimbase.extraction.model.runtime import Model
from claimbase.extraction.model.vocabulary import Vocabulary
from claimbase.training.invented import invented_abstracts
from tests.helpers import cli, write_jsonl

pytest.importorskip("onnx", reason="needs the train extra: make test-training")
torch = pytest.importorskip("torch", reason="needs the train extra: make test-training")
transformers = pytest.importorskip("transformers", reason="needs the train extra: make test-training")

from claimbase.training import recipe  # noqa: E402
from claimbase.training.calibration import platt_scaling  # noqa: E402
from claimbase.training.export import write_network, write_settings  # noqa: E402
from claimbase.training.fitting import Schedule, predict  # noqa: E402
from claimbase.training.network import Network, load_tokenizer  # noqa: E402


@pytest.fixture
def tiny(tmp_path):
    characters = string.ascii_lowercase + string.digits + string.punctuation
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, *(f"##{c}" for c in characters)]
    config = transformers.BertConfig(
        vocab_size=len(pieces), hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=32
    )
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(tmp_path / "base")
    transformers.BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)}).save_pretrained(tmp_path / "base")
    learner = recipe.Learner(str(tmp_path / "base"), 1, Schedule(3, 1e-3))
    return recipe.Recipe(learner, learner, Schedule(1, 1e-3))


def test_training_is_seeded_and_learns_the_labels(tmp_path, tiny):
    abstracts = [abstract.model_dump() for abstract in invented_abstracts(90, {}, seed=5)]
    for abstract in abstracts:
        for claim in abstract["claims"]:
            claim["family"] = "share"  # unlike the packaged model's reading, and that of the invented sentences
    write_jsonl(tmp_path / "labels/train.jsonl", *abstracts)
    more = write_jsonl(tmp_path / "more.jsonl", "It gains 5% over Heron.", "It is 3x faster.")
    for name in ("first", "second"):
        recipe.train(tmp_path / "labels", tmp_path / name, [str(more)], seed=3, recipe=tiny)
    assert (tmp_path / "first/network.onnx").read_bytes() == (tmp_path / "second/network.onnx").read_bytes()
    assert json.loads((tmp_path / "first/model.json").read_text())["training"]["passages"]["unlabelled"] == 2

    text = "Our method reaches 81.2% accuracy on Reef and is 3x faster than Heron."
    claims = Extractor.load(model=tmp_path / "first").extract(text)
    assert [(claim.value, claim.role, claim.family) for claim in claims] == [
        (81.2, "level", "share"),
        (3, "change", "share"),
    ]
    printed = cli("extract", "--model", tmp_path / "first", "-", input=text).stdout
    assert [json.loads(line)["family"] for line in printed.splitlines()] == ["share", "share"]


def test_the_exported_graph_computes_what_the_network_does(tmp_path, tiny):
    ids = load_tokenizer(tiny.student.base).get_vocab()
    vocabulary = Vocabulary(sorted(ids, key=ids.__getitem__), {})
    network = Network(tiny.student.base, 1, vocabulary).eval()
    for weight in network.parameters():  # as initialized, biases are zero and attention is flat
        weight.data += 0.04 * torch.randn_like(weight)
    write_network(tmp_path, network, vocabulary, list(range(len(ids))))
    write_settings(tmp_path, Calibration(), {})
    (passage,) = find_passages("Ours gains 3% and 5.5% on Reef, and is 2x faster than Heron.")
    (wanted,) = predict(network, [featurize(passage, vocabulary)])
    for found, expected in zip(Model(tmp_path).read(passage), wanted, strict=True):
        assert found == pytest.approx(expected, abs=0.015)


def test_calibration_tames_an_overconfident_model():
    calibration = platt_scaling([6.0] * 400 + [2.0] * 400, [n % 5 > 0 for n in range(400)] + [True, False] * 200)
    assert calibration.confidence(0.9975) == pytest.approx(0.8, abs=0.02)
    assert calibration.confidence(0.8808) == pytest.approx(0.5, abs=0.02)
