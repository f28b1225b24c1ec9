from click.testing import CliRunner

from benchmarks import versions
from tests.dedup.test_versions import REVISION, SUBMISSION, UNRELATED
from tests.helpers import write_jsonl


def test_both_tools_are_scored_and_measured(tmp_path):
    groups = zip([SUBMISSION, REVISION, *UNRELATED], "aabbcd", strict=True)
    file = write_jsonl(
        tmp_path / "a.jsonl", *({"id": text, "abstract": text, "group": group} for text, group in groups)
    )
    scores = CliRunner().invoke(versions.main, ["accuracy", str(file)], catch_exceptions=False).stdout
    assert scores.splitlines()[2:] == [f"| {tool} | 1.000 | 0.500 | 0.667 |" for tool in versions.LINKERS]
    costs = CliRunner().invoke(versions.main, ["speed", str(file)], catch_exceptions=False).stdout
    assert [line.split()[1] for line in costs.splitlines()[2:]] == ["1", "3", "6"]
