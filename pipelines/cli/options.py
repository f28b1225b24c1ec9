"""Options that several commands share."""

from datetime import date
from functools import partial
from pathlib import Path

import click

from claimbase.home import Home
from pipelines.cli.terminal import printable


def _day(_context: click.Context, _option: click.Parameter, text: str | None) -> date | None:
    if text is None:
        return None
    from claimbase.home.settings import checked_day

    try:
        return checked_day(text)
    except ValueError as error:
        raise click.BadParameter(f"{error}.") from error


since_option = partial(click.option, "--since", metavar="DATE", callback=_day)


def _output(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    if path is None or str(path) == "-":
        return None
    if not (path := path.resolve()).parent.is_dir():
        raise click.BadParameter(printable(f"there is no folder {path.parent}."))
    if path.exists() and not path.is_file():
        raise click.BadParameter(printable(f"{path} is no ordinary file."))
    if any((folder / "manifest.json").exists() and (folder / "claims.parquet").exists() for folder in path.parents):
        raise click.BadParameter(printable(f"{path} lies in a release, which is never changed."))
    return path


output_option = partial(click.option, "--output", type=click.Path(path_type=Path), metavar="FILE", callback=_output)

release_option = click.option(
    "--release", default="current", metavar="ID_OR_FOLDER", help="Another release, or the folder of anyone's."
)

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
