"""The papers and claims that two releases do not share.

A new copy of a text, or an older version of a paper, brings other ids. Such rows are paired by way of the records that
both releases have, and count as changed.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from claimbase.cache.batches import BATCH_ROWS
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.schema.columns import Table
from claimbase.schema.tables import ABSTRACTS, CLAIMS, RECORDS
from claimbase.warehouse.changes import Changes
from claimbase.warehouse.drift import Size
from claimbase.warehouse.upgrade import scan_table, stored_columns

CHANGES = ("added", "removed", "changed")
_PAPER_COLUMNS = [
    "paper_id",
    *(n for n in ABSTRACTS.schema if n not in ("paper_id", "is_primary", "record_id", "text")),
]
_CLAIM_COLUMNS = [column.name for column in CLAIMS.columns if not column.is_incidental]
_ENDS = pl.col("value", "value_high").cast(pl.String).str.strip_suffix(".0")
_SIGNS = {"percent": "%", "points": " points", "multiplier": "×"}
_CLAIM_LABEL = pl.concat_str(
    pl.concat_str(_ENDS, separator="–", ignore_nulls=True),
    pl.col("kind").replace_strict(_SIGNS, default=" " + pl.col("unit")),
    " " + pl.col("metric"),
    " vs. " + pl.col("baseline"),
    ignore_nulls=True,
)
_LINK = pl.coalesce("url", "https://doi.org/" + pl.col("doi")).alias("link")
_SUBJECTS = {"paper": (ABSTRACTS, _PAPER_COLUMNS, pl.col("title")), "claim": (CLAIMS, _CLAIM_COLUMNS, _CLAIM_LABEL)}
"""The table, the compared columns with the key first, and the label."""


@dataclass(frozen=True, slots=True)
class Difference:
    subject: str
    change: str
    id: str
    label: str | None
    """A paper's title, or a claim's number with its metric."""
    columns: dict[str, tuple[object, object]]
    """For a change, the old and the new value of each column that differs."""
    title: str | None = None
    url: str | None = None
    """Of the paper; from its DOI if it has no other link."""


@dataclass(frozen=True, slots=True)
class Diff:
    """It holds only ids. The rows are read when they are asked for."""

    old: Path
    new: Path
    before: Size
    after: Size
    pairs: dict[str, pl.DataFrame]
    """For "paper" and "claim": the `change`, and the `old` and the `new` id."""

    def counts(self, subject: str) -> dict[str, int]:
        return {change: self.pairs[subject].filter(change=change).height for change in CHANGES}

    def differences(self, subject: str, change: str, most: int | None = None) -> Iterator[Difference]:
        (table, _, label), compared = _SUBJECTS[subject], _compared(subject, self.old, self.new)
        pairs = self.pairs[subject].filter(change=change).slice(0, most)
        for batch in pairs.iter_slices(BATCH_ROWS):
            before, after = (
                _rows_by_key(folder, table, compared, label, batch[side].drop_nulls())
                for folder, side in [(self.old, "old"), (self.new, "new")]
            )
            for old_id, new_id in batch.select("old", "new").iter_rows():
                old, new = before.get(old_id, {}), after.get(new_id, {})
                columns = {n: (old[n], new[n]) for n in compared if old and new and old[n] != new[n]}
                row = new or old
                yield Difference(subject, change, new_id or old_id, row["label"], columns, row["title"], row["link"])


def compare_releases(old: Path, new: Path, changes: Changes | None = None) -> Diff:
    """Takes the releases' folders."""

    def read(folder: Path, table: Table, columns: Sequence[str | pl.Expr], *conditions: pl.Expr) -> pl.DataFrame:
        if not changes:
            return _read(folder, table, columns, *conditions)
        return changes.rows(folder, table).filter(*conditions, True).select(columns)

    old_texts, texts = (read(folder, ABSTRACTS, ["abstract_id", "paper_id"]) for folder in (old, new))
    heirs = _heirs(old_texts, texts, old, new)
    paper_pairs = _paper_pairs(old_texts, texts, heirs)
    del old_texts, texts
    hashed: list[str | pl.Expr] = ["paper_id", pl.struct(_compared("paper", old, new)).hash().alias("hash")]
    old_papers, papers = (read(folder, ABSTRACTS, hashed, pl.col("is_primary")) for folder in (old, new))
    hashed = [
        "claim_id",
        pl.struct(_compared("claim", old, new)).hash().alias("hash"),
        "abstract_id",
        "kind",
        "value",
    ]
    old_claims, claims = (read(folder, CLAIMS, hashed) for folder in (old, new))
    return Diff(
        old,
        new,
        before=_size(old),
        after=_size(new),
        pairs={
            "paper": _differing(old_papers, papers, paper_pairs, "paper_id"),
            "claim": _differing(old_claims, claims, _claim_pairs(old_claims, claims, heirs), "claim_id"),
        },
    )


