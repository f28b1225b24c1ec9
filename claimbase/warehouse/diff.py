"""The papers and claims that two releases do not share.

A new copy of a text, or an older version of a paper, brings other ids. Such rows are paired by way of the records that
both releases have, and count as changed.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from claimbase.errors import ClaimbaseError
from claimbase.tables import ABSTRACTS, CLAIMS, METADATA, RECORDS, Table
from claimbase.warehouse.drift import Size

CHANGES = ("added", "removed", "changed")
_PAPER_COLUMNS = ["paper_id", "abstract_id", *(column.name for column in METADATA)]
# Any new model moves these, and they say nothing about the paper.
_IGNORED = (
    "abstract_id",
    "paper_id",
    "record_id",
    "raw_start",
    "raw_end",
    "raw_text",
    "sentence",
    "confidence",
    "rule",
)
_CLAIM_COLUMNS = [name for name in CLAIMS.schema if name not in _IGNORED]
_OLD = "old_"


@dataclass(frozen=True, slots=True)
class Difference:
    subject: str
    change: str
    id: str
    label: str | None
    """A paper's title, or a claim's number with its metric."""
    columns: dict[str, tuple[object, object]]
    """For a change, the old and the new value of each column that differs."""


@dataclass(frozen=True, slots=True)
class Diff:
    before: Size
    after: Size
    rows: dict[str, pl.DataFrame]
    """For "paper" and "claim": `change`, `id`, `label`, and the compared columns of both sides."""

    def counts(self, subject: str) -> dict[str, int]:
        counts = Counter(dict(self.rows[subject]["change"].value_counts().iter_rows()))
        return {change: counts[change] for change in CHANGES}

    def differences(self, subject: str, change: str, most: int | None = None) -> Iterator[Difference]:
        compared = _PAPER_COLUMNS if subject == "paper" else _CLAIM_COLUMNS
        for row in self.rows[subject].filter(change=change).slice(0, most).iter_rows(named=True):
            pairs = {name: (row[_OLD + name], row[name]) for name in compared if row[_OLD + name] != row[name]}
            yield Difference(subject, change, row["id"], row["label"], pairs if change == "changed" else {})


def compare_releases(old: Path, new: Path) -> Diff:
    """Takes the releases' folders."""
    old_texts, texts = (_read(folder, ABSTRACTS, ["abstract_id", "paper_id"]) for folder in (old, new))
    heirs = _heirs(old_texts, texts, *(_read(folder, RECORDS, ["record_id", "abstract_id"]) for folder in (old, new)))
    old_papers, papers = (_read(folder, ABSTRACTS, _PAPER_COLUMNS, pl.col("is_primary")) for folder in (old, new))
    old_claims, claims = (_read(folder, CLAIMS, ["abstract_id", *_CLAIM_COLUMNS]) for folder in (old, new))
    paper_pairs = _paper_pairs(old_texts, texts, heirs)
    claim_pairs = _claim_pairs(old_claims, claims, heirs)
    return Diff(
        before=Size(old_papers.height, int(old_claims["is_primary"].sum())),
        after=Size(papers.height, int(claims["is_primary"].sum())),
        rows={
            "paper": _differing(old_papers, papers, paper_pairs, _PAPER_COLUMNS, pl.col("title")),
            "claim": _differing(old_claims, claims, claim_pairs, _CLAIM_COLUMNS, _claim_label()),
        },
    )


def _claim_label() -> pl.Expr:
    ends = pl.concat_str(
        pl.col("value", "value_high").cast(pl.String).str.strip_suffix(".0"), separator="–", ignore_nulls=True
    )
    unit = pl.col("kind").replace_strict(
        {"percent": "%", "points": " points", "multiplier": "×"}, default=" " + pl.col("unit")
    )
    return pl.concat_str(ends, unit, " " + pl.col("metric"), " vs. " + pl.col("baseline"), ignore_nulls=True)


def _read(folder: Path, table: Table, columns: list[str], *conditions: pl.Expr) -> pl.DataFrame:
    path = folder / f"{table.name}.parquet"
    try:
        return pl.scan_parquet(path, glob=False).filter(*conditions, True).select(columns).collect()
    except (OSError, pl.exceptions.PolarsError) as error:
        raise ClaimbaseError(f"{path} is missing or damaged.") from error


def _heirs(old: pl.DataFrame, new: pl.DataFrame, old_records: pl.DataFrame, records: pl.DataFrame) -> pl.DataFrame:
    """Each old `abstract_id` with its `heir`: itself, or the copy that has taken its place."""
    stays = pl.col("abstract_id").is_in(new["abstract_id"].implode())
    gone = old_records.drop_nulls().filter(~stays).join(records.drop_nulls(), on="record_id", suffix="_heir")
    replaced = gone.group_by("abstract_id").agg(heir=pl.col("abstract_id_heir").min())
    return pl.concat([old.filter(stays).select("abstract_id", heir="abstract_id"), replaced])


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


def _differing(
    old: pl.DataFrame, new: pl.DataFrame, pairs: pl.DataFrame, compared: list[str], label: pl.Expr
) -> pl.DataFrame:
    """The first of `compared` is the key. Rows are compared by hash, so that only those that differ are copied."""
    key = compared[0]
    left, right = (
        side.select(pl.col(key).alias(name), row=pl.int_range(pl.len()), hash=pl.struct(compared).hash())
        for name, side in [("old", old), ("new", new)]
    )
    both = left.join(pairs, on="old", how="left").join(right, on="new", how="full", suffix="_new")
    both = both.filter(pl.col("hash").ne_missing(pl.col("hash_new"))).sort("row_new", "row", nulls_last=True)
    before = old.select(*compared, label=label).select(pl.all().gather(both["row"]).name.prefix(_OLD))
    after = new.select(*compared, label=label).select(pl.all().gather(both["row_new"]))
    return before.hstack(after).with_columns(
        change=pl.when(pl.col(key).is_null())
        .then(pl.lit("removed"))
        .when(pl.col(_OLD + key).is_null())
        .then(pl.lit("added"))
        .otherwise(pl.lit("changed")),
        id=pl.coalesce(key, _OLD + key),
        label=pl.coalesce("label", _OLD + "label"),
    )
