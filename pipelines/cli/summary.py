"""What `claimbase run` prints when it is done."""

from claimbase.home import Home
from claimbase.home.advice import command
from claimbase.plumbing.errors import listed
from claimbase.sources.feeds.state import feed_states
from claimbase.warehouse.query import connect, rows_of
from claimbase.warehouse.releases import demand_current
from claimbase.warehouse.summary import summarize
from pipelines.cli.formats import print_table
from pipelines.cli.terminal import printable

_EXAMPLES = """
    SELECT kind, concat_ws(' ', printf('%g', value), 'to ' || printf('%g', value_high), unit) AS value,
        coalesce(direction, role) AS reading, metric, baseline, benchmark
    FROM claims
    QUALIFY row_number() OVER (
        PARTITION BY kind
        ORDER BY metric IS NULL, role, baseline IS NULL, benchmark IS NULL, confidence DESC, claim_id
    ) = 1
    ORDER BY kind
"""
_FIRST_QUERY = (
    "SELECT subject, factor, bound, metric, baseline, benchmark, backbone, hardware FROM improvements"
    " WHERE factor >= 2 AND subject NOTNULL ORDER BY hardware, baseline LIMIT 10"
)


def print_held(home: Home, held: str) -> None:
    print(f"The rollback holds: the current release is still {demand_current(home).id}")
    print(printable(f"This run would repeat {held}. To publish it all the same: {command(home, 'run', '--force')}"))


def print_summary(home: Home, *, is_new: bool) -> None:
    manifest = demand_current(home).manifest
    counts = manifest.counts
    unreadable = [f"  {file.file}: {file.error}" for file in manifest.inputs if file.error]
    partial = [f"  {file.file}: {file.damage}" for file in manifest.inputs if file.damage]
    with connect(home) as connection:
        summary = summarize(connection)
        versions = {
            "in several versions": summary.papers_with_versions,
            "with changed numbers": summary.papers_with_revisions,
            "retracted": summary.retracted,
        }
        headline = "Published release" if is_new else "Nothing changed: the current release is still"
        print(f"{headline} {manifest.id}{' (invented sample)' if manifest.is_sample else ''}")
        if unreadable or partial:
            print(f"Warning: {len(unreadable) + len(partial):,} of {counts['files']:,} files were not read in full.")
        for name, count, parts in [
            ("files", counts["files"], {"unreadable": len(unreadable), "read in part": len(partial)}),
            ("records", counts["records"], {}),
            ("skipped", sum(summary.skipped.values()), summary.skipped),
            ("copies", summary.copies, {}),
            ("abstracts", counts["abstracts"], {}),
            ("papers", summary.papers, versions),
            ("claims", counts["claims"], summary.kinds),
            *([("corrections", counts["corrections"], summary.corrections)] if summary.corrections else []),
        ]:
            print(f"  {name:<11}{count:>9,}  {', '.join(f'{n:,} {part}' for part, n in parts.items() if n)}".rstrip())
        feeds = [f"  {feed}: {state.outcome}" for feed, state in feed_states(home).items()]
        for heading, lines in [("Feeds", feeds), ("Not read", unreadable), ("Read only in part", partial)]:
            if lines:
                print(printable(f"\n{heading}:\n{listed(lines, max(len(feeds), 10))}"))
        if is_new and summary.kinds:
            print()
            print_table(*rows_of(connection, _EXAMPLES), width=120)
    print("\nTry next:")
    commands = [command(home, "report", "--open"), f'{command(home, "sql")} "{_FIRST_QUERY}"', command(home, "ui")]
    commands = [*[command(home, "digest")] * bool(feeds), *commands]
    commands += [f"{command(home, 'run')} PATH/TO/YOUR/ABSTRACTS"] if manifest.is_sample else []
    print(printable("\n".join(f"  {command}" for command in commands)))
