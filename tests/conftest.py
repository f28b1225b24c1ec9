import pytest
from hypothesis import settings

from claimbase.home import Home

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=200)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--faults", type=int, default=1, help="How often to cause each fault that strikes at random.")
    parser.addoption("--lives", type=int, default=3, help="How many lives of a home to play.")


def pytest_collection_modifyitems(items):
    """The slow files start first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.path.parent.name not in ("faults", "pipelines", "stages", "tests", "workers"))


@pytest.fixture
def home(tmp_path):
    return Home.at(tmp_path / "home").create()


@pytest.fixture(autouse=True)
def _away_from_the_users_home(monkeypatch, tmp_path):
    monkeypatch.delenv("CLAIMBASE_HOME", raising=False)
    monkeypatch.delenv("DAGSTER_HOME", raising=False)
    monkeypatch.chdir(tmp_path)
