"""What Dagster loads: the graph for CLAIMBASE_HOME, else for ./claimbase-data."""

from claimbase.home import Home
from pipelines.graph import build_definitions

defs = build_definitions(Home.at())
