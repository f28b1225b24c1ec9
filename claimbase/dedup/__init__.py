"""Which records hold the same abstract."""
