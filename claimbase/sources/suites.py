"""Finding the user's own Great Expectations suites."""

from pathlib import Path

from claimbase.home import Home
from claimbase.plumbing.errors import ClaimbaseError
from claimbase.schema.tables import PUBLISHED
from claimbase.sources.discovery import names_in


def user_suites(home: Home) -> dict[str, Path]:
    """By table. A suite that is named for none is refused: its owner believes that it guards the dataset."""
    names, found = [table.name for table in PUBLISHED], dict[str, Path]()
    files = map(home.expectations.joinpath, names_in(home.expectations)) if home.expectations.exists() else ()
    for file in files:
        name = file.name.lower().removesuffix(".txt")  # as Notepad saves it
        if not name.endswith(".json"):
            continue
        if (name := name.removesuffix(".json")) not in names:
            raise ClaimbaseError(f"{file} is named for no table. Name it for one of {', '.join(names)}.")
        if found.setdefault(name, file) != file:
            raise ClaimbaseError(f"{found[name]} and {file} are both for the table {name}. Keep one of them.")
    return found
