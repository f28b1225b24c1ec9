"""Scores claimbase beside its peers, and prints the tables of docs/accuracy.md."""

import json
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import get_args

import click

from benchmarks import peers
from benchmarks.peers import Finder, Row
from benchmarks.scoring import CORE_KINDS, WHOLE, Pair, detection, figures, pair_up
from claimbase import Extractor
from claimbase.extraction.model.confidence import CALIBRATED_FIELDS
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.schema.values import Kind
from claimbase.training.labels import read_labels, read_lines

# By the venue that an id starts with, as in "cvpr2023:...". Other ids count as machine learning.
_FIELDS = {
    "Vision": ("cvpr", "iccv", "eccv", "wacv"),
    "Language": ("acl", "emnlp", "naacl", "coling", "colm"),
    "Robotics": ("icra", "iros", "corl", "rss"),
    "Systems": ("sysconf",),
}
_BY_FIELD = ("found", "reading", "whole", "metric", "baseline", "benchmark", "subject")


@click.command()
@click.argument("labels", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--model", metavar="DIR", help="A model that `claimbase train` wrote.")
@click.option("--peers/--no-peers", "with_peers", default=True, help="quantulum3 takes a few minutes.")
def main(labels: Path, model: str | None, with_peers: bool) -> None:
    """Score claimbase, quantulum3 and a regular expression on a file of LABELS."""
    try:
        abstracts, extractor = load_labels(labels), Extractor.load(model=model)
    except ClaimbaseError as error:
        raise click.ClickException(str(error)) from error
    finders: dict[str, Finder] = {"claimbase": lambda text: list(map(asdict, extractor.extract(text)))}
    for name, find in {"quantulum3": peers.quantulum, "Regular expression": peers.regular_expression}.items():
        finders |= {name: find, f"{name}, markup removed": peers.without_markup(find)} if with_peers else {}
    results = {name: _run(find, abstracts) for name, find in finders.items()}

    by_abstract = results["claimbase"][0]
    pairs = _flat(by_abstract)
    _print_columns(pairs)
    _print_fields(abstracts, by_abstract)
    _print_calibration(pairs, "confidence", CALIBRATED_FIELDS)
    _print_calibration(pairs, "row_confidence", WHOLE)
    if with_peers:
        _print_tools(results)


def load_labels(path: Path) -> list[Row]:
    read_labels(path)  # for its errors, which name the line
    abstracts = [json.loads(line) for line in read_lines(path) if line.strip()]
    for abstract in (abstract for abstract in abstracts if "method" in abstract):
        abstract["claims"] = [claim | {"method": abstract["method"]} for claim in abstract["claims"]]
    return abstracts


def _run(find: Finder, abstracts: list[Row]) -> tuple[list[list[Pair]], float]:
    """The pairs of each abstract, and the CPU seconds that finding took once everything was loaded."""
    find("It is 2x faster than Adam, in 3 ms.")
    started = time.process_time()
    found = [find(abstract["abstract"]) for abstract in abstracts]
    seconds = time.process_time() - started
    return [pair_up(abstract["claims"], found[at], at) for at, abstract in enumerate(abstracts)], seconds


def _print_columns(pairs: list[Pair]) -> None:
    scores = figures(pairs) | {f"found: {kind}": detection(pairs, [kind]) for kind in get_args(Kind)}
    rows = [(name, s.wanted, s.precision, s.recall, s.f1) for name, s in scores.items() if s.wanted]
    _print_table(("Figure", "Labels", "Precision", "Recall", "F1"), rows)


def _print_fields(abstracts: list[Row], by_abstract: list[list[Pair]]) -> None:
    by_field: dict[str, list[Pair]] = defaultdict(list)
    for abstract, pairs in zip(abstracts, by_abstract, strict=True):
        venue = str(abstract.get("id")).rpartition(":")[0].rstrip("0123456789")
        by_field[next((field for field, venues in _FIELDS.items() if venue in venues), "Machine learning")] += pairs
    scored = {field: figures(pairs) for field, pairs in by_field.items()}
    rows = [
        (field, scores["found"].wanted, *(scores[name].f1 if scores[name].wanted else "" for name in _BY_FIELD))
        for field, scores in sorted(scored.items(), key=lambda item: -item[1]["found"].wanted)
    ]
    if len(rows) > 1:
        _print_table(("Field", "Labels", *_BY_FIELD), rows)


def _print_calibration(pairs: list[Pair], column: str, fields: Sequence[str]) -> None:
    judged = [(p.row[column], p.agrees(*fields)) for p in pairs if p.row and p.row[column] is not None]
    rows = []
    for name, low, high in (
        ("0.9 or more", 0.9, 1.1),
        ("0.7 to 0.9", 0.7, 0.9),
        ("0.5 to 0.7", 0.5, 0.7),
        ("Below 0.5", 0, 0.5),
    ):
        if band := [(confidence, is_right) for confidence, is_right in judged if low <= confidence < high]:
            rows.append(
                (name, len(band) / len(judged), *(sum(column) / len(band) for column in zip(*band, strict=True)))
            )
    if rows:
        _print_table((f"`{column}`", "Share of rows", "Mean", "Right"), rows)


def _print_tools(results: dict[str, tuple[list[list[Pair]], float]]) -> None:
    rows = []
    for name, (by_abstract, seconds) in results.items():
        found, core = (detection(_flat(by_abstract), kinds) for kinds in ((), CORE_KINDS))
        speed = results["quantulum3"][1] / max(seconds, 1e-6)
        rows.append((name, found.precision, found.recall, found.f1, core.f1, f"{speed:,.1f}×"))
    _print_table(("Tool", "Precision", "Recall", "found", "core", "Speed over quantulum3"), rows)


def _flat(by_abstract: list[list[Pair]]) -> list[Pair]:
    return [pair for pairs in by_abstract for pair in pairs]


def _print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        cells = (f"{c:.3f}" if isinstance(c, float) else f"{c:,}" if isinstance(c, int) else str(c) for c in row)
        print(f"| {' | '.join(cells)} |")
    print()


if __name__ == "__main__":
    main()
