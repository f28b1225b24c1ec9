import json

import pytest

from claimbase.extraction.model.usage import learn_usage
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.schema.claim import PHRASES
from claimbase.training.examples import labelled_passages
from claimbase.training.invented import invented_abstracts
from claimbase.training.labels import LabelledAbstract, read_folder
from claimbase.training.unlabelled import unlabelled_texts
from tests.helpers import write_jsonl

CLAIM = {"raw_start": 9, "raw_end": 11, "kind": "percent", "value": 5, "role": "change", "bound": "exact"}
CLAIM |= {"stance": "result", "family": "quality"}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "line 2: Invalid JSON"),
        (json.dumps({"abstract": "A."}), "line 2: claims: Field required"),
        (json.dumps({"abstract": "It gains 5%.", "claims": [CLAIM | {"role": "gain"}]}), r"line 2: claims\.0\.role"),
        (json.dumps({"abstract": "Short.", "claims": [CLAIM]}), "line 2: .*span 9 to 11 is not in the abstract"),
    ],
)
def test_bad_labels_name_the_line_and_the_cause(tmp_path, line, cause):
    (tmp_path / "train.jsonl").write_text("\n" + line)
    with pytest.raises(ClaimbaseError, match=rf"train\.jsonl: {cause}"):
        read_folder(tmp_path)


def test_only_train_files_are_learned_from(tmp_path):
    write_jsonl(tmp_path / "dev.jsonl", {"abstract": "Dev.", "claims": []})
    with pytest.raises(ClaimbaseError, match="has 'train' in its name"):
        read_folder(tmp_path)
    write_jsonl(tmp_path / "my-train.jsonl", {"abstract": "It gains 5%.", "claims": [CLAIM]})
    assert [[a.abstract for a in part] for part in read_folder(tmp_path)] == [["It gains 5%."], ["Dev."]]


def test_versions_of_labelled_abstracts_are_not_used_as_unlabelled_text(tmp_path):
    shared = "We study " + "very " * 20 + "long sentences."
    file = write_jsonl(tmp_path / "a.jsonl", f"{shared} It gains 6%.", "Another paper gains 7%.")
    labelled = LabelledAbstract(abstract=f"{shared} It gains 5%.", claims=[])
    assert list(unlabelled_texts([str(file)], [labelled])) == ["Another paper gains 7%."]


def test_invented_labels_match_their_sentences():
    abstracts = list(invented_abstracts(200, {}, seed=1))
    assert abstracts == list(invented_abstracts(200, {}, seed=1))
    for abstract in abstracts:
        matched = [label for _, labels in labelled_passages(abstract) for label in labels if label]
        assert matched == abstract.claims, abstract.abstract
        phrases = [getattr(label, field, None) for label in matched for field in PHRASES]
        assert all(phrase.lower() in abstract.abstract.lower() for phrase in phrases if phrase)


def test_usage_tells_data_from_systems():
    usage = learn_usage(["We test on Reef and Dune-10, and do better than Heron."] * 4 + ["We test on Moor."])
    assert usage["Reef"] == usage["Dune"] != usage["Heron"]
    assert "Moor" not in usage
