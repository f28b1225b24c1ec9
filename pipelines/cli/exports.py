"""A query's rows for a paper or in a file."""

import logging
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from datetime import date
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from claimbase.plumbing import markdown
from claimbase.plumbing.disk import replacing
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.report import latex
from claimbase.report.citations import NAMING_COLUMNS, bibtex, cite_key, cited_papers, plain_title
from claimbase.warehouse.query import rows_of
from pipelines.cli.formats import NUMBERS, PRINTERS, Rows, are_numeric, distinct_names, print_csv

logger = logging.getLogger("claimbase.sql")
_SHEET_ROWS, _CELL_CHARACTERS = 2**20 - 1, 2**15 - 1
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def export(connection: DuckDBPyConnection, query: str, format_name: str, output: Path | None) -> None:
    """A file is replaced only once all rows are written."""
    if output and format_name in ("parquet", "xlsx"):
        with replacing(output) as draft:
            (_write_parquet if format_name == "parquet" else _write_xlsx)(connection, query, draft)
        return
    columns, rows = rows_of(connection, query)
    with printing_to(output):
        if format_name in ("latex", "bibtex"):
            (_print_latex if format_name == "latex" else _print_bibtex)(connection, columns, list(rows))
        elif format_name == "tsv":
            print_csv(columns, rows, "\t")
        else:
            {**PRINTERS, "markdown": _print_markdown}[format_name](columns, rows)


@contextmanager
def printing_to(output: Path | None) -> Iterator[None]:
    if not output:
        yield
        return
    with replacing(output) as draft, draft.open("w", encoding="utf-8", newline="") as file, redirect_stdout(file):
        yield


def _text(value: object, column: str = "") -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return f"{value:.10g}"
        case list() | tuple():
            return "; ".join(map(_text, value))
    return plain_title(str(value)) if column == "title" else str(value)


def _print_markdown(columns: list[str], rows: Rows) -> None:
    rows = list(rows)
    print(f"| {' | '.join(map(markdown.as_text, columns))} |")
    print(f"|{'|'.join('--:' if is_numeric else '---' for is_numeric in are_numeric(columns, rows))}|")
    for row in rows:
        print(f"| {' | '.join(map(markdown.as_text, map(_text, row, columns)))} |")


def _print_latex(connection: DuckDBPyConnection, columns: list[str], rows: list[tuple[object, ...]]) -> None:
    ids = [row[at] for row in rows for at, name in enumerate(columns) if name == "paper_id"]
    papers = cited_papers(connection, "paper_id", ids)

    def cell(value: object, column: str) -> str:
        if column == "paper_id" and isinstance(value, str) and value in papers:
            return f"\\cite{{{cite_key(papers[value])}}}"
        text = _text(value, column)
        return latex.as_text(re.sub("^-", "−", text) if type(value) in NUMBERS else text)

    header = [latex.as_text("paper" if name == "paper_id" and papers else name) for name in columns]
    print(latex.table(header, [list(map(cell, row, columns)) for row in rows], are_numeric(columns, rows)), end="")


def _print_bibtex(connection: DuckDBPyConnection, columns: list[str], rows: Rows) -> None:
    if not (column := next((name for name in NAMING_COLUMNS if name in columns), None)):
        raise ClaimbaseError(f"BibTeX needs to know each row's paper. Select one of {', '.join(NAMING_COLUMNS)}.")
    values = list(dict.fromkeys(str(row[columns.index(column)]) for row in rows))
    papers = cited_papers(connection, column, values)
    if unknown := [value for value in values if value not in papers]:
        logger.warning("Left out, since no one paper has this %s: %s", column, ", ".join(map(repr, unknown[:10])))
    print("\n".join(dict.fromkeys(bibtex(papers[value]) for value in values if value in papers)), end="")


def _write_parquet(connection: DuckDBPyConnection, query: str, path: Path) -> None:
    import pyarrow
    import pyarrow.parquet

    if (result := connection.sql(query)) is None:
        raise ClaimbaseError("The query gives no rows to write.")
    columns, batches = distinct_names(result.columns), result.to_arrow_reader(2**15)
    try:
        schema = pyarrow.schema(map(pyarrow.field, columns, batches.schema.types))
        with path.open("wb") as file, pyarrow.parquet.ParquetWriter(file, schema, compression="zstd") as writer:
            for batch in batches:
                writer.write_batch(batch.rename_columns(columns))
    except pyarrow.ArrowException as error:
        raise ClaimbaseError(f"These rows cannot be written as Parquet: {error}") from error
    finally:
        del result, batches  # from an error's traceback, they would keep the database open


def _write_xlsx(connection: DuckDBPyConnection, query: str, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    columns, found = rows_of(connection, query)
    if len(rows := list(islice(found, _SHEET_ROWS + 1))) > _SHEET_ROWS:
        raise ClaimbaseError(f"A sheet holds {_SHEET_ROWS:,} rows at most. Write .csv or .parquet instead.")
    cells = [list(map(_sheet_value, row)) for row in [columns, *rows]]
    book = Workbook(write_only=True)
    sheet = book.create_sheet("claimbase")
    sheet.freeze_panes = "A2"
    for row in cells:
        written = [WriteOnlyCell(sheet, value) for value in row]
        for cell, value in zip(written, row, strict=True):
            if isinstance(value, str):
                cell.data_type = "s"  # and never a formula
        sheet.append(written)
    book.save(path)


def _sheet_value(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or type(value) is date or (type(value) in (bool, int, Decimal) and abs(value) < 10**15):
        return value
    if len(text := _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", _text(value))) > _CELL_CHARACTERS:
        raise ClaimbaseError(f"A cell holds {_CELL_CHARACTERS:,} characters at most. Write .csv or .parquet instead.")
    return text
