"""Puts the page together."""

import base64
import hashlib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
from duckdb import DuckDBPyConnection
from markupsafe import Markup
from pydantic import TypeAdapter

from claimbase.extraction.names.aliases import Aliases, load_aliases
from claimbase.report import latex
from claimbase.report.charts import charts_of
from claimbase.report.explorer import explorer_data
from claimbase.report.subset import WHOLE, Subset
from claimbase.schema.tables import CLAIMS, READING
from claimbase.warehouse.database import open_bounded
from claimbase.warehouse.datapackage import CAVEAT
from claimbase.warehouse.diff import Diff
from claimbase.warehouse.manifest import Manifest
from claimbase.warehouse.releases import REPORT_NAME, Release
from claimbase.warehouse.summary import summarize
from claimbase.warehouse.validation import Validation

_SCRIPTS = """chart.js/chart.umd.min data dom address wording search filters sentence grid formats latex verdicts
    views/claims views/plots views/related views/boards views/paper views/forest views/effects
    views/review form main"""
"""They share one scope."""
_JSON = TypeAdapter[object](object)
"""It is several times as fast as the module `json`."""


def write_report(
    release: Release, validations: Sequence[Validation], diff: Diff | None, aliases: Aliases | None = None
) -> None:
    with open_bounded(release.database, read_only=True) as connection:
        path = release.folder / REPORT_NAME
        write_page(path, connection, release.manifest, aliases, validations=validations, diff=diff)


def write_page(
    path: Path,
    connection: DuckDBPyConnection,
    manifest: Manifest,
    aliases: Aliases | None,
    subset: Subset = WHOLE,
    *,
    validations: Sequence[Validation] = (),
    diff: Diff | None = None,
) -> None:
    """Without `validations`, it says nothing of the run that made the release."""
    charts, data, aliases = charts_of(connection, subset), explorer_data(connection, subset), aliases or load_aliases()
    ((total,),) = connection.execute(f"SELECT count(*) FROM claims WHERE is_primary AND {subset.condition}").fetchall()
    texts, shown = data.pop("texts"), len(data["claims"]["paper"])
    data |= {
        "release": manifest.id,
        "total": total,
        "charts": list(map(asdict, charts)),
        "aliases": {"baseline": aliases.baselines, "benchmark": aliases.benchmarks},
        "reading": [{name: getattr(c, name) for name in ("name", "type", "nullable", "allowed")} for c in READING],
    }
    rows, scripts = _json(data), _scripts()
    page = _template().generate(
        manifest=manifest,
        caveat=CAVEAT,
        summary=summarize(connection),
        subset=subset.description,
        validations=validations,
        diff=diff,
        charts=charts,
        choices={column.name: column.allowed for column in CLAIMS.columns},
        shown=shown,
        total=total,
        style=Markup(_packaged("report.css")),
        blocks={"data": rows, "texts": _json(texts), "latex": _json(_latex_settings(rows))},
        scripts=map(Markup, scripts),
        script_hashes=scripts.values(),
    )
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(page)


def _json(content: object) -> Markup:
    """With no "<" in it, nothing in the data can end its element."""
    return Markup(_JSON.dump_json(content).replace(b"<", b"\\u003c").decode())


def _latex_settings(rows: str) -> dict[str, Any]:
    """With the spelling of each character that a table of the page can have."""
    rare = unicodedata.normalize("NFC", re.sub("[ -~]+", " ", rows + "".join(_scripts())))
    marks = {character for character in rare if unicodedata.combining(character)}
    composed = (unicodedata.normalize("NFC", chr(code) + mark) for mark in marks for code in range(128))
    characters = {*rare, *map(chr, range(128)), *"".join(composed)}
    spellings = {character: latex.spelling(character) for character in sorted(characters)}
    return {"spellings": spellings, "rows": latex.ROWS_PER_TABULAR, "width": latex.LINE_CHARACTERS}


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_packaged),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["n"] = lambda number: f"{number:,}"
    return environment.get_template("report.html.jinja")


@cache
def _scripts() -> dict[str, str]:
    """Each with its hash: the page runs no other."""
    texts = (_packaged(f"{name}.js") for name in _SCRIPTS.split())
    return {text: base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in texts}


def _packaged(name: str) -> str:
    return files(__package__).joinpath("web", name).read_text("utf-8")
