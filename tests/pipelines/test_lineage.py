"""What the UI shows: the assets, their inputs, and which of them are out of date."""

import dagster as dg
import pytest
from dagster._core.definitions.data_version import CachingStaleStatusResolver, StaleStatus
from dagster._core.loader import LoadingContextForTest

from assets.warehouse import report_switch
from benchmarks.commands import asset_metadata
from claimbase.home import Home
from claimbase.schema.tables import PUBLISHED, TABLES
from claimbase.warehouse.query import connect
from claimbase.warehouse.releases import current_release
from claimbase.warehouse.views import VIEWS
from pipelines.graph import JOB_NAME, build_definitions
from pipelines.instance import open_instance
from tests.helpers import cli, copy_of, format_1_home, published, run, write_jsonl

PARENTS = {
    "fetched": "",
    "raw_files": "input/sources fetched",
    "corrections": "input/corrections_csv",
    "records": "raw_files input/settings",
    "files": "raw_files input/settings",
    "normalized_records": "records",
    "published/records": "records normalized_records",
    "links": "published/records normalized_records corrections",
    "abstracts": "published/records normalized_records links input/settings",
    "claims": "abstracts published/records records normalized_records corrections input/aliases input/model",
    "claim_matches": "claims",
    "published/corrections": "corrections records abstracts claims",
    "warehouse": "files published/records abstracts links claims claim_matches published/corrections",
    "papers": "abstracts claims",
    "gains": "abstracts claims",
    "leaderboard": "abstracts claims",
    "comparisons": "abstracts claims",
    "improvements": "abstracts claims comparisons",
    "rankings": "abstracts claims",
    "metrics": "claims",
    "effects": "abstracts claims",
    "inconsistencies": "abstracts claims comparisons",
    "revisions": "abstracts claims claim_matches",
}
RELEASED = ["raw_files", "corrections", "records", "normalized_records", "abstracts", "claims", "warehouse"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    home = Home.at(tmp_path_factory.mktemp("built")).create()
    assert run(home, recorded=True).exit_code == 0
    return home


def nodes(home):
    graph = build_definitions(home).resolve_asset_graph()
    return {key.to_user_string(): graph.get(key) for key in graph.materializable_asset_keys}


def test_the_shape_of_the_graph(home):
    found = {name: {key.to_user_string() for key in node.parent_keys} for name, node in nodes(home).items()}
    assert {name: found[name] for name in PARENTS} == {name: set(keys.split()) for name, keys in PARENTS.items()}
    graph = build_definitions(home).resolve_asset_graph()
    blocking = {key.to_user_string() for key in graph.asset_check_keys if graph.get_check_spec(key).blocking}
    assert {f"{table.asset}:{name}_suite" for name, table in TABLES.items()} <= blocking
    assert {f"{table.asset}:user_suite" for table in PUBLISHED} <= blocking
    assert all(name.endswith("_suite") for name in blocking)


def test_each_table_and_view_shows_what_the_release_holds(built):
    shown, assets = asset_metadata(built), nodes(built)
    with connect(built) as connection:
        for name, key in [*((t.name, t.asset) for t in PUBLISHED), *((view.name, view.name) for view in VIEWS)]:
            rows, metadata = connection.table(name), shown[key]
            assert metadata["dagster/row_count"] == len(rows)
            assert [column.name for column in metadata["dagster/column_schema"].columns] == rows.columns
            assert len(metadata["preview"].records) == min(5, len(rows))
            assert assets[key].code_version and assets[key].group_name != "default"
        for view in VIEWS:
            sql = shown[view.name]["sql"].removeprefix("```sql").removesuffix("```")
            assert len(connection.sql(sql)) == shown[view.name]["dagster/row_count"]
        assert all(shown[view.name]["dagster/row_count"] for view in VIEWS), "the sample shows each view"


def test_each_column_leads_to_real_columns_of_the_assets_inputs(built):
    shown, assets = asset_metadata(built), nodes(built)
    del shown["fetched"]
    columns = {name: {column.name for column in m["dagster/column_schema"].columns} for name, m in shown.items()}
    for name in set(shown).difference(["raw_files", "corrections", "warehouse"]):
        lineage = shown[name]["dagster/column_lineage"].deps_by_column
        assert {column for column, sources in lineage.items() if sources} == columns[name]
        for source in (source for sources in lineage.values() for source in sources):
            assert source.asset_key in assets[name].parent_keys
            assert source.column_name in columns[source.asset_key.to_user_string()]
    accepted = shown["gains"]["dagster/column_lineage"].deps_by_column["accepted"]
    assert accepted == [dg.TableColumnDep(dg.AssetKey("abstracts"), name) for name in ("retracted", "status")]


def test_the_released_keys_alone_are_enough_to_publish(home):
    write_jsonl(home.inbox / "a.jsonl", "It gains 1%.")
    job = build_definitions(home).resolve_job_def(JOB_NAME)
    config = {"ops": {"raw_files": {"config": {"strict": True}}, "corrections": {"config": {"allow_removed": True}}}}
    assert job.execute_in_process(config, asset_selection=list(map(dg.AssetKey, RELEASED))).success
    assert published(home, "claims").height == 1
    for name in ("links", "gains"):
        events = job.execute_in_process(asset_selection=[dg.AssetKey(name)]).get_asset_materialization_events()
        assert [event.asset_key for event in events] == [dg.AssetKey(name)]


def test_a_message_names_the_asset_and_not_the_staged_file(home):
    job = build_definitions(home).resolve_job_def(JOB_NAME)
    result = job.execute_in_process(asset_selection=[dg.AssetKey("normalized_records")], raise_on_error=False)
    (failure,) = result.get_step_failure_events()
    assert failure.step_failure_data.user_failure_data.description.startswith("The table records is missing")


def unsynced(home):
    """After the sensor has had a look."""
    definitions = build_definitions(home)
    with open_instance(home) as instance:
        definitions.sensors[0](dg.build_sensor_context(instance=instance))
        resolver = CachingStaleStatusResolver(
            instance, definitions.resolve_asset_graph(), LoadingContextForTest(instance)
        )
        return {name for name, node in nodes(home).items() if resolver.get_status(node.key) != StaleStatus.FRESH}


def test_a_changed_input_marks_what_is_made_from_it(built, tmp_path):
    home = copy_of(built, tmp_path / "home")
    assert unsynced(home) == set()
    home.aliases_file.write_text('[baselines]\negret = ["Heron"]')
    assert unsynced(home) == {"claims"}
    write_jsonl(home.inbox / "a.jsonl", "It gains 1%.")
    assert unsynced(home) == {"claims", "raw_files"}
    assert run(home, write_jsonl(tmp_path / "b.jsonl", "It gains 2%."), recorded=True).exit_code == 0
    assert unsynced(home) == set()


def test_the_ui_follows_a_rollback_and_says_what_is_published(built, tmp_path):
    def published_note():
        with open_instance(home) as instance:
            (record,) = instance.fetch_observations(dg.AssetKey("claims"), limit=1).records
        return record.asset_observation.metadata["published"].value

    def latest(asset):
        with open_instance(home) as instance:
            event = instance.get_latest_materialization_event(dg.AssetKey(asset))
        return {name: entry.value for name, entry in event.asset_materialization.metadata.items()}

    home = copy_of(built, tmp_path / "home")
    first, gains = current_release(home), asset_metadata(home)["gains"]["dagster/row_count"]
    write_jsonl(home.inbox / "a.jsonl", "Our method is 3x faster than Heron.")
    run(home, recorded=True)
    assert published_note() == f"Yes, in {current_release(home).id}"
    assert asset_metadata(home)["claims"]["published"].startswith("No.")
    cli("rollback", "--home", home.root)
    shown = {asset: latest(asset) for asset in ("warehouse", "gains", "claims")}
    assert (shown["warehouse"]["release"], shown["gains"]["dagster/row_count"]) == (first.id, gains)
    assert published_note() == f"No. The current release, {first.id}, has {first.manifest.counts['claims']} rows"
    assert len(shown["warehouse"]["preview"].records) == len(PUBLISHED)
    assert {"kind", "value"} <= set(shown["claims"]["preview"].records[0].data)


def test_the_views_of_a_release_without_their_files_are_counted_too(tmp_path):
    home = format_1_home(tmp_path)
    assert not current_release(home).file_of("gains").exists()
    with open_instance(home) as instance:
        report_switch(home, instance)
        shown = instance.get_latest_materialization_event(dg.AssetKey("gains")).asset_materialization.metadata
    with connect(home) as connection:
        assert shown["dagster/row_count"].value == len(connection.sql("FROM gains")) > 0
    assert shown["preview"].value.records
