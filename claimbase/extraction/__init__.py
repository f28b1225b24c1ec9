"""From a text to its claims: rules find the numbers, a model reads them, and names get their keys."""
