import shutil
from unittest.mock import Mock

import pytest

from claimbase import Extractor
from tests.helpers import ROOT, cli

SETTING = "Patients aged 18-65 years were given 50 mg daily for 12 weeks."
RESULT = "Median survival was 14.2 months in the treated group."
ABSTRACT = f"BACKGROUND: Tumours often return. METHODS: {SETTING} RESULTS: {RESULT} CONCLUSIONS: The drug helps."


@pytest.mark.parametrize(("text", "calls"), [(ABSTRACT, 1), (SETTING, 1)], ids=["abstract", "sentence"])
def test_the_network_is_spared_a_plain_setting_but_not_a_result_or_a_lone_sentence(tmp_path, text, calls):
    weights = ROOT / "claimbase/extraction/model/weights"
    shutil.copytree(weights, tmp_path / "model", ignore=shutil.ignore_patterns("screen.npz"))
    extractor = Extractor.load(model=weights)
    extractor.model._session = Mock(wraps=extractor.model._session)
    assert extractor.extract(text) == Extractor.load(model=tmp_path / "model").extract(text)
    assert extractor.model._session.run.call_count == calls


def test_explain_gives_the_screens_chance():
    assert "chance of 0." in " ".join(cli("explain", ABSTRACT).stdout.split())
