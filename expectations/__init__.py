"""One suite for each table, and what runs those and the user's own in Great Expectations."""
