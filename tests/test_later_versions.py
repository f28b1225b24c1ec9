"""Each kind of later change is made to a copy of the code, which then meets what an earlier one stored."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from claimbase.stages.graph import STAGES
from claimbase.warehouse.releases import current_release
from tests.helpers import FIXTURES, ROOT, cli, format_1_home, release, run, write_jsonl

LAST_FIELD = 'benchmark and subject too."""\n'
COLUMNS = [
    ("schema/claim.py", LAST_FIELD, f'{LAST_FIELD}    digits: Correctable[float] = 0\n    """Its length."""\n'),
    ("extraction/extractor.py", "kind=candidate.kind,", "kind=candidate.kind, digits=raw_end - raw_start,"),
]
PHRASE = [("schema/claim.py", LAST_FIELD, f'{LAST_FIELD}    mascot: Phrase = None\n    """Its bird."""\n')]
UP = 'View("up", "Rises.", "claims c", taken("c", CLAIMS.columns[:1]))'
VIEW = [("warehouse/views.py", "    INCONSISTENCIES,\n)", f"INCONSISTENCIES, {UP})")]
SETTING = [
    ("home/settings.py", '    encoding: str = ""', '    encoding: str = ""\n    language: str = "en"'),
    ("warehouse/manifest.py", '    encoding: str = ""', '    encoding: str = ""\n    language: str = "en"'),
]


class Later:
    def __init__(self, folder):
        self.folder = folder / "later"
        for package in ("claimbase", "expectations", "assets", "pipelines"):
            shutil.copytree(ROOT / package, self.folder / package, ignore=shutil.ignore_patterns("__pycache__"))

    def edit(self, *edits):
        for name, old, new in edits:
            text = (file := self.folder / "claimbase" / name).read_text("utf-8")
            assert old in text, name
            file.write_text(text.replace(old, new, 1), "utf-8")
        return self

    def python(self, script, *arguments):
        command = [sys.executable, "-B", "-c", script, *map(str, arguments)]
        environment = os.environ | {"PYTHONPATH": str(self.folder)}
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def cli(self, home, *arguments):
        return self.python("from pipelines.cli import main; main()", *arguments, "--home", home.root)

    def rows(self, home, *arguments):
        return list(map(json.loads, self.cli(home, *arguments, "--format", "jsonl").splitlines()))


@pytest.fixture
def later(tmp_path):
    return Later(tmp_path)


def test_a_new_column(later, tmp_path):
    home, query = format_1_home(tmp_path), "SELECT digits FROM gains WHERE value = 4"
    assert later.edit(*COLUMNS).rows(home, "sql", query) == [{"digits": 0}], "an older release has its default"
    for name in ("late.jsonl", "papers.jsonl"):
        (home.inbox / name).unlink()
    write_jsonl(home.inbox / "new.jsonl", "It gains 4% accuracy.")
    later.cli(home, "run", "--allow-removed")
    assert "far fewer papers" in current_release(home).manifest.warnings[0], "the drift check still runs"
    assert later.rows(home, "sql", query) == [{"digits": 2}]
    (claim,) = later.rows(home, "sql", "SELECT claim_id FROM claims")
    assert "digits: 2 -> 1" in later.cli(home, "correct", claim["claim_id"], "--set", "digits=1", "--reason", "Why")


def test_a_new_column_is_no_change_to_a_claim(later, tmp_path):
    home = format_1_home(tmp_path)
    (home.inbox / "late.jsonl").unlink()
    assert "Published" in run(home).stdout, "today's model reads some claims differently"
    assert "Published" in later.edit(*COLUMNS).cli(home, "run")
    assert "Claims: 0 added, 0 removed, 0 changed" in later.cli(home, "diff")
    assert home.hold_file.exists(), "nor does it end the rollback"


def test_a_new_setting_keeps_a_rollback(later, tmp_path):
    home = format_1_home(tmp_path)
    assert "The rollback holds" in later.edit(*SETTING, *COLUMNS).cli(home, "run")
    home.settings_file.write_text('language = "fr"')
    assert "Published" in later.cli(home, "run")
    assert "language changed" in cli("rollback", "--home", home.root).stdout


def test_a_new_view_arrives_without_new_input(later, home):
    write_jsonl(home.inbox / "a.jsonl", "Our method is 3x faster.")
    before = release(home)
    assert len(later.edit(*VIEW).rows(home, "sql", "FROM up")) == 1
    assert "Published" in later.cli(home, "run")
    assert current_release(home).manifest.tables_digest == before.manifest.tables_digest
    assert cli("sql", "--home", home.root, "FROM up").exit_code == 0, "it is in the release itself"


