"""The one kind of error that users are meant to see."""


class ClaimbaseError(Exception):
    """A problem that the user can mend. Its message is shown without a traceback."""
