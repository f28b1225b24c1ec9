import json
import sys
from pathlib import Path

import polars as pl
from click.testing import CliRunner
from hypothesis import strategies as st

from claimbase.dedup.copies import merge_copies
from claimbase.dedup.versions import link_versions
from claimbase.dedup.versions.matches import match_claims
from claimbase.settings import load_settings
from claimbase.stages.extract import extract_claims
from claimbase.stages.inputs import choose_inputs
from claimbase.stages.normalize import normalize_records
from claimbase.stages.parse import parse_files
from pipelines.cli import main

ROOT = Path(__file__).parent.parent
COMMAND = str(Path(sys.executable).with_name("claimbase"))

_MARKUP = [
    *"$%{}\\*_`~^<>&;[]()-–×±/., \n\t",
    "\\%",
    "\\times",
    "\\textbf{",
    "\\frac{",
    "\\href{",
    "\\ours",
    "**",
    "--",
]
_MARKUP += ["&amp;", "&#55296;", "<b>", "<sup>", "Ã—", "²", "ﬁ", "\u200b", "\u0301", "😀", "İ", "ſ", "٣"]
_WORDS = [
    "0",
    "1",
    "2.5",
    "10",
    "99",
    "1e9",
    "1,000",
    "by ",
    "from ",
    " to ",
    " and ",
    "half",
    "two ",
    "FID ",
    " ms",
    "x",
]
_WORDS += [" points", " orders of magnitude", "factor of ", "six", "a-\nb", "We "]
messy_text = st.lists(st.sampled_from(_MARKUP + _WORDS), max_size=30).map("".join)


def write_jsonl(path, *records):
    rows = ({"abstract": record} if isinstance(record, str) else record for record in records)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def build_tables(home, *paths):
    """The stages without Dagster."""
    raw_files, plan = choose_inputs(home, list(map(str, paths)), replace=False, allow_removed=False)
    files, parsed = parse_files(home, raw_files, plan)
    normalized = normalize_records(parsed)
    records, abstracts = merge_copies(parsed, normalized)
    abstracts, links = link_versions(records, abstracts, load_settings(home).prefer)
    claims = extract_claims(abstracts, records, normalized)
    return {
        "raw_files": raw_files,
        "files": files,
        "parsed_records": parsed,
        "normalized_records": normalized,
        "records": records,
        "abstracts": abstracts,
        "links": links,
        "claims": claims,
        "claim_matches": match_claims(claims),
    }


def cli(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def run(home, *arguments):
    return cli("run", "--home", home.root, *arguments)


def published(home, table):
    return pl.read_parquet(home.current / f"{table}.parquet", glob=False)
