"""Trains a tiny network from end to end, with no download."""

import json
import string
from dataclasses import replace
from unittest.mock import Mock

import pytest

from claimbase import Extractor
from claimbase.extraction.model.confidence import Calibration
from claimbase.extraction.model.features import featurize
from claimbase.extraction.model.passages import find_passages
from claimbase.extraction.model.runtime import Model
from claimbase.extraction.model.screen import Screen
from claimbase.extraction.model.vocabulary import Vocabulary
from claimbase.training.invented import invented_abstracts
from claimbase.warehouse.query import connect
from tests.helpers import cli, release, write_jsonl

pytest.importorskip("onnx", reason="needs the train extra: make test-training")
torch = pytest.importorskip("torch", reason="needs the train extra: make test-training")
transformers = pytest.importorskip("transformers", reason="needs the train extra: make test-training")

from claimbase.training import fitting, recipe, screening  # noqa: E402
from claimbase.training.calibration import platt_scaling  # noqa: E402
from claimbase.training.examples import UNKNOWN  # noqa: E402
from claimbase.training.export import write_network, write_settings  # noqa: E402
from claimbase.training.fitting import Schedule, predict  # noqa: E402
from claimbase.training.network import Network, Shape, load_tokenizer  # noqa: E402

ANSWERS = {
    "SELECT method FROM papers": [("Zap7",)],
    "SELECT subject, reference_subject, difference, favourable FROM comparisons": [("Zap7", "placebo", -9, True)],
    "SELECT statistic, estimate, ci_low, ci_high, p_value FROM effects": [("odds_ratio", 0.5, 0.3, 0.8, 0.01)],
    "SELECT si_value, si_unit, row_confidence <= confidence FROM claims WHERE unit = 'ms'": [(0.09, "s", True)],
}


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
    return recipe.Recipe(learner, replace(learner, shape=Shape(encodes_context=True)), Schedule(3, 1e-3), teachers=2)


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
    assert json.loads((tmp_path / "first/model.json").read_text())["training"]["passages"]["unlabelled"] == 3

    text = "Our method reaches 81.2% accuracy on Reef and is 3x faster than Heron."
    claims = Extractor.load(model=tmp_path / "first").extract(text)
    assert [(claim.value, claim.role, claim.family) for claim in claims] == [
        (81.2, "level", "share"),
        (3, "change", "share"),
    ]
    printed = cli("extract", "--model", tmp_path / "first", "-", input=text).stdout
    assert [json.loads(line)["family"] for line in printed.splitlines()] == ["share", "share"]


def test_an_abstract_that_is_labelled_in_part_teaches_only_those_numbers(tmp_path, tiny):
    text = "It gains 5% on 20% of the data, and is 3x faster. It is 2x smaller."
    claim = {"raw_start": 9, "raw_end": 11, "kind": "percent", "value": 5, "role": "change", "bound": "exact"}
    claim |= {"stance": "result", "family": "quality"}
    write_jsonl(tmp_path / "labels/train.jsonl", {"abstract": text, "claims": [claim], "not_claims": [[15, 18]]})
    material = recipe.gather(tmp_path / "labels", [], 0, tiny)
    assert [example.targets.is_claim.tolist() for example in material.labelled] == [[1, 0, UNKNOWN]]
    batch, (rows, _, *others) = fitting._lesson(material.labelled)
    network = recipe.fitted(tiny.student, material.labelled, material.vocabulary, 0, tmp_path).eval()
    losses = [fitting._loss(network, batch, rows, torch.tensor([1.0, 0, last]), *others) for last in (UNKNOWN, 0, 1)]
    assert 0 < losses[0] < min(losses[1:])
    recipe.train(tmp_path / "labels", tmp_path / "model", [], seed=0, recipe=tiny)
    assert json.loads((tmp_path / "model/model.json").read_text())["training"]["passages"]["labelled"] == 1


def trial(treated, control, name):
    """A labelled abstract with two arms, a ratio and a measure."""
    text = f"We propose {name}. Pain hit {treated}% vs {control}% with placebo"
    text += " (OR 0.5, 95% CI 0.3-0.8; p=0.01) after 90 ms."
    claim = {
        "kind": "percent",
        "role": "level",
        "bound": "exact",
        "stance": "result",
        "owner": "own",
        "family": "error",
    }
    claim |= {"subject": name, "statistic": None, "comparison": 1, "is_reference": False}
    claims = {
        f"{treated}%": {"value": treated},
        f"{control}%": {"value": control, "owner": "other", "subject": "placebo", "is_reference": True},
        "0.5": {"value": 0.5, "kind": "score", "family": "other", "statistic": "odds_ratio"},
        "90 ms": {"value": 90, "kind": "measure", "family": "speed", "comparison": None, "is_reference": None},
    }
    spans = {raw: {"raw_start": text.index(raw), "raw_end": text.index(raw) + len(raw)} for raw in claims}
    return {"abstract": text, "method": name, "claims": [claim | spans[raw] | claims[raw] for raw in claims]}


