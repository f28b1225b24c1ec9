"""From validated tables to an immutable release."""

import logging
from typing import NamedTuple

from claimbase import __version__
from claimbase.home import Home
from claimbase.home.settings import load_settings, update_sources
from claimbase.plumbing.disk import sha256_once, sync, write_text
from claimbase.schema import ids
from claimbase.schema.tables import PUBLISHED, RAW_FILES, TABLES
from claimbase.sources.suites import user_suites
from claimbase.stages.gate import demand_validations
from claimbase.stages.graph import STAGES
from claimbase.stages.inputs import load_plan, with_corrections
from claimbase.stages.read_corrections import corrections_sha256
from claimbase.stages.release_draft import Draft
from claimbase.stages.store import Staging
from claimbase.warehouse.manifest import content_digest, input_digest, tables_digest
from claimbase.warehouse.releases import Release, all_releases, current_release, make_current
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
    logger.info("Publishing")
    staging, previous = Staging.of(home), current_release(home)
    sha256 = {name: sha256_once(staging.path(table)) for name, table in TABLES.items()}
    validations = demand_validations(staging, sha256, user_suites(home))
    plan, corrections = load_plan(staging), corrections_sha256(staging)
    settings = plan.settings.model_copy(update={"corrections_sha256": corrections})
    files = {staging.path(table).name: sha256[table.name] for table in PUBLISHED}
    inputs, hold = staging.read(RAW_FILES).rows(), Hold.of(home)
    source = content_digest(inputs, settings)
    # Input that differs from the current release's in its names alone is not what was rolled back.
    held = hold.holding(inputs, settings) if not previous or previous.manifest.content_digest != source else None
    held = held or hold.repeated_by(input_digest(inputs, settings), tables_digest(files))
    form = ids.digest(repr((__version__, STAGES["warehouse"].code_version, PUBLISHED, [v.code for v in validations])))

    if previous and _holds_the_same(previous, files, form):
        publication = Publication(previous, is_new=False)
        update_sources(home, plan.add_sources, plan.drop_sources)
    elif previous and held and not plan.force:
        logger.warning("The run would repeat %s, which was rolled back, so it publishes nothing", held)
        publication = Publication(previous, is_new=False, held=held)
    else:
        remove_leftovers(home)
        try:
            draft = Draft(home.releases / ".draft", previous, all_releases(home))
            manifest = draft.fill(staging, files, validations, settings, is_sample=plan.is_sample, form=form)
            # Sources first: were the run to die from here on, the next one would only publish again.
            update_sources(home, plan.add_sources, plan.drop_sources)
            release = Release(draft.folder.rename(home.releases / manifest.id), manifest)
        finally:
            remove_leftovers(home)
        sync(home.releases)
        make_current(home, release)
        if plan.force or not previous or _has_other_input(previous, source, files):
            lift_hold(home)
        publication = Publication(release, is_new=True)
    write_text(home.published_signature, with_corrections(plan.signature, corrections))
    staging.ledger.prune([*sha256.values(), *publication.release.manifest.sha256.values()])
    _prune(home)
    return publication


def _prune(home: Home) -> None:
    settings = load_settings(home)
    name = "keep_releases" if settings.keep_releases or not settings.feeds else "keep_feed_releases"
    if (keep := getattr(settings, name)) and (old := all_but_newest(home, keep, only_of_feeds=name != "keep_releases")):
        remove_releases(home, old)
        logger.info("%s is %s: removed %s", name, keep, ", ".join(folder.name for folder in old))


def _holds_the_same(release: Release, files: dict[str, str | None], form: str) -> bool:
    return (release.manifest.tables_digest, release.manifest.form) == (
        tables_digest(files),
        form,
    ) and release.is_intact()


def _has_other_input(release: Release, source: str, files: dict[str, str | None]) -> bool:
    """A release that only an upgrade, a suite or a renaming has made new does not end a rollback."""
    return release.manifest.content_digest != source and release.manifest.tables_digest != tables_digest(files)
