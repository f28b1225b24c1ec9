import json

from claimbase.stages.inputs import run_signature
from tests.helpers import cli, published, release, run, write_jsonl

TEXT = "With GPT-4 on 12 tasks, our method is up to 3x faster than Heron (p < 0.05)."


def test_each_number_gets_a_verdict_and_a_reason(tmp_path):
    output = cli("explain", TEXT).stdout
    verdicts = [line.strip() for line in output.splitlines() if line.endswith(" claim")]
    assert verdicts == ["GPT-4: no claim", "12: no claim", "3x: a claim", "0.05: no claim"]
    for shown in ("part of a name", "accepts it", "rejects it", "bound      up_to", "baseline   Heron  [heron]"):
        assert shown in output
    assert cli("explain", "-", input=TEXT).stdout == output
    assert list(tmp_path.iterdir()) == []


def test_odd_texts():
    assert cli("explain", "No digits here.").stdout == "There is no number in this text.\n"
    assert cli("explain", " ").exit_code == 2
    assert "5%: a claim" in cli("explain", "-5% latency is what we get.").stdout
    assert "\x1b" not in cli("explain", "\x1b[2J It gains 5% \udcff.").stdout


def test_a_claim_id_and_the_homes_aliases(home):
    write_jsonl(home.inbox / "a.jsonl", {"abstract": TEXT, "title": "Quick"})
    release(home)
    (claim_id,) = published(home, "claims")["claim_id"]
    output = cli("explain", "--home", home.root, claim_id).stdout
    assert "record 1 in inbox/a.jsonl" in output and "[heron]" in output and "The release holds" not in output
    unknown = cli("explain", "--home", home.root, "c" + "0" * 20)
    assert unknown.exit_code == 1 and "has no claim" in unknown.stderr

    before = run_signature(home, [])
    home.aliases_file.write_text('[baselines]\negret = ["Heron"]\n')
    assert run_signature(home, []) != before
    today, stored = cli("explain", "--home", home.root, claim_id).stdout.split("The release holds")
    assert "[egret]" in today and "[heron]" in stored
    assert json.loads(cli("extract", "--aliases", home.aliases_file, home.inbox).stdout)["baseline_keys"] == ["egret"]
    release(home)
    assert published(home, "claims")["baseline_keys"].to_list() == [["egret"]]

    home.aliases_file.write_text("[baselines")
    failed = run(home)
    assert failed.exit_code == 1 and "aliases.toml" in failed.stderr
