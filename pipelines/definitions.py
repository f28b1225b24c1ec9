"""What Dagster loads: the graph for CLAIMBASE_HOME, else for ./claimbase-data."""

import logging

from claimbase.home import Home
from claimbase.home.settings import default_values
from claimbase.plumbing.errors import ClaimbaseError
from pipelines.graph import build_definitions

try:
    defs = build_definitions(Home.at())
except ClaimbaseError as error:
    # Each run loads this anew. With a slip in the settings it should fail with our message, not with a stack trace.
    logging.getLogger("claimbase").warning("%s", error)
    defs = build_definitions(Home.at(), default_values())
