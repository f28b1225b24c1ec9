"""Links versions beside rensa's MinHash, and prints the tables of docs/versions.md."""

import json
import multiprocessing
import re
import resource
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import click
import numpy as np
import polars as pl
from rensa import RMinHash, RMinHashLSH
from scipy import sparse

from claimbase.dedup.copies import merge_copies
from claimbase.dedup.versions import link_versions
from claimbase.home import Home
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.schema.tables import NORMALIZED_RECORDS, PARSED_RECORDS
from claimbase.stages.inputs import build_raw_files
from claimbase.stages.normalize import build_normalized_records
from claimbase.stages.parse import build_records
from claimbase.stages.store import Staging
from claimbase.training.labels import read_lines
from claimbase.workers import Workers

Linker = Callable[[pl.DataFrame, pl.DataFrame], Sequence[Hashable]]
"""From records and abstracts to each abstract's paper."""
_BANDS = 64
_BATCH = 2000


def by_claimbase(records: pl.DataFrame, abstracts: pl.DataFrame) -> Sequence[Hashable]:
    return link_versions(records, abstracts)[0]["paper_id"].to_list()


def by_rensa(
    _records: pl.DataFrame, abstracts: pl.DataFrame, *, shingle: int, permutations: int, jaccard: float
) -> Sequence[Hashable]:
    hashes = [
        minhash
        for batch in abstracts.select("text").iter_slices(_BATCH)
        for minhash in RMinHash.from_token_sets([_shingles(text, shingle) for text in batch["text"]], permutations, 0)
    ]
    index = RMinHashLSH(jaccard, permutations, _BANDS)
    pairs = [(0, 0)]
    for text, minhash in enumerate(hashes):
        pairs += [(text, other) for other in index.query(minhash) if minhash.jaccard(hashes[other]) >= jaccard]
        index.insert(text, minhash)
    graph = sparse.coo_array((np.ones(len(pairs)), np.transpose(pairs)), shape=(len(hashes), len(hashes)))
    return list(sparse.csgraph.connected_components(graph, directed=False)[1])


def _shingles(text: str, size: int) -> list[str]:
    words = re.findall(r"\w+", text.lower())
    return list(map(" ".join, zip(*(words[start:] for start in range(size)), strict=False)))


# From a grid of 19 settings on the labelled set: the most accurate, which is slow at scale, and a fast one.
LINKERS: dict[str, Linker] = {
    "claimbase": by_claimbase,
    "rensa, 3-grams": partial(by_rensa, shingle=3, permutations=128, jaccard=0.1),
    "rensa, words": partial(by_rensa, shingle=1, permutations=256, jaccard=0.35),
}
_TIMED = ("claimbase", "rensa, 3-grams")


@click.group()
def main() -> None:
    """Both tools get the same plain texts, with copies merged."""


@main.command()
@click.argument("labels", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def accuracy(labels: Path) -> None:
    """Score pairs of records. LABELS is JSON Lines with id, abstract and group."""
    records, abstracts = _merged([labels])
    groups = {row["id"]: row["group"] for row in map(json.loads, filter(None, read_lines(labels)))}
    kept = records.drop_nulls("abstract_id").select("source_id", "abstract_id").rows()
    print("| Tool | Precision | Recall | F1 |\n|---|--:|--:|--:|")
    for name, linker in LINKERS.items():
        papers = dict(zip(abstracts["abstract_id"], linker(records, abstracts), strict=True))
        right = _pairs((papers[abstract], groups[source]) for source, abstract in kept)
        found, wanted = _pairs(papers[abstract] for _, abstract in kept), _pairs(groups.values())
        figures = right / (found or 1), right / (wanted or 1), 2 * right / (found + wanted or 1)
        print(f"| {name} | {' | '.join(f'{figure:.3f}' for figure in figures)} |")


@main.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def speed(files: tuple[Path, ...]) -> None:
    """Time a quarter, a half and all of the abstracts in FILES, each in a process of its own."""
    records, abstracts = _merged(files)
    print("| Abstracts | CPU s | rensa's CPU s | Speed ratio | Peak MB | rensa's peak MB |\n|--:|--:|--:|--:|--:|--:|")
    for share in (4, 2, 1):
        with tempfile.TemporaryDirectory() as folder:
            part = abstracts.head(abstracts.height // share)
            part.write_parquet(Path(folder, "abstracts"))
            copies = records.join(part, on="abstract_id", how="semi").drop("raw_text")
            copies.write_parquet(Path(folder, "records"))
            (ours, memory), (theirs, their_memory) = (_in_fresh_process(name, Path(folder)) for name in _TIMED)
        print(f"| {part.height:,} | {ours:.1f} | {theirs:.1f} | {theirs / ours:.1f} | {memory:,} | {their_memory:,} |")


def _merged(files: Iterable[Path]) -> tuple[pl.DataFrame, pl.DataFrame]:
    with tempfile.TemporaryDirectory() as folder:
        home = Home.at(folder).create()
        try:
            with Workers() as workers:
                build_raw_files(home, workers, list(map(str, files)), strict=True)
                build_records(home)
                build_normalized_records(home, workers)
            parsed, normalized = map(Staging.of(home).read, (PARSED_RECORDS, NORMALIZED_RECORDS))
        except ClaimbaseError as error:
            raise click.ClickException(str(error)) from error
    records, abstracts = merge_copies(parsed, normalized)
    return records, abstracts.with_columns(normalized["text"].filter(records["outcome"] == "kept"))


def _pairs(keys: Iterable[Hashable]) -> int:
    return sum(count * (count - 1) // 2 for count in Counter(keys).values())


def _in_fresh_process(name: str, folder: Path) -> tuple[float, int]:
    # A process that this one forks or spawns would inherit its peak of memory.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_measure, name, folder).result()


def _measure(name: str, folder: Path) -> tuple[float, int]:
    """CPU seconds on all threads, and the peak in MB with the texts and the imports."""
    tables = [pl.read_parquet(folder / table) for table in ("records", "abstracts")]
    start = time.process_time()
    LINKERS[name](*tables)
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


if __name__ == "__main__":
    main()
