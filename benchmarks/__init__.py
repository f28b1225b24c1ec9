"""Comparisons with other tools. They run from the checkout, and are no part of the package."""
