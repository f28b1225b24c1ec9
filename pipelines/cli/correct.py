"""`claimbase correct`."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from claimbase.home import Home
from claimbase.home.advice import command
from claimbase.plumbing.errors import ClaimbaseError, listed
from pipelines.cli.options import home_option
from pipelines.cli.terminal import one_line, printable, well_formed

if TYPE_CHECKING:
    from claimbase.corrections.recording import Change

logger = logging.getLogger("claimbase.correct")


@click.command(short_help="Record a correction, a confirmation or a review.")
@click.argument("target", metavar="[ID]", required=False)
@click.option("--reason", metavar="TEXT", help="Why. It is published with the correction.")
@click.option("--set", "assignments", multiple=True, metavar="COLUMN=VALUE", help="Empty is null. Repeatable.")
@click.option("--drop", is_flag=True, help="It is no claim.")
@click.option(
    "--add", metavar="NUMBER", help="A missed claim of ID's abstract, as it stands there. Read it with --set."
)
@click.option("--occurrence", type=click.IntRange(1), metavar="N", help="Which one, if NUMBER stands there twice.")
@click.option("--join", metavar="OTHER_ID", help="The two abstracts are versions of one paper.")
@click.option("--split", is_flag=True, help="ID's abstract is no version of the others in its paper.")
@click.option("--undo", is_flag=True, help="Remove a claim's corrections, or an abstract's joins and splits.")
@click.option("--confirm", is_flag=True, help="The claim is read right. It is then `checked`.")
@click.option(
    "--from", "review", type=click.Path(path_type=Path), metavar="FILE", help="A review saved from the report."
)
@home_option
def correct(
    target: str | None,
    reason: str | None,
    assignments: tuple[str, ...],
    drop: bool,
    add: str | None,
    occurrence: int | None,
    join: str | None,
    split: bool,
    undo: bool,
    home: Home,
    confirm: bool = False,
    review: Path | None = None,
) -> None:
    """Record a correction in the home's corrections.csv. The next run publishes it.

    ID is a claim_id of the current release. --add, --join and --split also take an abstract's or a paper's id.
    """
    if sum(map(bool, [assignments or add is not None, drop, join, split, undo, confirm, review])) != 1:
        raise click.UsageError(
            "Give one of --set, --drop, --add, --confirm, --from, --join, --split and --undo. --add takes --set too."
        )
    if (target is None) != bool(review):
        raise click.UsageError("--from takes no ID, since the review names its claims." if review else "Give an ID.")
    if occurrence and add is None:
        raise click.UsageError("--occurrence goes with --add.")
    target, reason = _clean(target or "").lower(), _clean(reason or "")
    if not (reason or undo or confirm or review):
        raise click.UsageError("A correction needs a --reason.")
    values = _values(assignments)

    from claimbase.corrections.recording import recording
    from claimbase.corrections.review import read_review, record_review
    from claimbase.schema.correction import CONFIRMED

    verdicts, problems = read_review(review) if review else [], list[str]()
    with recording(home) as recorder:
        if review:
            counts, problems = record_review(recorder, verdicts, reason)
            print(", ".join(f"{count:,} {done}" for done, count in counts.items()))
        elif confirm:
            _print_reading(recorder.confirm(target, reason or CONFIRMED).after or {})
        elif undo:
            print(f"Rows removed: {recorder.undo(target)}")
        elif split:
            print(f"Versions split from {target}: {recorder.split(target, reason)}")
        elif join:
            recorder.join(target, _clean(join).lower(), reason)
            print(f"Joined {target} and {_clean(join)}")
        elif add is not None:
            _print_change(recorder.add(target, _clean(add), occurrence, values, reason))
        else:
            _print_change(recorder.drop(target, reason) if drop else recorder.set(target, values, reason))
    if not review or len(problems) < len(verdicts):
        logger.info(
            "Saved %s. The next run publishes it: `%s`, or the sensor.", home.corrections_file, command(home, "run")
        )
        if home.hold_file.exists():
            logger.warning("That ends the rollback: take out any input that it holds back, or it is published too.")
    if problems:
        raise ClaimbaseError(f"{len(problems):,} of the verdicts in {review} were not recorded:\n{listed(problems)}")


def _clean(text: str) -> str:
    return " ".join(well_formed(text).split())


def _values(assignments: Sequence[str]) -> dict[str, Any]:
    from claimbase.corrections.values import parse_value

    values = {}
    for name, sign, text in (_clean(assignment).partition("=") for assignment in assignments):
        try:
            if not sign or (name := name.strip().lower()) in values:
                raise ClaimbaseError("write COLUMN=VALUE, once for each column")
            values[name] = parse_value(name, text)
        except ClaimbaseError as error:
            raise click.BadParameter(printable(f"{error}."), param_hint="--set") from error
    return values


def _print_reading(claim: dict[str, Any]) -> None:
    from claimbase.corrections.readings import reading_texts

    print(one_line(f"Confirmed {claim['claim_id']}, the {claim['raw_text']} in: {claim['sentence']}"))
    print("\n".join(f"  {one_line(f'{name}: {text}')}" for name, text in reading_texts(claim).items()))


def _print_change(change: "Change") -> None:
    from claimbase.corrections.values import SETTABLE, format_value
    from claimbase.schema.claim import DISTANT_PHRASES, PHRASES
    from pipelines.cli.diff import column_change

    before, after = change.before, change.after
    if not (claim := after or before):
        print("The claim is dropped.")
        return
    verb = "Changed" if before and after else "Added" if after else "Dropped"
    print(one_line(f"{verb} {claim['claim_id']}, the {claim['raw_text']} in: {claim['sentence']}"))
    for name in SETTABLE if after else ():
        old, new = (format_value(side and side[name]) for side in (before, after))
        if old != new:
            print(f"  {column_change(name, old, new) if before else one_line(f'{name}: {new}')}")
            if name in PHRASES and name not in DISTANT_PHRASES and new and new not in claim["sentence"]:
                logger.warning("The sentence does not have this %s. It is kept as you wrote it.", name)
