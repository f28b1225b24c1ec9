"""The commands on releases: `report`, `digest`, `releases`, `diff`, `rollback`, `pin`, `unpin` and `prune`."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import click

from claimbase.home import Home
from claimbase.home.advice import command
from claimbase.plumbing.errors import ClaimbaseError, listed
from pipelines.cli.options import format_option, home_option, output_option, release_option, since_option
from pipelines.cli.terminal import printable, well_formed

if TYPE_CHECKING:
    from claimbase.warehouse.releases import Release

logger = logging.getLogger("claimbase.releases")


@click.command(short_help="Print the path of the report, or make one on some papers.")
@click.option("--open", "should_open", is_flag=True, help="Open it in the browser too.")
@click.option("--about", default="", metavar="WORDS", help="Only papers with these words in the title or abstract.")
@click.option("--where", default="", metavar="SQL", help="Only these rows of the view papers, as in 'year >= 2025'.")
@output_option(help="Write a new report to this file. --about and --where need it.")
@release_option
@home_option
def report(
    should_open: bool,
    home: Home,
    about: str = "",
    where: str = "",
    output: Path | None = None,
    release: str = "current",
) -> None:
    """Print the path of the current release's report.html: claims, tables for a paper, boards and review, offline."""
    import webbrowser

    from claimbase.warehouse.releases import REPORT_NAME, named_release

    if (about or where) and not output:
        raise click.UsageError("Name the new report's file, as in --output topic.html.")
    found = named_release(home, release)
    if output:
        _write_report(home, found, well_formed(about), well_formed(where), output)
    if not (path := output or found.folder / REPORT_NAME).is_file():
        raise ClaimbaseError(f"{path} is missing. `{command(home, 'run')}` publishes a release that has one.")
    print(printable(str(path)), flush=True)
    if should_open and not webbrowser.open(path.as_uri()):
        raise ClaimbaseError("No browser could be started. Open that file in one.")


def _write_report(home: Home, release: "Release", about: str, where: str, output: Path) -> None:
    from claimbase.extraction.names.aliases import load_aliases
    from claimbase.plumbing.disk import replacing
    from claimbase.report.page import write_page
    from claimbase.report.subset import choose_papers
    from claimbase.warehouse.query import connect

    aliases = load_aliases(home.aliases_file if home.aliases_file.exists() else None)
    with connect(home, release) as connection, replacing(output) as draft:
        write_page(draft, connection, release.manifest, aliases, choose_papers(connection, about, where))


@click.command(short_help="Print what is new, as Markdown.")
@since_option(help="From the start of this day, as YYYY-MM-DD.  [default: the release before]")
@home_option
def digest(since: date | None, home: Home) -> None:
    """Print what is new or changed: papers, their largest gains, leaders, revised numbers, retractions and watches."""
    from claimbase.home.settings import load_settings
    from claimbase.report import digest
    from claimbase.schema.tables import HISTORY_FILE
    from claimbase.sources.feeds.state import feed_problems
    from claimbase.warehouse.query import connect
    from claimbase.warehouse.releases import demand_current

    if HISTORY_FILE not in (release := demand_current(home)).manifest.sha256:
        raise ClaimbaseError(f"{release.id} is from before there were digests. The next release will have one.")
    with connect(home, release) as connection:
        text = digest.digest(connection, release.manifest, load_settings(home).watches, feed_problems(home), since)
    print(printable(text), end="")


@click.command(short_help="List the releases.")
@format_option
@home_option
def releases(format_name: str, home: Home) -> None:
    """List the home's releases, the oldest first. Other commands take an id, or its last six characters."""
    from claimbase.warehouse.pins import pinned
    from claimbase.warehouse.releases import all_releases, demand_current, is_current, line_of, release_folders
    from pipelines.cli.formats import PRINTERS

    found, rows = all_releases(home), []
    line = {one.id for current in found if is_current(home, current.folder) for one in line_of(current, found)}
    for folder in sorted(set(release_folders(home)).difference(release.folder for release in found)):
        logger.warning("%s has no sound manifest. `%s` removes it.", folder, command(home, "prune", folder.name))
    if not found:
        demand_current(home)
    for release in found:
        manifest, counts = release.manifest, release.manifest.counts
        states = {
            "current": is_current(home, release.folder),
            "rolled back": bool(line) and release.id not in line,
            "pinned": release.id in pinned(home),
            "sample": manifest.is_sample,
            "drift warning": bool(manifest.warnings),
        }
        state = ", ".join(name for name, holds in states.items() if holds)
        created = f"{manifest.created:%Y-%m-%d %H:%M:%S}Z"
        rows.append((release.id, created, counts["files"], manifest.papers, counts["claims"], state))
    PRINTERS[format_name](["id", "published", "files", "papers", "claims", "state"], rows)


