"""Every table, column and id, declared once."""
