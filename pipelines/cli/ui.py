"""`claimbase ui`."""

import json
import logging
import os
import socket
import sys
from typing import NoReturn

from assets.lock import is_busy
from claimbase.home import Home
from claimbase.plumbing.disk import write_text
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.warehouse.releases import demand_known_format
from pipelines.execute import LOCATION_NAME
from pipelines.graph import build_definitions
from pipelines.instance import open_instance

HOST = "127.0.0.1"


def serve(home: Home, port: int) -> NoReturn:
    """Becomes `dagster dev`, so that signals reach it directly."""
    demand_known_format(home)
    _demand_free(port)
    home.demand_writable()
    build_definitions(home.create())  # bad settings are better reported here than in the UI
    location = {"module_name": "pipelines.definitions", "location_name": LOCATION_NAME, "working_directory": "."}
    write_text(home.dagster / "workspace.yaml", json.dumps({"load_from": [{"python_module": location}]}))
    logging.getLogger("claimbase").info(
        "Starting the Dagster UI at http://%s:%s, which takes a few seconds. Ctrl-C stops it.\nWatching %s",
        *(HOST, port, home.inbox),
    )
    # In the user's own folder, a module named `assets` or `pipelines` would hide ours.
    os.chdir(home.dagster)
    # Whatever dagster.yaml says, only this variable stops the thread that uploads telemetry.
    environment = {"PYTHONWARNINGS": "ignore", **os.environ, "DAGSTER_DISABLE_TELEMETRY": "1"}
    arguments = ["-m", "dagster", "dev", "--host", HOST, "--port", str(port), "--log-level", "warning"]
    with open_instance(home) as instance:
        is_busy(home, instance, patience=0)  # closes the runs that ended with the last UI
        environment |= {"DAGSTER_HOME": instance.root_directory, "CLAIMBASE_HOME": str(home.root)}
        os.execve(sys.executable, [sys.executable, *arguments, "--workspace", "workspace.yaml"], environment)


def _demand_free(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise ClaimbaseError(
            f"Cannot use port {port}: {os.strerror(error.errno or 0)}. Choose another with --port."
        ) from error
