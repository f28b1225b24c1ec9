"""Prints the table of docs/scale.md."""

import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import click

from benchmarks.commands import asset_metadata, measure
from benchmarks.peers import quantulum
from benchmarks.variations import write_variations
from claimbase.home import Home
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.readers import read_path
from claimbase.warehouse.manifest import Manifest
from claimbase.warehouse.query import connect
from claimbase.warehouse.releases import demand_current

Rows = Iterator[tuple[str, str, str]]
_FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)
_PEER_SAMPLE = 400
_SMALL_FILE = 300


@click.command()
@click.argument("conference", type=_FILE)
@click.argument("more", nargs=-1, type=_FILE)
@click.option("--large", default=1_000_000, show_default=True, help="Abstracts in the large run; 0 skips it.")
@click.option(
    "--questions", type=_FILE, default="docs/cookbook.md", show_default=True, help="Markdown with SQL blocks."
)
def main(conference: Path, more: tuple[Path, ...], large: int, questions: Path) -> None:
    """Time claimbase on CONFERENCE beside quantulum3, on that and MORE, and on variations of them all.

    A million abstracts need 10 GB in the temporary folder.
    """
    print("| What | Result | From |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder, sources = Path(name), [conference, *more]
        parts = [_beside_the_peer(folder, conference), _incremental(folder, sources)]
        for rows in [*parts, _large(folder, sources, large, questions)] if large else parts:
            for row in rows:
                print(f"| {' | '.join(row)} |", flush=True)


def _beside_the_peer(folder: Path, conference: Path) -> Rows:
    texts = [record.raw_text or "" for parsed in read_path(conference) for record in parsed.records]
    quantulum("It loads its 2 kg of tables on first use.")
    # The machine's speed drifts, so the peer gets another part of the file before and after each command.
    peer = [_peer_seconds(texts, 0)]
    extract = measure("extract", conference)
    peer.append(_peer_seconds(texts, 1))
    homes = {workers: Home.at(folder / f"workers-{workers}") for workers in (2, 1)}
    cold = measure("run", conference, "--workers", 2, "--home", homes[2].root)
    peer.append(_peer_seconds(texts, 2))
    measure("run", conference, "--workers", 1, "--home", homes[1].root)

    theirs, count = sum(peer) / len(peer), len(texts)
    rates = f"{count / extract.cpu_seconds:,.0f} and {count / theirs:,.1f} abstracts per CPU second"
    yield f"`extract` on {count:,} abstracts", f"{theirs / extract.cpu_seconds:.1f} times quantulum3's speed", rates
    times = f"{cold.seconds:.1f} s and {theirs:.0f} s"
    yield "A cold `run` on them, 2 workers", f"{theirs / cold.seconds:.1f} times quantulum3's speed", times
    two, one = (asset_metadata(home)["claims"]["seconds"] for home in homes.values())
    yield "Its `claims` asset, 2 workers against 1", f"{one / two:.2f} times as fast", f"{two:.1f} s and {one:.1f} s"


def _peer_seconds(texts: list[str], offset: int) -> float:
    """For all texts, from an evenly spaced sample."""
    sample = texts[offset :: max(1, len(texts) // _PEER_SAMPLE)]
    started = time.process_time()
    for text in sample:
        quantulum(text)
    return (time.process_time() - started) * len(texts) / len(sample)


def _incremental(folder: Path, sources: list[Path]) -> Rows:
    small = write_variations(sources, folder / "small.jsonl", _SMALL_FILE, seed=1)
    warm, cold = Home.at(folder / "warm"), Home.at(folder / "cold")
    measure("run", *sources, "--home", warm.root)
    records = _manifest(warm).counts["records"]
    added = measure("run", small, "--home", warm.root)
    afresh = measure("run", *sources, small, "--home", cold.root)
    same = "the same bytes" if _table_hashes(warm) == _table_hashes(cold) else "OTHER ROWS"
    result = f"{added.seconds / afresh.seconds:.2f} of a cold run's time, and {same}"
    yield f"{_SMALL_FILE} abstracts added to {records:,}", result, f"{added.seconds:.1f} s and {afresh.seconds:.1f} s"

    before = len(list(warm.releases.iterdir()))
    again = measure("run", "--home", warm.root)
    recomputed = sum(asset.get("recomputed", 0) for asset in asset_metadata(warm).values())
    result = f"{recomputed} assets recomputed, {len(list(warm.releases.iterdir())) - before} new releases"
    yield "Nothing changed", result, f"{again.seconds:.1f} s"


def _large(folder: Path, sources: list[Path], large: int, questions: Path) -> Rows:
    home, costs = Home.at(folder / "large"), []
    for size in (large // 10, large):
        shutil.rmtree(home.root, ignore_errors=True)
        costs.append(measure("run", write_variations(sources, folder / "large.jsonl", size), "--home", home.root))
    tenth, whole = costs
    counts, read = _manifest(home).counts, asset_metadata(home)["claims"]["cache misses"]
    contents = f"{read:,} distinct texts read, {counts['claims']:,} claims"
    yield f"Memory for {large:,} abstracts", f"{whole.peak_bytes / 1e9:.2f} GB at peak", contents
    ratio, times = whole.seconds / tenth.seconds / 10, f"{whole.seconds:.0f} s and {tenth.seconds:.0f} s"
    yield "Their time per abstract", f"{ratio:.2f} times that of {large // 10:,}", times

    blocks = re.findall(r"```sql\n(.*?)```", questions.read_text("utf-8"), re.DOTALL)
    queries = [query for block in blocks for query in re.sub(r"(?m)^--.*", "", block).split(";") if query.strip()]
    asked = [query for query in queries if _can_be_asked(home, query)]
    seconds = sorted(measure("sql", "--format", "csv", "--home", home.root, query).seconds for query in asked)
    yield f"The slowest of {len(asked)} questions on them", f"{seconds[-1]:.2f} s", f"the quickest {seconds[0]:.2f} s"


def _can_be_asked(home: Home, query: str) -> bool:
    """A question on a view that the dataset lacks must not end an hour's benchmark."""
    try:
        with connect(home) as connection:
            connection.execute(f"EXPLAIN {query}")
    except ClaimbaseError as error:
        click.echo(f"A question is left out: {str(error).splitlines()[0]}", err=True)
        return False
    return True


def _manifest(home: Home) -> Manifest:
    return demand_current(home).manifest


def _table_hashes(home: Home) -> dict[str, str | None]:
    return {name: sha256 for name, sha256 in _manifest(home).sha256.items() if name.endswith(".parquet")}


if __name__ == "__main__":
    main()