def test_a_trained_model_fills_the_later_columns_and_the_views(tmp_path, tiny, home):
    write_jsonl(tmp_path / "labels/train.jsonl", *(trial(10 + n % 20, 40 + n % 37, f"Zip{n}") for n in range(120)))
    recipe.train(
        tmp_path / "labels",
        tmp_path / "model",
        recipe=replace(tiny, student=replace(tiny.student, schedule=Schedule(8, 1e-3))),
    )
    write_jsonl(home.inbox / "a.jsonl", trial(12, 21, "Zap7")["abstract"])
    home.settings_file.write_text(f"model = '{tmp_path / 'model'}'")
    release(home)
    with connect(home) as connection:
        found = [connection.execute(query).fetchall() for query in ANSWERS]
    assert found == list(ANSWERS.values())
    explained = " ".join(cli("explain", "--home", home.root, trial(12, 21, "Zap7")["abstract"]).stdout.split())
    for part in ("subject Zap7 [zap-7]", "1, the reference", "0.3 to 0.8 at 95%", "p = 0.01", "0.09 s", "whole row"):
        assert part in explained


def test_an_interrupted_training_goes_on_from_its_last_epoch(tmp_path, tiny, monkeypatch):
    write_jsonl(tmp_path / "labels/train.jsonl", *(trial(10 + n, 40, "Zip") for n in range(12)))
    recipe.train(tmp_path / "labels", tmp_path / "whole", recipe=tiny)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(fitting.logger, "info", Mock(side_effect=[None, KeyboardInterrupt]))
        recipe.train(tmp_path / "labels", tmp_path / "cut", recipe=tiny)
    monkeypatch.setattr(fitting.logger, "info", told := Mock())
    recipe.train(tmp_path / "labels", tmp_path / "cut", recipe=tiny)
    assert [call.args[1] for call in told.call_args_list] == [2, 3]
    assert (tmp_path / "cut/network.onnx").read_bytes() == (tmp_path / "whole/network.onnx").read_bytes()


@pytest.mark.parametrize("shape", [Shape(), Shape(inner_size=16, sweeps=1)])
def test_the_exported_graph_computes_what_the_network_does(tmp_path, tiny, shape):
    ids = load_tokenizer(tiny.student.base).get_vocab()
    vocabulary = Vocabulary(sorted(ids, key=ids.__getitem__), {})
    network = Network(tiny.student.base, 1, vocabulary, shape).eval()
    for weight in network.parameters():  # as initialized, biases are zero and attention is flat
        weight.data += 0.04 * torch.randn_like(weight)
    write_network(tmp_path, network, vocabulary, list(range(len(ids))))
    write_settings(tmp_path, Calibration(), {})
    (passage,) = find_passages("We propose Zip. Ours gains 3% and 5.5% on Reef, and is 2x faster than Heron.")
    (wanted,) = predict(network, [featurize(passage, vocabulary)])
    for found, expected in zip(Model(tmp_path).read(passage), wanted, strict=True):
        assert found == pytest.approx(expected, abs=0.03)


def test_a_screen_turns_away_what_the_network_would(tmp_path, tiny, monkeypatch):
    monkeypatch.setattr(screening, "_FEWEST_PASSAGES", 20)
    ids = load_tokenizer(tiny.student.base).get_vocab()
    vocabulary, pieces = Vocabulary(sorted(ids, key=ids.__getitem__), {}), torch.eye(len(ids)).numpy()

    def features(verb, number):
        (passage,) = find_passages(f"We study cells. They {verb} {number}.5 kg. That is all.")
        return featurize(passage, vocabulary)

    passages = [features(verb, number) for number in range(60) for verb in ("weigh", "got")]
    chances = [torch.tensor([chance]).numpy() for chance in (0.95, 0.01)] * 60
    screening.write_screen(tmp_path, pieces, list(range(len(ids))), passages[:20], chances[:20])
    assert not (tmp_path / "screen.npz").exists(), "so few cannot show what it would lose"
    screening.write_screen(tmp_path, pieces, list(range(len(ids))), passages, chances)
    screen = Screen.load((tmp_path / "screen.npz").read_bytes())
    assert screen.log_odds(features("got", 77)) < screen.least <= screen.log_odds(features("weigh", 77))


def test_calibration_tames_an_overconfident_model():
    calibration = platt_scaling([6.0] * 400 + [2.0] * 400, [n % 5 > 0 for n in range(400)] + [True, False] * 200)
    assert calibration.confidence(0.9975) == pytest.approx(0.8, abs=0.02)
    assert calibration.confidence(0.8808) == pytest.approx(0.5, abs=0.02)
