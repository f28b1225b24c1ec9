import re
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from claimbase.cache.reach import reached
from claimbase.stages.graph import STAGES

REQUIRED = set(re.findall(r"(?m)^[\w.-]+(?===)", (Path(__file__).parents[2] / "requirements.txt").read_text()))
OWNERS = packages_distributions()


@pytest.mark.parametrize("function", [stage.function for stage in STAGES.values()])
def test_a_code_version_asks_only_for_libraries_of_a_plain_installation(function):
    libraries = {name.partition(".")[0] for name, version in reached([function]).items() if version}
    asked = {OWNERS[library][0].lower().replace("_", "-") for library in libraries - {"claimbase", "expectations"}}
    assert asked <= REQUIRED
