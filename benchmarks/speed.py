"""Prints the table of docs/scale.md."""

import platform
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import click

from benchmarks.commands import COMMAND, Cost, checkout_of, measure
from benchmarks.peers import quantulum
from benchmarks.variations import write_variations
from claimbase.home import Home
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.readers import read_path
from claimbase.warehouse.query import connect
from claimbase.warehouse.releases import demand_current

Rows = Iterator[tuple[str, str, str]]
_FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)
_PEER_SAMPLE = 200
_SMALL_FILE = 300
_ROUNDS = 3


@click.command()
@click.argument("conference", type=_FILE)
@click.argument("more", nargs=-1, type=_FILE)
@click.option("--clinical", type=_FILE, help="Abstracts of another kind, to extract as well.")
@click.option(
    "--against", default="3ff131d", show_default=True, metavar="COMMIT", help="The claimbase to compare with."
)
@click.option("--large", default=1_000_000, show_default=True, help="Abstracts in the large run; 0 skips it.")
@click.option(
    "--questions", type=_FILE, default="docs/cookbook.md", show_default=True, help="Markdown with SQL blocks."
)
def main(
    conference: Path, more: tuple[Path, ...], clinical: Path | None, against: str, large: int, questions: Path
) -> None:
    """Time claimbase beside an older one and quantulum3: on CONFERENCE, on that and MORE, and on variations of all.

    A million abstracts need 25 GB in the temporary folder.
    """
    print(f"Processor: {_processor()}\n\n| What | Result | From |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        race = _Race(Path(name), against, checkout_of(against, Path(name, "older")))
        for row in race.rows(conference, [conference, *more], clinical, large, questions):
            print(f"| {' | '.join(row)} |", flush=True)


@dataclass(frozen=True, slots=True)
class _Race:
    folder: Path
    older: str
    older_code: Path

    def rows(self, conference: Path, sources: list[Path], clinical: Path | None, large: int, questions: Path) -> Rows:
        peer = yield from self._extraction(conference)
        if clinical:
            yield from self._extraction(clinical)
        ours, theirs = (cost.seconds for cost in self._runs(conference, "--workers", 2))
        result = f"{theirs / ours:.2f} times as fast as {self.older}, and {peer / ours:.1f} times quantulum3"
        yield f"A cold `run` of {conference.name}, 2 workers", result, f"{ours:.0f} s, {theirs:.0f} s and {peer:.0f} s"

        self._runs(*sources)
        files = [write_variations(sources, self.folder / f"day-{n}.jsonl", _SMALL_FILE, n + 1) for n in range(_ROUNDS)]
        records, days = demand_current(self._home("ours")).manifest.counts["records"], map(self._runs, files)
        update, theirs = (statistics.median(cost.seconds for cost in costs) for costs in zip(*days, strict=True))
        result = f"{theirs / update:.2f} times as fast as {self.older}"
        yield f"{_SMALL_FILE} abstracts added to {records:,}", result, f"{update:.1f} s and {theirs:.1f} s"
        yield from self._unchanged(self._home("ours"))
        if large:
            yield from self._large(write_variations(sources, self.folder / "large.jsonl", large), files, update)
            yield from _questions(self._home("large"), questions)

    def _home(self, name: str) -> Home:
        return Home.at(self.folder / name)

    def _runs(self, *arguments: object) -> list[Cost]:
        codes = {"ours": None, "theirs": self.older_code}
        return [measure("run", *arguments, "--home", self._home(name).root, code=code) for name, code in codes.items()]

    def _extraction(self, file: Path) -> Generator[tuple[str, str, str], None, float]:
        """Returns quantulum3's seconds. The machine's speed drifts, so that gets a sample between the commands."""
        texts = [record.raw_text or "" for parsed in read_path(file) for record in parsed.records]
        quantulum("It loads its 2 kg of tables on first use.")
        samples, seconds = [_peer_seconds(texts, 0)], []
        for code in (None, self.older_code):
            seconds.append(measure("extract", file, code=code).cpu_seconds)
            samples.append(_peer_seconds(texts, len(samples)))
        (ours, theirs), peer = seconds, statistics.mean(samples)
        result = f"{theirs / ours:.2f} times as fast as {self.older}, and {peer / ours:.1f} times quantulum3"
        rates = "{:,.1f}, {:,.1f} and {:,.1f}".format(*(len(texts) / taken for taken in (ours, theirs, peer)))
        yield f"`extract` on {file.name}", result, f"{rates} abstracts per CPU second"
        return peer

    def _unchanged(self, home: Home) -> Rows:
        commands = {COMMAND: ("run", "--home", home.root), Path(sys.executable): ("-c", "import dagster")}
        rounds = [
            [measure(*line, program=program).seconds for program, line in commands.items()] for _ in range(_ROUNDS)
        ]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        yield (
            "Nothing changed",
            f"{ours / theirs:.1f} times as long as `import dagster`",
            f"{ours:.1f} s and {theirs:.1f} s",
        )

    def _large(self, file: Path, days: list[Path], smaller_update: float) -> Rows:
        home = self._home("large")
        cold, counts = measure("run", file, "--home", home.root), demand_current(home).manifest.counts
        contents = f"{cold.seconds:,.0f} s, {counts['claims']:,} claims"
        yield f"A cold `run` of {counts['records']:,} abstracts", f"{cold.peak_bytes / 1e9:.2f} GB at peak", contents
        costs = [measure("run", day, "--home", home.root) for day in days]
        seconds, peak = statistics.median(cost.seconds for cost in costs), max(cost.peak_bytes for cost in costs)
        result = f"{seconds / smaller_update:.1f} times as long as above, and {peak / 1e9:.2f} GB at peak"
        yield f"{_SMALL_FILE} abstracts added to those", result, f"{seconds:.1f} s"


def _peer_seconds(texts: list[str], offset: int) -> float:
    """For all texts, from an evenly spaced sample."""
    sample = texts[offset :: max(1, len(texts) // _PEER_SAMPLE)]
    started = time.process_time()
    for text in sample:
        quantulum(text)
    return (time.process_time() - started) * len(texts) / len(sample)


def _questions(home: Home, questions: Path) -> Rows:
    blocks = re.findall(r"```sql\n(.*?)```", questions.read_text("utf-8"), re.DOTALL)
    queries = [query for block in blocks for query in re.sub(r"(?m)^--.*", "", block).split(";") if query.strip()]

    def seconds(query: str) -> float:
        command = "sql", "--format", "csv", "--home", home.root, query
        return statistics.median(measure(*command).seconds for _ in range(_ROUNDS))

    times = sorted(seconds(query) for query in queries if _can_be_asked(home, query))
    others = f"the median {statistics.median(times):.2f} s, and `SELECT 1` {seconds('SELECT 1'):.2f} s"
    yield f"The slowest of {len(times)} questions on them", f"{times[-1]:.2f} s", others


def _can_be_asked(home: Home, query: str) -> bool:
    """A question on a view that the dataset lacks must not end an hour's benchmark."""
    try:
        with connect(home) as connection:
            connection.execute(f"EXPLAIN {query}")
    except ClaimbaseError as error:
        click.echo(f"A question is left out: {str(error).splitlines()[0]}", err=True)
        return False
    return True


def _processor() -> str:
    """With its family and VNNI, since a virtual machine often hides the model."""
    with suppress(OSError, KeyError):
        facts = dict(re.findall(r"(?m)^([^\t]+)\t+: (.*)", Path("/proc/cpuinfo").read_text()))
        has = "with" if "vnni" in facts["flags"] else "without"
        return f"{facts['model name']}, family {facts['cpu family']}, {float(facts['cpu MHz']):.0f} MHz, {has} VNNI"
    return platform.processor() or platform.machine()


if __name__ == "__main__":
    main()