def _size(folder: Path) -> Size:
    return Size(*(_read(folder, table, [pl.col("is_primary").sum()]).item() for table in (ABSTRACTS, CLAIMS)))


def _compared(subject: str, *folders: Path) -> list[str]:
    """A column that only one of the releases has is no change in what a paper claims."""
    table, names, _ = _SUBJECTS[subject]
    for folder in folders:
        with _damage_reported(folder, table):
            names = list(filter(stored_columns(folder, table).__contains__, names))
    return names


def _read(folder: Path, table: Table, columns: Sequence[str | pl.Expr], *conditions: pl.Expr) -> pl.DataFrame:
    with _damage_reported(folder, table):
        return scan_table(folder, table).filter(*conditions, True).select(columns).collect(engine="streaming")


@contextmanager
def _damage_reported(folder: Path, table: Table) -> Iterator[None]:
    try:
        yield
    except (OSError, pl.exceptions.PolarsError) as error:
        raise ClaimbaseError(f"{folder / table.name}.parquet is missing or damaged.") from error


def _rows_by_key(
    folder: Path, table: Table, compared: list[str], label: pl.Expr, keys: pl.Series
) -> dict[str, dict[str, Any]]:
    conditions = [pl.col(compared[0]).is_in(keys.implode()), *([pl.col("is_primary")] if table is ABSTRACTS else [])]
    rows = _read(folder, table, [*dict.fromkeys([*compared, "abstract_id"]), label.alias("label")], *conditions)
    is_wanted = pl.col("abstract_id").is_in(rows["abstract_id"].implode())
    papers = _read(folder, ABSTRACTS, ["abstract_id", "title", _LINK], is_wanted)
    rows = rows.drop("title", strict=False).join(papers, on="abstract_id", how="left")
    return {row[compared[0]]: row for row in rows.iter_rows(named=True)}


def _heirs(old_texts: pl.DataFrame, texts: pl.DataFrame, old: Path, new: Path) -> pl.DataFrame:
    """Each old `abstract_id` with its `heir`: itself, or the copy that has taken its place."""
    stays = old_texts["abstract_id"].is_in(texts["abstract_id"].implode())
    gone, columns = old_texts["abstract_id"].filter(~stays), ["record_id", "abstract_id"]
    staying = old_texts.filter(stays).select("abstract_id", heir="abstract_id")
    if gone.is_empty():
        return staying
    records = _read(old, RECORDS, columns, pl.col("abstract_id").is_in(gone.implode()))
    kept = _read(new, RECORDS, columns, pl.col("record_id").is_in(records["record_id"].implode())).drop_nulls()
    replaced = records.join(kept, on="record_id").group_by("abstract_id").agg(heir=pl.col("abstract_id_right").min())
    return pl.concat([staying, replaced])


def _paper_pairs(old: pl.DataFrame, new: pl.DataFrame, heirs: pl.DataFrame) -> pl.DataFrame:
    """Where papers were joined or split, one of the parts carries on, and the others are removed or added."""
    shared = heirs.join(old.select("abstract_id", old="paper_id"), on="abstract_id")
    shared = shared.join(new.select(heir="abstract_id", new="paper_id"), on="heir").select("old", "new")
    shared = shared.sort(pl.col("old") != pl.col("new"), "old", "new")
    return shared.filter(pl.col("old").is_first_distinct()).filter(pl.col("new").is_first_distinct())


def _claim_pairs(old: pl.DataFrame, new: pl.DataFrame, heirs: pl.DataFrame) -> pl.DataFrame:
    """By id; else the same number in the same text, by its turn."""
    stays = old.select("claim_id").join(new.select("claim_id"), on="claim_id")
    number = ["kind", "value"]
    left = old.join(stays, on="claim_id", how="anti", maintain_order="left").select(
        "abstract_id", *number, old="claim_id"
    )
    left = left.join(heirs, on="abstract_id", maintain_order="left").drop("abstract_id")
    right = new.join(stays, on="claim_id", how="anti", maintain_order="left")
    right = right.select(*number, heir="abstract_id", new="claim_id")
    turn = pl.int_range(pl.len()).over("heir", *number).alias("turn")
    moved = left.with_columns(turn).join(right.with_columns(turn), on=["heir", *number, "turn"])
    return pl.concat([stays.select(old="claim_id", new="claim_id"), moved.select("old", "new")])


def _differing(old: pl.DataFrame, new: pl.DataFrame, pairs: pl.DataFrame, key: str) -> pl.DataFrame:
    left, right = old.select("hash", old=key), new.select("hash", new=key)
    both = left.join(pairs, on="old", how="left", maintain_order="left")
    both = both.join(right, on="new", how="full", coalesce=True, maintain_order="right_left")
    return both.filter(pl.col("hash").ne_missing(pl.col("hash_right"))).select(
        "old",
        "new",
        change=pl.when(pl.col("new").is_null())
        .then(pl.lit("removed"))
        .when(pl.col("old").is_null())
        .then(pl.lit("added"))
        .otherwise(pl.lit("changed")),
    )
