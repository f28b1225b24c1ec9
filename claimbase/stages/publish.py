"""From validated tables to an immutable release."""

import logging
from typing import NamedTuple

from claimbase import __version__
from claimbase.disk import sha256_of, sync, write_text
from claimbase.home import Home
from claimbase.settings import load_settings, update_sources
from claimbase.stages.corrections import corrections_sha256
from claimbase.stages.gate import demand_validations
from claimbase.stages.inputs import load_plan, with_corrections
from claimbase.stages.release_draft import Draft
from claimbase.staging import Staging
from claimbase.tables import PUBLISHED, RAW_FILES, TABLES
from claimbase.warehouse.manifest import input_digest, tables_digest
from claimbase.warehouse.releases import Release, current_release, make_current
from claimbase.warehouse.retention import all_but_newest, remove_leftovers, remove_releases
from claimbase.warehouse.rollback import Hold, lift_hold

logger = logging.getLogger(__name__)


class Publication(NamedTuple):
    release: Release
    """The current one afterwards."""
    is_new: bool
    held: str | None = None
    """The release that was rolled back, and that the run would have brought back."""


def publish(home: Home) -> Publication:
    """The caller holds the home's lock."""
    staging, previous, keep = Staging.of(home), current_release(home), load_settings(home).keep_releases
    sha256 = {name: sha256_of(staging.path(table)) for name, table in TABLES.items()}
    validations = demand_validations(staging, sha256)
    plan, corrections = load_plan(staging), corrections_sha256(staging)
    settings = plan.settings.model_copy(update={"corrections_sha256": corrections})
    files = {staging.path(table).name: sha256[table.name] for table in PUBLISHED}
    held = Hold.of(home).repeated_by(input_digest(staging.read(RAW_FILES).rows(), settings), tables_digest(files))

    if previous and _holds_the_same(previous, files):
        publication = Publication(previous, is_new=False)
        update_sources(home, plan.add_sources, plan.drop_sources)
    elif previous and held and not plan.force:
        logger.warning("The run would repeat %s, which was rolled back, so it publishes nothing", held)
        publication = Publication(previous, is_new=False, held=held)
    else:
        remove_leftovers(home)
        try:
            draft = Draft(home.releases / ".draft", previous)
            manifest = draft.fill(staging, files, validations, settings, is_sample=plan.is_sample)
            # Sources first: were the run to die from here on, the next one would only publish again.
            update_sources(home, plan.add_sources, plan.drop_sources)
            release = Release(draft.folder.rename(home.releases / manifest.id), manifest)
        finally:
            remove_leftovers(home)
        sync(home.releases)
        make_current(home, release)
        lift_hold(home)
        publication = Publication(release, is_new=True)
    write_text(home.published_signature, with_corrections(plan.signature, corrections))
    if keep and (old := all_but_newest(home, keep)):
        remove_releases(home, old)
        logger.info("keep_releases is %s: removed %s", keep, ", ".join(folder.name for folder in old))
    return publication


def _holds_the_same(release: Release, files: dict[str, str | None]) -> bool:
    manifest = release.manifest
    is_same = manifest.tables_digest == tables_digest(files) and manifest.claimbase_version == __version__
    return is_same and release.is_intact()
