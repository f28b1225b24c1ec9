"""When a home first published each text, and what has become of it since.

Each release carries the whole history, so `first_seen` and the digest need no older release.
"""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

import polars as pl

from claimbase.cache.batches import write_parquet
from claimbase.schema.tables import ABSTRACTS, HISTORY, HISTORY_FILE, RECORDS
from claimbase.warehouse.changes import Changes
from claimbase.warehouse.upgrade import scan_table

_STATE = ["is_primary", "status", "retracted", "first_seen"]
_SAME_PAPER = ("doi", "url", "title")
Published = tuple[Path, str, date]
"""A release's folder, id and day."""


def write_history(line: Sequence[Published], changes: Changes | None = None) -> None:
    """Into the last of these releases. Each follows the one before; those from before there was a history give one.

    `changes` are those between the last two.
    """
    history, before = pl.DataFrame(schema=HISTORY.schema), None
    for number in range(len(line) - 2, -1, -1):
        try:
            history = pl.read_parquet(line[number][0] / HISTORY_FILE, glob=False)
        except (OSError, pl.exceptions.PolarsError):
            continue
        before, line = line[number][0], line[number + 1 :]
        break
    for folder, release_id, day in line:
        try:
            history, before = _extended(history, before, folder, release_id, day, changes), folder
        except (OSError, pl.exceptions.PolarsError):  # a damaged release must not stop the run that replaces it
            if folder == line[-1][0]:
                history = _extended(history, None, folder, release_id, day)
    (line[-1][0] / HISTORY_FILE).parent.mkdir()
    write_parquet(line[-1][0] / HISTORY_FILE, HISTORY, [history])


def _extended(
    history: pl.DataFrame, before: Path | None, folder: Path, release_id: str, day: date, since: Changes | None = None
) -> pl.DataFrame:
    def abstracts(place: Path) -> pl.LazyFrame:
        return since.rows(place, ABSTRACTS).lazy() if since else scan_table(place, ABSTRACTS)

    texts, name = abstracts(folder).select("abstract_id", "paper_id", *_STATE[:-1]).collect(), pl.col("abstract_id")
    is_present = name.is_in(texts["abstract_id"].implode())
    if before:
        gone = abstracts(before).select(name).filter(~is_present).collect().to_series()
        arrived = texts.join(history.filter(is_present), on="abstract_id", how="anti")["abstract_id"]
        heirs = _heirs(before, folder, gone, arrived)
        inherited = history.join(heirs, on="abstract_id", maintain_order="left").with_columns(abstract_id="heir")
        history = pl.concat([history, inherited.drop("heir")])
    last = history.filter(is_present).unique("abstract_id", keep="last").select("abstract_id", *_STATE)
    now = texts.join(last.select("abstract_id", "first_seen"), on="abstract_id", how="left", maintain_order="left")
    now = now.with_columns(pl.col("first_seen").min().over("paper_id").fill_null(day))
    changes = now.join(last, on=last.columns, how="anti", nulls_equal=True, maintain_order="left")
    step = history.select(pl.col("step").max().fill_null(0) + 1).item()
    return pl.concat([history, HISTORY.conform(changes.with_columns(step=step, release=pl.lit(release_id), day=day))])


def _heirs(before: Path, folder: Path, gone: pl.Series, arrived: pl.Series) -> pl.DataFrame:
    """Each new text that has taken the place of one that is gone: a newer copy, or an edit in a replaced file."""
    name = pl.col("abstract_id")
    if gone.is_empty() or arrived.is_empty():
        return pl.DataFrame(schema={"abstract_id": pl.String, "heir": pl.String})
    keys = ["record_id", *_SAME_PAPER]
    old, new = (
        scan_table(place, RECORDS).select(name, *keys).filter(name.is_in(ids.implode())).collect()
        for place, ids in [(before, gone), (folder, arrived)]
    )
    pairs = [
        # A title such as "Editorial" names no one paper.
        new.filter(name.n_unique().over(key) == 1).select(key, heir=name).join(old.select(key, name), on=key).drop(key)
        for key in keys
    ]
    return pl.concat(found.sort("heir", name) for found in pairs).unique("heir", keep="first", maintain_order=True)
