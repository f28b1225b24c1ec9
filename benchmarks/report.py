"""Prints the figures of docs/report.md."""

import statistics
import tempfile
from pathlib import Path

import click
import polars as pl
from playwright.sync_api import Browser

from benchmarks.browser import open_browser
from claimbase.home import Home
from claimbase.report.explorer import MOST_CLAIMS
from claimbase.warehouse.releases import REPORT_NAME, demand_current

_PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now() / 1000))))"


@click.command()
@click.argument("home", type=click.Path(exists=True, file_okay=False))
@click.option("--repeats", default=5, show_default=True)
def main(home: str, repeats: int) -> None:
    """Time how long HOME's report takes to open, beside a page on which pandas has put the same claims in a table."""
    folder = demand_current(Home.at(home)).folder
    claims = pl.read_parquet(folder / "claims.parquet", glob=False).filter("is_primary").head(MOST_CLAIMS)
    with tempfile.TemporaryDirectory() as scratch, open_browser() as browser:
        table = Path(scratch, "table.html")
        claims.select("claim_id", "sentence", "value", "metric", "baseline", "benchmark").to_pandas().to_html(table)
        rounds = [[_seconds(browser, page) for page in (folder / REPORT_NAME, table)] for _ in range(repeats)]
    ours, theirs = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(f"{claims.height:,} claims, {(folder / REPORT_NAME).stat().st_size / 1e6:.1f} MB")
    print(f"The report opens in {ours:.2f} s (at worst {max(one for one, _ in rounds):.2f} s)")
    print(f"The table takes {theirs:.2f} s, {theirs / ours:.1f} times as long")


def _seconds(browser: Browser, path: Path) -> float:
    """Until all scripts have run and the page is painted, with nothing cached."""
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto(path.as_uri(), timeout=120_000)
        return float(page.evaluate(_PAINTED))


if __name__ == "__main__":
    main()