@click.command(short_help="Show the papers and claims that differ between two releases.")
@click.argument("old", metavar="[A", required=False)
@click.argument("new", metavar="[B]]", required=False)
@format_option
@home_option
def diff(old: str | None, new: str | None, format_name: str, home: Home) -> None:
    """Show the papers and claims that were added, removed and changed from release A to release B.

    B is the current release unless named, and A the one before it. Either may be a folder.
    csv and jsonl list every difference.
    """
    from claimbase.warehouse.releases import named_release, release_before
    from pipelines.cli.diff import print_diff

    after = named_release(home, "current" if new is None else new)
    print_diff(release_before(home, after) if old is None else named_release(home, old), after, format_name)


@click.command(short_help="Make an earlier release the current one.")
@click.argument("name", metavar="[ID]", required=False)
@home_option
def rollback(name: str | None, home: Home) -> None:
    """Make release ID the current one, or else the one before the current one. A newer ID undoes a rollback.

    No run publishes the input of a release that was rolled back, unless it has --force.
    """
    from claimbase.warehouse.releases import demand_current, find_release, release_before
    from claimbase.warehouse.rollback import Hold, roll_back

    with _changing_releases(home):
        before = demand_current(home)
        release = release_before(home, before) if name is None else find_release(home, name)
        roll_back(home, release)
        _tell_the_ui(home)
    print(f"The current release is {'still' if release.id == before.id else 'now'} {release.id}.")
    if before.id in Hold.of(home).ids:
        print(
            f"Runs will not publish the input of {before.id} again.\n"
            "Any other input, setting or correction ends that, so first take out what was wrong.\n"
            f"To undo this: {command(home, 'rollback', before.id)}"
        )
        if differences := list(before.manifest.input_differences(release.manifest)):
            print(printable(f"How that input differs:\n{listed(f'  {line}' for line in differences)}"))


def _tell_the_ui(home: Home) -> None:
    if not (home.dagster / "history").exists():
        return
    from assets.warehouse import report_switch
    from pipelines.instance import open_instance

    try:
        with open_instance(home) as instance:
            report_switch(home, instance)
    except Exception as error:  # the rollback stands, whatever state the history is in
        logger.warning("Until the next run, the UI shows the former release: %s", error)


@click.command(short_help="Keep a release from ever being removed.")
@click.argument("name", metavar="[ID]", default="current")
@home_option
def pin(name: str, home: Home) -> None:
    """Keep release ID, or else the current one, from `prune` and from the settings that remove releases."""
    print(printable(f"{_set_pin(home, name, True)} is pinned, and stays until you unpin it."))


@click.command(short_help="Let a pinned release be removed again.")
@click.argument("name", metavar="[ID]", default="current")
@home_option
def unpin(name: str, home: Home) -> None:
    """Undo `pin` for release ID, or else for the current one."""
    print(printable(f"{_set_pin(home, name, False)} is not pinned."))


def _set_pin(home: Home, name: str, is_pinned: bool) -> str:
    from claimbase.warehouse.pins import pinned, set_pinned
    from claimbase.warehouse.releases import find_folder

    with _changing_releases(home):
        found = find_folder(home, name).name
        set_pinned(home, pinned(home) | {found} if is_pinned else pinned(home) - {found})
    return found


@click.command(short_help="Remove old releases.")
@click.argument("names", metavar="[ID]...", nargs=-1)
@click.option(
    "--keep", type=click.IntRange(1), metavar="N", help="Keep the current release and those it replaced, N in all."
)
@home_option
def prune(names: tuple[str, ...], keep: int | None, home: Home) -> None:
    """Remove these releases, or all but the newest, for good. The current one and pinned ones are never removed."""
    from claimbase.warehouse.releases import find_folder
    from claimbase.warehouse.retention import all_but_newest, remove_releases

    if bool(names) == bool(keep):
        raise click.UsageError("Give either ids or --keep N.")
    with _changing_releases(home):
        folders = all_but_newest(home, keep) if keep else [find_folder(home, name) for name in names]
        remove_releases(home, folders)
    print(printable("\n".join(f"Removed {folder.name}" for folder in folders)) or "There is nothing to remove.")


@contextmanager
def _changing_releases(home: Home) -> Iterator[None]:
    """Holds the lock, with `current` mended. A folder without releases is refused before a lock file is put in it."""
    from claimbase.home.lock import locked
    from claimbase.warehouse.releases import all_releases, demand_current
    from claimbase.warehouse.repair import mend_current

    if not all_releases(home):
        demand_current(home)
    with locked(home):
        mend_current(home)
        yield
