"""`claimbase sql` and `claimbase labels`."""

import json
import logging
import re
from pathlib import Path

import click

from claimbase.home import Home
from claimbase.home.advice import command
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.plumbing.imports import lasting_objects
from claimbase.schema.tables import PUBLISHED
from claimbase.warehouse.views import VIEWS
from pipelines.cli.options import home_option, output_option, release_option
from pipelines.cli.terminal import printable

logger = logging.getLogger("claimbase.sql")
_PRINTED = ["table", "csv", "jsonl", "markdown", "latex", "bibtex"]
_SUFFIXES = {".csv": "csv", ".tsv": "tsv", ".jsonl": "jsonl", ".parquet": "parquet", ".xlsx": "xlsx"}
_SUFFIXES |= {".md": "markdown", ".tex": "latex", ".bib": "bibtex"}


@click.command(
    short_help="Query a release.",
    epilog=f"Tables: {', '.join(t.name for t in PUBLISHED)}. Views: {', '.join(view.name for view in VIEWS)}.",
    context_settings={"ignore_unknown_options": True},  # a query may open with a comment
)
@click.argument("query")
@click.option("--format", "format_name", type=click.Choice(_PRINTED), help="[default: table]")
@output_option(help=f"Write the rows to this file, in the format of its ending: {', '.join(_SUFFIXES)}.")
@release_option
@home_option
def sql(query: str, format_name: str | None, home: Home, output: Path | None = None, release: str = "current") -> None:
    """Run read-only SQL on the current release.

    latex writes a column paper_id as \\cite, and bibtex gives the entries of the rows' papers.
    """
    with lasting_objects():
        from claimbase.warehouse.query import connect
        from claimbase.warehouse.releases import named_release
        from pipelines.cli.exports import export

    if re.fullmatch(r"-\S*", query):
        raise click.NoSuchOption(query)
    if not query.strip("; \n\t"):
        raise click.UsageError("QUERY is empty.")
    format_name = _format_of(output, format_name) if output else format_name or "table"
    with connect(home, named_release(home, release)) as connection:
        export(connection, query, format_name, output)
    if output:
        logger.info("Wrote %s", output)


def _format_of(output: Path, given: str | None) -> str:
    by_suffix = _SUFFIXES.get(output.suffix.lower())
    if given and by_suffix and given != by_suffix:
        raise click.UsageError(printable(f"{output.name} would not hold {given}. Leave out --format, or rename it."))
    if not (found := given or by_suffix):
        raise click.UsageError(printable(f"End {output.name} in one of {', '.join(_SUFFIXES)}, or give a --format."))
    return found


@click.command(short_help="Print the checked claims as labels for `train`.")
@output_option(help="Write them to this file, such as labels/checked-train.jsonl.")
@release_option
@home_option
def labels(output: Path | None, release: str, home: Home) -> None:
    """Print, as JSON Lines, each abstract that has checked or dropped claims. Its other numbers will teach nothing."""
    from claimbase.corrections.labels import checked_labels
    from claimbase.warehouse.query import connect
    from claimbase.warehouse.releases import named_release
    from pipelines.cli.exports import printing_to

    with connect(home, named_release(home, release)) as connection:
        abstracts = list(checked_labels(connection))
    if not abstracts:
        raise ClaimbaseError(
            f"The release has no checked or dropped claim. Review some in the report, then `{command(home, 'run')}`."
        )
    with printing_to(output):
        print("\n".join(printable(json.dumps(abstract, ensure_ascii=False)) for abstract in abstracts))
    checked, dropped = (sum(len(abstract[name]) for abstract in abstracts) for name in ("claims", "not_claims"))
    logger.info("Abstracts: %s. Checked claims: %s. Dropped ones: %s.", len(abstracts), checked, dropped)
