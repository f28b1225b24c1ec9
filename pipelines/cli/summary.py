"""What `claimbase run` prints when it is done."""

import shlex
import shutil
import sys
from pathlib import Path

from claimbase.errors import listed
from claimbase.home import Home
from claimbase.warehouse.query import connect, rows_of
from claimbase.warehouse.releases import current_release
from pipelines.cli.formats import print_table
from pipelines.cli.terminal import printable

_OUTCOMES = "SELECT coalesce(reason, outcome), count(*) FROM records GROUP BY ALL ORDER BY 2 DESC, 1"
_KINDS = "SELECT kind, count(*) FROM claims GROUP BY ALL ORDER BY 2 DESC, 1"
_PAPERS = "SELECT " + ", ".join(
    f"(SELECT count(DISTINCT paper_id) FROM {table})" for table in ("abstracts", "links", "revisions")
)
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
_FIRST_QUERY = "SELECT title, factor, bound, baseline FROM gains WHERE family = 'speed' AND factor >= 2 LIMIT 10"


def print_summary(home: Home, *, is_new: bool) -> None:
    release = current_release(home)
    assert release
    counts = release.manifest.counts
    with connect(home) as connection:
        outcomes = dict(connection.execute(_OUTCOMES).fetchall())
        kinds = dict(connection.execute(_KINDS).fetchall())
        ((papers, revised, changed),) = connection.execute(_PAPERS).fetchall()
        copies = outcomes.pop("copy", 0)
        del outcomes["kept"]
        headline = "Published release" if is_new else "Nothing changed: the current release is still"
        print(f"{headline} {release.manifest.id}{' (invented sample)' if release.manifest.is_sample else ''}")
        for name, count, parts in [
            ("files", counts["files"], {"unreadable": sum(bool(file.error) for file in release.manifest.inputs)}),
            ("records", counts["records"], {}),
            ("skipped", sum(outcomes.values()), outcomes),
            ("copies", copies, {}),
            ("abstracts", counts["abstracts"], {}),
            ("papers", papers, {"in several versions": revised, "with changed numbers": changed}),
            ("claims", counts["claims"], kinds),
        ]:
            print(f"  {name:<10}{count:>8,}  {', '.join(f'{n:,} {part}' for part, n in parts.items() if n)}".rstrip())
        if unreadable := [f"  {file.file}: {file.error}" for file in release.manifest.inputs if file.error]:
            print(printable(f"\nNot read:\n{listed(unreadable)}"))
        if is_new and kinds:
            print()
            print_table(*rows_of(connection, _EXAMPLES), width=120)
    command = _command()
    option = "" if home == Home.at() else f" --home {shlex.quote(str(home.root))}"
    print("\nTry next:")
    print(printable(f'  {command} sql{option} "{_FIRST_QUERY}"\n  {command} ui{option}'))
    if release.manifest.is_sample:
        print(printable(f"  {command} run{option} PATH/TO/YOUR/ABSTRACTS"))


def _command() -> str:
    """How the user can call us again: `make run` uses an environment that is not on the PATH."""
    script, on_path = Path(sys.argv[0]), shutil.which("claimbase")
    if script.name != "claimbase" or (on_path and script.samefile(on_path)):
        return "claimbase"
    return shlex.quote(sys.argv[0])
