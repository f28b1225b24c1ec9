"""Puts the page together."""

import base64
import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from importlib.resources import files

import jinja2
from markupsafe import Markup

from claimbase.report.charts import charts_of
from claimbase.report.explorer import explorer_data
from claimbase.schema.tables import CLAIMS
from claimbase.warehouse.database import open_bounded
from claimbase.warehouse.datapackage import CAVEAT
from claimbase.warehouse.diff import Diff
from claimbase.warehouse.releases import REPORT_NAME, Release
from claimbase.warehouse.summary import summarize
from claimbase.warehouse.validation import Validation

_SCRIPTS = ("claims.js", "explorer.js", "chart.js/chart.umd.min.js", "plots.js")


def write_report(release: Release, validations: Sequence[Validation], diff: Diff | None) -> None:
    with open_bounded(release.database, read_only=True) as connection:
        summary, charts = summarize(connection), charts_of(connection)
        data = explorer_data(connection)
    data |= {"release": release.id, "total": summary.primary_claims, "charts": list(map(asdict, charts))}
    scripts = _scripts()
    page = _template().generate(
        manifest=release.manifest,
        caveat=CAVEAT,
        summary=summary,
        validations=validations,
        diff=diff,
        charts=charts,
        choices={column.name: column.allowed for column in CLAIMS.columns},
        shown=len(data["claims"]["claim_id"]),
        total=data["total"],
        style=Markup(_packaged("report.css")),
        # With no "<" in it, nothing in the data can end its element.
        data=Markup(json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")),
        scripts=map(Markup, scripts),
        script_hashes=scripts.values(),
    )
    with (release.folder / REPORT_NAME).open("w", encoding="utf-8", newline="") as file:
        file.writelines(page)


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["n"] = lambda number: f"{number:,}"
    return environment.from_string(_packaged("report.html.jinja"))


@cache
def _scripts() -> dict[str, str]:
    """Each with its hash: the page runs no other."""
    return {
        text: base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in map(_packaged, _SCRIPTS)
    }


def _packaged(name: str) -> str:
    return files(__package__).joinpath("web", name).read_text("utf-8")
