"""A program that was written against a released claimbase finds every name, with its arguments."""

import importlib
import inspect
import subprocess
import sys
from functools import reduce

import pytest

from tests.helpers import FIXTURES
from tests.public_names import interface

LINES = [line for file in sorted(FIXTURES.glob("names-*.txt")) for line in file.read_text("utf-8").splitlines()]
PYTHON = [line.split()[1:] for line in LINES if line.startswith("python ")]


def test_commands_settings_columns_and_dagster_names():
    assert {line for line in LINES if not line.startswith("python ")} - set(interface()) == set()


@pytest.mark.parametrize("module_name", [words[0] for words in PYTHON if len(words) == 1])
def test_python_names(module_name):
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        if error.name not in ("onnx", "torch", "transformers"):
            raise
        pytest.skip("needs the train extra: make test-training")
    for name, *released in (words[1:] for words in PYTHON if words[0] == module_name and len(words) > 1):
        found = reduce(getattr, name.split("."), module)
        if released:
            parameters = inspect.signature(found).parameters.values()
            named = [p for p in parameters if p.name != "self" and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
            inherited = getattr(getattr(found, "__base__", None), "__dataclass_fields__", {})
            named = [p for p in named if p.name not in inherited]
            assert [p.name for p in named[: len(released)]] == released, name
            assert all(p.default is not p.empty for p in named[len(released) :]), name


def test_each_module_can_be_imported_from_its_package():
    modules = [words[0].rpartition(".") for words in PYTHON if len(words) == 1 and ".training" not in words[0]]
    script = "\n".join(f"from {package} import {name}" for package, _, name in modules if package)
    subprocess.run([sys.executable, "-c", script], check=True)


def test_an_old_path_gives_the_same_classes():
    script = "import claimbase.reading.model as a, claimbase.extraction.model.runtime as b; assert a is b; "
    script += "from claimbase import tables, ids; from claimbase.claims.claim import Claim; import claimbase; "
    subprocess.run([sys.executable, "-c", script + "assert Claim is claimbase.Claim"], check=True)
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("claimbase.reading.nonesuch")
