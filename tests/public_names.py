"""Lists the names that programs may use. `python -m tests.public_names` prints them, one on each line."""

import ast
import tempfile
from importlib.util import find_spec
from pathlib import Path

from claimbase.home import Home
from claimbase.home.settings import Settings
from claimbase.schema.tables import PUBLISHED
from claimbase.warehouse.views import VIEWS
from pipelines.cli import main
from pipelines.graph import build_definitions


def interface():
    """Commands, settings, tables and all that Dagster shows. A column's line has its position and type."""
    for name, command in main.commands.items():
        yield from (f"command {name} {option}" for parameter in command.params for option in parameter.opts)
    yield from (f"setting {name}" for name in Settings.model_fields)
    relations = {table.name: table.columns for table in PUBLISHED}
    for name, columns in relations.items():
        yield from (f"column {name} {place} {column.name} {column.type}" for place, column in enumerate(columns))
    for view in VIEWS:
        yield from (f"column {view.name} {column.name} {column.type}" for column, _ in view.columns)
    with tempfile.TemporaryDirectory() as folder:
        definitions = build_definitions(Home.at(folder))
    graph = definitions.resolve_asset_graph()
    yield from (f"asset {key.to_user_string()}" for key in graph.get_all_asset_keys())
    yield from (f"check {key.to_user_string()}" for key in graph.asset_check_keys)
    yield from (f"automation {one.name}" for one in [*definitions.jobs, *definitions.schedules, *definitions.sensors])
    config = definitions.resolve_job_def("build_dataset").run_config_schema.config_type.fields
    for section in ("ops", "resources"):
        for name, part in config[section].config_type.fields.items():
            fields = getattr(getattr(part.config_type.fields.get("config"), "config_type", None), "fields", {})
            yield from (f"config {section} {name} {field}" for field in fields)


def python_names():
    """What each module defines. A function's line has its parameters, and a class's line its fields."""
    for package in ("claimbase", "expectations", "assets", "pipelines"):
        root = Path(find_spec(package).origin).parent
        for file in sorted(root.rglob("*.py")):
            module = ".".join(file.relative_to(root.parent).with_suffix("").parts).removesuffix(".__init__")
            yield f"python {module}"
            yield from _defined(f"python {module} ", ast.parse(file.read_bytes()).body, in_class=False)


def _defined(prefix, statements, in_class):
    for node in statements:
        name, parameters = getattr(node, "name", None), []
        if isinstance(node, ast.FunctionDef):
            arguments = node.args.args + node.args.kwonlyargs
            is_plain = all(ast.unparse(d) in ("cache", "contextmanager", "classmethod") for d in node.decorator_list)
            parameters = [argument.arg for argument in arguments if is_plain and argument.arg not in ("self", "cls")]
        elif isinstance(node, ast.ClassDef):
            parameters = [field.target.id for field in node.body if isinstance(field, ast.AnnAssign)]
        elif not in_class and isinstance(node, ast.Assign | ast.AnnAssign):
            name = getattr(node.targets[0] if isinstance(node, ast.Assign) else node.target, "id", None)
        if name and (name == "__init__" or not name.startswith("_")) and name != "logger":
            yield " ".join([prefix + name, *parameters])
            if isinstance(node, ast.ClassDef):
                yield from _defined(f"{prefix}{name}.", node.body, in_class=True)


if __name__ == "__main__":
    print(*sorted(interface()), *dict.fromkeys(python_names()), sep="\n")
