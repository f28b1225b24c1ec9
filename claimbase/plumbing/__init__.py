"""Errors, disk and progress: nothing in here knows about claims."""
