"""Options that several commands share."""

import click

from claimbase.home import Home

home_option = click.option(
    "--home",
    metavar="DIR",
    callback=lambda _context, _option, folder: Home.at(folder),
    help="The folder that holds the dataset.  [default: $CLAIMBASE_HOME, else ./claimbase-data]",
)

workers_option = click.option(
    "--workers", type=click.IntRange(1), metavar="N", help="Processes to work in.  [default: one for each core]"
)

format_option = click.option(
    "--format", "format_name", type=click.Choice(["table", "csv", "jsonl"]), default="table", show_default=True
)
