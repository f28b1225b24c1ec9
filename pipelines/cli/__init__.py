"""The `claimbase` command. Each subcommand imports what it needs when it runs, so that `--help` answers at once."""

import gc
import logging
import os
import sys
from pathlib import Path
from typing import Any

import click

from claimbase import __version__
from claimbase.home import Home
from claimbase.plumbing.disk import hash_ahead
from claimbase.plumbing.errors import QUERY_INTERRUPTED, ClaimbaseError
from claimbase.plumbing.imports import lasting_objects
from pipelines.cli.correct import correct
from pipelines.cli.feeds import fetch, follow, unfollow
from pipelines.cli.options import home_option, workers_option
from pipelines.cli.releases import diff, digest, pin, prune, releases, report, rollback, unpin
from pipelines.cli.sql import labels, sql
from pipelines.cli.terminal import (
    log_to_stderr,
    never_lose_ctrl_c,
    printable,
    replace_closed_streams,
    write_any_character,
)

_OBJECTS_BETWEEN_COLLECTIONS = 100_000
"""A run goes on importing, and Python's default would search all of that for cycles again and again."""


class _Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        replace_closed_streams()
        return super().main(*arguments, **options)

    def invoke(self, ctx: click.Context) -> object:
        log_to_stderr()
        write_any_character()
        never_lose_ctrl_c()
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # as after `| head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return None
        except (ClaimbaseError, OSError) as error:
            raise click.ClickException(printable(str(error))) from error
        except RuntimeError as error:
            if QUERY_INTERRUPTED in str(error):
                raise click.Abort from error
            raise


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="claimbase")
def main() -> None:
    """Turn research-paper abstracts into a validated, queryable dataset of their numeric claims."""


_OF_RELEASES = diff, digest, labels, pin, prune, releases, report, rollback, sql, unpin
for command in (correct, fetch, follow, unfollow, *_OF_RELEASES):
    main.add_command(command)


@main.command(short_help="Build and publish the dataset.")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--replace", is_flag=True, help="Drop the saved sources first.")
@click.option("--allow-removed", is_flag=True, help="Accept that abstracts of the current release are gone.")
@click.option("--strict", is_flag=True, help="Fail if a feed fails, a file cannot be read or a correction is stale.")
@click.option("--fetch/--no-fetch", default=True, help="Bring the feeds up to date first.  [default: fetch]")
@click.option("--force", is_flag=True, help="Publish even the input of a release that was rolled back.")
@workers_option
@click.option("--scheduler", metavar="ADDRESS", help="Work on this Dask cluster instead, as in tcp://127.0.0.1:8786.")
@home_option
def run(paths: tuple[str, ...], home: Home, **options: Any) -> None:
    """Build and publish the dataset from the home's feeds, its inbox, its saved sources and these files and folders.

    The paths join the saved sources once the run succeeds. A home that has never had input gets a packaged sample.
    """
    from claimbase.sources.discovery import demand_existing

    absolute = [str(path.absolute()) for path in demand_existing(paths)]
    logging.getLogger("claimbase").info("Starting the pipeline in %s", home.root)

    hash_ahead(home.verified_files())  # while Dagster loads
    with lasting_objects():
        from pipelines.cli.summary import print_held, print_summary
        from pipelines.execute import run_pipeline

    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    result = run_pipeline(home, absolute, **options)
    if result.held:
        print_held(home, result.held)
    else:
        print_summary(home, is_new=result.is_new)


def _encoding(_context: click.Context, _option: click.Parameter, name: str) -> str:
    if not name:
        return name
    from claimbase.home.settings import checked_encoding

    try:
        return checked_encoding(name)
    except ValueError as error:
        raise click.BadParameter(printable(f"{error}.")) from error


@main.command(short_help="Print the claims of files as JSON Lines.")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--aliases", metavar="FILE", help="More spellings for the keys, as in a home's aliases.toml.")
@click.option("--model", metavar="DIR", help="A model that `claimbase train` wrote.  [default: the packaged one]")
@click.option("--column", "columns", multiple=True, metavar="FIELD=NAME", help="As in abstract=Résumé. Repeatable.")
@click.option("--encoding", default="", metavar="NAME", callback=_encoding, help="Of files that are not in Unicode.")
@workers_option
def extract(
    paths: tuple[str, ...],
    aliases: str | None,
    model: str | None,
    columns: tuple[str, ...],
    encoding: str,
    workers: int | None,
) -> None:
    """Print one JSON line per claim in these files and folders; - is standard input.

    Needs no home, and merges no copies.
    """
    from pipelines.cli.extract import named_columns, print_claims

    print_claims(
        paths, named_columns(columns), model=model, aliases=aliases, worker_count=workers or 0, encoding=encoding
    )


@main.command(
    short_help="Show why each number of a text is or is not a claim.",
    context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]},
)
@click.argument("text")
@home_option
def explain(text: str, home: Home) -> None:
    """Show each number in TEXT, why it is or is not a claim, and how a claim is read. - is standard input.

    TEXT may also be a claim_id of the current release. The home's aliases and model apply, if it has any.
    """
    from pipelines.cli.explain import print_explanation

    if not text.strip():
        raise click.UsageError("TEXT is empty.")
    print_explanation(text, home)


@main.command(short_help="Train a model on your own labels.")
@click.argument("labels", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The model's folder.")
@click.option("--unlabelled", multiple=True, metavar="PATH", help="Abstracts for a larger model to label. Repeatable.")
@click.option("--seed", default=0, show_default=True, metavar="N")
def train(labels: Path, out: Path, unlabelled: tuple[str, ...], seed: int) -> None:
    """Train the model that reads claims, on the files in the folder LABELS that have "train" in their name.

    Needs the train extra, and downloads pretrained encoders from Hugging Face. docs/training.md has the format.
    """
    try:
        from claimbase.training import recipe
    except ModuleNotFoundError as error:
        raise ClaimbaseError(f"Training needs {error.name}. In the checkout, run: pip install '.[train]'") from error

    recipe.train(labels, out, unlabelled, seed)
    print(printable(str(out)))


@main.command(short_help="Start the Dagster UI, the schedule and the sensor.")
@click.option("--port", type=click.IntRange(1, 65535), metavar="N", default=3000, show_default=True)
@home_option
def ui(port: int, home: Home) -> None:
    """Start the Dagster UI and daemon for this home, on 127.0.0.1. The schedule and the sensor work while it runs."""
    from pipelines.cli.ui import serve

    serve(home, port)
