"""The user's own files as external assets. Once one has changed, the UI marks what is made from it as unsynced."""

from pathlib import Path

import dagster as dg

from claimbase.home import Home
from claimbase.sources.versions import INPUTS, input_versions

_DATA_VERSION = "dagster/data_version"


def input_key(name: str) -> dg.AssetKey:
    return dg.AssetKey(["input", name])


input_assets = [dg.AssetSpec(input_key(name), description=text, group_name="input") for name, text in INPUTS.items()]


def observe_inputs(home: Home, instance: dg.DagsterInstance, files: list[Path]) -> None:
    """Tells Dagster of those that have changed. `files` are the sources."""
    for name, version in input_versions(home, files).items():
        known = (record.asset_observation for record in instance.fetch_observations(input_key(name), limit=1).records)
        if not any(observation and observation.data_version == version for observation in known):
            instance.report_runless_asset_event(dg.AssetObservation(input_key(name), tags={_DATA_VERSION: version}))
