"""Query results as a table, CSV or JSON Lines."""

import csv
import json
import logging
import math
import sys
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from itertools import chain, count, islice
from types import SimpleNamespace

from claimbase.plumbing.spreadsheets import as_text_cell
from pipelines.cli.terminal import printable

Rows = Iterable[Sequence[object]]
TABLE_ROWS = 1_000
NUMBERS = (int, float, Decimal)
_UNWRAPPED_WIDTH = 1_000_000


def are_numeric(columns: list[str], rows: Sequence[Sequence[object]]) -> list[bool]:
    return [any(type(row[index]) in NUMBERS for row in rows) for index in range(len(columns))]


def print_table(columns: list[str], rows: Rows, *, width: int | None = None) -> None:
    from rich import box  # the other formats do without it
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    shown = list(islice(rows, TABLE_ROWS + 1))
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, is_numeric in zip(columns, are_numeric(columns, shown), strict=True):
        table.add_column(Text(printable(name)), justify="right" if is_numeric else "left", overflow="fold")
    for row in shown[:TABLE_ROWS]:
        table.add_row(*(Text("NULL", "dim") if value is None else Text(printable(str(value))) for value in row))
    console = Console(width=None if sys.stdout.isatty() else width or _UNWRAPPED_WIDTH)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))
    if len(shown) > TABLE_ROWS:
        logging.getLogger("claimbase").warning("Only the first %s rows are shown. --format csv gives all.", TABLE_ROWS)


def print_csv(columns: list[str], rows: Rows, delimiter: str = ",") -> None:
    # Before Python 3.13, a cell is quoted only for the line ends that the writer itself uses.
    stream = SimpleNamespace(write=lambda line: sys.stdout.write(line.removesuffix("\r\n") + "\n"))
    shown = printable if sys.stdout.isatty() else str
    csv.writer(stream, delimiter=delimiter).writerows(
        [as_text_cell(shown(value)) if isinstance(value, str) else value for value in row]
        for row in chain([columns], rows)
    )


def distinct_names(columns: list[str]) -> list[str]:
    """A join often gives two columns one name, and readers keep only the last."""
    keys: list[str] = []
    for name in columns:
        numbered = (key for n in count(1) if (key := f"{name}_{n}") not in (*columns, *keys))
        keys.append(next(numbered) if name in keys else name)
    return keys


def print_jsonl(columns: list[str], rows: Rows) -> None:
    keys = distinct_names(columns)
    for row in rows:
        print(printable(json.dumps(_json_value(dict(zip(keys, row, strict=True))), ensure_ascii=False, default=str)))


def _json_value(value: object) -> object:
    match value:
        case Decimal():
            return float(value)
        case float() if not math.isfinite(value):
            return None
        case list() | tuple():
            return list(map(_json_value, value))
        case dict():
            return {str(key): _json_value(item) for key, item in value.items()}
    return value


PRINTERS: dict[str, Callable[[list[str], Rows], None]] = {"table": print_table, "csv": print_csv, "jsonl": print_jsonl}