def test_a_new_phrase_or_choice_leaves_an_older_model_as_it_was(later):
    script = """
import sys, claimbase
(claim,) = claimbase.Extractor.load(model=sys.argv[1]).extract("We reduce memory by 40% compared to Egret.")
print(claim.family, claim.bound, claim.metric, claim.baseline, claim.mascot)
"""
    later.edit(*PHRASE, ("schema/values.py", 'Bound = Literal["exact",', 'Bound = Literal["vague", "exact",'))
    for model in (FIXTURES / "model-format-1", ROOT / "claimbase/extraction/model/weights"):
        assert later.python(script, model) == "memory exact memory Egret None\n"


def test_a_new_label_field_is_not_taught_by_older_labels(later, tmp_path):
    script = """
import pathlib, sys
from claimbase.extraction.model.vocabulary import Vocabulary
from claimbase.training.examples import labelled_passages, make_example, unlabelled_fields
from claimbase.training.labels import read_labels
passages = [found for one in read_labels(pathlib.Path(sys.argv[1])) for found in labelled_passages(one)]
examples = [make_example(*found, Vocabulary(["[CLS]", "[UNK]"], {})) for found in passages]
print("mascot" in unlabelled_fields(examples), examples[0].targets.pointers[0, 0, [0, 1, 2, -1], 0].tolist())
"""
    old = FIXTURES / "labels-format-1.jsonl"
    # Whether the first claim teaches that it has no metric, baseline, benchmark and mascot.
    assert later.edit(*PHRASE).python(script, old) == "True [0.0, 1.0, 1.0, 0.0]\n"
    (tmp_path / "new.jsonl").write_text(old.read_text().replace('"metric"', '"mascot": null, "metric"'))
    assert later.python(script, tmp_path / "new.jsonl") == "False [0.0, 1.0, 1.0, 1.0]\n"


VERSIONS = """
import json
from claimbase.stages.graph import STAGES
print(json.dumps({name: stage.code_version for name, stage in STAGES.items()}))
"""


@pytest.mark.parametrize(
    ("edit", "changed"),
    [
        (("extraction/numbers/lexicon.toml", "\n", '\nunused = "word"\n'), "claims"),
        (("extraction/model/weights/vocabulary.txt", "\n", "\nword\n"), "claims"),
        (("extraction/model/choices.py", "_REACH = 500", "_REACH = 501"), "claims"),
        (("readers/bibtex.py", "SUFFIXES = ", "SUFFIXES = () or "), "records"),
        (("dedup/versions/__init__.py", "_MOST_VERSIONS = 50", "_MOST_VERSIONS = 51"), "abstracts"),
        (("report/web/report.css", "\n", "\na {}\n"), "warehouse"),
        (("text/html.py", "\ndef ", "\nprint(end='')\ndef "), "normalized_records abstracts claims warehouse"),
        (("training/fitting.py", "_WARM_UP = 0.06", "_WARM_UP = 0.07"), ""),
        (VIEW[0], "warehouse"),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else "",
)
def test_only_the_stages_that_run_a_change_get_a_new_code_version(later, edit, changed):
    after = json.loads(later.edit(edit).python(VERSIONS))
    assert [name for name, stage in STAGES.items() if stage.code_version != after[name]] == changed.split()


def test_comments_drop_no_cache_and_a_change_drops_only_its_own(later, home):
    def cached():
        return {name: set((home.cache / name).rglob("*.parquet")) for name in ("files", "texts", "claims")}

    write_jsonl(home.inbox / "a.jsonl", "It gains 1%.")
    release(home)
    before = cached()
    for file in [*later.folder.rglob("*.py"), *later.folder.rglob("*.toml")]:
        text = file.read_text("utf-8")
        text = text.replace('."""', '. Truly."""') if file.suffix == ".py" and file.name != "claim.py" else text
        file.write_text(f"# A comment.\n\n{text}", "utf-8")
    assert "Nothing changed" in later.cli(home, "run")
    assert cached() == before
    later.edit(("extraction/model/choices.py", "_REACH = 500", "_REACH = 501")).cli(home, "run")
    assert [name for name, files in cached().items() if files != before[name]] == ["claims"]
