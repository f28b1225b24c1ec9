"""One suite per table, and the runner that hands them to Great Expectations."""
