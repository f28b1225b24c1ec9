"""The `claimbase` command. Each subcommand imports what it needs when it runs, so that `--help` answers at once."""

import logging
import os
import sys

import click

from claimbase import __version__
from claimbase.errors import ClaimbaseError
from claimbase.home import Home
from pipelines.cli.terminal import log_to_stderr, printable, write_any_character

home_option = click.option(
    "--home",
    metavar="DIR",
    callback=lambda _context, _option, folder: Home.at(folder),
    help="The folder that holds the dataset.  [default: $CLAIMBASE_HOME, else ./claimbase-data]",
)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        log_to_stderr()
        write_any_character()
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # as after `| head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return None
        except (ClaimbaseError, OSError) as error:
            raise click.ClickException(printable(str(error))) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="claimbase")
def main() -> None:
    """Turn research-paper abstracts into a validated, queryable dataset of their numeric claims."""


@main.command(short_help="Build and publish the dataset.")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--replace", is_flag=True, help="Drop the saved sources first.")
@click.option("--allow-removed", is_flag=True, help="Accept that a file of the current release is gone or unreadable.")
@home_option
def run(paths: tuple[str, ...], replace: bool, allow_removed: bool, home: Home) -> None:
    """Build and publish the dataset from the home's inbox, its saved sources and these files and folders.

    The paths join the saved sources once the run succeeds. A home that has never had input gets a packaged sample.
    """
    from claimbase.discovery import demand_existing

    absolute = [str(path.absolute()) for path in demand_existing(paths)]
    logging.getLogger("claimbase").info("Starting the pipeline in %s", home.root)

    from pipelines.cli.summary import print_summary
    from pipelines.execute import run_pipeline

    try:
        is_new = run_pipeline(home, absolute, replace=replace, allow_removed=allow_removed)
    except ClaimbaseError as error:
        kept = "; the current release is unchanged" if home.current.exists() else ""
        raise ClaimbaseError(f"{error}\nNothing was published{kept}.") from error
    print_summary(home, is_new=is_new)


@main.command(short_help="Query the current release.")
@click.argument("query")
@click.option(
    "--format", "format_name", type=click.Choice(["table", "csv", "jsonl"]), default="table", show_default=True
)
@home_option
def sql(query: str, format_name: str, home: Home) -> None:
    """Run read-only SQL on the current release: the tables files, records, abstracts and claims."""
    from claimbase.warehouse.query import connect, rows_of
    from pipelines.cli.formats import PRINTERS

    if not query.strip("; \n\t"):
        raise click.UsageError("QUERY is empty.")
    with connect(home) as connection:
        PRINTERS[format_name](*rows_of(connection, query))


@main.command(short_help="Print the claims of files as JSON Lines.")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
def extract(paths: tuple[str, ...]) -> None:
    """Print one JSON line per claim in these files and folders; - is standard input.

    Needs no home, and merges no copies.
    """
    from pipelines.cli.extract import print_claims

    print_claims(paths)


@main.command(short_help="Start the Dagster UI, the schedule and the sensor.")
@click.option("--port", type=click.IntRange(1, 65535), metavar="N", default=3000, show_default=True)
@home_option
def ui(port: int, home: Home) -> None:
    """Start the Dagster UI and daemon for this home, on 127.0.0.1. The schedule and the sensor work while it runs."""
    from pipelines.cli.ui import serve

    serve(home, port)
